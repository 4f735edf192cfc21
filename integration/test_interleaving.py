"""Tables that are read at one index give the same results once the automatic choice has interleaved them."""

import random

import numpy as np
import pytest
from swz_tools import same_bits, swz

RECORDS = 256


def write_table(number, shape, kind, is_attribution):
    """The table's declaration, the code that fills it from `%in`, and code that adds all fields of record `%key` to a sum."""
    name, fields = f"%table{number}", int(np.prod(shape)) // RECORDS
    table = f"memref<{'x'.join(map(str, shape))}x{kind}, 3>"
    # With zeros for the other indices, the last one runs past its row.
    flat = "%c0, " * (len(shape) - 1)
    fill = f"""%v{number} = vector.load %in[%row{number}, %at] : memref<4x2048xi32>, vector<2xi32>
        %w{number} = arith.bitcast %v{number} : vector<2xi32> to vector<2x{kind}>
        vector.store %w{number}, {name}[{flat}%at] : {table}, vector<2x{kind}>"""
    fill = f"""%row{number} = arith.constant {number} : index
      %end{number} = arith.constant {RECORDS * fields} : index
      scf.for %at = %twice to %end{number} step %c64 {{ {fill} }}"""
    record = "%key" if shape[0] == RECORDS else "%high, %low"
    field = ", %field" if fields > 1 else ""
    read = f"""%sum{number + 1} = affine.for %field = 0 to {fields} iter_args(%sum = %sum{number}) -> i32 {{
          %value = memref.load {name}[{record}{field}] : {table}
          %bits = arith.bitcast %value : {kind} to i32
          %scaled = arith.muli %sum, %odd : i32
          %next = arith.addi %scaled, %bits : i32
          affine.yield %next : i32
        }}"""
    return f"{name}: {table}" if is_attribution else f"{name} = memref.alloc() : {table}", fill, read


def write_kernel(rng):
    records = rng.choice([[RECORDS], [16, 16]])
    fields = rng.choice([[1, 1], [1, 1, 1, 1], [3, 1], [1, 2, 1], [2, 2]])
    attributions = rng.randrange(len(fields) + 1)
    tables = [
        write_table(number, records + [own] * (own > 1), rng.choice(["i32", "f32"]), number < attributions)
        for number, own in enumerate(fields)
    ]
    declarations, fills, reads = zip(*tables, strict=True)
    lines = "\n".join
    return f"""gpu.module @kernels {{
      gpu.func @lookup(%in: memref<4x2048xi32>, %out: memref<256x32xi32>) workgroup({", ".join(declarations[:attributions])}) kernel
          attributes {{known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>}} {{
        %c0 = arith.constant 0 : index
        %c64 = arith.constant 64 : index
        %records = arith.constant {RECORDS} : index
        %odd = arith.constant 77 : i32
        %sum0 = arith.constant 0 : i32
        %x = gpu.thread_id x
        %twice = arith.addi %x, %x : index
        {lines(declarations[attributions:])}
        {lines(fills)}
        gpu.barrier
        affine.for %n = 0 to 256 {{
          %word = affine.load %in[%n floordiv 64, (%n mod 64) * 32 + symbol(%x)] : memref<4x2048xi32>
          %number = arith.index_castui %word : i32 to index
          %key = arith.remui %number, %records : index
          %high, %low = affine.delinearize_index %key into (16, 16) : index, index
          {lines(reads)}
          memref.store %sum{len(fields)}, %out[%n, %x] : memref<256x32xi32>
        }}
        gpu.return
      }}
    }}"""


@pytest.mark.parametrize("seed", range(5))
def test_results_stay(launch, device, seed):
    source = write_kernel(random.Random(seed))
    assert "interleaved" in swz("tune", "-", "--list", "--variants=2", stdin=source)
    inputs = [np.random.default_rng(seed).integers(0, 2**30, (4, 2048), np.int32)]
    assert same_bits(launch(source, device, inputs, 1, "--auto-swizzle")[0], launch(source, device, inputs, 1)[0])
