"""What DLPack leaves to each array library: its current stream, its allocator, and what may be written."""

import sys
from typing import Any

from swz._types import name_type
from swz._views import CPU, View, find_device, read_capsule


class Library:
    """Any library with DLPack and the array API. Its work is taken to be on CUDA's default stream."""

    is_mutable = True

    def get_stream(self, array: Any) -> int | None:
        """None on the CPU."""
        return None if find_device(*array.__dlpack_device__()) == CPU else 0

    def view(self, array: Any, stream: int | None) -> View:
        """Also makes `stream` wait for the work that writes `array`."""
        if stream is None or self.get_stream(array) is None:
            return read_capsule(array.__dlpack__())
        # DLPack calls the default stream 1.
        return read_capsule(array.__dlpack__(stream=stream or 1))

    def get_address(self, array: Any) -> int:
        return self.view(array, self.get_stream(array)).address

    def allocate(self, like: Any, shape: tuple[int, ...], element: str | None) -> Any:
        space = like.__array_namespace__()
        return space.empty(shape, dtype=getattr(space, element) if element else like.dtype, device=like.device)

    def tidy(self, array: Any) -> Any:
        """`array`, or a copy if its strides are negative or not in whole elements."""
        return array

    def read(self, array: Any) -> tuple[Any, View, int | None]:
        """The tidy array, its view and its stream."""
        array, stream = self.tidy(array), self.get_stream(array)
        return array, self.view(array, stream), stream

    def prepare_to_write(self, array: Any) -> None:
        """Raises an error if that is not allowed."""

    def assign(self, target: Any, source: Any) -> None:
        target[...] = source


class NumPy(Library):
    """Its DLPack export lacks bfloat16 and fp8, and it has no stream to wait for, so its arrays are read directly."""

    def get_stream(self, array: Any) -> int | None:
        return None

    def has_whole_elements(self, array: Any) -> bool:
        return array.flags.aligned and array.dtype.isnative and not any(step % array.itemsize for step in array.strides)

    def view(self, array: Any, stream: int | None) -> View:
        element = name_type(array.dtype)
        if not self.has_whole_elements(array):
            raise ValueError("a kernel cannot take a NumPy array whose elements are misaligned or byte-swapped")
        return View(
            array.ctypes.data, array.shape, tuple(step // array.itemsize for step in array.strides), element, CPU
        )

    def allocate(self, like: Any, shape: tuple[int, ...], element: str | None) -> Any:
        return sys.modules["numpy"].empty(shape, element or like.dtype)

    def tidy(self, array: Any) -> Any:
        name_type(array.dtype)
        if self.has_whole_elements(array) and min(array.strides, default=0) >= 0:
            return array
        return array.astype(array.dtype.newbyteorder("="), order="C")

    def prepare_to_write(self, array: Any) -> None:
        if not array.flags.writeable:
            raise ValueError("an array to be written is read-only")


class CuPy(Library):
    def get_stream(self, array: Any) -> int | None:
        return int(sys.modules["cupy"].cuda.get_current_stream(array.device.id).ptr)

    def view(self, array: Any, stream: int | None) -> View:
        with array.device:
            return super().view(array, stream)

    def get_address(self, array: Any) -> int:
        return int(array.data.ptr)

    def allocate(self, like: Any, shape: tuple[int, ...], element: str | None) -> Any:
        with like.device:
            return sys.modules["cupy"].empty(shape, element or like.dtype)

    def tidy(self, array: Any) -> Any:
        if all(step >= 0 and step % array.itemsize == 0 for step in array.strides):
            return array
        with array.device:
            return array.copy()


def is_instance(array: object, module: str, name: str) -> bool:
    """This imports no library: one that is not loaded has no arrays."""
    return isinstance(array, getattr(sys.modules.get(module), name, ()))


def find_library(array: object) -> Library:
    if is_instance(array, "torch", "Tensor"):
        from swz._torch import TORCH

        return TORCH
    if is_instance(array, "jax", "Array"):
        from swz._jax import JAX

        return JAX
    if is_instance(array, "numpy.ma", "MaskedArray"):
        raise TypeError("swz would lose the mask of a masked array; pass its data and its mask apart")
    if is_instance(array, "numpy", "ndarray"):
        return NumPy()
    if is_instance(array, "cupy", "ndarray"):
        return CuPy()
    if hasattr(array, "__dlpack__"):
        return Library()
    raise TypeError(
        f"expected an array of NumPy, PyTorch, CuPy or JAX, or another with DLPack, but got {type(array).__name__}"
    )
