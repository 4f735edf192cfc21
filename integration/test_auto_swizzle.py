"""The example kernels give the same, right result plain, padded and with an automatic swizzle."""

import numpy as np
import pytest
from example_kernels import EXAMPLES
from swz_tools import same_bits


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_examples(launch, device, example):
    inputs = example.inputs()
    grid = "--grid={},{}".format(*(example.grid if device == "cuda" else (1, 1)))
    (plain,) = launch(example.plain, device, inputs, 1, grid)
    corner = example.corner(*inputs)
    assert np.array_equal(plain[: corner.shape[0], : corner.shape[1]], corner)
    assert same_bits(launch(example.padded, device, inputs, 1, grid)[0], plain)
    assert same_bits(launch(example.plain, device, inputs, 1, grid, "--auto-swizzle")[0], plain)
