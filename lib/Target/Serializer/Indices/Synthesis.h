//===- Synthesis.h - Few instructions for a bit form ------------*- C++ -*-===//
//
// A form is computed as the XOR of *terms*, such as `t >> 2 & 124`. The first
// operand can also be an earlier address, which pays where the two forms differ
// little: the partner in a butterfly costs one XOR, and the next stage one
// conditional XOR.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TARGET_SERIALIZER_INDICES_SYNTHESIS_H
#define SWZ_LIB_TARGET_SERIALIZER_INDICES_SYNTHESIS_H

#include "Target/Serializer/Indices/BitForms.h"
#include "Target/Serializer/Indices/Emitter.h"

#include <map>

namespace mlir::swz::indices {

class Synthesizer {
public:
  Synthesizer(const BitForms &forms, Emitter &emitter)
      : forms(forms), emitter(emitter) {}

  /// A word and a constant whose sum is `form` when the emitter's user runs.
  /// The word is null if the form is constant there.
  std::pair<Value *, uint32_t> emit(BitForm form);

private:
  /// The bits `bits` of an atom, moved or multiplied.
  struct Term {
    enum class Kind {
      /// `(source << shift) * factor & mask`. In a sum, the mask comes before
      /// the factor. A negative shift goes right.
      Field,
      /// The same for the atom with its bits in reverse order.
      ReversedField,
      /// `factor` if bit `shift` of the atom is set.
      Bit
    };
    Kind kind;
    unsigned atom;
    /// The atom, or a value that has the same bits where the term reads it.
    Value *source;
    int shift;
    uint32_t mask, factor;
    /// The bits that the term can have set.
    uint32_t bits;
  };

  /// A word that equals `form` while its atoms have only the given bits.
  struct Known {
    BitForm form;
    Value *word;
    llvm::SmallDenseMap<unsigned, uint32_t> possibleBits;
  };

  /// `start ^ terms ^ constant`, or with `isSum` the sum of the terms.
  struct Plan {
    const Known *start = nullptr;
    llvm::SmallVector<Term, 4> terms;
    uint32_t constant = 0;
    bool isSum = false;
    double cost = 0;
  };

  uint32_t getPossibleBits(unsigned atom);
  BitForm dropZeroBits(BitForm form);
  Term makeField(Term::Kind kind, unsigned atom, int shift, uint32_t mask);
  void moveToLoopStart(Term &term);
  bool mergeFields(Term &term, const Term &other);
  void cover(llvm::MutableArrayRef<BitImage> images, Plan &plan);
  Plan planXors(const BitForm &form, const Known *start);
  std::optional<Plan> planSum(const BitForm &form);
  void estimate(Plan &plan);
  Value *build(const Plan &plan);

  const BitForms &forms;
  Emitter &emitter;
  /// The bits that each atom can have at the current user.
  llvm::SmallDenseMap<unsigned, uint32_t> possibleBits;
  std::vector<Known> history;
  /// The indices in `history` of the forms with the same images.
  std::map<llvm::SmallVector<BitImage, 0>, llvm::SmallVector<size_t>> byImages;
};

} // namespace mlir::swz::indices

#endif // SWZ_LIB_TARGET_SERIALIZER_INDICES_SYNTHESIS_H
