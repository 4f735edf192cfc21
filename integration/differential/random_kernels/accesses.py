"""Random accesses. What is loaded goes into the thread's hash, and what is stored comes from it."""

from collections.abc import Sequence
from dataclasses import dataclass

from differential.random_kernels.builder import Builder, Value, View, bits_of, join
from differential.random_kernels.integers import BINARY, binary, cast, coordinates, index, linearize, unsigned
from differential.random_kernels.views import subview

ATOMICS = {"addi": "addi", "andi": "andi", "ori": "ori", "maxs": "maxsi", "minu": "minui"}


@dataclass
class Element:
    """Where an access starts."""

    view: View
    indices: Sequence[Value]
    may_leave_row: bool = False

    def __str__(self) -> str:
        return f"{self.view}[{join(self.indices)}]"

    def address(self, step: str = "0") -> str:
        return f"{self.view}.at([{join(self.indices)}], {step}, {self.may_leave_row})"

    def load(self, step: str = "0") -> str:
        return f"m.load({self.address(step)}, {self.view.width})"

    def store(self, number: object, step: str = "0") -> str:
        return f"m.store({self.address(step)}, {self.view.width}, {number})"


def absorb(b: Builder, value: Value) -> None:
    """Mixes a number of any type into the hash."""
    if value.type[0] != "i":
        integer = f"i{bits_of(value.type)}"
        value = b.op(f"arith.bitcast {value} : {value.type} to {integer}", value.name, integer)
    b.hash = binary(b, "addi", binary(b, "muli", b.hash, 1_000_003), cast(b, value, "i64"))


def absorb_vector(b: Builder, vector: Value, length: int, element: str) -> None:
    for lane in range(length):
        absorb(b, b.op(f"vector.extract {vector}[{lane}] : {element} from {vector.type}", f"{vector}[{lane}]", element))


def produce(b: Builder, element: str) -> Value:
    """A new number to store."""
    b.hash = binary(b, "addi", b.hash, b.rng.getrandbits(62) | 1)
    if element[0] == "i":
        return cast(b, b.hash, element)
    integer = cast(b, b.hash, f"i{bits_of(element)}")
    return b.op(f"arith.bitcast {integer} : {integer.type} to {element}", integer.name, element)


def gather_values(b: Builder, values: Sequence[Value]) -> Value:
    type_ = f"vector<{len(values)}x{values[0].type}>"
    return b.op(f"vector.from_elements {join(values)} : {type_}", f"[{join(values)}]", type_)


def produce_vector(b: Builder, length: int, element: str) -> Value:
    return gather_values(b, [produce(b, element) for _ in range(length)])


def point_to(b: Builder, at: Element) -> Value:
    """Takes the row for an array of elements or of pairs, in shared or in generic memory."""
    base: Value = at.view
    offset, element = cast(b, at.indices[0], "i32"), at.view.element
    if b.chance(0.3):
        base = b.op(f"llvm.addrspacecast {base} : {base.type} to !llvm.ptr", "", "!llvm.ptr")

    def step(base: Value, indices: str, type_: str) -> Value:
        return b.op(f"llvm.getelementptr {base}[{indices}] : ({base.type}, i32) -> {base.type}, {type_}", "", base.type)

    if b.chance(0.7):
        return step(base, offset.name, element)
    second = step(base, f"{binary(b, 'shrui', offset, 1)}, 1", f"!llvm.struct<({element}, {element})>")
    return step(second, binary(b, "subi", binary(b, "andi", offset, 1), 1).name, element)


def scalar(b: Builder, at: Element, writes: bool) -> None:
    view = at.view
    target = f"{at} : {view.type}"
    if view.is_pointer:
        pointer = point_to(b, at)
        target = (
            f"{pointer} : {view.element}, {pointer.type}" if writes else f"{pointer} : {pointer.type} -> {view.element}"
        )
    dialect = "llvm" if view.is_pointer else "memref"
    if writes:
        value = produce(b, view.element)
        b.line(f"{dialect}.store {value}, {target}", at.store(value))
    else:
        absorb(b, b.op(f"{dialect}.load {target}", at.load(), view.element))


