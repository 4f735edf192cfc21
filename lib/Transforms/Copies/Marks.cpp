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

void markCopyStart(IntBuilder &b, CopyOp copy) {
  auto from = memref::ExtractStridedMetadataOp::create(b, copy.getSource());
  auto to = memref::ExtractStridedMetadataOp::create(b, copy.getTarget());
  SmallVector<Int> numbers{1};
  for (auto [read, written] : llvm::zip(from.getSizes(), to.getSizes())) {
    Int source = max(b.wrap(read), 0), target = max(b.wrap(written), 0);
    numbers[0] = both(numbers[0], copy.getFill() ? target >= source
                                                 : equal(source, target));
  }
  for (Operation *side : {from, to})
    for (Value number : side->getResults().drop_front())
      numbers.push_back(b.wrap(number));
  buildMark(b, kCopyStartMark, numbers);
}

void markCopyEnd(IntBuilder &b) { buildMark(b, kCopyEndMark, {}); }

} // namespace mlir::swz
