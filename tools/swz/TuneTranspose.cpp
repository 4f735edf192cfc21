//===- TuneTranspose.cpp - swz tune transpose -----------------------------===//

#include "TransposeFlags.h"
#include "swz/Runtime/Tuner.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

Error tuneTransposes(Command &command) {
  TransposeFlags shape(command);
  command.parse();
  Expected<TransposeOptions> problem = shape.get();
  if (!problem)
    return problem.takeError();
  if (Error error = completeTransposeOptions(*problem).takeError())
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
