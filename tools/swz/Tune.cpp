//===- Tune.cpp - swz tune ------------------------------------------------===//

#include "IR/MemRefs.h"
#include "Kernels/Transposes.h"
#include "Runtime/Cuda.h"
#include "TransposeFlags.h"
#include "swz/Target/Compile.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/xxhash.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {
namespace {

struct Candidate {
  TransposeOptions options;
  /// Empty if the generator or the compiler refuses the options.
  std::optional<CompiledModule> compiled;
  double milliseconds = std::numeric_limits<double>::infinity();
};

class Tuner {
public:
  Tuner(CudaDevice &device, TransposeOptions problem)
      : device(device), problem(std::move(problem)),
        elementBytes(getElementBytes(this->problem.elementType)) {}

  Error run();

private:
  Error prepare();
  std::vector<TransposeOptions> listTiles() const;
  Error measure(ArrayRef<TransposeOptions> round);
  Error check(const Candidate &winner);
  Invocation getInvocation(const CompiledModule &compiled) const;

  CudaDevice &device;
  TransposeOptions problem;
  int64_t elementBytes;
  HostBuffer host;
  uint64_t input = 0, output = 0;
  double copyMilliseconds = 0;
  llvm::StringSet<> tried;
  /// Fastest first.
  std::vector<Candidate> results;
};

} // namespace

/// Bits that stand for random data at any element, without storing them twice.
static uint64_t getPattern(uint64_t element) {
  return llvm::xxh3_64bits(
      {reinterpret_cast<uint8_t *>(&element), sizeof(element)});
}

Error Tuner::prepare() {
  uint64_t elements = problem.batch.value_or(1) * problem.rows * problem.cols;
  uint64_t bytes = elements * elementBytes;
  for (uint64_t *array : {&input, &output})
    if (Error error = device.allocate(bytes).moveInto(*array))
      return error;
  if (Error error = HostBuffer::allocate(bytes, 8).moveInto(host))
    return error;
  llvm::parallelFor(0, llvm::divideCeil(bytes, 8), [&](size_t word) {
    uint64_t bits = getPattern(word);
    std::memcpy(host.data() + 8 * word, &bits,
                std::min<size_t>(8, bytes - 8 * word));
  });
  if (Error error = device.upload(input, host))
    return error;
  return device.timeCopy(output, input, bytes).moveInto(copyMilliseconds);
}

/// The default, then every tile of 4 to 64 KiB whose sides are powers of two or
/// span the matrix.
std::vector<TransposeOptions> Tuner::listTiles() const {
  auto listSides = [&](int64_t size) {
    SmallVector<int64_t> sides = {size};
    for (int64_t side = 128 / elementBytes;
         side < std::min<int64_t>(size, 1 << 16); side *= 2)
      sides.push_back(side);
    return sides;
  };
  TransposeShape shape(problem);
  std::vector<TransposeOptions> list = {problem};
  for (int64_t rows : listSides(problem.rows))
    for (int64_t cols : listSides(problem.cols)) {
      int64_t bytes = rows * cols * elementBytes;
      bool spans = rows == problem.rows || cols == problem.cols;
      if (bytes < 4096 || bytes > 65536 ||
          (!spans && (rows > 8 * cols || cols > 8 * rows)))
        continue;
      TransposeOptions options = problem;
      options.tileRows = rows;
      options.tileCols = cols;
      options.method = TransposeMethod::Gather;
      list.push_back(options);
      // Unaligned output rows take a sector of the tile for a halo.
      if (rows < problem.rows && !shape.hasWholeSectors())
        options.tileRows -= shape.sector;
      options.method = TransposeMethod::Blocks;
      list.push_back(options);
    }
  return list;
}

Invocation Tuner::getInvocation(const CompiledModule &compiled) const {
  return {compiled.manifest.kernels.front(), {input, output}};
}

