#!/usr/bin/env python3
"""Fits the weights of the permutation planner's cost to the timings of time_plans.py. Needs SciPy and swz, but no GPU.

It asks swz for the counts of each plan, so a count can be changed or added without timing anything again. It prints how
the cost does on inputs that it was not fitted on, and writes lib/Kernels/Permute/Weights.inc.
"""

import argparse
import json
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "integration/harness"))

from markdown_table import table
from plan_weights import BANDWIDTHS, GPUS, PLAN_FLAGS, Term, read_terms, write_flags, write_terms
from swz_tools import swz

OVERLAPPING = ["Memory", "Issue", "Shared", "Latency", "Dispatch"]
FOLDS = 5
# Where memory is the limit, timings say little about the other limits. So these weights are held above the time that
# the hardware needs: a multiprocessor issues four instructions and one wavefront in a cycle.
CYCLE = 1 / 1980
FLOORS = {"instructions": CYCLE / 4, "wavefronts": CYCLE, "conflicts": CYCLE, "launch": 1}
# The loss is the time lost by a choice among an input's plans, in which near ties count alike. To that it adds the
# errors of the plans' relative times and of the input's time, and penalties for large weights and for those that differ
# between GPUs. Errors beyond SMALL_ERROR count only linearly.
TIE, SMALL_ERROR = 0.01, 0.02
RELATIVE, ABSOLUTE, LARGE, DIFFERENT = 1.0, 0.05, 3e-3, 3e-2
# A term is needless if the loss grows by less than this without it. There are fewer timings of cached arrays.
NEEDLESS, NEEDLESS_IF_CACHED = 5e-5, 4e-4

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def read_entries(path: Path) -> list[dict[str, Any]]:
    """One for each input and GPU. The times of a later run are scaled such that its copy takes the same time."""
    entries: dict[str, dict[str, Any]] = {}
    for entry in map(json.loads, path.read_text().splitlines()):
        first = entries.setdefault(str([entry[key] for key in ("gpu", "flags", "shape")]), entry)
        for plan, time in list(entry["plans"].items()):
            first["plans"].setdefault(plan, time * first["copy"] / entry["copy"])
    return [entry for entry in entries.values() if len(entry["plans"]) > 1]


def add_counts(entry: dict[str, Any]) -> dict[str, Any]:
    plans = [" ".join(write_flags(dict(zip(PLAN_FLAGS, plan.split(), strict=True)))) for plan in entry["plans"]]
    printed = swz("tune", "permute", *write_flags(entry["flags"]), "--counts=-", stdin="\n".join(plans))
    found = [json.loads(line) for line in printed.splitlines()]
    return entry | {"cached": found[0]["cached"], "counts": [plan["counts"] for plan in found]}


