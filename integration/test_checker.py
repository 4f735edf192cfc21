"""The CPU device finds races and bad accesses, and says where they are."""

import re
import shutil

import numpy as np
import pytest
from example_kernels import EXAMPLES
from small_kernels import kernel
from swz_tools import ToolError, generate, run

PROLOGUE = """%tile = memref.alloc() : !tile
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.index_cast %t : index to i32
  memref.store %x, %out[%t] : memref<64xi32>
"""
WRITE = "memref.store %x, %tile[%t] : !tile\n"
COPY = """%four = affine.apply affine_map<(t) -> (t * 4)>(%t)
  %copy = nvgpu.device_async_copy %out[%c0], %tile[%four], 4 : memref<64xi32> to !tile
  %group = nvgpu.device_async_create_group %copy
"""
WAIT = "nvgpu.device_async_wait %group\n"
SYNC_WARP = "%all = arith.constant -1 : i32\nnvvm.bar.warp.sync %all : i32\n"
SHUFFLE = "%n = arith.constant 32 : i32\n%s, %ok = gpu.shuffle idx %x, %x, %n : i32\nmemref.store %s, %out[%t] : memref<64xi32>\n"
ADD = "%old = memref.atomic_rmw addi %x, %tile[%c0] : (i32, !tile) -> i32\n"
BARRIER = "gpu.barrier\n"


def read(index):
    return f"%y = affine.load %tile[{index}] : !tile\nmemref.store %y, %out[%t] : memref<64xi32>\n"


def check(body, *flags):
    source = "!tile = memref<256xi32, 3>\n" + kernel("%out: memref<64xi32>", PROLOGUE + body, 64)
    return run(source, "cpu", [], 1, *flags)[0][0].tolist()


CORRECT = {
    "own_element": WRITE + read("%t"),
    "barrier": WRITE + BARRIER + read("63 - %t"),
    "same_warp": WRITE + SYNC_WARP + read("%t floordiv 32 * 32"),
    "atomics": ADD + BARRIER + read("0"),
    "own_copy": COPY + WAIT + read("%t * 4"),
    "copy_then_barrier": COPY + WAIT + BARRIER + read("0"),
    "same_value": "%one = arith.constant 1 : i32\nlinalg.fill ins(%one : i32) outs(%tile : !tile)\n" + read("%t"),
}
WRONG = {
    "read_after_write": (WRITE + read("63 - %t"), "is in a race"),
    "write_after_read": (read("63 - %t") + WRITE, "is in a race"),
    "write_after_write": (
        "memref.store %x, %tile[%c1] : !tile",
        r"thread \(1, 0, 0\) .* writes byte 4 .* since thread \(0, 0, 0\) wrote it",
    ),
    "other_warp": (WRITE + SYNC_WARP + read("63 - %t"), "is in a race"),
    "shuffle": (WRITE + SHUFFLE + read("%t floordiv 32 * 32"), "is in a race"),
    "not_in_mask": ("%two = arith.constant 2 : i32\nnvvm.bar.warp.sync %two : i32", "is not in the mask"),
    "atomic_and_plain": (ADD + read("0"), "is in a race"),
    "no_wait": (COPY + BARRIER + read("%t * 4"), "has waited for its copy"),
    "wait_after_barrier": (COPY + BARRIER + WAIT + read("0"), "race"),
    "past_shared": (
        read("%t + 193"),
        r"thread \(63, 0, 0\) .* at byte 1024 of a shared buffer, which is out of bounds",
    ),
    "before_shared": (read("%t - 1"), "at byte -4 of a shared buffer, which is out of bounds"),
    "past_argument": (
        "affine.store %x, %out[%t + 64] : memref<64xi32>",
        "at byte 256 of argument 0, which is out of bounds",
    ),
    "past_private": (
        "%own = memref.alloca() : memref<4xi32>\nmemref.store %x, %own[%t] : memref<4xi32>",
        r"thread \(4, 0, 0\) .* of a private array, which is out of bounds",
    ),
    "misaligned": (
        "%v = vector.load %tile[%t] {alignment = 16} : !tile, vector<4xi32>\nvector.store %v, %out[%c0] : memref<64xi32>, vector<4xi32>",
        "which is misaligned",
    ),
}


@pytest.mark.parametrize("name", CORRECT)
def test_correct_kernels_pass(name):
    assert len(check(CORRECT[name])) == 64


