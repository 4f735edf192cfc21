"""Where an array's elements are, whichever library it is from."""

from collections.abc import Sequence
from typing import NamedTuple

from swz import _core
from swz._types import BY_DLPACK, TYPES

CPU = -1
# By DLPack's numbers: host, device, pinned and managed memory.
IS_ON_GPU = {1: False, 2: True, 3: False, 13: True}
# DLPack's flags. A write to a copy would not reach the array.
READ_ONLY, IS_COPIED = 1, 2


class View(NamedTuple):
    address: int
    shape: tuple[int, ...]
    # In elements.
    strides: tuple[int, ...]
    type: str
    # A GPU's number, or CPU.
    device: int
    is_read_only: bool = False
    # The DLPack capsule that it was read from. The address holds only while that lives.
    capsule: object = None

    def is_dense(self) -> bool:
        return self.has_strides(dense_strides(self.shape))

    def has_strides(self, strides: Sequence[int | None]) -> bool:
        """Axes of extent 1 are ignored, and None matches any stride that is not negative."""
        return 0 in self.shape or all(
            extent == 1 or (own >= 0 if wanted is None else own == wanted)
            for extent, own, wanted in zip(self.shape, self.strides, strides, strict=True)
        )

    def find_bytes(self) -> tuple[int, int]:
        """The addresses of its first byte, and of the one after its last."""
        if 0 in self.shape:
            return self.address, self.address
        size = TYPES[self.type].size
        reaches = [(extent - 1) * stride * size for extent, stride in zip(self.shape, self.strides, strict=True)]
        below = sum(reach for reach in reaches if reach < 0)
        return self.address + below, self.address + sum(reaches) - below + size

    def may_overlap(self, other: "View") -> bool:
        (start, end), (other_start, other_end) = self.find_bytes(), other.find_bytes()
        return max(start, other_start) < min(end, other_end)


def dense_strides(shape: Sequence[int]) -> tuple[int, ...]:
    strides = [1]
    for extent in reversed(shape):
        strides.append(strides[-1] * extent)
    return tuple(reversed(strides[:-1]))


def find_device(kind: int, number: int) -> int:
    if kind not in IS_ON_GPU:
        raise TypeError(f"swz runs on NVIDIA GPUs and the CPU, but an array is on DLPack's device type {kind}")
    return number if IS_ON_GPU[kind] else CPU


def name_device(device: int) -> str:
    return "the CPU" if device == CPU else f"GPU {device}"


def read_capsule(capsule: object) -> View:
    address, shape, strides, element, kind, number, flags = _core.read_capsule(capsule)
    if element not in BY_DLPACK:
        raise TypeError(f"swz has no element type with DLPack's code, bits and lanes {element}")
    if not address and 0 not in shape:
        raise ValueError("the array has elements, but no memory")
    device = find_device(kind, number)
    if flags & IS_COPIED and device != CPU:
        raise ValueError("the array's library exported a copy, which would be freed before the kernel has run")
    strides = dense_strides(shape) if strides is None else strides
    return View(address, shape, strides, BY_DLPACK[element], device, bool(flags & (READ_ONLY | IS_COPIED)), capsule)
