//===- Libdevice.cpp - libdevice on the CPU -------------------------------===//
//
// Most of its functions have the names of the C library's behind a prefix. The
// fast ones are as exact here as the others.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Emulator/Library.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/DynamicLibrary.h"

#include <cmath>

namespace mlir::swz {

using Table = llvm::StringMap<void *>;

template <typename Function>
static void add(Table &table, const Twine &name, Function function) {
  table[name.str()] = reinterpret_cast<void *>(+function);
}

/// sin(pi * x), which is exact at the multiples of a half.
static double sinPi(double x) {
  double rest = std::remainder(x, 2);
  if (std::abs(rest) > 0.5)
    rest = std::copysign(1, rest) - rest;
  return rest == 0 ? std::copysign(0, x) : std::sin(llvm::numbers::pi * rest);
}

/// The `x` at which `erfc` is `y`, by halving an interval.
static double invertErfc(double y) {
  if (!(y > 0 && y < 2))
    return y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
  double low = -30, high = 30, middle = 0;
  while (middle != low && middle != high && std::erfc(middle) != y) {
    (std::erfc(middle) > y ? low : high) = middle;
    middle = (low + high) / 2;
  }
  return middle;
}

static double invertErf(double y) {
  // Near 0 the complement has lost digits, which a step of Newton's brings
  // back.
  double x = std::copysign(invertErfc(1 - std::abs(y)), y);
  return std::abs(y) < 0.5 ? x - (std::erf(x) - y) * std::exp(x * x) /
                                     (2 * llvm::numbers::inv_sqrtpi)
                           : x;
}

/// The functions on `T` that the C library lacks. `suffix` ends their names.
template <typename T>
static void addReal(Table &table, StringRef suffix) {
  auto put = [&](StringRef name, auto function) {
    add(table, name + suffix, function);
  };
  put("rsqrt", [](T x) -> T { return 1 / std::sqrt(double{x}); });
  put("rcbrt", [](T x) -> T { return 1 / std::cbrt(double{x}); });
  put("rhypot", [](T x, T y) -> T { return 1 / std::hypot(double{x}, y); });
  put("norm3d", [](T x, T y, T z) -> T { return std::hypot(x, y, z); });
  put("powi", [](T x, int n) -> T { return std::pow(x, n); });
  put("sinpi", [](T x) -> T { return sinPi(x); });
  put("cospi", [](T x) -> T {
    return sinPi(0.5 - std::abs(std::remainder(double{x}, 2)));
  });
  put("erfinv", [](T x) -> T { return invertErf(x); });
  put("erfcinv", [](T x) -> T { return invertErfc(x); });
  put("normcdf",
      [](T x) -> T { return std::erfc(-x * llvm::numbers::inv_sqrt2) / 2; });
  put("normcdfinv",
      [](T x) -> T { return -llvm::numbers::sqrt2 * invertErfc(2.0 * x); });
  suffix = suffix.empty() ? "d" : suffix;
  put("isnan", [](T x) -> int { return std::isnan(x); });
  put("isinf", [](T x) -> int { return std::isinf(x); });
  put("signbit", [](T x) -> int { return std::signbit(x); });
  put(suffix == "d" ? "isfinite" : "finite",
      [](T x) -> int { return std::isfinite(x); });
}

/// The integer functions on the unsigned type `T`. `size` is part of their
/// names.
template <typename T>
static void addInteger(Table &table, StringRef size) {
  using Signed = std::make_signed_t<T>;
  add(table, size + "abs", [](T x) { return Signed(x) < 0 ? -x : x; });
  add(table, size + "min", [](Signed x, Signed y) { return std::min(x, y); });
  add(table, size + "max", [](Signed x, Signed y) { return std::max(x, y); });
  add(table, "u" + size + "min", [](T x, T y) { return std::min(x, y); });
  add(table, "u" + size + "max", [](T x, T y) { return std::max(x, y); });
  add(table, "popc" + size, [](T x) { return llvm::popcount(x); });
  add(table, "clz" + size, [](T x) { return llvm::countl_zero(x); });
  add(table, "ffs" + size,
      [](T x) { return x ? llvm::countr_zero(x) + 1 : 0; });
  add(table, "brev" + size, [](T x) { return llvm::reverseBits(x); });
}

static Table makeTable() {
  Table table;
  addReal<float>(table, "f");
  addReal<double>(table, "");
  addInteger<uint32_t>(table, "");
  addInteger<uint64_t>(table, "ll");
  add(table, "mulhi",
      [](int32_t x, int32_t y) { return int32_t(int64_t{x} * y >> 32); });
  add(table, "umulhi",
      [](uint32_t x, uint32_t y) { return uint32_t(uint64_t{x} * y >> 32); });
  add(table, "fdividef", [](float x, float y) { return x / y; });
  add(table, "saturatef",
      [](float x) { return std::fmin(std::fmax(x, 0.0F), 1.0F); });
  return table;
}

void *findLibdeviceFunction(StringRef name) {
  static const Table kTable = makeTable();
  if (!name.consume_front("__nv_"))
    return nullptr;
  name.consume_front("fast_");
  if (void *own = kTable.lookup(name))
    return own;
  auto library = llvm::sys::DynamicLibrary::getPermanentLibrary("libm.so.6");
  return library.isValid() ? library.getAddressOfSymbol(name.str().c_str())
                           : nullptr;
}

} // namespace mlir::swz
