#!/usr/bin/env python3
"""Whole networks with swz.permute in place of x.permute(dims).contiguous(), beside the same networks without it.

Each case has a process of its own. All of them warm up and compile at once, and then they are timed one at a time.
Compiled networks are shallow, since each layer takes torch.compile seconds.
"""

import argparse
import functools
import gc
import itertools
import math
import multiprocessing
import os
import re
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import gpu  # noqa: F401
import swz
import torch
from markdown_table import table
from model_zoo import NETWORKS

FORK = multiprocessing.get_context("fork")
# The processes inherit these. The list gets a barrier once the cases are known.
GPU_LOCK, ALL_READY = FORK.Lock(), list[Any]()
MODES = ("eager", "compiled")
MIN_ROUNDS, WANTED_ERROR = 5, 0.002
Step = Callable[[], torch.Tensor]


class Case(NamedTuple):
    network: str
    task: str
    batch: int


class Race(NamedTuple):
    plain: Step
    own: Step
    # Of one step of the eager network.
    calls: int


def permute_in_pytorch(x: torch.Tensor, dims: tuple[int, ...], copy: bool = True) -> torch.Tensor:
    return x.permute(*dims).contiguous()


def prepare(case: Case, mode: str) -> Race:
    network, is_training = NETWORKS[case.network], case.task == "training"
    torch.manual_seed(0)
    with torch.device("cuda"):
        model = network.make(mode == "compiled").bfloat16().train(is_training)
        x = torch.randn(case.batch, *network.shape, dtype=torch.bfloat16)
    calls = itertools.count()

    def step(forward: Callable[[torch.Tensor], torch.Tensor]) -> torch.Tensor:
        with torch.set_grad_enabled(is_training):
            result = forward(x)
            if is_training:
                torch.autograd.grad(result.square().mean(), parameters)
        return result.detach()

    def count_and_wait(x: torch.Tensor, dims: tuple[int, ...], copy: bool = True) -> torch.Tensor:
        next(calls)
        return swz.permute(x, dims, copy=copy, kernel="wait")

    parameters = list(model.parameters())
    step(lambda x: model(x, count_and_wait))
    wrap = torch.compile(fullgraph=True, dynamic=False) if mode == "compiled" else lambda function: function
    plain = functools.partial(step, wrap(lambda x: model(x, permute_in_pytorch)))
    own = functools.partial(step, wrap(lambda x: model(x, swz.permute)))
    # torch.compile picks each reduction's kernel by timing it, so two compilations of one graph can round differently.
    expected, tolerance = plain().float(), 0.02 * (mode == "compiled")
    if not (own() - expected).norm() <= tolerance * expected.norm():
        raise RuntimeError(f"the results differ for {case}, {mode}")
    torch.cuda.empty_cache()
    return Race(plain, own, next(calls))


def time_step(step: Step) -> float:
    start = time.perf_counter()
    step()
    torch.cuda.synchronize()
    return time.perf_counter() - start


def estimate_error(samples: list[float]) -> float:
    """The standard error of the median. Between its quartiles, a normal distribution has 1.35 deviations."""
    low, _, high = statistics.quantiles(samples)
    return 1.25 * (high - low) / 1.35 / math.sqrt(len(samples))


def measure(race: Race, seconds: float) -> list[str]:
    """The speed is the median over rounds of four steps, whose order cancels a drift."""
    before = swz.count_permute_launches()
    time_step(race.own)
    launches = swz.count_permute_launches() - before
    time_step(race.plain)
    milliseconds, speeds, end = list[float](), list[float](), time.perf_counter() + seconds
    while len(speeds) < MIN_ROUNDS or (estimate_error(speeds) > WANTED_ERROR and time.perf_counter() < end):
        first, second, third, fourth = map(time_step, (race.plain, race.own, race.own, race.plain))
        milliseconds.append(500 * (first + fourth))
        speeds.append((first + fourth) / (second + third))
    torch.cuda.empty_cache()
    speed = f"{statistics.median(speeds):.3f} ± {estimate_error(speeds):.3f}"
    return [f"{statistics.median(milliseconds):.2f}", speed, f"{launches} of {race.calls}"]


def run(case: Case, modes: list[str], seconds: float) -> list[str]:
    try:
        races = {mode: prepare(case, mode) for mode in modes}
        gc.collect()
        gc.freeze()
    finally:
        ALL_READY[0].wait()
    with GPU_LOCK:
        return [cell for race in races.values() for cell in measure(race, seconds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="a regular expression, such as 'Mixer inference 128'")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES)
    parser.add_argument("--seconds", type=float, default=3.0, help="the most to time one case in one mode")
    arguments = parser.parse_args()
    cases = [
        Case(name, task, batch)
        for name, network in NETWORKS.items()
        for task, batch in itertools.product(("inference", "training"), network.batches)
        if re.search(arguments.filter, f"{name} {task} {batch}")
    ]
    if not cases:
        parser.error("the filter matches no case")
    ALL_READY.append(FORK.Barrier(len(cases)))
    os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
    # This process has not started CUDA, so it can fork, and the cases need not import PyTorch again.
    with ProcessPoolExecutor(len(cases), FORK) as processes:
        results = list(processes.map(functools.partial(run, modes=arguments.modes, seconds=arguments.seconds), cases))
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}. Speeds are over plain PyTorch's.\n")
    columns = [title for mode in arguments.modes for title in (f"PyTorch {mode}, ms", "Speed", "swz kernels")]
    rows = [[*case, *cells] for case, cells in zip(cases, results, strict=True)]
    print(table(["Network", "Task", "Batch", *columns], rows))


if __name__ == "__main__":
    main()
