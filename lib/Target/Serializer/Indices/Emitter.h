//===- Emitter.h - Shared 32-bit arithmetic ---------------------*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_SERIALIZER_INDICES_EMITTER_H
#define SWZ_LIB_TARGET_SERIALIZER_INDICES_EMITTER_H

#include "Target/Serializer/Indices/Rewrites.h"
#include "llvm/IR/IRBuilder.h"

namespace mlir::swz::indices {

/// Builds the arithmetic for one access after another. It reuses what earlier
/// accesses have, and builds the rest outside as many loops as it can. Nothing
/// that it builds can trap or create poison.
class Emitter {
public:
  explicit Emitter(const AnalyzedFunction &code)
      : code(code), skipped(findSkippedBlocks(code)) {}

  /// What is built from now on is for `access`.
  void setUser(Instruction *access) { user = access; }
  Instruction *getUser() const { return user; }

  /// How many of the loops around the user change `value`.
  unsigned getDepth(const Value *value) const;
  /// A number for `value` that gives a reproducible order.
  unsigned getNumber(const Value *value) {
    return numbers.try_emplace(value, numbers.size()).first->second;
  }
  bool isAvailable(const Value *value) const {
    return code.dominators.dominates(value, user);
  }

  Value *getWord(uint32_t number) const;
  /// `lhs op rhs`. A null `lhs` stands for zero in an add or an XOR.
  Value *get(Instruction::BinaryOps op, Value *lhs, Value *rhs);
  /// The same if it needs no new instruction, or else null.
  Value *find(Instruction::BinaryOps op, Value *lhs, Value *rhs) const;
  Value *multiply(Value *word, uint32_t factor);
  /// `value`, truncated or extended to `bits`.
  Value *resize(Value *value, unsigned bits, bool isSigned);
  Value *reverseBits(Value *word);
  /// `ifSet` where `word` has `bit`, and `ifClear` elsewhere.
  Value *selectByBit(Value *word, unsigned bit, Value *ifSet, Value *ifClear);
  /// `base` plus `index` times `scale` bytes.
  Value *advance(Value *base, Value *index, uint64_t scale);

private:
  /// An opcode, a number that completes it, and the operands.
  using Key = std::tuple<unsigned, uint64_t, Value *, Value *, Value *>;
  Value *find(const Key &key) const;
  Value *build(const Key &key,
               llvm::function_ref<Value *(llvm::IRBuilder<> &)> create);

  const AnalyzedFunction &code;
  llvm::DenseSet<const BasicBlock *> skipped;
  Instruction *user = nullptr;
  llvm::DenseMap<Key, llvm::SmallVector<Value *, 1>> built;
  llvm::DenseMap<const Value *, unsigned> numbers;
};

} // namespace mlir::swz::indices

#endif // SWZ_LIB_TARGET_SERIALIZER_INDICES_EMITTER_H
