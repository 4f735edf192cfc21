#!/usr/bin/env python3
"""Times generated permutations beside a device copy, PyTorch, torch.compile and XLA, and checks every result."""

import argparse
import functools
import multiprocessing
import statistics
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import gpu
import matplotlib.pyplot as plt
import permutation_peers as peers
import swz
import torch
from markdown_table import table
from permutation_cases import Permutation, list_cases
from swz_tools import generate

PEERS = ["PyTorch", "torch.compile", "XLA", "cuTENSOR"]
SETS_WITH_PEERS = ["ttc", "use"]
OWN = ["swz", "swz, outer extents open"]
Shares = dict[str, float]


def build(case: Permutation) -> dict[str, swz.Kernel]:
    kernels: dict[str, swz.Kernel] = {}
    for name, flags in zip(OWN, (case.get_flags(), case.get_flags(is_dynamic=True)), strict=True):
        if not kernels or "?" in flags["shape"]:
            kernels[name] = swz.compile(generate("permute", **flags))
            kernels[name].load()
    return kernels


def measure(case: Permutation, kernels: dict[str, swz.Kernel], with_peers: bool) -> Shares:
    source = peers.make_input(case)
    actions, target = peers.bind(case, kernels, source)
    expected = target.clone()
    if with_peers:
        actions["PyTorch"] = functools.partial(target.copy_, source.permute(case.perm))
        actions["torch.compile"] = functools.partial(compiled := peers.compile_inductor(case), source)
        if not torch.equal(compiled(source), expected):
            raise SystemExit(f"torch.compile is wrong on {case.name}")
    times = gpu.race(actions, launches=10)
    if with_peers and len(case.shape) <= peers.XLA_MAX_RANK:
        times["XLA"] = peers.time_xla(case, source, expected)
    shares = {name: times["copy"] / time for name, time in times.items()}
    if OWN[1] in shares:
        shares["dynamic / static"] = shares[OWN[1]] / shares["swz"]
    if case.cutensor and "H100" in torch.cuda.get_device_name():
        shares["cuTENSOR"] = case.cutensor
    if found := [shares[name] for name in PEERS if name in shares]:
        shares["best peer"] = max(found)
        shares["swz / best peer"] = shares["swz"] / max(found)
    return shares


def print_table(results: dict[Permutation, Shares]) -> None:
    names = [*PEERS, "best peer", "swz", "swz / best peer", "dynamic / static"]
    columns = {name: [own[name] for own in results.values() if name in own] for name in names}
    columns = {name: values for name, values in columns.items() if values}
    rows = [
        [case.name, *(f"{own[name]:.3f}" if name in own else "" for name in columns)] for case, own in results.items()
    ]
    for title, summary in (("Geometric mean", statistics.geometric_mean), ("Least", min)):
        rows.append([title, *(f"{summary(values):.3f}" for values in columns.values())])
    print(table(["Input", *columns], rows), end="\n\n", flush=True)


def plot(results: dict[Permutation, Shares], path: Path) -> None:
    ranked = sorted((item for item in results.items() if "best peer" in item[1]), key=lambda item: item[1]["best peer"])
    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(12, 5), layout="constrained")
    for name, marker in (("swz", "o"), ("best peer", "x")):
        axes.plot([case.name for case, _ in ranked], [shares[name] for _, shares in ranked], marker, label=name)
    axes.set(
        ylabel="share of a copy's speed", ylim=(0, 1.05), title=f"Permutations on an {torch.cuda.get_device_name()}"
    )
    axes.tick_params(axis="x", labelrotation=90, labelsize=7)
    axes.grid(axis="y")
    axes.legend(loc="lower right")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    sets = [*SETS_WITH_PEERS, "sweep", "lengths"]
    parser.add_argument("--sets", nargs="+", choices=sets, default=sets)
    parser.add_argument("--seed", type=int, default=0, help="for the sweep, which is timed beside only a copy")
    parser.add_argument("--no-peers", action="store_true", help="leave out the peers, whose compilers take minutes")
    parser.add_argument("--plot", type=Path, help="where to write the results as SVG")
    arguments = parser.parse_args()
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}. Shares of the speed of a copy.\n")
    everything: dict[Permutation, Shares] = {}
    for name in arguments.sets:
        cases, with_peers = list_cases(name, arguments.seed), name in SETS_WITH_PEERS and not arguments.no_peers
        if with_peers:
            with ProcessPoolExecutor(12, multiprocessing.get_context("spawn")) as processes:
                list(processes.map(peers.warm_inductor, cases))
        with ThreadPoolExecutor() as threads:
            built = list(threads.map(build, cases))
        print_table(results := {case: measure(case, own, with_peers) for case, own in zip(cases, built, strict=True)})
        everything |= results
    if arguments.plot:
        plot(everything, arguments.plot)


if __name__ == "__main__":
    main()
