//===- DebugOnly.h - --debug-only with any build of LLVM --------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_OPT_DEBUGONLY_H
#define SWZ_TOOLS_SWZ_OPT_DEBUGONLY_H

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Debug.h"

namespace mlir::swz {

/// An LLVM without assertions can print debug output, but has no flag for it.
/// This adds the flag, if swz itself is built with assertions.
inline void registerDebugOnlyFlag() {
#ifndef NDEBUG
  if (llvm::cl::getRegisteredOptions().contains("debug-only"))
    return;
  static llvm::cl::list<std::string> types(
      "debug-only", llvm::cl::CommaSeparated,
      llvm::cl::desc("Print the debug output of these types"));
  types.setCallback([](const std::string &) {
    auto names = llvm::map_to_vector(types, std::mem_fn(&std::string::c_str));
    llvm::DebugFlag = true;
    llvm::setCurrentDebugTypes(names.data(), names.size());
  });
#endif
}

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_OPT_DEBUGONLY_H
