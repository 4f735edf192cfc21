"""From a recipe to code, and from code to a kernel that is loaded on a device. Both steps are cached."""

import functools
import json
import operator
import os
import shutil
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from swz import _cache, _core
from swz._views import CPU, View

KEPT_KERNELS = 256
CPU_ARCH = "cpu"


class Options(NamedTuple):
    auto_swizzle: bool = False
    block: tuple[int, ...] = ()
    max_padding_bytes: int = 0
    fma: bool = False
    fast_math: bool = False
    # Pairs of a buffer's name and a layout as text.
    layouts: tuple[tuple[str, str], ...] = ()
    # The kernel whose buffers those are, or nothing for any.
    kernel: str = ""


class Source(NamedTuple):
    text: bytes
    # For diagnostics.
    name: str


class Permutation(NamedTuple):
    """The flags of `swz gen permute`."""

    shape: tuple[int, ...]
    perm: tuple[int, ...]
    strides: tuple[int, ...]
    type: str
    result_type: str
    alignment: int
    output_alignment: int
    saturate: bool
    gpu: str | None


class Recipe(NamedTuple):
    source: Source | Permutation
    options: Options = Options()
    # None to compile for whichever GPU it runs on.
    arch: str | None = None


class Code(NamedTuple):
    binary: bytes
    manifest: str
    diagnostics: str


class Launch(NamedTuple):
    grid: Sequence[int] | None = None
    block: Sequence[int] | None = None
    dynamic_shared_bytes: int | None = None
    cluster: Sequence[int] | None = None


@functools.cache
def find_toolkit() -> str:
    """Where NVIDIA's wheels have put libdevice, ptxas and nvcc, or else nothing."""
    folders = (os.path.join(folder, "nvidia", name) for folder in sys.path for name in ("cu13", "cuda_nvcc"))
    return next((os.path.abspath(folder) for folder in folders if os.path.isdir(f"{folder}/nvvm/libdevice")), "")


@functools.cache
def open_gpu(device: int) -> _core.Gpu:
    return _core.open_gpu(device)


def generate(generator: str, **flags: Any) -> bytes:
    """What `swz gen` prints. A flag that is None is left out, and None in a list is a dynamic number."""

    def write(value: Any) -> str:
        if isinstance(value, str | bool):
            return str(value)
        if hasattr(value, "__len__"):
            return ",".join("?" if item is None else write(item) for item in value)
        return str(operator.index(value))

    words = [f"--{flag.replace('_', '-')}={write(value)}" for flag, value in flags.items() if value is not None]
    return _core.generate(generator, words)


@functools.lru_cache(KEPT_KERNELS)
def apply_layouts(source: Source, options: Options, arch: str) -> tuple[str, list[tuple[str, list[int], str, str]]]:
    """The MLIR under the layouts of `options`, and each shared buffer's name, shape, type and layout."""
    return _core.apply_layouts(source, (arch, "", options))


@functools.lru_cache(KEPT_KERNELS)
def build(source: Source | Permutation, options: Options, arch: str, is_cubin: bool = False) -> Code:
    def make() -> bytes:
        text = source if isinstance(source, Source) else Source(generate("permute", **source._asdict()), "<permute>")
        binary, *rest = _core.compile(text, (arch, find_toolkit(), options), is_cubin)
        return json.dumps(rest).encode() + b"\n" + binary

    toolkits = [shutil.which("ptxas"), find_toolkit(), *map(os.environ.get, ("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"))]
    rest, _, binary = _cache.fetch((source, options, arch, is_cubin, toolkits), make).partition(b"\n")
    return Code(binary, *json.loads(rest))


class Program:
    """One kernel on one device."""

    def __init__(self, recipe: Recipe, name: str, device: int, is_cubin: bool = False) -> None:
        gpu = None if device == CPU else open_gpu(device)
        code = build(recipe.source, recipe.options, (recipe.arch or gpu.arch) if gpu else CPU_ARCH, is_cubin)
        self.loaded = _core.load(gpu, code.binary, code.manifest, name)
        (self.info,) = (kernel for kernel in json.loads(code.manifest)["kernels"] if kernel["name"] == name)
        self.parameters: list[dict[str, Any]] = self.info["arguments"]

    def emulate(self, values: Sequence[int], launch: Launch, views: dict[int, View]) -> None:
        """Runs on the CPU. `views` has the array behind each parameter that is a pointer."""
        regions: list[tuple[int, int, bool, list[int]]] = []
        # Merge the arrays that overlap into one region, so that their copies overlap too.
        for (start, end), position in sorted((view.find_bytes(), position) for position, view in views.items()):
            region = (start, end, self.parameters[position]["written"], [position])
            if regions and start < regions[-1][1]:
                first, last, is_written, positions = regions.pop()
                region = (first, max(last, end), is_written or region[2], [*positions, position])
            regions.append(region)
        self.loaded.emulate(values, launch, regions)


load = functools.lru_cache(KEPT_KERNELS)(Program)
