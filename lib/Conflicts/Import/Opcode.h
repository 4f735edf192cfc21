//===- Opcode.h - What an instruction is called and does --------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_IMPORT_OPCODE_H
#define SWZ_LIB_CONFLICTS_IMPORT_OPCODE_H

#include "Conflicts/Ptxas/Rules.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::swz::ptx {

enum class Space { Generic, Global, Shared, Local, Constant, Parameter };

/// A type such as `s32` or `f16x2`.
struct ScalarType {
  unsigned bits = 0;
  bool isSigned = false;
  /// Whether it is one integer, bit field or predicate.
  bool isInteger = false;
};

std::optional<ScalarType> parseType(StringRef word);
std::optional<Space> parseSpace(StringRef word);

/// What swz has to do about an instruction.
enum class Role {
  /// It computes integers, or exchanges them between lanes.
  Arithmetic,
  /// It loads, stores or copies: `Lifter::liftMemory` knows it.
  Memory,
  /// It orders accesses, or hands a copy to the TMA unit. It costs no
  /// wavefront.
  Fence,
  /// It reads shared memory through descriptors.
  Product,
  Jump,
  Call,
  /// It ends a function, the thread, or the whole kernel with a fault.
  Return,
  Exit,
  Trap,
  /// It reaches shared memory only through an address in brackets, if at all.
  /// Its results are unknown, unless `computesFloats` holds.
  Other,
  /// swz does not know it, so it may do anything to shared memory.
  Unknown,
  /// Nothing uses its results, so `ptxas` drops it. Only a `Step` has this
  /// role.
  Dead
};

/// An opcode such as `ld.shared.v4.f32`, taken apart.
struct Opcode {
  explicit Opcode(StringRef text);

  bool has(StringRef modifier) const {
    return llvm::is_contained(modifiers, modifier);
  }
  /// Whether each of its modifiers is a type, a state space or a word of
  /// `known`. A modifier with parts, such as `L1::evict_last`, goes by its
  /// first part.
  bool hasOnly(StringRef known) const;
  /// Whether it is an access that takes part in the memory model.
  bool isOrdered() const {
    return has("relaxed") || has("acquire") || has("release") || has("acq_rel");
  }
  /// Whether `ptxas` may make a call of this arithmetic.
  bool callsSubroutine() const;
  /// Its last type, which is that of its inputs.
  ScalarType getType() const {
    return types.empty() ? ScalarType() : types.back();
  }

  StringRef text, name;
  SmallVector<StringRef, 4> modifiers;
  SmallVector<ScalarType, 2> types;
  /// The first state space that the opcode names.
  Space space = Space::Generic;
  Role role = Role::Other;
  /// Whether its first operand is a result, unless that is an address.
  bool hasResult = true;
  /// Whether it does nothing but write its results.
  bool isPure = false;
  MergesAcross mergesAcross = MergesAcross::Perhaps;
};

} // namespace mlir::swz::ptx

#endif // SWZ_LIB_CONFLICTS_IMPORT_OPCODE_H
