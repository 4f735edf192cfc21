"""Random index arithmetic under random layouts. Each load must find the place that the manual's formula gives."""

import math
from collections.abc import Sequence

from swz_tools import BIN, call

from differential.layouts import Layout, dense_strides, random_layout
from differential.programs import Program, execute, host_module
from differential.writer import Writer

NUMBERS = [1, 1, 2, 2, 3, 4, 4, 5, 6, 8, 8, 12, 16, 32, 64]


def write_expression(w: Writer, leaves: Sequence[str], depth: int) -> str:
    """Its parts can be negative or far out of bounds."""
    rng = w.rng
    if not depth:
        return rng.choice(leaves)
    left, number = write_expression(w, leaves, depth - 1), rng.choice(NUMBERS)
    kind = rng.choice(["sum", "sum", "step", "step", "scale", "divide", "bits", "affine", "narrow"])
    if kind == "sum":
        right = write_expression(w, leaves, rng.randrange(depth))
        return w.op(f"arith.{rng.choice(['addi', 'addi', 'addi', 'subi', 'xori', 'ori'])} {left}, {right} : index")
    if kind == "affine":
        other = rng.choice(NUMBERS)
        forms = [f"d floordiv {number}", f"d mod {number} + {other}", f"d * 2 - d floordiv {number} * {2 * number}"]
        forms += [f"(d - {other}) floordiv {number}", f"d ceildiv {number}", f"{other} - d"]
        return w.op(f"affine.apply affine_map<(d) -> ({rng.choice(forms)})>({left})")
    if kind == "narrow":
        width = rng.choice(["i8", "i32"])
        operands = (
            f"{w.op(f'arith.index_cast {left} : index to {width}')}, {w.op(f'arith.constant {number} : {width}')}"
        )
        result = w.op(f"arith.{rng.choice(['addi', 'subi', 'muli', 'divui', 'remsi', 'andi'])} {operands} : {width}")
        return w.op(f"arith.index_cast{rng.choice(['', 'ui'])} {result} : {width} to index")
    name = rng.choice(
        {
            "step": ["addi", "addi", "subi"],
            "scale": ["muli", "shli"],
            "divide": ["divui", "remui", "divsi", "remsi", "shrui", "shrsi"],
            "bits": ["andi", "ori", "xori"],
        }[kind]
    )
    number = number % 4 if name.startswith("sh") else rng.choice([number, 2 * number - 1]) if kind == "bits" else number
    return w.op(f"arith.{name} {left}, {w.constant(number)} : index")


def write_load(w: Writer, layout: Layout, tile: str, leaves: Sequence[str]) -> None:
    """Outputs a logical offset and what lies there, if its indices are in bounds."""
    shape, strides, type_ = layout.shape, dense_strides(layout.shape), w.memref(layout.shape, layout.attribute)
    form = w.rng.choice(["coordinates", "coordinates", "delinearized", "divided", "flat"])
    bounds = shape if form == "coordinates" else [math.prod(shape)]
    indices = [write_expression(w, leaves, w.rng.randrange(4)) for _ in bounds]
    if w.rng.random() < 0.2:
        indices = [w.rng.choice([*leaves, indices[0]])] * len(bounds)
    inside = w.op("arith.constant true")
    for index, bound in zip(indices, bounds, strict=True):
        inside = w.op(f"arith.andi {inside}, {w.op(f'arith.cmpi ult, {index}, {w.constant(bound)} : index')} : i1")
    w.body.append(f"scf.if {inside} {{")
    offset = w.op(f"affine.linearize_index [{', '.join(indices)}] by ({', '.join(map(str, bounds))}) : index")
    if form == "flat":
        flat = w.memref(bounds, "strided<[1]>")
        tile = w.op(f"memref.reinterpret_cast {tile} to offset: [0], sizes: {bounds}, strides: [1] : {type_} to {flat}")
        type_ = flat
    elif form == "delinearized":
        indices = [w.delinearize(indices[0], shape)]
    elif form == "divided":
        rest = indices.pop()
        for stride in strides:
            indices.append(w.op(f"arith.divui {rest}, {w.constant(stride)} : index"))
            rest = w.op(f"arith.remui {rest}, {w.constant(stride)} : index")
    w.emit(offset)
    w.emit(w.op(f"memref.load {tile}[{', '.join(indices)}] : {type_}"))
    w.body.append("}")


def write_index_program(seed: int) -> Program:
    w = Writer(seed, swizzled=True, space="")
    w.element = "index"
    layout = random_layout(w.rng)
    has_gaps = layout.places > math.prod(layout.shape)
    raw_shape = [layout.places] if has_gaps else layout.shape
    raw = w.op(f"memref.alloca() : {w.memref(raw_shape)}")
    at, place = w.open_loops(raw_shape)
    w.body += [f"memref.store {place}, {raw}[{at}] : {w.memref(raw_shape)}", "}"]
    tile = w.op(f"swz.view {raw} : {w.memref(raw_shape)} to {w.memref(layout.shape, layout.attribute)}")

    # Like a thread's id, like an argument, and the counters of two short loops.
    w.body.append(f"scf.for %any = {w.hidden(-8)} to {w.hidden(24)} step {w.constant(1)} {{")
    thread = w.op(f"arith.andi %any, {w.constant(w.rng.choice([3, 7, 15, 6]))} : index")
    step, start = w.rng.choice([1, 2, 3, 4, 8]), w.rng.choice([thread, w.constant(0), w.constant(2)])
    w.body.append(f"scf.for %outer = {start} to {w.constant(3 * step)} step {w.constant(step)} {{")
    w.body.append(f"affine.for %inner = 0 to {w.rng.randint(2, 4)} {{")
    for _ in range(12):
        write_load(w, layout, tile, ["%any", thread, thread, "%outer", "%inner", w.constant(1)])
    lines = [f"func.func private @program_{seed}(%log: !log, %zero: index) {{", *w.body, "}}}\nreturn\n}\n"]
    return Program(seed, "\n".join(lines), layout, shows_memory=False)


def trace_places(seeds: Sequence[int]) -> list[tuple[Program, list[int], list[int]]]:
    """Each program, with the logical offsets that it loads and the places where it found them."""
    programs = [write_index_program(seed) for seed in seeds]
    outputs = execute(call(BIN / "swz-opt", "--swz-lower", stdin=host_module(programs)), ["--arith-expand"])
    return [(program, output[::2], output[1::2]) for program, output in zip(programs, outputs, strict=True)]
