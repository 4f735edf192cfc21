#!/usr/bin/env python3
"""Measures swz itself: time and memory of its passes, and the SASS of lowered kernels. Needs no GPU.

The SASS comparison needs nvcc and nvdisasm on the PATH.
"""

import itertools
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "integration/harness"))

from example_kernels import EXAMPLES
from markdown_table import table
from permutation_cases import list_cases
from swz_tools import BIN, ROOT, call, generate, swz

BY_HAND = """
extern "C" __global__ void __launch_bounds__(256) transpose(const float *__restrict__ in, float *__restrict__ out) {
  __shared__ float tile[32][32];
  size_t top = blockIdx.x / 256 * 32, left = blockIdx.x % 256 * 32;
  unsigned x = threadIdx.x;
#pragma unroll
  for (unsigned step = 0; step < 4; ++step) {
    unsigned y = threadIdx.y + 8 * step;
    tile[y][x ^ y] = in[(top + y) * 8192 + left + x];
  }
  __syncthreads();
#pragma unroll
  for (unsigned step = 0; step < 4; ++step) {
    unsigned y = threadIdx.y + 8 * step;
    out[(left + y) * 8192 + top + x] = tile[x][y ^ x];
  }
}
"""


def many_accesses(count: int) -> str:
    """One function in which half of the accesses are scalar and direct, and half are vectors through a slice."""
    lines = [
        "!tile = memref<64x64xf32, #swz.shared<{vec = 4, perPhase = 1, maxPhase = 8, order = [1, 0]}>, 3>",
        "!slice = memref<8x32xf32, strided<[64, 1], offset: ?>, 3>",
        "func.func @f(%i0: index, %v: vector<4xf32>) {",
        "%tile = memref.alloca() : !tile",
        "%c4 = arith.constant 4 : index",
    ]
    for n in range(count // 2):
        lines += [
            f"%i{n + 1} = arith.addi %i{n}, %c4 : index",
            f"%x{n} = memref.load %tile[%i{n}, %i{n + 1}] : !tile",
            f"%s{n} = memref.subview %tile[%i{n}, 8] [8, 32] [1, 1] : !tile to !slice",
            f"vector.store %v, %s{n}[%i{n + 1}, %c4] : !slice, vector<4xf32>",
        ]
    return "\n".join([*lines, "return\n}"])


def many_kernels(megabytes: int) -> str:
    """PTX with copies of the examples' kernels."""
    bodies = [swz("compile", "-", stdin=example.plain).partition(".address_size 64") for example in EXAMPLES]
    text = "".join(bodies[0][:2])
    for copy in itertools.count():
        if len(text) > megabytes * 10**6:
            break
        text += re.sub(r"\.entry (\w+)", rf".entry \1_{copy}", bodies[copy % len(bodies)][2])
    return text


def one_long_kernel(megabytes: int) -> str:
    """PTX in which every instruction matters to an address, and every fifth is an access under a branch."""
    lines = [
        ".version 8.0\n.target sm_90\n.address_size 64\n.shared .b32 tile[1024];\n.entry k() .reqntid 128 {",
        ".reg .b32 %r<9999999>; .reg .pred %p<9999999>; mov.u32 %r0, %tid.x;",
    ]
    for n in range(0, megabytes * 10**6 // 58, 3):
        lines += [
            f"\tmad.lo.s32 \t%r{n + 1}, %r{n}, 5, 1;\n\tand.b32 \t%r{n + 3}, %r{n + 1}, 4092;",
            f"\tsetp.eq.s32 \t%p{n}, %r{n + 3}, 0;\n\t@%p{n} bra \t$L{n};\n\tst.shared.u32 \t[%r{n + 3}], 0;\n$L{n}:",
        ]
    return "\n".join([*lines, "}"])


def measure(source: str, tool: str, *flags: str) -> tuple[float, float]:
    """Seconds and megabytes for the whole process, with parsing and printing; the best of up to five runs."""
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        file.write(source)
        file.flush()
        runs = list[tuple[float, float]]()
        while len(runs) < 5 and sum(seconds for seconds, _ in runs) < 3:
            start = time.perf_counter()
            child = subprocess.Popen([str(BIN / tool), *flags, file.name, "-o", os.devnull], stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            if status:
                raise SystemExit(f"{tool} {' '.join(flags)} failed")
            runs.append((time.perf_counter() - start, usage.ru_maxrss / 1024))
    return min(runs)


def count_instructions(cubin: Path) -> int:
    """Without the padding that follows the kernel's end."""
    names = re.findall(r"^\s+/\*[0-9a-f]{4}\*/\s+(\S+)", call("nvdisasm", "-c", cubin), re.MULTILINE)
    return len(names) - names[::-1].index("EXIT")


def count_compiled(source: str, *flags: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        cubin = Path(folder, "swz.cubin")
        swz("compile", "-", "--emit=cubin", "-o", cubin, *flags, stdin=source)
        return count_instructions(cubin)


def count_by_hand() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "hand.cu").write_text(BY_HAND)
        call("nvcc", "-arch=sm_90", "-cubin", "hand.cu", cwd=folder)
        return count_instructions(folder / "hand.cubin")


def time_permutations(name: str) -> list[str]:
    """The median and the longest time to generate a kernel of this set and compile it."""
    times = []
    for case in list_cases(name, 0):
        start = time.perf_counter()
        swz("compile", "-", stdin=generate("permute", **case.get_flags()))
        times.append(time.perf_counter() - start)
    return [name, f"{statistics.median(times):.2f}", f"{max(times):.2f}"]


def list_jobs() -> Iterator[tuple[str, ...]]:
    """Names, inputs and commands. A child's peak memory starts at this process's, so large inputs are made late."""
    for element, side in [("f32", 8192), ("f32", 32768), ("f64", 8192), ("f16", 16384), ("i8", 16384), ("i8", 16383)]:
        source = generate("transpose", rows=side, cols=side, type=element)
        yield f"swz compile, {element} {side}x{side}", source, "swz", "compile"
    for example in EXAMPLES:
        yield f"swz-auto-swizzle, {example.name}", example.plain, "swz-opt", "--swz-auto-swizzle"
    for path in sorted(ROOT.glob("benchmarks/kernels/*_padded.mlir")):
        plain = path.with_stem(path.stem.removesuffix("_padded"))
        yield f"swz-auto-swizzle, {plain.stem}", plain.read_text(), "swz-opt", "--swz-auto-swizzle"
    matmul = generate("matmul", m=4096, n=4096, k=4096)
    yield "swz conflicts, 4096 matmul", matmul, "swz", "conflicts"
    yield "swz conflicts, the PTX of that", swz("compile", "-", stdin=matmul), "swz", "conflicts"
    for count in (10_000, 100_000):
        yield f"swz-lower, {count:,} accesses", many_accesses(count), "swz-opt", "--swz-lower"
    for size in (2, 20):
        for kind, write in [("many kernels", many_kernels), ("one kernel", one_long_kernel)]:
            yield f"swz conflicts, {size} MB of PTX, {kind}", write(size), "swz", "conflicts"


def main() -> None:
    rows = [[name, *"{:.2f} {:.0f}".format(*measure(*job)).split()] for name, *job in list_jobs()]
    print(table(["Job", "Seconds", "MB"], rows))
    rows = [time_permutations(name) for name in ("ttc", "use", "sweep")]
    print("\n" + table(["Permutations", "Median seconds", "Most"], rows))

    if not (shutil.which("nvcc") and shutil.which("nvdisasm")):
        print("\nSkipped the SASS comparison: it needs nvcc and nvdisasm.")
        return
    counts = [
        [
            example.name,
            *map(count_compiled, [example.plain, example.padded]),
            count_compiled(example.plain, "--auto-swizzle"),
        ]
        for example in EXAMPLES
    ]
    print("\n" + table(["SASS instructions", "plain", "padded", "auto"], counts))
    ours, theirs = count_compiled(generate("transpose", rows=8192, cols=8192, variant="swizzled")), count_by_hand()
    print(f"\nSASS instructions in the swizzled 32x32 transpose: swz {ours}, CUDA C++ {theirs} ({ours / theirs:.2f})")


if __name__ == "__main__":
    main()
