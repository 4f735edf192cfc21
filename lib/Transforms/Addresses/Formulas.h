//===- Formulas.h - Address arithmetic before it is IR ----------*- C++ -*-===//
//
// Addresses are first built as a graph in which equal computations are one
// node. `swz-lower` makes an op of each node, outside as many loops as it can,
// and `swz-auto-swizzle` counts the nodes of layouts that it may never apply.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_ADDRESSES_FORMULAS_H
#define SWZ_LIB_TRANSFORMS_ADDRESSES_FORMULAS_H

#include "Analysis/Arithmetic/Folding.h"
#include "Analysis/Position.h"

#include <deque>

namespace mlir::swz {

class Formulas;
struct FormulaNode;

/// A constant, or a node of the graph. Arithmetic wraps; division and `>>` are
/// unsigned.
class Formula : public FoldingOperators<Formula> {
public:
  /*implicit*/ Formula(int64_t constant = 0) : constant(constant) {}
  /*implicit*/ Formula(const FormulaNode &node) : node(&node) {}

  /// Null for a constant.
  const FormulaNode *getNode() const { return node; }
  std::optional<int64_t> getConstant() const {
    return node ? std::nullopt : std::optional(constant);
  }

  /// The formula, cut or extended with zeros to `width` bits.
  Formula resize(unsigned width) const;

private:
  friend class Formulas;
  friend FoldingOperators;
  static Formula build(IntegerOp op, Formula lhs, Formula rhs);
  unsigned getWidth() const;

  const FormulaNode *node = nullptr;
  int64_t constant = 0;
};

/// An input from the program, sign-extended, or one op on two formulas.
struct FormulaNode {
  Formulas *owner;
  /// Nodes are numbered as they are made, so their order is reproducible.
  unsigned number;
  std::optional<Symbol> input;
  IntegerOp op;
  Formula lhs, rhs;
  /// 32 or 64.
  unsigned width;
  /// The number of loops that it cannot be hoisted out of.
  unsigned depth;
  /// Whether it becomes a constant once the loops around it are unrolled.
  bool isUnrolled;
};

/// Owns the nodes, and makes each only once.
class Formulas {
public:
  Formulas() = default;
  Formulas(const Formulas &) = delete;
  Formulas &operator=(const Formulas &) = delete;

  const FormulaNode &operator[](unsigned number) const { return nodes[number]; }

  const FormulaNode &getInput(const Symbol &symbol);

  /// The node for `inductionVar - start`, in a loop whose end and step are
  /// constant.
  const FormulaNode &getProgress(Value inductionVar, Formula start);

private:
  friend class Formula;
  FormulaNode &get(IntegerOp op, Formula lhs, Formula rhs, unsigned width);

  unsigned countLoops(Value value, int opsLeft = 32);

  std::deque<FormulaNode> nodes;
  DenseMap<Operation *, unsigned> loopCounts;
  DenseMap<std::tuple<Value, Symbol::Kind, unsigned>, const FormulaNode *>
      inputs;
  using Operand = std::pair<const FormulaNode *, int64_t>;
  DenseMap<std::tuple<IntegerOp, Operand, Operand>, FormulaNode *> results;
};

/// A loop with a constant end and step, neither of them negative.
struct CountedLoop {
  OpFoldResult start;
  int64_t end, step;

  /// The loop whose induction variable is `value`, if it is a counted loop.
  static std::optional<CountedLoop> get(Value value);
};

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_ADDRESSES_FORMULAS_H
