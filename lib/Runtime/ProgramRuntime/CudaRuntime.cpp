//===- CudaRuntime.cpp - What gpu-to-llvm calls ---------------------------===//
//
// Upstream's `libmlir_cuda_runtime` has these functions, but is built only
// where CUDA is installed, so packages of MLIR lack it.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Cuda/CudaLaunch.h"
#include "Runtime/ProgramRuntime/Driver.h"

#include <map>
#include <mutex>
#include <optional>
#include <string>

using namespace swz_cuda;

// Values of enumerations in cuda.h.
static constexpr int kJitErrorLogBuffer = 5, kJitErrorLogBufferSizeBytes = 6,
                     kJitOptimizationLevel = 7;
static constexpr unsigned kStreamNonBlocking = 1, kEventDisableTiming = 2,
                          kMemAttachGlobal = 1;

namespace {

/// A program hands over its code as it starts, before it can name a GPU. So the
/// code is loaded on each GPU at the first launch there.
struct Module {
  std::string code;
  /// The optimization level for PTX, and empty for a cubin.
  std::optional<int> level;
  std::mutex mutex;
  /// The `CUmodule` in each context.
  std::map<void *, void *> loaded;
};

/// How a ranked memref starts. Its sizes follow, and then its strides.
struct MemRef {
  char *allocated, *aligned;
  int64_t offset;

  const int64_t *getSizes() const { return &offset + 1; }
  char *getStart(int64_t elementBytes) const {
    return aligned + offset * elementBytes;
  }
};

} // namespace

static Sizes narrow(intptr_t x, intptr_t y, intptr_t z) {
  if (uint64_t(x | y | z) > INT32_MAX)
    stop("a launch", "a size is negative, or 2^31 or more");
  return {unsigned(x), unsigned(y), unsigned(z)};
}

static void launch(void *function, const LaunchConfig &config, void **arguments,
                   void **extra) {
  // An empty array gives an empty grid, which the driver would refuse.
  if (!config.grid[0] || !config.grid[1] || !config.grid[2])
    return;
  if (config.sharedBytes)
    use("cuFuncSetAttribute", function, kMaxDynamicSharedSizeBytes,
        int(config.sharedBytes));
  use("cuLaunchKernelEx", &config, function, arguments, extra);
}

/// Loads `module` in the current context.
static void *load(const Module &module) {
  void *loaded = nullptr;
  if (!module.level) {
    call("cuModuleLoadData", &loaded, module.code.data());
    return loaded;
  }
  std::array<char, 4096> log{};
  std::array<int, 3> options = {kJitErrorLogBuffer, kJitErrorLogBufferSizeBytes,
                                kJitOptimizationLevel};
  // The driver has one level more than LLVM, and that is its default.
  std::array<uintptr_t, 3> values = {
      reinterpret_cast<uintptr_t>(log.data()), log.size() - 1,
      uintptr_t(*module.level < 3 ? *module.level : 4)};
  int status = tryCall("cuModuleLoadDataEx", &loaded, module.code.c_str(), 3U,
                       options.data(), values.data());
  check("cuModuleLoadDataEx", status, log.data());
  return loaded;
}

