"""swz.copy moves exactly the elements of its views under any plan, and the CPU device reports its misuse."""

import re

import numpy as np
import pytest
from copy_transposes import through_tma
from differential.copies import get_offsets, random_copies
from small_kernels import kernel
from swz_tools import ROOT, ToolError, compile_kernel, count_conflicts, random_bits, run, same_bits, swz

MATRIX_TILES = {
    "f16": ("64x64xf16", "Swizzle<3, 3, 3>"),
    "f32": ("32x32xf32", "Swizzle<3, 2, 3>"),
}


def check(launch, device, program, source):
    outputs = launch(source, device, program.inputs, len(program.outputs), *program.flags)
    assert all(map(same_bits, outputs, program.outputs)), program.source


def test_random_copies(launch, device, seeds):
    for seed in seeds[::2]:
        program = random_copies(seed)
        check(launch, device, program, program.source)


def test_random_copies_under_other_plans(launch, device, swz_opt, seeds):
    for seed in seeds[::4]:
        program = random_copies(seed + 1)
        check(launch, device, program, swz_opt(program.source, f"--swz-expand-copies=rank={1 + seed % 13}"))


def transpose_in_tiles(shape, swizzle):
    """Both the fill and the drain transpose, so the output equals the input."""
    side = shape.partition("x")[0]
    body = """%tile = memref.alloc() : !tile
      %columns = memref.transpose %tile (i, j) -> (j, i) : !tile to !columns
      swz.copy %in, %columns : !array to !columns
      gpu.barrier
      swz.copy %columns, %out : !columns to !array"""
    return f"""!array = memref<{shape}>
      !tile = memref<{shape}, #swz.xor<{swizzle}>, 3>
      !columns = memref<{shape}, strided<[1, {side}]>, 3>
      {kernel("%in: !array {llvm.align = 16}, %out: !array {llvm.align = 16}", body, 128)}"""


@pytest.mark.parametrize(("element", "op"), [("f16", "ldmatrix"), ("f16", "stmatrix"), ("f32", "ldmatrix")])
def test_staggered_matrices(launch, cpu_or_hopper, swz_opt, element, op):
    source = transpose_in_tiles(*MATRIX_TILES[element])
    forms = (swz_opt(source, f"--swz-expand-copies=rank={rank}") for rank in range(400))
    form = next(each for each in forms if op in each)
    side = int(MATRIX_TILES[element][0].partition("x")[0])
    data = random_bits((side, side), element)
    assert "arith.select" in form
    assert same_bits(launch(form, cpu_or_hopper, [data])[0], data)


@pytest.mark.parametrize("columns", [0, 13, 16, 32])
def test_zeros_inside_a_vector(launch, device, columns):
    body = """%c32 = arith.constant 32 : index
      %zero = arith.constant 0 : i16
      %loaded = memref.load %size[] : memref<i32>
      %given = arith.index_cast %loaded : i32 to index
      %columns = arith.minsi %given, %c32 : index
      %part = memref.subview %in[0, 0] [8, %columns] [1, 1] : !array to !part
      %tile = memref.alloc() : !tile
      swz.copy async %part, %tile fill %zero : !part to !tile
      swz.wait_copies
      gpu.barrier
      swz.copy %tile, %out : !tile to !array"""
    source = f"""!array = memref<8x32xi16>
      !part = memref<8x?xi16, strided<[32, 1]>>
      !tile = memref<8x32xi16, 3>
      {kernel("%size: memref<i32>, %in: !array, %out: !array", body, 32)}"""
    data = random_bits((8, 32), "i16")
    result = launch(source, device, [np.array(columns, "i4"), data])[0]
    assert np.array_equal(result, data * (np.arange(32) < columns))


