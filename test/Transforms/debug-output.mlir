// With assertions, --debug-only shows what a pass chooses, and nothing else.

// REQUIRES: asserts
// RUN: swz-opt %s --swz-lower --debug-only=swz-merge-accesses,swz-lower -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=swz-addresses
// RUN: swz-opt %s --swz-lower --debug-only=swz-addresses -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ADDRESSES

!tile = memref<32x32xf32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>

// CHECK: unrolling the loop at {{.*}} by 4 of 32 iterations
// CHECK: merging 4 stores into 16 bytes
// CHECK: keeping the access at {{.*}} whole, aligned to 16 bytes
// CHECK: splitting the 8 elements at {{.*}} into 2 pieces: they may span several chunks
// ADDRESSES: mapping {{.*}} through #swz.shared<{{.*}}> from its
func.func @fill_row(%row: index, %value: f32) -> vector<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %tile = memref.alloc() : !tile
  scf.for %column = %c0 to %c32 step %c1 {
    memref.store %value, %tile[%row, %column] : !tile
  }
  %start = vector.load %tile[%row, %c0] : !tile, vector<8xf32>
  return %start : vector<8xf32>
}
