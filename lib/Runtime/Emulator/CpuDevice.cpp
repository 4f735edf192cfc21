//===- CpuDevice.cpp - Running GPU kernels on the CPU ---------------------===//
//
// The CPU device compiles the NVVM that would have become PTX for this process,
// so tests without a GPU cover the whole pipeline up to LLVM.
//
//     Retarget      replaces NVVM ops by Emulations, through Hooks
//     Instrument    puts a check before each access
//     Machine       runs the threads of a block as fibers
//     Checker       bounds and alignment; races by RaceDetector
//     RequestLog    groups the accesses into the requests of warps
//
// Merging drops accesses, and with them their races. So where it has changed
// the kernel, the unmerged code runs first, only to be checked.
//
//===----------------------------------------------------------------------===//

#include "IR/Diagnostics.h"
#include "Runtime/Emulator/Retarget.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/TargetSelect.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

namespace {

class CpuDevice : public Device {
public:
  explicit CpuDevice(CpuOptions options) : options(std::move(options)) {}

  StringRef getName() const override { return "the CPU"; }

  CompileOptions getCompileOptions() const override {
    CompileOptions result{"sm_90a", OutputFormat::Nvvm};
    result.keepsLocations = true;
    result.keepsUnmerged = options.checksRaces;
    return result;
  }

  Expected<uint64_t> allocate(uint64_t bytes) override {
    Expected<Allocation &> array = memory.allocate(bytes, "an array");
    if (!array)
      return array.takeError();
    llvm::fill(array->bytes, kPoisonByte);
    return llvm::bit_cast<uint64_t>(array->bytes.data());
  }

  Error release(uint64_t address) override {
    return memory.erase(llvm::bit_cast<char *>(address))
               ? Error::success()
               : fail("{0:x} is not an allocation of this device", address);
  }

  Error upload(uint64_t target, ArrayRef<char> source) override {
    return access(target, source.size(),
                  [&](char *bytes) { llvm::copy(source, bytes); });
  }

  Error download(MutableArrayRef<char> target, uint64_t source) override {
    return access(source, target.size(), [&](char *bytes) {
      std::copy_n(bytes, target.size(), target.data());
    });
  }

  AllocationMap memory;
  CpuOptions options;

private:
  Error access(uint64_t address, size_t size,
               function_ref<void(char *)> action) {
    auto *start = llvm::bit_cast<char *>(address);
    Allocation *array = memory.find(start);
    if (!array || start < array->bytes.begin() || start > array->bytes.end() ||
        size > static_cast<size_t>(array->bytes.end() - start))
      return fail("{0} bytes at {1:x} are not in an allocation of this device",
                  size, address);
    action(start);
    return Error::success();
  }

  Expected<std::unique_ptr<Kernel>> loadKernel(const CompiledModule &module,
                                               const KernelInfo &info) override;
};

/// One version of a kernel's code, compiled for this process.
class Program {
public:
  explicit Program(const KernelInfo &info)
      : info(info), context(MLIRContext::Threading::DISABLED) {}

  Error build(StringRef code);
  Error run(Machine &machine, const Invocation &invocation);

private:
  const KernelInfo &info;
  MLIRContext context;
  Hooks hooks;
  RetargetedModule retargeted;
  std::unique_ptr<ExecutionEngine> engine;
  void (*entry)(void **) = nullptr;
};

class CpuKernel : public Kernel {
public:
  CpuKernel(CpuDevice &device, const KernelInfo &info, const std::string &arch)
      : Kernel(info, arch), device(device), program(getInfo()) {}

  Error build(const CompiledModule &module);

private:
  Error runComplete(const Invocation &invocation) override;
  Error checkUnmerged(const Invocation &invocation);

  CpuDevice &device;
  Program program;
  std::unique_ptr<Program> unmerged;
};

} // namespace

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

/// The same from f64, to f16 or bf16. Even where libgcc has these functions,
/// the JIT cannot see them in a process that loads swz as a Python module.
template <const llvm::fltSemantics &(*getSemantics)()>
static float truncateDouble(double value) {
  APFloat rounded(value);
  bool losesInfo = false;
  rounded.convert(getSemantics(), APFloat::rmNearestTiesToEven, &losesInfo);
  return rounded.bitcastToAPInt().zext(32).bitsToFloat();
}

static llvm::Expected<std::unique_ptr<llvm::TargetMachine>> createHostTarget() {
  [[maybe_unused]] static const bool isMissing =
      llvm::InitializeNativeTarget() ||
      llvm::InitializeNativeTargetAsmPrinter();
  auto host = llvm::orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  // Disable the x86 extensions whose rounding to bf16 flushes subnormals to
  // zero.
  if (host->getTargetTriple().isX86())
    host->addFeatures({"-avx512f", "-avxneconvert"});
  return host->setCodeGenOptLevel(llvm::CodeGenOptLevel::Less)
      .createTargetMachine();
}

