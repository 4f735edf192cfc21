// RUN: swz-opt %s --swz-lower=assert-facts | FileCheck %s
// RUN: swz-opt %s --swz-lower=plain | FileCheck %s --check-prefix=PLAIN --implicit-check-not=vector.load
// RUN: swz-opt %s --swz-lower | not grep cf.assert

!tile = memref<8x32xf32, #swz.shared<{vec = 2, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>

// The loop is unrolled, and its two loads become one, as without the assertions.
// CHECK-LABEL: @merged
// CHECK: cf.assert {{.*}} "swz derived: this loop has 2 iterations"
// CHECK: cf.assert {{.*}} "swz assumes: this access is inside its buffer, and as aligned as it says"
// CHECK: cf.assert {{.*}} "swz derived: this address is the one that the encoding's formula gives"
// CHECK: cf.assert {{.*}} "swz derived: this address is a multiple of 8 bytes"
// CHECK: vector.load {{.*}} vector<2xf32>
// CHECK: cf.assert {{.*}} "swz derived: these accesses start at a multiple of 2 elements"
// CHECK: cf.assert {{.*}} "swz derived: this access is 1 elements from an earlier one"

// PLAIN-LABEL: @merged
// PLAIN: scf.for
// PLAIN: memref.load
func.func @merged(%r: index, %c: index) -> f32 {
  %tile = memref.alloca() : !tile
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %first = arith.muli %c, %c2 : index
  %end = arith.addi %first, %c2 : index
  %sum = scf.for %k = %first to %end step %c1 iter_args(%so_far = %zero) -> f32 {
    %v = memref.load %tile[%r, %k] : !tile
    %more = arith.addf %so_far, %v : f32
    scf.yield %more : f32
  }
  return %sum : f32
}

// What a mask switches off may lie outside the buffer, so the program owes nothing here.
// CHECK-LABEL: @masked
// CHECK-NOT: swz assumes
// CHECK: swz derived: this address is the one
// CHECK-NOT: swz assumes
// CHECK: return

// The plain lowering goes by elements, whatever is known of the start.
// PLAIN-LABEL: @masked
// PLAIN-COUNT-2: vector.maskedstore {{.*}} vector<1xf32>
func.func @masked(%tile: !tile, %r: index, %mask: vector<2xi1>, %v: vector<2xf32>) {
  %c0 = arith.constant 0 : index
  vector.maskedstore %tile[%r, %c0], %mask, %v : !tile, vector<2xi1>, vector<2xf32>
  return
}

// CHECK-LABEL: @view
// CHECK: cf.assert {{.*}} "swz derived: this view starts at a multiple of 64 bytes"
func.func @view(%pool: memref<?xi8, 3>, %stage: index) -> memref<16xf32, 3> {
  %start = affine.apply affine_map<(s) -> (s * 64)>(%stage)
  %view = memref.view %pool[%start][] : memref<?xi8, 3> to memref<16xf32, 3>
  return %view : memref<16xf32, 3>
}