def atomic(b: Builder, at: Element) -> None:
    view, value = at.view, produce(b, at.view.element)
    kind, types = b.rng.choice([*ATOMICS, "assign", "generic"]), f"({view.element}, {view.type}) -> {view.element}"
    if view.element == "i32" and b.chance(0.4):
        b.op(f"memref.atomic_rmw addi {value}, {at} : {types}", f"m.add({at.address()}, {value})")
        return
    if kind == "generic":
        old, new = b.fresh(), b.fresh()
        body = f"^bb0({old}: {view.element}): {new} = arith.subi {value}, {old} : {view.element}"
        op = f"memref.generic_atomic_rmw {at} : {view.type} {{ {body} memref.atomic_yield {new} : {view.element} }}"
    else:
        op = f"memref.atomic_rmw {kind} {value}, {at} : {types}"
    result = b.op(op, at.load(), view.element)
    meaning = "{a}" if kind == "assign" else BINARY[ATOMICS.get(kind, "subi")][1]
    b.line(python=at.store(meaning.format(a=value, b=result, u=unsigned(value), v=unsigned(result))))
    absorb(b, result)


def mask(b: Builder, length: int) -> Value:
    type_ = f"vector<{length}xi1>"
    if b.chance(0.5):
        count = index(b, length + 2, 0)
        return b.op(f"vector.create_mask {count} : {type_}", f"[k < {count} for k in range({length})]", type_)
    lanes = [b.chance(0.7) for _ in range(length)]
    return b.op(f"arith.constant dense<{str(lanes).lower()}> : {type_}", str(lanes), type_)


def vector(b: Builder, at: Element, length: int, writes: bool) -> None:
    """An access to `length` neighbours in a row."""
    view, type_ = at.view, f"vector<{length}x{at.view.element}>"
    is_dense, stays = view.strides[-1] == 1, not at.may_leave_row
    kind = b.pick(whole=6, masked=2, transfer=2 * stays, gather=1, compressed=0.5) if is_dense else "transfer"
    data, step, is_active = produce_vector(b, length, view.element) if writes or kind != "whole" else None, "k", "True"
    if kind == "whole":
        size, alignment = length * view.width, ""
        if view.tile.is_aligned and size in (2, 4, 8, 16) and b.chance(0.3):
            b.line(python=f"require({view}.linearize([{join(at.indices)}]) % {length} == 0)")
            alignment = f" {{alignment = {size} : i64}}"
        load, store = (
            f"load {at}{alignment} : {view.type}, {type_}",
            f"store {data}, {at}{alignment} : {view.type}, {type_}",
        )
    elif kind == "transfer":
        padding, is_inside = produce(b, view.element), b.chance(0.5)
        if not writes:
            data = gather_values(b, [padding] * length)
        if not is_inside:
            is_active = f"{at.indices[-1]} + k < {view.shape[-1]}"
        attributes = f"{{in_bounds = [{str(is_inside).lower()}]}}"
        load = f"transfer_read {at}, {padding} {attributes} : {view.type}, {type_}"
        store = f"transfer_write {data}, {at} {attributes} : {type_}, {view.type}"
    else:
        lanes, names, start = mask(b, length), ("maskedload", "maskedstore"), str(at)
        types, is_active = f"{view.type}, {lanes.type}, {type_}", f"{lanes}[k]"
        if kind == "compressed":
            names, step = ("expandload", "compressstore"), f"sum({lanes}[:k])"
        elif kind == "gather":
            order = gather_values(b, [b.constant(k, "i32") for k in b.rng.sample(range(length), length)])
            names, step, start = ("gather", "scatter"), f"{order}[k]", f"{at} [{order}]"
            types = f"{view.type}, {order.type}, {lanes.type}, {type_}"
        load = f"{names[0]} {start}, {lanes}, {data} : {types} into {type_}"
        store = f"{names[1]} {start}, {lanes}, {data} : {types}"
    if writes:
        b.line(f"vector.{store}", f"[{at.store(f'{data}[k]', step)} for k in range({length}) if {is_active}]")
    else:
        python = f"[{at.load(step)} if {is_active} else {data or [0]}[k] for k in range({length})]"
        absorb_vector(b, b.op(f"vector.{load}", python, type_), length, view.element)


