"""What DLPack leaves to each array library: its current stream, its allocator, its own copies, and what may be written."""

import functools
import math
import operator
import re
import sys
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from swz._core import Error
from swz._types import name_type
from swz._views import CPU, View, find_device, read_capsule

# The newest version of DLPack whose types swz reads. 1.1 brought fp8.
DLPACK_VERSION = (1, 1)
# Each module's name for users, and its oldest version that works.
OLDEST = {"torch": ("PyTorch", (2, 5)), "jax": ("JAX", (0, 6)), "cupy": ("CuPy", (13, 0))}
# The first five fields of a `View`. A plain tuple takes less time to make.
Operand = tuple[int, tuple[int, ...], tuple[int, ...], str, int]
name_dtype = functools.lru_cache(typed=True)(name_type)


class Form(NamedTuple):
    shape: tuple[int, ...]
    type: str
    device: int


def read_version(module: str) -> tuple[int, ...]:
    """The major and minor version of a module that is loaded."""
    return tuple(map(int, re.findall(r"\d+", sys.modules[module].__version__)[:2]))


@functools.cache
def check_version(module: str) -> None:
    name, oldest = OLDEST[module]
    if read_version(module) < oldest:
        raise Error(f"swz needs {name} {oldest[0]}.{oldest[1]} or later, but this is {sys.modules[module].__version__}")


def export(array: Any, **options: Any) -> object:
    """A DLPack capsule for the array's own memory."""
    try:
        try:
            return array.__dlpack__(max_version=DLPACK_VERSION, copy=False, **options)
        except TypeError:
            # A library from before DLPack 1.0 lacks those keywords, and never copies.
            return array.__dlpack__(**options)
    except BufferError as error:
        raise ValueError(f"the array's library cannot share its memory: {error}") from None


def could_round_twice(source: str, target: str) -> bool:
    """Whether a kernel, which converts by way of float32, could give another result than one rounding does."""
    if source in ("int32", "uint32", "int64", "uint64"):
        # In the narrower floats, an integer that float32 has to round is too large anyway.
        return target == "bfloat16"
    return source == "float64" and target not in ("float64", "float32")


class Library:
    """Any library with DLPack and the array API. Its work is taken to be on CUDA's default stream."""

    is_mutable = True
    # The types to which the library's conversions saturate: too large a value becomes the type's largest.
    saturated: tuple[str, ...] = ()

    def get_stream(self, array: Any) -> int | None:
        """The current CUDA stream for `array`, or None if it is on the CPU."""
        return None if find_device(*array.__dlpack_device__()) == CPU else 0

    def view(self, array: Any, stream: int | None) -> View:
        """Also makes `stream` wait for the work that writes `array`."""
        if stream is None or self.get_stream(array) is None:
            return read_capsule(export(array))
        # DLPack calls the default stream 1.
        return read_capsule(export(array, stream=stream or 1))

    def identify(self, arrays: Sequence[Any]) -> Hashable:
        """What a launch's checks depend on, besides addresses and `get_forms`. None if each launch must check anew."""
        return None

    def get_forms(self, arrays: Sequence[Any]) -> Hashable:
        """The types, shapes and strides of arrays that `identify` accepts."""
        return ()

    def get_addresses(self, arrays: Sequence[Any]) -> list[int]:
        return [self.view(array, self.get_stream(array)).address for array in arrays]

    def locate(self, new: Any) -> tuple[int, object]:
        """The address of an array from `allocate`, and an object that must live until the launch is queued."""
        view = self.view(new, self.get_stream(new))
        if view.is_read_only or not view.is_dense():
            raise ValueError("the library's new arrays are read-only or not row-major; pass one as out")
        return view.address, view

    def allocate(self, like: Any, shape: tuple[int, ...], element: str | None) -> Any:
        space = like.__array_namespace__()
        return space.empty(shape, dtype=getattr(space, element) if element else like.dtype, device=like.device)

    def tidy(self, array: Any) -> Any:
        """`array`, or a copy if its strides are negative or not in whole elements."""
        view = self.view(array, self.get_stream(array))
        if view.has_strides([None] * len(view.shape)):
            return array
        return array.__array_namespace__().asarray(array, copy=True)

    def narrow(self, array: Any, element: str) -> Any:
        """`array`, converted by the library itself unless it goes by way of float32 as a kernel does."""
        space = array.__array_namespace__()
        return space.astype(array, getattr(space, element))

    def read(self, array: Any) -> tuple[Any, View, int | None]:
        """The tidy array, its view and its stream."""
        array, stream = self.tidy(array), self.get_stream(array)
        return array, self.view(array, stream), stream

    def prepare_to_write(self, array: Any, view: View) -> None:
        """Raises an error if `array` may not be written."""
        if view.is_read_only:
            raise ValueError("an array to be written is read-only")

    def assign(self, target: Any, source: Any) -> None:
        """Copies and converts `source`, which may overlap `target`."""
        space, is_same = target.__array_namespace__(), source.dtype == target.dtype
        target[...] = space.asarray(source, copy=True) if is_same else space.astype(source, target.dtype)

    def describe(self, array: Any) -> Form:
        view = self.view(array, self.get_stream(array))
        return Form(view.shape, view.type, view.device)

    def read_large(self, array: Any, elements: int) -> Operand | None:
        """None unless `array` is on a GPU, has that many elements, and a kernel can beat this library on it."""
        return None

    def can_transpose(self, array: Any) -> bool:
        return hasattr(array, "__array_namespace__") and hasattr(array.__array_namespace__(), "permute_dims")

    def transpose(self, array: Any, dims: tuple[int, ...]) -> Any:
        return array.__array_namespace__().permute_dims(array, dims)

    def make_dense(self, array: Any, element: str | None, copy: bool) -> Any:
        """The library's own row-major copy. Without `copy`, `array` itself may do."""
        result = self.allocate(array, array.shape, element)
        result[...] = self.narrow(array, element) if element else array
        return result


