#!/usr/bin/env python3
"""Runs clang-tidy on every C and C++ source, given on the command line, with the flags of the build.

Most of its time goes to MLIR's headers. So the sources of each CMake target are joined into one file, which pays for those
once. Only a target that has findings is checked again file by file, to give them their own locations.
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


def tidy(path: Path, beside: Path, flags: tuple[str, ...]) -> str:
    """What clang-tidy finds in `path` under the rules for the file `beside`, or nothing."""
    rules = subprocess.run([TIDY, "--dump-config", beside, "--"], capture_output=True, text=True, check=True).stdout
    done = subprocess.run([TIDY, "--quiet", f"--config={rules}", path, "--", *flags], capture_output=True, text=True)
    return done.stdout + done.stderr if done.returncode else ""


def check(unit: Unit) -> str:
    first = unit.sources[0]
    if len(unit.sources) == 1:
        return tidy(first, first, unit.flags)
    folders = tuple(f"-iquote{folder}" for folder in sorted({source.parent for source in unit.sources}))
    with tempfile.NamedTemporaryFile("w", suffix=first.suffix) as joined:
        # Some checks look only at the main file, so the sources are copied and not included.
        joined.writelines(source.read_text() for source in unit.sources)
        joined.flush()
        findings = tidy(Path(joined.name), first, unit.flags + folders)
    return findings and ("".join(tidy(source, source, unit.flags) for source in unit.sources) or findings)


def main() -> int:
    units = list_units({Path(name).resolve() for name in sys.argv[1:]})
    units.sort(key=lambda unit: -sum(source.stat().st_size for source in unit.sources))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        findings = "".join(pool.map(check, units))
    print(findings, end="")
    return bool(findings)


if __name__ == "__main__":
    sys.exit(main())
