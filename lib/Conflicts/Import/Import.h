//===- Import.h - PTX as MLIR -----------------------------------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_IMPORT_IMPORT_H
#define SWZ_LIB_CONFLICTS_IMPORT_IMPORT_H

#include "mlir/IR/BuiltinOps.h"
#include "swz/Conflicts/Report.h"

namespace mlir::swz {

/// On a lifted op or array: what the PTX calls it.
inline constexpr StringLiteral kSpellingAttrName = "swz.spelling";

/// On the placeholder of a lifted instruction: the alignment that each of its
/// operands needs. They are shared addresses.
inline constexpr StringLiteral kAlignmentsAttrName = "swz.alignments";

/// On a lifted access: it may reach another block of the cluster. It does so in
/// each lane whose shared address has any of the `kRankBits`.
inline constexpr StringLiteral kMayBeRemoteAttrName = "swz.may_be_remote";
inline constexpr int64_t kFirstRankBit = 1 << 24,
                         kRankBits = 0xff * kFirstRankBit;

/// On a lifted access: the reason why it is only an estimate of what
/// `ptxas` will emit.
inline constexpr StringLiteral kGuessAttrName = "swz.guess";

inline constexpr const char *kSinkingReason =
    "an estimate: the back end may sink this load into the branch that uses "
    "its value";

/// A kernel in a PTX file.
struct ImportedKernel {
  /// Demangled, and as the file has it.
  std::string name, symbol;
  Location location;
  /// From `.reqntid` and `.maxntid`; either may be empty.
  SmallVector<int64_t, 3> requiredBlock, largestBlock;
  /// One `gpu.module` with one `gpu.func`, for the interpreter alone. Null if
  /// the kernel does not use shared memory.
  OwningOpRef<ModuleOp> module;
  /// The arguments that the user has given for this kernel. They are not
  /// constants in that function, since `ptxas` does not know them.
  std::vector<ArgumentValue> arguments;
};

namespace ptx {
struct File;
} // namespace ptx

/// The kernels in a PTX file that some options ask for.
class PtxKernels {
public:
  /// `text` and `options` must outlive the result.
  static llvm::Expected<PtxKernels> parse(llvm::MemoryBufferRef text,
                                          MLIRContext *context,
                                          const ConflictOptions &options);

  size_t size() const { return chosen.size(); }

  /// Translates a kernel to MLIR. Each can be lifted once, on any thread.
  llvm::Expected<ImportedKernel> lift(size_t index);

private:
  std::shared_ptr<ptx::File> file;
  /// The chosen kernels, as indices into `File::functions`.
  SmallVector<size_t> chosen;
  MLIRContext *context = nullptr;
  /// For each chosen kernel.
  std::vector<std::vector<ArgumentValue>> arguments;
};

/// States the blocks in each dimension of a cluster of the lifted `kernel`.
void setClusterSize(Operation *kernel, ArrayRef<int64_t> sizes);

/// A C++ name as its author wrote it, without parameters or a return type.
std::string demangle(StringRef symbol);

/// An error that says which kernels there are, since none is called `wanted`.
llvm::Error failToFindKernel(StringRef wanted, ArrayRef<std::string> names);

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_IMPORT_IMPORT_H
