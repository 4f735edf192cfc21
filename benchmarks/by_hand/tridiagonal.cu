// Element i of each array is at i ^ (i / 32 % 16), which leaves element 512
// where it is.
// --layout=a=Swizzle<4, 0, 5>
// --layout=b=Swizzle<4, 0, 5>
// --layout=c=Swizzle<4, 0, 5>
// --layout=d=Swizzle<4, 0, 5>
template <class T>
__device__ T &at(void *tile, unsigned byte) {
  return *(T *)((char *)tile + byte);
}

constexpr int A = 0, B = 513, C = 2 * 513, D = 3 * 513;

// The byte of element i << level.
__device__ unsigned place(unsigned i, int level) {
  return i << (level + 2) ^
         ((level < 3 ? i >> (3 - level) : i << (level - 3)) & 60);
}

extern "C" __global__ void __launch_bounds__(256)
    tridiagonal(const float *__restrict__ lower,
                const float *__restrict__ diagonal,
                const float *__restrict__ upper, const float *__restrict__ rhs,
                float *__restrict__ out) {
  __shared__ float lines[4 * 513];
  unsigned t = threadIdx.x;
  size_t n = blockIdx.x * 513 + t;
  float *own[] = {&at<float>(lines, place(t, 0)),
                  &at<float>(lines, place(t, 0) ^ place(256, 0)), lines + 512};
#pragma unroll
  for (int step = 0; step < 3; ++step)
    if (step < 2 || t == 0) {
      own[step][A] = lower[n + step * 256],
      own[step][B] = diagonal[n + step * 256] + 25;
      own[step][C] = upper[n + step * 256], own[step][D] = rhs[n + step * 256];
    }
#pragma unroll
  for (int level = 0; level < 8; ++level) {
    __syncthreads();
    if (t < (256 >> level) - 1) {
      unsigned middle = place(t + 1, level + 1);
      float *l = &at<float>(lines, place(t, level + 1) ^ place(1, level));
      float *i = &at<float>(lines, middle),
            *r = &at<float>(lines, middle ^ place(1, level));
      float p = -i[A] / l[B], q = -i[C] / r[B], a = p * l[A], c = q * r[C];
      float b = fmaf(q, r[A], fmaf(p, l[C], i[B])),
            d = fmaf(q, r[D], fmaf(p, l[D], i[D]));
      i[A] = a, i[B] = b, i[C] = c, i[D] = d;
    }
  }
#pragma unroll
  for (int level = 8; level >= 0; --level) {
    __syncthreads();
    if (level == 0 || t < 256 >> level) {
      unsigned u = level < 8 ? t : 0, left = place(u, level + 1);
      float *l = &at<float>(lines, left),
            *i = &at<float>(lines, left ^ place(1, level));
      float *r = &at<float>(lines, place(u + 1, level + 1));
      i[D] = (i[D] - fmaf(i[C], r[D], i[A] * l[D])) / i[B];
    }
  }
  __syncthreads();
#pragma unroll
  for (int step = 0; step < 3; ++step)
    if (step < 2 || t == 0)
      out[n + step * 256] = own[step][D];
}
