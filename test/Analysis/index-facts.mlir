// RUN: swz-opt %s --swz-test-print-facts -allow-unregistered-dialect -split-input-file -verify-diagnostics -o /dev/null

// Known bits prove alignment. They are printed most significant first, with ? for an unknown bit.
gpu.module @kernels {
  gpu.func @bits(%n: index) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c2 = arith.constant 2 : index
    %c8 = arith.constant 8 : index
    %t = gpu.thread_id x
    // expected-remark @+1 {{bits: '0...0?????'}}
    "test.bits"(%t) : (index) -> ()
    %i = affine.apply affine_map<(t) -> (4 * t + 2)>(%t)
    // expected-remark @+1 {{bits: '0...0?????10'}}
    "test.bits"(%i) : (index) -> ()

    // An induction variable keeps the low bits of its start. A loop-carried value need not.
    scf.for %k = %c2 to %n step %c8 iter_args(%carried = %c8) -> index {
      // expected-remark @+1 {{?010'}}
      "test.bits"(%k) : (index) -> ()
      // expected-remark @+1 {{bits: '?...?0'}}
      "test.bits"(%carried) : (index) -> ()
      %next = arith.addi %carried, %c2 : index
      scf.yield %next : index
    }
    gpu.return
  }
}

// -----

// Ranges prove that an index stays inside its dimension. Both ends are included.
gpu.module @kernels {
  gpu.func @ranges(%n: index) kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c1 = arith.constant 1 : index
    %c24 = arith.constant 24 : index
    // expected-remark @+1 {{range: unknown}}
    "test.range"(%n) : (index) -> ()
    %remainder = arith.remui %n, %c24 : index
    // expected-remark @+1 {{range: [0, 23]}}
    "test.range"(%remainder) : (index) -> ()
    scf.for %k = %c1 to %c24 step %c1 {
      // expected-remark @+1 {{range: [1, 23]}}
      "test.range"(%k) : (index) -> ()
    }

    // A condition narrows the range in both branches.
    %t = gpu.thread_id x
    %is_low = arith.cmpi ult, %t, %c24 : index
    scf.if %is_low {
      // expected-remark @+1 {{range: [0, 23]}}
      "test.range"(%t) : (index) -> ()
    } else {
      // expected-remark @+1 {{range: [24, 127]}}
      "test.range"(%t) : (index) -> ()
    }
    gpu.return
  }
}

// -----

// Ranges follow the relations between values, the condition of a select, and the increments of a loop-carried value.
func.func @relations(%n: index, %flag: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c15 = arith.constant 15 : index
  %c24 = arith.constant 24 : index
  scf.for %i = %c0 to %c24 step %c1 {
    scf.for %j = %c0 to %i step %c1 {
      %difference = arith.subi %i, %j : index
      // expected-remark @+1 {{range: [1, 23]}}
      "test.range"(%difference) : (index) -> ()

      // %i + %t < 24 and %j < %i, so %j + %t < 23.
      %t = arith.andi %n, %c15 : index
      %last = arith.addi %i, %t : index
      %fits = arith.cmpi ult, %last, %c24 : index
      scf.if %fits {
        %column = arith.addi %j, %t : index
        // expected-remark @+1 {{range: [0, 22]}}
        "test.range"(%column) : (index) -> ()
      }
    }
    %is_low = arith.cmpi ult, %i, %c15 : index
    %wrapped = arith.subi %i, %c15 : index
    %ring = arith.select %is_low, %i, %wrapped : index
    // expected-remark @+1 {{range: [0, 14]}}
    "test.range"(%ring) : (index) -> ()
  }

  scf.for %k = %c0 to %c15 step %c1 iter_args(%carried = %c24) -> index {
    // expected-remark @+1 {{range: [10, 66]}}
    "test.range"(%carried) : (index) -> ()
    %up = arith.addi %carried, %c3 : index
    %down = arith.subi %carried, %c1 : index
    %next = arith.select %flag, %up, %down : index
    scf.yield %next : index
  }

  // An integer of more than 64 bits is not taken apart.
  %huge = arith.index_cast %n : index to i256
  %cut = arith.trunci %huge : i256 to i8
  %small = arith.index_cast %cut : i8 to index
  // expected-remark @+1 {{range: [-128, 127]}}
  "test.range"(%small) : (index) -> ()

  // Bounds can need all 64 bits.
  %is_small = arith.cmpi slt, %n, %c24 : index
  scf.if %is_small {
    // expected-remark @+1 {{range: [-9223372036854775808, 23]}}
    "test.range"(%n) : (index) -> ()
  }

  // A sum that may wrap is no relation: 100 + 100 is less than 100 in eight bits.
  %c100 = arith.constant 100 : i8
  %byte = arith.index_cast %n : index to i8
  %sum = arith.addi %byte, %c100 : i8
  %is_less = arith.cmpi slt, %sum, %c100 : i8
  scf.if %is_less {
    %wide = arith.index_cast %byte : i8 to index
    // expected-remark @+1 {{range: [-128, 127]}}
    "test.range"(%wide) : (index) -> ()
  }
  return
}

