"""Symbols may have names that MLIR allows and PTX does not."""

import numpy as np
import pytest
from swz_tools import compile_kernel

NAMES = ["a.b", "1a", "_", "$", "WARP_SZ", "function_name", "inlined_at", "A7", "a b", "é"]
ARRAY = "memref<32xi32>"
SHARED = "memref<32xi32, 3>"


def write_function(symbol, number):
    return (
        f"""llvm.func {symbol}(%x: i32) -> i32 attributes {{no_inline}} {{
          %n = llvm.mlir.constant({number} : i32) : i32
          %y = llvm.add %x, %n : i32
          llvm.return %y : i32
        }}""",
        f"%v{number} = llvm.call {symbol}(%id) : (i32) -> i32",
    )


def write_table(symbol, number):
    return (
        f"memref.global {symbol} : {ARRAY} = dense<{list(range(number, number + 32))}>",
        f"""%g{number} = memref.get_global {symbol} : {ARRAY}
        %v{number} = memref.load %g{number}[%t] : {ARRAY}""",
    )


def write_shared(symbol, number):
    return (
        f"memref.global {symbol} : {SHARED} = uninitialized",
        f"""%g{number} = memref.get_global {symbol} : {SHARED}
        %n{number} = arith.constant {number} : i32
        %x{number} = arith.addi %id, %n{number} : i32
        memref.store %x{number}, %g{number}[%t] : {SHARED}
        gpu.barrier
        %v{number} = memref.load %g{number}[%t] : {SHARED}""",
    )


def write_module(write, names):
    """Row n of the output is n more than the thread's index, by way of the symbol names[n]."""
    out = f"memref<{len(names)}x32xi32>"
    symbols, uses = zip(*(write(f'@"{name}"', number) for number, name in enumerate(names)), strict=True)
    return "\n".join(
        [
            "gpu.module @m {",
            *symbols,
            f"""gpu.func @k(%out: {out}) kernel
              attributes {{known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>}} {{
              %t = gpu.thread_id x
              %id = arith.index_cast %t : index to i32""",
            *uses,
            *(f"affine.store %v{number}, %out[{number}, symbol(%t)] : {out}" for number in range(len(names))),
            "gpu.return } }",
        ]
    )


# The first two are mended to the third.
CLASHING = ["a.b", "a-b", "a_$_b"]
WRITERS = [write_function, write_table, write_shared]


@pytest.mark.parametrize("names", [NAMES, CLASHING], ids=["odd", "clashing"])
@pytest.mark.parametrize("write", WRITERS)
def test_ptxas_accepts_them(ptxas, write, names):
    ptx, described = compile_kernel(write_module(write, names))
    assert ptxas(ptx, "sm_90") == {"k": described["staticSharedBytes"]}


@pytest.mark.parametrize("names", [NAMES, CLASHING], ids=["odd", "clashing"])
@pytest.mark.parametrize("write", WRITERS)
def test_each_keeps_its_meaning(launch, device, write, names):
    (result,) = launch(write_module(write, names), device, [])
    np.testing.assert_array_equal(result, np.arange(len(names))[:, None] + np.arange(32))
