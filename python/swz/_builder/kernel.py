"""`@swz.kernel`: a function that is compiled for the arguments of each call."""

import functools
import inspect
import linecache
import re
from collections.abc import Callable, Hashable, Sequence
from types import FunctionType
from typing import Any, NamedTuple

import numpy

from swz._builder import ir
from swz._builder.arguments import ALIGNMENT, READERS, describe, find_reader, list_overlaps
from swz._builder.arrays import Memory, make_array
from swz._builder.printer import Printer
from swz._builder.source import find_definition
from swz._builder.statements import Interpreter
from swz._builder.types import Type
from swz._core import Error
from swz._kernel import Kernel, Sizes, compile, read_sizes
from swz._programs import KEPT_KERNELS

Launch = Sizes | Callable[..., Sizes] | None


class Version(NamedTuple):
    kernel: Kernel
    # Whether all that it read from outside is still the same.
    is_current: Callable[[], bool]


def explain(error: Exception, location: ir.Location | None) -> str:
    """The error in a compiler's form, with the calls that led to it."""
    lines, label = [], f"error: {error}"
    if isinstance(error, RecursionError):
        label = "error: this is nested too deeply; a recursion must end by a constant condition, and a long unrolled loop cannot exit early"
    while location:
        lines += [f"{location.file}:{location.line}:{location.column}: {label}"]
        if source := linecache.getline(location.file, location.line).rstrip():
            lines += [source, " " * (location.column - 1) + "^"]
        location, label = location.caller, "note: called from here"
    return "\n".join(lines)


class KernelFunction:
    """What `@swz.kernel` makes of a function. Call it to launch it."""

    def __init__(self, function: FunctionType, block: Launch, grid: Launch, options: dict[str, Any]) -> None:
        if not isinstance(function, FunctionType):
            raise TypeError(f"@swz.kernel takes a function, not {type(function).__name__}")
        functools.update_wrapper(self, function)
        self._function, self._block, self._grid, self._options = function, block, grid, options
        # By the launch and the arguments' keys: where arrays overlap, and a version for whether any do.
        self._cache: dict[Hashable, tuple[list[tuple[int, int, range]], dict[bool, Version]]] = {}
        try:
            # The file may change before the first call.
            find_definition(function, function.__code__)
        except OSError as error:
            raise Error(str(error)) from None

    def __repr__(self) -> str:
        return f"<swz.kernel {self._function.__name__}>"

    def __call__(self, *arguments: Any, grid: Launch = None, block: Launch = None) -> Any:
        """Launches the kernel as `swz.Kernel` does. The keywords replace the decorator's."""
        return self.specialize(*arguments, grid=grid, block=block)(*arguments)

    def specialize(self, *arguments: Any, grid: Launch = None, block: Launch = None) -> Kernel:
        """The compiled kernel that a call with these arguments launches."""
        grid, block = self._grid if grid is None else grid, self._block if block is None else block
        if callable(grid):
            grid = grid(*arguments)
        if callable(block):
            block = block(*arguments)
        key: list[Hashable] = [
            tuple(grid) if type(grid) is list else grid,
            tuple(block) if type(block) is list else block,
        ]
        addresses = []
        for argument in arguments:
            if (reader := READERS.get(type(argument))) is None:
                reader = READERS[type(argument)] = find_reader(argument)
            own, address = reader(argument)
            key += own, address % ALIGNMENT if address else None
            addresses.append(address)
        if (entry := self._cache.get(whole := tuple(key))) is None:
            if len(self._cache) >= KEPT_KERNELS:
                self._cache = dict(list(self._cache.items())[KEPT_KERNELS // 2 :])
            entry = self._cache[whole] = list_overlaps(arguments, addresses), {}
        overlaps, versions = entry
        may_alias = False
        for first, second, distances in overlaps:
            if distances.start <= addresses[first] - addresses[second] < distances.stop:
                may_alias = True
        if (version := versions.get(may_alias)) is None or not version.is_current():
            sizes = read_sizes("block", block), read_sizes("grid", grid)
            version = versions[may_alias] = self._build(list(map(describe, arguments)), addresses, may_alias, *sizes)
        return version.kernel

    def _build(
        self,
        parameters: Sequence[Memory | Type],
        addresses: Sequence[int],
        may_alias: bool,
        block: Sequence[int],
        grid: Sequence[int],
    ) -> Version:
        function, code = self._function, self._function.__code__
        if not block or not grid:
            raise TypeError(f"{code.co_name} needs block= and grid=, in @swz.kernel or in the call")
        names = [*code.co_varnames[: code.co_argcount], *["argument"] * len(parameters)]
        try:
            inspect.signature(function, follow_wrapped=False).bind(*parameters)
        except TypeError as error:
            raise TypeError(f"{code.co_name}: {error}") from None
        location = ir.Location(code.co_filename, code.co_firstlineno, 1)
        builder, interpreter = ir.Builder(location, block, grid), Interpreter(function)
        token = ir.CURRENT.set(builder)
        try:
            values, signature = [], []
            for name, own, address in zip(names, parameters, addresses, strict=False):
                with ir.at_top():
                    value = ir.suggest_name(ir.make_value(own.type if isinstance(own, Memory) else own), name)
                values.append(make_array(own, value) if isinstance(own, Memory) else value)
                alignment = (address | ALIGNMENT) & -(address | ALIGNMENT)
                attributes = f" {{llvm.align = {alignment}{', llvm.noalias' * (not may_alias)}}}"
                signature.append((value, attributes * isinstance(own, Memory)))
            # NumPy's integers wrap in a kernel, whether they are constants or not.
            with numpy.errstate(all="ignore"):
                interpreter.wrap(function)(*values)
            printer = Printer(builder)
            text = printer.write_kernel(re.sub(r"\W", "_", code.co_name, flags=re.ASCII), signature, location)
        except Exception as error:
            raise Error(explain(error, builder.location)) from None
        finally:
            ir.CURRENT.reset(token)
        layouts = {name: array.layout for name, array in printer.shared.items() if array.layout is not None}
        options: dict[str, Any] = self._options | ({"layouts": layouts} if layouts else {})
        return Version(compile(text, **options), interpreter.host.compile_guards())


def kernel(
    function: Any = None,
    /,
    *,
    block: Launch = None,
    grid: Launch = None,
    arch: str | None = None,
    auto_swizzle: bool = False,
    max_padding_bytes: int | None = None,
    fma: bool = False,
    fast_math: bool = False,
) -> Callable[..., Any]:
    """Makes a GPU kernel of a function, which says what one thread does.

    `block` and `grid` are one to three numbers each, or a function that computes those from the arguments. A call can
    give them instead. The other keywords are those of `swz.compile`.
    """
    options = {"arch": arch, "auto_swizzle": auto_swizzle, "max_padding_bytes": max_padding_bytes}
    options |= {"fma": fma, "fast_math": fast_math}
    make = functools.partial(KernelFunction, block=block, grid=grid, options=options)
    return make if function is None else make(function)
