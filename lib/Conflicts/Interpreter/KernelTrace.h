//===- KernelTrace.h - The shared-memory requests of one block --*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_INTERPRETER_KERNELTRACE_H
#define SWZ_LIB_CONFLICTS_INTERPRETER_KERNELTRACE_H

#include "Analysis/AccessPlanner.h"
#include "Conflicts/Interpreter/Doubt.h"
#include "Conflicts/Interpreter/Sites.h"
#include "Conflicts/Interpreter/WarpValues.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::swz {

/// One instruction, with one set of addresses.
struct TracedRequest {
  Value root;
  /// Offsets in logical bytes from the start of `root`.
  WarpRequest logical;
  /// Offsets in bytes from the start of the allocation, as the banks see them.
  WarpRequest physical;
  /// How often the block makes this request.
  double weight;
};

struct AccessTrace {
  /// The first of its worst doubts.
  Doubt doubt;
  bool dependsOnSample = false;
  /// A lane whose address is not aligned as it must be, or empty. Such requests
  /// are left out.
  std::string misalignment;
  /// Whether that is so for every sample.
  bool isMisaligned = false;
  std::vector<TracedRequest> requests;
  /// The width in bytes to which the back end can merge this access with its
  /// neighbours, every time that it runs.
  int64_t mergedBytes = kMaxAccessBytes;

  void add(const Doubt &other) {
    dependsOnSample |= other.isFromSample;
    if (other.certainty > doubt.certainty)
      doubt = other;
  }
};

/// Every use of shared memory that a kernel can reach, in program order.
using KernelTrace = llvm::MapVector<Site, AccessTrace>;

/// Runs one block of `launch` warp by warp, on addresses alone. Compound ops
/// must have been expanded. The work is bounded: long loops are sampled.
llvm::Expected<KernelTrace> traceKernel(const Launch &launch, Dim3 block,
                                        AccessPlanner &planner,
                                        const BankModel &model);

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_INTERPRETER_KERNELTRACE_H
