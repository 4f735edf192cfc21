"""Random views, and random ways for one to travel."""

import math

from differential.layouts import dense_strides
from differential.writer import View, Writer


def loosen(w: Writer, view: View) -> View:
    """The view with a dynamic offset, which every other step can take."""
    type_ = w.strided(view.shape, view.strides)
    name = view.name if type_ == view.type else w.op(f"memref.cast {view.name} : {view.type} to {type_}")
    return View(name, type_, view.shape, view.strides)


def slice_of(w: Writer, view: View, sizes: list[int], steps: list[int], kept: list[int]) -> View:
    starts = [
        w.rng.randint(0, whole - (size - 1) * step - 1)
        for whole, size, step in zip(view.shape, sizes, steps, strict=True)
    ]
    if w.rng.random() < 0.5:
        starts[-1] -= starts[-1] % 4
    offsets = ", ".join(w.index(start) if w.rng.random() < 0.6 else str(start) for start in starts)
    shape, strides = [sizes[dim] for dim in kept], [view.strides[dim] * steps[dim] for dim in kept]
    type_ = w.strided(shape, strides)
    return View(
        w.op(f"memref.subview {view.name}[{offsets}] {sizes} {steps} : {view.type} to {type_}"), type_, shape, strides
    )


def subview(w: Writer, view: View) -> View:
    steps = [w.rng.choice([1, 1, 1, 2, 3]) for _ in view.shape]
    limits = [(whole - 1) // step + 1 for whole, step in zip(view.shape, steps, strict=True)]
    sizes = [w.rng.choice([limit, w.rng.randint(1, limit)]) for limit in limits]
    kept = [dim for dim, size in enumerate(sizes) if size > 1 or dim == len(sizes) - 1]
    return slice_of(w, view, sizes, steps, kept if w.rng.random() < 0.5 and sizes[-1] > 1 else list(range(len(sizes))))


def transpose(w: Writer, view: View) -> View:
    order = w.rng.sample(range(len(view.shape)), len(view.shape))
    shape, strides = [view.shape[dim] for dim in order], [view.strides[dim] for dim in order]
    before, after = (", ".join(f"d{dim}" for dim in dims) for dims in (sorted(order), order))
    type_ = w.strided(shape, strides)
    return View(
        w.op(f"memref.transpose {view.name} ({before}) -> ({after}) : {view.type} to {type_}"), type_, shape, strides
    )


def groups(rank: int, pair: int) -> list[list[int]]:
    return [[dim] for dim in range(pair)] + [[pair, pair + 1]] + [[dim] for dim in range(pair + 2, rank)]


def reshaped(w: Writer, view: View, shape: list[int], strides: list[int]) -> str:
    """A reshape of a root has no offset, and spells out its strides only if the root has an encoding."""
    if "offset: ?" in view.type:
        return w.strided(shape, strides)
    return w.memref(shape, f"strided<{strides}>" if "#swz" in view.type else "")


def collapse(w: Writer, view: View) -> View:
    shape, strides = list(view.shape), list(view.strides)
    pairs = [d for d in range(len(shape) - 1) if strides[d] == shape[d + 1] * strides[d + 1] and shape[d + 1] > 1]
    if not pairs:
        return view
    dim = w.rng.choice(pairs)
    shape[dim : dim + 2] = [shape[dim] * shape[dim + 1]]
    del strides[dim]
    type_ = reshaped(w, view, shape, strides)
    name = w.op(f"memref.collapse_shape {view.name} {groups(len(view.shape), dim)} : {view.type} into {type_}")
    return View(name, type_, shape, strides)


def expand(w: Writer, view: View) -> View:
    shape, strides = list(view.shape), list(view.strides)
    dim = w.rng.randrange(len(shape))
    inner = w.rng.choice([size for size in range(1, shape[dim] + 1) if shape[dim] % size == 0])
    shape[dim : dim + 1] = [shape[dim] // inner, inner]
    strides.insert(dim, strides[dim] * inner)
    type_ = reshaped(w, view, shape, strides)
    reassociation = f"{groups(len(shape), dim)} output_shape {shape}"
    return View(
        w.op(f"memref.expand_shape {view.name} {reassociation} : {view.type} into {type_}"), type_, shape, strides
    )


def reinterpret(w: Writer, view: View, elements: int) -> View:
    """Any dense window on the whole buffer, whatever `view` shows of it."""
    shape = [w.rng.randint(1, min(elements, 20))]
    shape.insert(0, w.rng.randint(1, elements // shape[0]))
    start, strides = w.rng.randint(0, elements - math.prod(shape)), dense_strides(shape)
    type_ = w.strided(shape, strides)
    window = f"offset: [{w.index(start)}], sizes: {shape}, strides: {strides}"
    return View(
        w.op(f"memref.reinterpret_cast {view.name} to {window} : {view.type} to {type_}"), type_, shape, strides
    )


def travel(w: Writer, view: View) -> View:
    """One of two slices, chosen at run time by a select, a region, a branch or a call."""
    sizes, rank = [w.rng.choice([size, w.rng.randint(1, size)]) for size in view.shape], len(view.shape)
    first, second = (slice_of(w, view, sizes, [1] * rank, list(range(rank))) for _ in range(2))
    a, b, t = first.name, second.name, first.type
    count, zero, one = w.hidden(w.rng.randrange(4)), w.constant(0), w.constant(1)
    flag = w.op(f"arith.cmpi ugt, {count}, {one} : index")
    x, y, i, result = (w.fresh() for _ in range(4))
    function = f"@pick_{w.seed}_{w.count}"
    kind = w.rng.randrange(6)
    if kind == 5:
        w.symbols.append(
            f"func.func private {function}(%p: i1, %a: {t}, %b: {t}) -> {t} {{\n"
            f"cf.cond_br %p, ^out(%a : {t}), ^out(%b : {t})\n^out(%r: {t}):\nreturn %r : {t}\n}}"
        )
    w.body.append(
        [
            f"{result} = arith.select {flag}, {a}, {b} : {t}",
            f"{result} = scf.if {flag} -> {t} {{ scf.yield {a} : {t} }} else {{ scf.yield {b} : {t} }}",
            f"{result}, {w.fresh()} = scf.for {i} = {zero} to {count} step {one} iter_args({x} = {a}, {y} = {b})"
            f" -> ({t}, {t}) {{ scf.yield {y}, {x} : {t}, {t} }}",
            f"{result} = scf.execute_region -> {t} {{\ncf.cond_br {flag}, ^out({a} : {t}), ^out({b} : {t})\n"
            f"^out({x}: {t}):\nscf.yield {x} : {t}\n}}",
            f"{result} = scf.while ({x} = {a}, {i} = {flag}) : ({t}, i1) -> {t} {{ scf.condition({i}) {x} : {t} }} do {{\n"
            f"^bb0({y}: {t}):\n%no = arith.constant false\nscf.yield {b}, %no : {t}, i1\n}}",
            f"{result} = func.call {function}({flag}, {a}, {b}) : (i1, {t}, {t}) -> {t}",
        ][kind]
    )
    return View(result, t, first.shape, first.strides)


def forget(w: Writer, view: View) -> View:
    """The view with dynamic sizes, and dynamic strides except a last one of 1."""
    strides = ["?"] * (len(view.shape) - 1) + ["1" if view.strides[-1] == 1 else "?"]
    type_ = w.strided(["?"] * len(view.shape), strides)
    return View(w.op(f"memref.cast {view.name} : {view.type} to {type_}"), type_, view.shape, view.strides)


def random_view(w: Writer, root: View) -> View:
    view = w.rng.choice([collapse, expand])(w, root) if w.rng.random() < 0.2 and "?" not in root.type else root
    for _ in range(w.rng.choice([0, 1, 1, 2, 3, 4])):
        step = w.rng.choice([subview, subview, subview, transpose, collapse, collapse, expand, travel, travel, None])
        view = step(w, loosen(w, view)) if step else reinterpret(w, view, math.prod(root.shape))
    return forget(w, view) if w.rng.random() < 0.15 else view
