"""The kernels of examples/python_kernels.py compute what NumPy does, on a few blocks of the CPU device."""

import runpy

import numpy as np
import pytest
from swz_tools import ROOT

KERNELS = runpy.run_path(str(ROOT / "examples/python_kernels.py"))


@pytest.fixture
def random(tmp_path, monkeypatch):
    monkeypatch.setenv("SWZ_CACHE_DIR", str(tmp_path))
    return np.random.default_rng(0)


def test_conv(random):
    x, w = random.standard_normal((2, 36, 36), "f4"), random.standard_normal((5, 5), "f4")
    KERNELS["conv"](x, w, out := np.empty((2, 32, 32), "f4"))
    windows = np.lib.stride_tricks.sliding_window_view(x, (5, 5), (1, 2))
    np.testing.assert_allclose(out, (windows * w).sum((3, 4)), atol=1e-4)


def test_scan(random):
    x = random.integers(-(2**31), 2**31, (2, 3072), "i4")
    KERNELS["scan24"](x, out := np.empty_like(x))
    np.testing.assert_array_equal(out, x.cumsum(1, "i4"))


def test_merge_sort(random):
    x = random.integers(0, [[2**32], [10]], (2, 1024), "u4")
    KERNELS["merge_path"](x, out := np.empty_like(x))
    np.testing.assert_array_equal(out, np.sort(x))


def test_fft(random):
    """Four transforms in a row multiply by the square of the length."""
    x = random.standard_normal((2, 1024, 2), "f4")
    twiddles = np.exp(-2j * np.pi * np.arange(1024) / 1024).astype("c8").view("f4").reshape(1024, 2)
    KERNELS["stockham"](x, twiddles, out := np.empty_like(x))
    np.testing.assert_allclose(out / 1024**2, x, atol=1e-4)


def test_matrix_product(random):
    a, b = random.integers(-128, 128, (256, 192), "i1"), random.integers(-128, 128, (128, 192), "i1")
    KERNELS["imma_pool"](a, b, c := np.empty((256, 128), "i2"))
    np.testing.assert_array_equal(c, (a.astype("i4") @ b.T.astype("i4") >> 8).astype("i2"))
