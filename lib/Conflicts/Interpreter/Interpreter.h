//===- Interpreter.h - Running a block's control flow -----------*- C++ -*-===//
//
// The interpreter runs a kernel as a GPU would, one warp at a time, but
// computes only what addresses are made of: integers, masks and the metadata of
// memrefs. Each value holds a number for every lane, and a mask says which
// lanes are active. For the second warp of a block of 64 threads:
//
//     %t = gpu.thread_id x                 32 33 34 ... 63
//     %r = arith.remui %t, %c4              0  1  2 ...  3
//     %c = arith.cmpi ult, %t, %c40         true in lanes 0-7
//     scf.if %c {                           mask 0x000000ff
//       memref.load %tile[%r, %c0]          bytes 0 128 256 384 0 128 256 384
//     }
//
// The load becomes one request of 8 lanes, which the bank model prices at 4
// wavefronts. Nothing is ever loaded, so a loaded value is unknown.
//
// Each value also says how far it can be trusted. What only a launch knows,
// such as a block id, is taken from a `Sample`, and all that is computed from
// it is sampled. A branch on an unknown value is taken both ways. A site
// inherits the doubts of its address and of the control flow around it, and is
// exact only if there are none.
//
//     Sites        which ops may touch shared memory
//     WarpValues   ops without regions
//     Interpreter  branches and calls; Loops.cpp and Blocks.cpp have the rest
//     Recorder     from an executed access to requests
//     Sampling     repeats the run for several samples, within a budget
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_CONFLICTS_INTERPRETER_INTERPRETER_H
#define SWZ_LIB_CONFLICTS_INTERPRETER_INTERPRETER_H

#include "Conflicts/Interpreter/Recorder.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::swz {

/// Runs each warp of one block under one sample. A loop runs at most `maxTrips`
/// times, and all warps together at most `budget` ops.
class Interpreter {
public:
  Interpreter(const Launch &launch, Dim3 block, Sample sample,
              AccessPlanner &planner, int64_t maxTrips, int64_t budget)
      : launch(launch), block(block),
        sites(launch.kernel, planner.getBuffers()),
        values(launch, block, sample), recorder(trace, values, planner),
        maxTrips(maxTrips), budget(budget) {}

  /// Returns false if the budget ran out.
  bool run();

  KernelTrace trace;
  bool usesSample() const;
  int64_t getBudget() const { return budget; }

private:
  using Values = SmallVector<WarpValue, 2>;

  /// A loop's counter in each lane: `trips` values from `start`, `step` apart.
  struct Counter {
    Value value;
    Lanes start, step, trips;
  };

  /// Values that lanes deliver separately, each group under its own mask.
  struct Merge {
    uint32_t mask = 0;
    Values values;

    void add(const Values &more, uint32_t lanes) {
      if (!(mask & ~lanes))
        values = more;
      else
        for (auto [value, next] : llvm::zip(values, more))
          value.blend(next, lanes);
      mask |= lanes;
    }
  };

  /// Adds `doubt` to every site under `op`.
  void degrade(Operation *op, const Doubt &doubt);
  Values get(ValueRange range);
  void set(ValueRange range, Values results,
           Certainty atBest = Certainty::Exact);
  bool dependsOnIteration(Operation *loop);

  void runOp(Operation *op, uint32_t mask);
  void runBody(Block &body, uint32_t mask);
  Values runRegion(Region &region, uint32_t mask);
  void runBranches(Operation *op, Certainty certainty,
                   ArrayRef<uint32_t> masks);
  void runSwitch(scf::IndexSwitchOp op, uint32_t mask);
  void runAffineIf(affine::AffineIfOp op, uint32_t mask);
  void runCall(CallOpInterface call, FunctionOpInterface callee, uint32_t mask);
  void runWhile(scf::WhileOp loop, uint32_t mask);
  void runLoop(Operation *loop, uint32_t mask);
  void runCounters(Operation *loop, ArrayRef<Counter> counters, Values &carried,
                   uint32_t mask);
  Values runBlocks(Region &region, uint32_t mask);
  SmallVector<uint32_t> splitLanes(Operation *branch, uint32_t mask,
                                   Certainty &certainty);

  const Launch &launch;
  Dim3 block;
  SiteFinder sites;
  WarpValues values;
  Recorder recorder;
  int64_t maxTrips, budget;
  /// How many executions the current one stands for.
  double weight = 1;
  DenseMap<Operation *, bool> varying;
  DenseSet<std::pair<Operation *, const char *>> degraded;
  DenseSet<Operation *> activeCalls;
};

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_INTERPRETER_INTERPRETER_H
