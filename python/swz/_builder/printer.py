"""A finished kernel as MLIR text. What nothing uses is dropped, and values are named after the kernel's variables."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from swz._builder.ir import NAME, Builder, Location, Op, Slot, Value, quote


def find_live(ops: Sequence[Op]) -> set[str | int]:
    """The values, and the ids of the ops, that an effect depends on."""
    needs: dict[str | int, list[str | int]] = {}
    pending: list[str | int] = []

    def visit(op: Op, parents: list[str | int]) -> None:
        needs[id(op)] = [*parents, *NAME.findall(op.text)]
        needs.update({result: [id(op)] for result in op.results})
        for slot in op.slots:
            needs.update({name: [id(op), slot.result, *slot.inputs] for name in [slot.result, *slot.arguments]})
        if op.has_effect:
            pending.append(id(op))
        for region in op.regions:
            for inner in region.ops:
                visit(inner, [id(op)])

    for op in ops:
        visit(op, [])
    live: set[str | int] = set()
    while pending:
        if (next := pending.pop()) not in live:
            live.add(next)
            pending += needs.get(next, ())
    return live


def make_unique(name: str, taken: Iterable[str]) -> str:
    names = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(1)))
    return next(name for name in names if name not in taken)


def spell_line(location: Location) -> str:
    return f"{quote(location.file)}:{location.line}:{location.column}"


def spell_operands(slots: Sequence[Slot], which: int) -> str:
    names, types = (", ".join(part) for part in ([s.inputs[which] for s in slots], [s.type for s in slots]))
    return f" {names} : {types}" if slots else ""


class Printer:
    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        top, body = builder.regions
        self.ops = [*sorted(top.ops, key=lambda op: op.text.partition(" ")[0]), *body.ops]
        self.live = find_live(self.ops)
        self.aliases: dict[Location, str] = {}
        self.definitions: dict[str, str] = {}
        self.names: dict[str, str] = {}
        self.taken: set[str] = set()
        self.numbers = itertools.count()
        # The shared arrays that the kernel uses, by their names.
        used = [array for array in builder.shared if array.value.name in self.live]
        self.shared = {array.name: array for array in used if array.name}
        for array in used:
            if array.name is None:
                self.shared[make_unique(builder.hints.get(array.value.name, "shared"), self.shared)] = array
            elif self.shared[array.name] is not array:
                builder.location = self.shared[array.name].location
                raise ValueError(f"two shared arrays are named {array.name!r}")

    def locate(self, location: Location) -> str:
        """An alias, such as #line12_5."""
        if location not in self.aliases:
            text = spell_line(location)
            if location.caller:
                text = f"callsite({text} at {self.locate(location.caller)})"
            alias = self.aliases[location] = make_unique(f"#line{location.line}_{location.column}", self.definitions)
            self.definitions[alias] = f"{alias} = loc({text})"
        return self.aliases[location]

    def rename(self, name: str) -> str:
        if name not in self.names:
            hint = self.builder.hints.get(name)
            self.names[name] = make_unique(f"%{hint or next(self.numbers)}", self.taken)
            self.taken.add(self.names[name])
        return self.names[name]

    def write_ops(self, ops: Sequence[Op], last: str = "") -> Iterator[str]:
        for op in ops:
            if id(op) in self.live:
                slots = [slot for slot in op.slots if slot.result in self.live]
                results = [slot for slot in slots if len(slot.inputs) == 1 or not op.text.startswith("scf.condition")]
                lines = list(self.write_structured(op, slots, results)) if op.regions else [op.text]
                if names := [*op.results, *(slot.result for slot in results)]:
                    lines[0] = f"{', '.join(names)} = {lines[0]}"
                lines[-1] += f" loc({self.locate(op.location)})"
                yield from ("  " + line for line in lines)
        if last:
            yield "  " + last

    def write_structured(self, op: Op, slots: Sequence[Slot], results: Sequence[Slot]) -> Iterator[str]:
        """The text of an `scf.while` is its `scf.condition`."""
        carried = [slot for slot in slots if len(slot.inputs) == 2]
        types = ", ".join(slot.type for slot in results)
        arrow = f" -> ({types})" * bool(results)
        initial = ", ".join(f"{slot.arguments[0]} = {slot.inputs[0]}" for slot in carried if slot.arguments)
        first, second = (f"scf.yield{spell_operands(carried, which)}" for which in (0, 1))
        if op.text.startswith("scf.if"):
            yield from [f"{op.text}{arrow} {{", *self.write_ops(op.regions[0].ops, first * bool(slots))]
            if otherwise := list(self.write_ops(op.regions[1].ops, second * bool(slots))):
                yield from ["} else {", *otherwise]
        elif op.text.startswith("scf.for"):
            yield op.text + f" iter_args({initial})" * bool(slots) + f"{arrow} {{"
            yield from self.write_ops(op.regions[0].ops, second * bool(slots))
        else:
            yield f"scf.while ({initial}) : ({', '.join(slot.type for slot in carried)}) -> ({types}) {{"
            yield from self.write_ops(op.regions[0].ops, op.text + spell_operands(results, 0))
            yield from ["} do {", f"^bb0({', '.join(f'{slot.arguments[0]}: {slot.type}' for slot in results)}):"]
            yield from self.write_ops(op.regions[1].ops, second)
        yield "}"

    def write_kernel(self, name: str, parameters: Sequence[tuple[Value, str]], location: Location) -> str:
        """`parameters` has the attributes of each."""
        here = self.locate(location)
        arguments = [f"{value.name}: {value.mlir}{attributes} loc({here})" for value, attributes in parameters]
        shared = [
            f"{array.value.name}: {array.value.mlir} loc({quote(own)}({spell_line(array.location)}))"
            for own, array in self.shared.items()
        ]
        sizes = {"block": self.builder.block, "grid": self.builder.grid}
        known = ", ".join(f"known_{key}_size = array<i32: {', '.join(map(str, size))}>" for key, size in sizes.items())
        lines = [
            f"gpu.func @{name}(" + ",".join(f"\n      {argument}" for argument in arguments) + ")",
            "    " + ("workgroup(" + ",\n                ".join(shared) + ") ") * bool(shared) + "kernel",
            f"    attributes {{{known}}} {{",
            *self.write_ops(self.ops, f"gpu.return loc({here})"),
            f"}} loc({here})",
        ]
        body = NAME.sub(lambda match: self.rename(match[0]), "".join(f"  {line}\n" for line in lines))
        # Each buffer's type is spelled once, as an alias with the name of the first buffer that has it.
        types = ""
        for buffer in [*(value for value, _ in parameters), *(array.value for array in self.shared.values())]:
            if (type := buffer.type).kind == "m" and type.mlir in body:
                alias = "!" + self.rename(buffer.name)[1:]
                alias = alias.replace("!", "!buffer") if alias[1].isdigit() else alias
                types, body = f"{types}{alias} = {type.mlir}\n", body.replace(type.mlir, alias)
        locations = "".join(f"{line}\n" for line in self.definitions.values())
        return f"{types}gpu.module @kernels {{\n{body}}} loc({here})\n{locations}"
