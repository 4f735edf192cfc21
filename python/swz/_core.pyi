from collections.abc import Sequence
from typing import TypeAlias

VERSION: str

# The grid, the block, the dynamic shared bytes and the cluster.
Launch: TypeAlias = tuple[Sequence[int] | None, Sequence[int] | None, int | None, Sequence[int] | None]
# The text and its name.
Source: TypeAlias = tuple[bytes, str]
# The architecture, the toolkit's folder, and the fields of `_programs.Options`.
Settings: TypeAlias = tuple[str, str, tuple[bool, Sequence[int], int, bool, bool, Sequence[tuple[str, str]], str]]
# For each parameter, the bits of a number or an array. None stands for random arguments.
Arguments: TypeAlias = Sequence[int | ArraySource] | None
# An access's kind, the bytes for each lane, and the offset in logical bytes of each lane that is active.
LaneOffsets: TypeAlias = tuple[str, int, Sequence[int | None]]

class Error(RuntimeError):
    """What swz refuses or cannot do. The message has its diagnostics, with their source locations."""

def run_command(words: Sequence[bytes], /) -> int: ...
def read_path(path: bytes, /) -> bytes: ...
def generate(generator: str, flags: Sequence[str], /) -> bytes: ...
def compile(source: Source, settings: Settings, is_cubin: bool, /) -> tuple[bytes, str, str]: ...
def apply_layouts(source: Source, settings: Settings, /) -> tuple[str, list[tuple[str, list[int], str, str]]]: ...
def count_conflicts(
    source: Source,
    paths: Sequence[bytes],
    nvcc_flags: Sequence[str],
    settings: Settings,
    kernel: str,
    block: Sequence[int],
    grid: Sequence[int],
    arguments: Sequence[tuple[str, int]],
    debug_ptx: bytes,
    /,
) -> tuple[str, str, str, str]: ...
def measure_code(ptx: bytes, kernel: str, arch: str, toolkit: str, /) -> tuple[int, int] | None: ...
def find_occupancy(arch: str, threads: int, shared_bytes: int, registers: int | None, /) -> tuple[int, float]: ...
def find_encoding(shape: Sequence[int], offsets: Sequence[int], /) -> str | None: ...
def evaluate_function(text: str, shape: Sequence[int], /) -> list[int]: ...
def open_gpu(ordinal: int, /) -> Gpu: ...
def load(gpu: Gpu | None, code: bytes, manifest: str, name: str, /) -> Loaded: ...
def run_once(loaded: Loaded, launch: Launch, arguments: Arguments, blocks: int, is_timed: bool, /) -> Outcome: ...
def verify(
    source: Source,
    settings: Settings,
    kernel: str,
    launch: Launch,
    arguments: Arguments,
    against: Source | None,
    device: str,
    blocks_seed_and_size: Sequence[int],
    /,
) -> str: ...
def tune(
    source: Source, settings: Settings, kernel: str, launch: Launch, arguments: Arguments, gpu: Gpu, variants: int, /
) -> tuple[bytes, str]: ...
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
    def count_wavefronts(self, access: LaneOffsets, /) -> int: ...
    def draw(self, is_svg: bool, title: str, access: LaneOffsets | None, /) -> str: ...

class Gpu:
    arch: str
    name: str

class ArraySource:
    def __init__(
        self,
        gpu: Gpu | None,
        address: int,
        leading_bytes: int,
        bytes: int,
        element_bytes: int,
        shape: Sequence[int],
        is_strided: bool,
        is_output: bool,
    ) -> None: ...

class Outcome:
    sampled_blocks: int
    milliseconds: float
    def compare(self, expected: Outcome, rtol: float, atol: float, /) -> tuple[bool, str]: ...

class Loaded:
    def count_registers(self) -> int: ...
    def enqueue(self, values: Sequence[int], launch: Launch, stream: int, /) -> None: ...
    def emulate(
        self, values: Sequence[int], launch: Launch, regions: Sequence[tuple[int, int, bool, list[int]]], /
    ) -> None: ...
