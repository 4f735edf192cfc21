"""Generated transposes are bit-exact on poisoned outputs."""

import math
import random

import numpy as np
import pytest
from swz_tools import DTYPES, compile_kernel, count_conflicts, generate, profile_wavefronts, random_bits, same_bits

SHAPES = {"square": (128, 128), "odd": (67, 301), "tiny": (1, 3), "skinny": (2500, 3)}
SIZES = ["i8", "f16", "f32", "i64"]


@pytest.fixture
def check(launch):
    def run(device, rows, cols, element, batch=None, **flags):
        source = generate("transpose", rows=rows, cols=cols, batch=batch, type=element, **flags)
        data = random_bits((batch, rows, cols) if batch else (rows, cols), element)
        (result,) = launch(source, device, [data])
        assert same_bits(result, data.swapaxes(-1, -2)), (rows, cols, element, batch, flags)

    return run


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("element", DTYPES)
@pytest.mark.parametrize("variant", ["tuned", "naive", "conflicted", "padded", "swizzled"])
def test_variants(check, device, variant, element, shape):
    check(device, *SHAPES[shape], element, variant=variant)


@pytest.mark.parametrize("element", SIZES)
@pytest.mark.parametrize(
    ("rows", "cols", "batch"),
    [
        (1, 1, None),
        (1, 40001, None),
        (40001, 1, None),
        (3, 20011, None),
        (8, 8192, None),
        (8192, 8, None),
        (515, 517, None),
        (512, 515, None),
        (515, 512, None),
        (992, 496, None),
        (272, 336, None),
        (1001, 48, None),
        (197, 768, 2),
        (301, 272, 3),
        (3, 5, 3001),
        (49, 64, 13),
        (3, 12769, 3),
        (12769, 3, 3),
        (333, 335, 2),
        (256, 128, 3),
    ],
)
def test_tuned_shapes(check, device, rows, cols, batch, element):
    check(device, rows, cols, element, batch)


@pytest.mark.parametrize("seed", range(60))
def test_random_gathers(check, device, seed):
    rng = random.Random(seed)
    element = rng.choice(SIZES)
    size = np.dtype(DTYPES[element]).itemsize
    rows, cols = (round(math.exp(rng.uniform(0, 6.3))) for _ in range(2))
    tile_rows = rng.choice([128 // size, 256 // size, *([rows, 3 * rows] if rows < 40 else [])])
    tile_cols = rng.choice([16 // size, 112 // size, 128 // size, *([cols] if cols < 40 else [])])
    check(
        device,
        rows,
        cols,
        element,
        rng.choice([None, 1, 2, 7]),
        method="gather" if seed % 4 else "direct",
        tile=f"{tile_rows}x{tile_cols}",
        threads=rng.choice([32, 96, 256]),
        store_bytes=rng.choice([4, 8, 16]),
        order=rng.choice(["rows", "columns", "grouped:3"]),
    )


@pytest.mark.parametrize("seed", range(60))
def test_random_blocks(check, device, seed):
    rng = random.Random(seed)
    element = rng.choice(SIZES)
    chunk = 16 // np.dtype(DTYPES[element]).itemsize
    check(
        device,
        round(math.exp(rng.uniform(0, 4.5)) * chunk / 4) or 1,
        rng.randint(1, 12) * chunk,
        element,
        rng.choice([None, 1, 3]),
        method="blocks",
        tile=f"{rng.choice([1, 2, 3, 6, 7, 14]) * chunk}x{rng.choice([1, 3, 8]) * chunk}",
        threads=rng.choice([32, 96, 256]),
        order=rng.choice(["rows", "columns", "grouped:3"]),
    )


@pytest.mark.parametrize(
    "flags",
    [
        {"order": "rows"},
        {"order": "grouped:2", "tile": "32x32"},
        {"method": "blocks", "tile": "128x128"},
        {"method": "blocks", "tile": "48x20", "threads": 32},
        {"method": "blocks", "layout": "none"},
        {"method": "blocks", "layout": "Swizzle<3,1,5>"},
        {"method": "blocks", "layout": "#swz.padded<[64:+4]>"},
        {"method": "blocks", "tile": "128x128", "layout": "#swz.padded<[32:+1]>"},
        {"variant": "swizzled", "layout": "#swz.padded<[32:+1]>"},
        {"variant": "swizzled", "tile": "128x96", "layout": "#swz.padded<[96:+1]>"},
        {"variant": "swizzled", "tile": "64x32", "layout": "chunk:16"},
        {"variant": "swizzled", "layout": "#swz.shared<{vec = 1, perPhase = 2, maxPhase = 8, order = [0, 1]}>"},
    ],
    ids=str,
)
def test_experiments(check, device, flags):
    check(device, 264, 136, "f32", **flags)


def test_the_flags_of_a_large_input_serve_a_small_one(check, device):
    """The default for a small matrix has small tiles, so it would never meet the halos and edges of these."""
    for element, flags in [
        ("i8", {"method": "blocks", "tile": "480x128", "threads": 256}),
        ("i8", {"method": "gather", "tile": "128x256", "threads": 1024}),
        ("f32", {"method": "gather", "tile": "64x128", "threads": 1024, "order": "rows"}),
    ]:
        check(device, 1001, 272 + (flags["method"] == "gather"), element, **flags)


def test_a_tile_that_blocks_do_not_fit_is_gathered(check, device):
    check(device, 301, 512, "f16", tile="301x64")
    check(device, 28, 8, "f32", tile="4096x4096")


@pytest.mark.parametrize("element", SIZES)
@pytest.mark.parametrize(("rows", "cols", "batch"), [(256, 384, None), (16, 48, None), (272, 144, 3)])
def test_tma(check, hopper, rows, cols, batch, element):
    check(hopper, rows, cols, element, batch, variant="tma")


@pytest.mark.parametrize(("rows", "cols"), [(46343, 46341), (46400, 46336), (46349, 46336), (3, 2**31 + 5)])
def test_past_two_to_the_31(launch, gpu, request, rows, cols):
    if request.config.getoption("sanitizer"):
        pytest.skip("too slow under a sanitizer")
    # A prime period makes every misplaced tile visible, without drawing billions of numbers.
    data = np.resize(random_bits([1_000_003], "i8"), (rows, cols))
    (result,) = launch(generate("transpose", rows=rows, cols=cols, type="i8"), gpu, [data])
    band = 1 << 26 if rows == 3 else 512
    assert all(np.array_equal(result[at : at + band], data[:, at : at + band].T) for at in range(0, cols, band))


@pytest.mark.parametrize("element", SIZES)
@pytest.mark.parametrize("variant", ["tuned", "conflicted", "padded", "swizzled"])
def test_wavefronts_match_nsight_compute(ncu, variant, element):
    flags = {"method": "blocks"} if variant == "tuned" else {"variant": variant}
    source = generate("transpose", rows=512, cols=1024, type=element, **flags)
    predicted, blocks = count_conflicts(source), compile_kernel(source)[1]["grid"][0]
    measured = profile_wavefronts(source, [random_bits((512, 1024), element)])
    assert measured == (predicted["wavefronts"] * blocks, predicted["ideal"] * blocks)
    assert variant != "tuned" or measured[0] == measured[1]
