"""`inductor_kernels.py FOLDER NAME` writes the PTX and the launch of what torch.compile emits for one function.

It needs a GPU. Kernels without shared memory are left out.
"""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

# The function, and the shape and element of its input.
FUNCTIONS: dict[str, tuple[Callable[[Any], Any], tuple[int, ...], str]] = {
    "transpose": (lambda x: x.t().contiguous(), (1024, 768), "float32"),
    "add_transposed": (lambda x: x + x.t(), (1000, 1000), "float16"),
    "channels_last": (lambda x: x.permute(0, 2, 3, 1).contiguous().relu(), (8, 64, 28, 28), "float16"),
    "softmax": (lambda x: x.softmax(-1), (128, 5000), "float32"),
    "layer_norm": (lambda x: (x - x.mean(-1, True)) * (x.var(-1, keepdim=True) + 1e-5).rsqrt(), (256, 2048), "float32"),
    "column_sums": (lambda x: x.sum(0), (512, 1024), "float32"),
    "cumsum": (lambda x: x.cumsum(-1), (512, 1024), "float32"),
    "argmax": (lambda x: x.argmax(-1), (256, 3000), "float32"),
}


def main(folder: Path, name: str) -> None:
    # The static launcher drops the PTX.
    os.environ.update(TORCHINDUCTOR_USE_STATIC_CUDA_LAUNCHER="0", TORCHINDUCTOR_COMPILE_THREADS="1")
    import torch
    from torch._inductor.runtime.triton_heuristics import CachingAutotuner

    function, shape, element = FUNCTIONS[name]
    saved: list[str] = []

    def save(tuner: Any, *values: Any, **_: Any) -> None:
        """Stands in for the launch. Takes the first configuration with shared memory, as timing would not repeat."""
        if not tuner.compile_results:
            tuner.precompile()
        compiled = next((result.kernel for result in tuner.compile_results if result.kernel.metadata.shared), None)
        if compiled is None:
            return
        kinds = tuner.triton_meta["signature"].values()
        passed = [value for value, kind in zip(values, kinds, strict=False) if kind != "constexpr"]
        launch = {
            "origin": "inductor",
            "block": [32 * compiled.metadata.num_warps, 1, 1],
            "args": {index: value for index, value in enumerate(passed) if isinstance(value, int)},
            "shared": compiled.metadata.shared,
            "buffer_bytes": max(value.untyped_storage().nbytes() for value in passed if torch.is_tensor(value)),
            "data": element.replace("float", "f"),
        }
        saved.append(f"inductor_{name}_{len(saved)}" if saved else f"inductor_{name}")
        (folder / f"{saved[-1]}.ptx").write_text(compiled.asm["ptx"])
        (folder / f"{saved[-1]}.json").write_text(json.dumps(launch))

    CachingAutotuner.run = save
    torch.compile(function)(torch.empty(shape, dtype=getattr(torch, element), device="cuda"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
