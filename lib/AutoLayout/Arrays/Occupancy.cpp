//===- Occupancy.cpp - What advice does to a kernel's resident blocks -----===//

#include "AutoLayout/Arrays/ArrayAdvice.h"
#include "Conflicts/Import/Profile.h"

#include <cmath>

namespace mlir::swz {

/// The registers of a kernel whose PTX holds `work.liveWords` at once.
static double guessPtxRegisters(const Work &work) {
  return std::max(work.liveWords, estimateRegisters(work));
}

int64_t ArrayAdviser::countWarps() const {
  return llvm::divideCeilSigned(
      llvm::product_of(kernel.launch.block.value_or(Dim3{1, 1, 1})),
      int64_t{kWarpLanes});
}

int64_t
ArrayAdviser::countResidentBlocks(int64_t moreBytes,
                                  std::optional<double> registers) const {
  constexpr double kMaxRegisters = 255;
  return llvm::cantFail(Arch::get(options.arch))
      .gpu->countResidentBlocks(
          countWarps() * kWarpLanes, staticBytes + poolBytes + moreBytes,
          std::lround(std::clamp(registers.value_or(guessPtxRegisters(work)),
                                 1.0, kMaxRegisters)));
}

double ArrayAdviser::estimateKernelTime(const Work &own,
                                        int64_t moreBytes) const {
  return estimateTime(
      own, static_cast<double>(countResidentBlocks(moreBytes) * countWarps()));
}

/// A formula's addresses take registers. In a kernel with few resident warps,
/// a block that they displace costs more than any layout gains.
std::string ArrayAdviser::findRegisterProblem() const {
  // How the registers can grow: usually, and if `.minnctapersm` tells `ptxas`
  // that it may take them. The second also covers the error of a guess.
  constexpr double kGrowth = 1.25, kFreeGrowth = 1.7;
  constexpr int64_t kFewWarps = 16;
  double registers = guessPtxRegisters(work);
  int64_t fewest = countResidentBlocks(0, registers * kFreeGrowth);
  if (fewest * countWarps() > kFewWarps || fewest == countResidentBlocks(0, 1))
    return "";
  Operation *function = kernel.launch.kernel;
  auto symbol = function->getAttrOfType<StringAttr>(kKernelSymbolAttrName);
  auto least = function->getAttrOfType<IntegerAttr>(kLeastBlocksAttrName);
  std::optional<int64_t> counted;
  if (symbol && options.countRegisters)
    counted = options.countRegisters(symbol);
  if (counted)
    registers = static_cast<double>(*counted);
  int64_t before = countResidentBlocks(0, registers);
  int64_t after = countResidentBlocks(
      0, registers * (counted && !least ? kGrowth : kFreeGrowth));
  bool losesAThird = 3 * after <= 2 * before;
  if (!losesAThird || after * countWarps() > kFewWarps ||
      (least && least.getInt() >= before))
    return "";
  return llvm::formatv("its registers may cost one of the {0} resident blocks; "
                       "to try it, ask for {0} in __launch_bounds__",
                       before);
}

} // namespace mlir::swz
