"""The permutations that swz is measured against: PyTorch, torch.compile and XLA."""

import math
import os
import statistics
import time
from typing import Any

import gpu
import torch
from permutation_cases import BYTES, Permutation

TYPES = {**gpu.TORCH_TYPES, "complex<f64>": torch.complex128}
# XLA takes more than a minute to compile a transpose of rank 24.
XLA_MAX_RANK = 12
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def make_input(case: Permutation) -> torch.Tensor:
    """Random bytes under 120, of which no float is a NaN."""
    size = math.prod(case.shape) * BYTES[case.type]
    return torch.randint(0, 120, (size,), dtype=torch.uint8, device="cuda").view(TYPES[case.type]).view(case.shape)


def compile_inductor(case: Permutation) -> Any:
    torch.compiler.reset()
    return torch.compile(lambda x: x.permute(case.perm).contiguous(), dynamic=False, fullgraph=True)


def warm_inductor(case: Permutation) -> None:
    """Fills the caches on disk, so that many processes can share the compiling."""
    compile_inductor(case)(make_input(case))
    torch.cuda.empty_cache()


def time_xla(case: Permutation, source: torch.Tensor, expected: torch.Tensor) -> float:
    """Its stream is its own, so this takes the host's time for a long batch, less that for a short one."""
    import jax

    jax.config.update("jax_enable_x64", True)
    torch.cuda.synchronize()
    function, array = jax.jit(lambda x: x.transpose(case.perm)), jax.dlpack.from_dlpack(source)
    if not torch.equal(torch.from_dlpack(function(array).block_until_ready()), expected):
        raise SystemExit(f"XLA is wrong on {case.name}")

    def run(launches: int) -> float:
        start = time.perf_counter()
        for _ in range(launches):
            result = function(array)
        result.block_until_ready()
        return time.perf_counter() - start

    return statistics.median(1e3 * (run(13) - run(3)) / 10 for _ in range(7))
