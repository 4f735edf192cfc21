//===- WarpData.cpp - Values that come from memory ------------------------===//
//
// Memory holds random numbers, so an address that comes from it gives an
// estimate. But its low bits may not depend on the data at all:
//
//     %bin = memref.load %keys[%i]       random; no bit is exact
//     %row = arith.muli %bin, %c128      the low 7 bits are exact: all zero
//     %at = arith.addi %row, %lane4      and so are these
//
// Those 7 bits choose the bank. If no two lanes meet in one, the count is
// exact.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Accesses.h"
#include "Analysis/Buffers.h"
#include "Conflicts/Import/Floats.h"
#include "Conflicts/Import/Import.h"
#include "Conflicts/Interpreter/WarpValues.h"
#include "IR/MemRefs.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::swz {

/// The same number for the same arguments, on any host.
static uint64_t getRandom(uint64_t first, uint64_t second) {
  // Odd multipliers carry bits up, and the shifts bring them down again.
  constexpr uint64_t kGolden = 0x9E3779B97F4A7C15;
  uint64_t mixed = first + second * kGolden;
  for (int round = 0; round < 3; ++round)
    mixed = (mixed ^ mixed >> 32) * kGolden;
  return mixed ^ mixed >> 32;
}

uint32_t WarpValues::tossCoins() { return getRandom(++draws, 0); }

/// The low bits that are zero in every lane, and known to be.
static unsigned countZeros(const WarpValue &value) {
  uint64_t any = 0;
  for (int64_t number : value.parts[0])
    any |= number;
  return std::min<unsigned>(llvm::countr_zero(any), value.getExactBits());
}

/// How many low bits of a result depend on no sample and no data.
static unsigned countExactBits(IntegerOp op, const WarpValue &lhs,
                               const WarpValue &rhs, unsigned width) {
  unsigned left = lhs.getExactBits(), right = rhs.getExactBits();
  auto getShift = [&](auto choose) {
    return static_cast<unsigned>(
        std::clamp<int64_t>(*choose(rhs.parts[0]), 0, width));
  };
  switch (op) {
  case IntegerOp::Add:
  case IntegerOp::Sub:
  case IntegerOp::Or:
  case IntegerOp::Xor:
    return std::min(left, right);
  case IntegerOp::And:
    return std::min(std::max(left, countZeros(rhs)),
                    std::max(right, countZeros(lhs)));
  case IntegerOp::Mul:
    return std::min(left + countZeros(rhs), right + countZeros(lhs));
  case IntegerOp::CastU:
  case IntegerOp::CastS:
    return left;
  case IntegerOp::Shl:
    return right < width ? 0 : left + getShift([](const Lanes &lanes) {
                                 return llvm::min_element(lanes);
                               });
  case IntegerOp::ShrU:
  case IntegerOp::ShrS:
    return right < width
               ? 0
               : left - std::min(left, getShift([](const Lanes &lanes) {
                                   return llvm::max_element(lanes);
                                 }));
  default:
    return 0;
  }
}

/// Whether the differences between the lanes of a result are exact.
static bool keepsExactSteps(IntegerOp op, const WarpValue &lhs,
                            const WarpValue &rhs) {
  if (!lhs.getHasExactSteps() || !rhs.getHasExactSteps())
    return false;
  auto isUniform = [](const WarpValue &value) {
    return llvm::all_equal(value.parts[0]);
  };
  if (isUniform(lhs) && isUniform(rhs))
    return true;
  bool isLeftExact = lhs.trust == Trust::Exact;
  const WarpValue &exact = isLeftExact ? lhs : rhs;
  const WarpValue &other = isLeftExact ? rhs : lhs;
  switch (op) {
  case IntegerOp::Add:
  case IntegerOp::Sub:
  case IntegerOp::CastU:
  case IntegerOp::CastS:
    return true;
  case IntegerOp::Shl:
    return rhs.trust == Trust::Exact && isUniform(rhs);
  case IntegerOp::Mul:
    return exact.trust == Trust::Exact && isUniform(exact);
  case IntegerOp::Or:
  case IntegerOp::Xor:
    return exact.trust == Trust::Exact &&
           llvm::all_of(exact.parts[0], [&](int64_t number) {
             return llvm::isUIntN(other.exactBits, number);
           });
  default:
    return false;
  }
}

/// The lanes in which the `and` or `or` of two conditions is decided. One
/// decided operand can be enough.
static uint32_t findDecidedLanes(IntegerOp op, const WarpValue &lhs,
                                 const WarpValue &rhs) {
  uint32_t left = lhs.getDecidedLanes(), right = rhs.getDecidedLanes();
  uint32_t settling = op == IntegerOp::And ? ~0U : 0;
  if (op != IntegerOp::And && op != IntegerOp::Or)
    return left & right;
  return (left & right) | (left & (lhs.getTrueLanes() ^ settling)) |
         (right & (rhs.getTrueLanes() ^ settling));
}

