//===- ReportFlags.h - A report's files and exit status ---------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_REPORTFLAGS_H
#define SWZ_TOOLS_SWZ_REPORTFLAGS_H

#include "Command.h"
#include "swz/Conflicts/Findings.h"

namespace mlir::swz {

/// The flags of `swz conflicts` that say where its report goes, and when it
/// fails.
class ReportFlags {
public:
  explicit ReportFlags(Command &command);

  bool wantsJson() const { return asJson; }
  /// Whether a flag other than `-o` is given.
  bool needsReport() const {
    return asJson || failsOnConflict || strict || !html.empty() ||
           !sarif.empty() || !baselinePath.empty();
  }
  const std::string &getOutput() const { return output; }

  /// Reads the baseline, so that a bad one is refused before any counting.
  llvm::Error readBaseline();

  /// Writes each file that is asked for. `json` takes the place of the report's
  /// own JSON, unless it is empty.
  llvm::Error write(const ConflictReport &report, const BankModel &model,
                    StringRef json = {});

  /// Whether `report` passes, after `write`. It leaves out `uncounted` kernels.
  llvm::Error judge(const ConflictReport &report, size_t uncounted = 0) const;

private:
  Command &command;
  cl::opt<bool> &listsAll, &asJson;
  cl::opt<std::string> &html, &sarif, &baselinePath;
  cl::opt<bool> &failsOnConflict, &strict;
  cl::opt<std::string> &output;
  std::unique_ptr<llvm::MemoryBuffer> baseline;
  std::vector<Finding> findings;
};

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_REPORTFLAGS_H
