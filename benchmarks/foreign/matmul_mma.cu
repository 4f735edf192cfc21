// Three stages of cp.async, swizzled ldmatrix, mma.sync and stmatrix.
#include <cstdint>
#include <cuda_fp16.h>

constexpr int STAGES = 3, TILE = 64 * 32;

__device__ inline uint32_t address(const void *p) {
  return __cvta_generic_to_shared(p);
}

__device__ inline int swizzle(int row, int chunk) {
  return row * 32 + (chunk ^ (row >> 1 & 3)) * 8;
}

__device__ inline void fetch(half *to, const half *from, int n) {
  for (int i = threadIdx.x; i < 256; i += 128)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                     address(to + swizzle(i / 4, i % 4))),
                 "l"(from + i / 4 * n + i % 4 * 8));
}

extern "C" __global__ void matmul_mma(const half *A, const half *B, half *C,
                                      int n) {
  extern __shared__ __align__(128) half smem[];
  half *As = smem, *Bs = smem + STAGES * TILE;
  int lane = threadIdx.x & 31, warp = threadIdx.x >> 5;
  uint32_t acc[8][2] = {};
  for (int s = 0; s < STAGES - 1; ++s) {
    fetch(As + s * TILE, A + s * 32, n);
    fetch(Bs + s * TILE, B + s * 32, n);
    asm volatile("cp.async.commit_group;");
  }
  for (int t = 0; t < n / 32; ++t) {
    asm volatile("cp.async.wait_group 1;");
    __syncthreads();
    int next = t + STAGES - 1;
    if (next < n / 32) {
      fetch(As + next % STAGES * TILE, A + next * 32, n);
      fetch(Bs + next % STAGES * TILE, B + next * 32, n);
    }
    asm volatile("cp.async.commit_group;");
    for (int k = 0; k < 2; ++k) {
      uint32_t a[4], b[2];
      half *pa = As + t % STAGES * TILE +
                 swizzle(warp * 16 + lane % 16, k * 2 + lane / 16);
      asm volatile(
          "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
          : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
          : "r"(address(pa)));
      for (int j = 0; j < 8; ++j) {
        half *pb = Bs + t % STAGES * TILE +
                   swizzle(j * 8 + lane % 8, k * 2 + lane / 8 % 2);
        asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];"
                     : "=r"(b[0]), "=r"(b[1])
                     : "r"(address(pb)));
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 "
                     "{%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1};"
                     : "+r"(acc[j][0]), "+r"(acc[j][1])
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]),
                       "r"(b[1]));
      }
    }
  }
  __syncthreads();
  for (int j = 0; j < 8; j += 2) {
    half *pc = smem + (warp * 16 + lane % 16) * 64 + (j + lane / 16) * 8;
    asm volatile(
        "stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(
            address(pc)),
        "r"(acc[j][0]), "r"(acc[j][1]), "r"(acc[j + 1][0]), "r"(acc[j + 1][1]));
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 512; i += 128)
    *(uint4 *)&C[i / 8 * n + i % 8 * 8] = ((uint4 *)smem)[i];
}
