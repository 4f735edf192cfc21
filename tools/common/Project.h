//===- Project.h - One report on many files ---------------------*- C++ -*-===//

#ifndef SWZ_TOOLS_COMMON_PROJECT_H
#define SWZ_TOOLS_COMMON_PROJECT_H

#include "CompileCommands.h"
#include "Session.h"

#include <set>

namespace mlir::swz {

/// Gathers the kernels of any number of files, of any kind that `swz conflicts`
/// reads, into one report.
class Project {
public:
  /// `nvcc` is for CUDA C++, and `layouts` is for MLIR.
  Project(Session &session, ConflictOptions options, CompileOptions layouts,
          NvccOptions nvcc)
      : session(session), options(std::move(options)),
        layouts(std::move(layouts)), nvcc(std::move(nvcc)) {}

  /// Among several files, one that fails does not stop the others. Its error
  /// goes to the session's diagnostics, and `checkComplete` then fails.
  llvm::Error addFiles(ArrayRef<std::string> paths);
  /// MLIR, PTX, CUDA C++ or a recording, told apart by their contents.
  llvm::Error addText(std::unique_ptr<llvm::MemoryBuffer> text, StringRef name);

  const ConflictReport &getReport() const { return report; }
  llvm::Error checkComplete() const;
  /// The kernels that are not in the report, since they have only machine code.
  size_t getKernelsWithoutPtx() const { return kernelsWithoutPtx; }

private:
  llvm::Error addFile(StringRef path);
  llvm::Error addDatabase(StringRef path);
  llvm::Error addBinary(StringRef path);
  llvm::Error addRecording(StringRef text, StringRef path);
  /// Compiles `units` in parallel, and counts them in order. An error is
  /// returned only if it is that of the sole input.
  llvm::Error addCuda(ArrayRef<CudaUnit> units);
  /// Warns of the kernels `symbols` of `path`, or fails if there are no others.
  llvm::Error noteMissingPtx(StringRef path, std::vector<std::string> symbols,
                             bool hasOthers);
  /// Counts MLIR or PTX that stems from `path`. The kernels with the symbols
  /// `skipped` are left out.
  llvm::Error count(FileContents contents, StringRef path,
                    const ConflictOptions &own,
                    ArrayRef<std::string> skipped = {});
  void noteFailure(llvm::Error error);
  llvm::Error addContents(std::unique_ptr<llvm::MemoryBuffer> text,
                          StringRef name);
  /// Fails if the inputs have given no kernel that could be counted.
  llvm::Error checkAnyKernel();

  Session &session;
  ConflictOptions options;
  CompileOptions layouts;
  NvccOptions nvcc;
  ConflictReport report;
  /// The JSON of each kernel so far. A template is often instantiated in
  /// several files.
  std::set<std::string> seen;
  size_t failures = 0, kernelsWithoutPtx = 0;
};

} // namespace mlir::swz

#endif // SWZ_TOOLS_COMMON_PROJECT_H
