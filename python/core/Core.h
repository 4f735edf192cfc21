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

/// `message` with each flag of the `swz` command replaced by its keyword.
std::string nameKeywords(StringRef message);

/// Raises `error` as `swz.Error`, after the `diagnostics` that led to it.
void raiseIfFailed(llvm::Error error, StringRef diagnostics = "");

/// Runs `work` without the GIL and under `runGuarded`. Raises its error, or
/// else returns the warnings and remarks.
std::string runInSession(function_ref<llvm::Error(Session &)> work);

using Numbers = std::vector<int64_t>;

/// MLIR or PTX, and its name for diagnostics.
using Source = std::tuple<nb::bytes, std::string>;

llvm::Expected<OwningOpRef<ModuleOp>> parseSource(Session &session,
                                                  const Source &source);

/// The text of `module`, with the names of its buffers.
std::string printModule(ModuleOp module, bool hasLocations);

/// The fields of `Options` in `python/swz/_programs.py`.
using Options =
    std::tuple<bool, std::vector<unsigned>, unsigned, bool, bool,
               std::vector<std::tuple<std::string, std::string>>, std::string>;
/// The architecture, the toolkit's folder, and the options.
using Settings = std::tuple<std::string, std::string, Options>;

CompileOptions getCompileOptions(const Settings &settings);

void bindCompiler(nb::module_ &module);
void bindDevices(nb::module_ &module);
void bindLayouts(nb::module_ &module);
void bindTrials(nb::module_ &module);

} // namespace mlir::swz

#endif // SWZ_PYTHON_CORE_CORE_H
