#!/usr/bin/env python3
"""Measures the shared-memory wavefronts of each instruction of CUDA kernels with Nsight Compute.

`measure DIR [EXTRA...]` runs one block of each kernel in benchmarks/foreign and of each extra one. It writes NAME.ptx,
the NAME.cubin that ptxas made of it, and the counts in NAME.json. The single instructions of nsight_patterns.py go to
patterns.jsonl. Its steps are commands too: `build` (only torch.compile needs a GPU), `profile` and `collect`. They
keep their files in DIR/raw.

An extra kernel is a .ptx or .cu file with a .json beside it, like an entry of foreign/launches.json:

    {"block": [32, 8, 1], "args": {"2": 64}}

`args` has every integer parameter, by its index. The optional keys are `kernel` (the entry, if there are several),
`shared` (dynamic bytes), `buffer_bytes` (behind each pointer, 1 MiB), `data` (f16, f32, f64 or bits) and `origin`.
"""

import argparse
import csv
import functools
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nsight_patterns
from foreign import inductor_kernels

HERE = Path(__file__).resolve().parent
FOREIGN = HERE / "foreign"
SUITES = ["cuda", "wmma", "triton", "inductor", "patterns"]
METRICS = {
    "executed": "inst_executed",
    "wavefronts": "memory_l1_wavefronts_shared",
    "ideal": "memory_l1_wavefronts_shared_ideal",
}
SHARED_OPCODES = {"LDS", "STS", "LDSM", "STSM", "ATOMS", "LDGSTS"}
SHAPES = [(16, 16, 16), (32, 8, 16), (8, 32, 16)]
# The types of the operands, of their elements in memory and of the accumulator, and the shapes.
WMMA = {
    "f16_f32": ("half", "half", "float", SHAPES),
    "f16_f16": ("half", "half", "half", SHAPES),
    "bf16_f32": ("nv_bfloat16", "nv_bfloat16", "float", SHAPES),
    "s8_s32": ("s8", "s8", "int", SHAPES),
    "tf32_f32": ("tf32", "float", "float", [(16, 16, 8)]),
    "f64_f64": ("double", "double", "double", [(8, 8, 4)]),
}

Json = dict[str, Any]
Job = Callable[[], object]


