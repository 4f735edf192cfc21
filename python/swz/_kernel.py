"""Compiling MLIR, and launching the result."""

import functools
import json
import operator
import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from swz import _core, _programs
from swz._binding import Parameter, list_explicit
from swz._dispatch import find_library
from swz._functions import write_function
from swz._launch import Call, find_leader, launch_on_stream
from swz._layout import Layout
from swz._libraries import is_instance
from swz._programs import Launch, Options, Recipe, Source
from swz._replay import Replays
from swz._sources import read_source
from swz._trials import check_device, find_outputs, read_arguments

Sizes = int | Sequence[int]


def read_sizes(name: str, sizes: Sizes | None) -> tuple[int, ...]:
    """x, y and z, or nothing for None."""
    if sizes is None:
        return ()
    # Testing for the abstract class takes longer than the rest.
    is_one = isinstance(sizes, int) or not isinstance(sizes, (tuple, Sequence))
    numbers = (operator.index(sizes),) if is_one else tuple(map(operator.index, sizes))  # type: ignore[arg-type]
    if not 1 <= len(numbers) <= 3 or min(numbers) < 1 or max(numbers) >= 2**31:
        raise ValueError(f"a {name} is 1 to 3 numbers from 1 to 2^31 - 1, not {sizes}")
    return (*numbers, 1, 1)[:3]


def read_count(name: str, value: int) -> int:
    if not 0 <= operator.index(value) < 2**32:
        raise ValueError(f"{name} must be from 0 to 2^32 - 1, not {value}")
    return operator.index(value)


class SharedBuffer(NamedTuple):
    """A buffer in shared memory. A dynamic extent is negative."""

    shape: tuple[int, ...]
    # As MLIR writes them. The layout of a buffer with no encoding is "none".
    dtype: str
    layout: str


def write_layout(layout: Any, buffer: str, recipe: Recipe, kernel: str | None) -> str:
    """The text of a layout for the shared buffer that is called `buffer` in a recipe's source."""
    if isinstance(layout, str) or type(layout).__module__.startswith("triton."):
        return str(layout)
    if not callable(layout) and not isinstance(layout, Layout):
        raise TypeError(f"a layout is text, a swz.Layout or a function of the indices, not {type(layout).__name__}")
    _, buffers = _programs.apply_layouts(recipe.source, Options(kernel=kernel or ""), "sm_90")
    shapes = {tuple(shape) for name, shape, _, _ in buffers if name == buffer}
    if not shapes:
        # The compiler refuses the name, and lists those that there are.
        return "none"
    if len(shapes) > 1:
        raise ValueError(f"buffers of several shapes are called {buffer!r}, so its layout must be text")
    if not isinstance(layout, Layout):
        return write_function(layout, *shapes)
    if layout.shape not in shapes:
        raise ValueError(f"the layout is for the shape {layout.shape}, but {buffer!r} has {shapes.pop()}")
    return layout._tile.attribute


def check_layouts(layouts: Mapping[str, Any] | None) -> Mapping[str, Any]:
    if not isinstance(layouts, Mapping | None):
        raise TypeError(f"layouts is a dict whose keys are the names of buffers, not a {type(layouts).__name__}")
    return layouts or {}


def add_layouts(recipe: Recipe, layouts: Mapping[str, Any], kernel: str | None) -> Recipe:
    texts = {buffer: write_layout(layout, buffer, recipe, kernel) for buffer, layout in layouts.items()}
    merged = tuple((dict(recipe.options.layouts) | texts).items())
    return recipe._replace(options=recipe.options._replace(layouts=merged, kernel=kernel or ""))


