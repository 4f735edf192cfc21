//===- Report.cpp - The report on a module or on PTX ----------------------===//

#include "AutoLayout/Report.h"

#include "Analysis/Effects.h"
#include "Analysis/Legality.h"
#include "Analysis/SharedArrays.h"
#include "AutoLayout/Advice.h"
#include "Conflicts/Import/Launches.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "mlir/IR/Threading.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <map>
#include <set>

namespace mlir::swz {

static llvm::Error checkOptions(const ConflictOptions &options) {
  if (options.gridSize.size() > 3 ||
      llvm::any_of(options.gridSize,
                   [](int64_t size) { return size < 1 || size > INT32_MAX; }))
    return fail("a grid has 1 to 2^31 - 1 blocks in each of x, y and z");
  std::set<std::pair<unsigned, int64_t>> seen;
  for (const ArgumentValue &given : options.arguments)
    if (given.name.empty() && !seen.insert({given.index, given.offset}).second)
      return fail("parameter {0} is given twice", given.index);
  return llvm::joinErrors(Arch::get(options.arch).takeError(),
                          options.model.verify());
}

/// Replaces the name of each argument in `options` by its index. A parameter's
/// name is in its location.
static llvm::Error resolveNames(ArrayRef<Launch> all,
                                ConflictOptions &options) {
  std::map<std::string, unsigned> indices;
  for (const Launch &launch : all)
    if (options.kernel.empty() || launch.name == options.kernel)
      for (BlockArgument value : launch.kernel->getRegion(0).getArguments())
        if (auto name = value.getLoc()->findInstanceOf<NameLoc>();
            name && getIntegerParameter(launch.kernel, value.getArgNumber()))
          indices[name.getName().str()] = value.getArgNumber();
  for (ArgumentValue &given : options.arguments) {
    if (given.name.empty())
      continue;
    auto found = indices.find(given.name);
    if (found == indices.end())
      return fail("{0}", describeUnknownName(
                             given.name, llvm::to_vector_of<std::string>(
                                             llvm::make_first_range(indices))));
    // An index stands for a parameter of every kernel that is counted.
    if (all.size() > 1 && options.kernel.empty())
      return fail("'{0}' is a parameter of one kernel among several; choose "
                  "that kernel with --kernel",
                  given.name);
    given = {found->second, given.value, given.offset};
  }
  return llvm::Error::success();
}

/// The report on a kernel whose block is unknown, for this `reason`.
static KernelReport reportUnknownBlock(Location location,
                                       const std::string &reason) {
  KernelReport result;
  result.count.certainty = Certainty::Unknown;
  result.reason = reason;
  AccessReport &all = result.accesses.emplace_back(
      AccessReport{location, "every access", std::nullopt});
  all.count = result.count;
  all.reason = reason;
  return result;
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
                                         ConflictOptions options) {
  loadCreatedDialects(top->getContext());
  AccessPlanner planner(top);
  if (failed(report(resolveNames(planner.getBuffers().getLaunches(), options),
                    top->getLoc())) ||
      failed(report(checkOptions(options), top->getLoc())) ||
      failed(report(checkChoice(planner.getBuffers().getLaunches(), options),
                    top->getLoc())) ||
      failed(report(checkLowerable(top, planner), top->getLoc())))
    return failure();
  TracedModule traced(top, options);
  auto lacksBlock = [&](const TracedKernel &kernel) {
    return !kernel.launch.block && options.blockSize.empty();
  };
  auto getLocation = [](const TracedKernel &kernel) {
    return TracedModule::getSource(kernel.launch.kernel)->getLoc();
  };
  bool isAnyCounted = !llvm::all_of(traced.getKernels(), lacksBlock);
  for (const TracedKernel &kernel : traced.getKernels())
    if (!kernel.problem.empty() && !(lacksBlock(kernel) && isAnyCounted))
      return emitError(getLocation(kernel)) << kernel.problem;
  ConflictReport result{reportKernels(top, traced, options)};
  for (auto [kernel, own] : llvm::zip(traced.getKernels(), result.kernels))
    if (lacksBlock(kernel)) {
      own = reportUnknownBlock(getLocation(kernel), kernel.problem);
      own.name = kernel.launch.name;
    }
  if (options.kernel.empty())
    result.unreached = findUnreached(planner.getBuffers());
  return result;
}

static llvm::Expected<KernelReport> reportLaunch(const ImportedKernel &kernel,
                                                 const KernelLaunch &launch,
                                                 ConflictOptions options,
                                                 bool findsSuggestions) {
  options.kernel.clear();
  options.blockSize = launch.blockSize;
  options.gridSize = launch.gridSize;
  options.clusterSize = launch.clusterSize;
  options.dynamicSharedBytes = launch.dynamicSharedBytes;
  options.arguments = launch.arguments;
  std::vector<int64_t> &block = options.blockSize;
  InexactReason reason =
      launch.ranOtherCode ? reasons::kOtherCode : InexactReason();
  if (block.empty()) {
    block = guessBlock(kernel);
    reason = reasons::kGuessedBlock;
  }
  llvm::Expected<Dim3> threads = getBlockSize(block);
  if (!threads)
    return withLocation(threads.takeError(), kernel.location);
  KernelReport result{"", block.empty() ? Dim3{} : *threads};
  if (kernel.module && block.empty()) {
    result = reportUnknownBlock(
        kernel.location,
        llvm::formatv("the block size of '{0}' is unknown, since {1}; give it "
                      "as an option, such as --block=32,8, or use swz record",
                      kernel.name,
                      kernel.largestBlock.empty()
                          ? "it has no .reqntid and no constant launch"
                          : "it reads threadIdx.y or threadIdx.z, and "
                            "its bounds do not give the block's shape"));
  } else if (kernel.module) {
    TracedModule traced(OwningOpRef<ModuleOp>(kernel.module.get().clone()),
                        options);
    const TracedKernel &only = traced.getKernels().front();
    if (!only.problem.empty())
      return failAt(kernel.location, "{0}", only.problem);
    result = reportKernels(/*top=*/nullptr, traced, options, reason,
                           findsSuggestions)
                 .front();
  }
  result.name = kernel.name;
  result.symbol = kernel.symbol;
  result.launch = describeLaunch(launch, kernel);
  return result;
}

static bool haveSameCounts(const KernelReport &lhs, const KernelReport &rhs) {
  auto getKey = [](const AccessReport &access) {
    return std::tuple(access.count.wavefronts, access.count.ideal,
                      access.count.certainty, access.isMisaligned);
  };
  return lhs.accesses.size() == rhs.accesses.size() &&
         (lhs.accesses.empty() || lhs.block == rhs.block) &&
         llvm::all_of(llvm::zip(lhs.accesses, rhs.accesses), [&](auto pair) {
           return getKey(std::get<0>(pair)) == getKey(std::get<1>(pair));
         });
}

/// One report for each launch of `kernel` whose counts differ from those of the
/// launches before it.
static llvm::Expected<std::vector<KernelReport>>
reportImported(const ImportedKernel &kernel, const ConflictOptions &options,
               bool findsSuggestions) {
  std::vector<KernelReport> reports;
  SmallVector<int64_t> repeats;
  for (const KernelLaunch &launch : chooseLaunches(kernel, options)) {
    // Most later launches repeat an earlier count, and so need no search.
    llvm::Expected<KernelReport> counted = reportLaunch(
        kernel, launch, options, findsSuggestions && reports.empty());
    if (!counted)
      return counted.takeError();
    auto same = llvm::find_if(reports, [&](const KernelReport &earlier) {
      return haveSameCounts(earlier, *counted);
    });
    if (same != reports.end()) {
      ++repeats[same - reports.begin()];
      continue;
    }
    if (findsSuggestions && !reports.empty() && counted->count.hasConflict())
      if (llvm::Error error =
              reportLaunch(kernel, launch, options, true).moveInto(*counted))
        return error;
    reports.push_back(std::move(*counted));
    repeats.push_back(0);
  }
  for (auto [own, more] : llvm::zip(reports, repeats))
    if (more)
      own.launch += llvm::formatv(", and {0} more with the same counts", more);
  return reports;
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
  std::vector<std::vector<KernelReport>> reports(kernels->size());
  if (failed(failableParallelForEachN(
          context, 0, kernels->size(), [&](size_t index) {
            llvm::Expected<ImportedKernel> kernel = kernels->lift(index);
            return report(kernel ? reportImported(*kernel, options,
                                                  index < kMaxSearchedKernels)
                                       .moveInto(reports[index])
                                 : kernel.takeError(),
                          nowhere);
          })))
    return failure();
  ConflictReport result;
  for (std::vector<KernelReport> &own : reports)
    llvm::move(own, std::back_inserter(result.kernels));
  return result;
}

LogicalResult checkAnyCounted(const ConflictReport &report) {
  const KernelReport *uncounted = nullptr;
  for (const KernelReport &kernel : llvm::reverse(report.kernels)) {
    if (kernel.accesses.empty())
      continue;
    if (kernel.block != Dim3{})
      return success();
    uncounted = &kernel;
  }
  if (!uncounted)
    return success();
  return emitError(uncounted->accesses.front().location) << uncounted->reason;
}

} // namespace mlir::swz
