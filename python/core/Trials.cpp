//===- Trials.cpp - Running kernels on copies of a caller's arrays --------===//
//
// Comparing, timing, tuning and verifying all leave the arrays as they are.
//
//===----------------------------------------------------------------------===//

#include "Comparison.h"
#include "Devices.h"
#include "RandomArguments.h"
#include "Tune.h"
#include "Verify.h"

#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/variant.h>

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

namespace {

/// Where a caller's array is. `python/swz/_trials.py` explains the fields.
struct ArraySource {
  std::optional<DeviceHandle> gpu;
  uint64_t address;
  int64_t leadingBytes, bytes, elementBytes;
  Numbers shape;
  bool isStrided, isOutput;
};

/// For each parameter, the bits of a number or an array. Without the list, the
/// arguments are random.
using Arguments =
    std::optional<std::vector<std::variant<uint64_t, ArraySource>>>;

/// What a kernel has left in its arrays. Parameters that follow from an array
/// are left out, so that kernels with static and dynamic shapes compare.
struct Outcome {
  Outcome() = default;
  Outcome(const Outcome &) = delete;

  KernelInfo info;
  std::vector<Binding> bindings;
  Results results;
  /// The blocks that ran, if not all did.
  size_t sampledBlocks = 0;
  double milliseconds = 0;
};

} // namespace

static Expected<Binding> copyToHost(const ArraySource &source) {
  Binding binding{nullptr, 0, {'u', 1}, source.shape};
  if (Error error = allocate(binding, source.leadingBytes + source.bytes))
    return error;
  binding.dtype.bytes = source.elementBytes;
  binding.isStrided = source.isStrided;
  MutableArrayRef<char> all = binding.array->getBuffer();
  MutableArrayRef<char> copied =
      all.take_back(source.isOutput ? 0 : source.bytes);
  llvm::fill(all.drop_back(copied.size()), kPoisonByte);
  if (!source.gpu || copied.empty())
    std::copy_n(llvm::bit_cast<const char *>(source.address), copied.size(),
                copied.begin());
  else if (Error error = source.gpu->device->download(copied, source.address))
    return error;
  return binding;
}

static Binder getBinder(const Arguments &arguments) {
  if (!arguments)
    return {};
  return [&all = *arguments](
             const KernelInfo &) -> Expected<std::vector<Binding>> {
    std::vector<Binding> bindings(all.size());
    for (auto [binding, argument] : llvm::zip(bindings, all)) {
      if (const auto *bits = std::get_if<uint64_t>(&argument))
        binding.bits = *bits;
      else if (Error error = copyToHost(std::get<ArraySource>(argument))
                                 .moveInto(binding))
        return error;
    }
    return bindings;
  };
}

/// Runs a kernel once, on `blocks` of its blocks or on all for 0. Then times it
/// if `isTimed`.
static std::unique_ptr<Outcome> runOnce(const Loaded &loaded,
                                        const LaunchSizes &launch,
                                        const Arguments &arguments,
                                        size_t blocks, bool isTimed) {
  auto outcome = std::make_unique<Outcome>();
  std::unique_lock lock = loaded.owner.lock();
  runInSession([&](Session &) -> Error {
    const KernelInfo &info = loaded.kernel->getInfo();
    Runnable runnable{loaded.kernel, getInvocation({}, launch)};
    if (Sizes grid = info.grid ? info.grid : runnable.invocation.grid)
      runnable.invocation.onlyBlocks = sampleBlocks(*grid, blocks, /*seed=*/0);
    outcome->sampledBlocks = runnable.invocation.onlyBlocks.size();
    Expected<std::vector<Binding>> bindings =
        arguments ? getBinder(arguments)(info) : bindRandomly(info);
    if (!bindings)
      return bindings.takeError();
    Expected<Results> results =
        runOnCopies(*loaded.owner.device, runnable, *bindings,
                    isTimed ? &outcome->milliseconds : nullptr);
    if (!results)
      return results.takeError();
    for (auto [argument, binding, result] :
         llvm::zip(info.arguments, *bindings, *results)) {
      if (isImplied(argument))
        continue;
      outcome->info.arguments.push_back(argument);
      outcome->bindings.push_back(std::move(binding));
      outcome->results.push_back(std::move(result));
    }
    return Error::success();
  });
  return outcome;
}

