// Stands in for libcuda and CUPTI, as far as launch.py and the recorder need
// them. Every kernel has a pointer and an int, and runs nothing.

#include <cupti.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

struct CUfunc_st {
  CUmodule module;
  const char *name;
};

static CUpti_CallbackFunc subscriber;
static const char *kNames[] = {"", "cuModuleLoadData", "cuLaunchKernel_ptsz"};
static int isEnabled[3];

static CUresult notify(int id, const void *arguments) {
  CUresult status = CUDA_SUCCESS;
  CUpti_CallbackData data = {CUPTI_API_EXIT, kNames[id], arguments, &status};
  if (isEnabled[id])
    subscriber(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
  return status;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle,
                           CUpti_CallbackFunc callback, void *data) {
  subscriber = callback;
  *handle = (CUpti_SubscriberHandle)&subscriber;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id,
                                 const char **name) {
  *name = kNames[id % 3];
  return id < 3 ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
  isEnabled[id] = enable;
  return CUPTI_SUCCESS;
}

CUresult cuInit(unsigned flags) {
  const char *path = getenv("CUDA_INJECTION64_PATH");
  if (path)
    ((int (*)(void))dlsym(dlopen(path, RTLD_NOW), "InitializeInjection"))();
  return getenv("CUDA_VISIBLE_DEVICES") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) { return CUDA_SUCCESS; }

CUresult cuMemAlloc(CUdeviceptr *pointer, size_t bytes) {
  static CUdeviceptr next = 1ULL << 44;
  *pointer = next += 1 << 20;
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute,
                               CUdeviceptr pointer) {
  return pointer >> 44 == 1 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  *module = malloc(1);
  return notify(1, &(cuModuleLoadData_params){module, image});
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module,
                             const char *name) {
  *function = malloc(sizeof **function);
  **function = (struct CUfunc_st){module, strdup(name)};
  return CUDA_SUCCESS;
}

CUresult cuKernelGetLibrary(CUlibrary *library, CUkernel kernel) {
  return CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuFuncGetModule(CUmodule *module, CUfunction function) {
  *module = function->module;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction function) {
  *name = function->name;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute,
                            CUfunction function) {
  *value = attribute == CU_FUNC_ATTRIBUTE_PTX_VERSION         ? 75
           : attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES ? 8192
                                                              : 0;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset,
                            size_t *size) {
  *offset = 8 * index;
  *size = index ? 4 : 8;
  return index < 2 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy,
                        unsigned gz, unsigned bx, unsigned by, unsigned bz,
                        unsigned bytes, CUstream stream, void **parameters,
                        void **extra) {
  return notify(2, &(cuLaunchKernel_params){function, gx, gy, gz, bx, by, bz,
                                            bytes, stream, parameters, extra});
}
