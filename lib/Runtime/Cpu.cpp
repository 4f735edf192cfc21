//===- Cpu.cpp - Running GPU kernels on the CPU ---------------------------===//

#include "Runtime/Cpu.h"

#include "Layout/Failure.h"
#include "Runtime/Machine.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/TargetSelect.h"

#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using llvm::Error;

namespace mlir::swz {
namespace {

/// Rewrites NVVM into code for this process: each NVVM op becomes a call to its
/// emulation, and each shared array an address in the machine.
class Retargeter {
public:
  Retargeter(ModuleOp module, Machine &machine)
      : module(module), machine(machine),
        b(module.getLoc(), module.getContext()) {}

  LogicalResult run(StringRef kernelName);

private:
  Value getAddress(const void *address, Type type);
  LogicalResult replaceOp(Operation *op, Value slots);
  LogicalResult replaceSharedArray(LLVM::AddressOfOp op);
  LogicalResult bindExternal(LLVM::LLVMFuncOp function);

  ModuleOp module;
  Machine &machine;
  ImplicitLocOpBuilder b;
  std::deque<Emulation> emulations;
  /// Dynamic shared memory is under the null key.
  DenseMap<Operation *, char *> arrays;
};

} // namespace

static constexpr int64_t kSlots = 32;

static void emulate(const Emulation *emulation, Machine *machine, Slots slots) {
  (*emulation)(*machine, slots);
}

Value Retargeter::getAddress(const void *address, Type type) {
  Value bits = LLVM::ConstantOp::create(b, b.getI64Type(),
                                        llvm::bit_cast<int64_t>(address));
  return LLVM::IntToPtrOp::create(b, type, bits);
}

LogicalResult Retargeter::replaceOp(Operation *op, Value slots) {
  Emulation &emulation = emulations.emplace_back(getEmulation(op));
  if (!emulation)
    return emitError(op->getLoc()) << "the CPU device cannot run '"
                                   << op->getName() << "'; use --device=cuda";
  Type pointer = slots.getType();
  int32_t next = 0;
  auto takeSlot = [&] {
    return LLVM::GEPOp::create(b, pointer, b.getI64Type(), slots,
                               ArrayRef<LLVM::GEPArg>{next++});
  };
  for (Value operand : op->getOperands())
    LLVM::StoreOp::create(b, operand, takeSlot());
  LLVM::CallOp::create(
      b,
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(b.getContext()),
                                  {pointer, pointer, pointer}),
      ValueRange{getAddress(reinterpret_cast<void *>(emulate), pointer),
                 getAddress(&emulation, pointer), getAddress(&machine, pointer),
                 slots});
  for (Value result : op->getResults()) {
    auto aggregate = dyn_cast<LLVM::LLVMStructType>(result.getType());
    if (!aggregate) {
      result.replaceAllUsesWith(
          LLVM::LoadOp::create(b, result.getType(), takeSlot()));
      continue;
    }
    Value value = LLVM::PoisonOp::create(b, aggregate);
    for (auto [index, type] : llvm::enumerate(aggregate.getBody()))
      value = LLVM::InsertValueOp::create(
          b, value, LLVM::LoadOp::create(b, type, takeSlot()),
          static_cast<int64_t>(index));
    result.replaceAllUsesWith(value);
  }
  op->erase();
  return success();
}

LogicalResult Retargeter::replaceSharedArray(LLVM::AddressOfOp op) {
  auto global = module.lookupSymbol<LLVM::GlobalOp>(op.getGlobalName());
  if (!global || global.getAddrSpace() != 3)
    return success();
  uint64_t bytes = DataLayout().getTypeSize(global.getType());
  char *&array = arrays[bytes ? global : nullptr];
  if (!array)
    if (Error error =
            machine
                .addSharedArray(
                    bytes ? bytes : machine.getInvocation().getSharedBytes(),
                    global.getAlignment().value_or(kMaxAccessBytes))
                .moveInto(array))
      return emitError(op.getLoc()) << llvm::toString(std::move(error));
  op.replaceAllUsesWith(getAddress(array, op.getType()));
  op.erase();
  return success();
}

/// libdevice's functions have the names of the C library's behind a prefix.
LogicalResult Retargeter::bindExternal(LLVM::LLVMFuncOp function) {
  StringRef name = function.getName();
  if (name == "malloc" || name == "free" ||
      function.symbolKnownUseEmpty(module))
    return success();
  if (name.consume_front("__nv_") && dlsym(RTLD_DEFAULT, name.str().c_str()))
    return SymbolTable(module).rename(function, name);
  return emitError(function.getLoc())
         << "the CPU device cannot call '" << function.getName()
         << "'; use --device=cuda";
}

