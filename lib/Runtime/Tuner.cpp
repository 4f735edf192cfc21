//===- Tuner.cpp - Timing candidate kernels -------------------------------===//
//
// `Tuner` runs candidates on the same arrays, checks that they write the same
// bits, and ranks them by time. The functions after it only list candidates.
//
//===----------------------------------------------------------------------===//

#include "swz/Runtime/Tuner.h"

#include "swz/IR/SwzDialect.h"
#include "swz/Layout/Failure.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/xxhash.h"

#include <cmath>
#include <cstring>
#include <random>
#include <set>

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

namespace {

class Tuner {
public:
  Tuner(Device &device, Trial trial)
      : device(device), trial(std::move(trial)) {}
  Tuner(const Tuner &) = delete;
  Tuner &operator=(const Tuner &) = delete;
  ~Tuner() {
    for (uint64_t array : allocated)
      llvm::consumeError(device.release(array));
  }

  /// Puts the trial's arrays on the device.
  Error allocate();
  /// Checks, times and ranks one candidate. Error messages call it `name`.
  Expected<TimedVariant> measure(const CompiledModule &code, const Twine &name);

  /// A hash of each written array. If it is not set, the first candidate's
  /// results are taken to be right.
  std::optional<SmallVector<uint64_t>> expected;
  /// Whether a candidate that cannot be launched gets an infinite time, rather
  /// than an error.
  bool allowsFailedLaunches = false;
  /// The addresses of the arrays.
  SmallVector<uint64_t> allocated;
  /// Fastest first. An index counts the calls of `measure`.
  std::vector<TimedVariant> ranking;

private:
  Expected<SmallVector<uint64_t>> hashResults(Kernel &kernel);

  Device &device;
  Trial trial;
  bool isDeterministic = true;
  std::vector<char> host;
};

} // namespace

Error Tuner::allocate() {
  if (trial.arrays.size() != trial.invocation.arguments.size())
    return fail("tuning needs one entry of arrays for each argument");
  for (auto [array, argument] :
       llvm::zip(trial.arrays, trial.invocation.arguments)) {
    if (!array)
      continue;
    if (Error error = device.allocate(array->size()).moveInto(argument))
      return error;
    allocated.push_back(argument);
    if (Error error = device.upload(argument, *array))
      return error;
  }
  return Error::success();
}

static uint64_t hashBytes(ArrayRef<char> bytes) {
  return llvm::xxh3_64bits(StringRef(bytes.data(), bytes.size()));
}

/// Runs `kernel` on the trial's own bytes, and hashes each array that it
/// writes.
Expected<SmallVector<uint64_t>> Tuner::hashResults(Kernel &kernel) {
  SmallVector<std::pair<uint64_t, ArrayRef<char>>> written;
  for (auto [array, address, argument] :
       llvm::zip(trial.arrays, trial.invocation.arguments,
                 kernel.getInfo().arguments))
    if (array && argument.isWritten)
      written.emplace_back(address, *array);
  for (auto [address, bytes] : written)
    if (Error error = device.upload(address, bytes))
      return error;
  if (Error error = kernel.run(trial.invocation))
    return error;
  SmallVector<uint64_t> hashes;
  for (auto [address, bytes] : written) {
    host.resize(bytes.size());
    if (Error error = device.download(host, address))
      return error;
    hashes.push_back(hashBytes(host));
  }
  return hashes;
}

Expected<TimedVariant> Tuner::measure(const CompiledModule &code,
                                      const Twine &name) {
  std::unique_ptr<Kernel> kernel;
  if (Error error = device.load(code, trial.kernel).moveInto(kernel))
    return error;
  SmallVector<uint64_t> results;
  if (Error error = hashResults(*kernel).moveInto(results)) {
    if (!allowsFailedLaunches)
      return error;
    llvm::consumeError(std::move(error));
    return ranking.emplace_back(TimedVariant{ranking.size(), INFINITY, false});
  }
  if (!expected) {
    if (Error error = hashResults(*kernel).moveInto(expected))
      return error;
    isDeterministic = results == expected;
  }
  if (isDeterministic && results != expected)
    return fail("the results change with {0}; the kernel has a race, an index "
                "out of bounds, a read of what it has not written, or adds "
                "floats in no fixed order",
                name.str());

  TimedVariant timed{ranking.size(), 0, isDeterministic};
  if (Error error = kernel->time(trial.invocation).moveInto(timed.milliseconds))
    return error;
  // A later candidate must be this much faster to rank higher. Noise would
  // otherwise pick layouts that take more bytes for nothing.
  constexpr double kMargin = 0.998;
  auto isSlower = [&](const TimedVariant &other) {
    return timed.milliseconds < kMargin * other.milliseconds;
  };
  ranking.insert(llvm::find_if(ranking, isSlower), timed);
  return timed;
}

