//===- KernelTrace.h - The shared-memory requests of one block --*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_INTERPRETER_KERNELTRACE_H
#define SWZ_LIB_CONFLICTS_INTERPRETER_KERNELTRACE_H

#include "Conflicts/Interpreter/Sites.h"
#include "Conflicts/Interpreter/WarpValues.h"
#include "Conflicts/SiteModels.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::swz {

/// A memref that views no other, or the global that a pointer leads into.
using Root = llvm::PointerUnion<Value, Operation *>;

/// One instruction, with one set of addresses.
struct TracedRequest {
  /// Null for a pointer that leads to no global.
  Root root;
  /// Offsets in logical bytes from the start of `root`.
  WarpRequest logical;
  /// How often the block makes this request.
  double weight;
  /// For a copy.
  std::shared_ptr<CopySource> source;
  AtomicForm atomicForm = AtomicForm::Serialized;
  /// The cost under the buffer's present layout.
  RequestCost cost;
  bool isFromOtherSample = false;
  /// Whether its lanes conflict as one draw of random data has it.
  bool isRandom = false;

  /// What it would cost with the offsets of `physical`.
  RequestCost getCost(const BankModel &banks,
                      const WarpRequest &physical) const {
    return source ? getCopyCost(banks, physical, *source)
                  : getAtomicCost(banks, physical, atomicForm);
  }
};

struct AccessTrace {
  /// Why the count is inexact: the first of the most serious reasons.
  InexactReason reason;
  bool dependsOnSample = false;
  /// Whether any lane reached the access, and how often it was recorded in
  /// full.
  bool isReached = false;
  int64_t runs = 0;
  /// A lane whose address is not aligned as it must be, or empty. Such requests
  /// are left out.
  std::string misalignment;
  /// Whether the access is misaligned in every sample.
  bool isMisaligned = false;
  std::vector<TracedRequest> requests;
  /// For a matrix with requests: the distance between its rows.
  int64_t pitchBytes = 0;
  /// If the requests come from another sample than the kernel's total does:
  /// that sample's description, and what the access adds to the total.
  std::string otherSample;
  Count share;

  void add(const InexactReason &other) {
    dependsOnSample |= other.isFromSample;
    if (other.certainty > reason.certainty)
      reason = other;
  }
  Count count() const;
};

struct KernelTrace {
  /// Every use of shared memory that the kernel can reach, in program order.
  llvm::MapVector<Site, AccessTrace> accesses;
  /// How often the warps ran each block of code that was interpreted.
  llvm::MapVector<Block *, double> blockRuns;
  /// The block and the arguments that were run, if they matter.
  std::string sample;
  /// Whether the arguments that swz picked skip the loops that hold most of the
  /// accesses.
  bool missesMainLoop = false;
  /// Whether the usual arguments reach every access with no conflict, and this
  /// is the trace of smaller or odd ones.
  bool conflictsOnlyInOddSample = false;
};

/// Runs one block of `launch`, whose size is known, warp by warp, on addresses
/// alone. Compound ops must have been expanded. The work is bounded: long loops
/// are sampled.
llvm::Expected<KernelTrace> traceKernel(const Launch &launch,
                                        ArrayRef<ArgumentValue> arguments,
                                        SiteModels &models,
                                        const BankModel &banks);

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_INTERPRETER_KERNELTRACE_H
