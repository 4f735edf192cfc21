"""The example kernels give the same, right result plain, padded and with an automatic swizzle."""

import numpy as np
import pytest
from example_kernels import EXAMPLES
from swz_tools import ROOT, ToolError, count_conflicts, same_bits, swz


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_examples(launch, device, example):
    inputs = example.inputs()
    grid = "--grid={},{}".format(*(example.grid if device == "cuda" else (1, 1)))
    (plain,) = launch(example.plain, device, inputs, 1, grid)
    corner = example.corner(*inputs)
    assert np.array_equal(plain[: corner.shape[0], : corner.shape[1]], corner)
    assert same_bits(launch(example.padded, device, inputs, 1, grid)[0], plain)
    for choice in ("--auto-swizzle", "--max-padding-bytes=4096"):
        assert same_bits(launch(example.plain, device, inputs, 1, grid, choice)[0], plain)


def test_tune_prints_a_winner_without_the_conflicts(gpu):
    tuned = swz("tune", ROOT / "examples/kernels/scan.mlir", "--grid=32768", "--max-padding-bytes=4096", "--variants=3")
    assert count_conflicts(tuned)["wavefronts"] < count_conflicts(EXAMPLES[1].plain)["wavefronts"] / 2


def test_tune_refuses_results_that_change_with_the_layout(gpu):
    # Column 32 is out of bounds. Plain, it is the start of the next row.
    source = (ROOT / "examples/kernels/transpose.mlir").read_text()
    source = source.replace("memref.load %tile[%x, %y]", "affine.load %tile[%x mod 31, %y + 1]")
    with pytest.raises(ToolError, match="the results change with the layouts"):
        swz("tune", "-", "--max-padding-bytes=4096", stdin=source)
