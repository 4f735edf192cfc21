//===- Scratch.h - Running programs in a temporary folder -------*- C++ -*-===//

#ifndef SWZ_TOOLS_COMMON_SCRATCH_H
#define SWZ_TOOLS_COMMON_SCRATCH_H

#include "Errors.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/Twine.h"

#include <csignal>

namespace mlir::swz {

/// A temporary folder for other programs to work in. While it exists, the
/// signals that ask the process to end are held back, so that the folder can be
/// removed first.
class Scratch {
public:
  static llvm::Expected<std::unique_ptr<Scratch>> create();
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch();

  llvm::StringRef getFolder() const { return folder; }
  std::string getPath(const llvm::Twine &name) const {
    return (folder + "/" + name).str();
  }

  /// The surroundings of a program. What is empty is as for this process.
  struct Surroundings {
    /// The working directory.
    llvm::StringRef directory;
    /// The files that get the standard output and the standard error.
    llvm::StringRef output, errors;
  };

  /// Runs the program at the path `words[0]`, with its temporary files in the
  /// folder, and ends it if a signal comes. Returns whether it succeeded.
  bool run(llvm::ArrayRef<llvm::StringRef> words,
           const Surroundings &surroundings = {});

private:
  Scratch();

  llvm::SmallString<128> folder;
  sigset_t held{}, previous{};
};

} // namespace mlir::swz

#endif // SWZ_TOOLS_COMMON_SCRATCH_H
