// Kernels with one kind of advice each. integration/test_advice.py puts the advice in place of the macros' defaults.
#include <mma.h>
using namespace nvcuda::wmma;

#ifndef ADVISED
#define ODD_PITCH 49
#define WIDE_PITCH 32
#define MERGED_PITCH 133
#define FLAT_PITCH 128
#define STRUCT_PITCH 32
#define PAIRS_INDEX i
#define VECTORS_INDEX i
#define OPERAND_PITCH 80
#define RESULT_PITCH 32
#endif

__global__ void odd_rows(float *out, const float *in) {
  __shared__ volatile float strip[16][ODD_PITCH];
  int x = threadIdx.x % 16, y = threadIdx.x / 16;
  for (int j = 0; j < 48; j += 8) strip[x][y + j] = in[j * 64 + x];
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 40; ++j) sum += strip[x][y + j];
  out[threadIdx.x] = sum;
}

// No sample takes the branch with the wide store.
__global__ void unsampled_vector(float *out, const float4 *in, int mode) {
  __shared__ __align__(16) float tile[128][WIDE_PITCH];
  if (mode == 77) *(float4 *)&tile[threadIdx.x][4] = in[threadIdx.x];
  for (int j = 0; j < 32; ++j) ((volatile float *)tile[threadIdx.x])[j] = j;
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x / 32][threadIdx.x % 32];
}

// The odd pitch keeps ptxas from merging the loads.
__global__ void gains_merging(float *out, const float *in) {
  __shared__ float panel[8][MERGED_PITCH];
  for (int k = 0; k < 8; ++k) panel[k][threadIdx.x] = in[k * 128 + threadIdx.x];
  __syncthreads();
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < 8; ++k)
    for (int j = 0; j < 4; ++j) sum = sum * 3 + panel[k][threadIdx.x % 32 * 4 + j];
  out[threadIdx.x] = sum;
}

// A pitch of 129 would remove the conflicts of the stores, but split the loads.
__global__ void keeps_merging(float *out, const float *in) {
  __shared__ float flat[32 * FLAT_PITCH];
  for (int j = 0; j < 32; ++j) flat[threadIdx.x % 32 * FLAT_PITCH + threadIdx.x / 32 + j * 4] = in[j * 128 + threadIdx.x];
  __syncthreads();
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < 256; ++k)
    for (int j = 0; j < 8; ++j) sum = sum * 3 + flat[k % 32 * FLAT_PITCH + threadIdx.x / 32 * 8 + j];
  out[threadIdx.x] = sum;
}

__global__ void odd_elements(float3 *out, const float3 *in) {
  __shared__ float3 points[32][STRUCT_PITCH];
  for (int y = threadIdx.x / 32; y < 32; y += 4) points[y][threadIdx.x % 32] = in[y * 32 + threadIdx.x % 32];
  __syncthreads();
  for (int y = threadIdx.x / 32; y < 32; y += 4) out[y * 32 + threadIdx.x % 32] = points[threadIdx.x % 32][y];
}

__device__ int pairs_index(int i) { return PAIRS_INDEX; }
__global__ void reversed_pairs(float2 *out, const float2 *in) {
  __shared__ float2 pairs[1024];
  for (int k = 0; k < 8; ++k) pairs[pairs_index(__brev(k * 128 + threadIdx.x) >> 22)] = in[k * 128 + threadIdx.x];
  __syncthreads();
  for (int k = 0; k < 8; ++k) out[k * 128 + threadIdx.x] = pairs[pairs_index(k * 128 + threadIdx.x)];
}

__device__ unsigned vectors_index(unsigned i) { return VECTORS_INDEX; }
__global__ void reversed_vectors(float4 *out) {
  __shared__ __align__(16) float words[4096];
  for (int k = 0; k < 8; ++k) *(float4 *)&words[vectors_index(__brev(k * 128 + threadIdx.x) >> 22 << 2)] = float4{1.f * k};
  __syncthreads();
  out[threadIdx.x] = *(float4 *)&words[vectors_index(threadIdx.x * 4)];
}

