//===- Inventory.cpp - A module's kernels and buffers as they are ---------===//

#include "AutoLayout/Inventory.h"

#include "Analysis/BufferNames.h"
#include "AutoLayout/Candidates.h"
#include "AutoLayout/KernelWork.h"
#include "IR/MemRefs.h"

namespace mlir::swz {

/// The kernels of `traced`, without the arithmetic of their layouts.
static std::vector<KernelCost> countKernels(TracedModule &traced,
                                            const BufferAnalysis &original) {
  DenseMap<Operation *, SharedMemoryBudget> budgets;
  for (auto [launch, budget] :
       llvm::zip(original.getLaunches(), findBudgets(original)))
    budgets[launch.kernel] = budget;
  std::vector<KernelCost> kernels;
  for (const TracedKernel &kernel : traced.getKernels()) {
    Work work = countKernelWork(kernel, traced);
    for (const auto &[site, access] : kernel.trace.accesses)
      for (const TracedRequest &request : access.requests) {
        work.wavefronts += request.weight * request.cost.wavefronts;
        work.instructions += request.weight;
        work.requests += request.weight;
      }
    kernels.push_back(
        {work, llvm::product_of(kernel.launch.block.value_or(Dim3{1, 1, 1})),

         budgets.lookup(
             TracedModule::getOriginal(kernel.launch.kernel->getLoc()))});
  }
  return kernels;
}

/// Why no kernel accesses `choice` in a way that could be counted.
static std::string explainNoRequests(const LayoutChoice &choice,
                                     TracedModule &traced) {
  if (traced.getKernels().empty())
    return "there is no kernel; map the loops to threads, and give the "
           "function gpu.known_block_size";
  return choice.uncounted.empty()
             ? "no kernel reaches an access to it; if one should, state the "
               "kernel's grid and bound its arguments"
             : "none of its accesses can be counted: " + choice.uncounted +
                   "; set its layout by hand";
}

static void addBuffers(std::vector<LayoutChoice> &choices,
                       const ChoiceOptions &options,
                       const BufferAnalysis &buffers, TracedModule &traced) {
  DenseMap<Operation *, size_t> numbers;
  for (auto [number, kernel] : llvm::enumerate(traced.getKernels()))
    numbers[TracedModule::getOriginal(kernel.launch.kernel->getLoc())] = number;
  for (const Candidate &candidate : findCandidates(buffers)) {
    Value first = candidate.roots.front();
    LayoutChoice &choice = choices.emplace_back(LayoutChoice{
        first.getLoc(), getBufferName(first, buffers), candidate.roots});
    choice.obstacle = candidate.obstacle;
    choice.isAdvised = options.advises && candidate.isAdvisable;
    choice.isWanted =
        options.buffers.empty() || llvm::any_of(choice.roots, [&](Value root) {
          return llvm::is_contained(options.buffers,
                                    getBufferName(root, buffers));
        });
    // Advice for an argument or a view leaves its bytes to the author.
    choice.allocations = std::max<int64_t>(
        countAllocations(choice.roots, buffers), choice.isAdvised);
    SetVector<size_t> holders;
    for (Value root : choice.roots) {
      if (Value copy = traced.getCopy(root))
        choice.tracedRoots.push_back(copy);
      Operation *kernel = buffers.getKernel(root);
      if (!kernel)
        holders.insert_range(llvm::seq(traced.getKernels().size()));
      if (auto own = numbers.find(kernel); own != numbers.end()) {
        holders.insert(own->second);
        if (choice.obstacle.empty())
          choice.obstacle = traced.getKernels()[own->second].problem;
      }
    }
    choice.holders = holders.takeVector();
  }
}

/// Gives `choice` the layout that it has as its first option, if it has
/// requests and a static layout. Adds the arithmetic of that layout to
/// `kernels`.
static void countAsItIs(LayoutChoice &choice, TracedModule &traced,
                        const BufferTrace &buffer,
                        MutableArrayRef<KernelCost> kernels) {
  findLimits(choice, traced, buffer);
  if (buffer.uses.empty() && choice.obstacle.empty())
    choice.obstacle = explainNoRequests(choice, traced);
  auto type = dyn_cast<MemRefType>(choice.roots.front().getType());
  if (buffer.uses.empty() || !describeUnsearchable(type).empty())
    return;
  choice.elementBytes = getElementBytes(type.getElementType());
  Layout layout = llvm::cantFail(getLayout(type));
  choice.options = {measureOption(choice, layout, traced, buffer)};

  llvm::MapVector<size_t, double> requests;
  double all = 0;
  for (const BufferTrace::Use &use : buffer.uses)
    for (const TracedRequest *request : use.requests) {
      requests[use.kernel - traced.getKernels().data()] += request->weight;
      all += request->weight;
    }
  Work arithmetic = choice.options.front().work - buffer.countCopies();
  arithmetic.wavefronts = arithmetic.requests = arithmetic.liveWords = 0;
  arithmetic.instructions -= all;
  choice.addressInstructions = arithmetic.instructions;
  for (auto [kernel, own] : requests) {
    choice.kernels.emplace_back(kernel, own / all);
    kernels[kernel].work += arithmetic * (own / all);
  }
}

Inventory takeInventory(Operation *top, TracedModule &traced,
                        const BufferTraces &traces,
                        const ChoiceOptions &options) {
  Inventory inventory;
  BufferAnalysis buffers(top);
  addBuffers(inventory.choices, options, buffers, traced);
  inventory.kernels = countKernels(traced, buffers);
  for (LayoutChoice &choice : inventory.choices) {
    countAsItIs(choice, traced, traces.get(choice.tracedRoots),
                inventory.kernels);
    // Only a conflict is worth a change that the author has to make by hand.
    bool hasConflict =
        !choice.options.empty() &&
        choice.options.front().work.wavefronts > choice.options.front().ideal;
    choice.isWanted &= !choice.isAdvised || hasConflict;
  }
  return inventory;
}

} // namespace mlir::swz