LogicalResult Retargeter::run(StringRef kernelName) {
  // Other kernels may use ops that this one does not.
  for (auto function :
       llvm::make_early_inc_range(module.getOps<LLVM::LLVMFuncOp>()))
    if (function->hasAttr(NVVM::NVVMDialect::getKernelFuncAttrName()) &&
        function.getName() != kernelName)
      function.erase();

  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    if (function.isExternal()) {
      if (failed(bindExternal(function)))
        return failure();
      continue;
    }
    function->setDiscardableAttrs(b.getDictionaryAttr({}));
    function.removeArgAttrsAttr();
    b.setInsertionPointToStart(&function.front());
    Value slots = LLVM::AllocaOp::create(
        b, LLVM::LLVMPointerType::get(b.getContext()), b.getI64Type(),
        LLVM::ConstantOp::create(b, b.getI64Type(), kSlots));
    WalkResult result = function.walk([&](Operation *op) -> WalkResult {
      b.setInsertionPoint(op);
      if (auto address = dyn_cast<LLVM::AddressOfOp>(op))
        return replaceSharedArray(address);
      if (isa<NVVM::NVVMDialect>(op->getDialect()) ||
          isa<LLVM::InlineAsmOp, LLVM::CallIntrinsicOp>(op))
        return replaceOp(op, slots);
      return success();
    });
    if (result.wasInterrupted())
      return failure();
  }
  for (auto global :
       llvm::make_early_inc_range(module.getOps<LLVM::GlobalOp>()))
    if (global.getAddrSpace() == 3)
      global.erase();
  return success();
}

/// LLVM calls this to round to bf16, and libgcc has it only from version 13.
/// The result goes in the low half of a floating-point register.
static float truncateToBFloat(float value) {
  // On x86 a bf16 that is merely moved may travel as a float and come back
  // through here, so a signalling NaN must not be made quiet.
  auto bits = llvm::bit_cast<uint32_t>(value);
  if ((bits & 0xffff) == 0)
    return llvm::bit_cast<float>(bits >> 16);
  APFloat rounded(value);
  bool losesInfo = false;
  rounded.convert(APFloat::BFloat(), APFloat::rmNearestTiesToEven, &losesInfo);
  return rounded.bitcastToAPInt().zext(32).bitsToFloat();
}

static Error runInChild(function_ref<Error()> work) {
  constexpr size_t kMessageBytes = 512;
  llvm::Expected<HostBuffer> message = HostBuffer::allocate(kMessageBytes, 1);
  if (!message)
    return message.takeError();
  pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT})
      signal(fault, SIG_DFL);
    if (Error error = work())
      llvm::toString(std::move(error)).copy(message->data(), kMessageBytes - 1);
    _exit(0);
  }
  int status = 0;
  if (child < 0 ||
      llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0) < 0)
    return fail("cannot start the CPU device: {0}", llvm::sys::StrError());
  if (WIFSIGNALED(status))
    return fail("the kernel faulted ({0}); look for an access that is out of "
                "bounds or misaligned",
                strsignal(WTERMSIG(status)));
  if (status || *message->data())
    return fail("{0}",
                status ? "the CPU device stopped early" : message->data());
  return Error::success();
}

static llvm::Expected<std::unique_ptr<llvm::TargetMachine>> createHostTarget() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  auto host = llvm::orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  // These extensions bring a rounding to bf16 that flushes subnormals to zero.
  if (host->getTargetTriple().isX86())
    host->addFeatures({"-avx512f", "-avxneconvert"});
  return host->setCodeGenOptLevel(llvm::CodeGenOptLevel::Less)
      .createTargetMachine();
}

static Error compileAndRun(ModuleOp module, Machine &machine) {
  auto target = createHostTarget();
  if (!target)
    return target.takeError();
  ExecutionEngineOptions options;
  options.enableGDBNotificationListener = false;
  options.enablePerfNotificationListener = false;
  auto engine = ExecutionEngine::create(module, options, std::move(*target));
  if (!engine)
    return engine.takeError();
  (*engine)->registerSymbols([](llvm::orc::MangleAndInterner mangle) {
    return llvm::orc::SymbolMap{
        {mangle("__truncsfbf2"),
         {llvm::orc::ExecutorAddr::fromPtr(truncateToBFloat),
          llvm::JITSymbolFlags::Exported}}};
  });
  auto kernel = (*engine)->lookupPacked(machine.getInvocation().kernel.name);
  if (!kernel)
    return kernel.takeError();
  std::vector<uint64_t> values = machine.getInvocation().values;
  SmallVector<void *> pointers(llvm::make_pointer_range(values));
  return runInChild(
      [&] { return machine.run([&] { (*kernel)(pointers.data()); }); });
}

LogicalResult runOnCpu(gpu::GPUModuleOp kernels, const Invocation &invocation) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(kernels.getLoc());
  for (Operation &op : *kernels.getBody())
    module->push_back(op.clone());
  Machine machine(invocation);
  Retargeter retargeter(*module, machine);
  if (failed(retargeter.run(invocation.kernel.name)))
    return failure();
  if (Error error = compileAndRun(*module, machine))
    return emitError(UnknownLoc::get(kernels.getContext()))
           << llvm::toString(std::move(error));
  return success();
}

} // namespace mlir::swz
