//===- Driver.h - The CUDA driver, for whole programs -----------*- C++ -*-===//
//
// This library goes wherever a compiled program does, so it uses nothing of
// LLVM.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_RUNTIME_PROGRAMRUNTIME_DRIVER_H
#define SWZ_LIB_RUNTIME_PROGRAMRUNTIME_DRIVER_H

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

namespace swz_cuda {

/// The program has no way to hear of an error, and must not go on after one.
[[noreturn]] inline void stop(const char *what, const char *why,
                              const char *details = "") {
  std::fprintf(stderr, "error: %s: %s%s%s\n", what, why, *details ? "\n" : "",
               details);
  std::fflush(nullptr);
  std::_Exit(1);
}

/// The types of `args` must be exactly those of the function's parameters.
template <typename... Args>
int tryCall(const char *function, Args... args) {
  static void *const kLibrary = dlopen("libcuda.so.1", RTLD_NOW);
  if (!kLibrary)
    stop("no CUDA driver was found", "libcuda.so.1");
  void *symbol = dlsym(kLibrary, function);
  if (!symbol)
    stop("the CUDA driver is too old for", function);
  return reinterpret_cast<int (*)(Args...)>(symbol)(args...);
}

inline void check(const char *function, int status, const char *details = "") {
  if (!status)
    return;
  const char *text = nullptr;
  tryCall("cuGetErrorString", status, &text);
  stop(function, text ? text : "unknown error", details);
}

template <typename... Args>
void call(const char *function, Args... args) {
  check(function, tryCall(function, args...));
}

/// The primary context of the GPU that this thread works on, or null before the
/// thread's first use of a GPU.
inline thread_local void *currentContext = nullptr;

inline void *retainContext(int ordinal) {
  int device = 0;
  void *context = nullptr;
  call("cuInit", 0U);
  call("cuDeviceGet", &device, ordinal);
  call("cuDevicePrimaryCtxRetain", &context, device);
  return context;
}

/// Makes `currentContext` current while it lives. The default is that of GPU 0.
class InContext {
public:
  InContext() {
    if (!currentContext)
      currentContext = retainContext(0);
    call("cuCtxPushCurrent_v2", currentContext);
  }
  ~InContext() {
    void *context = nullptr;
    call("cuCtxPopCurrent_v2", &context);
  }
  InContext(const InContext &) = delete;
  InContext &operator=(const InContext &) = delete;
};

/// Like `call`, in `currentContext`.
template <typename... Args>
void use(const char *function, Args... args) {
  InContext context;
  call(function, args...);
}

} // namespace swz_cuda

#endif // SWZ_LIB_RUNTIME_PROGRAMRUNTIME_DRIVER_H
