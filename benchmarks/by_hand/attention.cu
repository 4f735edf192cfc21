// In row r of the keys and of the scores, 16-byte chunk c is at c ^ (r % 8).
// Queries and values are plain.
// --layout=k=#swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>
// --layout=s=#swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>
template <class T>
__device__ T &at(void *tile, unsigned byte) {
  return *(T *)((char *)tile + byte);
}

__device__ float4 mix(float weight, float4 v, float4 sum) {
  return {fmaf(weight, v.x, sum.x), fmaf(weight, v.y, sum.y),
          fmaf(weight, v.z, sum.z), fmaf(weight, v.w, sum.w)};
}

extern "C" __global__ void __launch_bounds__(256)
    attention(const float4 *__restrict__ Q, const float4 *__restrict__ K,
              const float4 *__restrict__ V, float4 *__restrict__ out) {
  __shared__ float4 q[512], k[512], v[512], s[1024];
  unsigned t = threadIdx.x;
  size_t n = blockIdx.x * 512 + t;
#pragma unroll
  for (int half = 0; half < 512; half += 256) {
    (q + t)[half] = Q[n + half];
    (k + (t ^ t / 8 % 8))[half] = K[n + half];
    (v + t)[half] = V[n + half];
  }
  __syncthreads();

  float4 key[8];
#pragma unroll
  for (int c = 0; c < 8; ++c)
    key[c] = at<float4>(k, (t % 64 * 128 + t % 8 * 16) ^ c * 16);
  unsigned put = t * 4 ^ t / 64 * 16, query = t / 64 * 128;
#pragma unroll 1
  for (; query < 64 * 128; query += 4 * 128, put = (put ^ 64) + 4 * 256) {
    float dot = 0;
#pragma unroll
    for (int c = 0; c < 8; ++c) {
      float4 x = (&at<float4>(q, query))[c], y = key[c];
      dot = fmaf(x.w, y.w, fmaf(x.z, y.z, fmaf(x.y, y.y, fmaf(x.x, y.x, dot))));
    }
    at<float>(s, put) = dot * 0.03125f;
  }
  __syncthreads();

  unsigned part = t % 4, row = t / 4 * 256 + (t & 28) * 4;
  auto score = [&](int c) -> float & {
    return (&at<float>(s, (row + part * 4) ^ c % 8 * 16))[c / 8 * 32];
  };
  float most = -INFINITY, sum = 0;
#pragma unroll
  for (int c = 0; c < 16; ++c)
    most = fmaxf(most, score(c));
  most = fmaxf(most, __shfl_xor_sync(~0u, most, 1));
  most = fmaxf(most, __shfl_xor_sync(~0u, most, 2));
#pragma unroll
  for (int c = 0; c < 16; ++c)
    sum = __fadd_rn(sum, score(c) = expf(score(c) - most));
  sum += __shfl_xor_sync(~0u, sum, 1);
  sum += __shfl_xor_sync(~0u, sum, 2);
  __syncthreads();

  float4 low = {}, high = {}, *values = v + part;
#pragma unroll 1
  for (unsigned c = 0; c != 256; c += 16, values += 32) {
    float4 w = at<float4>(s, row ^ c);
    float weights[] = {w.x, w.y, w.z, w.w};
#pragma unroll
    for (int i = 0; i < 4; ++i)
      low = mix(weights[i], values[i * 8], low),
      high = mix(weights[i], values[i * 8 + 4], high);
  }
  float scale = 1 / sum;
  out += blockIdx.x * 512 + t * 2 - part;
  out[0] = {low.x * scale, low.y * scale, low.z * scale, low.w * scale};
  out[4] = {high.x * scale, high.y * scale, high.z * scale, high.w * scale};
}