class Timings:
    """One row for each plan. `norm` is that of Cost.h. Weights have a row for each GPU, in the units of `scales`."""

    def __init__(self, entries: list[dict[str, Any]], terms: list[Term], norm: int) -> None:
        self.norm, self.limits = norm, np.array([term.limit for term in terms])
        self.input = np.repeat(np.arange(len(entries)), [len(entry["plans"]) for entry in entries])
        self.starts = np.flatnonzero(np.diff(self.input, prepend=-1))
        self.gpu = np.array([GPUS.index(entry["gpu"]) for entry in entries])
        # Every timing of a shape is in the same fold, whatever its GPU and whichever of its extents are dynamic.
        self.fold = np.array([zlib.crc32(str(entry["shape"]).encode()) % FOLDS for entry in entries])
        self.is_static = np.array(["?" not in entry["flags"]["shape"] for entry in entries])
        self.log_time = np.log([time for entry in entries for time in entry["plans"].values()])
        self.lost = self.log_time - self.find_least(self.log_time)
        counts = np.array([[plan[term.name] for term in terms] for entry in entries for plan in entry["counts"]])
        # With a weight of 1, a count explains about as much time as a plan takes. The counts of a dynamic shape are for
        # another size than was timed, so there the first count, which is the bytes, stands in for the time.
        relative = counts / np.where(self.is_static[self.input], np.exp(self.log_time), counts[:, 0] / 3)[:, None]
        scales = np.where(self.limits == "Factor", 1, 1 / np.sqrt((relative**2).mean(0) + 1e-30))
        self.floors = np.where(
            self.limits == "Factor", -1, [FLOORS.get(term.name, 0) * (norm > 1) for term in terms] / scales
        )
        # In these units, the weights of GPUs that differ only in their DRAM are the same.
        in_dram = (self.limits == "Memory") & (norm > 1)
        self.scales = np.array([scales * np.where(in_dram, BANDWIDTHS[0] / own, 1) for own in BANDWIDTHS])
        self.counts = counts * self.scales[self.gpu[self.input]]

    def add_up(self, values: Floats) -> Floats:
        """For each plan, the sum over the plans of its input."""
        return np.array(np.add.reduceat(values, self.starts)[self.input])

    def find_least(self, values: Floats) -> Floats:
        return np.array(np.minimum.reduceat(values, self.starts)[self.input])

    def predict(self, weights: Floats) -> tuple[Floats, Floats]:
        """The logarithm of `CostModel::estimate` for each plan, and its derivative by each weight."""
        names = [*OVERLAPPING, "Serial", "Factor"]
        members = (self.limits[:, None] == names).astype(float)
        times = (self.counts * weights[self.gpu[self.input]]) @ members
        limits, serial, factor = times[:, :-2] + 1e-9, times[:, -2], times[:, -1]
        norm = np.linalg.norm(limits, ord=self.norm, axis=1)
        total = serial + norm
        slopes = np.column_stack([(limits / norm[:, None]) ** (self.norm - 1), np.ones_like(total), total])
        return np.log(total) + factor, self.counts * ((slopes / total[:, None]) @ members.T)

    def find_loss(self, flat: Floats, inputs: Mask) -> tuple[float, Floats]:
        weights = flat.reshape(len(GPUS), -1)
        predicted, slopes = self.predict(weights)
        # An input counts by its number of plans. Those of the benchmarks have the most.
        share = self.add_up(inputs[self.input] / inputs[self.input].sum())
        odds = np.exp((self.find_least(predicted) - predicted) / TIE)
        chance = odds / self.add_up(odds)
        loss = share @ (chance * self.lost)
        gradient = -share * chance * (self.lost - self.add_up(chance * self.lost)) / TIE

        # Slow plans count less.
        care = 1 / (1 + 5 * self.lost)
        care /= self.add_up(care)
        mean = self.add_up(care * (predicted - self.log_time))
        errors = predicted - self.log_time - mean
        pull = errors / np.hypot(errors, SMALL_ERROR)
        loss += RELATIVE * share @ (care * np.hypot(errors, SMALL_ERROR))
        gradient += RELATIVE * share * care * (pull - self.add_up(care * pull))
        care *= ABSOLUTE * share * self.is_static[self.input]
        loss += care @ np.hypot(mean, SMALL_ERROR)
        gradient += care * mean / np.hypot(mean, SMALL_ERROR)

        spread = weights - weights.mean(0)
        loss += LARGE * (weights**2).sum() + DIFFERENT * (spread**2).sum()
        by_gpu = (self.gpu[self.input] == np.arange(len(GPUS))[:, None]) * gradient
        return float(loss), (by_gpu @ slopes + 2 * LARGE * weights + 2 * DIFFERENT * spread).ravel()

    def fit(self, inputs: Mask, kept: Mask, start: Floats | None = None) -> Floats:
        """Only the `kept` terms get weights. A GPU with no timings gets the mean weights of the others."""
        if start is None:
            start = np.tile(np.where(self.limits == "Factor", 0, 0.1), (len(GPUS), 1))
            start[:, 0] = 0.7
        bounds = np.tile(np.column_stack([self.floors, np.full(len(kept), 10)]) * kept[:, None], (len(GPUS), 1))
        found = minimize(self.find_loss, start.ravel(), (inputs,), "L-BFGS-B", True, bounds=bounds, tol=1e-7)
        weights = np.array(found.x).reshape(len(GPUS), -1)
        is_timed = np.isin(np.arange(len(GPUS)), self.gpu)
        weights[~is_timed] = weights[is_timed].mean(0)
        return weights

    def judge(self, kept: Mask, starts: list[Floats] | None = None) -> tuple[Floats, Floats, list[Floats]]:
        """For each input, with weights that were fitted without it: the time that the choice loses, and the mean
        error of its plans' relative times. Also the weights of each fold."""
        fits = [self.fit(self.fold != fold, kept, starts[fold] if starts else None) for fold in range(FOLDS)]
        predicted = np.choose(self.fold[self.input], [self.predict(weights)[0] for weights in fits])
        is_chosen = predicted == self.find_least(predicted)
        plans = self.add_up(np.ones_like(predicted))
        errors = predicted - self.log_time
        errors = self.add_up(np.abs(errors - self.add_up(errors) / plans)) / plans
        lost = self.add_up(self.lost * is_chosen) / self.add_up(is_chosen * 1.0)
        return lost[self.starts], errors[self.starts], fits


