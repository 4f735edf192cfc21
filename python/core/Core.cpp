//===- Core.cpp - The module swz._core ------------------------------------===//

#include "Core.h"

#include "CrashGuard.h"
#include "Main.h"
#include "OptMain.h"
#include "Version.h"

namespace mlir::swz {

/// The class `swz.Error`, which lives as long as the process.
static PyObject *errorClass = nullptr;

nb::str toText(StringRef text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(
      text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

void raiseIfFailed(llvm::Error error, StringRef diagnostics) {
  if (!error)
    return;
  std::string message =
      nameKeywords(diagnostics.str() + llvm::toString(std::move(error)));
  PyErr_SetObject(errorClass, toText(StringRef(message).rtrim()).ptr());
  nb::raise_python_error();
}

std::string runInSession(function_ref<llvm::Error(Session &)> work) {
  std::string diagnostics;
  llvm::Error error = [&] {
    nb::gil_scoped_release release;
    return runGuarded([&] {
      llvm::raw_string_ostream os(diagnostics);
      Session session(os);
      return work(session);
    });
  }();
  raiseIfFailed(std::move(error), diagnostics);
  return nameKeywords(diagnostics);
}

/// Runs `swz` or `swz-opt`, whichever is the first of `words`.
static int runCommand(const std::vector<nb::bytes> &words) {
  std::vector<char *> pointers;
  pointers.reserve(words.size() + 1);
  for (const nb::bytes &word : words)
    pointers.push_back(const_cast<char *>(word.c_str()));
  pointers.push_back(nullptr);
  auto count = static_cast<int>(words.size());
  DialectRegistry registry;
  return toRef(words.at(0)) == "swz-opt"
             ? runOptTool(count, pointers.data(), registry)
             : runTool(count, pointers.data());
}

static void bindCore(nb::module_ &module) {
  // Caches hold kernels until the interpreter has ended.
  nb::set_leak_warnings(false);
  errorClass = PyErr_NewExceptionWithDoc(
      "swz.Error",
      "What swz refuses or cannot do. The message "
      "has its diagnostics, with their source locations.",
      PyExc_RuntimeError, nullptr);
  module.attr("Error") = nb::handle(errorClass);
  module.attr("VERSION") = SWZ_VERSION;
  module.def("run_command", runCommand);
  bindCompiler(module);
  bindDevices(module);
  bindLayouts(module);
  bindTrials(module);
}

} // namespace mlir::swz

// NOLINTNEXTLINE: the macro is nanobind's.
NB_MODULE(_core, module) { mlir::swz::bindCore(module); }
