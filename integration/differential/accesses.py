"""Random accesses to a view. Each outputs what it reads."""

import math
from collections.abc import Callable

from differential.views import loosen
from differential.writer import AGGREGATES, View, Writer, vector_type


def anywhere(w: Writer, view: View) -> list[int]:
    return [w.rng.randrange(size) for size in view.shape]


def scalar(w: Writer, view: View) -> None:
    dialect = w.rng.choice(["memref", "affine"])
    w.emit(w.op(f"{dialect}.load {view.name}[{w.indices(anywhere(w, view))}] : {view.type}"))
    w.body.append(f"{dialect}.store {w.value()}, {view.name}[{w.indices(anywhere(w, view))}] : {view.type}")


def partner(w: Writer, view: View) -> None:
    """An element whose number is an XOR, taken apart into indices."""
    number, span = w.rng.randrange(math.prod(view.shape)), w.rng.randrange(256)
    linear = w.op(f"arith.xori {w.hidden(number ^ span)}, {w.constant(span)} : index")
    w.emit(w.op(f"memref.load {view.name}[{w.delinearize(linear, view.shape)}] : {view.type}"))


def walk(w: Writer, view: View) -> None:
    """A loop with constant bounds along a row, whose column is a sum with the counter in it."""
    at, counter = anywhere(w, view), w.fresh()
    step, factor = w.rng.choice([1, 2, 4, 8]), w.rng.choice([1, 1, 2, 4, 8, -1, -4])
    room = view.shape[-1] - 1 - at[-1] if factor > 0 else at[-1]
    first = w.rng.choice([0, 0, 3, -step, 8])
    end = first + room // abs(factor) + 1
    if w.rng.random() < 0.5:
        w.body.append(f"affine.for {counter} = {first} to {end} step {step} {{")
    else:
        w.body.append(f"scf.for {counter} = {w.constant(first)} to {w.constant(end)} step {w.constant(step)} {{")
    rest = at[-1] - first * factor
    if w.rng.random() < 0.5:
        scaled = w.op(f"arith.muli {counter}, {w.constant(factor)} : index")
        column = w.op(f"arith.addi {w.index(rest)}, {scaled} : index")
    else:
        expression = f"d mod 5 + k * {factor} + {rest - rest % 5}"
        column = w.op(f"affine.apply affine_map<(d, k) -> ({expression})>({w.index(rest)}, {counter})")
    w.emit(w.op(f"memref.load {view.name}[{', '.join([*map(w.index, at[:-1]), column])}] : {view.type}"))
    w.body.append("}")


def atomic(w: Writer, view: View) -> None:
    if w.element not in ("i32", "i64"):
        return scalar(w, view)
    at, value = f"{view.name}[{w.indices(anywhere(w, view))}]", w.value()
    w.emit(w.op(f"memref.atomic_rmw addi {value}, {at} : ({w.element}, {view.type}) -> {w.element}"))
    update = f"^bb0(%old: {w.element}):\n%new = arith.muli %old, {value} : {w.element}\nmemref.atomic_yield %new : {w.element}"
    return w.emit(w.op(f"memref.generic_atomic_rmw {at} : {view.type} {{\n{update}\n}}"))


def copy(w: Writer, view: View) -> None:
    if math.prod(view.shape) > 200:
        return scalar(w, view)
    view, plain = loosen(w, view), w.memref(view.shape, space="")
    other = w.op(f"memref.alloca() : {plain}")
    if w.rng.random() < 0.5:
        w.body.append(f"memref.copy {view.name}, {other} : {view.type} to {plain}")
    else:
        w.body.append(f"linalg.copy ins({view.name} : {view.type}) outs({other} : {plain})")
    w.emit_all(other, plain, view.shape)
    if w.element not in AGGREGATES and w.rng.random() < 0.3:
        return w.body.append(f"linalg.fill ins({w.value()} : {w.element}) outs({view.name} : {view.type})")
    w.body.append(f"memref.store {w.value()}, {other}[{w.indices(anywhere(w, view))}] : {plain}")
    return w.body.append(f"memref.copy {other}, {view.name} : {plain} to {view.type}")


def box(w: Writer, view: View, rank: int) -> tuple[list[int], list[int]]:
    """A start and a shape that fit the view's last `rank` dimensions."""
    shape = [w.rng.randint(1, min(size, 3)) for size in view.shape[-rank:]]
    shape[-1] = min(view.shape[-1], w.rng.choice([1, 2, 3, 4, 4, 6, 8, 8, 16]))
    start = anywhere(w, view)
    start[-rank:] = [w.rng.randint(0, whole - size) for whole, size in zip(view.shape[-rank:], shape, strict=True)]
    if w.rng.random() < 0.6:
        start[-1] -= start[-1] % shape[-1]
    return start, shape