#pragma GCC visibility push(default)
extern "C" {

void mgpuSetDefaultDevice(int32_t device) {
  void *context = retainContext(device);
  // Each GPU has its own default stream, and tokens rely on there being one.
  if (currentContext && currentContext != context)
    use("cuStreamSynchronize", static_cast<void *>(nullptr));
  currentContext = context;
}

void *mgpuModuleLoadJIT(const char *ptx, int level) {
  return new Module{ptx, level};
}

void *mgpuModuleLoad(const char *cubin, size_t bytes) {
  return new Module{{cubin, bytes}};
}

/// This runs as the process ends, when the driver may have shut down.
void mgpuModuleUnload(void *handle) {
  auto *module = static_cast<Module *>(handle);
  for (auto [context, loaded] : module->loaded)
    if (void *popped = nullptr; !tryCall("cuCtxPushCurrent_v2", context)) {
      tryCall("cuModuleUnload", loaded);
      tryCall("cuCtxPopCurrent_v2", &popped);
    }
  delete module;
}

void *mgpuModuleGetFunction(void *handle, const char *name) {
  auto *module = static_cast<Module *>(handle);
  InContext context;
  std::lock_guard lock(module->mutex);
  void *&loaded = module->loaded[currentContext];
  if (!loaded)
    loaded = load(*module);
  void *function = nullptr;
  call("cuModuleGetFunction", &function, loaded, name);
  return function;
}

void mgpuLaunchKernel(void *function, intptr_t gridX, intptr_t gridY,
                      intptr_t gridZ, intptr_t blockX, intptr_t blockY,
                      intptr_t blockZ, int32_t sharedBytes, void *stream,
                      void **arguments, void **extra, size_t) {
  launch(function,
         {narrow(gridX, gridY, gridZ), narrow(blockX, blockY, blockZ),
          unsigned(sharedBytes), stream},
         arguments, extra);
}

void mgpuLaunchClusterKernel(void *function, intptr_t clusterX,
                             intptr_t clusterY, intptr_t clusterZ,
                             intptr_t gridX, intptr_t gridY, intptr_t gridZ,
                             intptr_t blockX, intptr_t blockY, intptr_t blockZ,
                             int32_t sharedBytes, void *stream,
                             void **arguments, void **extra) {
  ClusterAttribute cluster(narrow(clusterX, clusterY, clusterZ));
  if (uint64_t(clusterX) * clusterY * clusterZ > kPortableClusterBlocks)
    use("cuFuncSetAttribute", function, kNonPortableClusterSizeAllowed, 1);
  launch(function,
         {narrow(gridX, gridY, gridZ), narrow(blockX, blockY, blockZ),
          unsigned(sharedBytes), stream, &cluster, 1},
         arguments, extra);
}

void *mgpuStreamCreate() {
  void *stream = nullptr;
  use("cuStreamCreate", &stream, kStreamNonBlocking);
  return stream;
}

void mgpuStreamDestroy(void *stream) { use("cuStreamDestroy_v2", stream); }

void mgpuStreamSynchronize(void *stream) { use("cuStreamSynchronize", stream); }

void mgpuStreamWaitEvent(void *stream, void *event) {
  use("cuStreamWaitEvent", stream, event, 0U);
}

void *mgpuEventCreate() {
  void *event = nullptr;
  use("cuEventCreate", &event, kEventDisableTiming);
  return event;
}

void mgpuEventDestroy(void *event) { use("cuEventDestroy_v2", event); }

void mgpuEventSynchronize(void *event) { use("cuEventSynchronize", event); }

void mgpuEventRecord(void *event, void *stream) {
  use("cuEventRecord", event, stream);
}

void *mgpuMemAlloc(uint64_t bytes, void *, bool isHostShared) {
  void *address = nullptr;
  if (bytes && isHostShared)
    use("cuMemAllocManaged", &address, bytes, kMemAttachGlobal);
  else if (bytes)
    use("cuMemAlloc_v2", &address, bytes);
  return address;
}

void mgpuMemFree(void *address, void *stream) {
  if (!address)
    return;
  mgpuStreamSynchronize(stream);
  use("cuMemFree_v2", address);
}

void mgpuMemcpy(void *target, void *source, size_t bytes, void *stream) {
  if (bytes)
    use("cuMemcpyAsync", target, source, bytes, stream);
}

void mgpuMemset16(void *target, uint16_t value, size_t count, void *stream) {
  if (count)
    use("cuMemsetD16Async", target, value, count, stream);
}

void mgpuMemset32(void *target, uint32_t value, size_t count, void *stream) {
  if (count)
    use("cuMemsetD32Async", target, value, count, stream);
}

/// Fills `bytes` with numbers of `width` bytes. Upstream has no such function.
void swzFill(char *target, size_t bytes, uint64_t value, size_t width,
             void *stream) {
  size_t count = bytes / width;
  if (width == 2)
    mgpuMemset16(target, uint16_t(value), count, stream);
  else if (width == 4)
    mgpuMemset32(target, uint32_t(value), count, stream);
  else if (count && width == 1)
    use("cuMemsetD8Async", target, uint8_t(value), count, stream);
  else if (count)
    // The driver sets at most 32 bits at a time, so the low and the high halves
    // are each set as one column of a 2D array.
    for (size_t half : {0, 1})
      use("cuMemsetD2D32Async", target + 4 * half, width,
          uint32_t(value >> 32 * half), size_t{1}, count, stream);
}

void mgpuMemHostRegisterMemRef(int64_t rank, const MemRef *memref,
                               int64_t elementBytes) {
  const int64_t *sizes = memref->getSizes(), *strides = sizes + rank;
  int64_t span = 1;
  for (int64_t dim = 0; dim < rank; ++dim) {
    if (sizes[dim] == 0)
      return;
    if (strides[dim] < 0)
      stop("gpu.host_register", "the memref has a negative stride");
    span += (sizes[dim] - 1) * strides[dim];
  }
  use("cuMemHostRegister_v2", memref->getStart(elementBytes),
      size_t(span * elementBytes), 0U);
}

void mgpuMemHostUnregisterMemRef(int64_t rank, const MemRef *memref,
                                 int64_t elementBytes) {
  for (int64_t dim = 0; dim < rank; ++dim)
    if (memref->getSizes()[dim] == 0)
      return;
  use("cuMemHostUnregister", memref->getStart(elementBytes));
}

/// Returns a copy of the map on the device, which lasts as long as the process.
void *mgpuTensorMapEncodeTiledMemref(int64_t rank, const MemRef *memref,
                                     int64_t type, int64_t interleave,
                                     int64_t swizzle, int64_t promotion,
                                     int64_t fill, const int64_t *box) {
  constexpr int64_t kMaxRank = 5;
  // For each `CUtensorMapDataType`.
  constexpr std::array<int64_t, 13> kBytes = {1, 2, 4, 4, 8, 8, 2,
                                              4, 8, 2, 4, 4, 4};
  const int64_t *sizes = memref->getSizes(), *strides = sizes + rank;
  if (rank < 1 || rank > kMaxRank || uint64_t(type) >= kBytes.size() ||
      strides[rank - 1] != 1)
    stop("nvgpu.tma.create.descriptor",
         "a tensor has 1 to 5 dimensions of numbers, the last with stride 1");
  // The driver lists the fastest dimension first, and has no stride for it.
  std::array<uint64_t, kMaxRank> extents{}, pitches{};
  std::array<uint32_t, kMaxRank> sides{}, steps{};
  for (int64_t dim = 0; dim < rank; ++dim) {
    extents[dim] = sizes[rank - 1 - dim];
    pitches[dim] = strides[rank - 1 - dim] * kBytes[type];
    sides[dim] = box[rank - 1 - dim];
    steps[dim] = 1;
  }
  TensorMap map{};
  use("cuTensorMapEncodeTiled", &map, int(type), unsigned(rank),
      memref->getStart(kBytes[type]), extents.data(), pitches.data() + 1,
      sides.data(), steps.data(), int(interleave), int(swizzle), int(promotion),
      int(fill));
  void *copy = mgpuMemAlloc(sizeof(map), nullptr, /*isHostShared=*/false);
  mgpuMemcpy(copy, &map, sizeof(map), nullptr);
  // The program's streams do not wait for the default one.
  mgpuStreamSynchronize(nullptr);
  return copy;
}

} // extern "C"
#pragma GCC visibility pop
