// A 64x64 tile of a product by wmma, with an epilogue through shared memory.
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda;

extern "C" __global__ void matmul_wmma(const half *A, const half *B, half *C,
                                       int n) {
  __shared__ __align__(32) half As[64][40];
  __shared__ __align__(32) half Bs[32][72];
  __shared__ __align__(32) float Cs[64][64];
  int warp = threadIdx.x / warpSize;
  int row = warp / 2 * 32, col = warp % 2 * 32;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> acc[2][2];
  for (int i = 0; i < 4; ++i)
    wmma::fill_fragment(acc[i / 2][i % 2], 0.0f);
  for (int k0 = 0; k0 < n; k0 += 32) {
    for (int i = threadIdx.x; i < 256; i += blockDim.x) {
      *(int4 *)&As[i / 4][i % 4 * 8] =
          *(const int4 *)&A[i / 4 * n + k0 + i % 4 * 8];
      *(int4 *)&Bs[i / 8][i % 8 * 8] =
          *(const int4 *)&B[(k0 + i / 8) * n + i % 8 * 8];
    }
    __syncthreads();
    for (int k = 0; k < 32; k += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
      for (int i = 0; i < 2; ++i) {
        wmma::load_matrix_sync(a, &As[row + i * 16][k], 40);
        for (int j = 0; j < 2; ++j) {
          wmma::load_matrix_sync(b, &Bs[k][col + j * 16], 72);
          wmma::mma_sync(acc[i][j], a, b, acc[i][j]);
        }
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 2; ++j)
      wmma::store_matrix_sync(&Cs[row + i * 16][col + j * 16], acc[i][j], 64,
                              wmma::mem_row_major);
  __syncthreads();
  for (int i = threadIdx.x; i < 64 * 64; i += blockDim.x)
    C[i / 64 * n + i % 64] = __float2half(fmaxf(Cs[i / 64][i % 64], 0));
}