Error Tuner::measure(ArrayRef<TransposeOptions> round) {
  std::vector<Candidate> candidates;
  for (const TransposeOptions &options : round)
    if (auto complete =
            llvm::expectedToOptional(completeTransposeOptions(options));
        complete && tried.insert(formatTuningFlags(*complete)).second)
      candidates.push_back({*complete});

  const DialectRegistry &registry =
      problem.elementType.getContext()->getDialectRegistry();
  llvm::parallelForEach(candidates, [&](Candidate &candidate) {
    // A context for each thread. Only the size of an element matters.
    MLIRContext context(registry, MLIRContext::Threading::DISABLED);
    context.getDiagEngine().registerHandler([](Diagnostic &) {});
    TransposeOptions options = candidate.options;
    options.elementType = IntegerType::get(&context, 8 * elementBytes);
    if (auto module = llvm::expectedToOptional(generateTranspose(options)))
      candidate.compiled = compile(**module, {device.getArch().str()});
  });

  for (Candidate &candidate : candidates) {
    const std::optional<CompiledModule> &compiled = candidate.compiled;
    if (!compiled)
      continue;
    // A large block may need more registers than the GPU has.
    candidate.milliseconds =
        llvm::expectedToOptional(
            device.time(compiled->code, getInvocation(*compiled)))
            .value_or(candidate.milliseconds);
    llvm::errs() << llvm::formatv(
        "[{0,3}] {1,8:F4} ms, {2:F3} of a copy: {3}\n", results.size() + 1,
        candidate.milliseconds, copyMilliseconds / candidate.milliseconds,
        formatTuningFlags(candidate.options));
    results.push_back(std::move(candidate));
  }
  llvm::sort(results, [](const Candidate &a, const Candidate &b) {
    return a.milliseconds < b.milliseconds;
  });
  return results.empty() ? fail("no candidate compiles") : Error::success();
}

Error Tuner::check(const Candidate &winner) {
  const CompiledModule &compiled = winner.compiled.value_or(CompiledModule());
  std::memset(host.data(), kPoisonByte, host.size());
  if (Error error = device.upload(output, host))
    return error;
  if (Error error = device.run(compiled.code, getInvocation(compiled)))
    return error;
  if (Error error = device.download(host, output))
    return error;
  std::atomic<bool> isRight = true;
  size_t rows = problem.rows, cols = problem.cols, bytes = elementBytes;
  llvm::parallelFor(0, host.size() / bytes, [&](size_t to) {
    size_t matrix = to / (rows * cols), col = to / rows % cols, row = to % rows;
    size_t from = ((matrix * rows + row) * cols + col) * bytes;
    uint64_t bits = getPattern(from / 8) >> from % 8 * 8;
    if (std::memcmp(host.data() + to * bytes, &bits, bytes) != 0)
      isRight = false;
  });
  return isRight ? Error::success()
                 : fail("the fastest candidate, {0}, gives a wrong result",
                        formatTuningFlags(winner.options));
}

Error Tuner::run() {
  if (Error error = prepare())
    return error;
  llvm::errs() << llvm::formatv("{0}: a copy takes {1:F4} ms\n",
                                device.getName(), copyMilliseconds);
  if (Error error = measure(listTiles()))
    return error;

  // Then vary one option at a time around the leaders.
  using Field = int64_t TransposeOptions::*;
  for (const auto &[field, values] :
       std::initializer_list<std::pair<Field, SmallVector<int64_t>>>{
           {&TransposeOptions::threads, {64, 128, 256, 512, 1024}},
           {&TransposeOptions::storeBytes, {4, 8, 16}},
           {&TransposeOptions::bandHeight, {1, 8, 32, 128}}}) {
    std::vector<TransposeOptions> round;
    for (const Candidate &leader : ArrayRef(results).take_front(3))
      for (int64_t value : values)
        // One row or column of tiles has only one order.
        if (leader.options.*field && (field != &TransposeOptions::bandHeight ||
                                      (leader.options.tileRows < problem.rows &&
                                       leader.options.tileCols < problem.cols)))
          round.emplace_back(leader.options).*field = value;
    if (Error error = measure(round))
      return error;
  }

  const Candidate &winner = results.front();
  if (Error error = check(winner))
    return error;
  llvm::errs() << llvm::formatv(
      "best: {0:F4} ms, {1:F3} of a copy; its result is right\n",
      winner.milliseconds, copyMilliseconds / winner.milliseconds);
  return writeFiles({{"-", {formatTuningFlags(winner.options), "\n"}}});
}

Error tuneTranspose(Command &command) {
  TransposeFlags shape(command);
  command.parse();
  Expected<TransposeOptions> problem = shape.get();
  if (!problem)
    return problem.takeError();
  if (Error error = completeTransposeOptions(*problem).takeError())
    return error;
  Expected<std::unique_ptr<CudaDevice>> device = CudaDevice::open();
  if (!device)
    return device.takeError();
  return Tuner(**device, *problem).run();
}

} // namespace mlir::swz
