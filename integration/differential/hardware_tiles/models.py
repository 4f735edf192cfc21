"""TMA and wgmma as plain loops over raw addresses, for the CPU device. The formulas are those of the PTX ISA.

A model is the function @model. After swz-lower, `substitute` puts calls of it in the place of the instructions.
"""

import math
import re
from collections.abc import Callable, Sequence

from differential.hardware_tiles.tiles import Demand, Writer
from differential.random_kernels.builder import Scope, Value, join
from differential.random_kernels.control import declared
from differential.random_kernels.integers import binary, compare, delinearize, linearize, select

# From the indices of an element: its address in shared memory, and its indices in the window.
Locate = Callable[[list[Value]], tuple[Value, Sequence[Value]]]
START, OTHER = Value("%start", "index"), Value("%other", "index")


def add(b: Writer, first: Value, *products: tuple[Value, Value | int]) -> Value:
    for value, factor in products:
        first = binary(b, "addi", first, binary(b, "muli", value, factor))
    return first


def swizzle(b: Writer, address: Value, mode: Value) -> Value:
    """XORs bits 4 to 6 with bits 7 to 9, or as many of them as a row of `mode` bytes has."""
    return binary(b, "xori", address, binary(b, "andi", binary(b, "shrui", address, 3), binary(b, "subi", mode, 16)))


def require_multiple(b: Writer, value: Value, unit: int) -> None:
    b.line(f'cf.assert {compare(b, "eq", binary(b, "remui", value, unit), 0)}, "not a multiple of {unit} bytes"')


def write_model(
    b: Writer, parameters: Sequence[Value], shape: Sequence[int], element: str, writes: bool, locate: Locate
) -> None:
    """The last parameter is the window."""
    window = parameters[-1]
    with b.function(Scope(zeros=[])):
        b.line(f"func.func private @model({declared(parameters)}) {{")
        zero, one, count, number = b.constant(0), b.constant(1), b.constant(math.prod(shape)), b.fresh()
        b.scope.zeros.append(zero)
        b.line(f"scf.for {number} = {zero} to {count} step {one} {{")
        address, indices = locate(delinearize(b, number, shape))
        integer = b.op(f"arith.index_cast {address} : index to i64", "")
        pointer, at = b.op(f"llvm.inttoptr {integer} : i64 to !llvm.ptr<3>", ""), f"{window}[{join(indices)}]"
        if writes:
            b.line(f"llvm.store {b.op(f'memref.load {at} : {window.type}', '')}, {pointer} : {element}, !llvm.ptr<3>")
        else:
            b.line(f"memref.store {b.op(f'llvm.load {pointer} : !llvm.ptr<3> -> {element}', '')}, {at} : {window.type}")
        b.line("}\nfunc.return }")


def model_tma(b: Writer, demand: Demand, window: Value, box: Sequence[int], mode: int, writes: bool) -> None:
    """@model takes the address of a box, and its coordinates with the fastest first."""
    coordinates = [b.fresh() for _ in box]

    def locate(indices: list[Value]) -> tuple[Value, Sequence[Value]]:
        require_multiple(b, START, 128)
        address = add(b, START, (linearize(b, indices, box), demand.width))
        moved = [binary(b, "addi", *pair) for pair in zip(indices, coordinates[::-1], strict=True)]
        return swizzle(b, address, b.constant(mode or 16)), moved

    write_model(b, [START, *coordinates, window], box, demand.element, writes, locate)


def locate_operand(
    b: Writer, start: Value, mode: Value, row: Value, byte: Value, next_rows: Value | int, next_panel: Value | int
) -> Value:
    """An operand of wgmma is made of blocks of 8 rows of `mode` bytes."""
    rows = (binary(b, "remui", row, 8), mode), (binary(b, "divui", row, 8), next_rows)
    columns = (binary(b, "remui", byte, mode), 1), (binary(b, "divui", byte, mode), next_panel)
    return swizzle(b, add(b, start, *rows, *columns), mode)


