//===- Comparison.cpp - Running kernels on the same arrays ----------------===//

#include "Comparison.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>
#include <random>

namespace mlir::swz {

using llvm::Error;

std::vector<std::array<int64_t, 3>>
sampleBlocks(const std::array<int64_t, 3> &grid, size_t count, unsigned seed) {
  int64_t total = llvm::product_of(grid);
  if (!count || total <= static_cast<int64_t>(count))
    return {};
  SetVector<int64_t> numbers;
  numbers.insert(0);
  if (count > 1)
    numbers.insert(total - 1);
  std::mt19937_64 random(seed);
  while (numbers.size() < count)
    numbers.insert(static_cast<int64_t>(random() % total));
  std::vector<std::array<int64_t, 3>> sample;
  for (int64_t number : numbers)
    sample.push_back({number % grid[0], number / grid[0] % grid[1],
                      number / grid[0] / grid[1]});
  return sample;
}

llvm::Expected<Results> runOnCopies(Device &device, const Runnable &runnable,
                                    ArrayRef<Binding> bindings,
                                    double *milliseconds) {
  Invocation invocation = runnable.invocation;
  llvm::scope_exit release([&] {
    for (auto [binding, address] : llvm::zip(bindings, invocation.arguments))
      if (binding.array)
        llvm::consumeError(device.release(address));
  });
  if (Error error = uploadArguments(device, bindings, invocation))
    return error;
  if (Error error = runnable.kernel->run(invocation))
    return error;

  Results results(bindings.size());
  for (auto [binding, argument, address, result] :
       llvm::zip(bindings, runnable.kernel->getInfo().arguments,
                 invocation.arguments, results)) {
    if (!binding.array || !argument.isWritten)
      continue;
    size_t bytes = binding.array->getBufferSize();
    result = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(bytes);
    if (!result)
      return fail("cannot allocate {0} bytes", bytes);
    if (Error error = device.download(result->getBuffer(), address))
      return error;
  }
  if (milliseconds)
    if (Error error = runnable.kernel->time(invocation).moveInto(*milliseconds))
      return error;
  return results;
}

static std::string formatElement(StringRef bytes, StringRef type) {
  uint64_t bits = 0;
  if (bytes.size() > sizeof(bits) || type.starts_with("complex"))
    return "the bytes " + llvm::toHex(bytes, /*LowerCase=*/true);
  std::memcpy(&bits, bytes.data(), bytes.size());
  APInt number(bytes.size() * CHAR_BIT, bits);
  const llvm::fltSemantics *format = getFloatFormat(type);
  if (!format)
    return llvm::toString(number, 10, /*Signed=*/!type.starts_with("u"));
  SmallString<32> text;
  APFloat(*format, number).toString(text);
  return text.str().str();
}

/// Whether `actual` and `expected` are floats, or complex numbers, of `type`
/// that are within `tolerance` of each other. Any two NaNs are.
static bool areClose(StringRef actual, StringRef expected, StringRef type,
                     const Tolerance &tolerance) {
  if (type.consume_front("complex<")) {
    size_t half = actual.size() / 2;
    return areClose(actual.take_front(half), expected.take_front(half),
                    type.drop_back(), tolerance) &&
           areClose(actual.drop_front(half), expected.drop_front(half),
                    type.drop_back(), tolerance);
  }
  const llvm::fltSemantics *format = getFloatFormat(type);
  if (!format || (tolerance.relative == 0 && tolerance.absolute == 0))
    return actual == expected;
  auto read = [&](StringRef bytes) {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes.data(), bytes.size());
    return APFloat(*format, APInt(bytes.size() * CHAR_BIT, bits))
        .convertToDouble();
  };
  double one = read(actual), other = read(expected);
  if (!std::isfinite(one) || !std::isfinite(other))
    return one == other || (std::isnan(one) && std::isnan(other));
  return std::abs(one - other) <=
         tolerance.absolute + tolerance.relative * std::abs(other);
}

/// "element [3, 7]" for the element at `offset` in the array of `binding`.
static std::string nameElement(const Binding &binding, int64_t offset) {
  if (binding.isStrided)
    return "the element at offset " + std::to_string(offset);
  SmallVector<int64_t> indices;
  for (int64_t extent : llvm::reverse(binding.shape)) {
    indices.insert(indices.begin(), offset % extent);
    offset /= extent;
  }
  return llvm::formatv("element [{0}]", llvm::iterator_range(indices));
}

Comparison compareResults(const KernelInfo &kernel, ArrayRef<Binding> bindings,
                          const Results &actual, const Results &expected,
                          const Tolerance &tolerance) {
  Comparison comparison;
  int number = -1;
  for (auto [index, argument, binding] :
       llvm::enumerate(kernel.arguments, bindings)) {
    number += !isImplied(argument);
    if (!actual[index] && !expected[index])
      continue;
    StringRef before = binding.array->getMemBufferRef().getBuffer();
    auto getBytes = [&](const auto &result) {
      return result ? result->getMemBufferRef().getBuffer() : before;
    };
    StringRef got = getBytes(actual[index]), wanted = getBytes(expected[index]);
    StringRef type = argument.type;
    size_t width = binding.dtype.bytes;
    for (size_t offset = 0; offset < before.size(); offset += width) {
      // Equal pages need no look at their elements.
      constexpr size_t kPage = 4096;
      if (offset % kPage == 0 &&
          got.substr(offset, kPage) == wanted.substr(offset, kPage)) {
        comparison.hasChanged =
            comparison.hasChanged ||
            wanted.substr(offset, kPage) != before.substr(offset, kPage);
        offset += kPage - width;
        continue;
      }
      StringRef old = before.substr(offset, width),
                one = got.substr(offset, width),
                other = wanted.substr(offset, width);
      comparison.hasChanged |= other != old;
      if (one == other || areClose(one, other, type, tolerance))
        continue;
      auto describe = [&](StringRef value) {
        return formatElement(value, type) +
               (value == old ? " (as before the launch)" : "");
      };
      comparison.difference = llvm::formatv(
          "in argument {0}, {1} is {2} and should be {3}", number,
          nameElement(binding, offset / width), describe(one), describe(other));
      return comparison;
    }
  }
  return comparison;
}

} // namespace mlir::swz
