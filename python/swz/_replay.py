"""Launching again without checking again.

The checks of a launch take longer than the launch itself. Most of them depend only on the arrays' types, shapes,
strides and devices. So a kernel remembers their outcome, and a later launch only puts in new addresses and numbers.
"""

from collections.abc import Hashable, Sequence
from typing import Any

from swz._binding import IMPLIED, bind, list_disjoint, read_number
from swz._dispatch import find_library
from swz._launch import Call
from swz._libraries import Library
from swz._programs import Launch, Program, load
from swz._views import CPU, View


class Replay:
    """A launch on a GPU whose arrays were all of one library, and have passed the checks."""

    def __init__(self, program: Program, library: Library, arguments: Sequence[View | int]) -> None:
        parameters = program.parameters
        self.enqueue, self.library = program.loaded.enqueue, library
        self.values, views = bind(parameters, arguments)
        positions = [position for position, parameter in enumerate(parameters) if parameter["kind"] not in IMPLIED]
        explicit = list(enumerate(positions))
        # Each number's index, position and parameter, and then its last value with the bits of that.
        self.numbers = [(index, at, parameters[at], [(object(), 0)]) for index, at in explicit if at not in views]
        # The kernel's pointer lies some bytes before the array's first element, if the type has an offset.
        leads = {at: view.address - self.values[at] for at, view in views.items()}
        self.pointers = list(leads.items())
        self.written = [
            (index, views[at]._replace(capsule=None)) for index, at in explicit if parameters[at].get("written")
        ]
        self.leader = self.written[0][0] if self.written else positions.index(min(views))
        # For two pointers: the distances from the first to the second at which their arrays overlap.
        self.overlaps = []
        for first, second in list_disjoint(parameters, views):
            (start, end), (other_start, other_end) = views[first].find_bytes(), views[second].find_bytes()
            shift = leads[first] - leads[second]
            self.overlaps.append((first, second, range(shift - (other_end - other_start) + 1, shift + end - start)))

    def launch(self, arguments: Sequence[Any], arrays: Sequence[Any], launch: Launch) -> bool:
        """Returns False, without launching, if the full checks have something to say about `arguments`."""
        values, library = self.values.copy(), self.library
        addresses = library.get_addresses(arrays)
        for at, lead in reversed(self.pointers):
            if (address := addresses.pop()) <= lead:
                return False
            values[at] = address - lead
        for first, second, distances in self.overlaps:
            if values[second] - values[first] in distances:
                return False
        try:
            for index, at, parameter, last in self.numbers:
                number, values[at] = last[0]
                if arguments[index] is not number:
                    values[at] = read_number(parameter, arguments[index])
                    last[0] = arguments[index], values[at]
            for index, view in self.written:
                library.prepare_to_write(arguments[index], view)
        except (TypeError, ValueError, RuntimeError):
            return False
        self.enqueue(values, launch, library.get_stream(arguments[self.leader]) or 0)
        return True


class Replays:
    """What one kernel remembers of its launches."""

    KEPT = 64

    def __init__(self, arrays: Sequence[int], has_fixed_forms: bool = False) -> None:
        # The indices of the arguments that are arrays.
        self.arrays = arrays
        # Whether the caller sees to it that each array always has the same type, shape and strides.
        self.has_fixed_forms = has_fixed_forms
        # By the arrays' classes, and then by what their library says of them.
        self.known: dict[tuple[type, ...], tuple[Library, dict[Hashable, Replay]]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Replays, (self.arrays, self.has_fixed_forms)

    def launch(self, arguments: Sequence[Any], launch: Launch) -> bool:
        """Returns whether it has launched the kernel."""
        arrays = [arguments[index] for index in self.arrays]
        if (entry := self.known.get(tuple(map(type, arrays)))) is None:
            return False
        library, replays = entry
        if (key := library.identify(arrays)) is None:
            return False
        replay = replays.get(key if self.has_fixed_forms else (key, library.get_forms(arrays)))
        return replay is not None and replay.launch(arguments, arrays, launch)

    def add(self, call: Call, library: Library, arguments: Sequence[Any], checked: Sequence[View | int]) -> None:
        """Remembers a launch that has succeeded, if it can be repeated."""
        arrays, first = [arguments[index] for index in self.arrays], checked[self.arrays[0]]
        assert isinstance(first, View)
        if first.device == CPU or any(type(find_library(array)) is not type(library) for array in arrays):
            return
        if (key := library.identify(arrays)) is not None:
            _, replays = self.known.setdefault(tuple(map(type, arrays)), (library, {}))
            if len(replays) >= self.KEPT:
                replays.clear()
            key = key if self.has_fixed_forms else (key, library.get_forms(arrays))
            replays[key] = Replay(load(*call[:2], first.device), library, checked)
