//===- Formulas.h - Address arithmetic before it is IR ----------*- C++ -*-===//
//
// Addresses are first built as a graph in which equal computations are one
// step. `swz-lower` turns each step into an op, outside as many loops as it
// can, and `swz-auto-swizzle` counts the steps of layouts that it may never
// apply.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_ADDRESSES_FORMULAS_H
#define SWZ_LIB_TRANSFORMS_ADDRESSES_FORMULAS_H

#include "Analysis/Arithmetic/IntegerOps.h"
#include "Analysis/Position.h"

#include <deque>

namespace mlir::swz {

class Formulas;
struct Step;

/// A constant, or a step. Arithmetic wraps; division and `>>` are unsigned.
class Formula {
public:
  /*implicit*/ Formula(int64_t constant = 0) : constant(constant) {}
  /*implicit*/ Formula(const Step &step) : step(&step) {}

  /// Null for a constant.
  const Step *getStep() const { return step; }
  std::optional<int64_t> getConstant() const {
    return step ? std::nullopt : std::optional(constant);
  }

  static Formula combine(IntegerOp op, Formula lhs, Formula rhs);
  /// The formula, cut or extended with zeros to `width` bits.
  Formula resize(unsigned width) const;

  Formula operator+(Formula f) const { return apply(IntegerOp::Add, f); }
  Formula operator*(Formula f) const { return apply(IntegerOp::Mul, f); }
  Formula operator/(Formula f) const { return apply(IntegerOp::DivU, f); }
  Formula operator%(Formula f) const { return apply(IntegerOp::RemU, f); }
  Formula operator^(Formula f) const { return apply(IntegerOp::Xor, f); }
  Formula operator&(Formula f) const { return apply(IntegerOp::And, f); }
  Formula operator<<(Formula f) const { return apply(IntegerOp::Shl, f); }
  Formula operator>>(Formula f) const { return apply(IntegerOp::ShrU, f); }

private:
  friend class Formulas;
  Formula apply(IntegerOp op, Formula rhs) const {
    return combine(op, *this, rhs);
  }

  const Step *step = nullptr;
  int64_t constant = 0;
};

/// A number from the program, sign-extended, or one op on two formulas.
struct Step {
  Formulas *owner;
  /// Steps are numbered as they are made, so their order is reproducible.
  unsigned number;
  std::optional<Symbol> input;
  IntegerOp op;
  Formula lhs, rhs;
  /// 32 or 64.
  unsigned width;
  /// The loops around the deepest of its inputs.
  unsigned depth;
  /// Whether it becomes a constant once the loops around it are unrolled.
  bool isUnrolled;
};

/// Owns steps, and makes each only once.
class Formulas {
public:
  Formulas() = default;
  Formulas(const Formulas &) = delete;
  Formulas &operator=(const Formulas &) = delete;

  const Step &getInput(const Symbol &symbol);

  /// How far the loop whose counter is `counter` has come from `start`. The
  /// loop's end and step are constant.
  const Step &getProgress(Value counter, Formula start);

private:
  friend class Formula;
  Step &get(IntegerOp op, Formula lhs, Formula rhs, unsigned width);

  std::deque<Step> steps;
  DenseMap<std::tuple<Value, Symbol::Kind, unsigned>, const Step *> inputs;
  using Operand = std::pair<const Step *, int64_t>;
  DenseMap<std::tuple<IntegerOp, Operand, Operand>, Step *> results;
};

/// A loop with a constant end and step, neither of them negative.
struct CountedLoop {
  OpFoldResult start;
  int64_t end, step;

  /// The loop that `value` counts, if it is of that kind.
  static std::optional<CountedLoop> get(Value value);
};

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_ADDRESSES_FORMULAS_H
