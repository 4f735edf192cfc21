// A seven-point stencil that marches along z. Edge threads fetch the halo.
extern "C" __global__ void stencil_3d(const float *in, float *out, int nx,
                                      int ny, int nz) {
  __shared__ float plane[18][18];
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  int i = threadIdx.x + 1, j = threadIdx.y + 1;
  for (int z = 1; z < nz - 1; ++z) {
    int at = (z * ny + y) * nx + x;
    plane[j][i] = in[at];
    if (threadIdx.x == 0)
      plane[j][0] = x > 0 ? in[at - 1] : 0;
    else if (threadIdx.x == 15)
      plane[j][17] = x < nx - 1 ? in[at + 1] : 0;
    if (threadIdx.y == 0)
      plane[0][i] = y > 0 ? in[at - nx] : 0;
    else if (threadIdx.y == 15)
      plane[17][i] = y < ny - 1 ? in[at + nx] : 0;
    __syncthreads();
    float sum = in[at - nx * ny] + in[at + nx * ny];
    sum += plane[j][i - 1] + plane[j][i + 1];
    sum += plane[j - 1][i] + plane[j + 1][i];
    out[at] = sum - 6 * plane[j][i];
    __syncthreads();
  }
}
