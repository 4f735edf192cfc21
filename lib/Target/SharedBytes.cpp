//===- SharedBytes.cpp - Shared memory as ptxas counts it -----------------===//

#include "Target/SharedBytes.h"

#include "Analysis/Launch.h"
#include "IR/MemRefs.h"
#include "mlir/Target/LLVMIR/TypeToLLVM.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

namespace mlir::swz {

namespace {

struct Array : ArraySize {
  bool isInFunction;
};

} // namespace

static int64_t layOut(ArrayRef<Array> declared) {
  SmallVector<Array> arrays;
  for (bool isPool : {false, true})
    for (bool isInFunction : {true, false})
      llvm::copy_if(
          declared, std::back_inserter(arrays), [&](const Array &array) {
            return !array.bytes == isPool && array.isInFunction == isInFunction;
          });
  uint64_t end = 0;
  for (const Array &array : arrays)
    end = std::min<uint64_t>(
        llvm::SaturatingAdd(llvm::alignTo(end, array.alignment), array.bytes),
        kHugeSize);
  return static_cast<int64_t>(end);
}

static ArraySize
measure(Type type,
        function_ref<ArraySize(const llvm::DataLayout &, llvm::Type *)> get) {
  llvm::LLVMContext context;
  llvm::DataLayout layout(
      llvm::Triple("nvptx64-nvidia-cuda").computeDataLayout());
  return get(layout, LLVM::TypeToLLVMIRTranslator(context).translateType(type));
}

ArraySize getAccessSize(Type type) {
  return measure(type, [](const llvm::DataLayout &layout, llvm::Type *own) {
    return ArraySize{layout.getTypeStoreSize(own).getKnownMinValue(),
                     layout.getABITypeAlign(own).value()};
  });
}

ArraySize getArraySize(Type type) {
  return measure(type, [](const llvm::DataLayout &layout, llvm::Type *own) {
    return ArraySize{layout.getTypeAllocSize(own).getKnownMinValue(),
                     layout.getPrefTypeAlign(own).value()};
  });
}

ArraySize getArraySize(LLVM::GlobalOp global) {
  ArraySize size = getArraySize(global.getType());
  return {size.bytes, global.getAlignment().value_or(size.alignment)};
}

int64_t countSharedBytes(LLVM::LLVMFuncOp kernel, SymbolTable &symbols) {
  SetVector<Operation *> reached = getReachableSymbols(kernel, symbols);
  SmallVector<Array> arrays;
  for (auto global : kernel->getBlock()->getOps<LLVM::GlobalOp>())
    if (global.getAddrSpace() == kSharedSpace &&
        (reached.contains(global) || !getArraySize(global).bytes))
      arrays.push_back({getArraySize(global), /*isInFunction=*/true});
  return layOut(arrays);
}

/// Adds the functions whose code mentions `value`, also through constants.
static void addUsers(const llvm::Value &value,
                     SetVector<const llvm::Function *> &functions) {
  for (const llvm::User *user : value.users())
    if (const auto *instruction = dyn_cast<llvm::Instruction>(user))
      functions.insert(instruction->getFunction());
    else if (isa<llvm::ConstantExpr, llvm::ConstantAggregate>(user))
      addUsers(*user, functions);
}

int64_t countSharedBytes(const llvm::Function &kernel) {
  const llvm::DataLayout &layout = kernel.getDataLayout();
  SmallVector<Array> arrays;
  for (const llvm::GlobalVariable &global : kernel.getParent()->globals()) {
    if (global.getAddressSpace() != kSharedSpace)
      continue;
    SetVector<const llvm::Function *> users;
    addUsers(global, users);
    bool isInFunction = users.size() == 1 && global.hasLocalLinkage();
    for (size_t next = 0; next < users.size(); ++next)
      addUsers(*users[next], users);
    llvm::Type *type = global.getValueType();
    if (users.contains(&kernel) || !layout.getTypeAllocSize(type))
      arrays.push_back(
          {{layout.getTypeAllocSize(type),
            global.getAlign().value_or(layout.getPrefTypeAlign(type)).value()},
           isInFunction});
  }
  return layOut(arrays);
}

} // namespace mlir::swz
