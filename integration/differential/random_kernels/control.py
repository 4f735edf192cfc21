"""Loops, branches and calls, with the indices and views that they carry."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from differential.random_kernels.builder import Builder, Scope, Value, View, bits_of, join
from differential.random_kernels.integers import (
    NUMBERS,
    arithmetic,
    binary,
    cast,
    compare,
    condition,
    expression,
    index,
    select,
)
from differential.random_kernels.views import pair, random_view

MAX_ITERATIONS = 40
FULL_UNROLL = " {loop_annotation = #llvm.loop_annotation<unroll = <full = true>>}"
Body = Callable[[], None]


def types(values: Sequence[Value]) -> str:
    return join(value.type for value in values)


def typed(values: Sequence[Value]) -> str:
    return f"{join(values)} : {types(values)}" if values else ""


def declared(values: Sequence[Value]) -> str:
    return join(f"{value}: {value.type}" for value in values)


def assign(targets: Sequence[Value], values: Sequence[Value]) -> str:
    return f"[{join(targets)}] = [{join(values)}]"


def rename(b: Builder, values: Sequence[Value]) -> list[Value]:
    return [replace(value, name=b.fresh().name) for value in values]


def enter(b: Builder, values: Sequence[Value]) -> None:
    """Puts block arguments or results in the scope. In a phase, the first is the hash."""
    if b.scope.in_phase:
        b.hash, *values = values
    for value in values:
        if isinstance(value, View):
            b.scope.views += [value] * 2
        else:
            b.scope.indices.append(cast(b, value, "index", b.chance(0.6)))


def with_hash(b: Builder, values: Sequence[Value]) -> list[Value]:
    return [b.hash, *values] if b.scope.in_phase else list(values)


def read_ids(b: Builder, arguments: Sequence[Value] = ()) -> list[Value]:
    """The thread's x, y and z, which join the scope with some other ids. A `gpu.launch` has them as `arguments`."""
    others = [("gpu.block_id x", "m.block_id"), ("gpu.block_dim x", "m.block[0]"), ("gpu.lane_id", "m.thread % 32")]
    others += [("gpu.grid_dim x", "m.blocks"), ("gpu.block_dim y", "m.block[1]")]
    others += [("gpu.global_id x", "m.block_id * m.block[0] + m.thread_id(0)")]
    others += [("gpu.subgroup_id : index", "m.thread // 32")]
    b.scope.indices += [b.op(*each) for each in others if b.chance(0.15)]
    bound = " upper_bound 128" * b.chance(0.1)
    ids = [b.op(f"gpu.thread_id {axis}{bound}", f"m.thread_id({number})") for number, axis in enumerate("xyz")]
    for number, argument in enumerate(arguments):
        b.line(python=f"{argument} = {ids[number]}")
        ids[number] = b.rng.choice([argument, ids[number]])
    b.scope.indices += [*ids[2 - b.chance(0.7) : 0 : -1], ids[0]]
    b.scope.symbols = [*b.scope.indices, *ids, b.scope.zeros[0]]
    return ids


def advance(b: Builder, value: Value, others: Sequence[Value], counter: Value) -> Value:
    """What a carried integer is in the next iteration."""
    rng, type_ = b.rng, value.type
    kind = b.pick(step=4, ring=4, toggle=1, double=1, follow=1, swap=1, stride=1, anything=2, keep=0.5)
    if kind == "step":
        return binary(b, rng.choice(["addi", "addi", "subi"]), value, rng.choice(NUMBERS))
    if kind == "ring":
        stages, following = rng.choice([2, 3, 3, 4, 5]), binary(b, "addi", value, 1)
        if b.chance(0.5):
            return binary(b, rng.choice(["remui", "remsi"]), following, stages)
        return select(b, compare(b, rng.choice(["eq", "sge"]), following, stages), b.constant(0, type_), following)
    if kind == "toggle":
        return binary(b, "xori", value, rng.choice([1, 1, 4, 8, 32]))
    if kind == "double":
        return binary(b, rng.choice(["shli", "shrui"]), value, 1)
    if kind in ("follow", "swap"):
        return cast(b, counter if kind == "follow" else rng.choice(others), type_)
    if kind == "stride":
        return binary(b, "addi", value, cast(b, b.recent(), type_))
    return arithmetic(b, value, 1) if kind == "anything" else value


