// In row r of B's tile, 16-byte chunk c is at c ^ (r / 4 % 8). A's tile is
// plain.
// --layout=view_5=#swz.shared<{vec = 4, perPhase = 4, maxPhase = 8, order = [1, 0]}>
template <class T>
__device__ T &at(void *tile, unsigned byte) {
  return *(T *)((char *)tile + byte);
}

__device__ float accumulate(float sum, float4 a, float4 b) {
  return sum + __fmul_rn(a.x, b.x) + __fmul_rn(a.y, b.y) + __fmul_rn(a.z, b.z) +
         __fmul_rn(a.w, b.w);
}

extern "C" __global__ void __launch_bounds__(256)
    sgemm_kernel(const float4 *A, const float4 *B, float4 *C) {
  __shared__ float4 tileA[64 * 8], tileB[64 * 8];
  unsigned x = threadIdx.x, y = threadIdx.y, row = y * 4 + x / 8 * 2;
  float4 *putA = tileA + row * 8 + x % 8, *putB = tileB + row * 8 + (x ^ y) % 8;
  unsigned getB = x * 512 + x % 8 * 16;
  A += (blockIdx.y * 64 + row) * 1024 + x % 8;
  B += (blockIdx.x * 64 + row) * 1024 + x % 8;
  C += (blockIdx.y * 64 + y * 4) * 1024 + blockIdx.x * 16 + x;
#pragma unroll 1
  for (int step = 0; step < 128; ++step, A += 8, B += 8) {
    putA[0] = A[0], putA[8] = A[1024];
    __syncthreads();
    putB[0] = B[0], putB[8] = B[1024];
    __syncthreads();
    float4 c[] = {C[0], C[1024], C[2048], C[3072]};
#pragma unroll 1
    for (unsigned k = 0; k != 128; k += 16) {
      float4 *a = &at<float4>(tileA, y * 512 + k),
             *b = &at<float4>(tileB, getB ^ k);
#pragma unroll
      for (int i = 0; i < 4; ++i)
        c[i] = {accumulate(c[i].x, a[i * 8], b[0]),
                accumulate(c[i].y, a[i * 8], b[8]),
                accumulate(c[i].z, a[i * 8], b[16]),
                accumulate(c[i].w, a[i * 8], b[24])};
    }
    C[0] = c[0], C[1024] = c[1], C[2048] = c[2], C[3072] = c[3];
    __syncthreads();
  }
}