def ablate(data: Timings, terms: list[Term]) -> Mask:
    """Leaves out each term, least weighty first, without which the loss on held-out inputs is hardly larger."""

    def try_terms(kept: Mask, starts: list[Floats] | None) -> tuple[float, list[Floats]]:
        fits = data.judge(kept, starts)[2]
        return sum(data.find_loss(own.ravel(), data.fold == fold)[0] for fold, own in enumerate(fits)) / FOLDS, fits

    kept = np.ones(len(terms), bool)
    least, fits = try_terms(kept, None)
    for index in np.argsort(np.abs(fits).mean((0, 1))):
        if data.floors[index] > 0:
            continue
        fewer = kept & (np.arange(len(terms)) != index)
        loss, own = try_terms(fewer, fits)
        print(f"{terms[index].name}: {loss - least:+.3%} without it", flush=True)
        if loss < least + (NEEDLESS if data.norm > 1 else NEEDLESS_IF_CACHED):
            kept, fits, least = fewer, own, loss
    return kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=Path, nargs="?", default=Path(__file__).with_name("plan_times.jsonl"))
    parser.add_argument(
        "--ablate", action="store_true", help="try every term, and not only those with a weight; give 0 to the needless"
    )
    arguments = parser.parse_args()
    with ThreadPoolExecutor() as threads:
        entries = list(threads.map(add_counts, read_entries(arguments.times)))
    terms, rows = read_terms(), []
    for is_cached in (False, True):
        data = Timings([entry for entry in entries if entry["cached"] == is_cached], terms, 1 if is_cached else 3)
        kept = np.array([any(term.weights[is_cached::2]) for term in terms])
        if arguments.ablate:
            kept = ablate(data, terms)
        lost, errors, _ = data.judge(kept)
        for gpu in np.unique(data.gpu):
            own, speeds = data.gpu == gpu, np.exp(-lost[data.gpu == gpu])
            sizes = [own.sum(), own[data.input].sum(), kept.sum(), f"{errors[own].mean():.1%}"]
            shares = [f"{share:.3f}" for share in (np.exp(-lost[own].mean()), speeds.min())]
            rows.append([GPUS[gpu], "cached" if is_cached else "large", *sizes, *shares])
        for term, weights in zip(terms, (data.fit(data.fold >= 0, kept) * data.scales).T, strict=True):
            term.weights[is_cached::2] = weights
    print(table(["GPU", "Arrays", "Inputs", "Plans", "Terms", "Error", "Choice / fastest", "... the lowest"], rows))
    write_terms(terms)


if __name__ == "__main__":
    main()
