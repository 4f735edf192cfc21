//===- Sinking.cpp - Loads that only some lanes need ----------------------===//
//
// `ptxas` may move a load down to where its value is used. If that is under a
// condition, fewer lanes make the load:
//
//     ld.shared.b32 %r1, [%r2];                @!%p exit;
//     @%p st.global.b32 [%rd1], %r1;     =>    ld.shared.b32 %r1, [%r2];
//     ret;                                     st.global.b32 [%rd1], %r1;
//
//===----------------------------------------------------------------------===//

#include "Conflicts/Import/FlatKernel.h"

#include "llvm/ADT/DenseSet.h"

namespace mlir::swz::ptx {

static bool isLoad(const Step &step) {
  return step.role == Role::Memory && step.getOpcode().name == "ld";
}

/// Whether `step` only computes its results, each lane by itself.
static bool isPure(const Step &step) {
  return isLoad(step) || step.role == Role::Dead ||
         ((step.role == Role::Arithmetic || step.getOpcode().isPure) &&
          !step.getOpcode().has("sync") && !step.results.empty());
}

/// Marks the loads in the block `steps` whose values that block uses only under
/// a condition.
static void markLoads(MutableArrayRef<Step> steps,
                      ArrayRef<unsigned> timesWritten) {
  DenseSet<unsigned> needed;
  for (Step &step : llvm::reverse(steps)) {
    // No load moves past these.
    if (step.role == Role::Fence || step.getOpcode().callsSubroutine() ||
        (!isPure(step) && step.getOpcode().space == Space::Shared))
      return;
    bool stays = isPure(step) ? llvm::any_of(step.results,
                                             [&](unsigned result) {
                                               return needed.contains(result) ||
                                                      timesWritten[result] > 1;
                                             })
                              : !step.guard;
    if (stays)
      needed.insert_range(step.inputs);
    if (step.guard)
      needed.insert(*step.guard);
    step.maySink = isLoad(step) && !stays && !step.guard;
  }
}

/// Handles a kernel that ends in a guarded store. `ptxas` lets the lanes whose
/// guard is false exit early, so a load that only the store uses gets the same
/// guard.
static void guardLoad(MutableArrayRef<Step> steps,
                      ArrayRef<unsigned> timesRead) {
  while (!steps.empty() && steps.back().role == Role::Jump &&
         !steps.back().guard)
    steps = steps.drop_back();
  if (steps.empty() || !steps.back().guard || steps.back().role != Role::Memory)
    return;
  Step &store = steps.back();
  Step *load = llvm::find_if(steps, [&](const Step &step) {
    return step.maySink &&
           step.getOpcode().getType().bits ==
               store.getOpcode().getType().bits &&
           llvm::all_of(step.results, [&](unsigned result) {
             return timesRead[result] == 1 &&
                    llvm::is_contained(store.inputs, result);
           });
  });
  if (load == steps.end())
    return;
  load->guard = store.guard;
  load->isGuardNegated = store.isGuardNegated;
  std::rotate(load, load + 1, &store);
}

/// Marks the loads in the block `steps` whose only use is as one side of a
/// `selp`. `ptxas` may put such a load under the condition, unless the other
/// side is a constant.
static void markSelected(MutableArrayRef<Step> steps,
                         ArrayRef<unsigned> timesRead) {
  DenseMap<unsigned, Step *> loads;
  for (Step &step : steps) {
    if (isLoad(step) && step.results.size() == 1 &&
        timesRead[step.results.front()] == 1 &&
        !step.getOpcode().has("volatile"))
      loads[step.results.front()] = &step;
    if (step.getOpcode().name == "selp" && step.inputs.size() == 3)
      for (unsigned input : step.inputs)
        if (Step *load = loads.lookup(input))
          load->maySink = true;
  }
}

void sinkLoads(FlatKernel &kernel) {
  std::vector<unsigned> timesWritten(kernel.registerBits.size());
  std::vector<unsigned> timesRead(timesWritten);
  for (const Step &step : kernel.steps) {
    for (unsigned result : step.results)
      ++timesWritten[result];
    for (unsigned input : step.inputs)
      ++timesRead[input];
  }
  for (const BasicBlock &block : kernel.blocks) {
    auto steps = MutableArrayRef(kernel.steps)
                     .slice(block.begin, block.end - block.begin);
    markLoads(steps, timesWritten);
    if (block.successors.size() == 1 &&
        kernel.blocks[block.successors.front()].begin + 1 >=
            kernel.steps.size())
      guardLoad(steps, timesRead);
    markSelected(steps, timesRead);
  }
}

} // namespace mlir::swz::ptx
