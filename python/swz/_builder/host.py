"""What a kernel reads from outside itself: globals, the variables of closures, and attributes and items of those.

They are constants in the compiled kernel, so each read leaves a *guard*: a test that it would still give the same.
A kernel gets mutable objects only in forms through which no read can escape that.
"""

import builtins
import enum
import functools
import operator
from collections.abc import Callable
from types import CellType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, NoReturn

import numpy

from swz._builder.flow import rebuild
from swz._builder.ir import RunTime
from swz._builder.library import PURE_FUNCTIONS
from swz._builder.types import Type, read_dtype
from swz._builder.values import is_same_constant
from swz._layout import Layout
from swz._libraries import is_instance

MISSING = object()
MAX_CONSTANT_ELEMENTS = 4096
PYTHON_CONSTANTS = (int, float, complex, str, bytes, range, slice, frozenset, type(None), type(...), enum.Enum)
IMMUTABLE = (*PYTHON_CONSTANTS, numpy.number, numpy.bool_, numpy.dtype, Layout, Type, RunTime)
# The results of their functions depend only on the arguments, except for these.
PURE_MODULES = ("math", "itertools", "numpy", "swz")
IMPURE_NAMES = ("load", "loadtxt", "genfromtxt", "fromfile", "memmap", "empty", "empty_like")


def is_pure(function: object) -> bool:
    module = getattr(function, "__module__", None) or ""
    if isinstance(function, numpy.ufunc) or function is Layout or module == "swz._builder.intrinsics":
        return True
    is_library = module in PURE_MODULES and getattr(function, "__name__", "") not in IMPURE_NAMES
    return callable(function) and (is_library or any(function is known for known in PURE_FUNCTIONS))


def is_same(a: object, b: object) -> bool:
    """For a value that is not the same object as before: a property makes a new one each time."""
    if isinstance(a, MethodType):
        return a == b
    if isinstance(a, tuple) and isinstance(b, tuple):
        return type(a) is type(b) and len(a) == len(b) and all(map(is_same, a, b))
    return a is b or is_same_constant(a, b)


class Opaque:
    """An object of which a kernel can only read attributes."""

    def __init__(self, inner: object) -> None:
        self.inner = inner

    def refuse(self, *_: object, **__: object) -> NoReturn:
        name = getattr(self.inner, "__qualname__", f"an object of type {type(self.inner).__name__}")
        hint = "pass it as an argument" if hasattr(self.inner, "shape") else "use it outside, and keep the result"
        raise TypeError(f"a kernel cannot use {name} in this way; {hint}")

    __call__ = __bool__ = __eq__ = __hash__ = __getitem__ = __iter__ = __len__ = __str__ = __repr__ = refuse


class Host:
    def __init__(self, wrap: Callable[[FunctionType], object], freeze: Callable[[list[Any]], None]) -> None:
        self.wrap, self.freeze = wrap, freeze
        self.guards: dict[str, None] = {}
        # The objects that the guards name, and by its id what each object became.
        self.objects: dict[str, object] = {}
        self.admitted: dict[int, tuple[object, Any]] = {}

    def watch(self, test: str, *objects: object) -> None:
        """`test` is a Python expression, with `{}` for each object."""
        self.objects |= {f"at{id(x)}": x for x in objects}
        self.guards[test.format(*(f"at{id(x)}" for x in objects))] = None

    def watch_value(self, read: str, owner: object, value: object) -> Any:
        self.watch(f"({read} is {{1}} or is_same({read}, {{1}}))", owner, value)
        return self.admit(value)

    def compile_guards(self, count: int) -> Callable[..., bool]:
        """A function that tests all the guards, given a launch's `count` arguments, its grid and its block."""
        unpack = f"[{', '.join(f'x{k}' for k in range(count))}] = arguments"
        text = f"def test(arguments, grid, block):\n try: {unpack}; return {' and '.join(self.guards)}"
        text += "\n except Exception: return False"
        exec(text, names := {**self.objects, "is_same": is_same, "is_": operator.is_})
        return names["test"]  # type: ignore[return-value]

    def read_global(self, names: dict[str, Any], name: str) -> Any:
        if name in names:
            return self.watch_value(f"{{0}}[{name!r}]", names, names[name])
        if not hasattr(builtins, name):
            raise NameError(f"name {name!r} is not defined")
        self.watch(f"{name!r} not in {{}}", names)
        return self.admit(getattr(builtins, name))

    def read_cell(self, cell: CellType) -> Any:
        return self.watch_value("{0}.cell_contents", cell, cell.cell_contents)

    def read_attribute(self, owner: object, name: str) -> Any:
        value = getattr(owner, name)
        if isinstance(owner, ModuleType) and owner.__name__ in PURE_MODULES:
            return self.admit(value)
        return self.watch_value(f"{{0}}.{name}", owner, value)

    def admit(self, x: object) -> Any:
        """What the kernel sees for an object from outside."""
        if id(x) not in self.admitted:
            self.admitted[id(x)] = x, self.convert(x)
        return self.admitted[id(x)][1]

    def convert(self, x: Any) -> Any:
        if isinstance(x, IMMUTABLE) or is_pure(x):
            return x
        if is_instance(x, "torch", "dtype"):
            # It has to equal an array's `.dtype`.
            return read_dtype(x).dtype
        if isinstance(x, tuple):
            return rebuild(x, list(map(self.admit, x)))
        if type(x) in (list, dict):
            for part in ("{0}", "{0}.values()") if isinstance(x, dict) else ("{0}",):
                items = tuple(x.values() if "values" in part else x)
                self.watch(f"len({{0}}) == {len(x)} and all(map(is_, {part}, {{1}}))", x, items)
            if isinstance(x, dict):
                return MappingProxyType({self.admit(key): self.admit(value) for key, value in x.items()})
            self.freeze(copy := list(map(self.admit, x)))
            return copy
        if type(x) is numpy.ndarray and x.size <= MAX_CONSTANT_ELEMENTS and x.dtype.kind in "biuf":
            self.watch("({0}.dtype, {0}.shape, {0}.tobytes()) == {1}", x, (x.dtype, x.shape, x.tobytes()))
            return x.copy()
        if isinstance(x, FunctionType):
            return self.wrap(x)
        if isinstance(x, MethodType):
            return functools.partial(self.admit(x.__func__), self.admit(x.__self__))
        if isinstance(x, functools.partial):
            return functools.partial(self.admit(x.func), *self.admit(x.args), **self.admit(x.keywords))
        return Opaque(x)
