"""The transposes that benchmarks/copies.py times, at small sizes."""

import pytest
from copy_transposes import through_tma
from swz_tools import compile_kernel, count_conflicts, random_bits, same_bits

TMA_TILES = [("i8", 128), ("i8", 32), ("f16", 128), ("f16", 64), ("f32", 128), ("f32", 32), ("f64", 128), ("f64", 64)]


def count_excess(source, *flags):
    """The excess wavefronts in the kernel's PTX."""
    ptx, kernel = compile_kernel(source, *flags)
    count = count_conflicts(ptx, f"--block={kernel['block'][0]}")
    assert count["certainty"] == "exact" and count["ideal"] > 0
    return count["wavefronts"] - count["ideal"]


@pytest.mark.parametrize(("element", "mode"), TMA_TILES)
def test_a_copy_reads_the_columns_of_a_tma_tile_without_conflicts(element, mode):
    assert count_excess(through_tma(element, 256, mode)) == 0


def test_a_loop_over_those_columns_has_conflicts():
    assert count_excess(through_tma("f32", 256, 128, uses_copy=False)) > 0


@pytest.mark.parametrize(("element", "mode"), TMA_TILES)
def test_a_copy_transposes_a_tma_tile(launch, hopper, element, mode):
    data = random_bits((256, 256), element)
    assert same_bits(launch(through_tma(element, 256, mode), hopper, [data])[0], data.T)
