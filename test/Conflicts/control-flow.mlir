// RUN: swz-opt %s --swz-report-conflicts=block-size=32 -verify-diagnostics -o /dev/null
// RUN: not swz conflicts %s --strict 2>&1 | FileCheck %s --check-prefix=BLOCK
// BLOCK: wavefronts unknown: the block size is unknown
// RUN: swz conflicts %s --block=32 --json | FileCheck %s --check-prefix=JSON
// JSON: "name": "data"
// JSON: "certainty": "sampled"
// JSON-NEXT: "sample": "block 0,0,0
// JSON: "wavefronts": null

!tile = memref<32x32xf32, 3>
!column = memref<32xf32, strided<[32], offset: ?>, 3>
gpu.module @kernels {
  func.func private @read(%column: !column, %i: index) {
    // expected-remark @+1 {{64 wavefronts, ideal 2 (exact); 32-way conflict}}
    %v = memref.load %column[%i] : !column
    gpu.printf "%f", %v : f32
    gpu.barrier
    return
  }

  gpu.func @exact(%v: f32) workgroup(%tile: !tile, %padded: memref<32x32xf32, strided<[33, 1]>, 3>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %billion = arith.constant 1000000000 : index
    %x = gpu.thread_id x
    // expected-remark @+1 {{1 wavefronts, ideal 1 (sampled: an estimate: only a part of the vector is used}}
    memref.store %v, %padded[%x, %c0] : memref<32x32xf32, strided<[33, 1]>, 3>
    gpu.barrier
    %by_hand = arith.xori %x, %c4 : index
    // expected-remark @+1 {{1 wavefronts, ideal 1 (exact)}}
    memref.store %v, %tile[%x, %by_hand] : !tile
    gpu.barrier
    %few = arith.cmpi ult, %x, %c4 : index
    scf.if %few {
      // expected-remark @+1 {{4 wavefronts, ideal 1 (exact); 4-way conflict: lanes 0-3 in bank 1}}
      memref.store %v, %tile[%x, %c1] : !tile
      gpu.barrier
    }
    affine.if affine_set<(x) : (x mod 16 == 0)>(%x) {
      // expected-remark @+1 {{2-way conflict: lanes 0, 16 in bank 0}}
      affine.store %v, %tile[%x, 0] : !tile
      gpu.barrier
    }
    scf.for %i = %c0 to %billion step %c1 {
      // expected-remark @+1 {{32000000000 wavefronts, ideal 1000000000 (exact)}}
      memref.store %v, %tile[%x, %c0] : !tile
      gpu.barrier
    }
    // Lane x takes 4 - x trips.
    scf.for %i = %x to %c4 step %c1 {
      // expected-remark @+1 {{10 wavefronts, ideal 4 (sampled: an estimate: lanes leave its loop at different times}}
      memref.store %v, %tile[%i, %c0] : !tile
      gpu.barrier
    }
    %end = scf.while (%i = %x) : (index) -> index {
      %more = arith.cmpi ult, %i, %c4 : index
      scf.condition(%more) %i : index
    } do {
    ^bb0(%i: index):
      // expected-remark @+1 {{10 wavefronts, ideal 4 (sampled: an estimate: lanes leave its loop at different times}}
      memref.store %v, %tile[%i, %c0] : !tile
      gpu.barrier
      %next = arith.addi %i, %c1 : index
      scf.yield %next : index
    }
    %column = memref.subview %tile[0, %c1] [32, 1] [1, 1] : !tile to !column
    func.call @read(%column, %x) : (!column, index) -> ()
    func.call @read(%column, %by_hand) : (!column, index) -> ()
    %pad = arith.constant 0.0 : f32
    %c30 = arith.constant 30 : index
    // Two of the four elements are in bounds.
    // expected-remark @+1 {{64 wavefronts, ideal 2 (exact)}}
    %row = vector.transfer_read %tile[%x, %c30], %pad : !tile, vector<4xf32>
    vector.print %row : vector<4xf32>
    cf.br ^head(%x : index)
  ^head(%n: index):
    %again = arith.cmpi ult, %n, %c4 : index
    cf.cond_br %again, ^body, ^done
  ^done:
    // The lanes meet again here; the first five all have n = 4.
    // expected-remark @+1 {{28 wavefronts, ideal 1 (exact)}}
    memref.store %v, %tile[%n, %c0] : !tile
    gpu.barrier
    gpu.return
  ^body:
    // expected-remark @+1 {{10 wavefronts, ideal 4 (sampled: an estimate: lanes leave its loop at different times}}
    memref.store %v, %tile[%n, %c0] : !tile
    gpu.barrier
    %after = arith.addi %n, %c1 : index
    cf.br ^head(%after : index)
  }

  gpu.func @samples(%v: f32, %n: index) workgroup(%tile: !tile) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %billion = arith.constant 1000000000 : index
    %x = gpu.thread_id x
    %b = gpu.block_id x
    // Block 0 alone would hide this conflict.
    %odd = arith.remui %b, %c2 : index
    %row = arith.muli %x, %odd : index
    // expected-remark @+1 {{32 wavefronts, ideal 1 (sampled: the address depends on a block id or an argument)}}
    memref.store %v, %tile[%row, %c0] : !tile
    scf.for %i = %c0 to %n step %c1 {
      // expected-remark @+1 {{(sampled: a trip count is not constant); 32-way}}
      memref.store %v, %tile[%x, %c0] : !tile
    }
    scf.for %i = %c0 to %billion step %c1 {
      %phase = arith.remui %i, %c2 : index
      %r = arith.muli %x, %phase : index
      // expected-remark @+1 {{16500000000 wavefronts, ideal 1000000000 (sampled: a long loop was sampled)}}
      memref.store %v, %tile[%r, %c0] : !tile
    }
    gpu.return
  }

  gpu.func @data(%v: f32, %table: memref<32xindex>) workgroup(%tile: !tile) kernel {
    %x = gpu.thread_id x
    %b = gpu.block_id x
    %loaded = memref.load %table[%x] : memref<32xindex>
    // The bank does not depend on the row.
    // expected-remark @+1 {{1 wavefronts, ideal 1 (exact)}}
    %read = memref.load %tile[%loaded, %x] : !tile
    gpu.printf "%f", %read : f32
    // expected-remark @+1 {{(sampled: an estimate on random data}}
    memref.store %v, %tile[%x, %loaded] : !tile
    %c99 = arith.constant 99 : index
    %rare = arith.cmpi eq, %b, %c99 : index
    scf.if %rare {
      // expected-remark @+1 {{wavefronts unknown: no sample reaches it}}
      memref.store %v, %tile[%x, %x] : !tile
    }
    gpu.return
  }
}

func.func @host(%v: f32) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%x, %y, %z) in (%sx = %c8, %sy = %c8, %sz = %c1) workgroup(%tile: !tile) {
    // expected-remark @+1 {{16 wavefronts, ideal 2 (exact); 8-way conflict}}
    %read = memref.load %tile[%x, %y] : !tile
    gpu.printf "%f", %read : f32
    gpu.terminator
  }
  return
}
