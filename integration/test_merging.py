"""Neither the order of a buffer's dimensions nor a helper function changes how its accesses merge."""

import json
import math
import re
from collections import Counter
from random import Random

import pytest
from swz_tools import compile_kernel, count_conflicts, swz

SPACE = "#gpu.address_space<workgroup>"


def write_kernel(seed, permutes, has_helpers, rows=None):
    """Each thread fills a line of a tile and sums another. The seed alone decides where the bytes are stored."""
    rng = Random(seed)
    element, length = rng.choice(["f16", "f32", "f32", "f64"]), rng.choice([8, 16, 24, 32])
    stored = [2] * rng.randint(0, 1) + [32, length]
    vec, phases = rng.choice([(1, 1), (1, 1), (2, 4), (4, 2), (8, 1)])
    panels = ", hasLeadingOffset = true" * (vec > 1 and rng.random() < 0.4)
    padding, storage = rng.choice([0, 0, 1, 2, 4, 8]), rng.choice(["attribution", "global", "pool"])
    if rows:
        element, (length, padding), vec, phases, panels = "f32", rows, 1, 1, ""
        stored[-1] = length
    dims = list(range(len(stored)))
    shuffled = dims
    while shuffled == dims:
        shuffled = rng.sample(dims, len(dims))
    dims = shuffled if permutes else dims
    order = [dims.index(dim) for dim in reversed(range(len(dims)))]
    encoding = f"#swz.shared<{{vec = {vec}, perPhase = 1, maxPhase = {phases}, order = {order}{panels}}}>"
    encoding = f"#swz.padded<[{length}:+{padding}], {encoding}>" if padding else encoding
    shape = "".join(f"{stored[dim]}x" for dim in dims) + element
    at = ", ".join(["%stage", "%line", "%k"][-len(dims) :][dim] for dim in dims)
    plain = f"memref<{math.prod(stored) // length * (length + padding)}x{element}" if padding else f"memref<{shape}"
    declaration = {
        "attribution": "",
        "global": "%tile = memref.get_global @tile : !tile",
        "pool": f"""%pool = memref.alloc() : memref<20608xi8, {SPACE}>
          %start = arith.constant 128 : index
          %plain = memref.view %pool[%start][] : memref<20608xi8, {SPACE}> to {plain}, {SPACE}>
          %tile = swz.view %plain : {plain}, {SPACE}> to !tile""",
    }[storage]
    load, store = f"%v = memref.load %tile[{at}] : !tile", f"memref.store %v, %tile[{at}] : !tile"
    # A helper gets a global by itself.
    tile, type_, get = ("", "", declaration) if storage == "global" else ("%tile", "!tile, ", "")
    parameters = f"{'%tile: !tile, ' * bool(tile)}%stage: index, %line: index, %k: index"
    helpers = f"""func.func private @load({parameters}) -> {element} {{
        {get}
        {load}
        return %v : {element}
      }}
      func.func private @store({parameters}, %v: {element}) {{
        {get}
        {store}
        return
      }}"""
    if has_helpers:
        operands, types = f"{tile and '%tile, '}%stage, %line, %k", f"{type_}index, index, index"
        load = f"%v = func.call @load({operands}) : ({types}) -> {element}"
        store = f"func.call @store({operands}, %v) : ({types}, {element}) -> ()"
    return f"""!tile = memref<{shape}, {encoding}, {SPACE}>
    gpu.module @kernels {{
      {'memref.global "private" @tile : !tile = uninitialized' * (storage == "global")}
      {helpers * has_helpers}
      gpu.func @k(%in: memref<32x32x{element}> {{llvm.noalias}}, %out: memref<32x{element}> {{llvm.noalias}})
          {"workgroup(%tile: !tile)" * (storage == "attribution")} kernel
          attributes {{known_block_size = array<i32: 32, 1, 1>, known_grid_size = array<i32: 1, 1, 1>}} {{
        {declaration}
        %stage = arith.constant 1 : index
        %c5 = arith.constant 5 : index
        %zero = arith.constant 0.0 : {element}
        %t = gpu.thread_id x
        affine.for %k = 0 to {length} {{
          %line = gpu.thread_id x
          %v = memref.load %in[%k, %line] : memref<32x32x{element}>
          {store}
        }}
        gpu.barrier
        %line = arith.xori %t, %c5 : index
        %sum = affine.for %k = 0 to {length} iter_args(%s = %zero) -> {element} {{
          {load}
          %next = arith.addf %s, %v : {element}
          affine.yield %next : {element}
        }}
        memref.store %sum, %out[%t] : memref<32x{element}>
        gpu.return
      }}
    }}"""


def count_opcodes(ptx):
    return Counter(re.findall(r"^\s+([a-z][\w.]+)\s.*;$", ptx, re.MULTILINE))


def check_report(source):
    """Compares the report with that on the PTX, and the results with those of the plain lowering. Returns the PTX."""
    ptx, _ = compile_kernel(source)
    (compiled,) = json.loads(swz("conflicts", "-", "--json", "--block=32", stdin=ptx))["kernels"]
    written = count_conflicts(source)
    assert (written["wavefronts"], written["ideal"]) == (compiled["wavefronts"], compiled["ideal"])
    lines = source.splitlines()
    assert all("%tile[" in lines[access["line"] - 1] for access in written["accesses"])
    swz("verify", "-", "--device=cpu", "--assert-facts", stdin=source)
    return ptx


@pytest.mark.parametrize("seed", range(12))
def test_the_code_is_that_of_a_row_major_tile(seed):
    ptx = check_report(write_kernel(seed, permutes=seed % 3 != 0, has_helpers=seed % 3 != 1))
    expected, _ = compile_kernel(write_kernel(seed, permutes=False, has_helpers=False))
    assert count_opcodes(ptx) == count_opcodes(expected)


@pytest.mark.parametrize(("length", "padding"), [(30, 2), (17, 3), (29, 1)])
@pytest.mark.parametrize("permutes", [False, True])
def test_padded_rows_merge_as_their_pitch_allows(length, padding, permutes):
    source = write_kernel(0, permutes, has_helpers=False, rows=(length, padding))
    width = math.gcd(length + padding, 4)
    loads = Counter(re.findall(r"ld\.shared\S+", check_report(source)))
    assert loads.most_common(1)[0][0] == f"ld.shared.v{width}.b32"
