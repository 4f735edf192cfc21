//===- ArrayAdvice.h - One recommendation for each array --------*- C++ -*-===//
//
// The layout of an array that is accessed through pointers can only be changed
// by its author. So the advice has to be right, and worth the edit:
//
//     Regions       the arrays and the parts of the pool, and what forbids a
//     change Declaration   the element type and the rows, from the source
//     Proposals     pitches, XORs and gaps from the search, within all accesses
//     Recount       the kernel under each, with the merging that it then gets
//     ArrayAdvice   the one that gains most time for the least editing, if any
//     Wording       how to say it
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_AUTOLAYOUT_ARRAYS_ARRAYADVICE_H
#define SWZ_LIB_AUTOLAYOUT_ARRAYS_ARRAYADVICE_H

#include "AutoLayout/Arrays/Triton.h"
#include "Layout/Hardware.h"

namespace mlir::swz {

/// A layout for a region, and what it comes to.
struct ArrayOption {
  ArrayLayout layout;
  RegionCount count;
  /// The wavefronts that it saves, less those that chance explains.
  double saving = 0;
  /// The kernel's estimated time, as a share of the time without it. That has
  /// been raised by a margin for what the estimate cannot know.
  double time = 1;
  /// Why it cannot be had, or else why it might not pay.
  std::string drawback;
};

struct ArrayAdvice {
  SharedRegion region;
  std::optional<ArrayDeclaration> declaration;
  std::optional<GluonTile> tile;
  ArrayLimits limits;
  Count count;
  /// Its recount as it is, if it was searched.
  RegionCount present;
  std::optional<ArrayOption> chosen;
  /// Why it has conflicts, but nothing is chosen.
  std::string reason;

  int64_t getExtraBytes() const {
    return chosen ? chosen->layout.getExtraBytes(region.end - region.begin) : 0;
  }
  /// How far it moves what follows it in a pool.
  int64_t getDisplacement() const {
    return llvm::divideCeilSigned(std::max<int64_t>(getExtraBytes(), 0),
                                  kBankRowBytes) *
           kBankRowBytes;
  }
};

class ArrayAdviser {
public:
  /// Without `searches`, the arrays are only counted.
  ArrayAdviser(TracedModule &traced, const TracedKernel &kernel,
               const ConflictOptions &options, bool searches);

  /// The index of the region that each access is in.
  const DenseMap<OpOperand *, size_t> &getRegionIndices() const {
    return regionIndices;
  }

  /// The report on each region.
  std::vector<BufferReport> reportRegions();

  /// Adds to `access`, which stands for `uses` of the region with this `index`,
  /// the advice for that region. `worst` is its request with the worst
  /// conflict.
  void annotate(AccessReport &access, size_t index, ArrayRef<OpOperand *> uses,
                const TracedRequest *worst) const;

private:
  void countKernel();
  void countRegion(ArrayAdvice &advice) const;
  int64_t countPoolBytes() const;
  std::optional<ArrayDeclaration> readDeclaration(const SharedRegion &region);
  void readSource(ArrayAdvice &advice);
  Recounter &getRecounter();
  std::string findSizeProblem(const ArrayAdvice &advice, int64_t moreBytes);
  ArrayOption weigh(const ArrayAdvice &advice, const ArrayLayout &layout);
  void choose(ArrayAdvice &advice);
  void advise(ArrayAdvice &advice);
  void dropIfSlight();

  // These are in Occupancy.cpp.
  int64_t countResidentBlocks(int64_t moreBytes,
                              std::optional<double> registers = {}) const;
  int64_t countWarps() const;
  double estimateKernelTime(const Work &own, int64_t moreBytes) const;
  std::string findRegisterProblem() const;

  TracedModule &traced;
  const TracedKernel &kernel;
  const ConflictOptions &options;
  SourceTexts sources;
  std::optional<Recounter> recounter;
  std::vector<ArrayAdvice> all;
  DenseMap<OpOperand *, size_t> regionIndices;
  /// The kernel's wavefronts as it is.
  double totalWavefronts = 0;
  /// The kernel with the layouts that have been chosen so far.
  Work work;
  int64_t staticBytes = 0, poolBytes = 0;
  /// Why the kernel has no registers to spare for a formula, once it is asked.
  std::optional<std::string> registerProblem;
};

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_ARRAYS_ARRAYADVICE_H
