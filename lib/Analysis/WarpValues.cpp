//===- WarpValues.cpp - Integers in each lane of a warp -------------------===//

#include "Analysis/WarpValues.h"

#include "Analysis/AccessPlanner.h"
#include "IR/MemRefs.h"
#include "Layout/Lanes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

namespace mlir::swz {

void WarpValue::blend(const WarpValue &other, uint32_t mask) {
  if (!mask)
    return;
  certainty = std::max(certainty, other.certainty);
  if (!*this || parts.size() != other.parts.size()) {
    *this = {};
    return;
  }
  for (auto [mine, theirs] : llvm::zip(parts, other.parts))
    for (unsigned lane : getLanes(mask))
      mine[lane] = theirs[lane];
}

uint32_t WarpValue::getTrueLanes(size_t part) const {
  uint32_t mask = 0;
  for (unsigned lane = 0; lane < kWarpLanes; ++lane)
    mask |= static_cast<uint32_t>(parts[part][lane] != 0) << lane;
  return mask;
}

Lanes multiplyAdd(const Lanes &a, const Lanes &b, const Lanes &sum) {
  Lanes result;
  for (unsigned lane = 0; lane < kWarpLanes; ++lane)
    result[lane] = static_cast<int64_t>(
        static_cast<uint64_t>(a[lane]) * b[lane] + sum[lane]);
  return result;
}

static unsigned getWidth(Type type) {
  type = getElementTypeOrSelf(type);
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

bool WarpValues::isTracked(Type type) {
  constexpr int64_t kMaxElements = 1024;
  if (auto vector = dyn_cast<VectorType>(type))
    return !vector.isScalable() && countElements(vector) <= kMaxElements &&
           isTracked(vector.getElementType());
  return isa<MemRefType>(type) ||
         (type.isIntOrIndex() && getWidth(type) >= 1 && getWidth(type) <= 64);
}

const WarpValue &WarpValues::get(Value value) {
  if (auto found = values.find(value); found != values.end())
    return *found->second;
  // Constants and values from above a gpu.launch are evaluated on demand.
  set(value, {});
  constexpr int kMaxLazyDepth = 128;
  if (isTracked(value.getType()) && ++lazyDepth < kMaxLazyDepth) {
    if (Operation *op = value.getDefiningOp())
      evaluate(op);
    if (!*values[value])
      set(value, getUndefined(value));
  }
  lazyDepth -= isTracked(value.getType());
  return *values[value];
}

WarpValue WarpValues::get(OpFoldResult value) {
  if (auto constant = dyn_cast<Attribute>(value))
    return {{splat(cast<IntegerAttr>(constant).getInt())}, Certainty::Exact};
  return get(cast<Value>(value));
}

void WarpValues::set(Value value, WarpValue result) {
  std::unique_ptr<WarpValue> &slot = values[value];
  if (!slot)
    slot = std::make_unique<WarpValue>();
  *slot = std::move(result);
}

/// A value that the host passes in: the same in every lane.
WarpValue WarpValues::getUndefined(Value value) {
  Operation *owner = getOwner(value);
  if (launch.kernel->isProperAncestor(owner))
    return {};
  if (isa<MemRefType>(value.getType()))
    return makeRoot(value, {}, /*isSampled=*/true);
  if (isa<VectorType>(value.getType()))
    return {};
  int64_t number =
      getWidth(value.getType()) == 1 ? sample.blockId : sample.argument;
  return {{splat(llvm::SignExtend64(number, getWidth(value.getType())))},
          Certainty::Sampled};
}

/// A 't'hread id, 'b'lock id, block 's'ize or 'g'rid size.
WarpValue WarpValues::getLaunchValue(char kind, unsigned dim) const {
  if (kind == 's')
    return {{splat(block[dim])}, Certainty::Exact};
  int64_t grid = launch.grid ? (*launch.grid)[dim] : sample.argument;
  if (kind == 'g')
    return {{splat(grid)}, launch.grid ? Certainty::Exact : Certainty::Sampled};
  if (kind == 'b')
    return {{splat(std::min(sample.blockId, grid - 1))},
            launch.grid && grid == 1 ? Certainty::Exact : Certainty::Sampled};
  int64_t inner = dim == 0 ? 1 : dim == 1 ? block[0] : block[0] * block[1];
  Lanes ids;
  for (unsigned lane = 0; lane < kWarpLanes; ++lane)
    ids[lane] = (warp * kWarpLanes + lane) / inner % block[dim];
  return {{ids}, Certainty::Exact};
}

void WarpValues::startWarp(int64_t index) {
  warp = index;
  auto site = dyn_cast<gpu::LaunchOp>(launch.kernel);
  if (!site)
    return;
  for (auto [kind, ids] :
       {std::pair{'t', site.getThreadIds()}, std::pair{'b', site.getBlockIds()},
        std::pair{'s', site.getBlockSize()},
        std::pair{'g', site.getGridSize()}})
    for (auto [dim, id] : llvm::enumerate(std::array{ids.x, ids.y, ids.z}))
      set(id, getLaunchValue(kind, dim));
}

WarpValue WarpValues::evaluateId(Operation *op) {
  auto from = [&](char kind) {
    return [this, kind](auto id) {
      return getLaunchValue(kind, static_cast<unsigned>(id.getDimension()));
    };
  };
  auto exact = [](int64_t n) {
    return WarpValue{{splat(n)}, Certainty::Exact};
  };
  auto fromRegister = [&](Operation *) -> WarpValue {
    StringRef name = op->getName().getStringRef();
    if (!name.consume_front("nvvm.read.ptx.sreg."))
      return {};
    auto [kind, dim] = name.split('.');
    char letter = llvm::StringSwitch<char>(kind)
                      .Case("tid", 't')
                      .Case("ctaid", 'b')
                      .Case("ntid", 's')
                      .Case("nctaid", 'g')
                      .Default(0);
    return letter ? getLaunchValue(letter, dim[0] - 'x') : WarpValue();
  };
  return TypeSwitch<Operation *, WarpValue>(op)
      .Case<gpu::ThreadIdOp>(from('t'))
      .Case<gpu::BlockIdOp>(from('b'))
      .Case<gpu::BlockDimOp>(from('s'))
      .Case<gpu::GridDimOp>(from('g'))
      .Case([&](gpu::GlobalIdOp id) {
        WarpValue result = from('b')(id);
        result.parts[0] = multiplyAdd(result.parts[0], from('s')(id).parts[0],
                                      from('t')(id).parts[0]);
        return result;
      })
      .Case<gpu::LaneIdOp, NVVM::LaneIdOp>([&](auto) {
        WarpValue result = exact(0);
        std::iota(result.parts[0].begin(), result.parts[0].end(), 0);
        return result;
      })
      .Case([&](gpu::SubgroupIdOp) { return exact(warp); })
      .Case([&](gpu::SubgroupSizeOp) { return exact(kWarpLanes); })
      .Case([&](gpu::NumSubgroupsOp) {
        return exact(llvm::divideCeilSigned(block[0] * block[1] * block[2],
                                            int64_t{kWarpLanes}));
      })
      .Default(fromRegister);
}

namespace {

/// The operands of a binary op, read both ways.
struct Pair {
  int64_t a, b;
  uint64_t ua, ub;
  /// Idle lanes may hold anything, so division must not trap.
  bool divides() const { return b != 0 && !(b == -1 && a == INT64_MIN); }
};
using Binary = uint64_t (*)(Pair);

} // namespace

static uint64_t floorDivide(Pair p) {
  return p.divides() ? llvm::divideFloorSigned(p.a, p.b) : 0;
}

static uint64_t ceilDivide(Pair p) {
  return p.divides() ? llvm::divideCeilSigned(p.a, p.b) : 0;
}

static Binary getBinary(Operation *op) {
  using namespace arith;
  using namespace index;
  using U = uint64_t;
  auto is = [](Binary function) { return [=](auto) { return function; }; };
  return TypeSwitch<Operation *, Binary>(op)
      .Case<AddIOp, AddOp>(is([](Pair p) { return p.ua + p.ub; }))
      .Case<MulIOp, MulOp>(is([](Pair p) { return p.ua * p.ub; }))
      .Case<SubIOp, SubOp>(is([](Pair p) { return p.ua - p.ub; }))
      .Case<AndIOp, AndOp>(is([](Pair p) { return p.ua & p.ub; }))
      .Case<OrIOp, OrOp>(is([](Pair p) { return p.ua | p.ub; }))
      .Case<XOrIOp, XOrOp>(is([](Pair p) { return p.ua ^ p.ub; }))
      .Case<ShLIOp, ShlOp>(is([](Pair p) { return p.ua << p.ub % 64; }))
      .Case<ShRUIOp, ShrUOp>(is([](Pair p) { return p.ua >> p.ub % 64; }))
      .Case<ShRSIOp, ShrSOp>(is([](Pair p) -> U { return p.a >> p.ub % 64; }))
      .Case<DivUIOp, DivUOp>(is([](Pair p) { return p.ub ? p.ua / p.ub : 0; }))
      .Case<RemUIOp, RemUOp>(is([](Pair p) { return p.ub ? p.ua % p.ub : 0; }))
      .Case<DivSIOp, DivSOp>(
          is([](Pair p) -> U { return p.divides() ? p.a / p.b : 0; }))
      .Case<RemSIOp, RemSOp>(
          is([](Pair p) -> U { return p.divides() ? p.a % p.b : 0; }))
      .Case<FloorDivSIOp, FloorDivSOp>(is(floorDivide))
      .Case<CeilDivSIOp, CeilDivSOp>(is(ceilDivide))
      .Case<CeilDivUIOp, CeilDivUOp>(is(
          [](Pair p) -> U { return p.ub ? llvm::divideCeil(p.ua, p.ub) : 0; }))
      .Case<MinSIOp, MinSOp>(is([](Pair p) -> U { return std::min(p.a, p.b); }))
      .Case<MaxSIOp, MaxSOp>(is([](Pair p) -> U { return std::max(p.a, p.b); }))
      .Case<MinUIOp, MinUOp>(is([](Pair p) { return std::min(p.ua, p.ub); }))
      .Case<MaxUIOp, MaxUOp>(is([](Pair p) { return std::max(p.ua, p.ub); }))
      // A cast is a binary op that ignores its second operand.
      .Case<IndexCastOp, ExtSIOp, TruncIOp, CastSOp>(
          is([](Pair p) -> U { return p.a; }))
      .Case<IndexCastUIOp, ExtUIOp, CastUOp>(is([](Pair p) { return p.ua; }))
      .Default(nullptr);
}

static Lanes evaluateExpr(AffineExpr expr, unsigned dims,
                          ArrayRef<const Lanes *> operands) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return splat(constant.getValue());
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return *operands[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return *operands[dims + symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Lanes lhs = evaluateExpr(binary.getLHS(), dims, operands);
  Lanes rhs = evaluateExpr(binary.getRHS(), dims, operands);
  if (expr.getKind() == AffineExprKind::Add)
    return multiplyAdd(lhs, splat(1), rhs);
  if (expr.getKind() == AffineExprKind::Mul)
    return multiplyAdd(lhs, rhs, splat(0));
  for (auto [a, b] : llvm::zip(lhs, rhs)) {
    Pair pair{a, b};
    uint64_t result = expr.getKind() == AffineExprKind::CeilDiv
                          ? ceilDivide(pair)
                          : floorDivide(pair);
    if (expr.getKind() == AffineExprKind::Mod)
      result = a - result * b;
    a = static_cast<int64_t>(result);
  }
  return lhs;
}

WarpValue WarpValues::evaluate(AffineMap map, ValueRange operands) {
  WarpValue result{{}, Certainty::Exact};
  SmallVector<const Lanes *> lanes;
  for (Value operand : operands) {
    const WarpValue &value = get(operand);
    if (!value)
      return {};
    result.certainty = std::max(result.certainty, value.certainty);
    lanes.push_back(value.parts.data());
  }
  for (AffineExpr expr : map.getResults())
    result.parts.push_back(evaluateExpr(expr, map.getNumDims(), lanes));
  return result;
}

/// Integer ops, which apply to each element of a vector alike.
WarpValue WarpValues::evaluateScalar(Operation *op) {
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    const WarpValue &condition = get(select.getCondition());
    WarpValue result = get(select.getFalseValue());
    const WarpValue &chosen = get(select.getTrueValue());
    if (!condition || !result || !chosen)
      return {};
    for (auto [part, lanes] : llvm::enumerate(result.parts))
      for (unsigned lane :
           getLanes(condition.getTrueLanes(part % condition.parts.size())))
        lanes[lane] = chosen.parts[part][lane];
    result.certainty =
        std::max({result.certainty, chosen.certainty, condition.certainty});
    return result;
  }
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return evaluate(apply.getMap(), op->getOperands());
  if (isa<affine::AffineMinOp, affine::AffineMaxOp>(op)) {
    WarpValue all = evaluate(op->getAttrOfType<AffineMapAttr>("map").getValue(),
                             op->getOperands());
    bool isMin = isa<affine::AffineMinOp>(op);
    for (; all.parts.size() > 1; all.parts.pop_back())
      for (auto [a, b] : llvm::zip(all.parts.front(), all.parts.back()))
        a = isMin ? std::min(a, b) : std::max(a, b);
    return all;
  }

  std::optional<arith::CmpIPredicate> predicate;
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    predicate = compare.getPredicate();
  if (auto compare = dyn_cast<index::CmpOp>(op))
    predicate = arith::symbolizeCmpIPredicate(
        index::stringifyIndexCmpPredicate(compare.getPred()));
  Binary function = predicate ? nullptr : getBinary(op);
  if (!predicate && !function)
    return {};
  WarpValue result = get(op->getOperands().front());
  const WarpValue &rhs = get(op->getOperands().back());
  if (!result || !rhs)
    return {};
  result.certainty = std::max(result.certainty, rhs.certainty);
  uint64_t mask = llvm::maxUIntN(getWidth(op->getOperand(0).getType()));
  unsigned width = getWidth(op->getResult(0).getType());
  for (auto [left, right] : llvm::zip(result.parts, rhs.parts))
    for (auto [a, b] : llvm::zip(left, right))
      a = llvm::SignExtend64(function ? function({a, b, a & mask, b & mask})
                                      : arith::applyCmpPredicate(*predicate,
                                                                 APInt(64, a),
                                                                 APInt(64, b)),
                             width);
  return result;
}

bool WarpValues::evaluateMultiResult(Operation *op) {
  auto combine = [&](AffineExpr expr, const WarpValue &a, const WarpValue &b) {
    if (!a || !b)
      return WarpValue();
    return WarpValue{{evaluateExpr(expr, 0, {a.parts.data(), b.parts.data()})},
                     std::max(a.certainty, b.certainty)};
  };
  if (!isa<affine::AffineDelinearizeIndexOp, affine::AffineLinearizeIndexOp,
           gpu::ShuffleOp>(op))
    return false;
  AffineExpr s0, s1;
  bindSymbols(op->getContext(), s0, s1);
  if (auto delinearize = dyn_cast<affine::AffineDelinearizeIndexOp>(op)) {
    WarpValue rest = get(delinearize.getLinearIndex());
    SmallVector<OpFoldResult> basis = delinearize.getPaddedBasis();
    for (size_t dim = basis.size() - 1; dim > 0; --dim) {
      set(op->getResult(dim), combine(s0 % s1, rest, get(basis[dim])));
      rest = combine(s0.floorDiv(s1), rest, get(basis[dim]));
    }
    set(op->getResult(0), rest);
  } else if (auto linearize = dyn_cast<affine::AffineLinearizeIndexOp>(op)) {
    WarpValue sum{{splat(0)}, Certainty::Exact};
    for (auto [index, size] :
         llvm::zip(linearize.getMultiIndex(), linearize.getPaddedBasis()))
      sum = combine(s0 + s1, size ? combine(s0 * s1, sum, get(size)) : sum,
                    get(index));
    set(linearize, sum);
  } else {
    // Kernels broadcast a warp's number this way; other shuffles move data.
    auto shuffle = cast<gpu::ShuffleOp>(op);
    WarpValue value = get(shuffle.getValue());
    const WarpValue &source = get(shuffle.getOffset());
    if (!value || !source || shuffle.getMode() != gpu::ShuffleMode::IDX)
      return false;
    for (Lanes &part : value.parts) {
      Lanes before = part;
      for (auto [to, from] : llvm::zip(part, source.parts[0]))
        to = before[from & (kWarpLanes - 1)];
    }
    value.certainty = std::max(value.certainty, source.certainty);
    set(shuffle.getShuffleResult(), value);
    set(shuffle.getValid(), {});
  }
  return true;
}

void WarpValues::evaluate(Operation *op) {
  if (llvm::none_of(op->getResultTypes(), isTracked) || evaluateMultiResult(op))
    return;
  if (auto metadata = dyn_cast<memref::ExtractStridedMetadataOp>(op)) {
    WarpValue source = get(metadata.getSource());
    for (unsigned index = 1; index < op->getNumResults(); ++index)
      set(op->getResult(index),
          source ? WarpValue{{source.parts[WarpValue::kOffset + index - 1]},
                             source.certainty}
                 : WarpValue());
    if (source) {
      source.parts.truncate(WarpValue::kSizes);
      source.parts[WarpValue::kOffset] = splat(0);
    }
    set(metadata.getBaseBuffer(), source);
    return;
  }
  if (op->getNumResults() > 1) {
    for (Value result : op->getResults())
      set(result, {});
    return;
  }

  WarpValue result;
  Attribute constant;
  if (matchPattern(op, m_Constant(&constant))) {
    auto append = [&](const APInt &value) {
      result.parts.push_back(splat(value.getSExtValue()));
      result.certainty = Certainty::Exact;
    };
    if (auto integer = dyn_cast<IntegerAttr>(constant))
      append(integer.getValue());
    if (auto dense = dyn_cast<DenseIntElementsAttr>(constant))
      llvm::for_each(dense.getValues<APInt>(), append);
  } else {
    for (auto evaluator :
         {&WarpValues::evaluateScalar, &WarpValues::evaluateId,
          &WarpValues::evaluateVector, &WarpValues::evaluateView})
      if (!result)
        result = (this->*evaluator)(op);
  }
  set(op->getResult(0), std::move(result));
}

} // namespace mlir::swz
