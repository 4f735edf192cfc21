//===- FixedCosts.cpp - Sites whose cost has no address in it -------------===//

#include "Conflicts/Ptxas/Rules.h"
#include "Conflicts/SiteModels.h"
#include "IR/MemRefs.h"
#include "Layout/Hardware.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"

namespace mlir::swz {

/// The text of `op` if it is inline PTX, and otherwise its name. NVVM's ops are
/// named after their instructions.
static StringRef getInstructionText(Operation *op) {
  if (auto code = dyn_cast<LLVM::InlineAsmOp>(op))
    return code.getAsmString();
  if (auto code = dyn_cast<NVVM::InlinePtxOp>(op))
    return code.getPtxCode();
  return op->getName().getStringRef();
}

/// The four warps of a group share the reading of 32 bytes from each row of A
/// and each column of B.
static constexpr int64_t kDepthBytes = 32, kGroupWarps = 4, kGroupRows = 64;

/// One warp's wavefronts for that many rows and columns.
static double countOperandLines(int64_t lines) {
  return static_cast<double>(lines * kDepthBytes) /
         (kGroupWarps * kBankRowBytes);
}

double countWgmmaWavefronts(Operation *op) {
  if (auto mma = dyn_cast<NVVM::WgmmaMmaAsyncOp>(op))
    return countOperandLines(kGroupRows + mma.getShape().getN());
  if (auto mma = dyn_cast<nvgpu::WarpgroupMmaOp>(op)) {
    MemRefType tile = mma.getDescriptorA().getType().getTensor();
    VectorType sums = mma.getMatrixC().getType().getFragmented();
    int64_t steps = sums.getDimSize(0) / kGroupRows *
                    (tile.getDimSize(1) *
                     getElementBytes(tile.getElementType()) / kDepthBytes);
    return countOperandLines(steps * (kGroupRows + sums.getDimSize(1)));
  }
  int64_t lines = 0;
  for (StringRef text : llvm::drop_begin(
           llvm::split(getInstructionText(op), "wgmma.mma_async"))) {
    text = text.split(';').first;
    unsigned columns = 0;
    if (text.split(".m64n").second.consumeInteger(10, columns))
      return 0;
    // A is in registers if a second list follows that of the sums. If A is
    // sparse, B is twice as deep.
    lines += int64_t{columns} * (text.contains(".sp.") ? 2 : 1) +
             (text.count('{') > 1 ? 0 : kGroupRows);
  }
  return countOperandLines(lines);
}

/// Whether the PTX `code` has an address, in brackets, in an instruction other
/// than those of TMA and mbarriers.
static bool hasCountedAddress(StringRef code) {
  return llvm::any_of(llvm::split(code, ';'), [](StringRef statement) {
    return statement.contains('[') && !statement.contains("mbarrier.") &&
           !statement.contains("cp.async.bulk") &&
           !statement.contains("prefetch");
  });
}

std::optional<FixedCost> getFixedCost(Operation *op) {
  if (!isa<LLVM::InlineAsmOp>(op) &&
      !isa_and_present<NVVM::NVVMDialect, nvgpu::NVGPUDialect>(
          op->getDialect()))
    return std::nullopt;
  StringRef text = getInstructionText(op);
  auto has = [&](auto... parts) { return (text.contains(parts) || ...); };
  FixedCost unknown{0, reasons::kNoModel.blame(op)};
  // The lifter ends an instruction in `[]` if it has no model of it.
  if (hasCountedAddress(text) || text.ends_with("[]"))
    return unknown;
  if (double wavefronts = countWgmmaWavefronts(op); wavefronts > 0) {
    auto guess = op->getAttrOfType<StringAttr>(kGuessAttrName);
    return FixedCost{wavefronts,
                     guess ? InexactReason{Certainty::Sampled, guess.data()}
                           : InexactReason()};
  }
  // The lifter keeps only a commit for which `ptxas` adds the smallest wgmma.
  if (has("wgmma.commit_group") && op->hasAttr(kSpellingAttrName))
    return FixedCost{countOperandLines(kGroupRows + kMatrixRows),
                     reasons::kEmptyGroup};
  if (has("wgmma.mma_async", "tcgen05.mma.", "tcgen05.cp", "tcgen05.dealloc") ||
      text.ends_with("tcgen05.mma"))
    return unknown;
  bool usesMbarrier = has("mbarrier.") && !isMemoryEffectFree(op) &&
                      !isa<nvgpu::MBarrierCreateOp>(op);
  if (has("tensormap.cp_fenceproxy") ||
      (usesMbarrier && !ArchRules::get(op).hasMbarrierUnit()))
    return FixedCost{1, reasons::kExpanded.blame(op)};
  if (has(kSpillPragma))
    return FixedCost{0, reasons::kSpills};
  if (op->hasAttr(kAlignmentsAttrName))
    return FixedCost{};
  return std::nullopt;
}

} // namespace mlir::swz
