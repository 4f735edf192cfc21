//===- Transpose.cpp - swz gen transpose, and swz tune transpose ----------===//

#include "Command.h"
#include "swz/Runtime/Tuner.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

namespace {

/// The flags that say what to transpose.
class TransposeFlags {
public:
  explicit TransposeFlags(Command &command);
  Expected<TransposeOptions> get() const;

private:
  Command &command;
  cl::opt<int64_t> &rows, &cols, &batch;
  cl::opt<std::string> &type, &gpu;
};

} // namespace

TransposeFlags::TransposeFlags(Command &command)
    : command(command),
      rows(command.add<int64_t>("rows", "M", "The rows of the input",
                                cl::Required)),
      cols(command.add<int64_t>("cols", "N", "The columns of the input",
                                cl::Required)),
      batch(command.add<int64_t>("batch", "B",
                                 "Transpose B matrices: BxMxN to BxNxM")),
      type(command.add<std::string>(
          "type", "type", "i8, i16, f16, bf16, i32, f32 (default), i64 or f64",
          cl::init("f32"))),
      gpu(command.add<std::string>(
          "gpu", "name", "The GPU to plan for: H100 (default) or H200")) {}

Expected<TransposeOptions> TransposeFlags::get() const {
  TransposeOptions options;
  options.rows = rows;
  options.cols = cols;
  options.gpu = gpu;
  if (batch.getNumOccurrences())
    options.batch = batch;
  if (Error error =
          command.parseElementType(type).moveInto(options.elementType))
    return error;
  return options;
}

static Expected<int64_t> parseOrder(StringRef text) {
  int64_t height = 8;
  if (text.empty() || text == "rows")
    return text.empty() ? 0 : 1;
  if (text == "columns")
    return TransposeOptions::kWholeColumns;
  StringRef rest = text;
  if (text == "grouped" || (rest.consume_front("grouped:") &&
                            !rest.getAsInteger(10, height) && height > 0))
    return height;
  return fail("--order takes rows, columns, grouped or grouped:N, not '{0}'",
              text);
}

/// The flags of `swz gen transpose` for the tuner's `options`.
static std::string formatTuningFlags(const TransposeOptions &options) {
  std::string how = "--method=blocks";
  if (options.method != TransposeMethod::Blocks)
    how = llvm::formatv("--method={0} --store-bytes={1}",
                        options.method == TransposeMethod::Gather ? "gather"
                                                                  : "direct",
                        options.storeBytes);
  std::string order = "grouped:" + std::to_string(options.bandHeight);
  if (options.bandHeight == 1)
    order = "rows";
  else if (options.bandHeight == TransposeOptions::kWholeColumns)
    order = "columns";
  return llvm::formatv("{0} --tile={1}x{2} --threads={3} --order={4}", how,
                       options.tileRows, options.tileCols, options.threads,
                       order);
}

Error genTranspose(Command &command) {
  using Variant = TransposeVariant;
  using Method = TransposeMethod;
  TransposeFlags shape(command);
  auto &variant = command.add<Variant>(
      "variant", "name", "The kind of kernel", cl::init(Variant::Tuned),
      cl::values(
          clEnumValN(Variant::Tuned, "tuned",
                     "The fastest for the shape (default)"),
          clEnumValN(Variant::Naive, "naive", "No shared memory"),
          clEnumValN(Variant::Conflicted, "conflicted", "A plain 32x32 tile"),
          clEnumValN(Variant::Padded, "padded", "A 32x33 tile"),
          clEnumValN(Variant::Swizzled, "swizzled", "A swizzled 32x32 tile"),
          clEnumValN(Variant::Tma, "tma", "TMA both ways, for sm_90 and up")));
  auto &method = command.add<Method>(
      "method", "name", "How the tuned variant moves a tile",
      cl::init(Method::Auto),
      cl::values(clEnumValN(Method::Auto, "auto", "By the cost (default)"),
                 clEnumValN(Method::Blocks, "blocks",
                            "Transpose squares in registers; aligned rows"),
                 clEnumValN(Method::Gather, "gather",
                            "Gather from shared memory; any shape"),
                 clEnumValN(Method::Gather, "staged", "The same"),
                 clEnumValN(Method::Direct, "direct",
                            "Gather with no shared memory; any shape")));
  auto &tile = command.add<std::string>("tile", "RxC",
                                        "The part of the input for one block");
  auto &threads =
      command.add<int64_t>("threads", "n", "The threads in a block");
  auto &order =
      command.add<std::string>("order", "order",
                               "How blocks visit tiles: rows, columns, or "
                               "grouped[:N] (bands of N tile rows)");
  auto &storeBytes = command.add<int64_t>(
      "store-bytes", "n", "For gather and direct: the bytes in each store");
  auto &layout = command.add<std::string>(
      "layout", "layout",
      "The shared tile's layout, in any notation of 'swz layout'");
  auto &output = command.addOutput();
  if (Error error = command.parse())
    return error;

  Expected<TransposeOptions> options = shape.get();
  if (!options)
    return options.takeError();
  Expected<SmallVector<int64_t>> sides = parseSizes(tile, 1, 2);
  if (!sides)
    return sides.takeError();
  if (!sides->empty()) {
    options->tileRows = sides->front();
    options->tileCols = sides->back();
  }
  if (Error error = parseOrder(order).moveInto(options->bandHeight))
    return error;
  options->variant = variant;
  options->method = method;
  options->threads = threads;
  options->storeBytes = storeBytes;
  options->layout = layout;
  return command.printKernel(generateTranspose(*options), output);
}

Error tuneTransposes(Command &command) {
  TransposeFlags shape(command);
  if (Error error = command.parse())
    return error;
  Expected<TransposeOptions> problem = shape.get();
  if (!problem)
    return problem.takeError();
  if (Error error = planTranspose(*problem).takeError())
    return error;
  Expected<std::unique_ptr<Device>> device = Device::openCuda();
  if (!device)
    return device.takeError();

  int count = 0;
  Expected<TimedTranspose> best =
      tuneTranspose(**device, *problem, [&](const TimedTranspose &timed) {
        if (!count)
          llvm::errs() << llvm::formatv("{0}: a copy takes {1:F4} ms\n",
                                        (*device)->getName(),
                                        timed.copyMilliseconds);
        llvm::errs() << llvm::formatv(
            "[{0,3}] {1,8:F4} ms, {2:F3} of a copy: {3}\n", ++count,
            timed.milliseconds, timed.copyMilliseconds / timed.milliseconds,
            formatTuningFlags(timed.options));
      });
  if (!best)
    return best.takeError();
  llvm::errs() << llvm::formatv(
      "best: {0:F4} ms, {1:F3} of a copy; its result is right\n",
      best->milliseconds, best->copyMilliseconds / best->milliseconds);
  return writeFiles({{"-", {formatTuningFlags(best->options), "\n"}}});
}

} // namespace mlir::swz
