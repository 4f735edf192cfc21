//===- Bindings.h - Files and numbers as kernel arguments -------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_BINDINGS_H
#define SWZ_TOOLS_SWZ_BINDINGS_H

#include "Command.h"
#include "Npy.h"
#include "Strides.h"
#include "swz/Target/Manifest.h"

namespace mlir::swz {

/// The value of one kernel parameter: an array, or else `bits`.
struct Binding {
  std::unique_ptr<llvm::WritableMemoryBuffer> array;
  uint64_t bits = 0;
  Dtype dtype{};
  std::vector<int64_t> shape;
  /// Where the array goes after the launch, or empty.
  std::string outputPath;
  /// Whether `array` has its elements at `strides`, and not in a row.
  bool isStrided = false;
  Strides strides;
};

/// `--in`, `--out`, `--inout` and `--scalar`, which bind in the order given.
class BindingFlags {
public:
  explicit BindingFlags(Command &command);

  /// One binding for each of the kernel's parameters.
  llvm::Expected<std::vector<Binding>> bind(const KernelInfo &kernel) const;

  bool isEmpty() const {
    return in.empty() && out.empty() && inout.empty() && scalar.empty();
  }

private:
  cl::list<std::string> &in, &out, &inout, &scalar;
};

/// The number `text` as a value of the MLIR type `type`.
llvm::Expected<Binding> parseScalar(StringRef text, StringRef type);

/// Arrays of small whole numbers, the same each time, for a kernel that takes
/// nothing but arrays of static shapes.
llvm::Expected<std::vector<Binding>> bindRandomly(const KernelInfo &kernel);

/// Writes the arrays that have a path, and `others`: all of them, or none.
llvm::Error writeOutputs(ArrayRef<Binding> bindings,
                         ArrayRef<OutputFile> others);

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_BINDINGS_H