@dataclass
class Range:
    start: int
    end: int
    step: int

    @classmethod
    def draw(cls, b: Builder) -> "Range":
        limit = max(MAX_ITERATIONS // b.scope.iterations, 1)
        count = min(b.rng.choice([0, 1, 2, 2, 3, 3, 4, 4, 4, 5, 8, 8, 16, 19, 36]), limit if b.scope.in_phase else 4)
        start, step = b.rng.choice([0, 0, 0, 0, 1, 2, 4, 8, -3, -8]), b.rng.choice([1, 1, 1, 1, 2, 3, 4, 4, 5, 8, 32])
        return cls(start, start + count * step - b.rng.choice([0, b.rng.randrange(step)]), step)


def write_bounds(b: Builder, range_: Range, is_exact: bool) -> list[Value]:
    """As constants or at run time. Unless they must be exact, they may depend on the thread, and so run less often."""
    is_static = b.pick(static_bounds=2, dynamic_bounds=1) == "static_bounds"
    bounds = [(b.constant if is_static or b.chance(0.5) else b.hidden)(each) for each in vars(range_).values()]
    if not is_exact and b.scope.in_phase and b.chance(0.2):
        side = b.rng.randrange(2)
        bounds[side] = binary(b, ["addi", "subi"][side], bounds[side], index(b, 2 * range_.step + 2, 0))
    fitting = [
        each for each in ("i8", "i16", "i32", "i32") if range_.end + 3 * range_.step + 9 < 1 << bits_of(each) - 1
    ]
    type_ = b.rng.choice(fitting) if b.pick(index_counter=4, narrow_counter=1) == "narrow_counter" else "index"
    if type_ != "index" and is_static and is_exact:
        return [b.constant(each, type_) for each in vars(range_).values()]
    return [cast(b, each, type_) for each in bounds]


def loop(b: Builder, body: Callable[[Value], None], range_: Range | None = None) -> None:
    """`body` gets the induction variable as an index. The loop's results join the scope."""
    rng, is_exact, range_ = b.rng, range_ is not None, range_ or Range.draw(b)
    form = b.pick(scf_for=6, affine_for=3, while_=1.5, do_while=0.5 * (not is_exact), branches=1.5)
    starts = [
        cast(b, expression(b, 1) if b.chance(0.3) else b.constant(rng.choice([0, 0, 0, 1, 2, 4, 32])), type_)
        for type_ in rng.choices(["index", "i32", "i8"], [6, 2, 1], k=rng.choice([b.theme == "carried", 1, 1, 2, 3]))
    ]
    carries_views = b.scope.views and b.pick(no_views=5, carried_views=b.scope.may_pass_views) != "no_views"
    swapped = list(pair(b, random_view(b))) if carries_views else []
    inits = with_hash(b, [*swapped, *starts])
    arguments, results = rename(b, inits), rename(b, inits)
    start, end, step = write_bounds(b, range_, is_exact)
    counter = b.fresh("index" if form == "affine_for" else start.type)
    outputs = f"{join(results)} = " * bool(inits)

    def iterate(counter: Value, arguments: Sequence[Value]) -> list[Value]:
        b.scope.iterations *= max(len(range(range_.start, range_.end, range_.step)), 1)
        b.scope.indices.append(position := cast(b, counter, "index"))
        enter(b, arguments)
        integers = arguments[len(arguments) - len(starts) :]
        following = [advance(b, each, integers, counter) for each in integers]
        b.scope.indices[-1:-1] = [each for each in following if each.type == "index" and b.chance(0.3)]
        if b.chance(0.9 if b.theme == "carried" else 0.4):
            b.scope.indices += [position, *[cast(b, each, "index") for each in integers]]
        body(position)
        return with_hash(b, [each for each in arguments if isinstance(each, View)][::-1] + following)

    if form.endswith("for"):
        dialect = form.removesuffix("_for")
        carried = f" iter_args({join(f'{a} = {i}' for a, i in zip(arguments, inits, strict=True))}) -> ({types(inits)})"
        header = f"{start} to {end} step {step}{carried * bool(inits)}{f' : {start.type}' * (start.type != 'index')}"
        python, keyword = f"range({start}, {end}, {step})", ""
        if dialect == "scf" and b.chance(0.15) and min(range_.start, range_.end - 2 * range_.step) > 0:
            keyword = "unsigned "
        if dialect == "affine":
            limit = f"affine_map<()[s] -> (s + {range_.end})>()[{b.scope.zeros[0]}]" if b.chance(0.2) else range_.end
            first: object = range_.start
            if b.chance(0.15):
                first, limit = (
                    f"{name} affine_map<()[s] -> (s + {bound}, {bound + slack})>()[{b.scope.zeros[0]}]"
                    for name, bound, slack in [("max", range_.start, -range_.step), ("min", range_.end, 3)]
                )
            header = f"{first} to {limit} step {range_.step}{carried * bool(inits)}"
            python = f"range({join(vars(range_).values())})"
        b.line(python=assign(arguments, inits))
        b.line(f"{outputs}{dialect}.for {keyword}{counter} = {header} {{", f"for {counter} in {python}:")
        with b.nested():
            following = iterate(counter, arguments)
            b.line(f"{dialect}.yield {typed(following)}", assign(arguments, following))
        b.line("}" + FULL_UNROLL * (dialect == "scf" and b.chance(0.1)), assign(results, arguments))
    else:
        inits, arguments, results = [start, *inits], [counter, *arguments], [b.fresh(start.type), *results]
        b.line(python=assign(arguments, inits))

        def run(arguments: Sequence[Value]) -> list[Value]:
            following = iterate(arguments[0], arguments[1:])
            return [binary(b, "addi", arguments[0], step), *following]

        (branch_loop if form == "branches" else while_loop)(b, inits, arguments, results, end, run, form == "do_while")
        b.scope.indices.append(cast(b, results.pop(0), "index"))
    enter(b, results)


Step = Callable[[Sequence[Value]], list[Value]]


def while_loop(
    b: Builder,
    inits: list[Value],
    arguments: list[Value],
    results: list[Value],
    end: Value,
    run: Step,
    runs_first: bool,
) -> None:
    """The first value counts up to `end`. The work is in the region after the test, or in that before it."""
    bindings, inner = join(f"{a} = {i}" for a, i in zip(arguments, inits, strict=True)), rename(b, inits)
    b.line(f"{join(results)} = scf.while ({bindings}) : ({types(inits)}) -> ({types(inits)}) {{", "while True:")
    with b.nested():
        passed = run(arguments) if runs_first else arguments
        goes_on = compare(b, "slt", passed[0], end)
        b.line(f"scf.condition({goes_on}) {typed(passed)}", assign([*inner, *results], [*passed, *passed]))
        b.line(python=f"if not {goes_on}: break")
    b.line(f"}} do {{ ^bb0({declared(inner)}):")
    with b.nested():
        following = inner if runs_first else run(inner)
        b.line(f"scf.yield {typed(following)}", assign(arguments, following))
    b.line("}")


def branch_loop(
    b: Builder, inits: list[Value], arguments: list[Value], results: list[Value], end: Value, run: Step, _: bool
) -> None:
    head, body, exit_ = (f"^bb{b.site()}" for _ in range(3))
    is_wrapped = not b.scope.may_branch
    last = rename(b, results) if is_wrapped else results
    if is_wrapped:
        b.line(f"{join(results)} = scf.execute_region -> ({types(results)}) {{")
    b.line(f"cf.br {head}({typed(inits)})")
    b.line(f"{head}({declared(arguments)}):", "while True:")
    with b.nested() as scope:
        scope.may_branch = True
        goes_on = compare(b, "slt", arguments[0], end)
        b.line(f"cf.cond_br {goes_on}, {body}, {exit_}({typed(arguments)})", f"if not {goes_on}: break")
        b.line(f"{body}:")
        following = run(arguments)
        b.line(f"cf.br {head}({typed(following)})", assign(arguments, following))
    b.line(f"{exit_}({declared(last)}):", assign(results, arguments))
    if is_wrapped:
        b.line(f"scf.yield {typed(last)} }}")


def parallel_loop(b: Builder, body: Body) -> None:
    """Each iteration only reads, and starts from the same hash. The loop adds up their hashes."""
    rng, start, result = b.rng, b.hash, b.fresh("i64")
    ranges = [Range.draw(b), Range(rng.randrange(2), 3, rng.randint(1, 2))][: rng.randint(1, 2)]
    rng.shuffle(ranges)
    variables, is_affine = [b.fresh() for _ in ranges], b.chance(0.3)
    firsts, ends, steps = (
        join(number if is_affine else rng.choice([b.constant, b.constant, b.hidden])(number) for number in numbers)
        for numbers in zip(*(vars(each).values() for each in ranges), strict=True)
    )
    header = f"parallel ({join(variables)}) = ({firsts}) to ({ends}) step ({steps})"
    header = f'affine.{header} reduce ("addi")' if is_affine else f"scf.{header} init ({b.constant(0, 'i64')})"
    python = join(f"range({join(vars(each).values())})" for each in ranges)
    b.line(python=f"{result} = 0")
    b.line(f"{result} = {header} -> i64 {{", f"for [{join(variables)}] in itertools.product({python}):")
    with b.nested() as scope:
        scope.may_write = False
        scope.iterations *= max(math.prod(len(range(*vars(each).values())) for each in ranges), 1)
        scope.indices += variables
        body()
        left, right, total = (b.fresh() for _ in range(3))
        add = f"^bb0({left}: i64, {right}: i64): {total} = arith.addi {left}, {right} : i64"
        reduce = f"scf.reduce({b.hash} : i64) {{ {add} scf.reduce.return {total} : i64 }}"
        b.line(f"affine.yield {b.hash} : i64" if is_affine else reduce, f"{result} = wrap({result} + {b.hash}, 64)")
    b.line("}")
    b.hash = binary(b, "xori", start, result)


def branch(b: Builder, body: Body) -> None:
    """Runs `body` in some arms of an `if` or a switch. Each arm also gives an index."""
    results, hash_ = rename(b, [b.hash, b.recent()]), b.hash
    if b.pick(if_=4, switch=1) == "if_":
        flag = condition(b)
        arms = [(f"scf.if {flag} -> (i64, index) {{", f"if {flag}:"), ("} else {", "else:")]
    else:
        key = index(b, 4, 0)
        arms = [(f"scf.index_switch {key} -> i64, index case 0 {{", f"if {key} == 0:")]
        arms += [("} case 2 {", f"elif {key} == 2:"), ("} default {", "else:")]
    for number, (mlir, python) in enumerate(arms):
        b.line(f"{join(results)} = " * (number == 0) + mlir, python)
        with b.nested():
            b.hash = hash_
            if number == 0 or b.chance(0.3):
                body()
            yielded = [b.hash, expression(b, 2) if b.chance(0.6) else b.constant(b.rng.choice(NUMBERS))]
            b.line(f"scf.yield {typed(yielded)}", assign(results, yielded))
    b.line("}")
    enter(b, results)


def guard(b: Builder, value: Value, last: int, body: Body) -> None:
    """Runs `body` if `value` is from 0 to `last`."""
    is_inverted, sign = b.chance(0.4), b.rng.choice("su")

    def test(relation: str, bound: int) -> Value:
        if b.chance(0.5):
            relation, bound = {"le": ("lt", bound + 1), "ge": ("gt", bound - 1)}[relation]
        if is_inverted:
            relation = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}[relation]
        if b.chance(0.3):
            return compare(b, sign + {"l": "g", "g": "l"}[relation[0]] + relation[1], b.constant(bound), value)
        return compare(b, sign + relation, value, bound)

    flags = [test("le", last), *([test("ge", 0)] if sign == "s" else []), *([condition(b)] if b.chance(0.2) else [])]
    flag = functools.reduce(functools.partial(binary, b, "ori" if is_inverted else "andi"), flags)
    result, skipped = b.fresh("i64"), f"scf.yield {typed([b.hash])}"
    b.line(python=f"{result} = {b.hash}")
    b.line(
        f"{result} = scf.if {flag} -> i64 {{" + f" {skipped} }} else {{" * is_inverted,
        f"if {'not ' * is_inverted}{flag}:",
    )
    with b.nested():
        body()
        b.line(f"scf.yield {typed([b.hash])}", f"{result} = {b.hash}")
    b.line("}" + f" else {{ {skipped} }}" * (not is_inverted))
    b.hash = result


