//===- Tracer.h - Running a block's control flow ----------------*- C++ -*-===//

#ifndef SWZ_LIB_ANALYSIS_TRACER_H
#define SWZ_LIB_ANALYSIS_TRACER_H

#include "Analysis/Recorder.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::swz {

/// Runs each warp of one block under one sample. A loop runs at most `maxTrips`
/// times, and all warps together at most `budget` ops.
class Tracer {
public:
  Tracer(const Launch &launch, Dim3 block, Sample sample,
         AccessPlanner &planner, int64_t maxTrips, int64_t budget)
      : launch(launch), block(block), planner(planner),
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
      if (!mask)
        values = more;
      else
        for (auto [value, next] : llvm::zip(values, more))
          value.blend(next, lanes);
      mask |= lanes;
    }
  };

  static constexpr StringLiteral kLongLoop = "a long loop was sampled";
  static constexpr StringLiteral kUnknownTrips = "a trip count is not constant";
  static constexpr StringLiteral kUnknownBranch =
      "a condition depends on a block id, an argument or data";

  ArrayRef<OpOperand *> getAccesses(Operation *op);
  void degrade(Operation *op, StringRef reason,
               Certainty certainty = Certainty::Sampled);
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
  void runCall(func::CallOp call, uint32_t mask);
  void runWhile(scf::WhileOp loop, uint32_t mask);
  void runLoop(Operation *loop, uint32_t mask);
  void runCounters(Operation *loop, ArrayRef<Counter> counters, Values &carried,
                   uint32_t mask);
  Values runBlocks(Region &region, uint32_t mask);
  SmallVector<uint32_t> splitLanes(Operation *branch, uint32_t mask,
                                   Certainty &certainty);

  const Launch &launch;
  Dim3 block;
  AccessPlanner &planner;
  WarpValues values;
  Recorder recorder;
  int64_t maxTrips, budget;
  /// How many executions the current one stands for.
  double weight = 1;
  SymbolTableCollection symbols;
  std::map<Operation *, SmallVector<OpOperand *, 0>> accesses;
  DenseMap<Operation *, bool> varying;
  DenseSet<std::pair<Operation *, const char *>> degraded;
  DenseSet<Operation *> activeCalls;
};

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_TRACER_H
