//===- Core.h - What the parts of swz._core share ---------------*- C++ -*-===//
//
// The module is private, and only converts values. python/swz has the
// interface.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_PYTHON_CORE_CORE_H
#define SWZ_PYTHON_CORE_CORE_H

#include "Session.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace mlir::swz {

namespace nb = nanobind;

/// Text for Python. Bytes that are not UTF-8 are replaced.
nb::str toText(StringRef text);

inline nb::bytes toBytes(StringRef bytes) {
  return nb::bytes(bytes.data(), bytes.size());
}
inline StringRef toRef(const nb::bytes &bytes) {
  return {bytes.c_str(), bytes.size()};
}

/// Raises `error` as `swz.Error`, after the `diagnostics` that led to it.
void raiseIfFailed(llvm::Error error, StringRef diagnostics = "");

/// Runs `work` without the GIL and under `runGuarded`. Raises its error, or
/// else returns the warnings and remarks.
std::string runInSession(function_ref<llvm::Error(Session &)> work);

void bindCompiler(nb::module_ &module);
void bindDevices(nb::module_ &module);

} // namespace mlir::swz

#endif // SWZ_PYTHON_CORE_CORE_H
