//===- PrivateArrays.cpp - Small arrays of indices in each thread ---------===//

#include "Conflicts/Interpreter/PrivateArrays.h"

#include "Analysis/Loops.h"
#include "IR/MemRefs.h"
#include "Layout/Lanes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::swz {

/// The most elements of an array, and the most times that one store may run.
static constexpr int64_t kMaxPrivateElements = 64;

/// The loops between `array` and its stores, if it has only loads and stores,
/// and every store runs a small, constant number of times.
static std::optional<SmallVector<Operation *>>
findFillers(memref::AllocaOp array) {
  SmallVector<Operation *> loops;
  for (Operation *user : array->getUsers()) {
    if (!isa<memref::LoadOp, memref::StoreOp>(user))
      return std::nullopt;
    int64_t runs = 1;
    for (Operation *op = user;
         isa<memref::StoreOp>(user) && op->getBlock() != array->getBlock();) {
      op = op->getParentOp();
      std::optional<int64_t> iterations = getTripCount(op);
      if (!iterations || *iterations > kMaxPrivateElements)
        return std::nullopt;
      runs *= *iterations;
      if (runs > kMaxPrivateElements)
        return std::nullopt;
      loops.push_back(op);
    }
  }
  return loops;
}

PrivateArrays::PrivateArrays(Operation *kernel) {
  kernel->walk([&](memref::AllocaOp array) {
    MemRefType type = array.getType();
    if (isShared(type) || !type.hasStaticShape() ||
        !type.getLayout().isIdentity() ||
        !type.getElementType().isIntOrIndex() ||
        countElements(type) > kMaxPrivateElements)
      return;
    if (std::optional<SmallVector<Operation *>> loops = findFillers(array)) {
      contents[array].resize(type.getNumElements());
      for (Operation *loop : *loops)
        fillers[loop].push_back(array);
    }
  });
}

void PrivateArrays::forget(Operation *loop) {
  for (Value array : fillers.lookup(loop))
    contents.erase(array);
}

bool PrivateArrays::run(Operation *op, WarpValues &values, uint32_t mask) {
  if (contents.empty() || !isa<memref::LoadOp, memref::StoreOp>(op))
    return false;
  bool isLoad = isa<memref::LoadOp>(op);
  OperandRange address = op->getOperands().drop_front(isLoad ? 0 : 1);
  auto found = contents.find(address.front());
  if (found == contents.end())
    return false;
  WarpValue offset = WarpValue::exact(0);
  for (auto [index, size] : llvm::zip(
           address.drop_front(), getMemRefType(address.front()).getShape())) {
    computeValue(IntegerOp::Mul, offset, WarpValue::exact(size));
    computeValue(IntegerOp::Add, offset, values.get(index));
  }

  // Only an element that all lanes name, whatever the data, is followed.
  size_t element = offset ? offset.parts[0][llvm::countr_zero(mask)] : SIZE_MAX;
  if (offset.trust != Trust::Exact || element >= found->second.size() ||
      llvm::any_of(getLanes(mask), [&](unsigned lane) {
        return static_cast<size_t>(offset.parts[0][lane]) != element;
      })) {
    if (!isLoad)
      contents.erase(found);
    return false;
  }
  WarpValue &own = found->second[element];
  if (!isLoad)
    own = values.get(op->getOperand(0));
  else if (own)
    values.set(op->getResult(0), own);
  return !isLoad || own;
}

} // namespace mlir::swz
