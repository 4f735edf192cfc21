//===- AccessPlanner.cpp - How far an access must be split ----------------===//

#include "Analysis/AccessPlanner.h"

#include "IR/MemRefs.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

namespace {

/// An offset that is known to be `residue` more than a multiple of `modulus`.
struct KnownStart {
  int64_t modulus, residue;
};

} // namespace

static KnownStart getKnownStart(const llvm::KnownBits &offset) {
  int64_t modulus = int64_t{1}
                    << std::min((offset.Zero | offset.One).countr_one(),
                                kAnyAlignmentBits);
  return {modulus, offset.One.getSExtValue() & (modulus - 1)};
}

/// Cuts `count` elements of `bytes` each wherever a `chunk` may end. `promised`
/// is the alignment that the op states, and `guaranteed` that of its buffer.
static SmallVector<Piece, 1> cutIntoPieces(KnownStart start, int64_t count,
                                           int64_t bytes, int64_t chunk,
                                           int64_t promised,
                                           int64_t guaranteed) {
  // The start is known modulo `granule`, and chunks end only at its multiples.
  int64_t granule = std::min(start.modulus, chunk);
  SmallVector<Piece, 1> pieces;
  for (int64_t first = 0; first < count;) {
    int64_t offset = (start.residue + first) % granule;
    int64_t elements = std::min(granule - offset, count - first);
    int64_t useful = std::min<int64_t>(llvm::PowerOf2Ceil(elements * bytes),
                                       kMaxAccessBytes);
    int64_t alignment =
        std::min({static_cast<int64_t>(llvm::MinAlign(offset, granule)) * bytes,
                  std::max(useful, promised), std::max(guaranteed, promised)});
    pieces.push_back({first, elements, std::max(alignment, bytes)});
    first += elements;
  }
  return pieces;
}

const Layout &AccessPlanner::getLayout(Value memref) {
  auto type = dyn_cast<MemRefType>(buffers.getLayoutSource(memref).getType());
  std::unique_ptr<Layout> &layout = layouts[type];
  if (!layout)
    layout = std::make_unique<Layout>(
        type ? llvm::cantFail(swz::getLayout(type)) : Layout::getIdentity({}));
  return *layout;
}

AccessPlan AccessPlanner::plan(OpOperand &memref, const Access &access) {
  const Layout &layout = getLayout(memref.get());
  AccessPlan result = plan(memref, access, layout.getChunk());
  // swz does not split an access to a plain buffer. LLVM may, but it knows only
  // the alignment of the access's start.
  if (!layout.hasSwizzle() && layout.getGaps().empty() &&
      !result.pieces.empty())
    result.pieces = {{0, access.elements, result.pieces.front().alignment}};
  AffineExpr physical = result.pieces.size() > 1 && access.isSplittable
                            ? getPitchedOffset(result.position, access.elements,
                                               memref.getOwner())
                            : nullptr;
  if (!physical)
    return result;
  int64_t bytes = getElementBytes(getMemRefType(memref.get()).getElementType());
  SmallVector<Piece, 1> pieces =
      cutIntoPieces(getKnownStart(bits.get(physical, result.position)),
                    access.elements, bytes, kMaxAccessBytes / bytes,
                    /*promised=*/0, getBaseAlignment(memref.get()).guaranteed);
  if (pieces.size() < result.pieces.size()) {
    result.pieces = std::move(pieces);
    result.reach = 0;
  }
  return result;
}

AffineExpr AccessPlanner::getPitchedOffset(const Position &position,
                                           int64_t elements, Operation *op) {
  Value base = position.base;
  const Layout &layout = getLayout(base);
  int64_t bytes = getElementBytes(getMemRefType(base).getElementType());
  if (layout.getGaps().empty() || !position.coordinates ||
      !hasEncoding(base.getType()) || !llvm::isPowerOf2_64(bytes) ||
      layout.getChunk() * bytes >= kMaxAccessBytes)
    return {};
  ArrayRef<int64_t> shape = layout.getShape();
  const std::optional<SharedParams> &params = layout.getSharedParams();
  std::optional<SmallVector<int64_t, 4>> strides = layout.getStrides();
  if (!strides || shape.size() < 2 || strides->back() != 1 ||
      (params && params->order != getRowMajorOrder(shape.size())))
    return {};
  AffineExpr offset = position.coordinates->front() * strides->front();
  for (size_t dim = 1; dim < shape.size(); ++dim) {
    AffineExpr index = (*position.coordinates)[dim];
    int64_t reach = dim + 1 == shape.size() ? elements - 1 : 0;
    if (!ranges.isInside(index, position, op, shape[dim] - reach))
      return {};
    offset = offset + index * (*strides)[dim];
  }
  return offset;
}

