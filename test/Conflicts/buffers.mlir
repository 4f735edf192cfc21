// REQUIRES: back-end
// RUN: swz conflicts %s | FileCheck %s
// RUN: swz conflicts %s --json | FileCheck %s --check-prefix=JSON

// Each buffer has a total, and either the layout that the automatic choice takes or the reason for none.
// CHECK-DAG: rows: 2 wavefronts, ideal 2{{$}}
// CHECK-DAG: columns: 33 wavefronts, ideal 2; 2 with #swz.shared<{vec = 1, perPhase = 1, maxPhase = 32, order = [1, 0]}>
// CHECK-DAG: punned: 32 wavefronts, ideal 1; left alone: it may share its bytes with a live alias
// JSON:      "name": "columns",
// JSON:      "wavefronts": 33,
// JSON:      "cure": {
// JSON-NEXT:   "encoding": "#swz.shared
!tile = memref<32x32xf32, 3>
func.func @kernel(%v: f32, %out: memref<32xf32>) attributes {gpu.known_block_size = array<i32: 32, 1, 1>} {
  %x = gpu.thread_id x
  %c0 = arith.constant 0 : index
  %rows = memref.alloc() : !tile
  %columns = memref.alloc() : !tile
  %pool = memref.alloc() : memref<4096xi8, 3>
  %punned = memref.view %pool[%c0][] : memref<4096xi8, 3> to !tile
  %words = memref.view %pool[%c0][] : memref<4096xi8, 3> to memref<1024xi32, 3>
  memref.store %v, %rows[%c0, %x] : !tile
  memref.store %v, %columns[%c0, %x] : !tile
  memref.store %v, %punned[%x, %c0] : !tile
  gpu.barrier
  %a = memref.load %rows[%c0, %x] : !tile
  %b = memref.load %columns[%x, %c0] : !tile
  %bits = memref.load %words[%x] : memref<1024xi32, 3>
  %c = arith.sitofp %bits : i32 to f32
  %sum = math.fma %a, %b, %c : f32
  memref.store %sum, %out[%x] : memref<32xf32>
  return
}
