"""A caller's arrays and numbers as the values of a kernel's parameters, by its manifest."""

import itertools
import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from swz import _core
from swz._types import TYPES, can_hold
from swz._views import View

Parameter = Mapping[str, Any]
IMPLIED = ("size", "offset", "stride")
MASK = 2**64 - 1


def list_explicit(parameters: Sequence[Parameter]) -> list[Parameter]:
    """The parameters that a caller passes; the others follow from an array."""
    return [parameter for parameter in parameters if parameter["kind"] not in IMPLIED]


def read_number(parameter: Parameter, value: object) -> int:
    """The bits of `value` in the parameter's type."""
    # Testing for an abstract class takes longer than the rest.
    if "f" in parameter["type"] and isinstance(value, (float, int, numbers.Real)):
        return _core.read_scalar(float(value).hex(), parameter["type"])
    if isinstance(value, (int, numbers.Integral)):
        return _core.read_scalar(str(int(value)), parameter["type"])
    raise TypeError(f"the kernel takes a number of type {parameter['type']}, not {type(value).__name__}")


def check_array(parameter: Parameter, view: View) -> None:
    if parameter["kind"] == "tensorMapPointer":
        raise TypeError("a tensor map needs a swz.tensor attribute that names its array")
    shape = parameter["shape"]
    fits = len(shape) == len(view.shape) and all(
        size in (None, own) for size, own in zip(shape, view.shape, strict=True)
    )
    if not fits or not can_hold(view.type, parameter["type"]):
        wanted = "".join(f"{'?' if size is None else size}x" for size in shape) + parameter["type"]
        raise (TypeError if fits else ValueError)(
            f"the kernel takes {wanted}, but the array has shape {view.shape} and dtype {view.type}"
        )
    if not (view.is_dense() if parameter["dense"] else view.has_strides(parameter["strides"])):
        wanted = "a contiguous array" if parameter["dense"] else f"the strides {tuple(parameter['strides'])}"
        raise ValueError(f"the kernel takes {wanted}, but the array has the strides {view.strides}")


def check_arguments(
    parameters: Sequence[Parameter], arguments: Sequence[Any], read_array: Callable[[Parameter, Any], View]
) -> list[View | int]:
    """The bits of each number, and the view of each array that `read_array` gives. An error names its argument."""
    checked: list[View | int] = []
    for index, (parameter, argument) in enumerate(zip(parameters, arguments, strict=True)):
        try:
            checked.append((read_number if parameter["kind"] == "scalar" else read_array)(parameter, argument))
        except (TypeError, ValueError, _core.Error) as error:
            raise type(error)(f"argument {index}: {error}") from None
    return checked


def list_disjoint(parameters: Sequence[Parameter], views: Mapping[int, View]) -> list[tuple[int, int]]:
    """The pairs of arrays that must not overlap. Only dense ones are listed, since arrays with gaps may interleave."""
    return [
        (first, second)
        for first, second in itertools.combinations(views, 2)
        if (parameters[first].get("noalias") or parameters[second].get("noalias"))
        and (parameters[first]["written"] or parameters[second]["written"])
        and views[first].is_dense()
        and views[second].is_dense()
    ]


def check_overlaps(parameters: Sequence[Parameter], views: Mapping[int, View]) -> None:
    if any(views[first].may_overlap(views[second]) for first, second in list_disjoint(parameters, views)):
        raise ValueError("two arrays overlap, but the kernel writes one and marks one llvm.noalias")


def get_offset(parameter: Parameter, view: View) -> int:
    """The elements from the pointer that the kernel gets to the array's first."""
    offset: int | None = parameter.get("offset", 0)
    return (view.address - view.find_bytes()[0]) // TYPES[view.type].size if offset is None else offset


def bind(parameters: Sequence[Parameter], arguments: Sequence[View | int]) -> tuple[list[int], dict[int, View]]:
    """A value for each parameter, and the view behind each pointer. The arguments have been checked."""
    values: list[int] = []
    views: dict[int, View] = {}
    rest = iter(arguments)
    for position, parameter in enumerate(parameters):
        if parameter["kind"] in IMPLIED:
            owner = max(views)
            if parameter["kind"] == "offset":
                values.append(get_offset(parameters[owner], views[owner]))
            else:
                known = views[owner].shape if parameter["kind"] == "size" else views[owner].strides
                # A stride can be negative here only if no access uses it.
                values.append(max(known[parameter["dim"]], 0))
        elif isinstance(argument := next(rest), View):
            views[position] = argument
            values.append(argument.address - get_offset(parameter, argument) * TYPES[argument.type].size & MASK)
        else:
            values.append(argument)
    return values, views
