"""Random chains of swz.copy, with their results by NumPy.

A kernel copies from a view of its input, through views of up to two tiles, to a view of its output. Plain loops give
each tile its first contents and write it out at the end, so that a byte outside a view cannot change unseen.
"""

import itertools
import math
from dataclasses import dataclass
from random import Random

import numpy as np
from swz_tools import DTYPES, Array, random_bits

from .layouts import dense_strides, random_layout

SHARED = "#gpu.address_space<workgroup>"
BLOCKS = [(32, 1, 1), (64, 1, 1), (128, 1, 1), (96, 1, 1), (32, 8, 1), (8, 4, 2), (33, 1, 1), (5, 3, 3), (7, 1, 1)]
# The most elements of a view, and the most bytes of a tile.
MAX_ELEMENTS, MAX_TILE_BYTES = 4096, 20000


@dataclass
class View:
    name: str
    type: str
    # The number of its buffer, and the offset there of each of its elements.
    buffer: int
    offsets: Array


@dataclass
class Program:
    source: str
    inputs: list[Array]
    outputs: list[Array]
    flags: list[str]


def get_offsets(start: int, sizes: list[int], strides: list[int]) -> Array:
    return np.asarray(start + np.tensordot(strides, np.indices(sizes), 1), dtype=int)


class Writer:
    def __init__(self, seed: int) -> None:
        self.rng = rng = Random(seed)
        self.element = rng.choice([*DTYPES, "i8", "f16", "f32"])
        self.width = 16 // np.dtype(DTYPES[self.element]).itemsize
        # A regular program has what wide vectors need, though it may not say so.
        self.is_regular = rng.random() < 0.7
        self.lines: list[str] = []
        self.numbers = [0]
        self.lengths: list[int] = []
        self.tiles: dict[int, tuple[str, list[int]]] = {}
        # Only a few of the others are transposes that suit ldmatrix and stmatrix.
        self.is_square = self.is_regular and self.width in (4, 8) and rng.random() < 0.3
        while True:
            sides = [1, 2, 3, 4, 8, 16, 16, 32, 32, 32, 48, 64, 64] + [5, 6, 7, 12, 34, 100] * (not self.is_regular)
            self.bounds = [rng.choice(sides) for _ in range(rng.choice([0, 1, 1] + [2] * 12 + [3, 3, 3, 4]))]
            if math.prod(self.bounds) <= min(MAX_ELEMENTS, MAX_TILE_BYTES * self.width // 16):
                break
        if self.is_square:
            self.bounds = [rng.choice([32, 32, 64]), rng.choice([32, 32, 64])]

    def define(self, text: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def constant(self, number: int) -> str:
        return self.define(f"arith.constant {number} : index")

    def hide(self, number: int) -> str:
        """A value that only the run knows. Often the IR shows a divisor of it."""
        divisor = math.gcd(number, self.rng.choice([1, 2, 16]))
        self.numbers.append(number // divisor)
        loaded = self.define(f"memref.load %numbers[{self.constant(len(self.numbers) - 1)}] : !numbers")
        index = self.define(f"arith.index_cast {loaded} : i64 to index")
        return self.define(f"arith.muli {index}, {self.constant(divisor)} : index")

    def pick_sizes(self, limits: list[int], is_ragged: bool) -> tuple[list[int], list[str]]:
        """Extents up to `limits`, and their operands."""
        sizes, operands = [], []
        for limit, bound in zip(limits, self.bounds, strict=True):
            is_dynamic = is_ragged and self.rng.random() < 0.6
            size = limit
            if is_ragged and self.rng.random() < 0.5:
                size = self.rng.choice([self.rng.randint(0, limit), max(limit - 1, 0), limit // 2, limit // 16 * 8])
                size = size if is_dynamic else max(size, min(limit, 1))
            sizes.append(size)
            minimum = is_dynamic and f"arith.minsi {self.hide(size)}, {self.constant(bound)} : index"
            operands.append(self.define(minimum) if minimum else str(size))
        return sizes, operands

    def spell(self, sizes: list[str], strides: list[str], start: str, space: str = "") -> str:
        def show(operand: str) -> str:
            return "?" if operand.startswith("%") else operand

        shape = "".join(f"{show(size)}x" for size in sizes)
        return (
            f"memref<{shape}{self.element}, strided<[{', '.join(map(show, strides))}], offset: {show(start)}>{space}>"
        )

    def pick_order(self) -> list[int]:
        order = list(range(len(self.bounds)))
        if self.is_square:
            return order[:: (-1) ** len(self.lengths)]
        return self.rng.sample(order, len(order)) if self.rng.random() < 0.6 else order

    def pick_margin(self) -> int:
        return self.rng.choice([0, 0, self.width] if self.is_regular else [0, 0, 1, 2, 3, self.width])

    def add_array(self, name: str, sizes: list[int], operands: list[str]) -> View:
        rng, strides = self.rng, [0] * len(sizes)
        span = 1 if self.is_regular else rng.choice([1, 1, 1, 2])
        for dim in reversed(self.pick_order()):
            strides[dim] = span
            span = span * self.bounds[dim] + self.pick_margin()
        start, hiding = self.pick_margin(), rng.choice([0, 0, 0.5, 1])
        for dim, bound in enumerate(self.bounds):
            # The input may repeat its elements, and either array may be mirrored.
            if name == "in" and rng.random() < 0.05:
                strides[dim] = rng.choice([0, 1])
            if rng.random() < 0.1:
                start += strides[dim] * (bound - 1)
                strides[dim] *= -1
        first, *steps = (self.hide(each) if rng.random() < hiding else str(each) for each in (start, *strides))
        offsets = get_offsets(start, sizes, strides)
        self.lengths.append(int(offsets.max(initial=start)) + 1)
        type = self.spell(operands, steps, first)
        view = f"offset: [{first}], sizes: [{', '.join(operands)}], strides: [{', '.join(steps)}]"
        cast = self.define(f"memref.reinterpret_cast %{name} to {view} : !{name} to {type}")
        return View(cast, type, len(self.lengths) - 1, offsets)

    def add_tile(self, sizes: list[int], operands: list[str]) -> View:
        """A slice of one stage of a tile, with its dimensions in any order."""
        rng, order, number = self.rng, self.pick_order(), len(self.lengths)
        for attempt in range(4):
            margins = [self.pick_margin() * (attempt < 3) for _ in order]
            shape = [1 + (attempt < 3 and rng.random() < 0.3)]
            shape += [self.bounds[dim] + margin for dim, margin in zip(order, margins, strict=True)]
            if math.prod(shape) * 16 // self.width <= MAX_TILE_BYTES:
                break
        starts = [rng.randrange(shape[0]), *(rng.choice([0, margin]) for margin in margins)]
        encoding = rng.choice(["", f", {random_layout(rng, shape).attribute}", self.pick_swizzle(shape)])
        if "bases" in encoding and math.prod(shape).bit_count() > 1:
            encoding = ""
        type = f"memref<{''.join(f'{size}x' for size in shape)}{self.element}{encoding}, {SHARED}>"
        self.tiles[number] = (type, shape)
        self.lengths.append(math.prod(shape))

        dense = dense_strides(shape)
        start = int(np.dot(starts, dense))
        offsets = [self.hide(each) if rng.random() < 0.2 else str(each) for each in starts]
        first = "%" if "%" in "".join(offsets) else str(start)
        extents = [operands[dim] for dim in order]
        sliced = self.spell(extents, list(map(str, dense[1:])), first, f", {SHARED}")
        lists = f"[{', '.join(offsets)}] [{', '.join(['1', *extents])}] [{', '.join('1' * len(shape))}]"
        name = self.define(f"memref.subview %tile{number}{lists} : {type} to {sliced}")
        strides = [dense[1 + order.index(dim)] for dim in range(len(order))]
        result = self.spell(operands, list(map(str, strides)), first, f", {SHARED}")
        if order != sorted(order):
            stored, logical = (", ".join(f"d{dim}" for dim in dims) for dims in (order, sorted(order)))
            name = self.define(f"memref.transpose {name} ({stored}) -> ({logical}) : {sliced} to {result}")
        return View(name, result, number, get_offsets(start, sizes, strides))

    def pick_swizzle(self, shape: list[int]) -> str:
        """A swizzle of 16-byte chunks like the hardware's, in any order of the last two dimensions."""
        order = list(reversed(range(len(shape))))
        if len(shape) > 2 and self.rng.random() < 0.3:
            order[:2] = order[1], order[0]
        phases = math.gcd(shape[order[0]] // self.width, 8)
        if shape[order[0]] % self.width:
            return ""
        fields = f"vec = {self.width}, perPhase = {8 // phases}, maxPhase = {phases}, order = {order}"
        return f", #swz.shared<{{{fields}}}>"

    def visit_tile(self, number: int, writes: bool) -> list[str]:
        type, shape = self.tiles[number]
        indices = ", ".join(f"%n{dim}" for dim in range(len(shape)))
        element = f"%tile{number}[{indices}] : {type}"
        return [
            f"%end{number}{writes} = arith.constant {math.prod(shape)} : index",
            f"scf.for %n = %thread to %end{number}{writes} step %threads {{",
            f"  {indices} = affine.delinearize_index %n into ({', '.join(map(str, shape))})"
            f" : {', '.join(['index'] * len(shape))}",
            f"  %e = memref.load {'%pattern[%n] : !pattern' if writes else element}",
            f"  memref.store %e, {element if writes else f'%dump{number}[%n] : !dump{number}'}",
            "}",
        ]


def random_copies(seed: int) -> Program:
    writer = Writer(seed)
    rng, element = writer.rng, writer.element
    is_ragged, tiles = rng.random() < 0.35, rng.choice([0, 1, 1, 1, 2, 2])
    is_ragged, tiles = (False, 2) if writer.is_square else (is_ragged, tiles)
    # With a fill value, the first copy has a smaller source.
    fill = rng.choice([None, None, None, 0, 0, 0, 7])
    sizes, operands = writer.pick_sizes(writer.bounds, is_ragged and (fill is None or rng.random() < 0.3))
    views = [writer.add_array("in", *(writer.pick_sizes(sizes, True) if fill is not None else (sizes, operands)))]
    views += [writer.add_tile(sizes, operands) for _ in range(tiles)]
    views.append(writer.add_array("out", sizes, operands))

    dtype = np.dtype(DTYPES[element])
    pattern = random_bits([max(writer.lengths)], element, seed + 1)
    buffers = [random_bits([writer.lengths[0]], element, seed), *(pattern[:n].copy() for n in writer.lengths[1:-1])]
    buffers.append(np.full(writer.lengths[-1] * dtype.itemsize, 255, "u1").view(dtype))
    copies = []
    for source, target in itertools.pairwise(views):
        is_first = source is views[0]
        is_async = is_first and tiles and rng.random() < 0.4
        filling = " fill %fill" if is_first and fill is not None else ""
        if filling:
            buffers[target.buffer].view(f"u{dtype.itemsize}")[target.offsets] = fill
        corner = tuple(slice(size) for size in source.offsets.shape)
        buffers[target.buffer][target.offsets[corner]] = buffers[source.buffer][source.offsets]
        prefix = "swz.copy async" if is_async else "swz.copy"
        copies.append(f"{prefix} {source.name}, {target.name}{filling} : {source.type} to {target.type}")
        waits = [["swz.wait_copies"], ["swz.commit_copies", "swz.commit_copies", "swz.wait_copies pending 1"]]
        copies += [*(rng.choice(waits) if is_async else []), "gpu.barrier"]

    block, states_block = rng.choice(BLOCKS[:5] if writer.is_regular else BLOCKS), rng.random() < 0.9
    arrays = {"in": writer.lengths[0], "pattern": len(pattern), "out": writer.lengths[-1]}
    arrays |= {f"dump{number}": writer.lengths[number] for number in writer.tiles}
    promise = rng.choice(["", " {llvm.align = 16}", " {llvm.noalias, llvm.align = 16}"])
    attributions = ", ".join(f"%tile{number}: {type}" for number, (type, _) in writer.tiles.items())
    body = [
        *(f"%{axis} = gpu.thread_id {axis}" for axis in "xyz"),
        f"%thread = affine.linearize_index [%z, %y, %x] by {block[::-1]} : index",
        f"%threads = arith.constant {math.prod(block)} : index",
        f"%fill = arith.constant {hex(fill or 0)} : {element}",
        *writer.lines,
        *(line for number in writer.tiles for line in writer.visit_tile(number, True)),
        "gpu.barrier",
        *copies,
        *(line for number in writer.tiles for line in writer.visit_tile(number, False)),
        "gpu.return",
    ]
    lines = [
        f"!numbers = memref<{len(writer.numbers)}xi64>",
        *(f"!{name} = memref<{length}x{element}>" for name, length in arrays.items()),
        "gpu.module @kernels {",
        f"  gpu.func @copies(%numbers: !numbers, {', '.join(f'%{name}: !{name}{promise}' for name in arrays)})",
        f"      workgroup({attributions}) kernel",
        f"      attributes {{known_block_size = array<i32: {str(block)[1:-1]}>}} {{" if states_block else "{",
        *(f"    {line}" for line in body),
        "  }",
        "}",
    ]
    inputs = [np.array(writer.numbers, "i8"), buffers[0], pattern]
    flags = ["--grid=1", f"--block={','.join(map(str, block))}"]
    return Program("\n".join(lines), inputs, [buffers[-1], *buffers[1:-1]], flags)