def call(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def read(path: Path) -> Json:
    value: Json = json.loads(path.read_text())
    return value


def run_all(jobs: Iterable[Job]) -> bool:
    """Runs the jobs in parallel. One that fails is reported, and stops no other."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        errors = [error for future in [pool.submit(job) for job in jobs] if (error := future.exception())]
    for error in errors:
        print(f"error: {error}\n{getattr(error, 'stderr', '')}", file=sys.stderr)
    return not errors


def add_kernel(raw: Path, arch: str, name: str, source: Path, launch: Json, *flags: str) -> None:
    if source.suffix == ".ptx":
        shutil.copyfile(source, raw / f"{name}.ptx")
    else:
        call("nvcc", "-ptx", "-lineinfo", f"-arch={arch}", *flags, source, "-o", raw / f"{name}.ptx")
    (raw / f"{name}.json").write_text(json.dumps(launch))


def suite_jobs(suite: str, raw: Path, arch: str) -> Iterator[Job]:
    """Jobs that each write the PTX and the launch of some kernels."""
    add = functools.partial(functools.partial, add_kernel, raw, arch)
    warp = {"block": [32, 1, 1], "args": {}, "origin": suite}
    if suite == "cuda":
        for name, launch in read(FOREIGN / "launches.json").items():
            yield add(name, FOREIGN / f"{name}.cu", launch | {"origin": "cub" if name.startswith("cub_") else "cuda"})
    elif suite == "wmma":
        for types, (operand, stored, total, shapes) in WMMA.items():
            for (m, n, k), pad in itertools.product(shapes, (0, 16, 32)):
                macros = dict(OPERAND=operand, STORED=stored, SUM=total, SHAPE_M=m, SHAPE_N=n, SHAPE_K=k, PAD=pad)
                flags = [f"-D{macro}={value}" for macro, value in macros.items()]
                yield add(f"wmma_{types}_m{m}n{n}k{k}_pad{pad}", FOREIGN / "wmma.cu", warp, *flags)
    elif suite == "triton":
        yield functools.partial(call, sys.executable, FOREIGN / "triton_kernels.py", raw, arch)
    elif suite == "inductor":
        for name in inductor_kernels.FUNCTIONS:
            yield functools.partial(call, sys.executable, FOREIGN / "inductor_kernels.py", raw, name)
    else:
        for name, patterns in nsight_patterns.groups().items():
            (raw / f"{name}.cu").write_text(nsight_patterns.program(patterns))
            yield add(name, raw / f"{name}.cu", warp)


def assemble(path: Path, arch: str) -> None:
    """Makes the cubin, and completes the launch with the entry's name and the types of its parameters."""
    ptx, launch = path.with_suffix(".ptx").read_text(), read(path)
    entries = dict(re.findall(r"\.entry\s+([\w$]+)\s*\(([^)]*)\)", ptx))
    kernel = launch.get("kernel", next(iter(entries)) if len(entries) == 1 else None)
    if kernel not in entries:
        raise ValueError(f"{path.stem}: `kernel` must be one of {', '.join(entries)}")
    parameters = re.findall(r"\.param\s+(?:\.align\s+\d+\s+)?\.(\w+)", entries[kernel])
    args = launch.get("args", {})
    for index, kind in enumerate(parameters):
        if kind == "b8" or (str(index) not in args and kind not in ("u64", "b64", "f32", "f64")):
            raise ValueError(f"{path.stem}: parameter {index} must be a pointer, a float, or an integer in `args`")
    call("ptxas", "-lineinfo", f"-arch={arch}", path.with_suffix(".ptx"), "-o", path.with_suffix(".cubin"))
    path.write_text(json.dumps({"origin": "extra"} | launch | dict(kernel=kernel, args=args, parameters=parameters)))


def build(raw: Path, arch: str, suites: Sequence[str], extras: Sequence[Path]) -> bool:
    jobs = [job for suite in suites for job in suite_jobs(suite, raw, arch)]
    jobs += [functools.partial(add_kernel, raw, arch, p.stem, p, read(p.with_suffix(".json"))) for p in extras]
    written = run_all(jobs)
    fresh = [path for path in raw.glob("*.json") if "parameters" not in read(path)]
    for path in fresh:
        path.with_suffix(".cubin").unlink(missing_ok=True)
        path.with_suffix(".csv").unlink(missing_ok=True)
    return run_all(functools.partial(assemble, path, arch) for path in fresh) and written


def launch(raw: Path, names: Sequence[str], *wrapper: str | Path) -> list[str]:
    """Runs the kernels in one process, and returns those that ended before the first failure."""
    limit = ["timeout", str(20 + 2 * len(names) if wrapper else 20)]
    done = subprocess.run(
        [*limit, *wrapper, sys.executable, HERE / "nsight_launch.py", raw, *names], capture_output=True, text=True
    )
    ended = [line for line in done.stdout.splitlines() if line in names]
    if len(ended) < len(names):
        print(f"error: {names[len(ended)]} failed: {done.stderr}{done.stdout[-500:]}", file=sys.stderr)
    return ended


def profile(raw: Path, names: Sequence[str]) -> bool:
    """Writes NAME.csv, the source page of each kernel. A fault ends a process, so the rest go to a new one."""
    left = list(names)
    while left:
        report = raw / f"{left[0]}.ncu-rep"
        ncu = ["ncu", "--clock-control=none", "--cache-control=none", f"--metrics={','.join(METRICS.values())}"]
        ended = launch(raw, left, *ncu, "--log-file", report.with_suffix(".log"), "-f", "-o", report)
        if ended:
            page = ["--page=source", "--print-source=sass", "--csv"]
            pages = re.split(r'^(?="Kernel Name")', call("ncu", "--import", report, *page), flags=re.MULTILINE)
            for name, text in zip(ended, pages[1:], strict=False):
                (raw / f"{name}.csv").write_text(text)
        left = left[len(ended) + 1 :]
    return all((raw / f"{name}.csv").exists() for name in names)


def opcode(sass: str) -> str:
    return next(word for word in sass.split() if not word.startswith("@")).partition(".")[0]


def disassemble(cubin: Path, kernel: str) -> Iterator[tuple[str, str, int]]:
    """Each instruction of the kernel and of the functions that it calls, with its innermost file and line."""
    section, file, line = "", "", 0
    for text in call("nvdisasm", "--print-code", "--print-line-info", cubin).splitlines():
        if found := re.match(r"\s*\.section\s+([^,]+)", text):
            section, file, line = found[1], "", 0
        elif found := re.match(r'\s*//## File "(.*?)", line (\d+)', text):
            file, line = found[1], int(found[2])
        elif section == f".text.{kernel}" and (found := re.match(r"\s*/\*[0-9a-f]+\*/(.*);", text)):
            yield " ".join(found[1].split()), file, line


def shared_instructions(page: Path, kernel: str) -> Iterator[Json]:
    """Those that have wavefronts or could have. ptxas puts loads that never run (`@!PT`) before a cp.async."""
    rows = csv.DictReader(page.read_text().splitlines()[1:])
    for row, (sass, file, line) in zip(rows, disassemble(page.with_suffix(".cubin"), kernel), strict=True):
        if opcode(row["Source"]) != opcode(sass):
            raise ValueError(f"{page.stem}: the profile has `{row['Source']}` where the cubin has `{sass}`")
        counts = {key: int(row[metric]) for key, metric in METRICS.items()}
        if counts["wavefronts"] or (opcode(sass) in SHARED_OPCODES and not sass.startswith("@!PT")):
            yield {"sass": sass, "file": file, "line": line} | counts


def totals(instructions: Sequence[Json]) -> Json:
    return {key: sum(instruction[key] for instruction in instructions) for key in ("wavefronts", "ideal")}


def collect_kernel(page: Path, folder: Path) -> None:
    launch = read(page.with_suffix(".json"))
    instructions = list(shared_instructions(page, launch["kernel"]))
    record = {key: launch[key] for key in ("kernel", "origin", "block", "args")} | totals(instructions)
    (folder / f"{page.stem}.json").write_text(json.dumps(record | {"instructions": instructions}, indent=1) + "\n")
    for suffix in (".ptx", ".cubin"):
        shutil.copy(page.with_suffix(suffix), folder)


def collect_patterns(pages: Sequence[Path], folder: Path) -> None:
    groups, lines = nsight_patterns.groups(), []
    for page in pages:
        instructions = list(shared_instructions(page, "patterns"))
        for line, pattern in enumerate(groups[page.stem], nsight_patterns.FIRST_LINE):
            own = [instruction for instruction in instructions if instruction["line"] == line]
            parts = [{key: instruction[key] for key in ("sass", *METRICS)} for instruction in own]
            lines.append(json.dumps(pattern | totals(own) | {"instructions": parts}, separators=(",", ":")) + "\n")
    (folder / "patterns.jsonl").write_text("".join(lines))


def collect(raw: Path) -> bool:
    pages = sorted(raw.glob("*.csv"))
    patterns = [page for page in pages if read(page.with_suffix(".json"))["origin"] == "patterns"]
    jobs: list[Job] = [functools.partial(collect_kernel, page, raw.parent) for page in pages if page not in patterns]
    if patterns:
        jobs.append(functools.partial(collect_patterns, patterns, raw.parent))
    return run_all(jobs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["measure", "build", "profile", "collect"])
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("extras", type=Path, nargs="*", metavar="EXTRA")
    parser.add_argument("--suites", nargs="*", choices=SUITES, default=SUITES, help="what to build besides the extras")
    parser.add_argument("--arch", default="sm_90a")
    options = parser.parse_args()
    raw = options.folder.resolve() / "raw"
    raw.mkdir(parents=True, exist_ok=True)
    passed = True
    if options.command in ("measure", "build"):
        passed &= build(raw, options.arch, options.suites, options.extras)
    if options.command in ("measure", "profile"):
        passed &= profile(raw, sorted(p.stem for p in raw.glob("*.cubin") if not p.with_suffix(".csv").exists()))
    if options.command in ("measure", "collect"):
        passed &= collect(raw)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