// The result takes the place of the operands.
__global__ void reused_pool(float *out, const int4 *in) {
  extern __shared__ half pool[];
  for (int j = threadIdx.x; j < 256; j += 128) *(int4 *)&pool[j / 8 * OPERAND_PITCH + j % 8 * 8] = in[j];
  __syncthreads();
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  fill_fragment(c, 0);
  for (int k = 0; k < 64; k += 16) {
    load_matrix_sync(a, pool + k, OPERAND_PITCH);
    load_matrix_sync(b, pool + 16 * OPERAND_PITCH + k, OPERAND_PITCH);
    mma_sync(c, a, b, c);
  }
  __syncthreads();
  float *result = (float *)pool + threadIdx.x / 32 * 16 * RESULT_PITCH;
  store_matrix_sync(result, c, RESULT_PITCH, mem_row_major);
  __syncthreads();
  out[threadIdx.x] = result[threadIdx.x % 16];
}

// The stage that the prologue fills and those that the loop fills are one region.
__global__ void ring(float *out, const float *in) {
  extern __shared__ float stages[];
  float sum = 0;
  stages[threadIdx.x * 32 + 31] = in[threadIdx.x];
#pragma unroll 1
  for (int k = 0; k < 6; ++k) {
    __syncthreads();
    stages[(k + 1) % 2 * 4096 + threadIdx.x * 32 + 31] = in[k * 128 + threadIdx.x];
    sum += stages[k % 2 * 4096 + (127 - threadIdx.x) * 32 + 31];
  }
  out[threadIdx.x] = sum;
}

// Each member gets advice of its own.
__global__ void members(float *out) {
  struct Both { volatile float wide[128][32], narrow[128][16]; };
  __shared__ Both both;
  for (int j = 0; j < 16; ++j) both.wide[threadIdx.x][2 * j] = both.wide[threadIdx.x][2 * j + 1] = j;
  for (int j = 0; j < 16; ++j) both.narrow[threadIdx.x][j] = j;
  __syncthreads();
  out[threadIdx.x] = both.wide[1][threadIdx.x % 32] + both.narrow[1][threadIdx.x % 16];
}

__global__ void bulk_copy(float *out) {
  __shared__ alignas(128) float staged[4096];
  for (int j = 0; j < 32; ++j) ((volatile float *)staged)[threadIdx.x * 32 + j] = j;
  __syncthreads();
  if (threadIdx.x == 0)
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 16384;" ::"l"(out),
                 "r"((unsigned)__cvta_generic_to_shared(staged)) : "memory");
}

__global__ void random_bins(unsigned *out, const unsigned *in) {
  __shared__ unsigned bins[4][256];
  for (int j = 0; j < 64; ++j) atomicAdd(&bins[threadIdx.x / 32][in[j * 128 + threadIdx.x] & 255], 1);
  __syncthreads();
  out[threadIdx.x] = bins[0][threadIdx.x];
}

__global__ void full_memory(float *out) {
  __shared__ volatile float all[384][32];
  for (int j = 0; j < 32; ++j) all[threadIdx.x * 3][j] = j;
  __syncthreads();
  out[threadIdx.x] = all[threadIdx.x / 32][threadIdx.x % 32];
}

// The lanes collide only if the length is small, as one of the samples has it.
__global__ void odd_sample(float *out, unsigned length) {
  __shared__ volatile float lines[128][32];
  lines[length < 8 ? threadIdx.x : 0][length < 8 ? 0 : threadIdx.x % 32] = 1;
}

__global__ void slight_gain(float *out) {
  __shared__ volatile float rare[128][2], busy[128];
  rare[threadIdx.x][0] = 1;
  for (int j = 0; j < 100; ++j) busy[threadIdx.x] = j;
  __syncthreads();
  out[threadIdx.x] = rare[threadIdx.x][0] + busy[0];
}
