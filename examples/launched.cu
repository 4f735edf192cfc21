// A kernel whose conflict depends on an argument, and the function that
// launches it.
struct Shape {
  int rows, pitch;
};

__global__ void sumRows(float *out, const float *in, Shape shape) {
  extern __shared__ float tile[];
  for (int row = 0; row < shape.rows; ++row)
    tile[row * shape.pitch + threadIdx.x] = in[row * 32 + threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int column = 0; column < 32; ++column)
    sum += tile[threadIdx.x * shape.pitch + column];
  out[threadIdx.x] = sum;
}

void launch(float *out, const float *in) {
  Shape shape{32, 32};
  sumRows<<<1, 32, shape.rows * shape.pitch * sizeof(float)>>>(out, in, shape);
}