void computeValue(IntegerOp op, WarpValue &lhs, const WarpValue &rhs,
                  unsigned width, unsigned resultWidth) {
  Trust trust = std::max(lhs.trust, rhs.trust);
  if (trust == Trust::Unknown || lhs.parts.size() != rhs.parts.size()) {
    lhs = {};
    return;
  }
  if (trust != Trust::Exact) {
    bool isScalar = lhs.parts.size() == 1;
    // An ordering comparison of two random numbers is a fair guess at real
    // data. A bounds check or a test for equality is not.
    bool isFair = op >= IntegerOp::LessU && lhs.trust == Trust::Data &&
                  rhs.trust == Trust::Data;
    lhs.decidedLanes = isScalar && width == 1 ? findDecidedLanes(op, lhs, rhs)
                       : isFair               ? ~0U
                                              : 0;
    lhs.hasExactSteps = isScalar && keepsExactSteps(op, lhs, rhs);
    lhs.exactBits = isScalar ? std::min(countExactBits(op, lhs, rhs, width),
                                        resultWidth - 1)
                             : 0;
    lhs.trust = trust;
  }
  for (auto [left, right] : llvm::zip(lhs.parts, rhs.parts))
    computeNumbers(op, left, right, width, resultWidth);
}

static bool readsMemory(Operation *op) {
  return !op->getNumRegions() &&
         (hasEffect<MemoryEffects::Read>(op) ||
          isa<LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp>(op));
}

bool WarpValues::comesFromData(Value value) {
  if (isTracked(value.getType()))
    return get(value).trust == Trust::Data;
  if (auto found = fromData.find(value); found != fromData.end())
    return found->second;
  // Values that come from a loop or a call are assumed to be data. So is a
  // value whose chain of operands is too long to follow.
  constexpr size_t kMaxValues = 256;
  SetVector<Value> reached;
  reached.insert(value);
  bool isData = false;
  for (size_t next = 0; next < reached.size() && !isData; ++next) {
    Operation *op = reached[next].getDefiningOp();
    if (op) {
      isData = readsMemory(op) || op->getNumRegions() || next > kMaxValues;
      reached.insert_range(op->getOperands());
    } else if (!isTracked(reached[next].getType())) {
      isData = getOwner(reached[next]) != launch.kernel;
    }
  }
  return fromData[value] = isData;
}

/// Whether each thread has its own copy of the buffer `root`.
static bool isOwnedByThread(Value root) {
  if (auto array = root.getDefiningOp<memref::AllocaOp>())
    return !isShared(array.getType());
  auto space = dyn_cast_if_present<gpu::AddressSpaceAttr>(
      cast<BaseMemRefType>(root.getType()).getMemorySpace());
  return space && space.getValue() == gpu::AddressSpace::Private;
}

/// A lifted instruction on floats, whose operands and result are their bits.
WarpValue WarpValues::evaluateFloat(Operation *op) {
  auto code = dyn_cast<LLVM::InlineAsmOp>(op);
  if (!code || !code->hasAttr(kSpellingAttrName))
    return {};
  ptx::Opcode opcode(code.getAsmString());
  WarpValue result = WarpValue::exact(0);
  for (unsigned lane = 0; lane < kWarpLanes; ++lane) {
    SmallVector<uint64_t, 3> inputs;
    for (Value operand : op->getOperands()) {
      const WarpValue &input = get(operand);
      if (!input.decides())
        return {};
      inputs.push_back(input.parts[0][lane]);
      result.limitTrust(input.trust);
    }
    std::optional<ptx::FloatResult> own = ptx::computeFloat(opcode, inputs);
    if (!own)
      return {};
    result.parts[0][lane] = static_cast<int64_t>(own->bits);
    result.limitTrust(own->isCertain ? Trust::Exact : Trust::Sampled);
  }
  return result;
}

/// Gives random numbers to `result` if it is loaded, or if it comes from loaded
/// data by an op that swz cannot evaluate.
WarpValue WarpValues::evaluateData(OpResult result) {
  Operation *op = result.getOwner();
  Type element = getElementTypeOrSelf(result.getType());
  if (!element.isIntOrIndex() || isa<MemRefType>(result.getType()) ||
      (!readsMemory(op) && llvm::none_of(op->getOperands(), [&](Value operand) {
        return comesFromData(operand);
      })))
    return {};
  // Lanes that load from one address get one number, unless each has its own
  // memory.
  WarpValue address;
  if (auto load = dyn_cast<LLVM::LoadOp>(op)) {
    address = get(load.getAddr());
  } else if (std::optional<Access> access =
                 op->getNumOperands() ? describeAccess(op->getOpOperand(0))
                                      : std::nullopt) {
    Value base = op->getOperand(0);
    address = getAddress(base, access->indices.getAsOperandRange());
    if (address && isa<MemRefType>(base.getType())) {
      Lanes numbers = get(base).parts[WarpValue::kRoot];
      for (unsigned lane = 0; lane < kWarpLanes; ++lane)
        if (isOwnedByThread(getRoot(numbers[lane])))
          address.parts[0][lane] = getRandom(address.parts[0][lane], lane);
    }
  }
  WarpValue value{{}, Trust::Data};
  value.decidedLanes = result.getType().isInteger(1) ? ~0U : 0;
  unsigned width = getIntegerWidth(element);
  for (int64_t part = 0, parts = countParts(result.getType()); part < parts;
       ++part) {
    Lanes &lanes = value.parts.emplace_back();
    for (unsigned lane = 0; lane < kWarpLanes; ++lane)
      lanes[lane] = llvm::SignExtend64(
          getRandom(address ? address.parts[0][lane] : ++draws, part + 1),
          width);
  }
  return value;
}

} // namespace mlir::swz
