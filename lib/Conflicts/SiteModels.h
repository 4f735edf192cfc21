//===- SiteModels.h - The instructions that each access becomes -*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_SITEMODELS_H
#define SWZ_LIB_CONFLICTS_SITEMODELS_H

#include "Analysis/AccessPlanner.h"
#include "Conflicts/Interpreter/InexactReason.h"
#include "Conflicts/Interpreter/WarpValue.h"
#include "Layout/SpecialRequests.h"

namespace mlir::swz {

/// The compilers that have yet to process the IR, and so may change its
/// accesses.
enum class BackEnd { LlvmAndPtxas, Ptxas };

/// For a matrix access: each lane's distance, in rows and in bytes, from the
/// one address that the whole warp gives.
struct LanePattern {
  Lanes rows, bytes;
};

/// One instruction of the GPU.
struct Instruction {
  AccessKind kind;
  /// Each lane moves `bytes`, from byte `first` of its access on.
  int64_t first, bytes;
  uint32_t lanes = ~0U;
  std::shared_ptr<LanePattern> pattern;
};

/// What `ptxas` knows of an address. The addresses of one `family` differ only
/// in their `constant`. The one whose constant is `origin` is a multiple of
/// `alignment`.
struct KnownAddress {
  unsigned family;
  int64_t constant, alignment, origin;
};

/// An access through a memref or a pointer.
struct SiteModel {
  /// Empty if swz has no model of the op.
  std::optional<AccessKind> kind;
  SmallVector<Value, 2> indices;
  /// The vector that says which elements are touched, if any.
  Value mask;
  /// For a matrix: the distance between its rows, in units of `pitchBytes`.
  OpFoldResult pitch;
  int64_t pitchBytes = 0;
  /// What its address must be a multiple of, or the GPU faults.
  int64_t alignment = 1;
  /// The bytes in each element that the op names.
  int64_t elementBytes = 0;
  /// For a copy: the memref or pointer that it reads, with its indices.
  SmallVector<Value, 0> source;
  /// How much of the source a copy reads, if not always all.
  Value sourceSize;
  CopyForm copyForm = CopyForm::Cached;
  /// For an atomic: how the hardware runs it.
  AtomicForm atomicForm = AtomicForm::Serialized;
  /// Whether `ptxas` combines its lanes into one if they have one address.
  bool combinesLanes = false;

  SmallVector<Instruction, 1> instructions;
  /// Whether the back end may merge it with others or drop it.
  bool isPlain = false;
  /// The access that this one was merged into, which leaves it no instructions.
  Operation *absorbedBy = nullptr;
  /// If it stands for several accesses, the bytes in the widest of those.
  int64_t ownBytes = 0;
  /// `mergeLikePtxas` sets this for each access that might merge. A caller that
  /// sets it first gets the merging of a kernel with those addresses.
  std::optional<KnownAddress> address;
  InexactReason reason;

  bool dependsOn(Value value) const {
    return llvm::is_contained(indices, value) || value == mask ||
           OpFoldResult(value) == pitch || value == sourceSize ||
           llvm::is_contained(source, value);
  }
};

class SiteModels {
public:
  SiteModels(AccessPlanner &planner, BackEnd backEnd)
      : planner(planner), backEnd(backEnd) {}

  /// The reference stays valid while this object lives.
  SiteModel &get(OpOperand &use);

  AccessPlanner &getPlanner() const { return planner; }
  BackEnd getBackEnd() const { return backEnd; }

private:
  AccessPlanner &planner;
  BackEnd backEnd;
  DenseMap<OpOperand *, std::unique_ptr<SiteModel>> models;
  DenseMap<const Buffer *, bool> neverRead;
};

/// The model of a wmma fragment's load or store, if `use` is one.
std::optional<SiteModel> describeFragment(OpOperand &use);

/// The wavefronts in which one warp reads the operands of `op`, or 0 if that is
/// no wgmma. Its swizzle modes leave no conflicts.
double countWgmmaWavefronts(Operation *op);

/// What one warp's run of an op costs, whatever its addresses are.
struct FixedCost {
  double wavefronts = 0;
  InexactReason reason;
};

/// The cost of `op` if it is inline PTX that may touch shared memory, or an op
/// that does so through a descriptor or an mbarrier.
std::optional<FixedCost> getFixedCost(Operation *op);

/// The reason why LLVM may change a plain access, other than by merging it with
/// its neighbours.
InexactReason foreseeLlvm(OpOperand &use, const SiteModel &model);

/// Whether LLVM can see that what is stored in `buffer` is lost.
bool isNeverRead(const Buffer &buffer);

/// Changes the models of the shared accesses under `top` as `ptxas` will change
/// the accesses.
void mergeLikePtxas(Operation *top, SiteModels &models);

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_SITEMODELS_H
