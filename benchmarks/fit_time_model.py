#!/usr/bin/env python3
"""Fits the weights of the time model to the timings of time_variants.py. Needs SciPy, but no GPU.

It writes lib/Layout/TimeWeights.inc, and prints how the model does on each kernel when it is fitted on the others.
"""

import argparse
import csv
import statistics
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "integration/harness"))

from markdown_table import table
from swz_tools import ROOT

# Each weight of lib/Layout/TimeModel.cpp, with the value that the fit starts from and is drawn weakly towards.
STARTS = {
    "kRequest": 0.5,
    "kSector": 1.5,
    "kInstruction": 0.25,
    "kIntegerInstruction": 0.5,
    "kWavefrontWait": 8,
    "kInstructionWait": 2,
    "kSerialWait": 6,
    "kRoundTripWait": 1000,
    "kBarrierWait": 50,
    "kNorm": 3,
}
# Of the H100 and the H200.
MULTIPROCESSORS, CYCLES_PER_MS = 132, 1.755e6
SHARED_BYTES, RESERVED_BYTES, REGISTERS, WARPS, BLOCKS = 228 * 1024, 1024, 65536, 64, 32
# Layouts within this share of the least time count as equal, as in ModuleCost.cpp.
TIE = 0.01

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


class Timings:
    def __init__(self, path: Path) -> None:
        with path.open(newline="") as file:
            rows = list(csv.DictReader(file))
        self.names, self.kernel = np.unique([row["kernel"] for row in rows], return_inverse=True)
        self.counts = {
            name: np.array([float(row[name]) for row in rows]) for name in rows[0] if name not in ("kernel", "layouts")
        }
        self.log_cycles = np.log(self["ms"] * CYCLES_PER_MS * MULTIPROCESSORS / self["blocks"])

    def __getitem__(self, name: str) -> Floats:
        return self.counts[name]


def fit_registers(data: Timings, rows: Mask) -> dict[str, float]:
    slope, base = np.polyfit(data["live_words"][rows], data["registers"][rows], 1, w=1 / data["registers"][rows])
    return {"kBaseRegisters": base, "kRegistersPerWord": slope}


def predict(data: Timings, weights: dict[str, float]) -> Floats:
    """The logarithm of estimateTime in TimeModel.cpp, at the occupancy that ModuleCost.cpp takes."""
    warps = np.ceil(data["threads"] / 32)
    blocks = np.minimum(np.minimum(WARPS // warps, BLOCKS), SHARED_BYTES // (data["shared_bytes"] + RESERVED_BYTES))
    registers = np.minimum(weights["kBaseRegisters"] + weights["kRegistersPerWord"] * data["live_words"], 255)
    waiting = (
        weights["kWavefrontWait"] * data["wavefronts"]
        + weights["kInstructionWait"] * data["instructions"]
        + weights["kSerialWait"] * data["serial_instructions"]
        + weights["kRoundTripWait"] * data["round_trips"]
        + weights["kBarrierWait"] * data["barriers"]
    )
    limits = [
        data["wavefronts"] + weights["kRequest"] * data["requests"],
        weights["kSector"] * data["sectors"],
        weights["kInstruction"] * data["instructions"],
        weights["kIntegerInstruction"] * data["integer_instructions"],
        waiting / np.clip(REGISTERS / 32 / registers, warps, blocks * warps),
    ]
    return np.array(np.log(np.linalg.norm(limits, ord=weights["kNorm"], axis=0)))


def find_errors(data: Timings, weights: dict[str, float]) -> tuple[Floats, Floats]:
    """The logarithmic error of each timing relative to the others of its kernel, and the mean error of each kernel."""
    errors = predict(data, weights) - data.log_cycles
    means = np.bincount(data.kernel, errors) / np.bincount(data.kernel)
    return errors - means[data.kernel], means


def fit(data: Timings, rows: Mask) -> dict[str, float]:
    """Only ratios within a kernel decide a choice, so they weigh most. The loss discounts outliers."""
    registers, starts = fit_registers(data, rows), np.log(list(STARTS.values()))

    def unpack(logs: Floats) -> dict[str, float]:
        return dict(zip(STARTS, np.exp(logs), strict=True)) | registers

    def find_residuals(logs: Floats) -> Floats:
        relative, means = find_errors(data, unpack(logs))
        return np.concatenate([relative[rows], 0.1 * means[np.unique(data.kernel[rows])], 0.05 * (logs - starts)])

    return unpack(least_squares(find_residuals, starts, loss="soft_l1", f_scale=0.02).x)


def judge(data: Timings, kernel: int) -> tuple[float, float]:
    """For a model that has not seen `kernel`: its mean error there, and the speed of its choice over the best speed."""
    own = data.kernel == kernel
    weights = fit(data, ~own)
    times = np.where(own & (data["ballast"] == 0), predict(data, weights), np.inf)
    chosen = min(np.flatnonzero(times <= times.min() + TIE), key=lambda row: (data["wavefronts"][row], times[row]))
    error = np.abs(find_errors(data, weights)[0][own]).mean()
    return error, data["ms"][np.isfinite(times)].min() / data["ms"][chosen]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=Path, nargs="?", default=ROOT / "benchmarks/time_model.csv")
    data = Timings(parser.parse_args().times)
    errors, shares = zip(*(judge(data, kernel) for kernel in range(len(data.names))), strict=True)
    rows = [
        *zip(data.names, errors, shares, strict=True),
        ("Median", statistics.median(errors), statistics.median(shares)),
        ("Mean", statistics.mean(errors), statistics.geometric_mean(shares)),
    ]
    cells = [[name, f"{error:.1%}", f"{share:.3f}"] for name, error, share in rows]
    print(table(["Kernel left out", "Error", "Choice over the fastest"], cells))

    weights = fit(data, data.kernel >= 0)
    lines = [f"static constexpr double {name} = {float(f'{weight:.3g}'):g};\n" for name, weight in weights.items()]
    heading = "// Written by benchmarks/fit_time_model.py from benchmarks/time_model.csv.\n"
    (ROOT / "lib/Layout/TimeWeights.inc").write_text(heading + "".join(lines))


if __name__ == "__main__":
    main()