// -----

// Sums find adjacent accesses: their indices differ only in the constant. v0, v1, ... are numbers that are not taken apart,
// and v0[2..4] is the number in bits 2 to 4 of v0.
func.func @sums(%t: index, %r: index, %narrow: i32) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c24 = arith.constant 24 : index
  %c32 = arith.constant 32 : index
  %first = arith.shli %t, %c2 : index
  // expected-remark @+1 {{sum: '4 * v0[0..61] + 0'}}
  "test.sum"(%first) : (index) -> ()

  // An OR into bits that are known to be zero is an addition.
  %second = arith.ori %first, %c1 : index
  // expected-remark @+1 {{sum: '4 * v0[0..61] + 1'}}
  "test.sum"(%second) : (index) -> ()

  // A mask drops bits.
  %masked = arith.remui %second, %c32 : index
  // expected-remark @+1 {{sum: '4 * v0[0..2] + 1'}}
  "test.sum"(%masked) : (index) -> ()

  // 4 * t and 4 * t + 1 are still adjacent modulo 24, and after an XOR with a multiple of 4.
  %first_wrapped = arith.remui %first, %c24 : index
  %second_wrapped = arith.remui %second, %c24 : index
  // expected-remark @+1 {{sum: '4 * v1[2..4] + 0'}}
  "test.sum"(%first_wrapped) : (index) -> ()
  // expected-remark @+1 {{sum: '4 * v1[2..4] + 1'}}
  "test.sum"(%second_wrapped) : (index) -> ()
  %phase = arith.shli %r, %c2 : index
  %first_flipped = arith.xori %first, %phase : index
  %second_flipped = arith.xori %second, %phase : index
  // expected-remark @+1 {{sum: '4 * v2[2..63] + 0'}}
  "test.sum"(%first_flipped) : (index) -> ()
  // expected-remark @+1 {{sum: '4 * v2[2..63] + 1'}}
  "test.sum"(%second_flipped) : (index) -> ()

  // t and t + 1 are not adjacent modulo 32, since t may be 31.
  %next = arith.addi %t, %c1 : index
  %next_wrapped = arith.remui %next, %c32 : index
  // expected-remark @+1 {{sum: '1 * v3[0..4] + 0'}}
  "test.sum"(%next_wrapped) : (index) -> ()

  // A 32-bit sum may wrap, which changes only the upper half of its extension.
  %one = arith.constant 1 : i32
  %narrow_next = arith.addi %narrow, %one : i32
  %extended = arith.index_cast %narrow_next : i32 to index
  // expected-remark @+1 {{sum: '1 * v4[0..30] + -2147483648 * v4[31..31] + 4294967296 * v5[32..63] + 1'}}
  "test.sum"(%extended) : (index) -> ()
  return
}

// -----

func.func @not_an_index(%x: f32) {
  // expected-error @+1 {{expected test.bits, test.range or test.sum of an index}}
  "test.bits"(%x) : (f32) -> ()
  return
}

// -----

// An id is bounded by what its op promises, and by what its function says of the block.
func.func @promises(%n: index) attributes {nvvm.maxntid = array<i32: 64, 4>} {
  %x = gpu.thread_id x upper_bound 96
  // expected-remark @+1 {{range: [0, 95]}}
  "test.range"(%x) : (index) -> ()
  // maxntid limits only the product of the sizes.
  %y = gpu.thread_id y
  // expected-remark @+1 {{range: [0, 255]}}
  "test.range"(%y) : (index) -> ()
  %block = gpu.block_id x upper_bound 10
  // expected-remark @+1 {{range: [0, 9]}}
  "test.range"(%block) : (index) -> ()
  %hinted = "swz_test.hint"(%n) {divisor = 12, most = 100} : (index) -> index
  // expected-remark @+1 {{bits: '0...0?????00'}}
  "test.bits"(%hinted) : (index) -> ()
  // expected-remark @+1 {{range: [0, 100]}}
  "test.range"(%hinted) : (index) -> ()
  return
}
