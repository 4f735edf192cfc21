//===- Bindings.h - Files and numbers as kernel arguments -------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_BINDINGS_H
#define SWZ_TOOLS_SWZ_BINDINGS_H

#include "Command.h"
#include "Npy.h"
#include "Strides.h"
#include "swz/Runtime/Device.h"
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
  /// Whether the elements of `array` lie at `strides`, and not contiguously.
  bool isStrided = false;
  Strides strides;
};

/// Gives one binding for each of a kernel's parameters.
using Binder =
    std::function<llvm::Expected<std::vector<Binding>>(const KernelInfo &)>;

/// `--in`, `--out`, `--inout` and `--scalar`, which bind in the order given.
class BindingFlags {
public:
  explicit BindingFlags(Command &command);

  /// One binding for each of the kernel's parameters.
  llvm::Expected<std::vector<Binding>> bind(const KernelInfo &kernel) const;

  bool hasFiles() const {
    return !in.empty() || !out.empty() || !inout.empty();
  }
  bool isEmpty() const { return !hasFiles() && scalar.empty(); }
  ArrayRef<std::string> getScalars() const { return scalar; }

private:
  cl::list<std::string> &in, &out, &inout, &scalar;
};

/// The format of the MLIR type `type`, or null if that is no float.
const llvm::fltSemantics *getFloatFormat(StringRef type);

/// The number `text` as a value of the MLIR type `type`.
llvm::Expected<Binding> parseScalar(StringRef text, StringRef type);

/// An array's type as MLIR writes it: `32x?xf32`.
std::string formatArray(ArrayRef<int64_t> shape, StringRef type);

/// Gives `binding` an array of `shape` and its own dtype, not yet filled.
llvm::Error allocate(Binding &binding, ArrayRef<int64_t> shape);

/// Whether `argument` is a size, an offset or a stride of the array before it.
bool isImplied(const KernelArgument &argument);

/// The value of such an `argument` for the array `owner`.
Binding bindImplied(const KernelArgument &argument, const Binding &owner);

/// Writes the arrays that have a path, and `others`: all of them, or none.
llvm::Error writeOutputs(ArrayRef<Binding> bindings,
                         ArrayRef<OutputFile> others);

/// Gives `invocation` an argument for each binding: its number, or the address
/// of a copy of its array on `device`. After an error, the arguments still
/// hold every address that was allocated.
llvm::Error uploadArguments(Device &device, ArrayRef<Binding> bindings,
                            Invocation &invocation);

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_BINDINGS_H
