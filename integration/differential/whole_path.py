"""Random programs, from the source through upstream's passes and the whole compiler to a device."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from swz_tools import BIN, ToolError, call, run

from differential.kernels import write_kernel
from differential.programs import execute, expect_swizzled, host_module, kernel_module, write_program

SHARED = ", #gpu.address_space<workgroup>"
ND_ACCESS = re.compile(r"vector[._](load|store) .* vector<\d+x\d+x")
UPSTREAM_PASSES = [
    "--canonicalize",
    "--cse",
    "--inline",
    "--sccp",
    "--symbol-dce",
    "--loop-invariant-code-motion",
    "--expand-strided-metadata",
    "--fold-memref-alias-ops",
    "--lower-affine",
    "--convert-linalg-to-loops",
    "--control-flow-sink",
    "--gpu-eliminate-barriers",
    "--int-range-optimizations",
]


@dataclass
class Case:
    """A kernel, and the flags of swz-opt that it goes through before it is compiled."""

    seed: int
    source: str
    passes: list[str]

    def prepare(self) -> str:
        return call(BIN / "swz-opt", *self.passes, stdin=self.source) if self.passes else self.source


def draw_passes(seed: int) -> list[str]:
    """Up to three of upstream's passes, then perhaps the automatic choice, with padding or not, and merging."""
    rng = Random(seed)
    choice = rng.choice([[], ["--swz-auto-swizzle"], ["--swz-auto-swizzle=max-padding-bytes=4096"]])
    return rng.sample(UPSTREAM_PASSES, rng.randrange(4)) + choice + rng.choice([[], ["--swz-merge-accesses"]])


def view_programs(seeds: Sequence[int]) -> list[tuple[Case, list[int]]]:
    """Programs for one thread, with what upstream's tools alone compute for them without their encodings."""
    references = execute(host_module([write_program(seed, swizzled=False, is_static=True) for seed in seeds]))
    programs = [write_program(seed, swizzled=True, space=SHARED) for seed in seeds]
    return [
        (Case(program.seed, kernel_module(program), draw_passes(program.seed)), expect_swizzled(program, reference))
        for program, reference in zip(programs, references, strict=True)
    ]


def run_view_program(source: str, device: str, wrapper: Sequence[str] = ()) -> list[int]:
    (log,), _ = run(source, device, [np.array(0)], wrapper=wrapper)
    words: list[int] = log[1 : log[0] + 1].tolist()
    return words


def upstream_miscompiles(case: Case) -> bool:
    """Whether upstream's passes alone change what the program computes, as some of their folds of views do."""
    # Upstream cannot run n-D loads and stores, so its reference has none, but it folds them through reshapes wrongly.
    if "--fold-memref-alias-ops" in case.passes and "_shape" in case.source and ND_ACCESS.search(case.source):
        return True
    plain = host_module([write_program(case.seed, swizzled=False, is_static=True)])
    passes = [flag for flag in case.passes if flag in UPSTREAM_PASSES]
    try:
        return execute(plain, passes) != execute(plain)
    except ToolError:
        return bool(passes)


def check_view_program(case: Case, expected: list[int]) -> str | None:
    """What went wrong, unless upstream is to blame."""
    try:
        problem = None if run_view_program(case.prepare(), "cpu") == expected else "the output differs"
    except ToolError as error:
        # About one tile in a thousand is too large, and is rightly refused.
        problem = None if "bytes of static shared memory" in str(error) else str(error)
    return None if not problem or upstream_miscompiles(case) else problem


def block_kernel(seed: int) -> Case:
    """A kernel for 64 threads. Its reference is the same source with no passes."""
    return Case(seed, write_kernel(seed), draw_passes(seed))
