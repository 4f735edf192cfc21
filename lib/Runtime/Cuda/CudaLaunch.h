//===- CudaLaunch.h - What the CUDA driver takes for a launch ---*- C++ -*-===//
//
// These match cuda.h, which swz builds without. The runtime of whole programs
// includes this file, so it uses nothing of LLVM.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_RUNTIME_CUDA_CUDALAUNCH_H
#define SWZ_LIB_RUNTIME_CUDA_CUDALAUNCH_H

#include <array>
#include <cstdint>

namespace swz_cuda {

using Sizes = std::array<unsigned, 3>;

/// Values of `CUfunction_attribute`.
inline constexpr int kMaxDynamicSharedSizeBytes = 8,
                     kNonPortableClusterSizeAllowed = 14;

/// A larger cluster needs `kNonPortableClusterSizeAllowed`.
inline constexpr int64_t kPortableClusterBlocks = 8;

/// A `CUlaunchAttribute` that gives the blocks in a cluster.
struct ClusterAttribute {
  explicit ClusterAttribute(Sizes blocks)
      : value{blocks[0], blocks[1], blocks[2]} {}

  /// CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION.
  int id = 4;
  alignas(8) std::array<unsigned, 16> value;
};

/// `CUlaunchConfig`.
struct LaunchConfig {
  Sizes grid, block;
  unsigned sharedBytes;
  void *stream;
  const ClusterAttribute *attributes;
  unsigned attributeCount;
};

/// `CUtensorMap`. The driver demands an alignment of 64, which `malloc`, and so
/// a `SmallVector` that has grown, does not give.
struct alignas(128) TensorMap {
  std::array<uint64_t, 16> words;
};

} // namespace swz_cuda

#endif // SWZ_LIB_RUNTIME_CUDA_CUDALAUNCH_H
