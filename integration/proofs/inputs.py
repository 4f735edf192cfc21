"""The project's kernels, and how each is lowered for a proof."""

import functools
from collections.abc import Callable
from pathlib import Path

from differential.random_kernels.programs import write_program
from swz_tools import BIN, ROOT, call, swz
from upstream_examples import FULL, schedule

from .ir import PRINT_FLAGS

CHOICES = {
    "written": [],
    "swizzled": ["--swz-auto-swizzle"],
    "padded": ["--swz-auto-swizzle=max-padding-bytes=4096"],
}
LOWERING = [
    "--swz-expand-copies",
    "--swz-align-accesses=assert-facts",
    "--swz-merge-accesses=assert-facts",
    "--swz-lower=assert-facts merge=false",
]

GENERATED = [
    *(f"transpose --rows=256 --cols=256 --variant={each}" for each in ("conflicted", "padded", "swizzled", "tma")),
    *(f"transpose --rows=1024 --cols=1024 --type={each}" for each in ("i8", "f16", "f32", "f64")),
    *(f"transpose --rows=8191 --cols=8193 --type={each}" for each in ("i8", "f16", "f32")),
    "transpose --rows=197 --cols=768 --batch=12 --type=f16",
    "transpose --rows=1048576 --cols=24",
    "permute --shape=64,3,224,224 --perm=0,2,3,1",
    "permute --shape=32,48,28,28,48 --perm=4,0,3,2,1 --type=f16",
    "permute --shape=96,75,96,80 --perm=2,1,3,0 --result-type=bf16",
    "permute --shape=?,?,64 --perm=2,1,0",
    "permute --shape=?,? --perm=1,0 --type=i8",
    *(f"matmul --m=256 --n=256 --k=1024 --variant={each}" for each in ("plain", "padded", "swizzled", "wgmma")),
]
LIT_INPUTS = ["test/Transforms/Lower/*.mlir", "test/Transforms/Merging/*.mlir", "test/Transforms/align-accesses.mlir"]


def project_kernels() -> dict[str, Callable[[], str]]:
    """By name, what gives each one's source."""
    files = sorted([*ROOT.glob("*/kernels/*.mlir"), ROOT / "examples/program.mlir"])
    kernels: dict[str, Callable[[], str]] = {str(path.relative_to(ROOT)): path.read_text for path in files}
    kernels |= {f"examples/linalg/{name}.mlir": functools.partial(schedule, name) for name in FULL}
    return kernels | {f"gen {flags}": functools.partial(swz, "gen", *flags.split()) for flags in GENERATED}


def lit_inputs() -> dict[str, Callable[[], str]]:
    """The parts of the lit tests that expect no error. Blank lines stand for what precedes a part in its file."""

    def parts(path: Path) -> list[str]:
        texts = path.read_text().split("// -----")
        return ["\n" * "".join(texts[:index]).count("\n") + text for index, text in enumerate(texts)]

    return {
        f"{path.relative_to(ROOT)}, part {index}": functools.partial(str, text)
        for path in sorted(path for pattern in LIT_INPUTS for path in ROOT.glob(pattern))
        for index, text in enumerate(parts(path), 1)
        if "expected-error" not in text and "RUN: not " not in text
    }


def random_programs(count: int) -> dict[str, Callable[[], str]]:
    def source(seed: int) -> str:
        return write_program(seed).source

    return {f"random program {seed}": functools.partial(source, seed) for seed in range(count)}


def lower(source: str, choice: str = "written") -> str:
    """As `swz compile` does, with assertions."""
    return call(BIN / "swz-opt", *CHOICES[choice], *LOWERING, *PRINT_FLAGS, stdin=source)
