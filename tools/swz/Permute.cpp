//===- Permute.cpp - swz gen permute, and swz tune permute ----------------===//

#include "swz/Kernels/Permute.h"

#include "Command.h"
#include "swz/Runtime/Tuner.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/Regex.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

namespace {

/// The flags that say what to permute.
class ProblemFlags {
public:
  explicit ProblemFlags(Command &command);
  Expected<PermuteOptions> get() const;

private:
  Command &command;
  cl::opt<std::string> &shape, &perm, &type, &resultType, &strides, &gpu,
      &weights;
  cl::opt<int64_t> &alignment, &outputAlignment;
  cl::opt<bool> &saturates;
};

} // namespace

ProblemFlags::ProblemFlags(Command &command)
    : command(command),
      shape(command.add<std::string>(
          "shape", "AxBx...", "The input's extents, with ? for a dynamic one",
          cl::Required)),
      perm(command.add<std::string>(
          "perm", "a,b,...",
          "For each axis of the output, the input axis that it comes from",
          cl::Required)),
      type(command.add<std::string>(
          "type", "type",
          "Such as i1, ui8, f8E4M3FN, f16, f32 (default) or complex<f64>",
          cl::init("f32"))),
      resultType(command.add<std::string>("result-type", "type",
                                          "A float type to convert to")),
      strides(command.add<std::string>(
          "strides", "a,b,...",
          "The input's strides in elements, or ? (default: dense)")),
      gpu(command.add<std::string>(
          "gpu", "name", "The GPU to plan for: H100 (default) or H200")),
      weights(command.add<std::string>("weights", "name=w,...",
                                       "Other weights for the planner's cost")),
      alignment(command.add<int64_t>(
          "alignment", "bytes",
          "What the input's address is a multiple of (default: 16)",
          cl::init(PermuteOptions().alignment))),
      outputAlignment(command.add<int64_t>(
          "output-alignment", "bytes", "The same for the output",
          cl::init(PermuteOptions().outputAlignment))),
      saturates(command.add<bool>(
          "saturate", "",
          "Convert what is too large to the result type's largest number")) {}

/// Numbers between 'x' or ',', also as Python prints a tuple or a list.
static Error readList(const cl::opt<std::string> &flag, bool takesDynamic,
                      std::vector<int64_t> &numbers) {
  for (StringRef rest = StringRef(flag).trim("()[] "); !rest.empty();) {
    StringRef word =
        rest.take_until([](char c) { return c == 'x' || c == ','; });
    rest = rest.substr(word.size() + 1);
    int64_t &number = numbers.emplace_back(ShapedType::kDynamic);
    if ((!takesDynamic || word.trim() != "?") &&
        (word.trim().getAsInteger(10, number) || ShapedType::isDynamic(number)))
      return fail("--{0} takes numbers{1} separated by 'x' or ',', not '{2}'",
                  flag.ArgStr, takesDynamic ? " or ?" : "", flag.getValue());
  }
  return Error::success();
}

Expected<PermuteOptions> ProblemFlags::get() const {
  PermuteOptions options;
  options.alignment = alignment;
  options.outputAlignment = outputAlignment;
  options.saturates = saturates;
  options.gpu = gpu;
  options.weights = weights;
  for (auto [flag, numbers] : {std::pair{&shape, &options.shape},
                               {&perm, &options.perm},
                               {&strides, &options.strides}})
    if (Error error = readList(*flag, /*takesDynamic=*/flag != &perm, *numbers))
      return error;
  if (Error error =
          command.parseElementType(type).moveInto(options.elementType))
    return error;
  if (resultType.getNumOccurrences())
    if (Error error =
            command.parseElementType(resultType).moveInto(options.resultType))
      return error;
  return options;
}

/// The methods that the planner picks, in the order of the enum.
static constexpr std::array<StringRef, 4> kMethodNames{"auto", "direct",
                                                       "staged", "blocks"};

static std::string formatFlags(const PermuteOptions &options) {
  if (options.tile.empty())
    return "--method=auto";
  return llvm::formatv(
      "--method={0} --tile={1:$[x]} --threads={2} --store-bytes={3} "
      "--details={4}",
      kMethodNames[llvm::to_underlying(options.method)],
      llvm::iterator_range(options.tile), options.threads, options.storeBytes,
      options.details);
}

/// The inverse of `formatFlags`.
static Error readFlags(StringRef line, PermuteOptions &options) {
  llvm::Regex pattern("^--method=(direct|staged|blocks) --tile=([0-9x]+) "
                      "--threads=([0-9]+) --store-bytes=([0-9]+) "
                      "--details=(.+)$");
  SmallVector<StringRef> parts;
  bool isBad = !pattern.match(line.trim(), &parts) ||
               parts[3].getAsInteger(10, options.threads) ||
               parts[4].getAsInteger(10, options.storeBytes);
  if (!isBad)
    for (StringRef side : llvm::split(parts[2], 'x'))
      isBad |= side.getAsInteger(10, options.tile.emplace_back());
  if (isBad)
    return fail("--counts takes lines as --list prints them, not '{0}'", line);
  options.method = static_cast<PermuteMethod>(
      llvm::find(kMethodNames, parts[1]) - kMethodNames.begin());
  options.details = parts[5];
  return Error::success();
}

