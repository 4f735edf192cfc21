//===- Session.h - From a user's text to IR and reports ---------*- C++ -*-===//

#ifndef SWZ_TOOLS_COMMON_SESSION_H
#define SWZ_TOOLS_COMMON_SESSION_H

#include "Input.h"
#include "swz/Conflicts/Report.h"
#include "swz/Target/Compile.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::swz {

/// A context whose diagnostics go to a stream, a line each, and the files that
/// its reports quote. The `swz` command and the Python module read through
/// one.
class Session {
public:
  explicit Session(raw_ostream &diagnostics = llvm::errs())
      : diagnostics(diagnostics) {}

  /// Creates the context on the first call, which decides whether it is
  /// multithreaded.
  MLIRContext *getContext(
      MLIRContext::Threading threading = MLIRContext::Threading::DISABLED);
  llvm::SourceMgr &getSources() { return sources; }
  raw_ostream &getDiagnostics() { return diagnostics; }

  llvm::Expected<OwningOpRef<ModuleOp>>
  parseModule(std::unique_ptr<llvm::MemoryBuffer> contents, StringRef path);

  /// A type that has a size, such as "f32".
  llvm::Expected<Type> parseElementType(StringRef text);

  /// The conflict report on MLIR or PTX. The source files that it quotes are
  /// added to `getSources`. MLIR first gets the layouts that `layouts` asks
  /// for.
  llvm::Expected<ConflictReport>
  countConflicts(std::unique_ptr<llvm::MemoryBuffer> contents, StringRef path,
                 const ConflictOptions &options, const CompileOptions &layouts);

  /// Adds the files that `report` names to `getSources`.
  void readSources(const ConflictReport &report);

private:
  raw_ostream &diagnostics;
  llvm::SourceMgr sources;
  std::unique_ptr<MLIRContext> context;
};

/// The bits that one `element` takes in memory. Scalars narrower than a byte
/// are packed, and other types take whole bytes.
int64_t getPackedBits(Type element);

} // namespace mlir::swz

#endif // SWZ_TOOLS_COMMON_SESSION_H
