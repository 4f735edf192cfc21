"""The ranges that swz derives for indices, against every value that random nests of loops give them."""

import operator
import random
import re

from swz_tools import BIN, call


def signed(number):
    return (number + 128) % 256 - 128


def unsigned(number):
    return number % 256


BINARY = {
    "addi": operator.add,
    "subi": operator.sub,
    "minsi": min,
    "maxsi": max,
    "minui": lambda a, b: min(a, b, key=unsigned),
    "maxui": lambda a, b: max(a, b, key=unsigned),
}
BY_CONSTANT = {
    "muli": operator.mul,
    "shli": operator.lshift,
    "shrsi": operator.rshift,
    "shrui": lambda a, b: unsigned(a) >> b,
    "divui": lambda a, b: unsigned(a) // b,
    "divsi": lambda a, b: int(a / b),
    "remui": lambda a, b: unsigned(a) % b,
}
ORDERS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
PREDICATES = {
    "eq": operator.eq,
    "ne": operator.ne,
    **{f"s{name}": order for name, order in ORDERS.items()},
    **{f"u{name}": lambda a, b, order=order: order(unsigned(a), unsigned(b)) for name, order in ORDERS.items()},
}


class Nest:
    """Writes one function on bytes, which wrap often. Each statement also yields a step that runs it on a dict."""

    def __init__(self, rng, lines):
        self.rng, self.lines = rng, lines
        # The values that each query has seen, by its line.
        self.seen = {}

    def define(self, steps, text, compute):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        steps.append(lambda values: values.__setitem__(name, signed(compute(values))))
        return name

    def constant(self, steps, number):
        return self.define(steps, f"arith.constant {number} : i8", lambda _: number)

    def pick(self, steps, scope):
        if self.rng.random() < 0.25:
            return self.constant(steps, self.rng.choice([0, 1, 2, 3, 5, 8, -1, -4, 100, -120]))
        return self.rng.choice(scope)

    def binary(self, steps, op, a, b):
        compute = {**BINARY, **BY_CONSTANT}[op]
        return self.define(steps, f"arith.{op} {a}, {b} : i8", lambda values: compute(values[a], values[b]))

    def condition(self, steps, scope):
        name, a, b = self.rng.choice(list(PREDICATES)), self.rng.choice(scope), self.pick(steps, scope)
        text = f"arith.cmpi {name}, {a}, {b} : i8"
        return self.define(steps, text, lambda values: PREDICATES[name](values[a], values[b]))

    def expression(self, steps, scope, first):
        kind = self.rng.choices(["sum", "binary", "constant", "select"], [4, 1, 2, 1])[0]
        if kind == "constant":
            factor = self.constant(steps, self.rng.randint(1, 3))
            return self.binary(steps, self.rng.choice(list(BY_CONSTANT)), first, factor)
        if kind == "select":
            test, other = self.condition(steps, [first, *scope[-2:]]), self.expression(steps, scope, first)
            text = f"arith.select {test}, {first}, {other} : i8"
            return self.define(steps, text, lambda values: values[first if values[test] else other])
        op = self.rng.choice(["addi", "subi"] if kind == "sum" else list(BINARY))
        return self.binary(steps, op, first, self.pick(steps, scope))

    def query(self, steps, value):
        wide = self.define(steps, f"arith.index_cast {value} : i8 to index", lambda values: values[value])
        self.lines.append(f'"test.range"({wide}) : (index) -> ()')
        seen = self.seen[len(self.lines)] = set()
        steps.append(lambda values: seen.add(values[wide]))

    def branch(self, steps, scope, depth):
        test = self.condition(steps, scope)
        self.lines.append(f"scf.if {test} {{")
        taken = self.block(scope, depth)
        self.lines.append("} else {")
        other = self.block(scope, depth)
        self.lines.append("}")
        steps.append(lambda values: run(taken if values[test] else other, values))

    def loop(self, steps, scope, depth):
        first, end = (
            self.rng.choice(scope) if self.rng.random() < chance else self.constant(steps, self.rng.randint(*limits))
            for chance, limits in [(0.2, (-2, 2)), (0.4, (3, 9))]
        )
        one, start = self.constant(steps, 1), self.pick(steps, scope)
        result, index, carried = (f"%{prefix}{len(self.lines)}" for prefix in "ric")
        self.lines.append(
            f"{result} = scf.for {index} = {first} to {end} step {one} iter_args({carried} = {start}) -> i8 : i8 {{"
        )
        body = self.block([*scope, carried, index], depth)
        following = self.expression(body, [*scope, index], carried)
        self.lines += [f"scf.yield {following} : i8", "}"]

        def step(values):
            values[carried] = values[start]
            # A loop of hundreds of iterations is cut short, and what follows it is skipped.
            for number in range(values[first], values[end]):
                if number > values[first] + 12:
                    raise TimeoutError
                values[index] = number
                run(body, values)
                values[carried] = values[following]
            values[result] = values[carried]

        steps.append(step)
        return result

    def block(self, scope, depth):
        steps, scope = [], list(scope)
        for _ in range(2):
            scope.append(self.expression(steps, scope, self.rng.choice(scope[-3:])))
            self.query(steps, scope[-1])
        if depth and self.rng.random() < 0.6:
            self.query(steps, self.loop(steps, scope, depth - 1))
        elif depth:
            self.branch(steps, scope, depth - 1)
        return steps


def run(steps, values):
    for step in steps:
        step(values)


def test_every_value_is_in_its_range(seeds):
    rng = random.Random(seeds[0])
    lines, seen = [], {}
    for number in range(2 * len(seeds)):
        nest = Nest(rng, lines)
        lines.append(f"func.func @nest{number}(%any: i8) {{")
        entry = []
        small = nest.binary(entry, "remui", "%any", nest.constant(entry, 7))
        steps = entry + nest.block([small, small, rng.choice(["%any", small])], 3)
        lines += ["return", "}"]
        for argument in [*range(-3, 8), -128, -100, 100, 127]:
            try:
                run(steps, {"%any": argument})
            except TimeoutError:
                continue
        seen |= nest.seen

    flags = ["--swz-test-print-facts", "-allow-unregistered-dialect", "--mlir-print-op-on-diagnostic=false"]
    printed = call("sh", "-c", '"$0" "$@" 2>&1 >/dev/null', BIN / "swz-opt", *flags, stdin="\n".join(lines))
    ranges = {int(line): text for line, text in re.findall(r":(\d+):\d+: remark: range: (.*)", printed)}
    assert ranges.keys() == seen.keys()
    narrow = 0
    for line, values in seen.items():
        if values:
            assert ranges[line] != "empty", f"line {line}"
            least, most = map(int, re.findall(r"-?\d+", ranges[line]))
            assert least <= min(values) <= max(values) <= most, "\n".join(lines[max(line - 60, 0) : line])
            narrow += most - least < 64
    assert narrow > len(seen) // 5
