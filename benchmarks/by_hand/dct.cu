// In row r, 16-byte chunk c is at c ^ (r % 8).
// --layout=tile=#swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>
template <class T>
__device__ T &at(void *tile, unsigned byte) {
  return *(T *)((char *)tile + byte);
}

__device__ void transform(const float (&x)[8], float (&y)[8]) {
  constexpr float cosines[8][8] = {
      {0.3535534f, 0.4903926f, 0.4619398f, 0.4157348f, 0.3535534f, 0.2777851f,
       0.1913417f, 0.0975452f},
      {0.3535534f, 0.4157348f, 0.1913417f, -0.0975452f, -0.3535534f,
       -0.4903926f, -0.4619398f, -0.2777851f},
      {0.3535534f, 0.2777851f, -0.1913417f, -0.4903926f, -0.3535534f,
       0.0975452f, 0.4619398f, 0.4157348f},
      {0.3535534f, 0.0975452f, -0.4619398f, -0.2777851f, 0.3535534f, 0.4157348f,
       -0.1913417f, -0.4903926f},
      {0.3535534f, -0.0975452f, -0.4619398f, 0.2777851f, 0.3535534f,
       -0.4157348f, -0.1913417f, 0.4903926f},
      {0.3535534f, -0.2777851f, -0.1913417f, 0.4903926f, -0.3535534f,
       -0.0975452f, 0.4619398f, -0.4157348f},
      {0.3535534f, -0.4157348f, 0.1913417f, 0.0975452f, -0.3535534f, 0.4903926f,
       -0.4619398f, 0.2777851f},
      {0.3535534f, -0.4903926f, 0.4619398f, -0.4157348f, 0.3535534f,
       -0.2777851f, 0.1913417f, -0.0975452f}};
#pragma unroll
  for (int u = 0; u < 8; ++u) {
    y[u] = 0;
#pragma unroll
    for (int n = 0; n < 8; ++n)
      y[u] = fmaf(x[n], cosines[n][u], y[u]);
  }
}

extern "C" __global__ void __launch_bounds__(256)
    dct(const char4 *__restrict__ in, short4 *__restrict__ out) {
  __shared__ float4 tile[32 * 16];
  unsigned t = threadIdx.x,
           n = (blockIdx.y * 32 + t / 16) * 4096 + blockIdx.x * 16 + t % 16;
  in += n, out += n;
  float4 *own = &at<float4>(tile, t * 16 ^ (t & 112));
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    char4 p = in[half * 16 * 4096];
    own[half * 256] = make_float4(p.x, p.y, p.z, p.w);
  }
  __syncthreads();

  unsigned corner = t / 64 * 2048 + (t & 56) * 4, row = corner ^ t % 8 * 272,
           column = corner + t % 8 * 4;
  float4 a = at<float4>(tile, row), b = at<float4>(tile, row ^ 16);
  float x[] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}, y[8];
  transform(x, y);
  at<float4>(tile, row) = {y[0], y[1], y[2], y[3]};
  at<float4>(tile, row ^ 16) = {y[4], y[5], y[6], y[7]};
  __syncthreads();

#pragma unroll
  for (int r = 0; r < 8; ++r)
    x[r] = (&at<float>(tile, column ^ r * 16))[r * 64];
  transform(x, y);
#pragma unroll
  for (int r = 0; r < 8; ++r)
    (&at<float>(tile, column ^ r * 16))[r * 64] = y[r];
  __syncthreads();

#pragma unroll
  for (int half = 0; half < 2; ++half) {
    float4 f = own[half * 256];
    out[half * 16 * 4096] =
        make_short4(__float2int_rn(f.x), __float2int_rn(f.y),
                    __float2int_rn(f.z), __float2int_rn(f.w));
  }
}
