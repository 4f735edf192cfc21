#!/usr/bin/env python3
"""Times generated matrix products at 4096 x 4096 x 4096 beside cuBLAS, and checks them against float64."""

import functools

import gpu
import swz
import torch
from markdown_table import table
from swz_tools import count_conflicts, generate

SIZE = 4096


def measure(element: str) -> list[list[object]]:
    a, b = (torch.randn(SIZE, SIZE, device="cuda").to(gpu.TORCH_TYPES[element]) for _ in range(2))
    c, exact = torch.empty_like(a), a.double() @ b.double()
    actions: dict[str, gpu.Action] = {"cuBLAS": functools.partial(torch.matmul, a, b, out=c)}
    details: dict[str, list[object]] = {"cuBLAS": ["", ""]}
    for variant in ["plain", "padded", "swizzled", *["wgmma"] * (gpu.arch() == "sm_90a")]:
        source = generate("matmul", m=SIZE, n=SIZE, k=SIZE, type=element, variant=variant)
        kernel = swz.compile(source)
        actions[variant], launch = functools.partial(kernel, a, b, c), kernel.manifest["kernels"][0]
        counts = count_conflicts(source)
        details[variant] = [
            launch["staticSharedBytes"] + launch["dynamicSharedBytes"],
            counts["wavefronts"] - counts["ideal"],
        ]
    for name, action in actions.items():
        c.fill_(float("nan"))
        action()
        error = float((c.double() - exact).norm() / exact.norm())
        if not error < torch.finfo(c.dtype).eps / 2:
            raise SystemExit(f"{name} is wrong in {element}: relative error {error}")
        details[name].append(f"{error:.1e}")
    times = gpu.race(actions)
    return [
        [element, name, f"{time:.3f}", f"{2e-9 * SIZE**3 / time:.0f}", f"{times['cuBLAS'] / time:.2f}", *details[name]]
        for name, time in times.items()
    ]


if __name__ == "__main__":
    print(torch.cuda.get_device_name(), end="\n\n")
    header = [
        "Type",
        "Kernel",
        "ms",
        "TFLOP/s",
        "Share of cuBLAS",
        "Shared bytes",
        "Excess wavefronts a block",
        "Error",
    ]
    print(table(header, measure("f16") + measure("bf16")))
