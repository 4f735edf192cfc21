//===- Tune.cpp - swz tune ------------------------------------------------===//

#include "Tune.h"

#include "RandomArguments.h"
#include "swz/Runtime/Tuner.h"
#include "llvm/ADT/StringExtras.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

static std::string describe(const LayoutVariant &variant) {
  if (variant.layouts.empty())
    return "no buffer has a choice of layouts";
  return llvm::formatv(
      "{0:F0} wavefronts, {1:F0} instructions, {2} blocks: {3}",
      variant.wavefronts, variant.instructions, variant.blocks,
      llvm::join(variant.layouts, "; "));
}

static std::string listCounts(const LayoutVariant &variant) {
  return llvm::join(
      llvm::map_to_vector(
          variant.counts,
          [](const auto &count) {
            return llvm::formatv("{0}={1:F1}", count.first, count.second).str();
          }),
      " ");
}

static std::string print(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream os(text);
  module.print(os, OpPrintingFlags().printNameLocAsPrefix());
  return text + '\n';
}

Expected<std::vector<LayoutVariant>>
listVariants(ModuleOp module, const RunOptions &options, unsigned count) {
  constexpr unsigned kMaxVariants = 256;
  if (count < 1 || count > kMaxVariants)
    return fail("--variants must be from 1 to {0}", kMaxVariants);
  ArrayRef<int64_t> block = options.launch.block;
  VariantOptions listing{
      options.compile.maxPaddingBytes, {block.begin(), block.end()}, count};
  if (!options.compile.arch.empty())
    listing.arch = options.compile.arch;
  std::optional<std::vector<LayoutVariant>> variants =
      listLayoutVariants(module, listing);
  if (!variants)
    return reported();
  return std::move(*variants);
}

Expected<ModuleOp> findFastest(Device &gpu, ArrayRef<LayoutVariant> variants,
                               const RunOptions &options, const Binder &bind,
                               raw_ostream &log) {
  CompileOptions how = options.getCompileOptions(gpu);
  std::optional<CompiledModule> compiled =
      compile(*variants.front().module, how);
  if (!compiled)
    return reported();
  Expected<const KernelInfo &> info =
      options.launch.findKernel(compiled->manifest);
  if (!info)
    return info.takeError();
  Trial trial{info->name};
  trial.options = how;
  if (Error error =
          options.launch.getInvocation(*info).moveInto(trial.invocation))
    return error;
  Expected<std::vector<Binding>> bindings =
      bind ? bind(*info) : bindRandomly(*info);
  if (!bindings)
    return bindings.takeError();
  for (const Binding &binding : *bindings) {
    trial.invocation.arguments.push_back(binding.bits);
    trial.arrays.emplace_back();
    if (binding.array)
      trial.arrays.back() = binding.array->getBuffer();
  }

  log << llvm::formatv("{0} on {1}{2}\n", info->name, gpu.getName(),
                       bind ? "" : ", with random arrays");
  Expected<TimedVariant> best =
      tuneLayouts(gpu, variants, trial, [&](const TimedVariant &timed) {
        log << llvm::formatv("[{0}/{1}] {2,8:F4} ms, {3}\n", timed.index + 1,
                             variants.size(), timed.milliseconds,
                             describe(variants[timed.index]));
      });
  if (!best)
    return best.takeError();
  log << llvm::formatv(
      "best: [{0}/{1}], {2:F4} ms; {3}\n", best->index + 1, variants.size(),
      best->milliseconds,
      best->isChecked ? "all results agree"
                      : "the results were not compared, since the unchanged "
                        "kernel's differ from run to run");
  return *variants[best->index].module;
}

Error tuneFile(Command &command) {
  auto &input = command.addInput();
  BindingFlags flags(command);
  LaunchFlags launchFlags(command);
  auto &maxPaddingBytes = command.add<unsigned>(
      "max-padding-bytes", "n", "The bytes by which each buffer may grow");
  auto &count = command.add<unsigned>(
      "variants", "n",
      "How many to time, the unchanged one included (default: 8)",
      cl::init(VariantOptions().count));
  auto &lists = command.add<bool>(
      "list", "", "Print every variant, and time none; this needs no GPU");
  auto &output = command.addOutput();
  if (Error error = command.parse())
    return error;

  RunOptions options;
  options.compile.maxPaddingBytes = maxPaddingBytes;
  if (Error error = launchFlags.get().moveInto(options.launch))
    return error;
  auto module = command.readModule(input);
  if (!module)
    return module.takeError();
  std::unique_ptr<Device> gpu;
  if (Error error = lists ? Error::success() : Device::openCuda().moveInto(gpu))
    return fail("{0}; --list prints the variants without a GPU",
                llvm::toString(std::move(error)));
  if (gpu)
    options.compile.arch = options.getCompileOptions(*gpu).arch;
  Expected<std::vector<LayoutVariant>> variants =
      listVariants(**module, options, count);
  if (!variants)
    return variants.takeError();
  if (lists) {
    std::string all =
        llvm::join(llvm::map_to_vector(*variants,
                                       [](const LayoutVariant &variant) {
                                         return "// " + describe(variant) +
                                                "\n// " + listCounts(variant) +
                                                '\n' + print(*variant.module);
                                       }),
                   "// -----\n");
    return writeFiles({{output, {all}}});
  }

  Binder bind;
  if (!flags.isEmpty())
    bind = [&](const KernelInfo &info) { return flags.bind(info); };
  Expected<ModuleOp> best =
      findFastest(*gpu, *variants, options, bind, llvm::errs());
  if (!best)
    return best.takeError();
  std::string text = print(*best);
  return writeFiles({{output, {text}, FileKind::Source}});
}

} // namespace mlir::swz
