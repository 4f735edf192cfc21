// A whole program. It transposes a matrix of a static shape and one of a dynamic shape on the GPU, and prints
// how many elements of each have come back wrong.
!tile = memref<32x32xf32, #swz.xor<Swizzle<5, 0, 5>>, #gpu.address_space<workgroup>>
!square = memref<128x128xf32, #swz.xor<Swizzle<5, 0, 7>>, #gpu.address_space<workgroup>>
!fixed = memref<128x128xf32>
!matrix = memref<?x?xf32>

func.func @main() -> i32 {
  %c70 = arith.constant 70 : index
  %c100 = arith.constant 100 : index
  %c128 = arith.constant 128 : index

  %a = call @numbers(%c128, %c128) : (index, index) -> !matrix
  %b = memref.alloc(%c128, %c128) : !matrix
  %a_fixed = memref.cast %a : !matrix to !fixed
  %b_fixed = memref.cast %b : !matrix to !fixed
  call @transpose_fixed(%a_fixed, %b_fixed) : (!fixed, !fixed) -> ()
  %first = call @check(%a, %b) : (!matrix, !matrix) -> i32

  %c = call @numbers(%c70, %c100) : (index, index) -> !matrix
  %d = memref.alloc(%c100, %c70) : !matrix
  call @transpose_any(%c, %d) : (!matrix, !matrix) -> ()
  %second = call @check(%c, %d) : (!matrix, !matrix) -> i32
  %wrong = arith.addi %first, %second : i32
  %one = arith.constant 1 : i32
  %status = arith.minui %wrong, %one : i32
  return %status : i32
}

// Its 64 KiB are too many for a static array, so the launch comes to ask for dynamic shared memory.
func.func private @transpose_fixed(%source: !fixed, %target: !fixed) {
  %c1 = arith.constant 1 : index
  %c128 = arith.constant 128 : index
  %data = gpu.alloc () : !fixed
  gpu.memcpy %data, %source : !fixed, !fixed
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%x, %y, %z) in (%sx = %c128, %sy = %c1, %sz = %c1) workgroup(%square: !square) {
    affine.for %row = 0 to 128 {
      %value = memref.load %data[%row, %x] : !fixed
      memref.store %value, %square[%row, %x] : !square
    }
    gpu.barrier
    affine.for %row = 0 to 128 {
      %value = memref.load %square[%x, %row] : !square
      memref.store %value, %data[%row, %x] : !fixed
    }
    gpu.terminator
  }
  gpu.memcpy %target, %data : !fixed, !fixed
  gpu.dealloc %data : !fixed
  return
}

func.func private @transpose_any(%source: !matrix, %target: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %rows = memref.dim %source, %c0 : !matrix
  %cols = memref.dim %source, %c1 : !matrix
  %down = arith.ceildivui %rows, %c32 : index
  %across = arith.ceildivui %cols, %c32 : index
  %in = gpu.alloc (%rows, %cols) : !matrix
  %out = gpu.alloc (%cols, %rows) : !matrix
  gpu.memcpy %in, %source : !matrix, !matrix
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %across, %gy = %down, %gz = %c1)
             threads(%x, %y, %z) in (%sx = %c32, %sy = %c32, %sz = %c1) workgroup(%tile: !tile) {
    affine.if affine_set<(bx, by, x, y)[r, c] : (32 * by + y + 1 <= r, 32 * bx + x + 1 <= c)>(%bx, %by, %x, %y)[%rows, %cols] {
      %value = affine.load %in[32 * %by + %y, 32 * %bx + %x] : !matrix
      memref.store %value, %tile[%y, %x] : !tile
    }
    gpu.barrier
    affine.if affine_set<(bx, by, x, y)[r, c] : (32 * by + x + 1 <= r, 32 * bx + y + 1 <= c)>(%bx, %by, %x, %y)[%rows, %cols] {
      %value = memref.load %tile[%x, %y] : !tile
      affine.store %value, %out[32 * %bx + %y, 32 * %by + %x] : !matrix
    }
    gpu.terminator
  }
  gpu.memcpy %target, %out : !matrix, !matrix
  gpu.dealloc %in : !matrix
  gpu.dealloc %out : !matrix
  return
}

func.func private @numbers(%rows: index, %cols: index) -> !matrix {
  %matrix = memref.alloc(%rows, %cols) : !matrix
  affine.for %row = 0 to %rows {
    affine.for %col = 0 to %cols {
      %index = affine.linearize_index [%row, %col] by (%cols) : index
      %integer = arith.index_cast %index : index to i32
      %value = arith.sitofp %integer : i32 to f32
      memref.store %value, %matrix[%row, %col] : !matrix
    }
  }
  return %matrix : !matrix
}

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global private constant @format("%ldx%ld: %d wrong\0A\00")

func.func private @check(%source: !matrix, %target: !matrix) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %source, %c0 : !matrix
  %cols = memref.dim %source, %c1 : !matrix
  %wrong = affine.parallel (%row, %col) = (0, 0) to (symbol(%rows), symbol(%cols)) reduce ("addi") -> i32 {
    %before = memref.load %source[%row, %col] : !matrix
    %after = memref.load %target[%col, %row] : !matrix
    %differs = arith.cmpf une, %before, %after : f32
    %one = arith.extui %differs : i1 to i32
    affine.yield %one : i32
  }
  %height = arith.index_cast %rows : index to i64
  %width = arith.index_cast %cols : index to i64
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %length = llvm.call @printf(%format, %height, %width, %wrong) vararg(!llvm.func<i32 (ptr, ...)>)
      : (!llvm.ptr, i64, i64, i32) -> i32
  return %wrong : i32
}
