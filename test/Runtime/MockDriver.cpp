//===- MockDriver.cpp - A libcuda that runs kernels on the CPU ------------===//
//
// It cannot run PTX, so it compiles the file that SWZ_MOCK_SOURCE names once
// more, for the CPU device. All else comes from the program under test: the
// names of kernels, their parameters, the sizes of launches and the copies.
//
//===----------------------------------------------------------------------===//

#include "mlir/Parser/Parser.h"
#include "swz/Runtime/Device.h"
#include "llvm/ADT/StringExtras.h"

#include <cstring>

using namespace mlir;
using namespace mlir::swz;

namespace {

struct Function {
  std::unique_ptr<Kernel> kernel;
  int64_t maxSharedBytes = int64_t{48} * 1024;
};

struct LaunchConfig {
  std::array<unsigned, 3> grid, block;
  unsigned sharedBytes;
};

} // namespace

static constexpr int kSuccess = 0, kInvalidValue = 1, kNotFound = 500;

static Device &getDevice() {
  static const std::unique_ptr<Device> kDevice = Device::openCpu();
  return *kDevice;
}

static int getStatus(llvm::Error error) {
  bool hasFailed = static_cast<bool>(error);
  llvm::logAllUnhandledErrors(std::move(error), llvm::errs());
  return hasFailed ? kInvalidValue : kSuccess;
}

// NOLINTBEGIN(readability-identifier-naming): these are the driver's names.
extern "C" {

int cuInit() { return kSuccess; }
int cuDeviceGet() { return kSuccess; }
int cuDevicePrimaryCtxRetain() { return kSuccess; }
int cuCtxPushCurrent_v2() { return kSuccess; }
int cuCtxPopCurrent_v2() { return kSuccess; }
int cuStreamSynchronize() { return kSuccess; }
int cuModuleUnload() { return kSuccess; }

int cuGetErrorString(int status, const char **text) {
  *text = status == kNotFound ? "not found" : "invalid value";
  return kSuccess;
}

int cuModuleLoadDataEx(const char **module, const char *ptx) {
  *module = ptx;
  return kSuccess;
}

int cuModuleGetFunction(Function **function, const char *ptx,
                        const char *name) {
  const char *path = std::getenv("SWZ_MOCK_SOURCE");
  if (!path || !StringRef(ptx).contains(std::string(".entry ") + name + "("))
    return kNotFound;
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  OwningOpRef<ModuleOp> source = parseSourceFile<ModuleOp>(path, &context);
  std::optional<CompiledModule> code;
  if (source)
    code = compile(*source, getDevice().getCompileOptions());
  if (!code)
    return kNotFound;
  *function = new Function;
  return getStatus(getDevice().load(*code, name).moveInto((*function)->kernel));
}

int cuFuncSetAttribute(Function *function, int, int bytes) {
  function->maxSharedBytes = bytes;
  return kSuccess;
}

int cuLaunchKernelEx(const LaunchConfig *config, Function *function,
                     void **parameters) {
  if (config->sharedBytes > function->maxSharedBytes)
    return kInvalidValue;
  Invocation invocation;
  llvm::copy(config->grid, invocation.grid.emplace().begin());
  llvm::copy(config->block, invocation.block.emplace().begin());
  invocation.dynamicSharedBytes = config->sharedBytes;
  for (auto [index, argument] :
       llvm::enumerate(function->kernel->getInfo().arguments)) {
    unsigned bits = 64;
    if (argument.kind == KernelArgument::Kind::Scalar &&
        argument.type != "index")
      llvm::to_integer(StringRef(argument.type).ltrim("bfi"), bits);
    std::memcpy(&invocation.arguments.emplace_back(), parameters[index],
                llvm::divideCeil(bits, CHAR_BIT));
  }
  return getStatus(function->kernel->run(invocation));
}

int cuMemAlloc_v2(uint64_t *address, size_t bytes) {
  return getStatus(getDevice().allocate(bytes).moveInto(*address));
}

int cuMemFree_v2(uint64_t address) {
  return getStatus(getDevice().release(address));
}

int cuMemcpyAsync(void *target, const void *source, size_t bytes) {
  std::memcpy(target, source, bytes);
  return kSuccess;
}

int cuMemAllocManaged(uint64_t *address, size_t bytes) {
  return cuMemAlloc_v2(address, bytes);
}

int cuMemsetD8Async(void *target, uint8_t value, size_t count) {
  std::memset(target, value, count);
  return kSuccess;
}

int cuMemsetD2D32Async(char *target, size_t pitch, uint32_t value, size_t width,
                       size_t height) {
  for (size_t row = 0; row < height; ++row)
    std::fill_n(reinterpret_cast<uint32_t *>(target + row * pitch), width,
                value);
  return kSuccess;
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
