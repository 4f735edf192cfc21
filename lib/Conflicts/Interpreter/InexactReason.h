//===- InexactReason.h - Why a count is not exact ---------------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_INTERPRETER_INEXACTREASON_H
#define SWZ_LIB_CONFLICTS_INTERPRETER_INEXACTREASON_H

#include "Conflicts/Import/Import.h"
#include "swz/Conflicts/Report.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::swz {

/// The name of `op`, or of the PTX instruction that it was lifted from.
inline StringRef getDisplayName(Operation *op) {
  auto opcode = op->getAttrOfType<StringAttr>(kSpellingAttrName);
  return opcode ? opcode.getValue() : op->getName().getStringRef();
}

struct InexactReason {
  Certainty certainty = Certainty::Exact;
  /// The reason, in which `{0}` stands for the name of `culprit`.
  const char *format = "";
  /// Whether another choice of block ids and arguments may count otherwise.
  bool isFromSample = false;
  Operation *culprit = nullptr;

  InexactReason blame(Operation *op) const {
    return {certainty, format, isFromSample, op};
  }
  std::string describe() const {
    return culprit ? llvm::formatv(format, getDisplayName(culprit)).str()
                   : format;
  }
};

namespace reasons {

inline constexpr InexactReason kLongLoop{Certainty::Sampled,
                                         "a long loop was sampled"},
    kCutLoop{Certainty::Sampled,
             "a loop was cut short, so this is a lower bound", true},
    kTripCount{Certainty::Sampled, "a trip count is not constant", true},
    kBranch{Certainty::Sampled,
            "a condition depends on a block id, an argument or data", true},
    kAddress{Certainty::Sampled,
             "the address depends on a block id or an argument", true},
    kData{Certainty::Sampled,
          "an estimate on random data, which the address depends on"},
    kGuessedBlock{Certainty::Sampled,
                  "the block is taken to be as large as .maxntid allows"},
    kOtherCode{Certainty::Sampled,
               "the code that ran was compiled for another GPU than this PTX"},
    kNeighbour{Certainty::Sampled,
               "an estimate: the back end may merge it with a neighbour, or "
               "drop it as a repeat"},
    kErratic{Certainty::Sampled,
             "an estimate: the count for a load of 16 bytes with gaps between "
             "its lanes can be 1 or 2 off"},
    kUnused{Certainty::Sampled, "an estimate: only a part of the vector is "
                                "used, so LLVM narrows the access"},
    kGuessedMerge{Certainty::Sampled,
                  "an estimate: it is counted as ptxas is likely to merge it"},
    kJoinedSides{
        Certainty::Sampled,
        "an estimate: LLVM may merge it with a similar access on the other "
        "side of the branch"},
    kUnevenLoop{Certainty::Sampled,
                "an estimate: lanes leave its loop at different times, and "
                "unrolling regroups them"},
    kPartialJoin{Certainty::Sampled,
                 "an estimate: lanes come to it by different paths, and may "
                 "not have reconverged"},
    kEmptyGroup{Certainty::Sampled,
                "an estimate: ptxas adds a wgmma to commit a group that has "
                "none since the last branch"},
    kSpills{Certainty::Sampled, "an estimate: ptxas may spill registers to "
                                "shared memory, which is not counted"},
    kMask{Certainty::Sampled, "the mask is not constant", true},
    kSwapLoop{Certainty::Sampled,
              "an estimate: this atomic becomes a compare-and-swap loop, "
              "which other warps can make longer"},
    kOneWord{Certainty::Sampled,
             "an estimate: the compiler may combine the lanes' atomics into "
             "one if it sees that they have the same address"},
    kCopySource{Certainty::Sampled,
                "its cost depends on its global addresses, which depend on a "
                "block id, an argument or data",
                true},
    kSkippedCopy{Certainty::Sampled, "an estimate: the hardware may count this "
                                     "copy even if a whole warp skips it"},
    kExpanded{Certainty::Sampled,
              "an estimate: for this architecture, ptxas makes loads, stores "
              "or atomics of '{0}'"},
    kUncheckedArch{Certainty::Sampled,
                   "an estimate: swz has no rules of ptxas for this "
                   "architecture"},
    kMisalignedSample{Certainty::Sampled, "it is misaligned in a sample", true},
    kCopySize{Certainty::Sampled,
              "an estimate: its cost depends on how ptxas applies the size of "
              "its source"};

inline constexpr InexactReason kNoModel{Certainty::Unknown,
                                        "swz has no model of '{0}'"},
    kMappedLoop{Certainty::Unknown,
                "'{0}' is mapped to threads or blocks; distribute it first"},
    kOddElements{Certainty::Unknown,
                 "swz has no model of '{0}' on elements of this type"},
    kRecursion{Certainty::Unknown, "'{0}' is recursive"},
    kLoadedPointer{Certainty::Unknown, "the pointer comes from memory"},
    kOpaqueAddress{Certainty::Unknown,
                   "the address comes from '{0}', of which swz has no model"},
    kLostAddress{Certainty::Unknown, "the address comes out of a loop or a "
                                     "branch that swz could not follow"},
    kMapLayout{Certainty::Unknown,
               "the layout is an affine map that has no strides"},
    kUnknownSpace{Certainty::Unknown,
                  "swz does not know whether this memory space is shared; use "
                  "#gpu.address_space or a number"},
    kRemoteData{Certainty::Unknown,
                "which block of the cluster it reaches may depend on data"},
    kTwoBuffers{Certainty::Unknown, "lanes use different buffers"},
    kDynamicLayout{Certainty::Unknown, "the layout has a dynamic extent"},
    kUnreached{Certainty::Unknown, "no sample reaches it"};

} // namespace reasons

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_INTERPRETER_INEXACTREASON_H
