#!/usr/bin/env python3
"""Times generated matrix products beside cuBLAS and Triton's `mma.sync` kernel, and checks them against float64."""

import argparse
import functools
import math
import multiprocessing
import statistics
from collections.abc import Iterable, Mapping
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import gpu
import matmul_peer
import swz
import torch
from markdown_table import table
from matmul_peer import Size
from swz_tools import count_conflicts, generate

# M, N and K: five squares, three skinny results, a short K and a long one.
SIZES: list[Size] = [
    *((side, side, side) for side in (512, 1024, 2048, 4096, 8192)),
    (64, 4096, 4096),
    (256, 11008, 4096),
    (8192, 768, 3072),
    (8192, 8192, 256),
    (256, 256, 8192),
]
# The size at which the variants are compared.
SQUARE = (4096, 4096, 4096)
TYPES = ["f16", "bf16"]


class Product:
    """Random operands, and an array for their product."""

    def __init__(self, size: Size, element: str = "f16") -> None:
        m, n, k = self.size = size
        a, b = (torch.randn(shape, device="cuda").to(gpu.TORCH_TYPES[element]) for shape in [(m, k), (k, n)])
        self.exact, self.result = a.double() @ b.double(), a.new_empty(m, n)
        self.arrays = a, b, self.result
        self.cublas = functools.partial(torch.matmul, a, b, out=self.result)

    def check(self, name: str, action: gpu.Action) -> float:
        """Returns the relative error of the action's result, and exits if that is too large."""
        self.result.fill_(float("nan"))
        action()
        error = float((self.result.double() - self.exact).norm() / self.exact.norm())
        if not error < torch.finfo(self.result.dtype).eps / 2:
            raise SystemExit(f"{name} is wrong on {self.size} in {self.result.dtype}: relative error {error}")
        return error

    def race(self, actions: Mapping[str, gpu.Action], rounds: int = 7) -> dict[str, float]:
        for name, action in actions.items():
            self.check(name, action)
        return gpu.race(actions, rounds)


def join(numbers: Iterable[int]) -> str:
    return "x".join(map(str, numbers))


def write(size: Size, **flags: object) -> str:
    return generate("matmul", **dict(zip("mnk", size, strict=True)), **flags)


def build(size: Size, **flags: object) -> swz.Kernel:
    kernel = swz.compile(write(size, **flags))
    kernel.load()
    return kernel


def compare_variants(element: str, kernels: Mapping[str, swz.Kernel]) -> list[list[object]]:
    product = Product(SQUARE, element)
    actions: dict[str, gpu.Action] = {"cuBLAS": product.cublas}
    details: dict[str, list[object]] = {"cuBLAS": ["", ""]}
    for variant, kernel in kernels.items():
        actions[variant], launch = functools.partial(kernel, *product.arrays), kernel.manifest["kernels"][0]
        counts = count_conflicts(write(SQUARE, type=element, variant=variant))
        details[variant] = [
            launch["staticSharedBytes"] + launch["dynamicSharedBytes"],
            counts["wavefronts"] - counts["ideal"],
        ]
    rows, times = [], product.race(actions)
    for name, time in times.items():
        speeds = [f"{time:.3f}", f"{2e-9 * math.prod(SQUARE) / time:.0f}", f"{times['cuBLAS'] / time:.2f}"]
        rows.append([element, name, *speeds, *details[name], f"{product.check(name, actions[name]):.1e}"])
    return rows


