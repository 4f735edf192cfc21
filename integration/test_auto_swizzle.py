"""The example kernels give the same, right result plain, padded and with an automatic swizzle."""

import numpy as np
import pytest
from example_kernels import EXAMPLES
from swz_tools import BIN, ROOT, ToolError, call, count_conflicts, same_bits, swz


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


@pytest.mark.parametrize("name", ["conv", "nw", "rgb_planar", "selective_scan", "wavelet"])
def test_the_report_names_what_the_pass_takes(name):
    source = (ROOT / f"benchmarks/kernels/{name}.mlir").read_text()
    before = count_conflicts(source)
    after = count_conflicts(call(BIN / "swz-opt", "--swz-auto-swizzle", stdin=source))
    promised = [buffer.get("cure", buffer)["wavefronts"] for buffer in before["buffers"]]
    assert promised == [buffer["wavefronts"] for buffer in after["buffers"]]
    assert sum(promised) == pytest.approx(after["wavefronts"], abs=len(promised))
    assert after["wavefronts"] < before["wavefronts"]


def test_tune_prints_a_winner_without_the_conflicts(gpu):
    tuned = swz("tune", ROOT / "examples/kernels/scan.mlir", "--grid=32768", "--max-padding-bytes=4096", "--variants=3")
    assert count_conflicts(tuned)["wavefronts"] < count_conflicts(EXAMPLES[1].plain)["wavefronts"] / 2


def test_tune_refuses_results_that_change_with_the_layout(gpu):
    # Rows 32 to 63 are out of bounds. They lie in the next view of the pool, and a swizzle reorders them too.
    source = (ROOT / "examples/kernels/transpose.mlir").read_text().replace("workgroup(%tile: !tile) ", "")
    pool = "memref<?xi8, #gpu.address_space<workgroup>>"
    views = f"""%c0 = arith.constant 0 : index
        %c4096 = arith.constant 4096 : index
        %pool = gpu.dynamic_shared_memory : {pool}
        %tile = memref.view %pool[%c0][] : {pool} to !tile
        %next = memref.view %pool[%c4096][] : {pool} to !tile
        memref.store %v, %next[%y, %x] : !tile
        memref.store %v, %tile"""
    source = source.replace("memref.store %v, %tile", views)
    source = source.replace("memref.load %tile[%x, %y]", "affine.load %tile[%x + %y floordiv 31 * 32, %y]")
    with pytest.raises(ToolError, match="the results change with the layouts"):
        swz("tune", "-", "--max-padding-bytes=4096", stdin=source)
