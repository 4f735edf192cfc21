//===- Marks.cpp - Where a copy starts and ends ---------------------------===//

#include "Transforms/Copies/Marks.h"

#include "IR/CreatedDialects.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::swz {

static void buildMark(IntBuilder &b, StringRef text, ArrayRef<Int> numbers) {
  SmallVector<Value> operands;
  for (const Int &number : numbers)
    operands.push_back(b.get(number, b.getI64Type()));
  std::string constraints =
      llvm::join(SmallVector<StringRef>(operands.size(), "l"), ",");
  LLVM::InlineAsmOp::create(b, TypeRange(), operands, text, constraints,
                            /*has_side_effects=*/true,
                            /*is_align_stack=*/false, LLVM::TailCallKind::None,
                            LLVM::AsmDialectAttr(), ArrayAttr());
}

static void markViews(IntBuilder &b, const CopyOperands &copy) {
  int64_t bytes = copy.proved.elementBytes;
  SmallVector<Int> numbers{bytes};
  for (size_t side : {kSource, kTarget}) {
    Value memref = copy.get(side);
    auto view = memref::ExtractStridedMetadataOp::create(b, memref);
    Int base =
        b.wrap(memref::ExtractAlignedPointerAsIndexOp::create(b, memref));
    numbers.push_back(base + b.wrap(view.getOffset()) * bytes);
    for (Value size : view.getSizes())
      numbers.push_back(b.wrap(size));
    for (Value stride : view.getStrides())
      numbers.push_back(b.wrap(stride) * bytes);
  }
  buildMark(b, kCopyViewsMark, numbers);
}

void markCopyStart(IntBuilder &b, const CopyOperands &operands) {
  CopyOp copy = operands.op;
  auto from = memref::ExtractStridedMetadataOp::create(b, copy.getSource());
  auto to = memref::ExtractStridedMetadataOp::create(b, copy.getTarget());
  SmallVector<Int> numbers{1, copy.getAsync() ? 1 : 0};
  for (auto [read, written] : llvm::zip(from.getSizes(), to.getSizes())) {
    Int source = max(b.wrap(read), 0), target = max(b.wrap(written), 0);
    numbers[0] = both(numbers[0], copy.getFill() ? target >= source
                                                 : equal(source, target));
  }
  for (Operation *side : {from, to})
    for (Value number : side->getResults().drop_front())
      numbers.push_back(b.wrap(number));
  buildMark(b, kCopyStartMark, numbers);
  auto isPlainGlobal = [](const CopySide &side) {
    return !side.isShared && side.layout->isIdentity();
  };
  if (!operands.groups.empty() &&
      llvm::all_of(operands.proved.sides, isPlainGlobal))
    markViews(b, operands);
}

void markCopyEnd(IntBuilder &b) { buildMark(b, kCopyEndMark, {}); }

void markGroupOp(IntBuilder &b, Operation *op) {
  auto wait = dyn_cast<WaitCopiesOp>(op);
  if (!wait || !wait.getPending())
    buildMark(b, kCommitMark, {});
  if (wait)
    buildMark(b, kWaitMark, Int(wait.getPending().value_or(0)));
}

} // namespace mlir::swz
