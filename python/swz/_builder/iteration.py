"""Splits the iteration of an `scf.while` over the op's two regions.

The interpreter writes a whole iteration as `test; scf.if %go { body }`. LLVM does not remove that second branch on
`%go` for a GPU, so the body moves to the second region wherever nothing else depends on it.
"""

from collections.abc import Iterator, Sequence

from swz._builder.ir import NAME, Op, Region, Slot, get_builder


def list_results(ops: Sequence[Op]) -> set[str]:
    return {name for op in ops for name in [*op.results, *(slot.result for slot in op.slots)]}


def walk(ops: Sequence[Op]) -> Iterator[Op]:
    for op in ops:
        yield op
        for region in op.regions:
            yield from walk(region.ops)


def split_iteration(loop: Op, go: str) -> None:
    """`loop` has one region. Its slots are the carried values, and those that it gives out, which have no arguments."""
    builder, before, after = get_builder(), loop.regions[0].ops, list[Op]()
    carried = [slot for slot in loop.slots if slot.arguments]
    passed = {slot.inputs[0]: slot for slot in loop.slots if not slot.arguments}
    # For each result of the `scf.if`, what its body yields.
    yielded: dict[str, str] = {}
    for position, op in enumerate(before):
        if op.text == f"scf.if {go}" and not any(own.has_effect for own in walk(op.regions[1].ops)):
            rest = before[position + 1 :]
            if not list_results([op, *rest]) & passed.keys() and not any(own.has_effect for own in walk(rest)):
                yielded = {slot.result: slot.inputs[0] for slot in op.slots}
                before, after = before[:position], [*op.regions[0].ops, *rest]
                break
    hidden = list_results(before) | {slot.arguments[0] for slot in carried}
    slots = [*loop.slots]
    for slot in slots[:]:
        if not slot.arguments:
            slot.arguments = [builder.make_name(slot.type)]

    def pass_on(name: str) -> str:
        """What the second region calls a value."""
        if (name := yielded.get(name, name)) not in hidden:
            return name
        if name not in passed:
            type = builder.types[name]
            slots.append(
                passed.setdefault(name, Slot(builder.make_name(type), type, [name], [builder.make_name(type)]))
            )
        if name in builder.hints:
            builder.hints[passed[name].arguments[0]] = builder.hints[name]
        return passed[name].arguments[0]

    for op in walk(after):
        op.text = NAME.sub(lambda match: pass_on(match[0]), op.text)
        for slot in op.slots:
            slot.inputs = list(map(pass_on, slot.inputs))
    for slot in carried:
        slot.inputs[1] = pass_on(slot.inputs[1])
    loop.regions, loop.slots = [Region(before), Region(after)], slots
