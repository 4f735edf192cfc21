"""What other compilers' pipelines hand to swz: deallocations, aligned views, accumulators and copies for TMA."""

import math
import re

import numpy as np
import pytest
from small_kernels import kernel
from swz_tools import BIN, ROOT, assemble, call, compile_kernel, count_conflicts, llvm_tool, random_bits, same_bits
from upstream_examples import run_llvm_tool, run_own_script

ENCODINGS = {
    "xor": "#swz.xor<Swizzle<3, 0, 3>>",
    "padded": "#swz.padded<[8:+1]>",
    "column-major": "#swz.shared<{vec = 1, perPhase = 1, maxPhase = 4, order = [0, 1]}>",
}

# Tiles flow through calls, branches and loops, and functions return views of their arguments, which takes clones.
FLOWS = """
!plain = memref<8x8xi32>
!row = memref<8xi32, strided<[1], offset: ?>>
func.func private @numbered(%from: index) -> !tile {
  %tile = memref.alloc() : !tile
  affine.parallel (%i, %j) = (0, 0) to (8, 8) {
    %n = affine.linearize_index [%from, %i, %j] by (8, 8) : index
    %v = arith.index_cast %n : index to i32
    memref.store %v, %tile[%i, %j] : !tile
  }
  return %tile : !tile
}
func.func private @either(%keeps: i1, %old: !tile, %from: index) -> !plain {
  %tile = scf.if %keeps -> !tile {
    scf.yield %old : !tile
  } else {
    %new = func.call @numbered(%from) : (index) -> !tile
    scf.yield %new : !tile
  }
  %plain = memref.cast %tile : !tile to !plain
  return %plain : !plain
}
func.func private @row(%tile: !plain, %i: index) -> !row {
  %row = memref.subview %tile[%i, 0] [1, 8] [1, 1] : !plain to !row
  return %row : !row
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %zero = arith.constant 0 : i32
  %prime = arith.constant 31 : i32
  %first = call @numbered(%c1) : (index) -> !tile
  %end:3 = scf.for %i = %c0 to %c5 step %c1 iter_args(%a = %first, %b = %first, %hash = %zero) -> (!tile, !tile, i32) {
    %is_odd = arith.index_cast %i : index to i1
    %next = scf.if %is_odd -> !tile {
      %new = func.call @numbered(%i) : (index) -> !tile
      scf.yield %new : !tile
    } else {
      scf.yield %b : !tile
    }
    %seen = func.call @either(%is_odd, %a, %c5) : (i1, !tile, index) -> !plain
    %row = func.call @row(%seen, %i) : (!plain, index) -> !row
    %v = memref.load %row[%c5] : !row
    %w = memref.load %b[%c5, %i] : !tile
    %scaled = arith.muli %hash, %prime : i32
    %both = arith.muli %v, %w : i32
    %sum = arith.addi %scaled, %both : i32
    scf.yield %next, %a, %sum : !tile, !tile, i32
  }
  return %end#2 : i32
}"""


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("ownership", ["", "=private-function-dynamic-ownership"])
def test_deallocation_can_come_first(swz_opt, encoding, ownership):
    def run(tile):
        passes = [f"--buffer-deallocation-pipeline{ownership}", "--swz-lower", "--convert-bufferization-to-memref"]
        passes += ["--lower-affine", "--expand-strided-metadata", "--lower-affine", "--convert-scf-to-cf"]
        passes += ["--convert-to-llvm", "--reconcile-unrealized-casts"]
        lowered = call(BIN / "swz-opt", "--lower-affine", *passes, stdin=f"!tile = {tile}{FLOWS}")
        assert "llvm.call @free" in lowered
        utilities = f"--shared-libs={llvm_tool('mlir-runner').parents[1]}/lib/libmlir_c_runner_utils.so"
        return run_llvm_tool("mlir-runner", "--entry-point-result=i32", utilities, stdin=lowered)

    assert run(f"memref<8x8xi32, {ENCODINGS[encoding]}>") == run("memref<8x8xi32>")


