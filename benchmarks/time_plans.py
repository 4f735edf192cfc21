#!/usr/bin/env python3
"""Times plans for permutations, as data for fit_plan_cost.py, and checks every result. Prints a line of JSON for each input.

An input's first plan is the planner's choice. The others are among the best under weights that are changed at random,
so they differ in what the weights decide. Other processes compile while this one times.
"""

import argparse
import functools
import json
import multiprocessing
import os
import random
import re
import time
from concurrent.futures import ProcessPoolExecutor, as_completed
from typing import NamedTuple

import gpu
import plan_weights
import swz_tools
import torch
from permutation_cases import SETS, Permutation, list_cases
from permutation_peers import bind, make_input
from swz import _core, _programs

PLANS_OF_DRAW = 2


class Trial(NamedTuple):
    case: Permutation
    flags: dict[str, str]
    is_cached: bool


def draw_weights(rng: random.Random, column: int) -> str:
    spread = rng.choice([0.3, 0.7, 1.2])
    drawn = {
        name: weights[column] + rng.gauss(0, 0.03 * spread)
        if limit == "Factor"
        else weights[column] * rng.lognormvariate(0, spread)
        for limit, name, weights in plan_weights.read_terms()
    }
    return ",".join(f"{name}={weight:.3g}" for name, weight in drawn.items())


def compile_plans(trial: Trial, table: str, arch: str, draws: int) -> dict[str, _programs.Code]:
    rng, problem = random.Random(), plan_weights.write_flags(trial.flags)
    listing = functools.partial(swz_tools.swz, "tune", "permute", *problem, f"--gpu={table}", "--list")
    plans = listing("--plans=1").splitlines()
    for _ in range(draws):
        weights = draw_weights(rng, 2 * plan_weights.GPUS.index(table) + trial.is_cached)
        best, *others = listing("--plans=5", f"--weights={weights}").splitlines()
        plans += [best, *rng.sample(others, min(PLANS_OF_DRAW - 1, len(others)))]
    sources = {plan: _core.generate("permute", problem + plan.split()) for plan in plans}
    return {
        plan: _programs.build(_programs.Source(text, "<plan>"), _programs.Options(), arch, is_cubin=True)
        for plan, text in sources.items()
    }


class Cubin:
    """A kernel that ptxas has assembled already. The driver's own compiler would hold up the timing."""

    def __init__(self, code: _programs.Code) -> None:
        self.loaded = _core.load(_programs.open_gpu(0), code.binary, code.manifest, "permute")
        self.parameters = json.loads(code.manifest)["kernels"][0]["arguments"]

    def __call__(self, *arrays: torch.Tensor) -> None:
        values, rest = [], iter(arrays)
        for parameter in self.parameters:
            if parameter["kind"] == "buffer":
                values.append((array := next(rest)).data_ptr())
            else:
                values.append(array.shape[parameter["dim"]])
        self.loaded.enqueue(values, _programs.Launch(), torch.cuda.current_stream().cuda_stream)


def measure(trial: Trial, codes: dict[str, _programs.Code]) -> dict[str, object]:
    actions, _ = bind(trial.case, {plan: Cubin(code) for plan, code in codes.items()}, make_input(trial.case))
    times = gpu.race_in_graphs(actions, rounds=5) if trial.is_cached else gpu.race(actions, rounds=3, launches=4)
    microseconds = {re.sub(r"--[\w-]+=", "", plan): float(f"{1000 * ms:.4g}") for plan, ms in times.items()}
    return {"flags": trial.flags, "shape": trial.case.shape, "copy": microseconds.pop("copy"), "plans": microseconds}


def list_trials(sets: list[str], seeds: list[int]) -> list[Trial]:
    """In a random order. One in three of the shapes that can be dynamic is."""
    trials = []
    for case in dict.fromkeys(case for name in sets for seed in seeds for case in list_cases(name, seed)):
        is_cached = case.count_traffic() <= torch.cuda.get_device_properties().L2_cache_size * 2 // 3
        is_dynamic = not is_cached and (case.name.endswith("keys") or random.random() < 1 / 3)
        trials.append(Trial(case, case.get_flags(is_dynamic), is_cached))
    return random.sample(trials, len(trials))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument(
        "--seeds", nargs="+", type=int, default=[0], help="for the random sets; leave out 2, which judges"
    )
    parser.add_argument("--draws", type=int, default=5, help="how many sets of weights to try on each input")
    parser.add_argument("--seconds", type=float, default=3600, help="when to stop")
    arguments = parser.parse_args()
    deadline = time.monotonic() + arguments.seconds
    os.environ["SWZ_CACHE_BYTES"] = "0"
    with ProcessPoolExecutor(None, multiprocessing.get_context("fork"), functools.partial(os.nice, 10)) as processes:
        # The processes have to fork before CUDA starts.
        processes.submit(int).result()
        table = next(name for name in plan_weights.GPUS if name in torch.cuda.get_device_name())
        jobs = {
            processes.submit(compile_plans, trial, table, gpu.arch(), arguments.draws): trial
            for trial in list_trials(arguments.sets, arguments.seeds)
        }
        for job in as_completed(jobs):
            print(json.dumps({"gpu": table, **measure(jobs[job], job.result())}, separators=(",", ":")), flush=True)
            if time.monotonic() > deadline:
                break
        processes.shutdown(cancel_futures=True)


if __name__ == "__main__":
    main()
