"""From the arguments of one call of a kernel to its launch."""

from collections.abc import Callable, Sequence
from typing import Any

from swz import _programs
from swz._binding import Parameter, bind, check_arguments, check_array, check_overlaps
from swz._libraries import Library
from swz._programs import Launch, Recipe
from swz._views import View, name_device

# What to compile, which of its kernels to launch, and how.
Call = tuple[Recipe, str, Launch]


def start(recipe: Recipe, name: str, launch: Launch, arguments: Sequence[View | int], stream: int | None) -> None:
    devices = sorted({argument.device for argument in arguments if isinstance(argument, View)})
    if len(devices) > 1:
        raise ValueError(f"the arrays are on {' and '.join(map(name_device, devices))}")
    program = _programs.load(recipe, name, devices[0])
    values, views = bind(program.parameters, arguments)
    check_overlaps(program.parameters, views)
    if stream is None:
        program.emulate(values, launch, views)
    else:
        program.loaded.enqueue(values, launch, stream)


def find_leader(parameters: Sequence[Parameter], arguments: Sequence[Any]) -> Any:
    """The array whose library and stream a launch uses: the first that is written, or else the first of all."""
    arrays = [index for index, parameter in enumerate(parameters) if parameter["kind"] != "scalar"]
    written = [index for index in arrays if parameters[index]["written"]]
    return arguments[(written or arrays)[0]]


def launch_on_stream(
    call: Call,
    parameters: Sequence[Parameter],
    arguments: Sequence[Any],
    stream: int | None,
    find_library: Callable[[object], Library],
) -> list[View | int]:
    """Launches a kernel that writes its arrays in place, and returns the checked arguments.

    `find_library` gives the library of each array.
    """

    def read_array(parameter: Parameter, array: Any) -> View:
        library = find_library(array)
        check_array(parameter, view := library.view(array, stream))
        if parameter["written"]:
            library.prepare_to_write(array, view)
        return view

    start(*call, checked := check_arguments(parameters, arguments, read_array), stream)
    return checked
