//===- Hooks.cpp - Calls from a kernel to its machine ---------------------===//

#include "Runtime/Emulator/Hooks.h"

namespace mlir::swz {

/// Enough for every op that has an emulation.
static constexpr int64_t kSlots = 32;

static void runHook(const Hooks::Hook *hook, const Hooks *hooks, Slots slots) {
  Machine &machine = *hooks->machine;
  machine.getThread().loc = hook->loc;
  machine.getThread().hook = hook->number;
  machine.getThread().slots = slots;
  hook->emulation(machine, slots);
  machine.stopAfterFault();
}

HookBuilder::HookBuilder(RewriterBase &rewriter, LLVM::LLVMFuncOp function,
                         Hooks &hooks)
    : ImplicitLocOpBuilder(function.getLoc(), rewriter), rewriter(rewriter),
      hooks(hooks) {
  setInsertionPointToStart(&function.front());
  slots = LLVM::AllocaOp::create(*this, getType<LLVM::LLVMPointerType>(),
                                 getI64Type(), getWord(kSlots));
}

Value HookBuilder::getWord(int64_t number) {
  return LLVM::ConstantOp::create(*this, getI64Type(), number);
}

Value HookBuilder::widen(Value value) {
  if (value.getType().isInteger(64))
    return value;
  return LLVM::ZExtOp::create(*this, getI64Type(), value);
}

SmallVector<Value> HookBuilder::call(Emulation emulation, ValueRange operands,
                                     TypeRange results) {
  Type pointer = slots.getType();
  int32_t next = 0;
  auto takeSlot = [&]() -> Value {
    assert(next < kSlots && "an emulated op has too many operands");
    if (!next++)
      return slots;
    return LLVM::GEPOp::create(*this, pointer, getI64Type(), slots,
                               ArrayRef<LLVM::GEPArg>{next - 1});
  };
  auto getAddress = [&](auto *address) -> Value {
    return LLVM::IntToPtrOp::create(*this, pointer,
                                    getWord(llvm::bit_cast<int64_t>(address)));
  };
  for (Value operand : operands)
    LLVM::StoreOp::create(*this, operand, takeSlot());
  hooks.all.push_back({std::move(emulation), getLoc(), hooks.all.size()});
  LLVM::CallOp::create(
      *this,
      LLVM::LLVMFunctionType::get(getType<LLVM::LLVMVoidType>(),
                                  {pointer, pointer, pointer}),
      ValueRange{getAddress(runHook), getAddress(&hooks.all.back()),
                 getAddress(&hooks), slots});

  return llvm::map_to_vector(results, [&](Type type) -> Value {
    auto aggregate = dyn_cast<LLVM::LLVMStructType>(type);
    if (!aggregate)
      return LLVM::LoadOp::create(*this, type, takeSlot());
    Value value = LLVM::PoisonOp::create(*this, aggregate);
    for (auto [index, field] : llvm::enumerate(aggregate.getBody()))
      value = LLVM::InsertValueOp::create(
          *this, value, LLVM::LoadOp::create(*this, field, takeSlot()),
          static_cast<int64_t>(index));
    return value;
  });
}

} // namespace mlir::swz
