//===- Report.cpp - The report on a module or on PTX ----------------------===//

#include "AutoLayout/Report.h"

#include "Analysis/Effects.h"
#include "Analysis/Legality.h"
#include "Analysis/SharedArrays.h"
#include "AutoLayout/Advice.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "mlir/IR/Threading.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <set>

namespace mlir::swz {

static llvm::Error checkOptions(const ConflictOptions &options) {
  if (options.gridSize.size() > 3 ||
      llvm::any_of(options.gridSize,
                   [](int64_t size) { return size < 1 || size > INT32_MAX; }))
    return fail("a grid has 1 to 2^31 - 1 blocks in each of x, y and z");
  std::set<std::pair<unsigned, int64_t>> seen;
  for (const ArgumentValue &given : options.arguments)
    if (!seen.insert({given.index, given.offset}).second)
      return fail("parameter {0} is given twice", given.index);
  return llvm::joinErrors(Arch::get(options.arch).takeError(),
                          options.model.verify());
}

/// Checks that `options` name a kernel among `all`, and its parameters.
static llvm::Error checkChoice(ArrayRef<Launch> all,
                               const ConflictOptions &options) {
  SmallVector<Launch> chosen;
  llvm::copy_if(all, std::back_inserter(chosen), [&](const Launch &launch) {
    return options.kernel.empty() || launch.name == options.kernel;
  });
  if (chosen.empty())
    return all.empty() || options.isOneOfSeveral
               ? llvm::Error::success()
               : failToFindKernel(
                     options.kernel,
                     llvm::map_to_vector(all, [](const Launch &launch) {
                       return launch.name;
                     }));
  for (const ArgumentValue &given : options.arguments)
    if (given.offset || llvm::none_of(chosen, [&](const Launch &launch) {
          Value parameter = getIntegerParameter(launch.kernel, given.index);
          unsigned bits = parameter ? getIntegerWidth(parameter.getType()) : 0;
          return parameter && (llvm::isIntN(bits, given.value) ||
                               llvm::isUIntN(bits, given.value));
        }))
      return failAt(
          chosen.front().kernel->getLoc(),
          "the kernel has no integer parameter {0} that can hold {1}; "
          "they count from 0",
          given.index, given.value);
  return llvm::Error::success();
}

static std::optional<Location> findUnreached(const BufferAnalysis &buffers) {
  Operation *top = buffers.getTop();
  SymbolTableCollection symbols;
  DenseSet<Operation *> reached;
  for (const Launch &launch : buffers.getLaunches())
    reached.insert_range(getCallTree(launch.kernel, top, symbols));
  // No kernel takes shared memory as an argument, so such a function is dead.
  auto isUnusedHelper = [&](Operation *op) {
    auto function = dyn_cast<FunctionOpInterface>(op);
    return function && function.isPrivate() &&
           llvm::any_of(function.getArgumentTypes(), isInSharedSpace) &&
           SymbolTable::symbolKnownUseEmpty(op, top);
  };
  std::optional<Location> found;
  top->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (reached.contains(op) || isUnusedHelper(op))
      return WalkResult::skip();
    Effects effects = getEffects(op);
    for (Value memory : llvm::concat<Value>(effects.reads, effects.writes))
      if (isInSharedSpace(memory.getType()))
        found = op->getLoc();
    return found ? WalkResult::interrupt() : WalkResult::advance();
  });
  return found;
}

FailureOr<ConflictReport> analyzeConflicts(ModuleOp module,
                                           const ConflictOptions &options) {
  return countConflicts(module, options);
}

FailureOr<ConflictReport> countConflicts(Operation *top,
                                         const ConflictOptions &options) {
  loadCreatedDialects(top->getContext());
  AccessPlanner planner(top);
  if (failed(report(checkOptions(options), top->getLoc())) ||
      failed(report(checkChoice(planner.getBuffers().getLaunches(), options),
                    top->getLoc())) ||
      failed(report(checkLowerable(top, planner), top->getLoc())))
    return failure();
  TracedModule traced(top, options);
  for (const TracedKernel &kernel : traced.getKernels())
    if (!kernel.problem.empty())
      return emitError(TracedModule::getSource(kernel.launch.kernel)->getLoc())
             << kernel.problem;
  ConflictReport result{reportKernels(top, traced, options)};
  if (options.kernel.empty())
    result.unreached = findUnreached(planner.getBuffers());
  return result;
}

static llvm::Expected<KernelReport> reportImported(ImportedKernel kernel,
                                                   ConflictOptions options,
                                                   bool findsSuggestions) {
  std::vector<int64_t> &block = options.blockSize;
  InexactReason reason;
  if (!kernel.requiredBlock.empty()) {
    if (!block.empty() &&
        llvm::expectedToOptional(getBlockSize(block)) !=
            llvm::expectedToOptional(getBlockSize(kernel.requiredBlock)))
      emitWarning(kernel.location) << "the kernel runs only with the block of "
                                      "its .reqntid, so that is used";
    block.assign(kernel.requiredBlock.begin(), kernel.requiredBlock.end());
  } else if (block.empty()) {
    block.assign(kernel.largestBlock.begin(), kernel.largestBlock.end());
    reason = reasons::kGuessedBlock;
  }
  llvm::Expected<Dim3> threads = getBlockSize(block);
  if (!threads)
    return withLocation(threads.takeError(), kernel.location);
  KernelReport result{"", block.empty() ? Dim3{} : *threads};
  if (kernel.module) {
    if (block.empty())
      return failAt(kernel.location,
                    "the block size of '{0}' is unknown, since it has no "
                    ".reqntid; give it as an option, such as --block=32,8",
                    kernel.name);
    options.kernel.clear();
    options.arguments = kernel.arguments;
    TracedModule traced(std::move(kernel.module), options);
    const TracedKernel &only = traced.getKernels().front();
    if (!only.problem.empty())
      return failAt(kernel.location, "{0}", only.problem);
    result = reportKernels(/*top=*/nullptr, traced, options, reason,
                           findsSuggestions)
                 .front();
  }
  result.name = kernel.name;
  result.symbol = kernel.symbol;
  return result;
}

FailureOr<ConflictReport> analyzePtxConflicts(llvm::MemoryBufferRef ptx,
                                              MLIRContext *context,
                                              const ConflictOptions &options) {
  Location nowhere = UnknownLoc::get(context);
  if (failed(report(checkOptions(options), nowhere)))
    return failure();
  llvm::Expected<PtxKernels> kernels = PtxKernels::parse(ptx, context, options);
  if (!kernels)
    return report(kernels.takeError(), nowhere);
  // The search for a better layout takes longer than the count. A library can
  // have thousands of kernels, and its user will name the one that matters.
  constexpr size_t kMaxSearchedKernels = 64;
  ConflictReport result;
  result.kernels.resize(kernels->size());
  if (failed(failableParallelForEachN(
          context, 0, kernels->size(), [&](size_t index) {
            llvm::Expected<ImportedKernel> kernel = kernels->lift(index);
            return report(kernel ? reportImported(std::move(*kernel), options,
                                                  index < kMaxSearchedKernels)
                                       .moveInto(result.kernels[index])
                                 : kernel.takeError(),
                          nowhere);
          })))
    return failure();
  return result;
}

} // namespace mlir::swz
