//===- Arguments.cpp - A kernel's parameters as memory --------------------===//

#include "Conflicts/Interpreter/Arguments.h"

#include "Conflicts/Interpreter/WarpValues.h"
#include "Layout/Lanes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::swz {

static constexpr int64_t kFirstParameter = int64_t{1} << 56,
                         kParameterSpacing = 1 << 20, kMaxParameters = 1 << 16;

int64_t ParameterByte::getAddress() const {
  return kFirstParameter + index * kParameterSpacing +
         offset % kParameterSpacing;
}

std::optional<ParameterByte> ParameterByte::findAt(int64_t address) {
  if (address < kFirstParameter ||
      address >= kFirstParameter + kMaxParameters * kParameterSpacing)
    return std::nullopt;
  return ParameterByte{
      static_cast<unsigned>((address - kFirstParameter) / kParameterSpacing),
      address % kParameterSpacing};
}

std::optional<ParameterByte> ParameterByte::findFor(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return std::nullopt;
  auto function = dyn_cast<FunctionOpInterface>(getOwner(value));
  unsigned index = argument.getArgNumber();
  if (!function || index >= function.getNumArguments())
    return std::nullopt;
  if (auto address =
          function.getArgAttrOfType<IntegerAttr>(index, kParameterAttrName))
    return findAt(address.getInt());
  return ParameterByte{index};
}

std::optional<int64_t> ParameterByte::read(ArrayRef<ArgumentValue> arguments,
                                           unsigned bytes) const {
  uint64_t number = 0, known = 0;
  int64_t end = offset + bytes;
  for (const ArgumentValue &given : arguments) {
    if (given.index != index || (!given.bytes && given.offset < offset))
      continue;
    int64_t givenEnd = given.bytes ? given.offset + given.bytes : end;
    for (int64_t at = std::max(offset, given.offset);
         at < std::min(end, givenEnd); ++at) {
      int64_t shift = (at - offset) * CHAR_BIT;
      uint64_t mask = uint64_t{UINT8_MAX} << shift;
      auto byte =
          static_cast<uint8_t>(given.value >> (at - given.offset) * CHAR_BIT);
      number = (number & ~mask) | uint64_t{byte} << shift;
      known |= mask;
    }
  }
  if (known != llvm::maxUIntN(uint64_t{bytes} * CHAR_BIT))
    return std::nullopt;
  return llvm::SignExtend64(number, bytes * CHAR_BIT);
}

int64_t WarpValues::pickArgument(ParameterByte start) {
  isArgumentUsed = true;
  constexpr int64_t kFieldBytes = 4;
  int64_t position = start.index + start.offset / kFieldBytes;
  return std::max<int64_t>(sample.argument + sample.step * position, 1);
}

void WarpValues::setArguments(ArrayRef<ArgumentValue> given) {
  arguments = given;
  for (Value value : launch.kernel->getRegion(0).getArguments()) {
    std::optional<ParameterByte> start = ParameterByte::findFor(value);
    if (!start || !isNumber(value.getType()))
      continue;
    unsigned bits = getIntegerWidth(value.getType());
    if (std::optional<int64_t> number =
            start->read(arguments, llvm::divideCeil(bits, CHAR_BIT)))
      set(value, WarpValue::exact(llvm::SignExtend64(*number, bits)));
  }
}

/// The value of `result`, if the lanes of `mask` load it from a parameter.
WarpValue WarpValues::evaluateParameterLoad(OpResult result, uint32_t mask) {
  auto load = dyn_cast<LLVM::LoadOp>(result.getOwner());
  if (!load)
    return {};
  const WarpValue &address = get(load.getAddr());
  unsigned bits = getIntegerWidth(getElementTypeOrSelf(result.getType()));
  if (!address || bits % CHAR_BIT ||
      !llvm::all_of(getLanes(mask), [&](unsigned lane) {
        return ParameterByte::findAt(address.parts[0][lane]).has_value();
      }))
    return {};
  WarpValue value{{}, address.trust};
  for (int64_t part = 0; part < countParts(result.getType()); ++part) {
    Lanes &lanes = value.parts.emplace_back();
    std::optional<int64_t> lastAddress;
    int64_t number = 0;
    // Inactive lanes get the number of the lane before them.
    for (unsigned lane = 0; lane < kWarpLanes; ++lane) {
      int64_t at = address.parts[0][lane];
      if (mask >> lane & 1 && std::exchange(lastAddress, at) != at) {
        ParameterByte start =
            ParameterByte::findAt(at).value_or(ParameterByte{});
        start.offset += part * bits / CHAR_BIT;
        std::optional<int64_t> known = start.read(arguments, bits / CHAR_BIT);
        number = known ? *known : llvm::SignExtend64(pickArgument(start), bits);
        value.trust =
            std::max(value.trust, known ? Trust::Exact : Trust::Sampled);
      }
      lanes[lane] = number;
    }
  }
  return value;
}

} // namespace mlir::swz
