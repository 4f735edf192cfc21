// RUN: swz compile %s --emit=llvm | FileCheck %s

!tile = memref<1024xf64, #swz.xor<Swizzle<4, 0, 5>>, 3>
gpu.module @kernels {
  memref.global "private" @tile : !tile = uninitialized

  // A swizzled index is computed in bytes, so its partner costs one XOR and no shift.
  // CHECK-LABEL: @partners
  // CHECK: %[[BYTES:.*]] = xor i32
  // CHECK-NEXT: sext i32 %[[BYTES]] to i64
  // CHECK: load double
  // CHECK-NEXT: %[[FLIPPED:.*]] = xor i32 %[[BYTES]], 264
  // CHECK-NEXT: sext i32 %[[FLIPPED]] to i64
  gpu.func @partners(%first: index) kernel {
    %tile = memref.get_global @tile : !tile
    %span = arith.constant 32 : index
    %second = arith.xori %first, %span : index
    %value = memref.load %tile[%first] : !tile
    memref.store %value, %tile[%second] : !tile
    gpu.return
  }

  // The two indices differ in where bit 5 of the thread's id goes, so one select gives the second address.
  // CHECK-LABEL: @next_stage
  // CHECK: load double
  // CHECK-NEXT: %[[MOVED:.*]] = xor i32 %[[FIRST:.*]], 792
  // CHECK-NEXT: and i32 %{{.*}}, 32
  // CHECK-NEXT: %[[CLEAR:.*]] = icmp eq
  // CHECK-NEXT: select i1 %[[CLEAR]], i32 %[[FIRST]], i32 %[[MOVED]]
  gpu.func @next_stage() kernel attributes {known_block_size = array<i32: 512, 1, 1>} {
    %tile = memref.get_global @tile : !tile
    %t = gpu.thread_id x
    %first = affine.apply affine_map<(t) -> (t + t floordiv 32 * 32)>(%t)
    %second = affine.apply affine_map<(t) -> (t + t floordiv 64 * 64)>(%t)
    %value = memref.load %tile[%first] : !tile
    memref.store %value, %tile[%second] : !tile
    gpu.return
  }

  // The address is computed before the branch, which `ptxas` can then turn into predicates.
  // For t < 16, (32 t + 15) ^ t is 31 t + 15.
  // CHECK-LABEL: @short_branch
  // CHECK: mul i32 %{{.*}}, 248
  // CHECK-NOT: xor
  // CHECK: br i1
  // CHECK-NOT: xor
  // CHECK: store double
  gpu.func @short_branch(%value: f64) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %tile = memref.get_global @tile : !tile
    %c16 = arith.constant 16 : index
    %t = gpu.thread_id x
    %active = arith.cmpi ult, %t, %c16 : index
    scf.if %active {
      %last = affine.apply affine_map<(t) -> (t * 32 + 15)>(%t)
      memref.store %value, %tile[%last] : !tile
    }
    gpu.return
  }

  // Only one warp in sixteen enters these branches. Each keeps its arithmetic, behind a copy of the thread's id.
  // CHECK-LABEL: @skipped_branches
  // CHECK-NOT: shl
  // CHECK: br i1
  // CHECK: %[[COPY:.*]] = call i32 asm "mov.b32
  // CHECK-NEXT: shl i32 %[[COPY]]
  gpu.func @skipped_branches(%value: f64) kernel attributes {known_block_size = array<i32: 512, 1, 1>} {
    %tile = memref.get_global @tile : !tile
    %c32 = arith.constant 32 : index
    %t = gpu.thread_id x
    %active = arith.cmpi ult, %t, %c32 : index
    scf.if %active {
      memref.store %value, %tile[%t] : !tile
    }
    gpu.barrier
    scf.if %active {
      memref.store %value, %tile[%t] : !tile
    }
    gpu.return
  }

  // The loop never changes bit 0 of %i, so the bits that it flips are selected before the loop.
  // CHECK-LABEL: @fixed_low_bits
  // CHECK: select
  // CHECK: phi
  // CHECK-NOT: select
  // CHECK: ret void
  gpu.func @fixed_low_bits(%value: f32, %end: i8) workgroup(%own: memref<256xf32, #swz.xor<bases = [57, 2, 4, 8, 16, 32]>, 3>)
      kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %c2 = arith.constant 2 : index
    %t = gpu.thread_id x
    %last = arith.index_castui %end : i8 to index
    scf.for %i = %t to %last step %c2 {
      %old = memref.atomic_rmw addf %value, %own[%i] : (f32, memref<256xf32, #swz.xor<bases = [57, 2, 4, 8, 16, 32]>, 3>) -> f32
    } {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}
    gpu.return
  }

  // A hash is affine over XOR too, but computing it from the seed's bits would take dozens of terms.
  // CHECK-LABEL: @xorshift
  // CHECK-COUNT-12: xor i32
  // CHECK-NOT: = {{xor|select}}
  // CHECK: ret void
  gpu.func @xorshift(%seed: i32, %value: f32) workgroup(%table: memref<1024xf32, 3>) kernel {
    %c5 = arith.constant 5 : i32
    %c13 = arith.constant 13 : i32
    %c17 = arith.constant 17 : i32
    %c22 = arith.constant 22 : i32
    %hash = affine.for %round = 0 to 4 iter_args(%a = %seed) -> i32 {
      %a13 = arith.shli %a, %c13 : i32
      %b = arith.xori %a, %a13 : i32
      %b17 = arith.shrui %b, %c17 : i32
      %c = arith.xori %b, %b17 : i32
      %shifted = arith.shli %c, %c5 : i32
      %d = arith.xori %c, %shifted : i32
      affine.yield %d : i32
    }
    %top = arith.shrui %hash, %c22 : i32
    %slot = arith.index_castui %top : i32 to index
    %old = memref.atomic_rmw addf %value, %table[%slot] : (f32, memref<1024xf32, 3>) -> f32
    gpu.return
  }
}