Error Program::build(StringRef code) {
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  std::string problem;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    problem = problem.empty() ? diagnostic.str() : problem;
  });
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(code, &context);
  LLVM::LLVMFuncOp kernel;
  if (module)
    module->walk([&](LLVM::LLVMFuncOp function) {
      kernel = function.getName() == info.name ? function : kernel;
    });
  if (!kernel || kernel.isExternal() ||
      kernel.getNumArguments() != info.arguments.size())
    return fail("the CPU device loads only what was compiled with its own "
                "getCompileOptions()");
  if (Error error = retarget(kernel, hooks).moveInto(retargeted))
    return error;

  auto target = createHostTarget();
  if (!target)
    return target.takeError();
  ExecutionEngineOptions options;
  options.enableGDBNotificationListener = false;
  options.enablePerfNotificationListener = false;
  if (Error error = ExecutionEngine::create(*retargeted.module, options,
                                            std::move(*target))
                        .moveInto(engine))
    return fail("the CPU device cannot compile the kernel: {0} {1}",
                llvm::toString(std::move(error)), problem);
  retargeted.externals["__truncsfbf2"] =
      reinterpret_cast<void *>(truncateToBFloat);
  retargeted.externals["__truncdfbf2"] =
      reinterpret_cast<void *>(&truncateDouble<APFloat::BFloat>);
  retargeted.externals["__truncdfhf2"] =
      reinterpret_cast<void *>(&truncateDouble<APFloat::IEEEhalf>);
  engine->registerSymbols([&](llvm::orc::MangleAndInterner mangle) {
    llvm::orc::SymbolMap symbols;
    for (const auto &[name, address] : retargeted.externals)
      symbols[mangle(name)] = {llvm::orc::ExecutorAddr::fromPtr(address),
                               llvm::JITSymbolFlags::Exported};
    return symbols;
  });
  return engine->lookupPacked(retargeted.entry).moveInto(entry);
}

Error Program::run(Machine &machine, const Invocation &invocation) {
  hooks.machine = &machine;
  for (const auto &[bytes, name, loc] : retargeted.sharedArrays)
    if (Error error =
            machine.getChecker()
                .addSharedArray(bytes ? bytes : *invocation.dynamicSharedBytes,
                                name, loc)
                .moveInto(machine.sharedArrays.emplace_back()))
      return error;

  std::vector<uint64_t> values = invocation.arguments;
  SmallVector<void *> pointers(llvm::make_pointer_range(values));
  return machine.run([&] { entry(pointers.data()); });
}

Error CpuKernel::build(const CompiledModule &module) {
  if (Error error = program.build(module.code))
    return error;
  if (module.unmergedCode.empty() || !device.options.checksRaces)
    return Error::success();
  unmerged = std::make_unique<Program>(getInfo());
  return unmerged->build(module.unmergedCode);
}

/// Runs the unmerged code, only to check it. Unless it faults, its writes to
/// the arrays and its printed output are discarded.
Error CpuKernel::checkUnmerged(const Invocation &invocation) {
  CpuOptions options;
  std::string printed;
  llvm::raw_string_ostream output(printed);
  Machine machine(invocation, device.memory, options, output);
  UndoLog undoLog;
  machine.getChecker().setUndoLog(undoLog);
  if (Error error = unmerged->run(machine, invocation)) {
    (llvm::outs() << printed).flush();
    return error;
  }
  undoLog.restore();
  return Error::success();
}

Error CpuKernel::runComplete(const Invocation &invocation) {
  using Kind = KernelArgument::Kind;
  int number = 0;
  for (auto [index, argument, value] :
       llvm::enumerate(getInfo().arguments, invocation.arguments)) {
    if (argument.kind == Kind::Buffer && value) {
      // Check the pointer before the launch. Later, the emulator's own memory
      // may reuse the address of a released array, and hide the mistake.
      Allocation *array = device.memory.find(llvm::bit_cast<char *>(value));
      if (!array)
        return fail(
            "parameter {0} of @{1} is not in an allocation of this device",
            index, getInfo().name);
      array->name = "argument " + std::to_string(number);
    }
    number += !llvm::is_contained({Kind::Size, Kind::Offset, Kind::Stride},
                                  argument.kind);
  }
  if (unmerged)
    if (Error error = checkUnmerged(invocation))
      return error;
  Machine machine(invocation, device.memory, device.options, llvm::outs());
  return program.run(machine, invocation);
}

Expected<std::unique_ptr<Kernel>>
CpuDevice::loadKernel(const CompiledModule &module, const KernelInfo &info) {
  auto kernel = std::make_unique<CpuKernel>(*this, info, module.manifest.arch);
  // Convert an MLIR location to a plain one, since the error outlives the
  // kernel's context.
  if (Error error = llvm::handleErrors(
          kernel->build(module), [](const LocatedError &located) {
            auto own = std::make_unique<KernelError>();
            own->error = {getSourceLocation(located.loc), located.text};
            return Error(std::move(own));
          }))
    return error;
  return kernel;
}

std::unique_ptr<Device> Device::openCpu(CpuOptions options) {
  return std::make_unique<CpuDevice>(std::move(options));
}

} // namespace mlir::swz