def tune_triton(product: Product, configs: list[matmul_peer.Config], capability: int) -> gpu.Action:
    m, n, _ = size = product.size
    actions: dict[str, gpu.Action] = {}
    for config in configs:
        launch = matmul_peer.build(size, config, capability)[m // config.height * (n // config.width), 1, 1]
        actions[str(config)] = functools.partial(launch, *product.arrays, *size, *config[:3])
    times = product.race(actions, rounds=3)
    return actions[min(times, key=times.__getitem__)]


def print_sizes(results: Mapping[Size, Mapping[str, float]]) -> None:
    pairs = [("cuBLAS", "Triton"), ("cuBLAS", "swz"), ("Triton", "swz")]
    ratios = {size: [times[base] / times[name] for base, name in pairs] for size, times in results.items()}
    rows = [
        [join(size), f"{1e3 * results[size]['cuBLAS']:.1f}", *(f"{ratio:.2f}" for ratio in row)]
        for size, row in ratios.items()
    ]
    means = (statistics.geometric_mean(column) for column in zip(*ratios.values(), strict=True))
    rows.append(["Geometric mean", "", *(f"{mean:.2f}" for mean in means)])
    print(table(["M x N x K", "cuBLAS, µs", "Triton / cuBLAS", "swz / cuBLAS", "swz / Triton"], rows), end="\n\n")


def compare_tiles() -> None:
    """Times the tile that the generator chooses beside others. The sizes are not those of `SIZES`."""
    sizes = [(704, 704, 704), (128, 2048, 2048), (1792, 1792, 896), (2560, 2560, 2560), (4096, 320, 1280)]
    tiles = [(16, 32, 256), (32, 64, 128), (64, 64, 64), (128, 64, 64), (128, 128, 64), (128, 256, 64)]
    with ThreadPoolExecutor() as threads:
        chosen = threads.map(build, sizes)
        others = {
            (size, tile): threads.submit(build, size, tile=join((*tile[:2], math.gcd(tile[2], size[2]))))
            for size in sizes
            for tile in tiles
            if size[0] % tile[0] == size[1] % tile[1] == 0
        }
    rows, names = [], [join(tile[:2]) for tile in tiles]
    for size, own in zip(sizes, chosen, strict=True):
        product = Product(size)
        kernels = {join(tile[:2]): others[size, tile].result() for tile in tiles if (size, tile) in others}
        kernels["chosen"] = own
        times = product.race({name: functools.partial(kernel, *product.arrays) for name, kernel in kernels.items()})
        rows.append([join(size), *(f"{times['chosen'] / times[name]:.2f}" if name in times else "" for name in names)])
    print(f"{torch.cuda.get_device_name()}. The speed with each tile, over that with the generator's choice.\n")
    print(table(["M x N x K", *names], rows))


def compare_peers() -> None:
    device = torch.cuda.get_device_properties(0)
    capability = 10 * device.major + device.minor
    configs = {size: matmul_peer.list_configs(size, device.multi_processor_count) for size in SIZES}
    variants = ["plain", "padded", "swizzled", *["wgmma"] * (gpu.arch() == "sm_90a")]
    # These processes use no GPU, so they can be forked, which saves importing PyTorch again.
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("fork")) as processes:
        jobs = [(size, config, capability) for size in SIZES for config in configs[size]]
        list(processes.map(matmul_peer.fill_cache, *zip(*jobs, strict=True)))
    with ThreadPoolExecutor() as threads:
        by_size = threads.map(build, SIZES)
        by_variant = {
            (element, variant): threads.submit(build, SQUARE, type=element, variant=variant)
            for element in TYPES
            for variant in variants
        }

    print(f"{device.name}. Triton and swz use mma.sync, on f16. Each ratio is of speeds.\n")
    results = {}
    for size, kernel in zip(SIZES, by_size, strict=True):
        product = Product(size)
        triton = tune_triton(product, configs[size], capability)
        ours = functools.partial(kernel, *product.arrays)
        results[size] = product.race({"cuBLAS": product.cublas, "Triton": triton, "swz": ours})
    print_sizes(results)

    rows = []
    for element in TYPES:
        rows += compare_variants(element, {variant: by_variant[element, variant].result() for variant in variants})
    costs = ["Shared bytes", "Excess wavefronts a block", "Error"]
    print(table(["Type", "Kernel", "ms", "TFLOP/s", "Share of cuBLAS", *costs], rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiles", action="store_true", help="time the generator's tile beside others instead")
    (compare_tiles if parser.parse_args().tiles else compare_peers)()
