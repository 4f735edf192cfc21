#!/usr/bin/env python3
"""Times kernels that use swz.copy beside tuned Triton and hand-written loops, and checks every result."""

import argparse
import functools
import itertools
import multiprocessing
import statistics
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import baselines
import gpu
import peers
import torch
from cases import BYTES, Case
from copy_transposes import through_tma, two_copies
from markdown_table import table
from swz_tools import ROOT, count_conflicts

# The side of each type's aligned matrix. The odd matrix has one row less and one column more.
SIDES = {"i8": 16384, "f16": 16384, "f32": 8192, "f64": 8192}
# The rows and columns of a tile, and the threads of a block.
Tiling = tuple[int, int, int]
TILINGS: dict[str, list[Tiling]] = {
    "i8": [(64, 128, 256), (128, 128, 256), (128, 256, 512), (128, 256, 1024), (256, 256, 512), (256, 256, 1024)],
    "f16": [(128, 64, 256), (256, 32, 256), (128, 128, 256), (128, 128, 512), (128, 128, 1024), (256, 128, 512)],
    "f32": [(64, 64, 256), (64, 64, 512), (128, 32, 256), (128, 32, 512), (128, 64, 1024), (256, 32, 1024)],
    "f64": [(32, 32, 256), (64, 32, 512), (128, 32, 256), (128, 32, 512), (64, 64, 256), (64, 64, 512)],
}
PADDING_BYTES = 4096


def race_transposes(actions: dict[str, gpu.Action], source: torch.Tensor, target: torch.Tensor) -> dict[str, float]:
    """Each action's share of the speed of a copy."""
    for name, action in actions.items():
        target.fill_(-1)
        action()
        if not torch.equal(target, source.T):
            raise SystemExit(f"{name} is wrong on {source.dtype} {tuple(source.shape)}")
    times = gpu.race({"copy": lambda: target.view(-1).copy_(source.view(-1)), **actions})
    return {name: times["copy"] / times[name] for name in actions}


def measure_transpose(case: Case, kernels: dict[Tiling, baselines.Code]) -> list[object]:
    source, target = make_matrices(case)
    tilings = {f"{h}x{w}, {n}": functools.partial(code, source, target) for (h, w, n), code in kernels.items()}
    shares = race_transposes(dict(tilings), source, target)
    best = max(shares, key=shares.__getitem__)
    triton = peers.peers(case, source, target, gpu.race)["Triton"]
    shares = race_transposes({"Triton": triton, "swz": tilings[best]}, source, target)
    return [case, f"{shares['Triton']:.3f}", f"{shares['swz']:.3f}", best, f"{shares['swz'] / shares['Triton']:.3f}"]


def make_matrices(case: Case) -> tuple[torch.Tensor, torch.Tensor]:
    source = torch.randint(1, 100, case.shape, dtype=torch.int8, device="cuda").to(gpu.TORCH_TYPES[case.type])
    if source.is_floating_point():
        source.normal_()
    return source, source.new_empty(case.cols, case.rows)


def compare_transposes() -> str:
    cases = [Case(element, side - odd, side + odd) for odd in (0, 1) for element, side in SIDES.items()]

    def build(case: Case, tiling: Tiling) -> baselines.Code:
        return baselines.assemble(two_copies(case.type, (case.rows, case.cols), tiling[:2], tiling[2]), 0)

    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as processes:
        tritons = [processes.submit(peers.compile_triton, case, each) for case in cases for each in peers.configs(case)]
        with ThreadPoolExecutor() as threads:
            built = {case: {each: threads.submit(build, case, each) for each in TILINGS[case.type]} for case in cases}
        for triton in tritons:
            triton.result()
    rows = [measure_transpose(case, {each: job.result() for each, job in built[case].items()}) for case in cases]
    return table(["Input", "Triton", "swz.copy", "Best tile, threads", "swz.copy / Triton"], rows)


def build_forms(name: str) -> dict[str, baselines.Code]:
    """The kernel of benchmarks/copy_kernels, and all its hand-written forms in benchmarks/kernels."""
    paths = [ROOT / f"benchmarks/kernels/{name}{suffix}.mlir" for suffix in ("", "_padded", "_hand", "_remap")]
    forms = {path.stem: baselines.assemble(path.read_text()) for path in paths if path.exists()}
    copying = (ROOT / f"benchmarks/copy_kernels/{name}.mlir").read_text()
    return {**forms, "swz.copy": baselines.assemble(copying, PADDING_BYTES)}


def compare_kernels() -> str:
    names = sorted(path.stem for path in ROOT.glob("benchmarks/copy_kernels/*.mlir"))
    with ThreadPoolExecutor() as threads:
        built = list(threads.map(build_forms, names))
    rows, ratios = [], []
    for name, forms in zip(names, built, strict=True):
        times = {form: time for form, time in baselines.race(baselines.Kernel(name, "", None), forms).items() if time}
        if wrong := forms.keys() - times.keys():
            raise SystemExit(f"the results of {name} change in {', '.join(wrong)}")
        own = times.pop("swz.copy")
        best = min(times, key=times.__getitem__)
        ratios.append(times[best] / own)
        rows.append([name, f"{times[name]:.4f}", best, f"{times[best]:.4f}", f"{own:.4f}", f"{ratios[-1]:.3f}"])
    mean = ["Geometric mean", "", "", "", "", f"{statistics.geometric_mean(ratios):.3f}"]
    return table(["Kernel", "Plain, ms", "Best by hand", "ms", "swz.copy, ms", "Speed-up"], [*rows, mean])


def build_tma_reader(element: str, mode: int, uses_copy: bool) -> tuple[baselines.Code, int]:
    """The kernel, and the excess wavefronts of a block in its PTX."""
    code = baselines.assemble(through_tma(element, SIDES[element], mode, uses_copy))
    count = count_conflicts(code.ptx, f"--block={code.manifest['kernels'][0]['block'][0]}")
    return code, count["wavefronts"] - count["ideal"]


def compare_tma_readers() -> str:
    tiles = list(itertools.product(BYTES, (128, 64, 32)))
    with ThreadPoolExecutor() as threads:
        built = [[threads.submit(build_tma_reader, *tile, uses_copy) for uses_copy in (False, True)] for tile in tiles]
    rows = []
    for (element, mode), jobs in zip(tiles, built, strict=True):
        (loop, loop_excess), (copy, copy_excess) = (job.result() for job in jobs)
        arrays = make_matrices(Case(element, SIDES[element], SIDES[element]))
        actions = {"loop": functools.partial(loop, *arrays), "swz.copy": functools.partial(copy, *arrays)}
        shares = race_transposes(dict(actions), *arrays)
        rows.append([element, f"{mode}B", loop_excess, copy_excess, *(f"{share:.3f}" for share in shares.values())])
    header = ["Type", "Mode", "Excess wavefronts, loop", "swz.copy", "Share of a copy, loop", "swz.copy"]
    return table(header, rows)


TABLES = {"transposes": compare_transposes, "kernels": compare_kernels, "tma": compare_tma_readers}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=TABLES, help="print just this table")
    only = parser.parse_args().only
    print(torch.cuda.get_device_name())
    for name in [only] if only else TABLES:
        print("\n" + TABLES[name](), flush=True)


if __name__ == "__main__":
    main()
