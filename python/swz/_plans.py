"""From a permutation to its kernel, and the launches of `permute` that a caller has forced."""

import functools
import operator
from typing import Any

from swz import _programs
from swz._libraries import Form, Library, could_round_twice
from swz._programs import Launch, Permutation, Recipe
from swz._types import TYPES
from swz._views import CPU, View, dense_strides, name_device

Numbers = tuple[int, ...]
KEPT_CALLS = 1024
WIDEST_BYTES = 16
AS_COMPILED = Launch()
# Of all plans together.
launches = 0


def read_dims(dims: Numbers, rank: int) -> Numbers:
    """Each axis counted from the start."""
    perm = tuple(dim + rank if dim < 0 else dim for dim in map(operator.index, dims))
    if sorted(perm) != list(range(rank)):
        raise ValueError(f"dims must list each of the array's {rank} axes once, but is {dims}")
    return perm


@functools.lru_cache(KEPT_CALLS)
def permute_shape(shape: Numbers, dims: Numbers) -> Numbers:
    return tuple(shape[dim] for dim in read_dims(dims, len(shape)))


def check_conversion(source: str, target: str) -> None:
    is_number = "float" in source or "int" in source or source == "bool"
    if source != target and not (is_number and "float" in target and "e8m0" not in source + target):
        raise TypeError(f"swz converts only from real numbers and booleans to floats, not {source} to {target}")


def check_out(result: Form, element: str | None, out: Form) -> None:
    """`result` has the input's type and device."""
    if out.shape != result.shape:
        raise ValueError(f"the result has shape {result.shape}, but out has {out.shape}")
    if out.device != result.device:
        raise ValueError(f"the input is on {name_device(result.device)}, but out is on {name_device(out.device)}")
    if element not in (None, out.type):
        raise TypeError(f"dtype is {element}, but that of out is {out.type}")
    check_conversion(result.type, out.type)


class Plan:
    """The kernel for a permutation that has elements.

    `low_bits` are the input's and the output's address modulo `WIDEST_BYTES`.
    """

    def __init__(
        self,
        shape: Numbers,
        strides: Numbers,
        dims: Numbers,
        types: tuple[str, str],
        saturates: bool,
        device: int,
        low_bits: Numbers,
        is_cubin: bool = False,
    ) -> None:
        check_conversion(*types)
        self.shape = permute_shape(shape, dims)
        # Sort the axes by stride, so that a view which is only permuted becomes dense.
        order = sorted((dim for dim, extent in enumerate(shape) if extent > 1), key=lambda dim: -strides[dim])
        perm = tuple(order.index(dim) for dim in read_dims(dims, len(shape)) if dim in order)
        shape, strides = tuple(shape[dim] for dim in order), tuple(strides[dim] for dim in order)
        given = () if strides == dense_strides(shape) else strides

        alignments = tuple(bits & -bits or WIDEST_BYTES for bits in low_bits)
        source, target = (TYPES[name].mlir for name in types)
        # Types of one size can share a kernel.
        if source == target and (size := TYPES[types[0]].size) <= min(*alignments, 8):
            source = target = f"i{8 * size}"
        gpu = None if device == CPU else _programs.open_gpu(device).name
        problem = Permutation(shape, perm, given, source, target, alignments[0], alignments[1], saturates, gpu)
        self.program = _programs.load(Recipe(problem), "permute", device, is_cubin and device != CPU)
        self.views = [
            View(0, shape, strides, types[0], device),
            View(0, self.shape, dense_strides(self.shape), types[1], device),
        ]

    def launch(self, source: int, target: int, stream: int | None) -> None:
        global launches
        launches += 1
        if stream is not None:
            self.program.loaded.enqueue((source, target), AS_COMPILED, stream)
        else:
            views = {0: self.views[0]._replace(address=source), 1: self.views[1]._replace(address=target)}
            self.program.emulate((source, target), AS_COMPILED, views)


get_plan = functools.lru_cache(KEPT_CALLS)(Plan)


def launch(library: Library, source: View, dims: Numbers, target: int, element: str, stream: int | None) -> None:
    """Writes the dense array at `target`."""
    address, shape, strides, own, device, _, _ = source
    if 0 in shape:
        return check_conversion(own, element)
    low_bits = (address % WIDEST_BYTES, target % WIDEST_BYTES)
    saturates = own != element and element in library.saturated
    get_plan(shape, strides, dims, (own, element), saturates, device, low_bits).launch(address, target, stream)


def read_input(library: Library, array: Any, element: str | None) -> tuple[Any, View, int | None]:
    """As `Library.read`, for an array that is to be converted to `element`."""
    array, source, stream = library.read(array)
    if element is None or not could_round_twice(source.type, element):
        return array, source, stream
    check_conversion(source.type, element)
    return library.read(library.narrow(array, element))


def permute_new(library: Library, array: Any, dims: Numbers, element: str | None) -> Any:
    array, source, stream = read_input(library, array, element)
    result = library.allocate(array, permute_shape(source.shape, dims), element)
    target, _keeper = library.locate(result)
    launch(library, source, dims, target, element or source.type, stream)
    return result


def find_dense_dims(source: View, dims: Numbers, target: View) -> Numbers | None:
    """`dims` in the order of `target`'s strides. None if `target` has gaps or overlaps `source`."""
    order = sorted(range(len(dims)), key=lambda dim: -target.strides[dim])
    stored = target._replace(
        shape=tuple(target.shape[dim] for dim in order), strides=tuple(target.strides[dim] for dim in order)
    )
    return tuple(dims[dim] for dim in order) if stored.is_dense() and not source.may_overlap(target) else None


def permute_into(library: Library, array: Any, dims: Numbers, element: str | None, out: Any) -> Any:
    array, source, stream = library.read(array)
    target = library.view(tidied := library.tidy(out), stream)
    result = Form(permute_shape(source.shape, dims), source.type, source.device)
    check_out(result, element, Form(target.shape, target.type, target.device))
    library.prepare_to_write(out, target)
    if could_round_twice(source.type, target.type):
        array, source, stream = read_input(library, array, target.type)
    if tidied is out and (dense_dims := find_dense_dims(source, dims, target)) is not None:
        launch(library, source, dense_dims, target.address, target.type, stream)
    else:
        library.assign(out, permute_new(library, array, dims, target.type))
    return out
