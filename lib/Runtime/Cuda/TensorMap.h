//===- TensorMap.h - Building a CUtensorMap ---------------------*- C++ -*-===//

#ifndef SWZ_LIB_RUNTIME_CUDA_TENSORMAP_H
#define SWZ_LIB_RUNTIME_CUDA_TENSORMAP_H

#include "Runtime/Cuda/CudaLaunch.h"
#include "Runtime/Cuda/Driver.h"
#include "swz/Target/Manifest.h"

namespace mlir::swz {

/// Writes to `map` the tensor map that `argument` describes, over the array at
/// `address`.
llvm::Error encodeTensorMap(Driver &driver, swz_cuda::TensorMap &map,
                            const KernelArgument &argument, uint64_t address);

} // namespace mlir::swz

#endif // SWZ_LIB_RUNTIME_CUDA_TENSORMAP_H