class Kernel:
    """What `compile` returns. Call it to launch it. Of a source with several kernels, `kernel["name"]` is one."""

    def __init__(
        self, recipe: Recipe, arch: str, name: str | None = None, grid: Sizes | None = None, log: str = ""
    ) -> None:
        assert isinstance(recipe.source, Source)
        self._recipe, self._source, self._arch, self._name, self._log = recipe, recipe.source, arch, name, log
        self._block, self._grid = recipe.options.block or None, read_sizes("grid", grid) or None
        self._code = _programs.build(recipe.source, recipe.options, arch)
        self._kernels = {kernel["name"]: kernel for kernel in self.manifest["kernels"]}
        # MLIR's integers have no sign, but Python's arrays do: "s" or "u", by the index of such an argument.
        self._signs: Mapping[int, str] = {}

    def _derive(self, recipe: Recipe, name: str | None, grid: Sizes | None, log: str = "") -> "Kernel":
        """Another kernel for the same arguments."""
        kernel = Kernel(recipe, self._arch, name, grid, log)
        kernel._signs = self._signs
        return kernel

    @functools.cached_property
    def _info(self) -> dict[str, Any]:
        info: dict[str, Any] = self._kernels[self.name]
        explicit: list[Any] = list_explicit(info["arguments"])
        for index, sign in self._signs.items():
            explicit[index]["type"] = sign + explicit[index]["type"].lstrip("su")
        return info

    @functools.cached_property
    def _parameters(self) -> list[Parameter]:
        return list_explicit(self._info["arguments"])

    @functools.cached_property
    def _launch(self) -> Launch:
        """What `compile` was given, as far as the IR does not say."""
        has_grid = self._info["grid"] or "gridFactors" in self._info
        return Launch(None if has_grid else self._grid, None if self._info["block"] else self._block)

    @functools.cached_property
    def _replays(self) -> Replays:
        arrays = [index for index, parameter in enumerate(self._parameters) if parameter["kind"] != "scalar"]
        if not arrays:
            raise TypeError(f"@{self.name} takes no array, so there is no device to launch it on")
        return Replays(arrays)

    @functools.cached_property
    def _guarded_replays(self) -> Replays:
        """For a `@swz.kernel`, whose guards have tested the arrays' types, shapes and strides."""
        return Replays(self._replays.arrays, has_fixed_forms=True)

    @property
    def mlir(self) -> str:
        """The MLIR: the source's own text, or if any layouts were asked for, the IR that has them."""
        options = self._recipe.options
        if options.layouts or options.auto_swizzle or self._source.text.startswith(b"ML\xefR"):
            return _programs.apply_layouts(self._source, options, self._arch)[0]
        return self._source.text.decode("utf-8-sig", "replace")

    @property
    def buffers(self) -> dict[str, SharedBuffer]:
        """The shared buffers that have names."""
        options = self._recipe.options
        if not options.layouts:
            options = options._replace(kernel=self._name or "")
        _, buffers = _programs.apply_layouts(self._source, options, self._arch)
        return {name: SharedBuffer(tuple(shape), dtype, layout) for name, shape, dtype, layout in buffers if name}

    @property
    def ptx(self) -> str:
        """The PTX of all the source's kernels."""
        return self._code.binary.decode()

    @property
    def cubin(self) -> bytes:
        """Their machine code. This runs `ptxas`, which the extra `swz[cuda]` brings."""
        return _programs.build(self._recipe.source, self._recipe.options, self._arch, True).binary

    @property
    def manifest(self) -> dict[str, Any]:
        """What `swz compile --manifest` writes: the architecture, and each kernel's launch and parameters."""
        manifest: dict[str, Any] = json.loads(self._code.manifest)
        return manifest

    @property
    def diagnostics(self) -> str:
        """The compiler's remarks and warnings, such as which layouts it has chosen. Also the times of `tune`."""
        return self._log + self._code.diagnostics

    @property
    def name(self) -> str:
        """The kernel that a call launches."""
        if self._name is None and len(self._kernels) != 1:
            names = " or ".join(f"kernel[{name!r}]" for name in self._kernels)
            raise ValueError(
                f"the source has several kernels; select one with {names}" if names else "the source has no kernel"
            )
        return self._name or str(next(iter(self._kernels)))

    def __getitem__(self, name: str) -> "Kernel":
        if name not in self._kernels:
            raise KeyError(f"there is no kernel {name!r}, only {', '.join(self._kernels)}")
        return self._derive(self._recipe, name, self._grid, self._log)

    # Without this, Python would iterate by trying the names 0, 1, and so on.
    __iter__ = None

    def __repr__(self) -> str:
        return f"<swz.Kernel {self._name or ', '.join(self._kernels)} for {self._arch}>"

    def load(self, device: int = 0) -> None:
        """Has the driver compile it for this GPU now, which the first launch would otherwise wait for."""
        _programs.load(self._recipe, self.name, device)

    def with_layouts(self, layouts: Mapping[str, Any], *, max_padding_bytes: int | None = None) -> "Kernel":
        """The same kernel with other layouts, as for `compile`. The buffers that are not named keep theirs."""
        recipe = add_layouts(self._recipe, check_layouts(layouts), self._name)
        if max_padding_bytes is not None:
            padding = read_count("max_padding_bytes", max_padding_bytes)
            recipe = recipe._replace(options=recipe.options._replace(max_padding_bytes=padding))
        return self._derive(recipe, self._name, self._grid)

    def _with_sizes(self, block: Sizes | None, grid: Sizes | None) -> "Kernel":
        options = self._recipe.options
        if block is not None and not self._info["block"]:
            options = options._replace(block=read_sizes("block", block))
        return self._derive(self._recipe._replace(options=options), self._name, grid or self._grid, self._log)

    def _read_launch(
        self,
        grid: Sizes | None = None,
        block: Sizes | None = None,
        cluster: Sizes | None = None,
        dynamic_shared_bytes: int | None = None,
    ) -> Launch:
        if grid is None and block is None and cluster is None and dynamic_shared_bytes is None:
            return self._launch
        return Launch(
            read_sizes("grid", grid) or self._launch.grid,
            read_sizes("block", block) or self._launch.block,
            None if dynamic_shared_bytes is None else operator.index(dynamic_shared_bytes),
            read_sizes("cluster", cluster) or None,
        )

    def __call__(
        self,
        *arguments: Any,
        grid: Sizes | None = None,
        block: Sizes | None = None,
        cluster: Sizes | None = None,
        dynamic_shared_bytes: int | None = None,
    ) -> Any:
        """Launches the kernel, with an array or a number for each of its arguments.

        The keywords are for what neither the IR nor `compile` says. On a GPU, the launch goes on the current stream of the first array
        that is written, and this does not wait for it; arrays of another library must live until it has run. Arrays
        on the host run on the CPU device, which checks each access.

        Returns None, except for JAX, whose arrays cannot change: then it is the new value of the array that the kernel
        writes, or a tuple of them.
        """
        parameters = self._parameters
        if len(arguments) != len(parameters):
            raise TypeError(f"@{self.name} has {len(parameters)} arguments, but gets {len(arguments)}")
        launch, replays = self._read_launch(grid, block, cluster, dynamic_shared_bytes), self._replays
        return None if replays.launch(arguments, launch) else self._check_and_launch(arguments, launch, replays)

    def _check_and_launch(self, arguments: Sequence[Any], launch: Launch, replays: Replays) -> Any:
        call, parameters = (self._recipe, self.name, launch), self._parameters
        if tensors := [
            arguments[index] for index in replays.arrays if is_instance(arguments[index], "torch", "Tensor")
        ]:
            import swz._torch

            if any(map(swz._torch.is_traced, tensors)):
                return swz._torch.record_launch(call, parameters, arguments)
        return launch_now(call, parameters, arguments, replays)

    def time(self, *arguments: Any, **sizes: Any) -> float:
        """The milliseconds of one launch on a GPU, by CUDA's events: the median of 7 batches of 5.

        Like `tune` and `verify`, it takes a launch's arguments and keywords, and works on copies of the arrays, which
        may be on the host. Without arguments, it makes up random ones.
        """
        parameters = self._info["arguments"]
        checked = read_arguments(self.name, parameters, arguments)
        loaded = _programs.load(self._recipe, self.name, checked.find_gpu()).loaded
        values = checked.describe(parameters, find_outputs(parameters))
        return _core.run_once(loaded, self._read_launch(**sizes), values, 0, True).milliseconds

    def tune(self, *arguments: Any, max_padding_bytes: int | None = None, variants: int = 8, **sizes: Any) -> "Kernel":
        """Times the most promising layouts on a GPU, as `swz tune` does, and returns the fastest kernel.

        Buffers with an encoding keep it. The result's `diagnostics` have each variant's time.
        """
        parameters, options = self._info["arguments"], self._recipe.options
        if max_padding_bytes is not None:
            options = options._replace(max_padding_bytes=read_count("max_padding_bytes", max_padding_bytes))
        checked, launch = read_arguments(self.name, parameters, arguments), self._read_launch(**sizes)
        text, log = _core.tune(
            self._source,
            (self._recipe.arch or "", _programs.find_toolkit(), options),
            self.name,
            launch,
            checked.describe(parameters, find_outputs(parameters)),
            _programs.open_gpu(checked.find_gpu()),
            read_count("variants", variants),
        )
        kept = Options(block=tuple(launch.block or ()), fma=options.fma, fast_math=options.fast_math)
        return self._derive(Recipe(Source(text, "<tuned>"), kept, self._recipe.arch), self._name, launch.grid, log)

    def verify(
        self,
        *arguments: Any,
        against: "Kernel | str | bytes | os.PathLike[str] | None" = None,
        device: str | None = None,
        blocks: int = 3,
        seed: int = 0,
        size: int = 75,
        **sizes: Any,
    ) -> str:
        """Compares the kernel with the plain lowering of its source, or of `against`, as `swz verify` does.

        The keywords are that command's flags. Returns a line that says what was compared.

        Raises:
            Error: With the first element that differs, or with a race or a bad access.
        """
        parameters = self._info["arguments"]
        checked = read_arguments(self.name, parameters, arguments)
        other = against if against is None or isinstance(against, Kernel) else compile(against, arch=self._recipe.arch)
        reference = parameters if other is None else (other._kernels.get(self.name) or other._info)["arguments"]
        return _core.verify(
            self._source,
            (self._recipe.arch or "", _programs.find_toolkit(), self._recipe.options),
            self.name,
            self._read_launch(**sizes),
            checked.describe(parameters, find_outputs(parameters, reference)),
            None if other is None else other._source,
            check_device(device),
            [read_count("blocks", blocks), read_count("seed", seed), read_count("size", size)],
        ).rstrip()


