#!/usr/bin/env python3
"""Times generated permutations beside a device copy, PyTorch, torch.compile and XLA, and checks every result.

It launches the kernels of `swz gen permute` itself, so swz's figures are never those of PyTorch's fallback.
"""

import argparse
import functools
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gpu
import permutation_peers as peers
import swz
import torch
import workers
from markdown_table import table
from permutation_cases import Permutation, list_cases
from swz_tools import generate

PEERS = ["PyTorch", "torch.compile", "XLA", "cuTENSOR"]
COLUMNS = [*PEERS, "best peer", "swz", "swz / best peer", "dynamic / static"]
TITLES = {"ttc": "of TTC", "use": "from real use", "sweep": "random", "bytes": "of bytes, one side short"}
SETS = [*TITLES, "lengths", "steps"]
Shares = dict[str, float]


def prepare(job: tuple[Permutation, bool]) -> Callable[[], Shares]:
    case, with_compilers = job
    static, dynamic = case.get_flags(), case.get_flags(is_dynamic=True)
    kernels = {}
    for name, flags in {"swz": static, **({"dynamic": dynamic} if dynamic != static else {})}.items():
        kernels[name] = swz.compile(generate("permute", gpu=torch.cuda.get_device_name(), **flags))
        kernels[name].load()
    inductor = peers.compile_inductor(case) if with_compilers else None
    xla = peers.compile_xla(case) if with_compilers and len(case.shape) <= peers.XLA_MAX_RANK else None
    return functools.partial(measure, case, kernels, inductor, xla)


def measure(case: Permutation, kernels: dict[str, swz.Kernel], inductor: Any, xla: Any) -> Shares:
    source = peers.make_input(case)
    actions, target = peers.bind(case, kernels, source)
    expected = target.clone()
    if inductor or case.step > 1:
        actions["PyTorch"] = functools.partial(target.copy_, source.permute(case.perm))
    if inductor:
        actions["torch.compile"] = functools.partial(inductor, source)
        if not torch.equal(inductor(source), expected):
            raise SystemExit(f"torch.compile is wrong on {case.name}")
    times = gpu.race(actions, launches=10)
    if xla:
        times["XLA"] = peers.time_xla(case, xla, source, expected)
    shares = {name: times["copy"] / time for name, time in times.items()}
    if "dynamic" in shares:
        shares["dynamic / static"] = shares["dynamic"] / shares["swz"]
    if inductor and case.cutensor and "H100" in torch.cuda.get_device_name():
        shares["cuTENSOR"] = case.cutensor
    if found := [shares[name] for name in PEERS if name in shares]:
        shares["best peer"] = max(found)
        shares["swz / best peer"] = shares["swz"] / max(found)
    return shares | {"µs": 1000 * times["swz"]}


def summarize(results: list[Shares], summary: Callable[[list[float]], float]) -> list[str]:
    columns = ([own[name] for own in results if name in own] for name in COLUMNS)
    return [f"{summary(values):.3f}" if values else "" for values in columns]


def print_tables(sets: dict[str, list[Permutation]], results: dict[Permutation, Shares], each: bool) -> None:
    rows = []
    for name in filter(sets.get, TITLES):
        shares = [results[case] for case in sets[name]]
        rows += [[case.name, *summarize([results[case]], min)] for case in sets[name] if each]
        rows.append([f"{len(shares)} {TITLES[name]}", *summarize(shares, statistics.geometric_mean)])
        rows.append(["... the lowest", *summarize(shares, min)])
    if rows:
        print(table(["Cases", *COLUMNS], rows), end="\n\n")
    if cases := sets.get("lengths"):
        ratios = [f"{results[case]['dynamic / static']:.3f}" for case in cases]
        print(table(["Length", *(str(case.shape[1]) for case in cases)], [["dynamic / static", *ratios]]), end="\n\n")
    if cases := sets.get("steps"):
        rows = [[case.name, f"{results[case]['µs']:.1f}", f"{results[case]['swz / best peer']:.2f}"] for case in cases]
        print(table(["Slice and permutation", "swz, µs", "swz / PyTorch"], rows))


def plot(results: dict[Permutation, Shares], path: Path) -> None:
    ranked = sorted((item for item in results.items() if "best peer" in item[1]), key=lambda item: item[1]["best peer"])
    import matplotlib.pyplot as plt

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
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--seed", type=int, default=2, help="for sweep and bytes; the cost was not fitted on seed 2")
    parser.add_argument(
        "--no-peers", action="store_true", help="leave out the peers of ttc and use, which compile slowly"
    )
    parser.add_argument("--each", action="store_true", help="also print a row for each case")
    parser.add_argument("--plot", type=Path, help="where to write the results of ttc and use as SVG")
    arguments = parser.parse_args()
    sets = {name: list_cases(name, 0 if name == "steps" else arguments.seed) for name in arguments.sets}
    jobs = [(case, name in ("ttc", "use") and not arguments.no_peers) for name in sets for case in sets[name]]
    with workers.start() as processes:
        results = dict(zip((case for case, _ in jobs), workers.measure(processes, prepare, jobs), strict=True))
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, seed {arguments.seed}.")
    print("Shares of the speed of a copy. swz is always a generated kernel.\n")
    print_tables(sets, results, arguments.each)
    if arguments.plot:
        plot({case: shares for case, shares in results.items() if case.step == 1}, arguments.plot)


if __name__ == "__main__":
    main()
