"""Drives the swz tools from the tests, the benchmarks and the demo.

The tools are in the folder that SWZ_BIN names, by default build/bin, or without a build that of the wheel's command.
"""

import csv
import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
BUILT = ROOT / "build/bin"
INSTALLED = None if BUILT.exists() else shutil.which("swz")
BIN = Path(os.environ.get("SWZ_BIN") or (Path(INSTALLED).parent if INSTALLED else BUILT)).resolve()
DTYPES = {"i8": "i1", "i16": "i2", "f16": "f2", "bf16": "u2", "i32": "i4", "f32": "f4", "i64": "i8", "f64": "f8"}

Array = NDArray[Any]


class ToolError(Exception):
    """A command exited with a status other than zero."""


def call(*command: str | Path, stdin: str | None = None, cwd: Path | None = None) -> str:
    """Returns what the command prints."""
    done = subprocess.run(command, input=stdin or "", capture_output=True, text=True, cwd=cwd, timeout=1800)
    if done.returncode:
        raise ToolError(f"{Path(command[0]).name} exited {done.returncode}: {done.stderr}{done.stdout[-2000:]}")
    return done.stdout


def swz(*arguments: str | Path, stdin: str | None = None) -> str:
    return call(BIN / "swz", *arguments, stdin=stdin)


def llvm_tool(name: str) -> Path | None:
    """A tool of the MLIR that swz was built with: in LLVM_BIN, or else on the PATH."""
    found = shutil.which(name, path=os.environ.get("LLVM_BIN", "")) or shutil.which(f"{name}-22")
    return Path(found).resolve() if found else None


def generate(kind: str, **flags: object) -> str:
    """`swz gen`, with `store_bytes=4` for --store-bytes=4. A flag whose value is None is left out."""
    given = (f"--{name.replace('_', '-')}={value}" for name, value in flags.items() if value is not None)
    return swz("gen", kind, *given)


def compile_kernel(source: str, *flags: str) -> tuple[str, dict[str, Any]]:
    """The PTX of a file with one kernel, and that kernel's entry in the manifest."""
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder, "manifest.json")
        ptx = swz("compile", "-", f"--manifest={manifest}", *flags, stdin=source)
        return ptx, json.loads(manifest.read_text())["kernels"][0]


def ask_ptxas(ptx: str, arch: str) -> str:
    """What ptxas says of the resources that the kernels use."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.ptx").write_text(ptx)
        done = subprocess.run(["ptxas", "-v", f"-arch={arch}", "k.ptx"], capture_output=True, text=True, cwd=folder)
    if done.returncode:
        raise ToolError(f"ptxas exited {done.returncode}: {done.stderr}")
    return done.stderr


def assemble(ptx: str, arch: str) -> dict[str, int]:
    """Has ptxas compile the kernels, and returns the static shared bytes of each."""
    reports = ask_ptxas(ptx, arch).split("Compiling entry function '")[1:]
    return {part.partition("'")[0]: sum(map(int, re.findall(r"(\d+) bytes smem", part))) for part in reports}


def run(
    source: str, device: str, inputs: Sequence[Array], outputs: int = 1, *flags: str, wrapper: Sequence[str] = ()
) -> tuple[list[Array], str]:
    """Runs a kernel whose inputs come before its outputs. Returns the outputs and what was printed."""
    with tempfile.TemporaryDirectory() as folder:
        sources = [Path(folder, f"in{index}.npy") for index in range(len(inputs))]
        results = [Path(folder, f"out{index}.npy") for index in range(outputs)]
        for path, array in zip(sources, inputs, strict=True):
            np.save(path, array)
        files = [f"--in={path}" for path in sources] + [f"--out={path}" for path in results]
        printed = call(*wrapper, BIN / "swz", "run", "-", f"--device={device}", *files, *flags, stdin=source)
        return [np.load(path) for path in results], printed


def count_conflicts(source: str, *flags: str) -> dict[str, Any]:
    """The first kernel's entry in `swz conflicts --json`."""
    kernel: dict[str, Any] = json.loads(swz("conflicts", "-", "--json", *flags, stdin=source))["kernels"][0]
    return kernel


def profile_wavefronts(source: str, inputs: Sequence[Array], outputs: int = 1, *flags: str) -> tuple[int, int]:
    """The shared-memory wavefronts of a whole launch and their ideal, by Nsight Compute."""
    metrics = ["memory_l1_wavefronts_shared", "memory_l1_wavefronts_shared_ideal"]
    ncu = ["ncu", "--csv", "--clock-control=none", "--print-units=base", f"--metrics={','.join(metrics)}"]
    _, printed = run(source, "cuda", inputs, outputs, *flags, wrapper=ncu)
    rows = csv.DictReader(line for line in printed.splitlines() if line.startswith('"'))
    values = {row["Metric Name"]: int(row["Metric Value"].split()[0].replace(",", "")) for row in rows}
    return values[metrics[0]], values[metrics[1]]


@functools.cache
def gpu_problem(flags: tuple[str, ...] = ()) -> str | None:
    """Why a small transpose with these generator flags cannot run on a GPU here, or None if it can."""
    source = swz("gen", "transpose", "--rows=32", "--cols=32", *flags)
    try:
        run(source, "cuda", [np.zeros((32, 32), "f4")])
    except ToolError as error:
        # Anything else is a bug, which must not pass for a missing GPU.
        if not any(sign in str(error) for sign in ("no CUDA driver", "cuInit failed", "needs sm_")):
            raise
        return str(error).partition("error: ")[2].strip()
    return None


def random_bits(shape: Sequence[int], element: str, seed: int = 0) -> Array:
    """Every bit pattern, NaNs too, except the all-ones bytes that outputs are poisoned with."""
    dtype = np.dtype(DTYPES[element])
    count = int(np.prod(shape)) * dtype.itemsize
    return np.random.default_rng(seed).integers(0, 255, count, dtype="u1").view(dtype).reshape(shape)


def same_bits(left: Array, right: Array) -> bool:
    return left.shape == right.shape and left.dtype == right.dtype and left.tobytes() == right.tobytes()