def launch_now(call: Call, parameters: Sequence[Parameter], arguments: Sequence[Any], replays: Replays) -> Any:
    """Launches on the stream of the first array that is written, or else of the first array."""
    leader = find_leader(parameters, arguments)
    if not (library := find_library(leader)).is_mutable:
        from swz._jax import launch_kernel

        return launch_kernel(call, parameters, arguments)
    checked = launch_on_stream(call, parameters, arguments, library.get_stream(leader), find_library)
    replays.add(call, library, arguments, checked)
    return None


def find_default_arch() -> str:
    try:
        return _programs.open_gpu(0).arch
    except _core.Error:
        return "sm_90"


def compile(
    source: str | bytes | os.PathLike[str],
    *,
    arch: str | None = None,
    layouts: Mapping[str, Any] | None = None,
    auto_swizzle: bool = False,
    max_padding_bytes: int | None = None,
    block: Sizes | None = None,
    grid: Sizes | None = None,
    fma: bool = False,
    fast_math: bool = False,
    name: str | None = None,
) -> Kernel:
    """Compiles the kernels in MLIR text or bytecode, or in the file at a path.

    Args:
        arch: Such as "sm_90a". By default, `ptx` is for the first GPU, or sm_90 without one, and a launch uses its GPU's own.
        layouts: For each name of a shared buffer: text in any notation, "auto", a `Layout`, or a function of the indices.
        auto_swizzle: Chooses the layout of each other shared buffer.
        max_padding_bytes: Lets a chosen layout add this many bytes. Unless a layout is "auto", it implies `auto_swizzle`.
        block: The threads, if the IR does not say. The choice, the report and the launches use it.
        grid: The blocks, in the same way.
        fma: Lets a product and a sum round only once.
        fast_math: The same, and f32 may use the GPU's approximations.
        name: What diagnostics call the source.

    Raises:
        Error: With the compiler's diagnostics.
    """
    padding = read_count("max_padding_bytes", max_padding_bytes or 0)
    if arch is not None and not str(arch).startswith("sm_"):
        raise ValueError(f"an architecture has a name such as 'sm_90', not {arch!r}")
    has_auto = any(isinstance(layout, str) and layout == "auto" for layout in check_layouts(layouts).values())
    chooses = bool(auto_swizzle) or (max_padding_bytes is not None and not has_auto)
    options = Options(chooses, read_sizes("block", block), padding, bool(fma), bool(fast_math))
    text = read_source(source)
    recipe = add_layouts(Recipe(text._replace(name=name or text.name), options, arch), layouts or {}, None)
    kernel = Kernel(recipe, arch or find_default_arch(), grid=grid)
    if "warning: " in kernel.diagnostics:
        warnings.warn(kernel.diagnostics.rstrip(), stacklevel=2)
    return kernel
