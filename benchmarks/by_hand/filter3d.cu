// Bits 1 and 2 of y flip bits 2 and 3 of x, and bit 0 of z flips bit 0 of y.
// --layout=brick=#swz.xor<bases = [1, 2, 4, 8, 16, 36, 72, 128, 272]>
template <class T>
__device__ T &at(void *tile, unsigned byte) {
  return *(T *)((char *)tile + byte);
}

extern "C" __global__ void __launch_bounds__(256)
    filter3d(const float *__restrict__ in, float *__restrict__ out) {
  __shared__ float4 brick[1024];
  unsigned i = threadIdx.x, j = threadIdx.y, t = j * 16 + i,
           n = blockIdx.x * 4096 + t;
  unsigned plane = j * 1024 + j % 2 * 64;
  unsigned alongX = plane ^ i * 64 ^ (i & 6) * 8, alongY = plane + i * 4,
           alongZ = t * 4 ^ (j & 6) * 8;
  auto atY = [&](int y) -> float & {
    return (&at<float>(brick, alongY ^ y % 2 * 64 ^ (y & 6) * 8))[y / 2 * 32];
  };
  auto atZ = [&](int z) -> float & {
    return (&at<float>(brick, alongZ ^ z % 2 * 64))[z * 256];
  };
  in += n, out += n;
#pragma unroll
  for (int z = 0; z < 16; ++z)
    atZ(z) = in[z * 256];
  __syncthreads();
#pragma unroll 1
  for (int round = 0; round < 4; ++round) {
    float before;
    auto filter = [&](float &value) {
      value = before = fmaf(before, 0.25f, value);
    };
    before = 0;
#pragma unroll
    for (int x = 0; x < 4; ++x) {
      float4 four = at<float4>(brick, alongX ^ x * 16);
      filter(four.x), filter(four.y), filter(four.z), filter(four.w);
      at<float4>(brick, alongX ^ x * 16) = four;
    }
    __syncthreads();
    before = 0;
#pragma unroll
    for (int y = 0; y < 16; ++y)
      filter(atY(y));
    __syncthreads();
    before = 0;
#pragma unroll
    for (int z = 0; z < 16; ++z)
      filter(atZ(z));
    __syncthreads();
  }
#pragma unroll
  for (int z = 0; z < 16; ++z)
    out[z * 256] = atZ(z);
}
