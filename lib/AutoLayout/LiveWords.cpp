//===- LiveWords.cpp - How many registers values take at once -------------===//

#include "AutoLayout/LiveWords.h"

#include "Analysis/Buffers.h"
#include "IR/MemRefs.h"
#include "swz/Layout/BankModel.h"

#include <numeric>

namespace mlir::swz {

int64_t countWords(Type type) {
  if (auto matrix = dyn_cast<gpu::MMAMatrixType>(type))
    return llvm::product_of(matrix.getShape()) *
           getElementBytes(matrix.getElementType()) / kBankRowBytes;
  if (type.isIndex())
    return 1;
  return type.isInteger(1) || isa<BaseMemRefType>(type)
             ? 0
             : llvm::divideCeilSigned(getElementBytes(type), kBankBytes);
}

namespace {

/// Adds up the live ranges of values. Ops are numbered in the order of the
/// text.
class LiveRanges {
public:
  explicit LiveRanges(Operation *kernel) {
    size_t next = 0;
    kernel->walk([&](Operation *op, const WalkStage &stage) {
      if (stage.isBeforeAllRegions())
        spans[op].first = next++;
      spans[op].second = next - 1;
    });
    changes.resize(next);
  }

  void add(Value value, int64_t words) {
    auto [first, last] = spans.lookup(getOwner(value));
    size_t start = isa<OpResult>(value) ? last : first, end = start;
    // A value that a loop uses lives as long as the loop.
    for (Operation *user : value.getUsers())
      if (Operation *outer =
              value.getParentRegion()->findAncestorOpInRegion(*user))
        end = std::max(end, spans.lookup(outer).second);
    changes[start] += words;
    changes[end] -= words;
  }

  double getPeak() {
    std::partial_sum(changes.begin(), changes.end(), changes.begin());
    return static_cast<double>(*llvm::max_element(changes));
  }

private:
  /// The number of each op, and that of the last op inside it.
  DenseMap<Operation *, std::pair<size_t, size_t>> spans;
  std::vector<int64_t> changes;
};

} // namespace

double countLiveWords(Operation *kernel) {
  LiveRanges ranges(kernel);
  kernel->walk([&](Block *block) {
    for (Value argument : block->getArguments())
      ranges.add(argument, countWords(argument.getType()));
    for (Operation &op : *block)
      for (Value result : op.getResults())
        if (isa<memref::AllocaOp>(op) && !isShared(result.getType()))
          ranges.add(result,
                     getStaticBytes(getMemRefType(result)) / kBankBytes);
        else if (!op.hasTrait<OpTrait::ConstantLike>())
          ranges.add(result, countWords(result.getType()));
  });
  return ranges.getPeak();
}

double countLiveWords(Operation *kernel, ArrayRef<Operation *> loads) {
  LiveRanges ranges(kernel);
  for (Operation *load : loads)
    for (Value result : load->getResults())
      ranges.add(result, countWords(result.getType()));
  return ranges.getPeak();
}

} // namespace mlir::swz