def call(b: Builder, body: Body, views: Sequence[View]) -> None:
    """Runs `body` in a new private function, which is called once or twice with other indices."""
    name, outer = f"helper{b.site()}", b.scope
    hash_, zero, first, second = b.fresh("i64"), b.fresh(), b.fresh(), b.fresh()
    inner = [replace(view, name=b.fresh().name) for view in views]
    is_passed = [view.name not in b.recipes or b.chance(0.4) for view in views]
    parameters, repeats = [hash_, zero, first, second, *itertools.compress(inner, is_passed)], b.rng.randint(1, 2)
    scope = Scope([], inner, [zero], [], outer.iterations * repeats, outer.depth, outer.may_write, in_phase=True)
    with b.function(scope):
        b.line(python=f"def {name}(m, {join(parameters)}):")
        with b.nested() as scope:
            b.hash, scope.may_branch = hash_, True
            read_ids(b)
            scope.indices += [first, second]
            for number, view in enumerate(views):
                if not is_passed[number]:
                    scope.views[number] = inner[number] = replace(view, name=b.recipes[view.name]().name)
                    b.line(python=f"{inner[number]} = {view}")
            body()
            returned = [b.hash, expression(b, 1)]
            if not inner[0].is_pointer and b.chance(0.3):
                returned.append(random_view(b, inner[0]))
            b.line(f"func.return {typed(returned)}", f"return {join(returned)}")
        signature = f"@{name}({declared(parameters)}) -> ({types(returned)})"
        b.code.mlir.insert(0, f"func.func private {signature}{keep_calls(name)} {{")
        b.line("}")
    for _ in range(repeats):
        factor, results = b.rng.choice([1, 2, 4, 8]), rename(b, returned)
        indices = [binary(b, "muli", expression(b, 1), factor), b.constant(b.rng.choice([0, *NUMBERS]))]
        operands = [b.hash, outer.zeros[0], *indices, *itertools.compress(views, is_passed)]
        b.line(
            f"{join(results)} = func.call @{name}({join(operands)}) : ({types(operands)}) -> ({types(results)})",
            f"{join(results)} = {name}(m, {join(operands)})",
        )
        enter(b, results)


def keep_calls(name: str) -> str:
    """Keeps every other function from being inlined, so that the analyses have calls to follow."""
    return " attributes {no_inline}" * (int(name[-1]) % 2)


def add_index_function(b: Builder) -> None:
    """A function of two indices and the thread's ids, for all kernels of the module."""
    name, parameters = f"compute{b.site()}", [b.fresh(), b.fresh()]
    with b.function(Scope()):
        header = f"func.func private @{name}({declared(parameters)}) -> index{keep_calls(name)} {{"
        b.line(header, f"def {name}(m, {join(parameters)}):")
        with b.nested() as scope:
            scope.zeros = [b.constant(0)]
            read_ids(b)
            scope.indices += parameters
            result = expression(b, 3)
            b.line(f"func.return {result} : index", f"return {result}")
        b.line("}")
    b.index_functions.append(name)