@pytest.mark.parametrize("name", WRONG)
def test_wrong_kernels_get_a_located_error(name):
    body, message = WRONG[name]
    with pytest.raises(ToolError, match=rf"exited 1: <stdin>:\d+:\d+: error: .*{message}"):
        check(body)


def test_a_race_names_both_lines_and_the_buffer():
    with pytest.raises(ToolError) as caught:
        check(WRITE + read("63 - %t"))
    assert sorted(map(int, re.findall(r"<stdin>:(\d+):", str(caught.value)))) == [5, 10, 11]


def test_a_store_that_merging_would_drop_still_races():
    store = "memref.store {}, %tile[%c0] : !tile\n"
    with pytest.raises(ToolError, match="race"):
        check(store.format("%x") + "%zero = arith.constant 0 : i32\n" + store.format("%zero"))


def test_races_can_be_allowed():
    assert check(WRITE + read("63 - %t"), "--allow-races") != list(range(63, -1, -1))


def test_a_function_may_have_the_name_of_one_in_the_c_library(launch, device):
    body = """%x = memref.load %in[] : memref<f32>
      %own = func.call @expf(%x) : (f32) -> f32
      %real = math.exp %x : f32
      %sum = arith.addf %own, %real : f32
      memref.store %sum, %out[] : memref<f32>"""
    own = "func.func private @expf(%x: f32) -> f32 {\n%c = arith.constant 40.0 : f32\nreturn %c : f32\n}\ngpu.func"
    source = kernel("%in: memref<f32>, %out: memref<f32>", body).replace("gpu.func", own)
    assert launch(source, device, [np.array(0, "f4")])[0] == 41


def numbers(dtype, *shapes):
    rng = np.random.default_rng(0)
    return [rng.integers(-99, 99, shape).astype(dtype) for shape in shapes]


def first_block(example):
    """Rows that the first block does not read are left out, where the kernel's text allows that."""
    shapes = [(2 if rows == 32768 else rows, cols) for rows, cols in example.shapes]
    return example.plain.replace("32768", "2"), numbers(example.dtype, *shapes), ["--grid=1"]


def transpose(rows, cols, **flags):
    return generate("transpose", rows=rows, cols=cols, **flags), numbers("f4", (rows, cols)), []


def matmul(variant):
    """The last of the four steps reads the first stage, which the result then overwrites."""
    source = generate("matmul", m=64, n=64, k=256, tile="64x64x64", stages=3, variant=variant)
    return source, numbers("f2", (64, 256), (256, 64)), []


KERNELS = {
    **{example.name: lambda example=example: first_block(example) for example in EXAMPLES},
    **{
        variant: lambda variant=variant: transpose(64, 64, variant=variant)
        for variant in ("conflicted", "padded", "swizzled")
    },
    "blocks": lambda: transpose(64, 64, method="blocks"),
    "gather": lambda: transpose(68, 301, method="gather"),
    **{f"matmul_{variant}": lambda variant=variant: matmul(variant) for variant in ("swizzled", "padded", "plain")},
}


def delete_each_barrier(source):
    return [source[: match.start()] + source[match.end() :] for match in re.finditer("gpu.barrier", source)]


def fails(message, *arguments, **options):
    try:
        run(*arguments, **options)
    except ToolError as error:
        assert re.search(message, str(error)), error
        return True
    return False


@pytest.mark.parametrize("name", KERNELS)
def test_each_barrier_is_needed(name):
    source, inputs, flags = KERNELS[name]()
    assert not fails("", source, "cpu", inputs, 1, *flags)
    verdicts = [fails("is in a race", broken, "cpu", inputs, 1, *flags) for broken in delete_each_barrier(source)]
    # After the butterfly's last stage, each thread reads only what it has written.
    assert verdicts == [True, False] if name == "butterfly" else verdicts and all(verdicts)


@pytest.mark.parametrize("name", KERNELS)
def test_racecheck_agrees(gpu, name):
    if not shutil.which("compute-sanitizer"):
        pytest.skip("compute-sanitizer is not installed")
    racecheck = ["compute-sanitizer", "--tool=racecheck", "--error-exitcode=9"]
    source, inputs, flags = KERNELS[name]()
    for variant in [source, *delete_each_barrier(source)]:
        if fails("exited 9", variant, gpu, inputs, 1, *flags, wrapper=racecheck):
            assert fails("is in a race", variant, "cpu", inputs, 1, *flags)
