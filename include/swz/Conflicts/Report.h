//===- Report.h - The wavefronts of each access -----------------*- C++ -*-===//

#ifndef SWZ_CONFLICTS_REPORT_H
#define SWZ_CONFLICTS_REPORT_H

#include "mlir/IR/BuiltinOps.h"
#include "swz/Conflicts/KernelLaunch.h"
#include "swz/Layout/BankModel.h"

#include <functional>
#include <vector>

namespace llvm {
class MemoryBufferRef;
class SourceMgr;
} // namespace llvm

namespace mlir::swz {

/// How far a figure can be trusted; later is worse.
enum class Certainty { Exact, Sampled, Unknown };

/// "exact", "sampled" or "unknown".
StringRef stringifyCertainty(Certainty certainty);

/// Wavefronts for one block. They are fractions where a loop was sampled.
struct Count {
  double wavefronts = 0, ideal = 0;
  Certainty certainty = Certainty::Exact;

  bool hasConflict() const { return wavefronts > ideal; }
};

/// The layout that the automatic choice would give a buffer.
struct SuggestedLayout {
  /// An attribute, or "none" for plain row-major storage.
  std::string encoding;
  /// The wavefronts of the access or the buffer under this layout.
  double wavefronts = 0;
  /// The same layout as CuTe's `Swizzle<B,M,S>`, if it has that form, and as C
  /// source for an element's offset. For a pointer, the array is flat and its
  /// index is `i`.
  std::string cute, index;
  /// If it is not 0, the source code has to move this many bytes as one vector,
  /// since `ptxas` does not merge accesses through the new index.
  int64_t vectorBytes = 0;
  /// What the layout adds to the buffer.
  int64_t extraBytes = 0;
};

/// A new pitch: rows of `row` elements get `extra` more. That is negative where
/// the rows have too much padding.
struct Padding {
  int64_t row = 0, extra = 0;
  /// The wavefronts of the access with this padding.
  double wavefronts = 0;
};

struct AccessReport {
  /// The op's location, which lives as long as its context, and its name.
  Location location;
  std::string op;
  /// Empty if swz has no model of the op.
  std::optional<AccessKind> kind;
  /// The bytes that each lane moves in the op's widest instruction.
  int64_t bytes = 0;
  /// Zero if it is unknown.
  Count count;
  /// Why the count is not exact.
  std::string reason;
  /// Whether the access is misaligned, and so faults on a GPU. Its count is
  /// then unknown.
  bool isMisaligned = false;
  /// The cost of the access's request with the worst conflict.
  RequestCost worst;
  /// A memref's suggested layouts, where they lower this access's count. For a
  /// pointer, `suggestion` is the advice for its array, whatever it does to
  /// this access.
  std::optional<SuggestedLayout> suggestion, padded;
  /// For a memref: the best single gap, if that lowers the count. For a
  /// pointer: `suggestion` again, if that is a new pitch.
  std::optional<Padding> padding;
  /// For a pointer: the array that `suggestion` and `padding` are for, and the
  /// bytes in the elements that they count.
  std::string array;
  int64_t elementBytes = 0;
  /// The wider access that replaces this one, if it was merged.
  std::optional<Location> mergedInto;
  /// The block and the arguments that `count` is for, if they differ from those
  /// of the kernel's total.
  std::string otherSample;
  /// The index of its buffer in `KernelReport::buffers`, if that is known.
  std::optional<size_t> buffer;
  /// Its wavefronts under the advice for its buffer, if there is any.
  std::optional<double> advised;
  /// The request that costs `worst`, in physical bytes, and the same lanes
  /// under the advice.
  std::optional<WarpRequest> request, advisedRequest;

