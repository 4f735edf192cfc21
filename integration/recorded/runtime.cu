// Launches a kernel in each way that the CUDA runtime has. Each launch has a
// stride of its own.

#include <cassert>

struct Problem {
  float *out;
  bool isPadded;
  int strides[6];
};

__global__ void strided(const __grid_constant__ Problem problem, int which) {
  extern __shared__ volatile float tile[];
  tile[threadIdx.x * problem.strides[which]] = 1;
}

static void check(cudaError_t status) { assert(status == cudaSuccess); }

int main() {
  constexpr unsigned kBytes = 16384;
  Problem problem{nullptr, false, {1, 2, 4, 8, 16, 32}};
  for (int repeat = 0; repeat < 100; ++repeat) {
    check(cudaMalloc(&problem.out, 4096));
    strided<<<4, 32, kBytes>>>(problem, 0);
  }

  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t configuration{4, 32, kBytes, nullptr, &cluster, 1};
  check(cudaLaunchKernelEx(&configuration, strided, problem, 1));

  int which = 2;
  void *arguments[] = {&problem, &which};
  check(cudaLaunchCooperativeKernel(strided, 4, 32, arguments, kBytes));

  cudaStream_t stream;
  cudaGraph_t graph;
  check(cudaStreamCreate(&stream));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  strided<<<4, 32, kBytes, stream>>>(problem, 3);
  check(cudaStreamEndCapture(stream, &graph));

  cudaGraphNode_t node;
  cudaGraphExec_t executable;
  cudaKernelNodeParams parameters{(void *)strided, 4, 32, kBytes, arguments};
  which = 4;
  check(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
  check(cudaGraphInstantiate(&executable, graph));
  check(cudaGraphLaunch(executable, stream));
  which = 5;
  check(cudaGraphExecKernelNodeSetParams(executable, node, &parameters));
  check(cudaGraphLaunch(executable, stream));
  check(cudaDeviceSynchronize());
}
