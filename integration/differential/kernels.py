"""Random plain kernels with conflicts, for swz-auto-swizzle."""

import math
from random import Random

from differential.layouts import dense_strides
from differential.views import random_view
from differential.writer import View, Writer, vector_type

THREADS, READS, WIDTH = 64, 3, 8


def write_kernel(seed: int) -> str:
    """Threads fill a tile with its own offsets, and then read it through random views in random patterns."""
    w = Writer(seed, swizzled=False, space=", #gpu.address_space<workgroup>")
    rng = Random(seed)
    w.element = rng.choice(["i8", "i16", "i32", "i32", "i64"])
    shape = rng.choice([[32, 32], [16, 64], [24, 48], [1024], [2, 16, 32], [64, 8], [33, 34]])
    type_ = w.memref(shape)
    thread = w.op("gpu.thread_id x")
    w.body.append("%zero = arith.constant 0 : index")
    kind = rng.randrange(4)
    name, pool = "%tile", "memref<?xi8, #gpu.address_space<workgroup>>"
    if kind == 1:
        w.symbols.append(f'memref.global "private" @tile : {type_} = uninitialized')
        name = w.op(f"memref.get_global @tile : {type_}")
    elif kind == 2:
        name = w.op(f"memref.alloc() : {type_}")
    elif kind == 3:
        name = w.op(f"gpu.dynamic_shared_memory : {pool}")
        name = w.op(f"memref.view {name}[{w.constant(256)}][] : {pool} to {type_}")
    root = View(name, type_, shape, dense_strides(shape))

    w.body.append(f"scf.for %n = {thread} to {w.constant(math.prod(shape))} step {w.constant(THREADS)} {{")
    names = w.delinearize("%n", shape)
    w.body += [f"memref.store {w.from_index('%n')}, {name}[{names}] : {type_}", "}", "gpu.barrier"]

    out = f"memref<{READS}x{THREADS}x{WIDTH}x{w.element}>"
    for read in range(READS):
        view = random_view(w, root)
        width = rng.choice(
            [size for size in (1, 1, 2, 4, 8) if size == 1 or (view.strides[-1] == 1 and size <= view.shape[-1])]
        )
        sizes = [*view.shape[:-1], view.shape[-1] // width]
        at = [
            f"(d floordiv {rng.choice([1, 1, 2, 4, 8, 32])} * {rng.choice([1, 1, 2, 3, 16])}) mod {size}"
            for size in sizes
        ]
        at[-1] = f"({at[-1]}) * {width}"
        indices = ", ".join(w.op(f"affine.apply affine_map<(d) -> ({expr})>({thread})") for expr in at)
        target = f"%out[{w.constant(read)}, {thread}, %zero] : {out}"
        if width == 1:
            w.body.append(f"memref.store {w.op(f'memref.load {view.name}[{indices}] : {view.type}')}, {target}")
        else:
            vector = vector_type([width], w.element)
            w.body.append(
                f"vector.store {w.op(f'vector.load {view.name}[{indices}] : {view.type}, {vector}')}, {target}, {vector}"
            )

    attribution = f"workgroup(%tile: {type_})" if kind == 0 else ""
    sizes_attr = f"known_block_size = array<i32: {THREADS}, 1, 1>, known_grid_size = array<i32: 1, 1, 1>"
    header = f"gpu.func @main(%out: {out}) {attribution} kernel attributes {{{sizes_attr}}} {{"
    return "\n".join(["gpu.module @kernels {", *w.symbols, header, *w.body, "gpu.return\n}\n}"])
