"""A caller's arguments for the runs that work on copies: to compare, to time, to tune and to verify."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from swz import _core, _programs
from swz._binding import Parameter, bind, check_arguments, check_array, get_offset, list_explicit
from swz._dispatch import find_library
from swz._types import TYPES
from swz._views import CPU, View

# The trials run on CUDA's default stream.
STREAM = 0


class Arguments(NamedTuple):
    """Checked arguments: the bits of each number, and a view of each array. They stay valid while this object lives."""

    values: Sequence[View | int]

    def find_gpu(self) -> int:
        """The GPU that the arrays are on, or else the first."""
        return max([0, *(value.device for value in self.values if isinstance(value, View))])

    def describe(
        self, parameters: Sequence[Parameter], outputs: Collection[int]
    ) -> list[int | _core.ArraySource] | None:
        """A value for each parameter, or None for random ones. `outputs` are the arguments that start as 0xff bytes."""
        if not self.values and parameters:
            return None
        values, views = bind(parameters, self.values)
        described: list[int | _core.ArraySource] = list(values)
        indices = (index for index, value in enumerate(self.values) if isinstance(value, View))
        for index, (position, view) in zip(indices, views.items(), strict=True):
            start, end = view.find_bytes()
            size = TYPES[view.type].size
            described[position] = _core.ArraySource(
                gpu=None if view.device == CPU else _programs.open_gpu(view.device),
                address=start,
                # The bytes from the pointer that the kernel gets to the array's first element.
                leading_bytes=get_offset(parameters[position], view) * size,
                bytes=end - start,
                element_bytes=size,
                shape=view.shape,
                is_strided=not view.is_dense() or bool(get_offset(parameters[position], view)),
                is_output=index in outputs,
            )
        return described


def read_array(parameter: Parameter, array: Any) -> View:
    library = find_library(array)
    check_array(parameter, view := library.view(array, None if library.get_stream(array) is None else STREAM))
    return view


def read_arguments(name: str, parameters: Sequence[Parameter], arguments: Sequence[Any]) -> Arguments:
    """No arguments at all stand for random ones."""
    explicit = list_explicit(parameters)
    if arguments and len(arguments) != len(explicit):
        raise TypeError(f"@{name} has {len(explicit)} arguments, but gets {len(arguments)}")
    return Arguments(check_arguments(explicit, arguments, read_array) if arguments else [])


def find_outputs(*kernels: Sequence[Parameter]) -> set[int]:
    """The arguments that one of `kernels` writes and none reads.

    A caller's output may hold the right result already. A kernel that fails to write it would then seem to be right.
    """
    columns = zip(*map(list_explicit, kernels), strict=False)
    return {
        index
        for index, column in enumerate(columns)
        if any(one.get("written") for one in column) and not any(one.get("read", True) for one in column)
    }


def has_gpu() -> bool:
    try:
        _programs.open_gpu(0)
    except _core.Error:
        return False
    return True


def check_device(device: str | None) -> str:
    if device not in (None, "auto", "cpu", "cuda"):
        raise ValueError(f"device must be 'auto', 'cpu' or 'cuda', not {device!r}")
    return device or "auto"
