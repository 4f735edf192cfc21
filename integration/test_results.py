"""Small kernels, each with its right result.

Those in `miscompiled` are of the kinds that an earlier release got wrong. Each in `known_results` needs one guard of an
analysis or of the merging, which random kernels seldom reach.
"""

import math
import re
from pathlib import Path

import numpy as np
import pytest

FOLDERS = [Path(__file__).parent / name for name in ("miscompiled", "known_results")]
KERNELS = sorted(path for folder in FOLDERS for path in folder.glob("*.mlir"))


@pytest.mark.parametrize("flags", ["", "--max-padding-bytes=4096 --assert-facts"])
@pytest.mark.parametrize("path", KERNELS, ids=lambda path: path.stem)
def test_a_kernel_gives_its_stated_result(launch, device, path, flags):
    source = path.read_text()
    expected = [int(word) for word in re.search(r"// RESULT: (.*)", source)[1].split()]
    own = " ".join(re.findall(r"// FLAGS: (.*)", source))
    if "--max-padding-bytes" in flags:
        source = re.sub(r"#swz.shared<{[^}]*}>, ", "", source)
    (result,) = launch(source, device, [], 1, *own.split(), *flags.split())
    assert result.ravel()[: len(expected)].tolist() == expected


def shared(order, vec=2, phases=4, panels="false"):
    return (
        f"#swz.shared<{{vec = {vec}, perPhase = 1, maxPhase = {phases}, order = {order}, hasLeadingOffset = {panels}}}>"
    )


@pytest.mark.parametrize(
    ("shape", "encoding"),
    [
        ((8, 32), shared([1, 0])),
        ((8, 24), shared([1, 0])),
        ((8, 24), shared([0, 1])),
        ((8, 32), shared([1, 0], panels="true")),
        ((8, 24), "#swz.padded<[24:+1]>"),
        ((4, 6, 8), shared([2, 1, 0])),
        ((4, 4, 12), "#swz.padded<[12:+1, 48:+3]>"),
    ],
)
@pytest.mark.parametrize("how", ["last", "negative", "second", "gather", "one past"])
def test_an_index_past_its_row_reaches_the_next_rows(launch, device, shape, encoding, how):
    """Thread n stores n at its own indices, then reads logical offset n through indices that leave their dimensions."""
    count, width, rank = math.prod(shape), shape[-1], len(shape)
    outer = [f"d0 floordiv {math.prod(shape[dim + 1 :])} mod {shape[dim]}" for dim in range(rank)]
    maps = {
        "last": ["0"] * (rank - 1) + ["d0"],
        "negative": [str(extent - 1) for extent in shape[:-1]] + [f"d0 - {count - width}"],
        "second": ["0"] * (rank - 2) + [f"d0 floordiv {width}", f"d0 mod {width}"],
        "gather": ["0"] * rank,
        # The last index is from 1 to the length of a row.
        "one past": [
            *["0"] * (rank - 2),
            f"(d0 + {width - 1}) floordiv {width} - 1",
            f"(d0 + {width - 1}) mod {width} + 1",
        ],
    }

    def apply(name, expressions):
        lines = [f"%{name}{dim} = affine.apply affine_map<(d0) -> ({e})>(%t)" for dim, e in enumerate(expressions)]
        return "\n".join(lines), ", ".join(f"%{name}{dim}" for dim in range(rank))

    (own_lines, own), (far_lines, far) = apply("own", outer), apply("far", maps[how])
    read = f"vector.load %tile[{far}] : !tile, vector<1xi32>"
    if how == "gather":
        read = f"vector.gather %tile[{far}] [%ns], %all, %ns : !tile, vector<1xi32>, vector<1xi1>, vector<1xi32> into vector<1xi32>"
    source = f"""
    !tile = memref<{"x".join(map(str, shape))}xi32, {encoding}, 3>
    gpu.module @m {{
      gpu.func @k(%out: memref<{count}xi32>) workgroup(%tile: !tile) kernel
          attributes {{known_block_size = array<i32: {count}, 1, 1>, known_grid_size = array<i32: 1, 1, 1>}} {{
        %t = gpu.thread_id x
        %n = arith.index_cast %t : index to i32
        %ns = vector.broadcast %n : i32 to vector<1xi32>
        %all = arith.constant dense<true> : vector<1xi1>
        {own_lines}
        memref.store %n, %tile[{own}] : !tile
        gpu.barrier
        {far_lines}
        %v = {read}
        vector.store %v, %out[%t] : memref<{count}xi32>, vector<1xi32>
        gpu.return
      }}
    }}"""
    np.testing.assert_array_equal(launch(source, device, [])[0], np.arange(count))