/// Times `modules`, of which `getName` gives the names, and returns the
/// fastest.
static Expected<TimedVariant>
tuneModules(Device &device, ArrayRef<ModuleOp> modules, const Trial &trial,
            function_ref<std::string(size_t)> getName,
            function_ref<void(const TimedVariant &)> progress) {
  if (modules.empty())
    return fail("tuning needs a variant");
  Tuner tuner(device, trial);
  if (Error error = tuner.allocate())
    return error;
  for (auto [index, module] : llvm::enumerate(modules)) {
    std::optional<CompiledModule> code =
        compile(module, trial.options.value_or(device.getCompileOptions()));
    if (!code)
      return fail("variant {0} does not compile", index);
    Expected<TimedVariant> timed = tuner.measure(*code, getName(index));
    if (!timed)
      return timed.takeError();
    if (progress)
      progress(*timed);
  }
  return tuner.ranking.front();
}

Expected<TimedVariant>
tuneLayouts(Device &device, ArrayRef<LayoutVariant> variants,
            const Trial &trial,
            function_ref<void(const TimedVariant &)> progress) {
  auto getModule = [](const LayoutVariant &variant) { return *variant.module; };
  auto getName = [&](size_t index) {
    return "the layouts " + llvm::join(variants[index].layouts, ", ");
  };
  return tuneModules(device, llvm::map_to_vector(variants, getModule), trial,
                     getName, progress);
}

using HostBytes = std::unique_ptr<llvm::WritableMemoryBuffer>;

static Error allocateHost(HostBytes &buffer, size_t bytes) {
  buffer = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(bytes);
  return buffer ? Error::success() : fail("cannot allocate {0} bytes", bytes);
}

/// A trial with a random input and output of these sizes, kept in `buffer`.
static Expected<Trial> getRandomTrial(HostBytes &buffer, size_t read,
                                      size_t written) {
  if (Error error = allocateHost(buffer, std::max(read, written + 1)))
    return error;
  MutableArrayRef<char> data = buffer->getBuffer();
  std::mt19937_64 random(read);
  for (size_t byte = 0; byte < data.size(); byte += sizeof(uint64_t)) {
    uint64_t bits = random();
    std::memcpy(&data[byte], &bits, std::min(sizeof(bits), data.size() - byte));
  }
  // The output's initial bytes are the input's, shifted by one, so that the two
  // arrays differ.
  return Trial{"", {{0, 0}}, {data.take_front(read), data.slice(1, written)}};
}

Error checkTunable(const PermuteOptions &options) {
  if (llvm::any_of(options.shape, [](int64_t extent) { return extent < 1; }) ||
      ShapedType::isDynamicShape(options.strides))
    return fail("tuning needs extents of at least 1, and no ?");
  return Error::success();
}

Expected<TimedVariant>
tunePermute(Device &device, ArrayRef<PermutePlan> plans,
            function_ref<void(const TimedVariant &)> progress) {
  if (plans.empty())
    return fail("tuning needs a plan");
  const PermuteOptions &options = plans.front().options;
  if (Error error = checkTunable(options))
    return error;
  std::vector<OwningOpRef<ModuleOp>> owners;
  SmallVector<ModuleOp> modules;
  for (const PermutePlan &plan : plans) {
    if (Error error =
            generatePermute(plan.options).moveInto(owners.emplace_back()))
      return error;
    modules.push_back(*owners.back());
  }
  int64_t elements = llvm::product_of(options.shape);
  int64_t span = options.strides.empty() ? elements : 1;
  for (auto [extent, stride] : llvm::zip(options.shape, options.strides))
    span += (extent - 1) * stride;
  Type result = options.resultType ? options.resultType : options.elementType;
  HostBytes data;
  Expected<Trial> trial =
      getRandomTrial(data, span * getElementBytes(options.elementType),
                     elements * getElementBytes(result));
  if (!trial)
    return trial.takeError();
  auto getName = [](size_t index) {
    return "plan " + std::to_string(index + 1);
  };
  return tuneModules(device, modules, *trial, getName, progress);
}

/// The hash of the transpose of `input`, computed on the host.
static Expected<uint64_t> hashTranspose(const TransposeOptions &problem,
                                        ArrayRef<char> input) {
  HostBytes output;
  if (Error error = allocateHost(output, input.size()))
    return error;
  size_t rows = problem.rows, cols = problem.cols;
  size_t bytes = getElementBytes(problem.elementType);
  llvm::parallelFor(0, input.size() / bytes, [&](size_t to) {
    size_t matrix = to / (rows * cols), col = to / rows % cols, row = to % rows;
    std::memcpy(output->getBufferStart() + to * bytes,
                &input[((matrix * rows + row) * cols + col) * bytes], bytes);
  });
  return hashBytes(output->getBuffer());
}

