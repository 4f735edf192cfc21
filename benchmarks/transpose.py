#!/usr/bin/env python3
"""Times generated transposes beside a device copy, PyTorch, cuBLAS and tuned Triton, and checks every result."""

import argparse
import functools
import random
import statistics
from collections.abc import Callable
from pathlib import Path

import gpu
import peers
import swz
import torch
import workers
from cases import BYTES, NAMED, SMALL, Case, sweep
from markdown_table import table
from swz_tools import ask_ptxas, generate

PEERS = ["PyTorch", "cuBLAS", "Triton"]
VARIANTS = ["naive", "conflicted", "padded", "swizzled", "tma", "tuned"]
Times = dict[str, float]


def build(case: Case, variant: str) -> swz.Kernel:
    kernel = swz.compile(generate("transpose", **case._asdict(), variant=variant, gpu=torch.cuda.get_device_name()))
    if " 0 bytes spill stores" not in ask_ptxas(kernel.ptx, gpu.arch()):
        print(f"{variant} spills registers on {case}", flush=True)
    kernel.load()
    return kernel


def prepare(case: Case) -> Callable[[], Times]:
    for config in peers.configs(case):
        peers.compile_triton(case, config)
    variants = VARIANTS if case == NAMED[0] else ["tuned"]
    has_tma = torch.cuda.get_device_capability()[0] >= 9
    return functools.partial(measure, case, {name: build(case, name) for name in variants if name != "tma" or has_tma})


def measure(case: Case, kernels: dict[str, swz.Kernel]) -> Times:
    source = torch.randint(1, 100, case.shape, dtype=torch.int8, device="cuda").to(gpu.TORCH_TYPES[case.type])
    if source.is_floating_point():
        source.normal_()
    expected = source.mT.contiguous()
    target = torch.empty_like(expected)
    race = gpu.race_in_graphs if case in SMALL else gpu.race
    actions = peers.peers(case, source, target, race)
    actions |= {name: functools.partial(kernel, source, target) for name, kernel in kernels.items()}
    for name, action in actions.items():
        target.fill_(-1)
        action()
        if not torch.equal(target, expected):
            raise SystemExit(f"{name} is wrong on {case}")
    return race({"copy": lambda: target.view(-1).copy_(source.view(-1)), **actions})


def best_peer(times: Times) -> float:
    return min(times[name] for name in PEERS if name in times)


def print_table(results: dict[Case, Times], is_small: bool = False) -> None:
    names, rows = [name for name in PEERS if name != "cuBLAS" or not is_small], []
    for case, times in results.items():
        shares = [f"{times['copy'] / times[name]:.3f}" if name in times else "" for name in [*names, "tuned"]]
        copy = f"{times['copy'] * (1000 if is_small else 1):#.3g}"
        rows.append([case, copy, *shares, f"{best_peer(times) / times['tuned']:.3f}"])
    heading = ["Input", "Copy, µs" if is_small else "Copy, ms", *names, "swz", "swz / best peer"]
    print(table(heading, rows), end="\n\n")


def plot(results: dict[Case, Times], path: Path) -> None:
    ranked = sorted(results.items(), key=lambda item: item[1]["copy"] / best_peer(item[1]))
    import matplotlib.pyplot as plt

    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(10, 5), layout="constrained")
    labels = [str(case) for case, _ in ranked]
    axes.plot(labels, [times["copy"] / times["tuned"] for _, times in ranked], "o", label="swz")
    axes.plot(
        labels, [times["copy"] / best_peer(times) for _, times in ranked], "x", label="best of PyTorch, cuBLAS, Triton"
    )
    axes.set(ylabel="share of a copy's speed", ylim=(0, 1.05), title=f"Transposes on an {torch.cuda.get_device_name()}")
    axes.tick_params(axis="x", labelrotation=90, labelsize=8)
    axes.grid(axis="y")
    axes.legend(loc="lower right")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="for the sweep of 40 shapes")
    parser.add_argument("--plot", type=Path, help="where to write the sweep as SVG")
    parser.add_argument("--small", action="store_true", help="time only small inputs, in CUDA graphs")
    parser.add_argument("--each", action="store_true", help="also print a row for each shape of the sweep")
    arguments = parser.parse_args()
    swept = sweep(arguments.seed)
    cases = SMALL if arguments.small else NAMED + swept
    with workers.start() as processes:
        jobs = [(case, config) for case in cases for config in peers.configs(case)]
        # In a random order, two processes seldom compile the same kernel of any shape at once.
        list(processes.map(peers.compile_triton, *zip(*random.sample(jobs, len(jobs)), strict=True)))
        measured = dict(zip(cases, workers.measure(processes, prepare, cases), strict=True))

    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}.")
    print("Shares of the speed of a copy. swz is always a generated kernel.\n")
    print_table({case: measured[case] for case in (SMALL if arguments.small else NAMED)}, arguments.small)
    if arguments.small:
        return
    results = {case: measured[case] for case in swept}
    if arguments.each:
        print_table(results)
    ratios = [best_peer(times) / times["tuned"] for times in results.values()]
    print(
        f"Sweep against the best peer: least {min(ratios):.3f}, geometric mean {statistics.geometric_mean(ratios):.3f}\n"
    )
    if arguments.plot:
        plot(results, arguments.plot)

    case, times = NAMED[0], measured[NAMED[0]]
    moved = 2e-6 * case.rows * case.cols * BYTES[case.type]
    rows = [
        [name, f"{times[name]:.3f}", f"{moved / times[name]:.0f}", f"{times['copy'] / times[name]:.3f}"]
        for name in VARIANTS
        if name in times
    ]
    print(table([str(case), "ms", "GB/s", "Share of a copy"], rows))


if __name__ == "__main__":
    main()