class NumPyLike(Library):
    """What NumPy and CuPy have in common."""

    def can_transpose(self, array: Any) -> bool:
        return True

    def transpose(self, array: Any, dims: tuple[int, ...]) -> Any:
        return array.transpose(dims)


class NumPy(NumPyLike):
    """Its DLPack export lacks bfloat16 and fp8, and it has no stream to wait for, so its arrays are read directly."""

    def get_stream(self, array: Any) -> int | None:
        return None

    def has_whole_elements(self, array: Any) -> bool:
        return array.flags.aligned and array.dtype.isnative and not any(step % array.itemsize for step in array.strides)

    def view(self, array: Any, stream: int | None) -> View:
        element = name_type(array.dtype)
        if not self.has_whole_elements(array):
            raise ValueError("a kernel cannot take a NumPy array whose elements are misaligned or byte-swapped")
        strides = tuple(step // array.itemsize for step in array.strides)
        return View(array.ctypes.data, array.shape, strides, element, CPU, not array.flags.writeable)

    def allocate(self, like: Any, shape: tuple[int, ...], element: str | None) -> Any:
        return sys.modules["numpy"].empty(shape, element or like.dtype)

    def tidy(self, array: Any) -> Any:
        name_type(array.dtype)
        if self.has_whole_elements(array) and min(array.strides, default=0) >= 0:
            return array
        return array.astype(array.dtype.newbyteorder("="), order="C")

    def narrow(self, array: Any, element: str) -> Any:
        return array.astype(element)

    def assign(self, target: Any, source: Any) -> None:
        target[...] = source

    def describe(self, array: Any) -> Form:
        return Form(array.shape, name_dtype(array.dtype), CPU)

    def make_dense(self, array: Any, element: str | None, copy: bool) -> Any:
        return array.astype(element or array.dtype, "C", "unsafe", False, copy)


READ_CUPY_FORM = operator.attrgetter("dtype", "shape", "strides")
READ_CUPY_DEVICE = operator.attrgetter("data.device_id")
READ_CUPY_ADDRESS = operator.attrgetter("data.ptr")


class CuPy(NumPyLike):
    def get_stream(self, array: Any) -> int | None:
        return int(sys.modules["cupy"].cuda.get_current_stream(array.device.id).ptr)

    def view(self, array: Any, stream: int | None) -> View:
        with array.device:
            return super().view(array, stream)

    def identify(self, arrays: Sequence[Any]) -> Hashable:
        return tuple(map(READ_CUPY_DEVICE, arrays))

    def get_forms(self, arrays: Sequence[Any]) -> Hashable:
        return tuple(map(READ_CUPY_FORM, arrays))

    def get_addresses(self, arrays: Sequence[Any]) -> list[int]:
        return list(map(READ_CUPY_ADDRESS, arrays))

    def locate(self, new: Any) -> tuple[int, object]:
        return int(new.data.ptr), new

    def allocate(self, like: Any, shape: tuple[int, ...], element: str | None) -> Any:
        with like.device:
            return sys.modules["cupy"].empty(shape, element or like.dtype)

    def tidy(self, array: Any) -> Any:
        if all(step >= 0 and step % array.itemsize == 0 for step in array.strides):
            return array
        with array.device:
            return array.copy()

    def narrow(self, array: Any, element: str) -> Any:
        with array.device:
            return array.astype(element)

    def assign(self, target: Any, source: Any) -> None:
        with target.device:
            target[...] = source.copy() if sys.modules["cupy"].may_share_memory(source, target) else source

    def describe(self, array: Any) -> Form:
        return Form(array.shape, name_dtype(array.dtype), array.data.device_id)

    def read_large(self, array: Any, elements: int) -> Operand | None:
        size = array.itemsize
        if array.size < elements or math.gcd(size, *array.strides) != size:
            return None
        strides = tuple([step // size for step in array.strides])
        return array.data.ptr, array.shape, strides, name_dtype(array.dtype), array.data.device_id

    def make_dense(self, array: Any, element: str | None, copy: bool) -> Any:
        with array.device:
            return array.astype(element or array.dtype, "C", copy=copy)


def is_instance(array: object, module: str, name: str) -> bool:
    """This imports no library: one that is not loaded has no arrays."""
    return isinstance(array, getattr(sys.modules.get(module), name, ()))
