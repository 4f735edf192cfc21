//===- Arch.cpp - The GPUs that swz compiles for --------------------------===//

#include "Target/Arch.h"

#include "Layout/Failure.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::swz {

llvm::Expected<Arch> Arch::get(StringRef name) {
  constexpr int64_t kKiB = 1024;
  static constexpr std::array<Arch, 17> kArchs = {{
      {"sm_75", 75, "+ptx78", 64 * kKiB},
      {"sm_80", 80, "+ptx78", 163 * kKiB},
      {"sm_86", 86, "+ptx78", 99 * kKiB},
      {"sm_87", 87, "+ptx78", 163 * kKiB},
      {"sm_89", 89, "+ptx78", 99 * kKiB},
      {"sm_90", 90, "+ptx80", 227 * kKiB},
      {"sm_90a", 90, "+ptx80", 227 * kKiB},
      {"sm_100", 100, "+ptx87", 227 * kKiB},
      {"sm_100a", 100, "+ptx87", 227 * kKiB},
      {"sm_103", 103, "+ptx88", 227 * kKiB},
      {"sm_103a", 103, "+ptx88", 227 * kKiB},
      {"sm_110", 110, "+ptx90", 227 * kKiB},
      {"sm_110a", 110, "+ptx90", 227 * kKiB},
      {"sm_120", 120, "+ptx87", 99 * kKiB},
      {"sm_120a", 120, "+ptx87", 99 * kKiB},
      {"sm_121", 121, "+ptx88", 99 * kKiB},
      {"sm_121a", 121, "+ptx88", 99 * kKiB},
  }};
  SmallVector<StringRef> names;
  for (const Arch &arch : kArchs) {
    if (arch.name == name)
      return arch;
    names.push_back(arch.name);
  }
  return fail("unknown architecture '{0}'; choose from {1}", name,
              llvm::iterator_range(names));
}

/// LLVM's back end aborts on an instruction that the target lacks, so the ones
/// that kernels commonly use are checked first.
static int getFirstVersion(Operation *op) {
  if (auto mma = dyn_cast<NVVM::MmaOp>(op)) {
    bool isHalf = mma.getMultiplicandAPtxType() == NVVM::MMATypes::f16;
    bool isTuring =
        isHalf ? mma.getShape().getK() <= 8
               : mma.getShape().getM() == 8 && mma.getShape().getK() > 4;
    return isTuring ? 75 : 80;
  }
  return llvm::StringSwitch<int>(op->getName().getStringRef())
      .StartsWith("nvvm.tcgen05", 100)
      .StartsWith("nvvm.cp.async.bulk", 90)
      .StartsWith("nvvm.stmatrix", 90)
      .StartsWith("nvvm.cluster", 90)
      .StartsWith("nvvm.elect", 90)
      .StartsWith("nvvm.fence.proxy", 90)
      .StartsWith("nvvm.fence.mbarrier", 90)
      .StartsWith("nvvm.prefetch", 90)
      .StartsWith("nvvm.mbarrier.try_wait", 90)
      .StartsWith("nvvm.mbarrier.arrive.expect_tx", 90)
      .StartsWith("nvvm.mbarrier", 80)
      .StartsWith("nvvm.cp.async", 80)
      .StartsWith("nvvm.redux", 80)
      .StartsWith("nvvm.mma.sp", 80)
      .Default(0);
}

LogicalResult Arch::checkOps(Operation *top) const {
  WalkResult result = top->walk([&](Operation *op) -> WalkResult {
    StringRef opName = op->getName().getStringRef();
    bool isHopperOnly = opName.starts_with("nvvm.wgmma");
    int first = getFirstVersion(op);
    if (isHopperOnly ? name == "sm_90a" : version >= first)
      return success();
    return emitError(op->getLoc())
           << "'" << opName << "' needs "
           << (isHopperOnly ? "sm_90a"
                            : "sm_" + std::to_string(first) + " or later")
           << ", but the architecture is " << name;
  });
  return failure(result.wasInterrupted());
}

} // namespace mlir::swz
