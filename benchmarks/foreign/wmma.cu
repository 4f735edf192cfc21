// Every wmma load and store, in both layouts, for one type and shape. nsight.py
// defines the macros. PAD is the bytes after each row.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda::wmma;
using tf32 = precision::tf32;
using s8 = signed char;

template <class T>
constexpr int pitch = 32 + PAD / sizeof(T);

extern "C" __global__ void wmma_forms(const STORED *in, SUM *out) {
  __shared__ __align__(128) STORED a[32 * pitch<STORED>], b[32 * pitch<STORED>];
  __shared__ __align__(128) SUM c[32 * pitch<SUM>];
  for (int i = threadIdx.x; i < 32 * pitch<STORED>; i += 32) {
    a[i] = in[i];
    b[i] = in[i + 4096];
  }
  for (int i = threadIdx.x; i < 32 * pitch<SUM>; i += 32)
    c[i] = out[i];
  __syncthreads();
  fragment<matrix_a, SHAPE_M, SHAPE_N, SHAPE_K, OPERAND, row_major> aRows;
  fragment<matrix_a, SHAPE_M, SHAPE_N, SHAPE_K, OPERAND, col_major> aColumns;
  fragment<matrix_b, SHAPE_M, SHAPE_N, SHAPE_K, OPERAND, row_major> bRows;
  fragment<matrix_b, SHAPE_M, SHAPE_N, SHAPE_K, OPERAND, col_major> bColumns;
  fragment<accumulator, SHAPE_M, SHAPE_N, SHAPE_K, SUM> first, second;
  load_matrix_sync(aRows, a, pitch<STORED>);
  load_matrix_sync(bColumns, b, pitch<STORED>);
  load_matrix_sync(first, c, pitch<SUM>, mem_row_major);
  mma_sync(first, aRows, bColumns, first);
  __syncthreads();
  load_matrix_sync(aColumns, a, pitch<STORED>);
  load_matrix_sync(bRows, b, pitch<STORED>);
  load_matrix_sync(second, c, pitch<SUM>, mem_col_major);
  mma_sync(second, aColumns, bRows, second);
  __syncthreads();
  store_matrix_sync(c, first, pitch<SUM>, mem_row_major);
  __syncthreads();
  out[threadIdx.x] = c[threadIdx.x];
  __syncthreads();
  store_matrix_sync(c, second, pitch<SUM>, mem_col_major);
  __syncthreads();
  out[32 + threadIdx.x] = c[threadIdx.x];
}