def access(b: Builder, at: Element, length: int, writes: bool) -> None:
    if length > 1 or (not at.view.is_pointer and b.chance(0.05)):
        vector(b, at, length, writes)
    elif (
        writes
        and at.view.element in ("i32", "i64")
        and not at.view.is_pointer
        and b.pick(store=8, atomic=1) == "atomic"
    ):
        atomic(b, at)
    else:
        scalar(b, at, writes)


def fill_in_parallel(b: Builder, target: View) -> None:
    """Each element gets a number of its own."""
    indices, shape = [b.fresh() for _ in target.shape], list(target.shape)
    zeros, ends, ones = (join(map(b.constant, each)) for each in ([0] * len(shape), shape, [1] * len(shape)))
    headers = [
        f"scf.parallel ({join(indices)}) = ({zeros}) to ({ends}) step ({ones})",
        f"scf.forall ({join(indices)}) in ({join(shape)})",
        f"affine.parallel ({join(indices)}) = ({join([0] * len(shape))}) to ({join(shape)})",
    ]
    python = f"for [{join(indices)}] in itertools.product(*map(range, {shape})) if not m.is_measuring else ():"
    b.line(f"{b.rng.choice(headers)} {{", python)
    with b.nested():
        hash_, b.hash = b.hash, binary(b, "addi", b.hash, cast(b, linearize(b, indices, shape), "i64"))
        scalar(b, Element(target, indices), writes=True)
        b.hash = hash_
    b.line("}")


def bulk_write(b: Builder, target: View) -> None:
    """A linalg op or a copy that writes the view, or a large part of it."""
    element, rank = target.element, len(target.shape)
    sources = [
        each for each in b.scope.views if (each.element, len(each.shape)) == (element, rank) and not each.is_pointer
    ]
    copies = {"memref_copy": 2, "linalg_copy": 1, "generic": element[0] == "i"} if sources else {}
    kind = b.pick(fill=2, parallel=1, **copies)
    if kind == "parallel":
        fill_in_parallel(b, target)
        return
    if kind == "fill":
        value = produce(b, element)
        b.line(f"linalg.fill ins({value} : {element}) outs({target} : {target.type})", f"m.fill({target}, {value})")
        return
    source = b.rng.choice(sources)
    shape = list(map(min, source.shape, target.shape))
    if source.tile.storage == target.tile.storage and b.chance(0.8):
        shape[0] = b.rng.randint(1, max(shape[0] // 3, 1))
    source, target = (
        each if each.shape == shape and "?x" not in each.type else subview(b, each, shape) for each in (source, target)
    )
    operands = f"ins({source} : {source.type}) outs({target} : {target.type})"
    if kind == "generic":
        dims, (left, right, result) = join(f"d{dim}" for dim in range(rank)), (b.fresh() for _ in range(3))
        maps, iterators = join([f"affine_map<({dims}) -> ({dims})>"] * 2), join(['"parallel"'] * rank)
        body = f"^bb0({left}: {element}, {right}: {element}): {result} = arith.subi {left}, {right} : {element}"
        op = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}} {operands}"
        b.line(f"{op} {{ {body} linalg.yield {result} : {element} }}", f"m.combine({source}, {target}, int.__sub__)")
    else:
        copy = f"memref.copy {source}, {target} : {source.type} to {target.type}"
        b.line(copy if kind == "memref_copy" else f"linalg.copy {operands}", f"m.combine({source}, {target})")


def touch(b: Builder, alias: View, writes: bool) -> None:
    """Accesses, through `alias`, the bytes that one thread has just accessed in another way."""
    site = b.site()
    number = b.op(f"arith.constant {b.adjustments.targets.get(site, 0)} : index", f"m.aim({site}, {alias})")
    if b.chance(0.3):
        number = binary(b, "addi", number, b.rng.choice(b.scope.zeros))
    access(b, Element(alias, coordinates(b, number, alias.shape)), 1, writes)
