// RUN: swz-opt %s -split-input-file -verify-diagnostics

gpu.module @m {
  gpu.func @k(%a: memref<?xf32>, %b: memref<?xf32>) kernel attributes {
      swz.l2_prefetch, swz.equal_sizes = array<i64: 0>,
      swz.grid = [{multiplier = 1, dims = array<i64: 0>, divisor = 64}]} {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{'swz.l2_prefech' is an unknown attribute}}
  gpu.func @k() kernel attributes {swz.l2_prefech} { gpu.return }
}

// -----

// expected-error @+1 {{'swz.layout' is an unknown attribute}}
%tile = memref.alloc() {swz.layout = #swz.xor<Swizzle<1, 0, 1>>} : memref<4xf32>

// -----

// expected-error @+1 {{unknown result attribute "swz.tensor"}}
func.func private @f() -> (i32 {swz.tensor = memref<4xf32>})

// -----

gpu.module @m {
  // expected-error @+1 {{'swz.tensor' belongs on an argument of a kernel}}
  gpu.func @k() kernel attributes {swz.tensor = memref<4xf32>} { gpu.return }
}

// -----

gpu.module @m {
  // expected-error @+1 {{'swz.l2_prefetch' must be given without a value}}
  gpu.func @k() kernel attributes {swz.l2_prefetch = false} { gpu.return }
}

// -----

gpu.module @m {
  // expected-error @+1 {{'swz.equal_sizes' must be an array<i64> of dimensions}}
  gpu.func @k() kernel attributes {swz.equal_sizes = [0]} { gpu.return }
}

// -----

gpu.module @m {
  // expected-error @+1 {{'swz.grid' must be a list of {multiplier, dims, divisor}}}
  gpu.func @k() kernel attributes {swz.grid = [{multiplier = 1, dims = array<i64>, divisor = 1, offset = 1}]} { gpu.return }
}

// -----

gpu.module @m {
  // expected-error @+1 {{'swz.l2_prefetch' belongs on a kernel function, and would be ignored on this 'gpu.func'}}
  gpu.func @helper() attributes {swz.l2_prefetch} { gpu.return }
}

// -----

// expected-error @+1 {{would be ignored on this 'gpu.module'}}
gpu.module @m attributes {swz.l2_prefetch} {}
