from collections.abc import Sequence
from typing import TypeAlias

VERSION: str

# The grid, the block, the dynamic shared bytes and the cluster.
Launch: TypeAlias = tuple[Sequence[int] | None, Sequence[int] | None, int | None, Sequence[int] | None]

class Error(RuntimeError):
    """What swz refuses or cannot do. The message has its diagnostics, with their source locations."""

def run_command(words: Sequence[bytes], /) -> int: ...
def read_path(path: bytes, toolkit: str, /) -> bytes: ...
def write_permute(
    shape: Sequence[int | None],
    perm: Sequence[int],
    strides: Sequence[int | None],
    type: str,
    result_type: str,
    alignment: int,
    output_alignment: int,
    saturates: bool,
    /,
) -> bytes: ...
def compile(
    source: bytes,
    name: str,
    arch: str,
    is_cubin: bool,
    toolkit: str,
    auto_swizzle: bool,
    block: Sequence[int],
    max_padding_bytes: int,
    fma: bool,
    fast_math: bool,
    /,
) -> tuple[bytes, str, str]: ...
def count_conflicts(
    source: bytes,
    name: str,
    kernel: str,
    block: Sequence[int],
    grid: Sequence[int],
    arguments: Sequence[tuple[int, int]],
    /,
) -> tuple[str, str, str]: ...
def read_capsule(
    capsule: object, /
) -> tuple[int, tuple[int, ...], tuple[int, ...] | None, tuple[int, int, int], int, int, int]: ...
def read_scalar(text: str, type: str, /) -> int: ...

class Tile:
    shape: list[int]
    element_bits: int
    notes: list[str]
    attribute: str
    spellings: list[tuple[str, str | None]]
    def __init__(self, text: str, shape: Sequence[int] | None, type: str | None, /) -> None: ...
    def offsets(self) -> list[int]: ...
    def draw(self, is_svg: bool, title: str, /) -> str: ...

class Gpu:
    arch: str
    def __init__(self, ordinal: int, /) -> None: ...

class Loaded:
    def __init__(self, gpu: Gpu | None, code: bytes, manifest: str, name: str, /) -> None: ...
    def enqueue(self, values: Sequence[int], launch: Launch, stream: int, /) -> None: ...
    def emulate(
        self, values: Sequence[int], launch: Launch, regions: Sequence[tuple[int, int, bool, list[int]]], /
    ) -> None: ...
