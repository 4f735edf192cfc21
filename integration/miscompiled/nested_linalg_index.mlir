// linalg.index 0 of an inner op is not that of the op around it: the sum of row[i] - row[j] over j is 4 i - 6.
// RESULT: -6 -2 2 6
!row = memref<4xi32, #gpu.address_space<workgroup>>
#each = affine_map<(i) -> (i)>
#one = affine_map<(i) -> ()>
!out = memref<32xi32>
gpu.module @kernels {
  gpu.func @k(%out: !out) workgroup(%row: !row) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0 : i32
    %values = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
    vector.store %values, %row[%c0] : !row, vector<4xi32>
    %four = memref.subview %out[0] [4] [1] : !out to memref<4xi32, strided<[1]>>
    %sum = memref.alloca() : memref<i32>
    linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%four : memref<4xi32, strided<[1]>>) {
    ^bb0(%unused: i32):
      %i = linalg.index 0 : index
      memref.store %zero, %sum[] : memref<i32>
      linalg.generic {indexing_maps = [#each, #one], iterator_types = ["reduction"]}
          ins(%four : memref<4xi32, strided<[1]>>) outs(%sum : memref<i32>) {
      ^bb0(%ignored: i32, %so_far: i32):
        %j = linalg.index 0 : index
        %a = memref.load %row[%i] : !row
        %b = memref.load %row[%j] : !row
        %difference = arith.subi %a, %b : i32
        %more = arith.addi %so_far, %difference : i32
        linalg.yield %more : i32
      }
      %total = memref.load %sum[] : memref<i32>
      linalg.yield %total : i32
    }
    gpu.return
  }
}