  /// The count, the worst conflict and the suggested layout, on one line.
  std::string describe() const;
};

/// Hashes of which lanes touch which bytes of an array.
struct AccessHashes {
  /// As it is, and under its advice.
  uint64_t present = 0, advised = 0;
  /// Whether they cover every access that may reach the array.
  bool isComplete = false;
};

struct BufferReport {
  /// Empty if it has none.
  std::string name;
  Location location;
  /// The sum over its accesses.
  Count count;
  /// The best layout that needs no more bytes, and a faster one that does.
  std::optional<SuggestedLayout> suggestion, padded;
  /// In place of those: which buffers to interleave it with, and what that
  /// gains.
  std::string interleaving;
  /// Why it has conflicts, but no advice.
  std::string reason;
  /// For an array that is accessed through pointers, there is no `padded`.
  /// These sentences say what to change. The first is the change itself, and
  /// the others are its conditions.
  std::vector<std::string> advice;
  /// `suggestion` again, if that is a new pitch.
  std::optional<Padding> padding;
  /// The bytes in the elements that the advice for such an array counts.
  int64_t elementBytes = 0;
  /// For a part of dynamic shared memory: its first byte, and its end.
  std::optional<std::pair<int64_t, int64_t>> region;
  /// For such an array, with `ConflictOptions::hashesAccesses`.
  std::optional<AccessHashes> hashes;
};

/// Hopper, the only architecture whose banks were measured.
inline constexpr int kMeasuredArchitecture = 90;

struct KernelReport {
  std::string name;
  std::array<int64_t, 3> block{};
  /// The sum over the accesses that are known, for one block.
  Count count;
  std::vector<AccessReport> accesses;
  /// The name as PTX has it; `name` is demangled.
  std::string symbol;
  /// The block and the arguments that swz picked, if the count depends on them.
  std::string sample;
  std::vector<BufferReport> buffers;
  /// The kernel's wavefronts with the advice for all buffers, if there is any.
  std::optional<double> advised;
  /// The file that it was found in, if the report is on several.
  std::string input;
  /// The launch that is counted, if it comes from the source or a recording. A
  /// kernel has a report for each launch whose counts differ.
  std::string launch;
  /// Why there is no total, if that is not the fault of one access. `block` is
  /// zero if it is unknown.
  std::string reason;
  /// The architecture whose code is counted: 90 for sm_90 and sm_90a.
  int architecture = kMeasuredArchitecture;
};

struct ConflictReport {
  std::vector<KernelReport> kernels;
  /// The first access to shared memory that may run, but that no kernel
  /// reaches. It is in no count.
  std::optional<Location> unreached;

  /// What `swz conflicts --json` prints.
  std::string toJson() const;
  /// What `swz conflicts` prints: the worst `maxLines` source lines of each
  /// kernel, by array. They are quoted from `sources`, if given.
  std::string toText(llvm::SourceMgr *sources = nullptr,
                     size_t maxLines = SIZE_MAX) const;
  /// The page of `swz conflicts --html`. `model` is the one that was counted
  /// with.
  std::string toHtml(llvm::SourceMgr *sources = nullptr,
                     const BankModel &model = {}) const;
};

struct ConflictOptions {
  /// The threads in x, y and z of kernels whose IR does not say.
  std::vector<int64_t> blockSize;
  BankModel model;
  /// The blocks in x, y and z of kernels whose IR does not say.
  std::vector<int64_t> gridSize;
  /// The kernel to count, or empty for all. A C++ name may leave out namespaces
  /// and template arguments.
  std::string kernel;
  std::vector<ArgumentValue> arguments;
  /// The GPU that copies are planned for, and that layouts are suggested for.
  std::string arch = "sm_90";
  /// Whether to fill `BufferReport::hashes`, by which an edit can be checked.
  bool hashesAccesses = false;
  /// For PTX: the registers that `ptxas` gives the kernel `symbol`, if they can
  /// be had. Without them, a kernel that needs many gets no XOR as its advice.
  /// It is called on any thread.
  std::function<std::optional<int64_t>(StringRef symbol)> countRegisters;
  /// Whether other inputs are counted too, so that this one need not have
  /// `kernel`.
  bool isOneOfSeveral = false;
  /// For PTX: the blocks of a cluster, and the bytes of dynamic shared memory.
  std::vector<int64_t> clusterSize;
  std::optional<int64_t> dynamicSharedBytes;
  /// For PTX: the known launches. The options above override what they say.
  std::vector<KernelLaunch> launches;
  /// For PTX: the names that `arguments` can use.
  std::vector<NamedField> fields;
};

/// Counts the shared-memory wavefronts of every kernel in `module`, which is
/// not changed. Errors go to its context as diagnostics.
FailureOr<ConflictReport> analyzeConflicts(ModuleOp module,
                                           const ConflictOptions &options = {});

/// Whether `text` starts as PTX does.
bool isPtx(StringRef text);

/// Counts the wavefronts of the kernels in `ptx`. Errors go to `context` as
/// diagnostics, and the report's locations live in it. Kernels are counted in
/// parallel if it has threads.
FailureOr<ConflictReport>
analyzePtxConflicts(llvm::MemoryBufferRef ptx, MLIRContext *context,
                    const ConflictOptions &options = {});

/// Emits an error if kernels of `report` use shared memory, but the block of
/// none of those is known.
LogicalResult checkAnyCounted(const ConflictReport &report);

} // namespace mlir::swz

#endif // SWZ_CONFLICTS_REPORT_H