/// Whether `expected` has changed any element, and the first difference.
static nb::tuple compareOutcomes(const Outcome &actual, const Outcome &expected,
                                 double relative, double absolute) {
  auto getSize = [](const Binding &binding) {
    return binding.array ? std::optional(binding.array->getBufferSize())
                         : std::nullopt;
  };
  if (!llvm::equal(llvm::map_range(actual.bindings, getSize),
                   llvm::map_range(expected.bindings, getSize)))
    throw nb::value_error("the kernels take arrays of different sizes");
  Comparison comparison =
      compareResults(expected.info, expected.bindings, actual.results,
                     expected.results, {relative, absolute});
  return nb::make_tuple(comparison.hasChanged, comparison.difference);
}

static RunOptions getRunOptions(const Settings &settings,
                                const std::string &kernel,
                                const LaunchSizes &launch) {
  const auto &[grid, block, sharedBytes, cluster] = launch;
  auto toVector = [](const Sizes &sizes) {
    return sizes ? llvm::to_vector(*sizes) : SmallVector<int64_t>();
  };
  return {
      DeviceChoice::Auto,
      {kernel, toVector(grid), toVector(block), toVector(cluster), sharedBytes},
      getCompileOptions(settings)};
}

/// What `swz verify` prints.
static nb::str verify(const Source &source, const Settings &settings,
                      const std::string &kernel, const LaunchSizes &launch,
                      const Arguments &arguments,
                      const std::optional<Source> &against,
                      const std::string &device,
                      const std::array<unsigned, 3> &sampling) {
  VerifyOptions options{getRunOptions(settings, kernel, launch)};
  if (device != "auto")
    options.device = device == "cpu" ? DeviceChoice::Cpu : DeviceChoice::Cuda;
  std::tie(options.blocks, options.seed, options.size) =
      std::tuple_cat(sampling);
  options.bind = getBinder(arguments);
  std::string results;
  runInSession([&](Session &session) -> Error {
    OwningOpRef<ModuleOp> module, other;
    if (Error error = parseSource(session, source).moveInto(module))
      return error;
    if (against) {
      if (Error error = parseSource(session, *against).moveInto(other))
        return error;
      options.against = *other;
      options.againstName = std::get<std::string>(*against);
    }
    llvm::raw_string_ostream os(results);
    return verifyKernels(*module, options, os, session.getDiagnostics());
  });
  return toText(results);
}

/// The fastest variant with its source locations, and the tuner's log.
static nb::tuple tune(const Source &source, const Settings &settings,
                      const std::string &kernel, const LaunchSizes &launch,
                      const Arguments &arguments, const DeviceHandle &gpu,
                      unsigned count) {
  RunOptions options = getRunOptions(settings, kernel, launch);
  std::string text, log;
  std::unique_lock lock = gpu.lock();
  runInSession([&](Session &session) -> Error {
    Expected<OwningOpRef<ModuleOp>> module = parseSource(session, source);
    if (!module)
      return module.takeError();
    // The tuner takes the place of the automatic choice.
    options.compile.autoSwizzle = false;
    CompileOptions how = options.getCompileOptions(*gpu.device);
    if (failed(setNamedLayouts(**module,
                               std::exchange(options.compile.layouts, {}),
                               kernel, how.arch)))
      return reported();
    Expected<std::vector<LayoutVariant>> variants =
        listVariants(**module, options, count);
    if (!variants)
      return variants.takeError();
    llvm::raw_string_ostream os(log);
    Expected<ModuleOp> best =
        findFastest(*gpu.device, *variants, options, getBinder(arguments), os);
    if (!best)
      return best.takeError();
    text = printModule(*best, /*hasLocations=*/true);
    return Error::success();
  });
  return nb::make_tuple(toBytes(text), toText(log));
}

void bindTrials(nb::module_ &module) {
  nb::class_<ArraySource>(module, "ArraySource")
      .def(nb::init<std::optional<DeviceHandle>, uint64_t, int64_t, int64_t,
                    int64_t, Numbers, bool, bool>(),
           nb::arg("gpu").none(), nb::arg("address"), nb::arg("leading_bytes"),
           nb::arg("bytes"), nb::arg("element_bytes"), nb::arg("shape"),
           nb::arg("is_strided"), nb::arg("is_output"));
  nb::class_<Outcome>(module, "Outcome")
      .def_ro("sampled_blocks", &Outcome::sampledBlocks)
      .def_ro("milliseconds", &Outcome::milliseconds)
      .def("compare", compareOutcomes);
  module
      .def("run_once", runOnce, nb::arg(), nb::arg(), nb::arg().none(),
           nb::arg(), nb::arg())
      .def("verify", verify, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg())
      .def("tune", tune, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg().none(), nb::arg(), nb::arg());
}

} // namespace mlir::swz