@pytest.mark.parametrize("element", ["i1", "i4", "index", "i128", "f8E4M3FN", "complex<f32>", "vector<3xf16>"])
def test_any_element_type(launch, device, element):
    """The arrays are bytes, viewed as 64 elements. Each element has the value 0 or 1."""
    size = {"i1": 1, "i4": 1, "f8E4M3FN": 1, "i128": 16}.get(element, 8)
    body = """%c0 = arith.constant 0 : index
      %from = memref.view %in[%c0][] : !bytes to !array
      %to = memref.view %out[%c0][] : !bytes to !array
      %tile = memref.alloc() : !tile
      %columns = memref.transpose %to (i, j) -> (j, i) : !array to !columns
      swz.copy %from, %tile : !array to !tile
      gpu.barrier
      swz.copy %tile, %columns : !tile to !columns"""
    source = f"""!bytes = memref<{64 * size}xi8>
      !array = memref<8x8x{element}>
      !tile = memref<8x8x{element}, 3>
      !columns = memref<8x8x{element}, strided<[1, 8]>>
      {kernel("%in: !bytes, %out: !bytes", body, 24)}"""
    data = np.zeros((8, 8, size), "i1")
    data[..., 0] = np.random.default_rng(0).integers(0, 2, (8, 8))
    result = launch(source, device, [data.ravel()])[0].reshape(data.shape)
    assert np.array_equal(result[..., :6], data.transpose(1, 0, 2)[..., :6])


@pytest.mark.parametrize("threads", [1, 33])
def test_interleaved_views_with_a_negative_stride(launch, device, threads):
    """The even elements are filled from the input, and then mirrored into the odd ones."""
    body = """%from = memref.subview %in[0] [64] [1] : !array to !half
      %even = memref.subview %out[0] [64] [2] : !array to !even
      %odd = memref.reinterpret_cast %out to offset: [127], sizes: [64], strides: [-2] : !array to !odd
      swz.copy %from, %even : !half to !even
      gpu.barrier
      swz.copy %even, %odd : !even to !odd"""
    source = f"""!array = memref<128xi16>
      !half = memref<64xi16, strided<[1]>>
      !even = memref<64xi16, strided<[2]>>
      !odd = memref<64xi16, strided<[-2], offset: 127>>
      {kernel("%in: !array, %out: !array", body, threads)}"""
    data = np.arange(128, dtype="i2")
    result = launch(source, device, [data])[0]
    assert np.array_equal(result[::2], data[:64])
    assert np.array_equal(result[::-2], data[:64])


@pytest.mark.parametrize(("strides", "start"), [((1, -1), 4), ((-1, 1), 64), ((-2, 1), 128)])
def test_no_vector_runs_backwards(launch, device, swz_opt, strides, start):
    """A Toeplitz matrix has the strides 1 and -1. Mirrored rows of 2 touch each other, but in the wrong order."""
    body = f"""%view = memref.reinterpret_cast %in to offset: [{start}], sizes: [64, 2], strides: {list(strides)}
        : !array to !view
      %tile = memref.alloc() : !tile
      swz.copy async %view, %tile : !view to !tile
      swz.wait_copies
      gpu.barrier
      swz.copy %tile, %out : !tile to !out"""
    source = f"""!array = memref<256xi32>
      !view = memref<64x2xi32, strided<{list(strides)}, offset: {start}>>
      !tile = memref<64x2xi32, 3>
      !out = memref<64x2xi32>
      {kernel("%in: !array {llvm.align = 16}, %out: !out", body, 32)}"""
    for rank in range(2):
        form = swz_opt(source, f"--swz-expand-copies=rank={rank}")
        result = launch(form, device, [np.arange(256, dtype="i4")])[0]
        assert np.array_equal(result, get_offsets(start, [64, 2], list(strides)))


@pytest.mark.parametrize("mode", [32, 64, 128])
@pytest.mark.parametrize("element", ["i8", "f16", "f32", "f64"])
def test_columns_of_a_tma_tile(element, mode):
    ptx, manifest = compile_kernel(through_tma(element, 256, mode))
    count = count_conflicts(ptx, f"--block={manifest['block'][0]}")
    assert count["wavefronts"] == count["ideal"] > 0


def test_verify_compares_with_single_elements():
    example = ROOT / "examples/copies.mlir"
    swz("verify", example, "--device=cpu", "--auto-swizzle")
    assert not re.search(r"\.shared\S*\.[bu]16", swz("compile", example, "--auto-swizzle"))


