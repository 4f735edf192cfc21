"""Random kernels give the results that plain Python and NumPy give. SWZ_SEEDS=A:B picks other seeds."""

import os
import runpy

import numpy as np
import pytest
import swz
from random_kernels import THREADS, Writer


def make_input(random, dtype):
    if np.dtype(dtype).kind == "f":
        special = [0.0, -0.0, 1.0, -2.5, np.inf, -np.inf, np.nan, 1e-6]
        return random.permutation(np.array([*special, *random.normal(0, 30, 56)], dtype))
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    small = random.integers(-9, 9, 28).astype(dtype)
    wide = random.integers(least, most, 32, dtype)
    return random.permutation(np.concatenate([np.array([0, 1, least, most], dtype), small, wide]))


@pytest.mark.parametrize("seed", range(*map(int, os.environ.get("SWZ_SEEDS", "0:30").split(":"))))
@pytest.mark.parametrize("mutable", ["numpy", "cupy-cuda"], indirect=True)
def test_against_python(seed, mutable, tmp_path):
    writer, random = Writer(seed), np.random.default_rng(seed)
    (path := tmp_path / "kernel.py").write_text(writer.write())
    thread = runpy.run_path(str(path))["thread"]
    inputs = [int(random.integers(-20, 20)), *(make_input(random, dtype) for dtype in writer.types)]
    expected = np.zeros((THREADS, 17)), np.zeros((THREADS, 23), "i8")
    actual = list(map(mutable.put, expected))
    with np.errstate(all="ignore"):
        for t in range(THREADS):
            thread(t, *inputs, *expected)

    @swz.kernel(block=THREADS, grid=1)
    def kernel(*arguments):
        thread(swz.thread_idx.x, *arguments)

    kernel(inputs[0], *map(mutable.put, inputs[1:]), *actual)
    for own, wanted in zip(actual, expected, strict=True):
        np.testing.assert_array_equal(mutable.get(own), wanted, err_msg=path.read_text())