def model_descriptor(b: Writer, demand: Demand, window: Value, is_transposed: bool, is_column_major: bool) -> None:
    """@model takes a descriptor, and the host's address of the tile for the bits that the descriptor has no field for."""
    descriptor = Value("%descriptor", "index")

    def locate(indices: list[Value]) -> tuple[Value, Sequence[Value]]:
        start, leading, stride = (
            binary(b, "shli", binary(b, "andi", binary(b, "shrui", descriptor, first), 0x3FFF), 4)
            for first in (0, 16, 32)
        )
        start = binary(b, "addi", OTHER, binary(b, "andi", binary(b, "subi", start, OTHER), 0x3FFFF))
        code = binary(b, "shrui", descriptor, 62)
        is_plain = compare(b, "eq", code, 0)
        mode = select(b, is_plain, b.constant(16), binary(b, "shrui", b.constant(256), code))
        if is_transposed:
            leading, stride = select(b, is_plain, stride, leading), select(b, is_plain, leading, stride)
        byte = binary(b, "muli", indices[1], demand.width)
        address = locate_operand(b, start, mode, indices[0], byte, stride, leading)
        return address, indices[::-1] if is_column_major else indices

    write_model(b, [descriptor, OTHER, window], [demand.rows, demand.columns], demand.element, False, locate)


def model_warpgroup(b: Writer, demand: Demand, window: Value, box_rows: int) -> None:
    """@model takes the address of B. Upstream's descriptor puts its panels one box apart, in the 128-byte mode."""

    def locate(indices: list[Value]) -> tuple[Value, Sequence[Value]]:
        byte = binary(b, "muli", indices[1], demand.width)
        return locate_operand(b, START, b.constant(128), indices[0], byte, 1024, 128 * box_rows), indices

    write_model(b, [START, window], [demand.rows, demand.columns], demand.element, False, locate)


INSTRUCTIONS = [
    r"nvgpu.tma.async.load %\w+\[(?P<at>.*?)\], .* to (?P<tile>%\w+) : .* -> (?P<type>memref<.*)",
    r"nvgpu.tma.async.store (?P<tile>%\w+) to %\w+\[(?P<at>.*?)\] : (?P<type>memref<.*) -> .*",
    r"%\w+ = nvgpu.warpgroup.generate.descriptor (?P<tile>%\w+), %\w+ : (?P<type>memref<.*?), <tensor.*",
]


def substitute(lowered: str, demand: Demand) -> str:
    """The window is the kernel's third argument."""
    b = Writer(0)

    def call_model(found: re.Match[str]) -> None:
        # A model that the kernel calls by itself may have been inlined, so look for it only here.
        (window,) = re.findall(r"@model\(.*: (memref<.*>)\) {", lowered)
        tile, type_ = found["tile"], found["type"]
        offset, *others = (b.fresh() for _ in range(1 + 2 * len(re.findall(r"[\d?]x", type_))))
        types = join([f"memref<{demand.element}, {type_.rpartition(', ')[2]}", *["index"] * (1 + len(others))])
        b.line(f"{join([b.fresh(), offset, *others])} = memref.extract_strided_metadata {tile} : {type_} -> {types}")
        start = b.op(f"memref.extract_aligned_pointer_as_index {tile} : {type_} -> index", "")
        operands = [add(b, start, (offset, demand.width)), *re.findall(r"%[\w#]+", found.groupdict().get("at", ""))]
        b.line(f"func.call @model({join(operands)}, %arg2) : ({join(['index'] * len(operands))}, {window}) -> ()")

    pointer = ""
    for line in map(str.strip, lowered.splitlines()):
        if found := next(filter(None, (re.fullmatch(pattern, line) for pattern in INSTRUCTIONS)), None):
            call_model(found)
        elif "call @find_tile" in line:
            b.line(f"{line.split()[0]} = arith.ori {pointer}, {pointer} : index")
        elif not re.search(r"nvgpu\.|@find_tile", line):
            pointer = line.split()[0] if "extract_aligned_pointer" in line else pointer
            b.line(line)
    return "\n".join(b.code.mlir)
