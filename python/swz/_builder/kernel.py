"""`@swz.kernel`: a function that is compiled for the arguments of each call."""

import copy
import functools
import inspect
import linecache
import re
import sys
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import numpy

from swz._builder import ir
from swz._builder.arguments import describe
from swz._builder.arrays import Memory, make_array
from swz._builder.printer import Printer
from swz._builder.source import find_definition
from swz._builder.statements import Interpreter
from swz._core import Error
from swz._kernel import Kernel, Sizes, compile, read_sizes

Launch = Sizes | Callable[..., Sizes] | None
# A launch tests the versions in turn, so not many are kept. An older one is built again, but its code is cached.
KEPT_VERSIONS = 64


def explain(error: Exception, location: ir.Location | None) -> str:
    """The error in a compiler's form, with the calls that led to it."""
    lines, label = [], f"error: {error}"
    if isinstance(error, RecursionError):
        label = "error: this nests too deeply; a recursion must end by a constant condition, "
        label += "and a long unrolled loop cannot exit early"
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
        # Each with a test of whether it fits a call. The one that was used last comes first.
        self._versions: list[tuple[Callable[..., bool], Kernel]] = []
        try:
            # The file may change before the first call.
            find_definition(function, function.__code__)
        except OSError as error:
            raise Error(str(error)) from None

    def __repr__(self) -> str:
        return f"<swz.kernel {self._function.__name__}>"

    def __call__(self, *arguments: Any, grid: Launch = None, block: Launch = None) -> Any:
        """Launches the kernel as `swz.Kernel` does. The keywords replace the decorator's."""
        if (torch := sys.modules.get("torch")) and torch.compiler.is_dynamo_compiling():
            # A graph break. torch.compile would otherwise try to compile the builder itself.
            return torch.compiler.disable(self.__call__)(*arguments, grid=grid, block=block)
        kernel = self._find_version(arguments, grid, block)
        launch, replays = kernel._launch, kernel._guarded_replays
        return None if replays.launch(arguments, launch) else kernel._check_and_launch(arguments, launch, replays)

    def __getattr__(self, name: str) -> Any:
        """`time`, `tune` and `verify` are those of the kernel for their arguments."""
        if name not in ("time", "tune", "verify"):
            hint = f"; its code depends on its arguments, so use .specialize(*arguments).{name}" * hasattr(Kernel, name)
            raise AttributeError(f"a @swz.kernel has no attribute {name!r}{hint}")

        def method(*arguments: Any, grid: Launch = None, block: Launch = None, **keywords: Any) -> Any:
            return getattr(self.specialize(*arguments, grid=grid, block=block), name)(*arguments, **keywords)

        return method

    def specialize(self, *arguments: Any, grid: Launch = None, block: Launch = None) -> Kernel:
        """The compiled kernel that a call with these arguments launches."""
        return self._find_version(arguments, grid, block)

    def _find_version(self, arguments: Sequence[Any], grid: Any, block: Any) -> Kernel:
        grid, block = self._grid if grid is None else grid, self._block if block is None else block
        if callable(grid):
            grid = grid(*arguments)
        if callable(block):
            block = block(*arguments)
        for fits, kernel in (versions := self._versions):
            if fits(arguments, grid, block):
                if kernel is not versions[0][1]:
                    self._versions = [(fits, kernel), *(own for own in versions if own[1] is not kernel)]
                return kernel
        version = self._build(arguments, grid, block)
        self._versions = [version, *versions[: KEPT_VERSIONS - 1]]
        return version[1]

    def _build(self, arguments: Sequence[Any], grid: Any, block: Any) -> tuple[Callable[..., bool], Kernel]:
        function, code = self._function, self._function.__code__
        if block is None or grid is None:
            raise TypeError(f"{code.co_name} needs block= and grid=, in @swz.kernel or in the call")
        names = [*code.co_varnames[: code.co_argcount], *["argument"] * len(arguments)]
        try:
            inspect.signature(function, follow_wrapped=False).bind(*arguments)
        except TypeError as error:
            raise TypeError(f"{code.co_name}: {error}") from None
        location = ir.Location(code.co_filename, code.co_firstlineno, 1)
        builder = ir.Builder(location, read_sizes("block", block), read_sizes("grid", grid))
        interpreter = Interpreter(function)
        interpreter.host.watch("grid == {} and block == {}", copy.copy(grid), copy.copy(block))
        parameters = describe(arguments, interpreter.host)
        token = ir.CURRENT.set(builder)
        try:
            values, signature = [], []
            for name, (own, attributes) in zip(names, parameters, strict=False):
                with ir.at_top():
                    value = ir.suggest_name(ir.make_value(own.type if isinstance(own, Memory) else own), name)
                values.append(make_array(own, value) if isinstance(own, Memory) else value)
                signature.append((value, attributes))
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
        compiled = compile(text, **options)
        compiled._signs = {
            k: "u" if own.element.kind == "u" else "s"
            for k, (own, _) in enumerate(parameters)
            if isinstance(own, Memory) and own.element.kind in "iu"
        }
        return interpreter.host.compile_guards(len(arguments)), compiled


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
