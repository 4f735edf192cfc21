//===- BitForms.h - Words as XORs of single bits ----------------*- C++ -*-===//
//
// A swizzled address is usually an affine function, over XOR, of the bits of a
// few *atoms*, such as the thread id. For t < 8, with bits a to c:
//
//     (2 t + 1) * 4 ^ (t >> 1)      4 ^ 8 a ^ 17 b ^ 34 c
//
// The form does not depend on how the address was spelled. So it shows when two
// addresses differ by a constant, or in the effect of one bit.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TARGET_SERIALIZER_INDICES_BITFORMS_H
#define SWZ_LIB_TARGET_SERIALIZER_INDICES_BITFORMS_H

#include "Target/Serializer/Indices/Ranges.h"

namespace mlir::swz::indices {

/// `mask` if `bit` of the atom numbered `atom` is set, and otherwise 0.
struct BitImage {
  unsigned atom, bit;
  uint32_t mask;

  auto tie() const { return std::tie(atom, bit, mask); }
  bool operator==(const BitImage &other) const { return tie() == other.tie(); }
  bool operator<(const BitImage &other) const { return tie() < other.tie(); }
};

/// The XOR of a constant and of `images`, which are sorted and not zero.
struct BitForm {
  llvm::SmallVector<BitImage, 0> images;
  uint32_t constant = 0;

  /// The bits that depend on an atom.
  uint32_t getVaryingBits() const;
  /// Clears the bits that are always set, and returns them. They can be added
  /// afterwards.
  uint32_t takeConstantBits() {
    uint32_t bits = constant & ~getVaryingBits();
    constant ^= bits;
    return bits;
  }
  bool operator<(const BitForm &other) const {
    return std::tie(images, constant) < std::tie(other.images, other.constant);
  }
  /// The form with `map` applied to each mask and to the constant. `map` must
  /// distribute over XOR.
  BitForm transform(llvm::function_ref<uint32_t(uint32_t)> map) const;
};

BitForm operator^(const BitForm &lhs, const BitForm &rhs);

/// `lhs + rhs`, unless a carry depends on more than one bit.
std::optional<BitForm> addForms(const BitForm &lhs, const BitForm &rhs);

/// Finds the forms of integers. A form gives the low word of the integer,
/// extended with zeros if it is narrower.
class BitForms {
public:
  explicit BitForms(const Ranges &ranges) : ranges(ranges) {}

  BitForm get(Value *value, int depth = 0);
  Value *getAtom(unsigned number) const { return atoms[number]; }

  /// The bits that the atom `number` can have set when `user` runs.
  uint32_t getPossibleBits(unsigned number, const Instruction *user) const;

private:
  std::optional<BitForm> takeApart(Instruction &op, int depth);

  std::optional<BitForm> foldConstants(Instruction &op, int depth);

  const Ranges &ranges;
  llvm::SmallVector<Value *> atoms;
  /// The bits of each atom that LLVM does not know to be zero.
  llvm::SmallVector<uint32_t> atomBits;
  llvm::DenseMap<Value *, BitForm> forms;
};

} // namespace mlir::swz::indices

#endif // SWZ_LIB_TARGET_SERIALIZER_INDICES_BITFORMS_H
