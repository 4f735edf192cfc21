//===- Verify.cpp - swz verify --------------------------------------------===//
//
// Each kernel runs twice on the same data: as the flags compile it, and through
// a lowering that merges nothing and analyses no index. The two must write the
// same bytes.
//
//===----------------------------------------------------------------------===//

#include "Verify.h"

#include "Comparison.h"
#include "DataSets.h"
#include "llvm/ADT/SetOperations.h"

#include <set>

namespace mlir::swz {

using llvm::Error;
using llvm::Expected;

namespace {

/// A file's kernels as the flags compile them, and the reference for them.
struct Programs {
  std::unique_ptr<Device> device;
  CompiledModule compiled, reference;
  MathMode math;
};

/// One kernel as the flags compile it, and its reference.
struct Pair {
  Device *device;
  Runnable compiled, reference;
};

/// Each set of random data runs on half of the sample of blocks.
enum class Half { Both, First, Second };

class Verifier {
public:
  Verifier(ModuleOp module, const VerifyOptions &options, raw_ostream &results,
           raw_ostream &diagnostics)
      : module(module), other(options.against), options(options),
        results(results), diagnostics(diagnostics) {}
  Error run();

private:
  Expected<Programs> compileFor(std::unique_ptr<Device> device);
  Expected<Pair> load(const Programs &programs, StringRef name);
  Expected<Pair> loadOnGpu(StringRef name);
  Error verifyKernel(StringRef name);
  Error compare(Pair &pair, Pair *probe);
  void chooseBlocks(Pair &pair, Half half) const;
  Expected<bool> compareOnce(const Pair &pair, const Pair *probe,
                             ArrayRef<Binding> bindings);

