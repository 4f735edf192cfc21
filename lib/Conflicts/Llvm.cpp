//===- Llvm.cpp - What LLVM may do to a shared access ---------------------===//

#include "Conflicts/SiteModels.h"

#include "Arithmetic/IntegerOps.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::swz {

/// Whether `load`'s value is used only under branches that follow it at once.
static bool maySink(Operation *load) {
  constexpr size_t kMaxOps = 64;
  SetVector<Operation *> users;
  users.insert(load);
  for (size_t next = 0; next < users.size(); ++next)
    for (Operation *user : users[next]->getUsers()) {
      Operation *outer = load->getBlock()->findAncestorOpInBlock(*user);
      if (outer != user &&
          (!outer || isa<scf::IfOp, affine::AffineIfOp>(outer)))
        continue;
      if (outer != user || !isMemoryEffectFree(user) || user->getNumRegions() ||
          user->hasTrait<OpTrait::IsTerminator>() || users.size() > kMaxOps)
        return false;
      users.insert(user);
    }
  return true;
}

/// A bit for each element of `value` that is needed whole, as far as its uses
/// show within a few ops.
static uint64_t getNeeded(Value value, int depth = 0) {
  constexpr int kMaxDepth = 3;
  auto vector = dyn_cast<VectorType>(value.getType());
  bool isWide = getElementTypeOrSelf(value).isIndex() ||
                getElementTypeOrSelf(value).isInteger(64);
  if (depth > kMaxDepth ||
      (vector ? vector.getRank() != 1 || vector.getNumElements() > 64
              : !isWide))
    return ~uint64_t{0};
  uint64_t needed = 0;
  for (Operation *user : value.getUsers()) {
    auto extract = dyn_cast<vector::ExtractOp>(user);
    auto slice = dyn_cast<vector::ExtractStridedSliceOp>(user);
    if (extract && !extract.hasDynamicPosition() &&
        extract.getStaticPosition().size() == 1) {
      needed |= (getNeeded(extract, depth + 1) & 1)
                << (extract.getStaticPosition()[0] & 63);
    } else if (slice) {
      needed |=
          (getNeeded(slice, depth + 1) &
           llvm::maskTrailingOnes<uint64_t>(slice.getType().getNumElements()))
          << cast<IntegerAttr>(slice.getOffsets()[0]).getInt();
    } else if (isWide &&
               isa<arith::TruncIOp, LLVM::TruncOp, arith::IndexCastOp,
                   arith::IndexCastUIOp>(user) &&
               getIntegerWidth(user->getResult(0).getType()) < 64) {
      continue;
    } else if (user->hasTrait<OpTrait::Elementwise>() &&
               user->getNumResults() == 1 &&
               user->getResult(0).getType() == value.getType()) {
      needed |= getNeeded(user->getResult(0), depth + 1);
    } else if (!isa<memref::LoadOp>(user)) {
      return ~uint64_t{0};
    }
  }
  return needed;
}

bool isNeverRead(const Buffer &buffer) {
  return llvm::all_of(buffer.roots,
                      [](Value root) {
                        return isAttribution(root) ||
                               root.getDefiningOp<memref::AllocOp>();
                      }) &&
         llvm::all_of(buffer.uses, [&](OpOperand *use) {
           std::optional<Access> access = describeAccess(*use);
           return touchesNoElement(*use) ||
                  (access && access->kind == AccessKind::Store);
         });
}

Doubt foreseeLlvm(OpOperand &use, const SiteModel &model) {
  Operation *op = use.getOwner();
  if (op->getNumResults() != 1)
    return {};
  Value value = op->getResult(0);
  auto vector = dyn_cast<VectorType>(value.getType());
  uint64_t all = llvm::maskTrailingOnes<uint64_t>(
      std::min<int64_t>(vector ? vector.getNumElements() : 1, 64));
  if (value.use_empty() ||
      (model.kind == AccessKind::Load && (getNeeded(value) & all) != all))
    return doubts::kUnused;
  return maySink(op) ? Doubt{Certainty::Sampled, kSinkingReason} : Doubt();
}

} // namespace mlir::swz
