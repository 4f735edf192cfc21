#!/usr/bin/env python3
"""Times the planner's best plans for each permutation, to hold its cost against. Prints a line of JSON for each plan."""

import argparse
import functools
import json
from concurrent.futures import ThreadPoolExecutor

import gpu
import swz
import swz_tools
from permutation_cases import SETS, Permutation, list_cases
from permutation_peers import bind, make_input


def list_plans(case: Permutation, count: int) -> dict[str, swz.Kernel]:
    problem = [f"--{name}={value}" for name, value in case.get_flags().items()]
    plans = swz_tools.swz("tune", "permute", *problem, "--list", f"--plans={count}").splitlines()
    return {flags: swz.compile(swz_tools.swz("gen", "permute", *problem, *flags.split())) for flags in plans}


def measure(case: Permutation, plans: dict[str, swz.Kernel]) -> None:
    times = gpu.race_in_graphs(bind(case, plans, make_input(case))[0], rounds=3, launches=10)
    for flags in plans:
        result = {"name": case.name, **case.get_flags(), "flags": flags, "ms": times[flags], "copy": times["copy"]}
        print(json.dumps(result), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--seed", type=int, default=0, help="for the sweep")
    parser.add_argument("--plans", type=int, default=8, help="how many for each case")
    arguments = parser.parse_args()
    cases = [case for name in arguments.sets for case in list_cases(name, arguments.seed)]
    with ThreadPoolExecutor() as threads:
        built = list(threads.map(functools.partial(list_plans, count=arguments.plans), cases))
    for case, plans in zip(cases, built, strict=True):
        measure(case, plans)


if __name__ == "__main__":
    main()
