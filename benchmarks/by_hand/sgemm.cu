// Element (k, m) of A's tile is in column m ^ (k / 4 * 8). B's tile is plain.
// --layout=tile_a=#swz.shared<{vec = 8, perPhase = 4, maxPhase = 4, order = [1, 0]}>
template <class T>
__device__ T &at(void *tile, unsigned byte) {
  return *(T *)((char *)tile + byte);
}

extern "C" __global__ void __launch_bounds__(256)
    sgemm(const float4 *__restrict__ A, const float4 *__restrict__ B,
          float4 *__restrict__ C) {
  __shared__ float4 tileA[16 * 32], tileB[16 * 32];
  unsigned t = threadIdx.x, put = t % 4 * 2080 ^ (t & ~3), get = t & ~15;
  A += (blockIdx.y * 128 + t / 4) * 1024 + t % 4;
  B += t / 32 * 1024 + blockIdx.x * 32 + t % 32;
  float sum[8][8] = {};
#pragma unroll 1
  for (int step = 0; step < 256; ++step, A += 4, B += 16 * 1024) {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      float4 a = A[half * 64 * 1024];
      float *column = &at<float>(tileA, put) + half * 64;
      column[0] = a.x, column[128] = a.y, column[256] = a.z, column[384] = a.w;
      tileB[t + half * 256] = B[half * 8 * 1024];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 16; ++k) {
      float4 *left = &at<float4>(tileA, get ^ k / 4 * 32) + k * 32,
             *right = tileB + t % 16 + k * 32;
      float4 a0 = left[0], a1 = left[16], b0 = right[0], b1 = right[16];
      float a[] = {a0.x, a0.y, a0.z, a0.w, a1.x, a1.y, a1.z, a1.w};
      float b[] = {b0.x, b0.y, b0.z, b0.w, b1.x, b1.y, b1.z, b1.w};
#pragma unroll
      for (int n = 0; n < 64; ++n)
        sum[n / 8][n % 8] = fmaf(a[n / 8], b[n % 8], sum[n / 8][n % 8]);
    }
    __syncthreads();
  }
  C += (blockIdx.y * 128 + t / 16 * 4) * 1024 + blockIdx.x * 32 + t % 16;
#pragma unroll
  for (int n = 0; n < 16; ++n) {
    float *s = sum[n / 2] + n % 2 * 4;
    C[(n / 8 * 64 + n / 2 % 4) * 1024 + n % 2 * 16] = {s[0], s[1], s[2], s[3]};
  }
}
