// Needleman-Wunsch along the antidiagonals of one tile, by one warp.
extern "C" __global__ void alignment(const char *a, const char *b, short *out,
                                     int n) {
  __shared__ short score[33][33];
  __shared__ char left[32], top[32];
  int t = threadIdx.x;
  left[t] = a[t] & 3;
  top[t] = b[t] & 3;
  score[0][t + 1] = -t - 1;
  score[t + 1][0] = -t - 1;
  if (t == 0)
    score[0][0] = 0;
  __syncwarp();
  for (int d = 0; d < 2 * n - 1; ++d) {
    int j = d - t;
    if (j >= 0 && j < n) {
      int match = score[t][j] + (left[t] == top[j] ? 1 : -1);
      int gap = max(score[t][j + 1], score[t + 1][j]) - 1;
      score[t + 1][j + 1] = max(match, gap);
    }
    __syncwarp();
  }
  for (int i = 0; i < n; ++i)
    out[i * n + t] = score[i + 1][t + 1];
}
