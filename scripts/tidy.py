#!/usr/bin/env python3
"""Runs clang-tidy on every C and C++ source, given on the command line, with the flags of the build.

Most of its time goes to MLIR's headers. So the sources of each CMake target are joined into one file, which pays for those
once. The findings are printed with the lines of their own sources.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = Path(os.environ["LLVM_BIN"], "clang-tidy")


@dataclass
class Unit:
    """Sources that are compiled with the same flags."""

    flags: tuple[str, ...]
    sources: list[Path]


def list_units(wanted: set[Path]) -> list[Unit]:
    groups: dict[tuple[str, tuple[str, ...]], list[Path]] = defaultdict(list)
    for job in json.loads((ROOT / "build/compile_commands.json").read_text()):
        path = Path(job["file"])
        members = re.findall(r'#include "(.*)"', path.read_text()) if path.parent.name == "Unity" else [path]
        target = re.findall(r"(\S+)\.dir/", job["command"].rpartition(" -o ")[2])[0]
        # Without the precompiled header, a unit has to include what it needs.
        flags = re.sub(r" -Winvalid-pch .*", "", job["command"].rpartition(" -o ")[0])
        for source in map(Path, members):
            if source in wanted:
                wanted.remove(source)
                groups[target, tuple(shlex.split(flags)[1:])].append(source)
    if wanted:
        sys.exit(f"error: no target of the build has {', '.join(map(str, sorted(wanted)))}")
    return [Unit(flags, sources) for (_, flags), sources in groups.items()]


def tidy(path: Path, flags: tuple[str, ...]) -> str:
    """What clang-tidy finds, or nothing."""
    done = subprocess.run([TIDY, "--quiet", path, "--", *flags], capture_output=True, text=True)
    return done.stdout + done.stderr if done.returncode else ""


def check(unit: Unit) -> str:
    first = unit.sources[0]
    if len(unit.sources) == 1:
        return tidy(first, unit.flags)
    folders = tuple(f"-iquote{folder}" for folder in sorted({source.parent for source in unit.sources}))
    lines = [(source, *line) for source in unit.sources for line in enumerate(source.read_text().splitlines(), 1)]
    # Beside the sources, the joined file gets the same .clang-tidy.
    with tempfile.NamedTemporaryFile("w", prefix=".tidy-", suffix=first.suffix, dir=first.parent) as joined:
        # Some checks look only at the main file, so the sources are copied and not included.
        joined.writelines(text + "\n" for _, _, text in lines)
        joined.flush()
        findings = tidy(Path(joined.name), unit.flags + folders)
    return re.sub(rf"{re.escape(joined.name)}:(\d+)", lambda at: "{}:{}".format(*lines[int(at[1]) - 1]), findings)


def main() -> int:
    units = list_units({Path(name).resolve() for name in sys.argv[1:]})
    units.sort(key=lambda unit: -sum(source.stat().st_size for source in unit.sources))
    status = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for findings in filter(None, pool.map(check, units)):
            print(findings, end="", flush=True)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
