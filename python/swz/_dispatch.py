"""From an array to its library. The modules for PyTorch and JAX are imported only when one of their arrays is seen."""

from swz._libraries import CuPy, Library, NumPy, check_version, is_instance

NUMPY, CUPY, OTHER = NumPy(), CuPy(), Library()
BY_CLASS: dict[type, Library] = {}


def find_library(array: object) -> Library:
    if (library := BY_CLASS.get(type(array))) is None:
        library = BY_CLASS[type(array)] = classify(array)
    return library


def classify(array: object) -> Library:
    if is_instance(array, "torch", "Tensor"):
        from swz._torch import TORCH

        return TORCH
    if is_instance(array, "jax", "Array"):
        from swz._jax import JAX

        return JAX
    if is_instance(array, "numpy.ma", "MaskedArray"):
        raise TypeError("swz would lose the mask of a masked array; pass its data and its mask separately")
    if is_instance(array, "numpy", "ndarray"):
        return NUMPY
    if is_instance(array, "cupy", "ndarray"):
        check_version("cupy")
        return CUPY
    if hasattr(array, "__dlpack__"):
        return OTHER
    raise TypeError(
        f"expected an array of NumPy, PyTorch, CuPy or JAX, or another with DLPack, but got {type(array).__name__}"
    )
