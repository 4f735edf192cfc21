// A remark that leaves a view alone says what would lift the obstacle.

// RUN: swz-opt %s --swz-auto-swizzle --verify-diagnostics -o /dev/null

!pool = memref<4096xi8, 3>
!floats = memref<32x32xf32, 3>
!ints = memref<32x32xi32, 3>
gpu.module @kernels {
  gpu.func @no_barrier(%f: f32, %i: i32) workgroup(%pool: !pool) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    // expected-remark @+1 {{of the other; put a gpu.barrier between them}}
    %floats = memref.view %pool[%c0][] : !pool to !floats
    // expected-remark @+1 {{of the other; put a gpu.barrier between them}}
    %ints = memref.view %pool[%c0][] : !pool to !ints
    memref.store %f, %floats[%t, %c0] : !floats
    memref.store %i, %ints[%t, %c0] : !ints
    gpu.return
  }

  gpu.func @punned(%f: f32, %out: memref<32xi32>) workgroup(%pool: !pool) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    // expected-remark @+1 {{write it through the view that reads it, or give the views separate bytes}}
    %floats = memref.view %pool[%c0][] : !pool to !floats
    // expected-remark @+1 {{write it through the view that reads it, or give the views separate bytes}}
    %ints = memref.view %pool[%c0][] : !pool to !ints
    memref.store %f, %floats[%t, %c0] : !floats
    gpu.barrier
    %i = memref.load %ints[%t, %c0] : !ints
    memref.store %i, %out[%t] : memref<32xi32>
    gpu.return
  }

  gpu.func @direct(%f: f32, %byte: i8)
      // expected-remark @+1 {{access it only through views}}
      workgroup(%pool: !pool) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    // expected-remark @+1 {{uses the bytes of its pool directly; access them through a view}}
    %floats = memref.view %pool[%c0][] : !pool to !floats
    memref.store %f, %floats[%t, %c0] : !floats
    memref.store %byte, %pool[%t] : !pool
    gpu.return
  }
}