  ModuleOp module, other;
  const VerifyOptions &options;
  raw_ostream &results, &diagnostics;
  std::optional<Programs> cpu, gpu;
  /// For the current kernel: why its reference last failed, whether the
  /// reference has changed any element, and which blocks were compared if not
  /// all.
  std::string fault;
  bool hasChanged = false;
  std::set<std::array<int64_t, 3>> sampled;
};

} // namespace

Expected<Programs> Verifier::compileFor(std::unique_ptr<Device> device) {
  CompileOptions how = options.getCompileOptions(*device);
  // Unmerged code is needed only to find races. Unless another file is the
  // reference, the plain lowering already makes every access.
  how.keepsUnmerged &= static_cast<bool>(other);
  std::optional<CompiledModule> compiled = compile(module, how);
  if (!compiled)
    return reported();
  how.autoSwizzle = false;
  how.layouts.clear();
  how.lowering = Lowering::Plain;
  std::optional<CompiledModule> reference =
      compile(other ? other : module, how);
  if (!reference)
    return reported();
  return Programs{std::move(device), std::move(*compiled),
                  std::move(*reference), how.math};
}

static bool haveSameType(const KernelArgument &a, const KernelArgument &b) {
  return std::tie(a.kind, a.type, a.shape, a.strides, a.offset, a.dim) ==
         std::tie(b.kind, b.type, b.shape, b.strides, b.offset, b.dim);
}

Expected<Pair> Verifier::load(const Programs &programs, StringRef name) {
  Pair pair{programs.device.get()};
  ArrayRef<KernelInfo> references = programs.reference.manifest.kernels;
  if (references.size() != 1 &&
      llvm::none_of(references, [&](const KernelInfo &kernel) {
        return kernel.name == name;
      }))
    return fail("'{0}' has no kernel @{1}", options.againstName, name);
  for (auto [code, runnable] :
       {std::pair{&programs.compiled, &pair.compiled},
        std::pair{&programs.reference, &pair.reference}}) {
    // Two files of one kernel each need not agree on its name.
    StringRef own = code->manifest.kernels.size() == 1 ? "" : name;
    if (Error error = pair.device->load(*code, own).moveInto(runnable->kernel))
      return error;
    if (Error error = options.launch.getInvocation(runnable->kernel->getInfo())
                          .moveInto(runnable->invocation))
      return error;
  }
  if (!llvm::equal(pair.compiled.kernel->getInfo().arguments,
                   pair.reference.kernel->getInfo().arguments, haveSameType))
    return fail("the arguments of @{0} have other types in '{1}'", name,
                options.againstName);
  return pair;
}

/// Limits `pair` to the sample of blocks, or to its first or its second half.
void Verifier::chooseBlocks(Pair &pair, Half half) const {
  for (Runnable *runnable : {&pair.compiled, &pair.reference}) {
    Invocation &launch = runnable->invocation;
    if (!launch.grid)
      continue;
    // Samples of different grids cover different parts of the arrays.
    if (pair.compiled.invocation.grid != pair.reference.invocation.grid &&
        options.device != DeviceChoice::Cuda)
      continue;
    auto sample = sampleBlocks(*launch.grid, options.blocks, options.seed);
    size_t middle = llvm::divideCeil(sample.size(), 2);
    if (half == Half::First)
      sample.resize(middle);
    else if (half == Half::Second && sample.size() > 1)
      sample.erase(sample.begin(), sample.begin() + middle);
    launch.onlyBlocks = std::move(sample);
  }
}

/// Compares the kernels on one set of arguments. The result is false if the
/// reference cannot run on them, which `probe` finds out first if there is one.
Expected<bool> Verifier::compareOnce(const Pair &pair, const Pair *probe,
                                     ArrayRef<Binding> bindings) {
  const Pair &first = probe ? *probe : pair;
  Expected<Results> expected =
      runOnCopies(*first.device, first.reference, bindings);
  if (!expected) {
    if (!expected.errorIsA<KernelError>())
      return expected.takeError();
    fault = llvm::toString(expected.takeError());
    return false;
  }
  if (probe)
    expected = runOnCopies(*pair.device, pair.reference, bindings);
  if (!expected)
    return expected.takeError();
  Expected<Results> actual = runOnCopies(*pair.device, pair.compiled, bindings);
  if (!actual)
    return actual.takeError();

  const KernelInfo &info = pair.compiled.kernel->getInfo();
  Comparison comparison = compareResults(info, bindings, *actual, *expected);
  hasChanged |= comparison.hasChanged;
  llvm::set_union(sampled, pair.compiled.invocation.onlyBlocks);
  if (comparison.difference.empty())
    return true;
  Expected<Results> again = runOnCopies(*pair.device, pair.reference, bindings);
  if (!again)
    return again.takeError();
  if (std::string change =
          compareResults(info, bindings, *again, *expected).difference;
      !change.empty())
    return fail(
        "the results of @{0} change from run to run, so they cannot be "
        "compared: {1}; it has a race, reads what it has not written, or "
        "adds floats in no fixed order",
        info.name, change);
  return fail("@{0} differs from {1}: {2}", info.name,
              other ? "'" + options.againstName + "'" : "its plain lowering",
              comparison.difference);
}

/// Compares on the given files, or else on wide and on narrow random data.
Error Verifier::compare(Pair &pair, Pair *probe) {
  const KernelInfo &info = pair.compiled.kernel->getInfo();
  auto attempt =
      [&](Expected<std::vector<Binding>> bindings) -> Expected<bool> {
    if (!bindings)
      return bindings.takeError();
    return compareOnce(pair, probe, *bindings);
  };
  Pair *onCpu = pair.device == cpu->device.get() ? &pair : probe;
  bool hasRun = false;
  if (options.bind) {
    if (onCpu)
      chooseBlocks(*onCpu, Half::Both);
    if (Error error = attempt(options.bind(info)).moveInto(hasRun))
      return error;
  } else {
    auto inEither = [&](bool (*test)(ModuleOp)) {
      return test(module) || (other && test(other));
    };
    DataLimits limits{onCpu != nullptr, inEither(mayLoopOnData),
                      cpu->math != MathMode::Exact ||
                          inEither(hasFloatAtomics)};
    // Bound the iterations, since some loops never end on some data.
    constexpr uint64_t kMaxIterations = 1 << 24;
    if (onCpu && limits.mayLoopOnData) {
      onCpu->reference.invocation.maxIterations = kMaxIterations;
      onCpu->compiled.invocation.maxIterations = 4 * kMaxIterations;
    }
    for (Half half : {Half::First, Half::Second}) {
      if (onCpu)
        chooseBlocks(*onCpu, half);
      for (const RandomData &data :
           half == Half::First
               ? listWideData(limits, options.seed, options.size)
               : listNarrowData(limits, options.seed, options.size)) {
        Expected<bool> runs =
            attempt(bindRandomly(info, data, options.scalars));
        if (!runs)
          return runs.takeError();
        hasRun |= *runs;
        if (*runs)
          break;
      }
    }
  }
  if (hasRun)
    return Error::success();
  diagnostics << fault << '\n';
  if (!options.bind)
    diagnostics
        << "note: that is the plain lowering on random data; if the kernel "
           "needs particular data, give it with --in and --scalar\n";
  return reported();
}

/// Fails if the two kernels have different grids that are too large to run in
/// full. The CPU takes minutes over all the blocks of a large grid.
static Error checkGrids(const Pair &pair) {
  constexpr int64_t kMaxBlocks = 256;
  auto own = pair.compiled.invocation.grid,
       other = pair.reference.invocation.grid;
  if (!own || !other || own == other ||
      std::max(llvm::product_of(*own), llvm::product_of(*other)) <= kMaxBlocks)
    return Error::success();
  return fail("the grids differ, {0:$[x]} and {1:$[x]}, so a sample of blocks "
              "cannot be compared; run them all "
              "with --device=cuda, or slowly with --blocks=0",
              llvm::iterator_range(*own), llvm::iterator_range(*other));
}

Expected<Pair> Verifier::loadOnGpu(StringRef name) {
  if (!gpu) {
    Expected<std::unique_ptr<Device>> device = Device::openCuda();
    if (!device)
      return device.takeError();
    if (Error error = compileFor(std::move(*device)).moveInto(gpu))
      return error;
  }
  return load(*gpu, name);
}

Error Verifier::verifyKernel(StringRef name) {
  std::optional<Pair> onCpu, onGpu;
  std::string lack;
  if (Error error = load(*cpu, name).moveInto(onCpu)) {
    // A `KernelError` here means that the CPU device cannot run one of the ops.
    // A GPU may still be able to.
    if (!error.isA<KernelError>() || options.device == DeviceChoice::Cpu)
      return error;
    lack = llvm::toString(std::move(error)) + '\n';
  }
  if (!onCpu || options.device == DeviceChoice::Cuda) {
    if (Error error = loadOnGpu(name).moveInto(onGpu)) {
      diagnostics << lack;
      return error;
    }
  } else if (Error error =
                 options.blocks ? checkGrids(*onCpu) : Error::success()) {
    return error;
  }

  hasChanged = false;
  sampled.clear();
  Pair &pair = onGpu ? *onGpu : *onCpu;
  if (Error error = compare(pair, onGpu && onCpu ? &*onCpu : nullptr))
    return error;
  if (!hasChanged)
    return fail("@{0} changed no element that could be compared; give it other "
                "arguments, or more blocks with --blocks",
                name);
  const Invocation &launch = pair.compiled.invocation;
  std::string sample = "all blocks";
  if (!sampled.empty())
    sample = llvm::formatv("{0} of {1} blocks", sampled.size(),
                           llvm::product_of(*launch.grid));
  results << llvm::formatv("@{0} agrees with {1}: {2} on {3}\n", name,
                           other ? "'" + options.againstName + "'"
                                 : "its plain lowering",
                           sample, pair.device->getName());
  results.flush();
  return Error::success();
}

Error Verifier::run() {
  if (Error error =
          compileFor(Device::openCpu({!options.allowsRaces})).moveInto(cpu))
    return error;
  ArrayRef<KernelInfo> kernels = cpu->compiled.manifest.kernels;
  if (kernels.empty() || !options.launch.kernel.empty() || options.bind ||
      !options.scalars.empty()) {
    Expected<const KernelInfo &> chosen =
        options.launch.findKernel(cpu->compiled.manifest);
    if (!chosen)
      return chosen.takeError();
    kernels = *chosen;
  }
  for (const KernelInfo &kernel : kernels)
    if (Error error = verifyKernel(kernel.name))
      return printLocated(std::move(error), diagnostics);
  return Error::success();
}

Error verifyKernels(ModuleOp module, const VerifyOptions &options,
                    raw_ostream &results, raw_ostream &diagnostics) {
  return Verifier(module, options, results, diagnostics).run();
}

Error verifyFile(Command &command) {
  VerifyOptions options;
  auto &input = command.addInput();
  RunFlags flags(command,
                 "The CPU, or the GPU for what the CPU cannot run (default)");
  auto &against = command.add<std::string>(
      "against", "file",
      "Compare with the plain lowering of this file's kernel");
  auto &blocks = command.add<unsigned>(
      "blocks", "n",
      "On the CPU: how many blocks to run, or 0 for all (default: 3)",
      cl::init(options.blocks));
  auto &seed = command.add<unsigned>("seed", "n",
                                     "Picks the random data and the blocks");
  auto &size = command.add<unsigned>("size", "n",
                                     "Each dynamic extent, and each integer "
                                     "argument that is not given (default: 75)",
                                     cl::init(options.size));
  if (Error error = command.parse())
    return error;

  OwningOpRef<ModuleOp> module, other;
  if (Error error = command.readModule(input).moveInto(module))
    return error;
  if (against.getNumOccurrences())
    if (Error error = command.readModule(against).moveInto(other))
      return error;
  if (Error error = flags.get().moveInto(static_cast<RunOptions &>(options)))
    return error;
  options.against = other.get();
  options.againstName = against;
  options.blocks = blocks;
  options.seed = seed;
  options.size = size;
  options.scalars = flags.bindings.getScalars();
  if (flags.bindings.hasFiles())
    options.bind = [&](const KernelInfo &info) {
      return flags.bindings.bind(info);
    };
  return verifyKernels(*module, options, llvm::outs(), llvm::errs());
}

} // namespace mlir::swz
