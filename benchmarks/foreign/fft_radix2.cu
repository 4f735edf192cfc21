// An FFT in place, after a bit reversal.
extern "C" __global__ void fft_radix2(float2 *data, int n) {
  extern __shared__ float2 x[];
  int bits = 31 - __clz(n);
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    x[__brev(i) >> (32 - bits)] = data[blockIdx.x * n + i];
  __syncthreads();
  for (int half = 1; half < n; half *= 2) {
    int k = threadIdx.x % half;
    int i = threadIdx.x / half * 2 * half + k;
    float s, c;
    sincospif(-float(k) / half, &s, &c);
    float2 a = x[i];
    float2 b = x[i + half];
    float2 t = make_float2(b.x * c - b.y * s, b.x * s + b.y * c);
    x[i] = make_float2(a.x + t.x, a.y + t.y);
    x[i + half] = make_float2(a.x - t.x, a.y - t.y);
    __syncthreads();
  }
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    data[blockIdx.x * n + i] = x[i];
}
