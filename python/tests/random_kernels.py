"""Random kernels, as Python source. Plain Python can run them too, one thread after another.

A variable keeps its type, and a Python int stays small, so that Python raises no error and means the same as a kernel.
"""

import random

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
FLOATS = ["float16", "float32", "float64"]
THREADS = 32


class Writer:
    """`a` and `b` are inputs of two random types, and each thread writes its row of `out` (floats) and `bits` (integers)."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.types = [self.random.choice(INTEGERS), self.random.choice(INTEGERS + FLOATS)]
        self.variables = {"i": "int", "j": "int", "p": self.types[0], "q": self.types[1], "flag": "bool"}
        self.counters, self.loops, self.outputs, self.helpers = [], 0, 0, []

    def pick(self, *options):
        """An option is text, or a function that gives some."""
        option = self.random.choice(options)
        return option() if callable(option) else option

    def small(self, depth):
        """A Python int of either sign."""
        if depth <= 0:
            return self.pick("t", "t", "n", "i", "j", "(t - 16)", str(self.random.randint(-9, 9)), *self.counters)

        def x():
            return self.small(depth - self.random.randint(1, 2))

        def divisor():
            return self.pick("1", "2", "3", "8", "-1", "-4", "-7", "(t + 1)", "(t - 32)", lambda: f"({x()} | 1)")

        return self.pick(
            lambda: f"({x()} {self.pick('+', '-', '-', '&', '|', '^')} {x()})",
            lambda: f"({x()} {self.pick('+', '-')} {x()})",
            lambda: f"({x()} * {self.pick('3', '-2', '(t % 5)', '(t % 7 - 3)')})",
            lambda: f"({x()} {self.pick('//', '%')} {divisor()})",
            lambda: f"({x()} {self.pick('//', '%')} {divisor()})",
            lambda: f"({x()} {self.pick('>>', '<<')} {self.pick('1', '3', '(t % 4)')})",
            lambda: f"({x()} >> (t * 3))",
            lambda: f"{self.pick('-', '~', 'abs')}({x()})",
            lambda: f"{self.pick('min', 'max')}({x()}, {x()})",
            lambda: f"({x()} if {self.condition(depth - 1)} else {x()})",
            lambda: f"({x()} {self.pick('and', 'or')} {x()})",
            lambda: f"int({self.condition(depth - 1)})",
            lambda: f"int(np.int8({self.typed(self.types[0], depth - 1)}))",
            lambda: f"{self.pick('regs', 'alias')}[{self.random.randint(-3, 2)}]",
            lambda: f"len(a[{x()} : {x()} ^ n : {self.pick('1', '3')}])",
            lambda: f"int(np.int8(a[{x()} % 20 : 40][{self.index(depth - 1, 20)}]))",
            lambda: f"{self.pick(*self.helpers)}({x()} % 50 - 20, t, n, a, b)" if self.helpers else x(),
        )

    def index(self, depth, size=64):
        x = self.small(depth)
        return self.pick(f"{x} % {size}", f"{x} % {2 * size} - {size}", f"max(min({x}, {size - 1}), -{size})")

    def typed(self, name, depth):
        """A scalar of a type of NumPy's."""
        if depth <= 0:
            own = [variable for variable, kind in self.variables.items() if kind == name]
            own += [f"{array}[{self.index(0)}]" for array, kind in zip("ab", self.types, strict=True) if kind == name]
            return self.pick(*own, *own, f"np.int64({self.small(0)}).astype(np.{name})")

        def x():
            return self.typed(name, depth - self.random.randint(1, 2))

        def operand():
            return self.pick(
                x, x, "0.3" if name in FLOATS else "1", "4", "7", "(t % 9 + 1)", "3" if name[0] == "u" else "-1"
            )

        operators = ["+", "-", "*", "%"] + (["/"] if name in FLOATS else ["//", "&", "|", "^", "<<", ">>"])
        other = self.random.choice(INTEGERS + FLOATS * (name in FLOATS))
        return self.pick(
            *[lambda: f"({x()} {self.pick(*operators)} {operand()})"] * 3,
            lambda: f"({operand()} {self.pick(*operators)} {x()})",
            lambda: f"{self.pick('-', 'abs', '+' if name in FLOATS else '~')}({x()})",
            lambda: f"{self.pick('min', 'max')}({x()}, {x()})",
            lambda: f"({x()} if {self.condition(depth - 1)} else {x()})",
            lambda: f"({self.typed(other, depth - 1)}).astype(np.{name})",
            lambda: (
                f"{self.pick('ab'[:1] if name != self.types[1] else 'b')}[{self.index(depth - 1)}].astype(np.{name})"
            ),
        )

    def condition(self, depth):
        def compare():
            return self.pick("<", "<=", ">", ">=", "==", "!=")

        def x():
            return self.small(depth - 1)

        def y():
            return self.typed(self.random.choice([*self.types, "uint32", "int16"]), depth - 1)

        if depth <= 0:
            return self.pick("flag", lambda: f"({x()} {compare()} {x()})")
        return self.pick(
            lambda: f"({x()} {compare()} {x()})",
            lambda: f"({x()} {compare()} {x()} {compare()} {x()})",
            lambda: f"({y()} {compare()} {self.pick('0', '3', '-1', '300', 't')})",
            lambda: f"({self.typed('int32', depth - 1)} {compare()} {self.typed('uint32', depth - 1)})",
            lambda: f"({self.condition(depth - 1)} {self.pick('and', 'or')} {self.condition(depth - 1)})",
            lambda: f"(not {self.pick(x, y, lambda: self.condition(depth - 1))})",
            lambda: f"({x()} {self.pick('in', 'not in')} (1, {x()}, -2))",
            lambda: f"{self.pick('any', 'all')}(r {compare()} {x()} for r in regs)",
        )

    def tame(self, depth=2):
        return self.pick(
            f"{self.small(depth)} % 61", f"{self.small(depth)} % 61 - 30", f"max(-99, min({self.small(depth)}, 99))"
        )

    def record(self):
        """Stores a value, which can be of a mixed type."""
        self.outputs += 1
        first, second = (self.random.choice(INTEGERS + FLOATS) for _ in range(2))
        mixed = f"{self.typed(first, 1)} {self.pick('+', '*', '-', '/')} {self.typed(second, 1)}"
        return self.pick(
            f"bits[t, {self.outputs % 16}] = {self.small(3)}",
            f"bits[t, {self.outputs % 16}] ^= ({self.typed(self.random.choice(INTEGERS), 3)}).astype(np.int64)",
            f"out[t, {self.outputs % 16}] = {self.pick(mixed, self.typed(self.types[1], 3))}",
        )

    def probe_bounds(self):
        """Divides a difference that is just on either side of 0, where a condition bounds it."""
        self.outputs += 1
        x, y = self.small(1), self.pick(self.small(0), self.small(1))
        test = f"{x} {self.pick('<', '<=', '>', '>=', '==', '!=')} {y}"
        test = self.pick(test, f"not {test}", f"flag and {test}", f"{test} or t > 20", f"{test} if flag else False")

        def store():
            difference = f"({self.pick(f'{x} - {y}', f'{y} - {x}')} + {self.pick('-1', '0', '1')})"
            use = self.pick(f"{difference} // 3", f"max({difference}, 0)", f"len(a[{difference} :])")
            return f"    bits[t, {self.outputs % 16}] += {use}"

        return [f"if {test}:", store(), store(), "else:", store(), store()]

    def loop(self, depth, result):
        name = f"k{len(self.counters)}"
        start, stop = f"{self.small(1)} % 7 - 3", f"{self.small(1)} % 9 - 2"
        header = self.pick(
            [f"for {name} in range({stop}):"],
            [
                f"for {name} in range({start}, {stop}, {self.pick('1', '2', '-1', '-3', '(t % 3 + 1)', '(t % 2 * 4 - 2)')}):"
            ],
            [f"for {name} in range({self.pick('3', '0', '1', '5, 0, -2')}):"],
            [f"for {name} in reversed(range({start}, {stop}, {self.pick('1', '3', '-2')})):"],
            [f"for {name} in (i, -2):"],
            [f"{name} = {start}", f"while {name} < 4 and {self.pick('True', self.condition(1))}:", f"    {name} += 1"],
            [f"{name} = 0", "while True:", f"    {name} += 2", f"    if {name} > {stop}:", "        break"],
        )
        self.counters.append(name)
        self.loops += 1
        body = self.block(depth - 1, result)
        self.loops -= 1
        self.counters.pop()
        return header + body + (["else:", *self.block(0, result)] if self.random.random() < 0.25 else [])

    def statement(self, depth, result):
        """`result` gives what a `return` has."""
        exits = [f"return {result()}", *["break", "continue"] * 2 * bool(self.loops)]
        simple = [
            lambda: [f"{self.pick('i', 'j')} = {self.tame()}"],
            lambda: [f"{self.pick('i', 'j')} {self.pick('+', '-', '^')}= {self.pick('1', self.tame(1))}"],
            lambda: [self.pick("i, j = j, i", f"j, i = i, {self.tame(1)}", f"flag = {self.condition(2)}")],
            lambda: [f"p {self.pick('=', '+=', '*=')} {self.typed(self.types[0], 2)}"],
            lambda: [f"q {self.pick('=', '-=')} {self.typed(self.types[1], 2)}"],
            lambda: [
                f"{self.pick('regs', 'alias')}[{self.random.randint(-3, 2)}] {self.pick('=', '+=')} {self.tame(1)}"
            ],
            lambda: [self.pick("regs.reverse()", "regs[0], alias[1] = regs[1], i", "regs.append(regs.pop(0))")],
            lambda: [f"if {self.condition(1)}:", f"    {self.pick(*exits)}"],
            lambda: [self.record() if result() == "" else "pass"],
            lambda: self.probe_bounds() if result() == "" else ["pass"],
        ]
        nested = [
            lambda: self.loop(depth, result),
            lambda: [f"if {self.condition(2)}:", *self.block(depth - 1, result)],
            lambda: [
                f"if {self.condition(1)}:",
                *self.block(depth - 1, result),
                "else:",
                *self.block(depth - 1, result),
            ],
            lambda: [f"if {self.condition(1)}:", *self.block(depth - 1, result), f"    {self.pick(*exits)}"],
        ]
        return self.pick(*simple, *nested * 2 * (depth > 0))

    def block(self, depth, result, most=3):
        return [f"    {line}" for _ in range(self.random.randint(1, most)) for line in self.statement(depth, result)]

    def write(self):
        start = ["    j, p, q, flag = 2, a[t], b[-1 - t], t > 5", "    alias = regs = [t, 0, -n]"]
        lines = ["import numpy as np", "def helper(i, t, n, a, b):", *start, *self.block(2, lambda: self.tame(1), 2)]
        lines += ["    return i - j"]
        self.helpers = ["helper"] * (len(lines) < 16)
        lines += ["def thread(t, n, a, b, out, bits):", "    i = 0", *start]
        lines += [f"    {line}" for line in self.probe_bounds()]
        for _ in range(3):
            lines += [*self.block(3, lambda: "", 2), f"    {self.record()}"]
        lines += ["    out[t, 16] = q", "    for k, x in enumerate([i, j, p.astype(np.int64), flag, *regs], 16):"]
        return "\n".join([*lines, "        bits[t, k] = x", ""])
