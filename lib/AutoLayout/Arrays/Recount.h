//===- Recount.h - A kernel with one array in another layout ----*- C++ -*-===//
//
// A new layout changes more than the banks. It also decides which accesses
// `ptxas` merges: four floats of a row are one load while the pitch is a
// multiple of 4, and four loads once it is 33. So the kernel is traced with no
// merging. For each layout, the model of `ptxas` then merges the accesses at
// their new addresses, and the requests are replayed at those widths.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_AUTOLAYOUT_ARRAYS_RECOUNT_H
#define SWZ_LIB_AUTOLAYOUT_ARRAYS_RECOUNT_H

#include "Analysis/IndexSums.h"
#include "AutoLayout/Arrays/Regions.h"
#include "Transforms/Merging/Grouping.h"
#include "swz/Search/Search.h"

#include <set>

namespace mlir::swz {

/// Where the elements of a region go. The default leaves them where they are.
struct ArrayLayout {
  int64_t elementBytes = 1;
  /// Rows of `row` elements get `extra` more, or fewer.
  int64_t row = 0, extra = 0;
  /// In place of that: a layout for the elements, and if they have one now,
  /// the logical offset of the element at each physical offset.
  std::optional<Layout> swizzle;
  std::shared_ptr<std::vector<int64_t>> held;
  /// Whether the source has `row` as a pitch, which only needs a new value.
  /// Otherwise each index has to go through a formula.
  bool isPitch = false;

  bool isIdentity() const { return !row && !swizzle; }
  /// The new index of element `i`, as C source.
  std::string getFormula() const;
  /// The new offset of a byte. Both count from the start of the region.
  int64_t moveByte(int64_t offset) const;
  /// What it adds to a region of `bytes`.
  int64_t getExtraBytes(int64_t bytes) const;
};

/// What the accesses to a region come to under one layout.
struct RegionCount {
  /// With the instructions that the layout adds to the addresses.
  Work work;
  /// The part of the wavefronts whose addresses were drawn at random, and the
  /// difference in it that chance can explain.
  double randomWavefronts = 0, noise = 0;

  struct Access {
    double wavefronts = 0;
    /// The width of the instruction that it is, or is a part of.
    int64_t bytes = 0;
    std::optional<AccessKind> kind;
    /// Whether the source already has a vector that wide.
    bool isVector = false;
    /// The last offset at which a lane starts, in bytes.
    int64_t lastOffset = 0;
  };
  llvm::MapVector<OpOperand *, Access> accesses;
  /// The requests, in new bytes from the start of the region.
  std::vector<Pattern> patterns;
};

class Recounter {
public:
  Recounter(TracedModule &traced, const TracedKernel &kernel,
            const ConflictOptions &options);

  /// The model and the trace of an access as the PTX has it, before merging.
  const SiteModel &getModel(OpOperand *use) { return unmerged.get(*use); }
  const AccessTrace &getTrace(OpOperand *use) const {
    return trace->accesses.find(use)->second;
  }

  /// Whether the trace of `use` holds for every block, argument and data.
  bool isExact(OpOperand *use) const {
    const AccessTrace &access = kernel.trace.accesses.find(use)->second;
    return access.reason.certainty == Certainty::Exact;
  }

  RegionCount count(const SharedRegion &region, const ArrayLayout &layout);

  /// Notes that `region` gets `layout`. Another array with the same formula and
  /// the same indices then needs no more instructions.
  void adopt(const SharedRegion &region, const ArrayLayout &layout);

  /// Whether two regions are accessed at the same indices.
  bool haveSameIndices(const SharedRegion &a, const SharedRegion &b);

  /// The distances in bytes by which the addresses in `region` step with a
  /// variable. A pitch is usually among them.
  SetVector<int64_t> listStrides(const SharedRegion &region);

  /// Whether every address in `region` is a row number times `rowBytes`, plus a
  /// column.
  bool isRowLength(const SharedRegion &region, int64_t rowBytes);

  /// A hash of which lanes load and store which bytes of `region`, under
  /// `layout`. It does not depend on the widths or the order of the accesses.
  uint64_t hashAccesses(const SharedRegion &region, const ArrayLayout &layout);

private:
  /// The accesses whose addresses differ only by constants.
  struct Family {
    /// The same in each region.
    unsigned number = 0;
    /// Each with its constant.
    SmallVector<std::pair<OpOperand *, int64_t>> members;
    /// Some of the values that their common part takes, in bytes from the start
    /// of the region.
    std::vector<int64_t> bases;
    /// What that part grows by with each of its variables.
    SmallVector<int64_t, 2> strides;
    /// What divides all distances between lanes. It shows a pitch that is an
    /// argument of the kernel.
    int64_t laneStride = 0;
    /// How often the block's warps compute that part.
    double runs = 0;
    /// Whether that part is a pointer that a loop carries.
    bool isCarried = false;

    bool followsRows(int64_t rowBytes) const;
  };

  /// A formula, and the family and the offset that it is applied to.
  using NewIndex = std::tuple<std::string, unsigned, int64_t>;
  static NewIndex getNewIndex(const SharedRegion &region,
                              const ArrayLayout &layout, const Family &family,
                              int64_t constant);

  /// Whether `ptxas` merges only some of the copies of a source line. The
  /// author cannot write those as vectors.
  bool hasMixedWidths(OpOperand *use) const {
    return llvm::popcount(widths.lookup(use->getOwner()->getLoc())) > 1;
  }

  void describeFamily(Family &family, OpOperand *use);
  ArrayRef<Family> getFamilies(const SharedRegion &region);
  void moveFamily(const Family &family, const SharedRegion &region,
                  const ArrayLayout &layout, SiteModels &models,
                  unsigned &nextFamily);
  Work countAddressWork(const SharedRegion &region, const ArrayLayout &layout,
                        SiteModels &models);

  TracedModule &traced;
  const TracedKernel &kernel;
  SiteModels unmerged;
  std::optional<KernelTrace> ownTrace;
  const KernelTrace *trace;
  IndexSums sums;
  std::map<const SharedRegion *, std::vector<Family>> families;
  /// A bit for each width of instruction that a source location has.
  DenseMap<Location, uint64_t> widths;
  Families familyNumbers;
  std::set<NewIndex> adopted;
};

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_ARRAYS_RECOUNT_H
