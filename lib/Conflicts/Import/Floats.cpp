//===- Floats.cpp - The floating-point instructions of PTX ----------------===//

#include "Conflicts/Import/Floats.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>

namespace mlir::swz::ptx {

using llvm::RoundingMode;

/// The number of inputs of `opcode`, or 0 if it is not computed here.
static size_t countFloatInputs(const Opcode &opcode) {
  auto is = [&](auto... names) { return ((opcode.name == names) || ...); };
  if (is("cvt", "neg", "abs", "rcp", "sqrt", "rsqrt", "ex2", "lg2"))
    return 1;
  if (is("add", "sub", "mul", "div", "min", "max", "setp"))
    return 2;
  return is("fma", "mad") ? 3 : 0;
}

bool computesFloats(const Opcode &opcode) {
  size_t floats = llvm::count(opcode.modifiers, "f32") +
                  llvm::count(opcode.modifiers, "f64");
  size_t integers = llvm::count_if(
      opcode.types, [](ScalarType type) { return type.isInteger; });
  return floats && floats + integers == opcode.types.size() &&
         opcode.types.size() == (opcode.name == "cvt" ? 2 : 1) &&
         countFloatInputs(opcode) &&
         opcode.hasOnly("rn rz rm rp rni rzi rmi rpi ftz sat approx full eq ne "
                        "lt le gt ge equ neu ltu leu gtu geu num nan");
}

static const llvm::fltSemantics &getSemantics(ScalarType type) {
  return type.bits == 32 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
}

static RoundingMode getRounding(const Opcode &opcode) {
  if (opcode.has("rz") || opcode.has("rzi"))
    return RoundingMode::TowardZero;
  if (opcode.has("rm") || opcode.has("rmi"))
    return RoundingMode::TowardNegative;
  if (opcode.has("rp") || opcode.has("rpi"))
    return RoundingMode::TowardPositive;
  return RoundingMode::NearestTiesToEven;
}

/// `relation` is one such as `lt`, or `ltu`, which also holds for a NaN.
static bool compareFloats(StringRef relation, const APFloat &lhs,
                          const APFloat &rhs) {
  if (lhs.isNaN() || rhs.isNaN())
    return relation == "nan" || relation.ends_with("u");
  return llvm::StringSwitch<bool>(relation.take_front(2))
      .Case("eq", lhs == rhs)
      .Case("ne", lhs != rhs)
      .Case("lt", lhs < rhs)
      .Case("le", lhs <= rhs)
      .Case("gt", lhs > rhs)
      .Case("ge", lhs >= rhs)
      .Default(relation == "num");
}

/// The instructions that APFloat lacks, in the host's arithmetic.
static APFloat computeFunction(StringRef name, double input) {
  if (name == "ex2")
    return APFloat(std::exp2(input));
  if (name == "lg2")
    return APFloat(std::log2(input));
  return APFloat(name == "sqrt" ? std::sqrt(input) : 1 / std::sqrt(input));
}

/// Applies an arithmetic `opcode` to `values`, in place of the first. Returns
/// whether the result is certain.
static bool applyToFloats(const Opcode &opcode,
                          MutableArrayRef<APFloat> values) {
  StringRef name = opcode.name;
  RoundingMode rounding = getRounding(opcode);
  bool roundsToNearest = rounding == RoundingMode::NearestTiesToEven;
  APFloat &result = values.front();
  if (name == "add") {
    result.add(values[1], rounding);
  } else if (name == "sub") {
    result.subtract(values[1], rounding);
  } else if (name == "mul") {
    // Without a rounding mode, `ptxas` may fuse the product with a sum.
    return result.multiply(values[1], rounding) == APFloat::opOK ||
           opcode.has("rn") || !roundsToNearest;
  } else if (name == "fma" || name == "mad") {
    result.fusedMultiplyAdd(values[1], values[2], rounding);
  } else if (name == "div") {
    result.divide(values[1], rounding);
  } else if (name == "rcp") {
    APFloat divisor = result;
    result = APFloat::getOne(divisor.getSemantics());
    result.divide(divisor, rounding);
  } else if (name == "min" || name == "max") {
    result = name == "min" ? llvm::minimumnum(result, values[1])
                           : llvm::maximumnum(result, values[1]);
  } else if (name == "neg" || name == "abs") {
    result = name == "neg" ? llvm::neg(result) : llvm::abs(result);
  } else {
    result = computeFunction(name, result.convertToDouble());
    return roundsToNearest;
  }
  return true;
}

std::optional<FloatResult> computeFloat(const Opcode &opcode,
                                        ArrayRef<uint64_t> inputs) {
  if (inputs.size() != countFloatInputs(opcode))
    return std::nullopt;
  ScalarType from = opcode.getType(), to = opcode.types.front();
  RoundingMode rounding = getRounding(opcode);
  SmallVector<APFloat, 3> values;
  for (uint64_t input : inputs) {
    APInt bits = APInt(64, input).trunc(from.bits);
    if (from.isInteger)
      values.emplace_back(getSemantics(to))
          .convertFromAPInt(bits, from.isSigned, rounding);
    else if (values.emplace_back(getSemantics(from), bits).isDenormal())
      return std::nullopt;
  }
  APFloat &result = values.front();
  if (opcode.name == "setp")
    return FloatResult{
        compareFloats(opcode.modifiers.front(), result, values[1]), true};
  bool isExact = false;
  if (to.isInteger) {
    // Both APFloat and PTX clamp to the integer's range.
    llvm::APSInt integer(to.bits, !to.isSigned);
    result.convertToInteger(integer, rounding, &isExact);
    return FloatResult{integer.extend(64).getZExtValue(), !result.isNaN()};
  }
  bool isCertain = !opcode.has("approx") && !opcode.has("full");
  if (opcode.name != "cvt")
    isCertain &= applyToFloats(opcode, values);
  else if (llvm::any_of(opcode.modifiers,
                        [](StringRef word) { return word.ends_with("i"); }))
    result.roundToIntegral(rounding);
  result.convert(getSemantics(to), rounding, &isExact);
  if (opcode.has("sat"))
    result = llvm::minimumnum(
        llvm::maximumnum(result, APFloat::getZero(getSemantics(to))),
        APFloat::getOne(getSemantics(to)));
  return FloatResult{result.bitcastToAPInt().getZExtValue(),
                     isCertain && !result.isNaN() && !result.isDenormal()};
}

} // namespace mlir::swz::ptx
