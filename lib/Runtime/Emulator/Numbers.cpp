//===- Numbers.cpp - mma.sync and conversions on the CPU ------------------===//
//
// Sums are exact to a double's precision and rounded once. Tensor cores keep
// fewer bits, so their last ones can differ.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Emulator/Emulations.h"

#include <cmath>

namespace mlir::swz {

using NVVM::MMATypes;

static APFloat convert(APFloat number, const llvm::fltSemantics &format) {
  bool losesInfo = false;
  number.convert(format, APFloat::rmNearestTiesToEven, &losesInfo);
  return number;
}

namespace {

/// How the numbers of a fragment lie in its registers.
struct Element {
  unsigned bits;
  /// Null for integers.
  const llvm::fltSemantics *format = nullptr;
  bool isSigned = false;
  /// The low bits that the hardware does not look at.
  unsigned ignored = 0;

  unsigned perRegister() const { return std::max(32 / bits, 1U); }

  double read(const uint64_t *registers, unsigned index) const {
    APInt raw = APInt(64, registers[index / perRegister()])
                    .extractBits(bits, index % perRegister() * bits);
    raw.clearLowBits(ignored);
    return format ? APFloat(*format, raw).convertToDouble()
                  : raw.roundToDouble(isSigned);
  }

  /// Elements are written in order. An integer wraps.
  void write(uint64_t *registers, unsigned index, double value) const {
    uint64_t raw =
        format
            ? convert(APFloat(value), *format).bitcastToAPInt().getZExtValue()
            : static_cast<uint32_t>(static_cast<int64_t>(value));
    unsigned shift = index % perRegister() * bits;
    uint64_t &target = registers[index / perRegister()];
    target = (shift ? target : 0) | raw << shift;
  }
};

struct Product {
  Element a, b, c, d;
  unsigned m, k;
  std::optional<NVVM::MMAB1Op> bitOp;
  bool saturates;

  void run(const Warp &warp) const;
};

} // namespace

static std::optional<Element> getElement(std::optional<MMATypes> type) {
  if (!type)
    return std::nullopt;
  switch (*type) {
  case MMATypes::f64:
    return Element{64, &APFloat::IEEEdouble()};
  case MMATypes::f32:
    return Element{32, &APFloat::IEEEsingle()};
  case MMATypes::tf32:
    return Element{32, &APFloat::IEEEsingle(), false, /*ignored=*/13};
  case MMATypes::f16:
    return Element{16, &APFloat::IEEEhalf()};
  case MMATypes::bf16:
    return Element{16, &APFloat::BFloat()};
  case MMATypes::s32:
    return Element{32, nullptr, /*isSigned=*/true};
  case MMATypes::s8:
  case MMATypes::u8:
    return Element{8, nullptr, type == MMATypes::s8};
  case MMATypes::s4:
  case MMATypes::u4:
    return Element{4, nullptr, type == MMATypes::s4};
  case MMATypes::b1:
    return Element{1};
  default:
    return std::nullopt;
  }
}

/// Four lanes share a row of A or a column of B, a register's worth each. A's
/// registers alternate between its upper and lower eight rows.
void Product::run(const Warp &warp) const {
  constexpr unsigned kColumns = 8;
  unsigned halves = m / 8, each = a.perRegister(), steps = k / (4 * each);
  std::vector<double> left(size_t{m} * k), right(size_t{kColumns} * k);
  forEachLane(warp, [&](unsigned lane, Slots slots) {
    for (unsigned step = 0; step < steps; ++step)
      for (unsigned index = 0; index < each; ++index) {
        unsigned depth = (4 * step + lane % 4) * each + index;
        for (unsigned half = 0; half < halves; ++half)
          left[(lane / 4 + 8 * half) * k + depth] =
              a.read(&slots[step * halves + half], index);
        right[lane / 4 * k + depth] =
            b.read(&slots[steps * halves + step], index);
      }
  });
  forEachLane(warp, [&](unsigned lane, Slots slots) {
    Slots sums = slots + size_t{steps} * (halves + 1);
    Slots results = sums + 2 * halves / c.perRegister();
    for (unsigned index = 0; index < 2 * halves; ++index) {
      size_t row = lane / 4 + index / 2 * 8, column = lane % 4 * 2 + index % 2;
      double sum = c.read(sums, index);
      for (unsigned depth = 0; depth < k; ++depth) {
        double x = left[row * k + depth], y = right[column * k + depth];
        sum = bitOp == NVVM::MMAB1Op::xor_popc ? sum + (x != y)
                                               : std::fma(x, y, sum);
      }
      d.write(results, index,
              saturates ? std::clamp<double>(sum, INT32_MIN, INT32_MAX) : sum);
    }
  });
}

Emulation emulate(NVVM::MmaOp op) {
  std::optional<Element> a = getElement(op.getMultiplicandAPtxType()),
                         b = getElement(op.getMultiplicandBPtxType()),
                         c = getElement(op.accumPtxType()),
                         d = getElement(op.resultPtxType());
  auto m = static_cast<unsigned>(op.getShape().getM()),
       k = static_cast<unsigned>(op.getShape().getK());
  // Volta's m8n8k4 on f16 makes four products at once, and so fails this.
  if (!a || !b || !c || !d || a->bits != b->bits ||
      op.getOperandA().size() * a->perRegister() * kWarpLanes != size_t{m} * k)
    return {};
  Product product{*a,
                  *b,
                  *c,
                  *d,
                  m,
                  k,
                  op.getB1Op(),
                  op.getIntOverflowBehavior() ==
                      NVVM::MMAIntOverflow::satfinite};
  return inWarp({},
                [product](const Warp &warp, Checker &) { product.run(warp); });
}

Emulation emulate(NVVM::ConvertF32x2ToF8x2Op op) {
  if (!isa<Float8E4M3FNType, Float8E5M2Type>(op.getDstTy()) || op.getRelu())
    return {};
  return [format = &cast<FloatType>(op.getDstTy()).getFloatSemantics()](
             Machine &, Slots slots) {
    auto toByte = [&](uint64_t slot) -> uint64_t {
      APFloat wide(llvm::bit_cast<float>(static_cast<uint32_t>(slot)));
      APFloat small = convert(wide, *format);
      if (!small.isFinite())
        small = APFloat::getLargest(*format, wide.isNegative());
      return wide.isNaN() ? 0x7f : small.bitcastToAPInt().getZExtValue();
    };
    slots[2] = toByte(slots[0]) << 8 | toByte(slots[1]);
  };
}

Emulation emulate(NVVM::ConvertF8x2ToF16x2Op op) {
  if (op.getRelu())
    return {};
  Element small{8, &cast<FloatType>(op.getSrcType()).getFloatSemantics()};
  return [small](Machine &, Slots slots) {
    for (unsigned index : {0, 1})
      Element{16, &APFloat::IEEEhalf()}.write(slots + 1, index,
                                              small.read(slots, index));
  };
}

} // namespace mlir::swz
