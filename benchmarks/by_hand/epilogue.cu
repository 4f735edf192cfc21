// In each line of 128 bytes, the line's number modulo 4 flips bits 5 and 6 of
// the byte, and modulo 2 bit 4.
// --layout=tile=#swz.xor<bases = [1, 2, 4, 8, 16, 44, 80]>
#include <cuda_fp16.h>

template <class T>
__device__ T &at(void *tile, unsigned byte) {
  return *(T *)((char *)tile + byte);
}

__device__ unsigned flips(unsigned line) {
  return 0x70403000 >> line % 4 * 8 & 0x70;
}

__device__ unsigned relu(float low, float high) {
  __half2 pair = __floats2half2_rn(fmaxf(low, 0), fmaxf(high, 0));
  return *(unsigned *)&pair;
}

extern "C" __global__ void __launch_bounds__(128)
    epilogue(const float4 *__restrict__ acc, uint4 *__restrict__ out) {
  __shared__ float4 tile[64 * 24];
  unsigned t = threadIdx.x, line = (t / 32 * 16 + t / 4 % 8) * 3,
           put = line * 128 + t % 4 * 8;
  acc += blockIdx.x * 1536 + t, out += blockIdx.x * 768 + t;
#pragma unroll
  for (int n = 0; n < 12; ++n) {
    float4 fragment = acc[n * 128];
    float2 *pair =
        &at<float2>(tile, put ^ flips(line + n / 4) ^ n % 4 * 32) + n / 4 * 16;
    pair[0] = {fragment.x, fragment.y}, pair[8 * 48] = {fragment.z, fragment.w};
  }
  __syncthreads();
  unsigned get = t * 32 ^ flips(t / 4);
#pragma unroll
  for (int n = 0; n < 6; ++n) {
    float4 a = (&at<float4>(tile, get))[n * 256],
           b = (&at<float4>(tile, get ^ 16))[n * 256];
    out[n * 128] = {relu(a.x, a.y), relu(a.z, a.w), relu(b.x, b.y),
                    relu(b.z, b.w)};
  }
}