AccessPlan AccessPlanner::plan(OpOperand &memref, const Access &access,
                               int64_t chunk) {
  assert(llvm::isPowerOf2_64(chunk) && "a chunk is a power of two");
  AccessPlan plan{locate(memref.get(), access.indices.getAsOperandRange())};
  int64_t bytes = getElementBytes(getMemRefType(memref.get()).getElementType());
  if (access.elements == 1 && !access.alignment) {
    plan.pieces.push_back({0, 1, bytes});
    return plan;
  }

  auto [modulus, residue] =
      getKnownStart(bits.get(plan.position.offset, plan.position));
  // The op's stated alignment is about its address, which is the buffer's base
  // plus the offset.
  BaseAlignment base = getBaseAlignment(memref.get());
  int64_t promised = std::min(access.alignment, base.assumed);
  if (residue == 0 && llvm::isPowerOf2_64(bytes))
    modulus = std::max(modulus, promised / bytes);

  plan.pieces = cutIntoPieces({modulus, residue}, access.elements, bytes, chunk,
                              promised, base.guaranteed);
  plan.hasUnknownStart = modulus == 1 && chunk > 1 && access.elements > 1;

  ArrayRef<int64_t> shape = getMemRefType(plan.position.base).getShape();
  auto span = static_cast<int64_t>(llvm::PowerOf2Ceil(access.elements));
  bool fitsAlignedSpan = !shape.empty() && ShapedType::isStatic(shape.back()) &&
                         shape.back() % span == 0 && modulus >= span &&
                         residue % span + access.elements <= span;
  plan.reach = fitsAlignedSpan ? 0 : plan.pieces.back().first;
  return plan;
}

bool isAttribution(Value root) {
  Operation *owner = getOwner(root);
  auto argument = dyn_cast<BlockArgument>(root);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return false;
  if (auto function = dyn_cast<gpu::GPUFuncOp>(owner))
    return argument.getArgNumber() >= function.getNumArguments();
  return isa<gpu::LaunchOp>(owner);
}

bool hasFixedAlignment(Value root, const BufferAnalysis &buffers) {
  auto launch = dyn_cast<gpu::LaunchOp>(getOwner(root));
  return !buffers.ownsSymbols() &&
         (root.getDefiningOp<memref::GetGlobalOp>() ||
          (launch &&
           llvm::is_contained(launch.getWorkgroupAttributions(), root)));
}

BaseAlignment AccessPlanner::getBaseAlignment(Value memref) {
  const Buffer &buffer = buffers.getBuffer(memref);
  auto [entry, isNew] =
      baseAlignments.try_emplace(&buffer, BaseAlignment{1, 1});
  if (!isNew)
    return entry->second;

  BaseAlignment result{kAnyAlignment, kAnyAlignment};
  for (Value root : buffer.roots) {
    Operation *op = root.getDefiningOp();
    memref::GlobalOp global = buffers.getGlobal(root);
    BaseAlignment own{1, kAnyAlignment};
    if (isa_and_present<ViewOp, memref::ViewOp>(op)) {
      own = getBaseAlignment(op->getOperand(0));
      if (auto view = dyn_cast<memref::ViewOp>(op)) {
        int64_t shift = getDivisor(bits.get(view.getByteShift()));
        own = {std::min(own.guaranteed, shift), std::min(own.assumed, shift)};
      }
    } else if (isa_and_present<memref::AllocOp, memref::AllocaOp,
                               gpu::DynamicSharedMemoryOp>(op) ||
               isAttribution(root) ||
               (global && (!global.isExternal() || isShared(root.getType())))) {
      own.guaranteed = hasFixedAlignment(root, buffers) ? 1 : kAnyAlignment;
    }
    result = {std::min(result.guaranteed, own.guaranteed),
              std::min(result.assumed, own.assumed)};
  }
  return baseAlignments[&buffer] = result;
}

} // namespace mlir::swz