def test_a_view_of_a_reused_pool_gets_a_layout():
    body = """%c0 = arith.constant 0 : index
      %pool = gpu.dynamic_shared_memory : !pool
      %numbers = memref.view %pool[%c0][] : !pool to !numbers
      %tile = memref.view %pool[%c0][] : !pool to !tile
      memref.store %t, %numbers[%t] : !numbers
      gpu.barrier
      swz.copy %in, %tile : !array to !tile
      gpu.barrier
      %columns = memref.transpose %out (i, j) -> (j, i) : !array to !columns
      swz.copy %tile, %columns : !tile to !columns"""
    source = f"""!pool = memref<?xi8, #gpu.address_space<workgroup>>
      !numbers = memref<32xindex, #gpu.address_space<workgroup>>
      !tile = memref<32x32xf32, #gpu.address_space<workgroup>>
      !array = memref<32x32xf32>
      !columns = memref<32x32xf32, strided<[1, 32]>>
      {kernel("%in: !array {llvm.align = 16}, %out: !array {llvm.align = 16}", body, 32)}"""
    before, after = (
        count_conflicts(swz("compile", "-", *flags, stdin=source), "--block=32") for flags in ([], ["--auto-swizzle"])
    )
    assert before["wavefronts"] > after["wavefronts"] == after["ideal"]


def fault(body, *flags):
    """What the CPU device says of `body`, in which %own is the thread's number as far as only a run can tell."""
    prologue = """%tile = memref.alloc() : !tile
      %loaded = memref.load %in[%t] : !array
      %own = arith.index_cast %loaded : i32 to index
      memref.store %loaded, %out[%t] : !array
      %c0 = arith.constant 0 : index
      %c40 = arith.constant 40 : index
    """
    types = "!array = memref<64xi32>\n!tile = memref<64xi32, 3>\n!part = memref<?xi32, strided<[1], offset: ?>>\n"
    types += "!any = memref<16xi32, strided<[?], offset: ?>>\n"
    source = types + kernel("%in: !array, %out: !array", prologue + body, 64)
    with pytest.raises(ToolError) as error:
        run(source, "cpu", [np.arange(64, dtype="i4")], 1, *flags)
    assert re.search(r"<stdin>:\d+:\d+: error", str(error.value))
    return str(error.value)


FILL, DRAIN = "swz.copy %in, %tile : !array to !tile\n", "swz.copy %tile, %out : !tile to !array\n"


def test_a_copy_that_some_threads_miss():
    body = f"%few = arith.cmpi ult, %own, %c40 : index\nscf.if %few {{ {FILL} }}"
    assert "runs a swz.copy without thread (40, 0, 0)" in fault(body)


def test_views_that_differ_between_threads():
    body = """%part = memref.subview %in[%own] [%c0] [1] : !array to !part
      %zero = arith.constant 0 : i32
      swz.copy %part, %tile fill %zero : !part to !tile"""
    assert "gives a swz.copy other views than thread (0, 0, 0) does" in fault(body)


def test_extents_that_differ():
    body = """%first = memref.load %in[%c40] : !array
      %size = arith.index_cast %first : i32 to index
      %part = memref.subview %out[%c0] [%size] [1] : !array to !part
      swz.copy %tile, %part : !tile to !part"""
    assert "between views whose extents do not fit" in fault(body)


def test_a_missing_barrier():
    """Both copies have one plan, so each thread reads only what it wrote."""
    assert "with no barrier since a swz.copy wrote it" in fault(FILL + DRAIN)


# With a fill value that is not zero, no plan has cp.async.
PLAIN_ASYNC = "swz.copy async %in, %tile fill %one : !array to !tile\n"


@pytest.mark.parametrize("arch", ["sm_75", "sm_90"])
@pytest.mark.parametrize("wait", ["", "swz.commit_copies\nswz.wait_copies pending 1\n", "swz.wait_copies pending 0\n"])
@pytest.mark.parametrize("start", [FILL.replace("copy", "copy async"), PLAIN_ASYNC], ids=["cp.async", "stores"])
def test_a_missing_wait(start, wait, arch):
    body = "%one = arith.constant 1 : i32\n" + start + wait + "gpu.barrier\n" + DRAIN
    assert "has waited for its copy" in fault(body, f"--arch={arch}")


@pytest.mark.parametrize(("start", "step"), [(15, 1), (30, -1), (32, 0)])
def test_an_overlap_in_global_memory(start, step):
    body = f"""%start = arith.constant {start} : index
      %step = arith.constant {step} : index
      %from = memref.subview %out[0] [16] [1] : !array to memref<16xi32, strided<[1]>>
      %to = memref.reinterpret_cast %out to offset: [%start], sizes: [16], strides: [%step] : !array to !any
      swz.copy %from, %to : memref<16xi32, strided<[1]>> to !any"""
    assert "whose target overlaps" in fault(body)
