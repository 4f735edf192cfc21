// An array of structs, an early return and a loop whose length differs by lane.
struct Particle {
  float3 position;
  float3 velocity;
  float mass;
  int kind;
};

extern "C" __global__ void particles(const Particle *in, float *energy, int n) {
  __shared__ Particle local[96];
  __shared__ float3 momentum[96];
  int t = threadIdx.x;
  if (t < n) {
    Particle p = in[t];
    local[t] = p;
    momentum[t] = make_float3(p.mass * p.velocity.x, p.mass * p.velocity.y,
                              p.mass * p.velocity.z);
  }
  __syncthreads();
  if (t >= n)
    return;
  float sum = 0;
  for (int j = t + 1; j < n; ++j) {
    float dx = local[j].position.x - local[t].position.x;
    float dy = local[j].position.y - local[t].position.y;
    float dz = local[j].position.z - local[t].position.z;
    sum += local[j].mass * rsqrtf(dx * dx + dy * dy + dz * dz);
  }
  float3 m = momentum[n - 1 - t];
  energy[t] = sum + m.x * m.x + m.y * m.y + m.z * m.z;
}
