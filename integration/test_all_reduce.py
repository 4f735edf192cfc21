"""gpu.all_reduce gives every thread the result, without a race, in blocks of any shape."""

import math

import numpy as np
import pytest
from swz_tools import ToolError, swz

BLOCKS = [(1, 1, 1), (7, 1, 1), (32, 1, 1), (33, 1, 1), (64, 1, 1), (96, 1, 1), (97, 1, 1), (5, 7, 5), (32, 7, 1)]
BLOCKS += [(3, 11, 31), (16, 8, 8)]


def reduce(launch, device, body, data, block, element="i32", *, is_known=True, helpers=""):
    """`body` makes %y from each thread's %x."""
    array, sizes = f"memref<{len(data)}x{element}>", ", ".join(map(str, block))
    source = f"""gpu.module @m {{ {helpers}
      gpu.func @k(%in: {array}, %out: {array}) kernel
          {f"attributes {{known_block_size = array<i32: {sizes}>}}" * is_known} {{
        %tx = gpu.thread_id x
        %ty = gpu.thread_id y
        %tz = gpu.thread_id z
        %t = affine.apply affine_map<(x, y, z) -> (x + (y + z * {block[1]}) * {block[0]})>(%tx, %ty, %tz)
        %x = memref.load %in[%t] : {array}
        {body}
        memref.store %y, %out[%t] : {array}
        gpu.return
      }} }}"""
    return launch(source, device, [data], 1, "--grid=1", f"--block={sizes.replace(' ', '')}")[0]


@pytest.mark.parametrize("is_known", [True, False], ids=["static", "dynamic"])
@pytest.mark.parametrize("block", BLOCKS, ids=str)
def test_reductions_in_a_row_and_in_a_loop(launch, device, block, is_known):
    body = """%first = gpu.all_reduce maxsi %x uniform {} : (i32) -> i32
      %y = affine.for %i = 0 to 3 iter_args(%last = %first) -> i32 {
        %own = arith.xori %x, %last : i32
        %sum = gpu.all_reduce add %own uniform {} : (i32) -> i32
        affine.yield %sum : i32
      }"""
    data = np.random.default_rng(0).integers(-999, 999, math.prod(block), dtype="i4")
    expected = data.max()
    for _ in range(3):
        expected = (data ^ expected).sum(dtype="i4")
    assert (reduce(launch, device, body, data, block, is_known=is_known) == expected).all()


@pytest.mark.parametrize(
    ("kind", "element", "function"),
    [
        ("mul", "i64", np.multiply),
        ("minsi", "i8", np.minimum),
        ("xor", "i16", np.bitwise_xor),
        ("add", "f64", np.add),
        ("maximumf", "f32", np.maximum),
        ("minnumf", "f16", np.minimum),
    ],
)
def test_other_kinds_and_types(launch, device, kind, element, function):
    data = (np.random.default_rng(0).integers(-60, 60, 150) | 1).astype(f"{element[0]}{int(element[1:]) // 8}")
    body = f"%y = gpu.all_reduce {kind} %x uniform {{}} : ({element}) -> {element}"
    assert (reduce(launch, device, body, data, (150, 1, 1), element) == function.reduce(data)).all()


def test_a_body_that_branches_in_a_function_that_is_called_twice(launch, device):
    helper = """func.func private @first_odd(%x: i32) -> i32 {
      %y = gpu.all_reduce %x uniform {
      ^bb0(%left: i32, %right: i32):
        %is_odd = arith.trunci %left : i32 to i1
        cf.cond_br %is_odd, ^keep, ^drop
      ^keep:
        gpu.yield %left : i32
      ^drop:
        gpu.yield %right : i32
      } : (i32) -> i32
      return %y : i32
    }"""
    body = """%odd = func.call @first_odd(%x) : (i32) -> i32
      %sum = arith.addi %odd, %x : i32
      %y = func.call @first_odd(%sum) : (i32) -> i32"""
    data = np.arange(2, 202, 2, dtype="i4")
    data[[70, 71, 99]] += 1
    assert (reduce(launch, device, body, data, (100, 1, 1), helpers=helper) == data[70] + data[0]).all()


def test_a_reduction_that_not_all_threads_may_reach_is_refused():
    source = """gpu.module @m { gpu.func @k(%x: i32, %m: memref<i32>) kernel {
      %y = gpu.all_reduce add %x {} : (i32) -> i32
      memref.store %y, %m[] : memref<i32>
      gpu.return
    } }"""
    with pytest.raises(ToolError, match=r"<stdin>:2:\d+: error: all threads of a block must come"):
        swz("compile", "-", stdin=source)
