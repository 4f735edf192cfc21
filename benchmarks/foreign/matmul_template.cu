// A register-blocked product of doubles, as a template with a mangled name.
namespace blas {
template <typename T, int BM, int BN, int BK, int TM, int TN>
__global__ void gemm(int N, int K, T alpha, const T *__restrict__ A,
                     const T *__restrict__ B, T *__restrict__ C) {
  __shared__ T As[BM * BK];
  __shared__ T Bs[BK * BN];
  const int threadCol = threadIdx.x % (BN / TN);
  const int threadRow = threadIdx.x / (BN / TN);
  A += blockIdx.y * BM * K;
  B += blockIdx.x * BN;
  C += blockIdx.y * BM * N + blockIdx.x * BN;
  T acc[TM][TN] = {};
  T a[TM], b[TN];
  for (int k0 = 0; k0 < K; k0 += BK) {
    for (int i = threadIdx.x; i < BM * BK; i += blockDim.x)
      As[i] = A[i / BK * K + k0 + i % BK];
    for (int i = threadIdx.x; i < BK * BN; i += blockDim.x)
      Bs[i] = B[(k0 + i / BN) * N + i % BN];
    __syncthreads();
    for (int k = 0; k < BK; ++k) {
      for (int i = 0; i < TM; ++i)
        a[i] = As[(threadRow * TM + i) * BK + k];
      for (int j = 0; j < TN; ++j)
        b[j] = Bs[k * BN + threadCol * TN + j];
      for (int i = 0; i < TM; ++i)
        for (int j = 0; j < TN; ++j)
          acc[i][j] += a[i] * b[j];
    }
    __syncthreads();
  }
  for (int i = 0; i < TM; ++i)
    for (int j = 0; j < TN; ++j)
      C[(threadRow * TM + i) * N + threadCol * TN + j] = alpha * acc[i][j];
}

template __global__ void gemm<double, 64, 64, 8, 4, 4>(int, int, double,
                                                       const double *,
                                                       const double *,
                                                       double *);
} // namespace blas
