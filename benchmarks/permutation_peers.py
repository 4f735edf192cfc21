"""The contenders of the permutation benchmarks: swz's kernels, a copy, torch.compile and XLA."""

import functools
import math
import os
import statistics
import time
from collections.abc import Callable, Mapping
from typing import Any

import gpu
import torch
from permutation_cases import BYTES, Permutation

TYPES = {**gpu.TORCH_TYPES, "ui8": torch.uint8, "complex<f64>": torch.complex128}
# XLA takes more than a minute to compile a transpose of rank 24.
XLA_MAX_RANK = 12
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
# Many processes compile at once.
os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")


def make_input(case: Permutation) -> torch.Tensor:
    """Random bytes under 120, of which no float is a NaN."""
    size = math.prod(case.shape) * case.step * BYTES[case.type]
    dense = torch.randint(0, 120, (size,), dtype=torch.uint8, device="cuda").view(TYPES[case.type])
    return dense[case.start :: case.step].view(case.shape)


def bind(
    case: Permutation, kernels: Mapping[str, Callable[[torch.Tensor, torch.Tensor], object]], source: torch.Tensor
) -> tuple[dict[str, gpu.Action], torch.Tensor]:
    """A launch of each kernel, once its result has been checked, and a copy of as many bytes as it writes. Also the
    array that they write."""
    expected = source.permute(case.perm).contiguous().to(TYPES[case.result_type or case.type])
    target = torch.empty_like(expected)
    actions: dict[str, gpu.Action] = {"copy": functools.partial(target.copy_, expected)}
    for name, kernel in kernels.items():
        actions[name] = functools.partial(kernel, source, target)
        target.view(torch.uint8).fill_(255)
        actions[name]()
        if not torch.equal(target, expected):
            raise SystemExit(f"{name} is wrong on {case}")
    return actions, target


def compile_inductor(case: Permutation) -> Any:
    # Each case is another form of one function.
    torch._dynamo.config.recompile_limit = 1000
    compiled = torch.compile(lambda x: x.permute(case.perm).contiguous(), dynamic=False, fullgraph=True)
    compiled(make_input(case))
    torch.cuda.empty_cache()
    return compiled


def compile_xla(case: Permutation) -> Any:
    import jax

    jax.config.update("jax_enable_x64", True)
    array = jax.ShapeDtypeStruct(case.shape, str(TYPES[case.type]).removeprefix("torch."))
    return jax.jit(lambda x: x.transpose(case.perm)).lower(array).compile()


def time_xla(case: Permutation, function: Any, source: torch.Tensor, expected: torch.Tensor) -> float:
    """Its stream is its own, so this takes the host's time for a long batch, less that for a short one."""
    import jax

    torch.cuda.synchronize()
    array = jax.dlpack.from_dlpack(source)
    if not torch.equal(torch.from_dlpack(function(array).block_until_ready()), expected):
        raise SystemExit(f"XLA is wrong on {case.name}")

    def run(launches: int) -> float:
        start = time.perf_counter()
        for _ in range(launches):
            result = function(array)
        result.block_until_ready()
        return time.perf_counter() - start

    return statistics.median(1e3 * (run(13) - run(3)) / 10 for _ in range(7))
