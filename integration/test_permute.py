"""`swz gen permute` gives the bits of NumPy's transpose. The CPU device's arrays are exactly as long as their types say."""

import json
import math
import random
import re

import numpy as np
import pytest
from swz_tools import ToolError, compile_kernel, count_conflicts, generate, same_bits, swz
from test_small_floats import decode, nearest

TYPES = {
    "i1": "?",
    "ui8": "u1",
    "f8E4M3FN": "u1",
    "f16": "f2",
    "i32": "i4",
    "f64": "f8",
    "complex<f32>": "c8",
    "complex<f64>": "c16",
}
PLAN = {"method": "staged", "tile": "4x4", "threads": 32, "store_bytes": 4}


def join(numbers, separator="x"):
    return separator.join(map(str, numbers))


def random_array(shape, element):
    dtype = np.dtype(TYPES[element])
    data = np.random.default_rng(0).integers(0, 2 if element == "i1" else 255, math.prod(shape) * dtype.itemsize, "u1")
    return data.view(dtype).reshape(shape)


@pytest.fixture
def permute(launch, device, tmp_path):
    def run(data, perm, element, shape=None, result=None, **flags):
        source = generate("permute", shape=join(shape or data.shape), perm=join(perm, ","), type=element, **flags)
        np.save(path := tmp_path / "out.npy", np.zeros(data.transpose(perm).shape, result or data.dtype))
        launch(source, device, [data], 0, f"--inout={path}")
        return np.load(path)

    return run


