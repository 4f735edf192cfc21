"""Processes that compile contenders in parallel, and then time them in turn."""

import multiprocessing
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

import torch

Case = TypeVar("Case")
Result = TypeVar("Result")

# Each has a CUDA context and a few arrays, so the GPU's memory limits their number.
COUNT = min(os.cpu_count() or 1, 16)
CONTEXT = multiprocessing.get_context("fork")
PREPARED, TURN = CONTEXT.Barrier(COUNT), CONTEXT.Lock()


def start() -> ProcessPoolExecutor:
    """The calling process must not have started CUDA, since the others are forked from it."""
    return ProcessPoolExecutor(COUNT, CONTEXT)


def run_share(prepare: Callable[[Case], Callable[[], Result]], cases: Sequence[Case]) -> list[Result]:
    try:
        measurements = [prepare(case) for case in cases]
    finally:
        PREPARED.wait()
    with TURN:
        results = [measure() for measure in measurements]
        torch.cuda.empty_cache()
    return results


def measure(
    processes: ProcessPoolExecutor, prepare: Callable[[Case], Callable[[], Result]], cases: Sequence[Case]
) -> list[Result]:
    """`prepare` compiles one case's contenders, and returns a function that times them. While that runs, all other
    processes wait."""
    shares = list(processes.map(run_share, [prepare] * COUNT, [cases[first::COUNT] for first in range(COUNT)]))
    return [shares[index % COUNT][index // COUNT] for index in range(len(cases))]