def rows(w: Writer, view: View) -> None:
    rank = w.rng.choice([1, 1, min(2, len(view.shape))])
    dialect = w.rng.choice(["vector.", "vector.", "affine.vector_"])
    for is_store in (False, True):
        start, shape = box(w, view, rank)
        at, vector = f"{view.name}[{w.indices(start)}]", vector_type(shape, w.element)
        data, padding = w.vector(shape), w.value()
        # Upstream has no lowering for n-D loads and stores, but it has for the transfers that they equal.
        if rank > 1 and not w.swizzled:
            inside = "{in_bounds = [true, true]}"
            read = f"vector.transfer_read {at}, {padding} {inside} : {view.type}, {vector}"
            write = f"vector.transfer_write {data}, {at} {inside} : {vector}, {view.type}"
        else:
            read, write = (
                f"{dialect}load {at} : {view.type}, {vector}",
                f"{dialect}store {data}, {at} : {view.type}, {vector}",
            )
        if is_store:
            w.body.append(write)
        else:
            w.emit(w.op(read), shape)


def masked(w: Writer, view: View) -> None:
    load, store = w.rng.choice([("maskedload", "maskedstore"), ("expandload", "compressstore")])
    start, shape = box(w, view, 1)
    at, types = (
        f"{view.name}[{w.indices(start)}]",
        f"{view.type}, {vector_type(shape, 'i1')}, {vector_type(shape, w.element)}",
    )
    w.emit(
        w.op(f"vector.{load} {at}, {w.mask(shape)}, {w.vector(shape)} : {types} into {vector_type(shape, w.element)}"),
        shape,
    )
    w.body.append(f"vector.{store} {at}, {w.mask(shape)}, {w.vector(shape)} : {types}")


def gather(w: Writer, view: View) -> None:
    start = anywhere(w, view)
    reach = list(range(-start[-1], view.shape[-1] - start[-1]))
    if len(start) > 1 and view.strides[-2] == view.shape[-1] and start[-2] + 1 < view.shape[-2]:
        reach += range(reach[-1] + 1, reach[-1] + 1 + view.shape[-1])
    shape = [min(len(reach), w.rng.randint(1, 6))]
    at = f"{view.name}[{w.indices(start)}] [{w.dense(w.rng.sample(reach, shape[0]), shape, 'i32')}]"
    vector = vector_type(shape, w.element)
    types = f"{view.type}, {vector_type(shape, 'i32')}, {vector_type(shape, 'i1')}, {vector}"
    w.emit(w.op(f"vector.gather {at}, {w.mask(shape)}, {w.vector(shape)} : {types} into {vector}"), shape)
    w.body.append(f"vector.scatter {at}, {w.mask(shape)}, {w.vector(shape)} : {types}")


def transfer(w: Writer, view: View) -> None:
    rank = len(view.shape)
    for is_store in (False, True):
        dims = w.rng.sample(range(rank), w.rng.randint(1, min(rank, 3)))
        if w.rng.random() < 0.5:
            dims = list(range(rank - len(dims), rank))
        start, shape = (
            anywhere(w, view),
            [w.rng.choice([1, 2, 3, 4, 8] if dim == rank - 1 else [1, 2, 3]) for dim in dims],
        )
        inside = [
            start[dim] + size <= view.shape[dim] and w.rng.random() < 0.7 for dim, size in zip(dims, shape, strict=True)
        ]
        results, mask = [f"d{dim}" for dim in dims], ""
        # Upstream miscomputes the mask's type where an n-D transfer skips a dimension.
        if w.rng.random() < 0.4 and (len(dims) == 1 or min(dims) == rank - len(dims)):
            mask = ", " + w.mask([size for _, size in sorted(zip(dims, shape, strict=True))])
        elif not is_store and w.rng.random() < 0.3:
            position = w.rng.randint(0, len(dims))
            results.insert(position, "0")
            shape.insert(position, 2)
            inside.insert(position, True)
        permutation = f"affine_map<({', '.join(f'd{dim}' for dim in range(rank))}) -> ({', '.join(results)})>"
        attrs = f"{{in_bounds = {str(inside).lower()}, permutation_map = {permutation}}}"
        at, vector = f"{view.name}[{w.indices(start)}]", vector_type(shape, w.element)
        if is_store:
            w.body.append(f"vector.transfer_write {w.vector(shape)}, {at}{mask} {attrs} : {vector}, {view.type}")
        else:
            w.emit(w.op(f"vector.transfer_read {at}, {w.value()}{mask} {attrs} : {view.type}, {vector}"), shape)


def random_access(w: Writer, view: View) -> None:
    kinds: list[Callable[[Writer, View], None]] = [scalar, partner, walk, atomic, copy]
    if w.element not in AGGREGATES:
        kinds += [transfer] * 2 + [rows, rows, rows, masked, gather] * (view.strides[-1] == 1)
    w.rng.choice(kinds)(w, view)