def random_problem(rng):
    rank, shape = rng.choice([1, 2, 3, 3, 4, 5, 6, 9]), []
    for left in range(rank, 0, -1):
        most = int((40_000 / math.prod(shape)) ** (1.5 / (left + 0.5)))
        shape.append(
            max(
                rng.choice(
                    [rng.randint(1, most), 2 ** int(math.log2(most)), most // 4 * 4, 2, 3][: 3 + 2 * (most > 2)]
                ),
                1,
            )
        )
    rng.shuffle(shape)
    return shape, rng.sample(range(rank), rank), rng.choice(list(TYPES))


def check(permute, shape, perm, element, data=None, **flags):
    data = random_array(shape, element) if data is None else data
    got = permute(data, perm, element, flags.pop("written", None), **flags)
    assert same_bits(got, np.ascontiguousarray(data.transpose(perm))), (shape, perm, element, flags)


def test_the_planners_choice(permute, seeds):
    for seed in seeds:
        check(permute, *random_problem(random.Random(seed)))


def test_any_choice(permute, seeds):
    """Small inputs get small tiles, so this also asks for the tiles, widths and edges of large ones."""
    for seed in seeds:
        rng = random.Random(seed)
        shape, perm, element = random_problem(rng)
        written = [size if rng.random() < 0.8 or seed % 2 else "?" for size in shape]
        plan = swz(
            "gen", "permute", f"--shape={join(written)}", f"--perm={join(perm, ',')}", f"--type={element}", "--explain"
        )
        tile = []
        for size in plan.split()[1].split("x")[::-1]:
            sides = [1, 2, 3, 8, 13, 32, 40, *[int(size.replace("?", "64"))] * 3]
            tile.insert(0, rng.choice([side for side in sides if side * math.prod(tile) <= 2000]))
        size = min(np.dtype(TYPES[element]).itemsize // (1 + element.startswith("complex")), 16)
        flags = {
            "method": rng.choice(["direct", "staged", "staged"]),
            "threads": rng.choice([96, 128, 256]),
            "store_bytes": rng.choice([n for n in (1, 2, 4, 8, 16, 16) if n >= size]),
            "alignment": rng.choice([size, 16, 16]),
        }
        if seed % 3 == 0:
            del flags["threads"]
        try:
            check(permute, shape, perm, element, written=written, tile=join(tile), **flags)
        except ToolError as error:
            assert "no such kernel fits" in str(error)
            check(permute, shape, perm, element, written=written, **flags)


@pytest.mark.parametrize("method", ["direct", "staged"])
@pytest.mark.parametrize("element", ["ui8", "f16", "i32"])
@pytest.mark.parametrize("written", [None, ["?", 7, 3, 11, 9]])
@pytest.mark.parametrize("tile", ["0x64x0x1x9", "0x50x0x11x9"])
def test_joined_axes(permute, tile, written, element, method):
    """The output's runs go along 7, 3 and 5, and are cut after 64 or 50 elements wherever that falls."""
    check(permute, [5, 7, 3, 11, 9], [4, 3, 0, 2, 1], element, written=written, tile=tile, method=method)


@pytest.mark.parametrize("method", ["direct", "staged"])
@pytest.mark.parametrize(
    ("shape", "written"),
    [([5, 7, 3, 11, 9], "?x?x3x11x9"), ([2, 1, 1, 11, 9], "?x?x?x11x9"), ([2, 75, 3, 2, 9], "2x?x3x2x9")],
)
def test_dynamic_axes_can_be_joined(permute, shape, written, method):
    """A dynamic period can be 1, shorter than a vector, or longer than the tile."""
    check(permute, shape, [4, 3, 0, 2, 1], "ui8", written=written.split("x"), tile="0x64x0x1x9", method=method)


@pytest.mark.parametrize(
    ("shape", "element", "details"),
    [
        ((95, 301), "ui8", "load=16,halo=1,scatter=1,lanes=4"),
        ((7, 1000), "ui8", "load=4,snap=1,scatter=1"),
        ((3, 5, 333), "f16", "load=16,scatter=1"),
    ],
)
def test_scattering(permute, shape, element, details):
    perm = (1, 0) if len(shape) == 2 else (0, 2, 1)
    tile = join([*[1] * (len(shape) - 2), shape[-2], 80])
    check(permute, shape, perm, element, method="staged", tile=tile, threads=96, store_bytes=16, details=details)


@pytest.mark.parametrize("perm", [(0, 1), (1, 0)])
@pytest.mark.parametrize(("element", "step"), [("ui8", 2), ("f16", 3), ("i32", 8)])
def test_a_stepped_slice_can_be_staged(permute, perm, element, step):
    """The array ends with its last element, so no load may read the gap after it."""
    check(permute, [21, 72], perm, element, strides=f"{73 * step + 1},{step}", method="staged")


@pytest.mark.parametrize(("shape", "perm"), [((3, 70, 4, 16), (0, 2, 3, 1)), ((5, 13, 48), (2, 0, 1))])
@pytest.mark.parametrize("element", ["i1", "f16", "i32", "f64"])
def test_blocks(permute, shape, perm, element):
    check(permute, shape, perm, element, method="blocks")


@pytest.mark.parametrize("shape", [(37, 41, 43), (3, 1, 1001), (1001, 3, 1), (2, 1, 3)])
@pytest.mark.parametrize("element", ["ui8", "f16"])
def test_an_input_that_ends_inside_a_vector(permute, shape, element):
    check(permute, shape, (2, 1, 0), element, method="staged", threads=64)


@pytest.mark.parametrize(
    ("shape", "element", "flags"),
    [
        ((33, 9, 13), "ui8", {"strides": "234,26,2"}),
        ((5, 7, 501), "f16", {}),
        ((67, 1, 40), "f16", {"store_bytes": 16, "tile": "32x8"}),
    ],
)
def test_the_ends_of_runs_can_need_the_most_threads(permute, shape, element, flags):
    check(permute, shape, (2, 1, 0), element, method="direct", **flags)


def test_views(permute, seeds):
    """Slices, steps and broadcasts of an array in any order, with strides that are static or not."""
    for seed in seeds:
        rng = random.Random(seed)
        shape, perm, element = random_problem(rng)
        data, strides, span = random_array(shape, element), [0] * len(shape), 1
        for dim in rng.sample(range(len(shape)), len(shape)):
            if rng.random() < 0.15:
                data = np.broadcast_to(data.take([0], dim), shape)
                continue
            strides[dim] = span * rng.choice([1, 1, 1, 2]) + (rng.choice([0, 0, 1, 8]) if span > 1 else 0)
            span = strides[dim] * shape[dim]
        if seed % 3 == 0:
            strides[rng.randrange(len(shape))] = "?"
        check(permute, shape, perm, element, data, strides=join(strides, ","))


@pytest.mark.parametrize("shape", [(3, 70, 16, 24), (1, 1, 16, 24), (5, 33, 16, 24), (2, 0, 16, 24)])
@pytest.mark.parametrize("perm", [(0, 2, 1, 3), (0, 2, 3, 1), (3, 1, 2, 0)])
def test_one_kernel_serves_any_extents(permute, shape, perm):
    check(permute, shape, perm, "f16", written=["?", "?", 16, 24])


@pytest.mark.parametrize(
    ("shape", "perm"), [((), ()), ((1, 1), (1, 0)), ((4, 0, 3), (2, 0, 1)), ((2, 3, 4), (-1, 0, -2))]
)
def test_corners(permute, shape, perm):
    data = random_array(shape, "i32")
    assert same_bits(permute(data, perm, "i32"), data.transpose(perm))


def test_rank_32(permute):
    check(permute, [2, 1] * 13 + [1] * 6, random.Random(0).sample(range(32), 32), "f16")


@pytest.mark.parametrize(("source", "target"), [("f32", "f16"), ("f16", "f32"), ("f64", "f16"), ("f16", "f8E4M3FN")])
@pytest.mark.parametrize("perm", [(1, 0, 2), (2, 1, 0)])
def test_conversion(permute, source, target, perm):
    """As in PyTorch, an f64 is rounded to f32 first."""
    data = np.random.default_rng(0).normal(0, 200, (9, 35, 64)).astype(f"f{int(source[1:]) // 8}")
    data.flat[0] = 1 + 2**-11 + 2**-40
    wanted = data.transpose(perm).astype("f4")
    if target == "f8E4M3FN":
        got = decode(target)[permute(data, perm, source, result="u1", result_type=target)]
        np.testing.assert_array_equal(got, nearest(target, wanted))
    else:
        dtype = f"f{int(target[1:]) // 8}"
        assert same_bits(permute(data, perm, source, result=dtype, result_type=target), wanted.astype(dtype))


@pytest.mark.parametrize(
    ("source", "dtype", "target"),
    [
        ("i1", "?", "f16"),
        ("ui8", "u1", "f32"),
        ("i8", "i1", "f16"),
        ("ui16", "u2", "f16"),
        ("si32", "i4", "f32"),
        ("ui32", "u4", "f64"),
        ("i64", "i8", "f32"),
        ("ui64", "u8", "f64"),
    ],
)
def test_integers_convert_to_floats(permute, source, dtype, target):
    data = random_array((37, 53, 3 * np.dtype(dtype).itemsize), "ui8").view(dtype)
    if source == "i64":
        # Rounding to f64 first would give another f32.
        data.flat[0] = 2**60 + 2**36 + 1
    with np.errstate(over="ignore"):
        wanted = data.transpose(2, 0, 1).astype(f"f{int(target[1:]) // 8}", order="C")
    assert same_bits(permute(data, (2, 0, 1), source, result=wanted.dtype, result_type=target), wanted)


@pytest.mark.parametrize("arch", ["sm_80", "sm_89"])
@pytest.mark.parametrize(
    ("source", "target"),
    [("f32", "f8E4M3FN"), ("f16", "f8E5M2"), ("f64", "f8E4M3FNUZ"), ("f32", "f16"), ("f64", "f32"), ("f32", "f64")],
)
def test_saturation(launch, cpu_or_hopper, source, target, arch):
    numbers = np.array([0, 1.3, 240, 250, 448, 465, 57344, 61440, 65520, 1e30, 1e300, np.inf, np.nan])
    with np.errstate(over="ignore"):
        data = np.stack([numbers, -numbers]).astype(f"f{int(source[1:]) // 8}")
    kernel = generate("permute", shape=join(data.shape), perm="1,0", type=source, result_type=target, saturate=True)
    (got,) = launch(kernel, cpu_or_hopper, [data], 1, f"--arch={arch}")
    if target.startswith("f8"):
        values = decode(target)
        largest = values[np.isfinite(values)].max()
        np.testing.assert_array_equal(values[got], nearest(target, data.T.astype("f8").clip(-largest, largest)))
    else:
        largest = float(np.finfo(got.dtype).max)
        np.testing.assert_array_equal(got, data.T.astype("f8").clip(-largest, largest).astype(got.dtype))


def test_the_instruction_saturates_by_itself():
    ptx = compile_kernel(generate("permute", shape="64x64", perm="1,0", result_type="f8E4M3FN", saturate=True))[0]
    assert set(re.findall(r"(\w+)\S*\.f32", ptx)) == {"cvt"}


def test_only_a_conversion_saturates():
    with pytest.raises(ToolError, match="only a conversion can saturate"):
        generate("permute", shape="4x4", perm="1,0", saturate=True)


def test_the_manifest_says_how_to_compute_the_grid():
    source = generate("permute", shape="?x7x?x64", perm="2,1,0,3", method="direct", tile="4x1x8x64", name="heads")
    kernel = compile_kernel(source)[1]
    sizes = {1: 10, 2: 17}
    factors = [
        -(-f["multiplier"] * math.prod(map(sizes.get, f["parameters"])) // f["divisor"]) for f in kernel["gridFactors"]
    ]
    assert (kernel["name"], kernel["grid"], math.prod(factors)) == ("heads", None, 3 * 7 * 3)


def test_an_output_of_other_extents_is_refused(launch, device, tmp_path):
    np.save(path := tmp_path / "out.npy", np.zeros((40, 50), "f4"))
    with pytest.raises(ToolError, match="needs 50 elements along dimension 0 of its second array"):
        launch(generate("permute", shape="?x?", perm="1,0"), device, [np.load(path)], 0, f"--inout={path}")


@pytest.mark.parametrize(
    ("written", "strides"), [("?x?x8", "?,8,1"), ("3x?x8", "?,8,1"), ("3x5x?", "?,?,1"), ("?x?x?", "?,?,1")]
)
def test_a_dynamic_stride_need_not_be_the_dense_one(permute, written, strides):
    source = generate("permute", shape=written, strides=strides, perm="0,2,1", type="i32")
    given = compile_kernel(source)[1]["arguments"][0]
    assert not given["dense"] and join(["?" if n is None else n for n in given["strides"]], ",") == strides
    check(permute, [3, 5, 8], [0, 2, 1], "i32", written=written.split("x"), strides=strides)


def test_offsets_past_32_bits():
    """The last block's offsets, by the same arithmetic as the kernel's, need a 64-bit product."""
    small, large = (generate("permute", shape=f"{n}x371x373", perm="2,1,0", type="i8") for n in (37, 37_001))
    assert "arith.muli" in large and "memref<5120309383xi8>" in large
    assert [": index" in line for source in (small, large) for line in source.splitlines() if "%from =" in line] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("shape", "perm", "element"),
    [
        ("96x75x75x96", "3,2,1,0", "f32"),
        ("32x2048x16x64", "0,2,3,1", "f16"),
        (join([2] * 24), join(range(23, -1, -1), ","), "f64"),
    ],
)
def test_aligned_tiles_need_have_no_conflicts(shape, perm, element):
    count = count_conflicts(generate("permute", shape=shape, perm=perm, type=element, weights="conflicts=1"))
    assert count["wavefronts"] == count["ideal"] > 0


def explain(shape, element, *flags):
    return swz("gen", "permute", f"--shape={shape}", "--perm=1,0", f"--type={element}", "--explain", *flags)


@pytest.mark.parametrize("shape", ["6179890x64", "4147892x64"])
def test_no_method_has_a_cheaper_plan_than_the_choice(shape):
    """Many staged plans look better here until their conflicts are counted."""
    chosen, *others = (
        float(re.search(r"H100: (\S+) us", explain(shape, "i8", f"--method={method}"))[1])
        for method in ("auto", "direct", "staged", "blocks")
    )
    assert chosen <= min(others)


@pytest.mark.parametrize("shape", ["95x4708996", "183x1466864"])
def test_few_rows_of_bytes_are_scattered(shape):
    """Their gathers would have conflicts under any layout."""
    assert "scatter=1" in explain(shape, "i8")


@pytest.mark.parametrize("element", ["ui8", "f16"])
@pytest.mark.parametrize("length", [5, 129, 197])
def test_keys_of_any_length(permute, length, element):
    """The gathers of all steps share their swizzled places, wherever a row starts."""
    check(permute, [2, length, 4, 128], [0, 2, 3, 1], element, written=["?", "?", 4, 128])


def test_listed_flags_give_their_plan():
    problem = ["--shape=371x372x373", "--perm=2,1,0"]
    listed = swz("tune", "permute", *problem, "--list", "--plans=4").splitlines()
    assert len(set(listed)) == 4
    for flags in listed:
        assert swz("gen", "permute", *problem, *flags.split(), "--explain").endswith(f"Flags: {flags}\n")
    assert swz("gen", "permute", *problem) == swz("gen", "permute", *problem, *listed[0].split())


def test_counts_and_weights_give_the_estimate():
    """benchmarks/fit_plan_cost.py relies on this formula."""
    problem = ["--shape=371x372x373", "--perm=2,1,0"]
    listed = swz("tune", "permute", *problem, "--list", "--plans=1")
    plan = json.loads(swz("tune", "permute", *problem, "--counts=-", stdin=listed))
    weights = dict.fromkeys(plan["counts"], 0) | {"bytes": 0.25, "instructions": 0.001, "launch": 2}
    given = ",".join(f"{name}={weight}" for name, weight in weights.items())
    counted = json.loads(swz("tune", "permute", *problem, "--counts=-", f"--weights={given}", stdin=listed))
    assert plan["counts"]["bytes"] == pytest.approx(2 * 4 * 371 * 372 * 373 / 1e6)
    limits = [weights[name] * plan["counts"][name] for name in ("bytes", "instructions")]
    assert counted["microseconds"] == pytest.approx(2 + np.linalg.norm(limits, 3))


@pytest.mark.parametrize(("name", "table"), [("NVIDIA H200", "H200"), ("NVIDIA L40S", "H100")])
def test_a_gpu_gets_its_table(name, table):
    assert f"Estimate for an {table}" in explain("64x64", "f32", f"--gpu={name}")


def test_a_plan_caps_its_registers():
    plan = {"method": "staged", "tile": "32x32", "threads": 64, "store_bytes": 16, "details": "registers=40"}
    assert ".maxnreg 40" in compile_kernel(generate("permute", shape="64x64", perm="1,0", **plan))[0]


def test_a_lone_dynamic_extent_of_a_narrow_array_is_long():
    assert int(re.search(r"--tile=(\d+)x3 ", explain("?x3", "i8"))[1]) >= 512


def test_tuning_prints_flags(gpu):
    assert swz("tune", "permute", "--shape=37x64x100", "--perm=2,1,0", "--plans=3").startswith("--method=")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"perm": "0,0"}, "lists axis 0 twice"),
        ({"perm": "0,2"}, "there is no axis 2"),
        ({"perm": "0"}, "has 2 axes, but the permutation lists 1"),
        ({"shape": "4xx4"}, "takes numbers or ?"),
        ({"shape": "4x-4"}, "can be negative"),
        ({"shape": "4000000x4000000"}, r"more than 2\^40 elements"),
        ({"shape": join([1] * 33)}, "the limit is 32"),
        ({"strides": "1"}, "there are 1 strides"),
        ({"type": "i4"}, "element type must be"),
        ({"type": "f16", "result_type": "i32"}, "cannot convert f16 to i32"),
        ({"type": "i128", "result_type": "f32"}, "cannot convert i128 to f32"),
        ({"alignment": 2}, "at least 4 bytes, but is 2"),
        ({"name": "a b"}, "a kernel's name"),
        ({"name": "WARP_SZ"}, "which PTX reserves"),
        ({"tile": "4"}, "each of the 2 axes"),
        ({"strides": "40,9", "method": "staged"}, "stride of 1 to 32 bytes"),
        ({"shape": "4x5", "method": "blocks"}, "takes only a batch of dense, static matrices"),
        ({"tile": "4x0"}, "has a 0 in the tile"),
        ({"details": "load=4"}, "details need a method"),
        ({**PLAN, "details": "load"}, "a detail is a name"),
        ({**PLAN, "details": "load=3"}, "value of the detail 'load'"),
        ({**PLAN, "details": "halo=1"}, "value of the detail 'halo'"),
        ({**PLAN, "details": "order=0x0"}, "lists an axis twice"),
        ({**PLAN, "threads": 1024, "details": "registers=128"}, "cannot have 128 registers"),
        ({"weights": "speed=1"}, "no count called 'speed'"),
        ({"weights": "bytes=nan"}, "must be a number from 0"),
    ],
)
def test_bad_input_gets_one_line(flags, message):
    with pytest.raises(ToolError, match=f"exited 1: error: [^\n]*{message}[^\n]*\n$"):
        generate("permute", **{"shape": "4x4", "perm": "1,0", **flags})
