"""Generated matrix products match a float64 reference within rounding."""

import numpy as np
import pytest
from swz_tools import compile_kernel, count_conflicts, generate, profile_wavefronts


def encode(values, element):
    return values.astype("f2") if element == "f16" else (values.astype("f4").view("u4") >> 16).astype("u2")


def decode(stored):
    return ((stored.astype("u4") << 16).view("f4") if stored.dtype == "u2" else stored).astype("f8")


@pytest.fixture
def check(launch):
    def run(device, m, n, k, element, result_type=None, **flags):
        rng = np.random.default_rng(m + n + k)
        a, b = (encode(rng.standard_normal(shape), element) for shape in [(m, k), (k, n)])
        source = generate("matmul", m=m, n=n, k=k, type=element, result_type=result_type, **flags)
        (result,) = launch(source, device, [a, b])
        exact = decode(a) @ decode(b)
        # One rounding of the result, and one of an f32 sum for each product.
        rounding = {"f32": 2.0**-24, "f16": 2.0**-11, "bf16": 2.0**-8}[result_type or element]
        bound = rounding * np.abs(exact) + k * 2.0**-24 * (np.abs(decode(a)) @ np.abs(decode(b)))
        assert np.all(np.abs(decode(result) - exact) <= bound)

    return run


@pytest.mark.parametrize("element", ["f16", "bf16"])
@pytest.mark.parametrize("variant", ["swizzled", "padded", "plain"])
def test_mma_sync(check, device, variant, element):
    check(device, 256, 128, 320, element, variant=variant, tile="128x128x64")


@pytest.mark.parametrize(
    ("m", "n", "k", "flags"),
    [
        (64, 64, 32, {}),
        (64, 64, 1536, {}),
        (192, 64, 96, {"stages": 2}),
        (64, 256, 96, {"tile": "16x256x32", "stages": 8}),
        (128, 256, 256, {"tile": "128x256x32", "stages": 5}),
    ],
    ids=str,
)
@pytest.mark.parametrize("result_type", [None, "f32"])
def test_mma_sync_tiles(check, device, m, n, k, flags, result_type):
    check(device, m, n, k, "f16", result_type, **flags)


@pytest.mark.parametrize(
    ("m", "n", "blocks"), [(256, 256, 128), (64, 4096, 128), (1024, 1024, 128), (1280, 1280, 100), (4096, 4096, 1024)]
)
def test_the_tile_follows_the_size_and_fits_every_gpu(m, n, blocks):
    source = generate("matmul", m=m, n=n, k=1024)
    launch = compile_kernel(source, "--arch=sm_86")[1]
    assert launch["grid"] == [blocks, 1, 1]
    assert launch["dynamicSharedBytes"] <= 96 << 10


@pytest.mark.parametrize("result_type", [None, "f32"])
@pytest.mark.parametrize("element", ["f16", "bf16"])
@pytest.mark.parametrize(("m", "n", "k"), [(64, 64, 64), (256, 512, 704), (192, 384, 128)])
def test_wgmma(check, hopper, m, n, k, element, result_type):
    check(hopper, m, n, k, element, result_type, variant="wgmma")


def test_swizzled_tiles_have_no_excess_wavefronts(ncu):
    source = generate("matmul", m=256, n=256, k=256)
    data = encode(np.random.default_rng(0).standard_normal((256, 256)), "f16")
    expected = count_conflicts(source)["wavefronts"] * compile_kernel(source)[1]["grid"][0]
    assert profile_wavefronts(source, [data, data]) == (expected, expected)