/// Compiles `candidates` in parallel. An entry is empty if the generator or the
/// compiler refuses the options.
static std::vector<std::optional<CompiledModule>>
compileTransposes(ArrayRef<TransposeOptions> candidates, const Device &device) {
  std::vector<std::optional<CompiledModule>> codes(candidates.size());
  llvm::parallelFor(0, candidates.size(), [&](size_t index) {
    // Each thread has its own context. Only the size of an element matters.
    TransposeOptions options = candidates[index];
    MLIRContext context(options.elementType.getContext()->getDialectRegistry(),
                        MLIRContext::Threading::DISABLED);
    context.getDiagEngine().registerHandler([](Diagnostic &) {});
    options.elementType = IntegerType::get(
        &context, CHAR_BIT * getElementBytes(options.elementType));
    if (auto module = llvm::expectedToOptional(generateTranspose(options)))
      codes[index] = compile(**module, device.getCompileOptions());
  });
  return codes;
}

Expected<TimedTranspose>
tuneTranspose(Device &device, const TransposeOptions &problem,
              function_ref<void(const TimedTranspose &)> progress) {
  // The first round times the planner's best plans. Each later round varies one
  // option of the fastest few candidates.
  constexpr size_t kPlans = 64, kLeaders = 3;
  std::vector<TransposeOptions> round, measured;
  if (Error error = planTranspose(problem, kPlans).moveInto(round))
    return error;
  size_t bytes = problem.batch.value_or(1) * problem.rows * problem.cols *
                 getElementBytes(problem.elementType);
  HostBytes data;
  Expected<Trial> trial = getRandomTrial(data, bytes, bytes);
  if (!trial)
    return trial.takeError();
  Tuner tuner(device, *trial);
  // A large block may need more registers than the GPU has.
  tuner.allowsFailedLaunches = true;
  if (Error error = tuner.allocate())
    return error;
  if (Error error = hashTranspose(problem, data->getBuffer().take_front(bytes))
                        .moveInto(tuner.expected.emplace().emplace_back()))
    return error;
  Expected<double> copy =
      device.timeCopy(tuner.allocated[1], tuner.allocated[0], bytes);
  if (!copy)
    return copy.takeError();

  std::set<std::tuple<TransposeMethod, std::array<int64_t, 5>>> tried;
  auto measureRound = [&]() -> Error {
    std::vector<TransposeOptions> fresh;
    for (const TransposeOptions &next : std::exchange(round, {}))
      if (tried
              .insert({next.method,
                       {next.tileRows, next.tileCols, next.threads,
                        next.bandHeight, next.storeBytes}})
              .second)
        fresh.push_back(next);
    for (auto [options, code] :
         llvm::zip(fresh, compileTransposes(fresh, device))) {
      if (!code)
        continue;
      measured.push_back(options);
      Expected<TimedVariant> timed =
          tuner.measure(*code, "candidate " + Twine(measured.size()));
      if (!timed)
        return timed.takeError();
      if (progress)
        progress({options, timed->milliseconds, *copy});
    }
    return Error::success();
  };
  if (Error error = measureRound())
    return error;
  using Field = int64_t TransposeOptions::*;
  for (const auto &[field, values] :
       std::initializer_list<std::pair<Field, SmallVector<int64_t>>>{
           {&TransposeOptions::threads, {64, 128, 256, 512, 1024}},
           {&TransposeOptions::storeBytes, {4, 8, 16}},
           {&TransposeOptions::bandHeight,
            {1, 8, 32, 128, TransposeOptions::kWholeColumns}}}) {
    for (const TimedVariant &timed :
         ArrayRef(tuner.ranking).take_front(kLeaders)) {
      const TransposeOptions &leader = measured[timed.index];
      bool hasOneOrder =
          leader.tileRows >= problem.rows || leader.tileCols >= problem.cols;
      if (leader.*field &&
          !(field == &TransposeOptions::bandHeight && hasOneOrder))
        for (int64_t value : values)
          round.emplace_back(leader).*field = value;
    }
    if (Error error = measureRound())
      return error;
  }
  if (tuner.ranking.empty() || !tuner.ranking.front().isChecked)
    return fail("no candidate compiles and runs");
  const TimedVariant &best = tuner.ranking.front();
  return TimedTranspose{measured[best.index], best.milliseconds, *copy};
}

} // namespace mlir::swz