/// Prints a line of JSON for each plan in the file at `path`.
static Error printCounts(const PermuteOptions &problem, StringRef path) {
  FileContents file = readSource(path);
  if (!file)
    return file.takeError();
  std::string all;
  for (llvm::line_iterator line(**file); !line.is_at_end(); ++line) {
    PermuteOptions options = problem;
    if (Error error = readFlags(*line, options))
      return error;
    Expected<std::vector<PermutePlan>> plans = planPermute(options);
    if (!plans)
      return plans.takeError();
    const PermutePlan &plan = plans->front();
    llvm::json::Object counts;
    for (const auto &[name, count] : plan.counts)
      counts[name] = count;
    all += llvm::formatv("{0}\n", llvm::json::Value(llvm::json::Object{
                                      {"microseconds", plan.microseconds},
                                      {"cached", plan.isCached},
                                      {"counts", std::move(counts)}}));
  }
  return writeFiles({{"-", {all}}});
}

Error genPermute(Command &command) {
  using Method = PermuteMethod;
  ProblemFlags problem(command);
  auto &name = command.add<std::string>("name", "name",
                                        "The kernel's name (default: permute)",
                                        cl::init(PermuteOptions().name));
  auto &method = command.add<Method>(
      "method", "name", "How a block moves its tile", cl::init(Method::Auto),
      cl::values(
          clEnumValN(Method::Auto, "auto", "By the cost (default)"),
          clEnumValN(Method::Direct, "direct", "With no shared memory"),
          clEnumValN(Method::Staged, "staged", "Through shared memory"),
          clEnumValN(Method::Staged, "gather", "The same"),
          clEnumValN(Method::Blocks, "blocks",
                     "Transpose squares in registers; aligned matrices")));
  auto &tile = command.add<std::string>(
      "tile", "AxBx...", "What one block moves, along the merged axes");
  auto &threads =
      command.add<int64_t>("threads", "n", "The threads in a block");
  auto &storeBytes =
      command.add<int64_t>("store-bytes", "n", "The bytes in each store");
  auto &details = command.add<std::string>(
      "details", "name=n,...", "The rest of a plan, as --explain prints it");
  auto &explains = command.add<bool>(
      "explain", "", "Print the plan and its cost instead of the kernel");
  auto &output = command.addOutput();
  if (Error error = command.parse())
    return error;

  Expected<PermuteOptions> options = problem.get();
  if (!options)
    return options.takeError();
  options->name = name;
  options->method = method;
  options->threads = threads;
  options->storeBytes = storeBytes;
  options->details = details;
  if (Error error = readList(tile, /*takesDynamic=*/false, options->tile))
    return error;
  if (!explains)
    return command.printKernel(generatePermute(*options), output);
  Expected<std::vector<PermutePlan>> plans = planPermute(*options);
  if (!plans)
    return plans.takeError();
  const PermutePlan &plan = plans->front();
  return writeFiles(
      {{output,
        {plan.explanation, "Flags: ", formatFlags(plan.options), "\n"}}});
}

Error tunePermute(Command &command) {
  constexpr unsigned kMaxPlans = 256;
  ProblemFlags problem(command);
  auto &count = command.add<unsigned>(
      "plans", "n", "How many to time (default: 16)", cl::init(16));
  auto &lists = command.add<bool>(
      "list", "", "Print the flags of each, and time none; this needs no GPU");
  auto &counted = command.add<std::string>(
      "counts", "file",
      "Print the cost's counts for each plan in a file that --list wrote");
  if (Error error = command.parse())
    return error;
  if (count < 1 || count > kMaxPlans)
    return fail("--plans must be from 1 to {0}", kMaxPlans);
  Expected<PermuteOptions> options = problem.get();
  if (!options)
    return options.takeError();
  if (counted.getNumOccurrences())
    return printCounts(*options, counted);
  Expected<std::vector<PermutePlan>> plans = planPermute(*options, count);
  if (!plans)
    return plans.takeError();
  if (lists) {
    std::string all;
    for (const PermutePlan &plan : *plans)
      all += formatFlags(plan.options) + '\n';
    return writeFiles({{"-", {all}}});
  }

  if (Error error = checkTunable(*options))
    return error;
  Expected<std::unique_ptr<Device>> device = Device::openCuda();
  if (!device)
    return device.takeError();
  auto getFlags = [&](const TimedVariant &timed) {
    return formatFlags((*plans)[timed.index].options);
  };
  Expected<TimedVariant> best =
      tunePermute(**device, *plans, [&](const TimedVariant &timed) {
        llvm::errs() << llvm::formatv("[{0}/{1}] {2,8:F4} ms: {3}\n",
                                      timed.index + 1, plans->size(),
                                      timed.milliseconds, getFlags(timed));
      });
  if (!best)
    return best.takeError();
  return writeFiles({{"-", {getFlags(*best), "\n"}}});
}

} // namespace mlir::swz