def global_widths(source):
    """The bytes that each global load and store of the PTX moves."""
    found = re.findall(r"(?:ld|st)\.global\S*?(?:\.v(\d))?\.[a-z](\d+)\s", compile_kernel(source)[0])
    return {int(count or 1) * int(bits) // 8 for count, bits in found}


@pytest.mark.parametrize(("column", "step", "width"), [(8, 16, 16), (4, 16, 8), (8, 2, 4), (8, 3, 2)])
def test_alignment_survives_views_and_loops(launch, device, column, step, width):
    """Each thread copies 3 vectors of its row, which begin at `column` and are `step` apart."""
    array, rest = "memref<32x128xf16>", "memref<?xf16, strided<[1], offset: ?>>"
    body = f"""%c0 = arith.constant 0 : index
      %c3 = arith.constant 3 : index
      %c1 = arith.constant 1 : index
      %n = arith.constant 64 : index
      %zero = arith.constant 0.0 : f16
      %source = memref.assume_alignment %in, 16 : {array}
      %target = memref.assume_alignment %out, 16 : memref<32x3x8xf16>
      %start = memref.subview %source[%t, {column}] [1, %n] [1, 1] : {array} to {rest}
      scf.for %i = %c0 to %c3 step %c1 iter_args(%at = %start) -> {rest} {{
        %v = vector.transfer_read %at[%c0], %zero {{in_bounds = [true]}} : {rest}, vector<8xf16>
        vector.transfer_write %v, %target[%t, %i, %c0] : vector<8xf16>, memref<32x3x8xf16>
        %next = memref.subview %at[{step}] [%n] [1] : {rest} to {rest}
        scf.yield %next : {rest}
      }}"""
    source = kernel(f"%in: {array}, %out: memref<32x3x8xf16>", body, 32)
    assert min(global_widths(source)) >= width
    data = random_bits((32, 128), "f16")
    expected = np.stack([data[:, column + step * index :][:, :8] for index in range(3)], axis=1)
    for flags in [], ["--assert-facts"]:
        assert same_bits(launch(source, device, [data], 1, *flags)[0], expected)


def test_an_i64_moves_whole():
    body = "%v = memref.load %in[%t] : memref<?xi64>\nmemref.store %v, %out[%t] : memref<?xi64>"
    assert global_widths(kernel("%in: memref<?xi64>, %out: memref<?xi64>", body, 32)) == {8}


def accumulator_kernel(rows, columns, encoding, groups=1):
    """Each warpgroup stores registers from `in` to its own part of a tile, and the tile is copied to `out`."""
    each, total = rows * columns // 128, groups * rows
    tile, out = f"memref<{total}x{2 * columns}xf32{encoding}, 3>", f"memref<{total}x{columns}xf32>"
    given = f"memref<{128 * groups}x{each}xf32>"
    part = f"memref<{rows}x{columns}xf32, strided<[{2 * columns}, 1], offset: ?>, 3>"
    group = f"struct<({', '.join(['f32'] * (columns // 2))})>"
    registers = f"!llvm.struct<({', '.join([group] * (rows // 64))})>"
    sums = f"!nvgpu.warpgroup.accumulator<fragmented = vector<{rows}x{columns}xf32>>"
    body = "%r0 = llvm.mlir.poison : !registers\n"
    for index in range(each):
        body += f"""%v{index} = affine.load %in[%t, {index}] : {given}
          %r{index + 1} = llvm.insertvalue %v{index}, %r{index}{[*divmod(index, columns // 2)]} : !registers
          """
    body += f"""%sums = builtin.unrealized_conversion_cast %r{each} : !registers to {sums}
      %tile = memref.alloc() : {tile}
      %top = affine.apply affine_map<(t) -> (t floordiv 128 * {rows})>(%t)
      %part = memref.subview %tile[%top, {columns}] [{rows}, {columns}] [1, 1] : {tile} to {part}
      nvgpu.warpgroup.mma.store %sums, %part : {sums} to {part}
      gpu.barrier
      affine.for %i = 0 to {total * columns} step {128 * groups} {{
        %v = affine.load %tile[(%i + %t) floordiv {columns}, {columns} + (%i + %t) mod {columns}] : {tile}
        affine.store %v, %out[(%i + %t) floordiv {columns}, (%i + %t) mod {columns}] : {out}
      }}"""
    return f"!registers = {registers}\n" + kernel(f"%in: {given}, %out: {out}", body, 128 * groups)


@pytest.mark.parametrize(
    ("rows", "columns", "encoding", "groups"),
    [
        (64, 32, "", 2),
        (64, 32, ", #swz.xor<Swizzle<3, 3, 3>>", 1),
        (128, 16, ", #swz.xor<Swizzle<5, 0, 5>>", 2),
        (192, 24, ", #swz.padded<[48:+8]>", 1),
        (64, 8, ", #swz.padded<[16:+1]>", 1),
        (64, 16, ", #swz.shared<{vec = 2, perPhase = 1, maxPhase = 4, order = [0, 1]}>", 1),
    ],
)
def test_an_accumulator_is_stored_as_the_hardware_holds_it(launch, device, rows, columns, encoding, groups):
    expected = random_bits((groups * rows, columns), "f32")
    # A row is (group, 64 rows, warp, half, lane / 4), and a column is (8 columns, lane % 4, register).
    split = expected.reshape(groups, rows // 64, 4, 2, 8, columns // 8, 4, 2)
    registers = split.transpose(0, 2, 4, 6, 1, 5, 3, 7).reshape(128 * groups, -1)
    assert same_bits(launch(accumulator_kernel(rows, columns, encoding, groups), device, [registers])[0], expected)


def test_the_automatic_choice_lays_out_an_accumulators_tile():
    source = accumulator_kernel(64, 32, "")
    plain = count_conflicts(source)
    assert plain["certainty"] == "exact" and plain["wavefronts"] > plain["ideal"]
    assert count_conflicts(compile_kernel(source)[0], "--block=128")["wavefronts"] == plain["wavefronts"]
    assert count_conflicts(compile_kernel(source, "--auto-swizzle")[0], "--block=128")["wavefronts"] == plain["ideal"]


def tma_kernel():
    """The scripted kernel, for which `swz run` makes the tensor maps in place of the host code."""
    source = run_own_script(ROOT / "integration/scripted/tma_copies.mlir")
    source = source[source.index("  gpu.module") : source.index("  module attributes {transform")]
    arrays = iter(["memref<96x192xf16>", "memref<96x40xf16>"])
    return re.sub(
        r"%arg\d+: !nvgpu.tensormap.*?interleave = none>",
        lambda map: f"{map[0]} {{swz.tensor = {next(arrays)}}}",
        source,
    )


def test_copies_as_tma_assemble(ptxas):
    ptx, _ = compile_kernel(tma_kernel())
    assert "cp.async.bulk.tensor.2d" in ptx and assemble(ptx, "sm_90")["bands_kernel"] > 32 * (128 + 32) * 2


def test_copies_as_tma_fill_their_tiles(launch, hopper):
    rng = np.random.default_rng(0)
    a, b = (rng.integers(-99, 99, shape).astype("f2") for shape in [(96, 192), (96, 40)])
    # The kernel gets each array, and then its tensor map.
    assert np.array_equal(launch(tma_kernel(), hopper, [a, b, a, b])[0], a[:, 64:] + np.tile(b[:, 8:], 4))


def scripted(source, steps):
    """`source` after these transform ops, which have the module in %root."""
    script = f"""module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
        {steps.replace("!op", "!transform.any_op")}
        transform.yield
      }} }}"""
    return call(BIN / "swz-opt", "--transform-interpreter", stdin=source + script)


@pytest.mark.parametrize(
    ("element", "array", "start", "sizes", "box", "threads", "padding"),
    [
        ("f16", (20, 64), (3, 8), (17, 24), (32, 32), 96, 0),
        ("f32", (20, 30), (0, 2), (5, 10), (8, 16), 32, -7),
        ("i8", (3, 9, 48), (1, 2, 16), (2, 7, 32), (2, 8, 64), 64, 5),
        ("i32", (100,), (3,), (70,), (72,), 40, 0),
    ],
)
def test_a_converted_copy_pads_its_tile(swz_opt, launch, device, element, array, start, sizes, box, threads, padding):
    def memref(shape, more=""):
        return f"memref<{'x'.join(map(str, shape))}x{element}{more}>"

    def strided(shape, offset):
        return f", strided<{[math.prod(shape[dim + 1 :]) for dim in range(len(shape))]}, offset: {offset}>"

    given, tile, ones = memref(array), memref(box, ", 3"), [1] * len(box)
    part = memref(sizes, strided(array, np.ravel_multi_index(start, array)))
    corner = memref(sizes, strided(box, 0) + ", 3")
    body = f"""%padding = arith.constant {padding}{".0" * element.startswith("f")} : {element}
      %tile = memref.alloc() : {tile}
      linalg.fill ins(%padding : {element}) outs(%tile : {tile})
      %part = memref.subview %in{list(start)} {list(sizes)} {ones} : {given} to {part}
      %corner = memref.subview %tile{[0] * len(box)} {list(sizes)} {ones} : {tile} to {corner}
      memref.copy %part, %corner : {part} to {corner}
      memref.copy %tile, %out : {tile} to {memref(box)}"""
    steps = "%copies = transform.swz.convert_copies %root {alignment = 16} : (!op) -> !op"
    source = scripted(kernel(f"%in: {given}, %out: {memref(box)}", body, threads), steps)
    data = random_bits(array, element)
    expected = np.full(box, padding, data.dtype)
    expected[tuple(map(slice, sizes))] = data[tuple(map(slice, start, np.add(start, sizes)))]
    assert same_bits(launch(source, device, [data], 1, "--assert-facts")[0], expected)


@pytest.mark.parametrize(("stages", "rows"), [(0, 20), (2, 3), (2, 20), (3, 8), (4, 45)])
def test_converted_copies_have_their_barriers(swz_opt, launch, device, stages, rows):
    """Transposes bands of 8 rows through two tiles, with no barrier in the source, and with or without stages."""
    band, tile, flipped = "memref<?x40xf32, strided<[40, 1], offset: ?>>", "memref<?x40xf32, 3>", "memref<40x?xf32, 3>"
    given, out = f"memref<{rows}x40xf32>", f"memref<40x{rows}xf32>"
    columns = f"memref<40x?xf32, strided<[{rows}, 1], offset: ?>>"
    body = f"""%c0 = arith.constant 0 : index
      %c8 = arith.constant 8 : index
      %rows = arith.constant {rows} : index
      scf.for %top = %c0 to %rows step %c8 {{
        %n = affine.min affine_map<(top) -> (8, {rows} - top)>(%top)
        %first = memref.alloc(%n) : {tile}
        %second = memref.alloc(%n) : {flipped}
        %band = memref.subview %in[%top, 0] [%n, 40] [1, 1] : {given} to {band}
        %columns = memref.subview %out[0, %top] [40, %n] [1, 1] : {out} to {columns}
        linalg.copy ins(%band : {band}) outs(%first : {tile})
        linalg.transpose ins(%first : {tile}) outs(%second : {flipped}) permutation = [1, 0]
        memref.copy %second, %columns : {flipped} to {columns}
      }}"""
    steps = f"""%tiles = transform.structured.match ops{{["memref.alloc"]}} in %root : (!op) -> !op
      %bounded = transform.swz.set_encoding %tiles {{encoding = #swz.xor<Swizzle<2, 0, 3>>}} : (!op) -> !op
      %copies = transform.swz.convert_copies %root : (!op) -> !op
      %loop = transform.structured.match ops{{["scf.for"]}} in %root : (!op) -> !op
      {f"transform.swz.pipeline_copies %loop {{stages = {stages}}} : (!op) -> ()" * bool(stages)}"""
    source = scripted(kernel(f"%in: {given}, %out: {out}", body, 96), steps)
    assert "linalg." not in source and ("swz.copy async" in source) == bool(stages)
    data = random_bits((rows, 40), "f32")
    assert same_bits(launch(source, device, [data])[0], data.T)


def test_a_ragged_tile_gets_a_chosen_layout(swz_opt, launch, device):
    """Transposes 32 by 70 elements, through a tile of 32 by min(32, what is left)."""
    tile = "memref<32x?xf32, 3>"
    body = f"""%c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      affine.for %left = 0 to 70 step 32 {{
        %n = affine.min affine_map<(left) -> (32, 70 - left)>(%left)
        %tile = memref.alloc(%n) : {tile}
        scf.for %j = %c0 to %n step %c1 {{
          %column = arith.addi %left, %j : index
          %v = memref.load %in[%t, %column] : memref<32x70xf32>
          memref.store %v, %tile[%t, %j] : {tile}
        }}
        gpu.barrier
        scf.for %j = %c0 to %n step %c1 {{
          %column = arith.addi %left, %j : index
          %v = memref.load %tile[%t, %j] : {tile}
          memref.store %v, %out[%column, %t] : memref<70x32xf32>
        }}
        gpu.barrier
      }}"""
    steps = """%kernel = transform.structured.match ops{["gpu.module"]} in %root : (!op) -> !op
      %chosen = transform.swz.choose_layouts %kernel : (!op) -> !op"""
    source = scripted(kernel("%in: memref<32x70xf32>, %out: memref<70x32xf32>", body, 32), steps)
    assert "memref<32x32xf32, #sw" in source
    data = random_bits((32, 70), "f32")
    assert same_bits(launch(source, device, [data])[0], data.T)
