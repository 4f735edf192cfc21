//===- Doubt.h - Why a count is not exact -----------------------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_INTERPRETER_DOUBT_H
#define SWZ_LIB_CONFLICTS_INTERPRETER_DOUBT_H

#include "swz/Conflicts/Report.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::swz {

struct Doubt {
  Certainty certainty = Certainty::Exact;
  /// The reason, in which `{0}` stands for the name of `culprit`.
  const char *format = "";
  /// Whether another choice of block ids and arguments may count otherwise.
  bool isFromSample = false;
  Operation *culprit = nullptr;

  Doubt blame(Operation *op) const {
    return {certainty, format, isFromSample, op};
  }
  std::string describe() const {
    return culprit ? llvm::formatv(format, culprit->getName()).str() : format;
  }
};

namespace doubts {

inline constexpr Doubt kLongLoop{Certainty::Sampled, "a long loop was sampled"},
    kCutLoop{Certainty::Sampled, "a loop was cut short", true},
    kTrips{Certainty::Sampled, "a trip count is not constant", true},
    kBranch{Certainty::Sampled,
            "a condition depends on a block id, an argument or data", true},
    kAddress{Certainty::Sampled,
             "the address depends on a block id or an argument", true},
    kMask{Certainty::Sampled, "the mask is not constant", true},
    kSwapLoop{Certainty::Sampled,
              "an estimate: this atomic becomes a compare-and-swap loop, "
              "which costs more"},
    kBypass{Certainty::Sampled,
            "an estimate: copies that bypass L1 cost more unless each 8 lanes "
            "fill an aligned 128 bytes"};

inline constexpr Doubt kNoModel{Certainty::Unknown,
                                "swz has no model of '{0}'"},
    kMappedLoop{Certainty::Unknown,
                "'{0}' is mapped to threads or blocks; distribute it first"},
    kOddElements{Certainty::Unknown,
                 "swz has no model of '{0}' on elements of this type"},
    kRecursion{Certainty::Unknown, "'{0}' is recursive"},
    kData{Certainty::Unknown, "the address depends on data"},
    kOpaqueAddress{Certainty::Unknown,
                   "the address comes from '{0}', of which swz has no model"},
    kLostAddress{Certainty::Unknown,
                 "the address comes out of a '{0}' that swz could not follow"},
    kTwoBuffers{Certainty::Unknown, "lanes use different buffers"},
    kDynamicLayout{Certainty::Unknown, "the layout has a dynamic extent"},
    kUnreached{Certainty::Unknown, "no sample reaches it"};

} // namespace doubts

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_INTERPRETER_DOUBT_H
