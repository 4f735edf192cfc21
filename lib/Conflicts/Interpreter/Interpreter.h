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
// wavefronts. A pointer is a number like any other.
//
// Each value also says how far it can be trusted. What only a launch knows,
// such as a block id, is taken from a `Sample`, and all that is computed from
// it is sampled. What is loaded is random, and a branch on it is taken both
// ways. A site is an op that may touch shared memory. Its count is exact only
// if its address and the control flow around it are; otherwise an
// `InexactReason` says why.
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

#include "Conflicts/Interpreter/BlockOrder.h"
#include "Conflicts/Interpreter/PrivateArrays.h"
#include "Conflicts/Interpreter/Recorder.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::swz {

/// What all samples of one kernel share.
struct KernelFacts {
  KernelFacts(const Launch &launch, ArrayRef<ArgumentValue> arguments,
              SiteModels &models, const BankModel &banks)
      : launch(launch), block(launch.block.value_or(Dim3{})),
        arguments(arguments), models(models), banks(banks),
        sites(launch.kernel, models.getPlanner().getBuffers()),
        arrays(launch.kernel) {}

  const Launch &launch;
  Dim3 block;
  ArrayRef<ArgumentValue> arguments;
  SiteModels &models;
  const BankModel &banks;
  SiteFinder sites;
  SharedArrays arrays;
  DenseMap<Region *, std::unique_ptr<BlockOrder>> orders;
};

/// Runs each warp of one block under one sample. A loop runs at most
/// `maxIterations` times, and all warps together at most `budget` ops.
class Interpreter {
public:
  Interpreter(KernelFacts &facts, Sample sample, int64_t maxIterations,
              int64_t budget)
      : facts(facts), sites(facts.sites),
        values(facts.launch, facts.block, sample, facts.arrays),
        recorder(trace, values, facts.models, facts.arrays, facts.banks),
        maxIterations(maxIterations), budget(budget), allowed(budget) {}

  /// Returns false if the budget ran out.
  bool run();

  KernelTrace trace;
  bool usesArgument() const { return values.usesArgument(); }
  /// Whether a loop was cut short because the budget ran low.
  bool wasHurried = false;
  int64_t getWork() const { return allowed - budget; }

private:
  using Values = SmallVector<WarpValue, 2>;
  class BlockRun;

  /// The iterations that a loop is given if its bounds come from data.
  static constexpr int64_t kUnknownIterations = 8;

  /// A loop's induction variable in each lane: `iterations` values from
  /// `start`, `step` apart.
  struct Induction {
    Value value;
    Lanes start, step, iterations;
  };

  /// Values that lanes deliver separately, each group under its own mask.
  struct Merge {
    uint32_t mask = 0;
    Values values;
    /// Whether different lanes came at different times.
    bool hasRejoined = false;

    void add(const Values &more, uint32_t lanes) {
      hasRejoined |= mask && mask != lanes;
      if (!(mask & ~lanes))
        values = more;
      else
        for (auto [value, next] : llvm::zip(values, more))
          value.blend(next, lanes);
      mask |= lanes;
    }
  };

  /// Marks every site in an op or a block as inexact, for this `reason`.
  void degrade(Operation *op, const InexactReason &reason);
  void degrade(Block *block, const InexactReason &reason);
  void deliver(Merge &merge, Values more, uint32_t lanes, Trust trust);
  void degradeLikeSides(Operation *branch);
  void degradeSkippedCopies(Block *block);
  Values get(ValueRange range);
  void set(ValueRange range, Values results, Trust atBest = Trust::Exact);
  bool dependsOnIteration(Operation *loop);

  void runOp(Operation *op, uint32_t mask);
  void runBody(Block &body, uint32_t mask);
  Values runRegion(Region &region, uint32_t mask);
  void runBranches(Operation *op, Trust trust, ArrayRef<uint32_t> masks);
  void runSwitch(scf::IndexSwitchOp op, uint32_t mask);
  void runAffineIf(affine::AffineIfOp op, uint32_t mask);
  void runCall(CallOpInterface call, FunctionOpInterface callee, uint32_t mask);
  void runWhile(scf::WhileOp loop, uint32_t mask);
  void runLoop(Operation *loop, uint32_t mask);
  void runLoopNest(Operation *loop, ArrayRef<Induction> inductions,
                   Values &carried, uint32_t mask);
  Values runBlocks(Region &region, uint32_t mask);

  KernelFacts &facts;
  SiteFinder &sites;
  WarpValues values;
  Recorder recorder;
  PrivateArrays privateArrays{facts.launch.kernel};
  int64_t maxIterations, budget, allowed;
  /// Once the budget is down to this, the warp cuts unstructured loops short.
  int64_t floor = 0;
  /// The lanes that the warp has.
  uint32_t warpLanes = 0;
  /// How many executions the current one stands for.
  double weight = 1;
  DenseMap<Operation *, bool> varying;
  DenseSet<std::pair<const void *, const char *>> degraded;
  DenseSet<Block *> degradedBranches, degradedJoins, partialJoins;
  DenseSet<Operation *> activeCalls;
};

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_INTERPRETER_INTERPRETER_H
