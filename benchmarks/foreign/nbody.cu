// All pairs of bodies, a tile of float4 at a time.
extern "C" __global__ void nbody(const float4 *bodies, float3 *forces, int n,
                                 float softening) {
  extern __shared__ float4 tile[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 me = bodies[i];
  float3 f = {0, 0, 0};
  for (int base = 0; base < n; base += blockDim.x) {
    tile[threadIdx.x] = bodies[base + threadIdx.x];
    __syncthreads();
#pragma unroll 8
    for (int j = 0; j < blockDim.x; ++j) {
      float4 other = tile[j];
      float3 r = {other.x - me.x, other.y - me.y, other.z - me.z};
      float inverse = rsqrtf(r.x * r.x + r.y * r.y + r.z * r.z + softening);
      float s = other.w * inverse * inverse * inverse;
      f = {f.x + r.x * s, f.y + r.y * s, f.z + r.z * s};
    }
    __syncthreads();
  }
  forces[i] = f;
}
