"""Reads MLIR's generic form, as printed with local scope and locations: one op or block label on each line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

PRINT_FLAGS = ("--mlir-print-op-generic", "--mlir-print-local-scope", "--mlir-print-debuginfo")
DYNAMIC = -(2**63)

HEAD = re.compile(r'(?:(%[^"]*) = )?"([\w.]+)"\(([^)]*)\)(?:\[([^\]]*)\])?(.*)')
PUNCTUATION = re.compile(r'"(?:[^"\\]|\\.)*"|->|[>=]=|[][(){}<>,]')


@dataclass(eq=False)
class Block:
    label: str = ""
    arguments: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    ops: list["Op"] = field(default_factory=list)


@dataclass(eq=False)
class Op:
    name: str
    results: list[str]
    operands: list[str]
    successors: list[str]
    parent: "Op | None"
    attributes: str = ""  # With the properties, as printed.
    signature: str = ""
    location: str = ""
    regions: list[list[Block]] = field(default_factory=list)

    @property
    def operand_types(self) -> list[str]:
        return split(self.signature[1:].rpartition(" -> ")[0][:-1]) if self.operands else []

    @property
    def result_types(self) -> list[str]:
        if not self.results:
            return []
        results = self.signature[closing(self.signature) + len(") -> ") :]
        return split(results[1:-1]) if results.startswith("(") else [results]

    def attribute(self, name: str) -> str | None:
        """The text of an attribute; that of a unit attribute is empty."""
        found = re.search(rf"(?:{{|, ){re.escape(name)}( = |(?=[,}}]))", self.attributes)
        if not found:
            return None
        return split(self.attributes[found.end() :])[0] if found[1] else ""

    def integers(self, name: str) -> list[int]:
        """The numbers of an integer attribute or of an array of them."""
        return [int(number) for number in re.findall(r"(?<![\w-])-?\d+", (self.attribute(name) or "").split(" : ")[0])]

    def segments(self, sizes: str = "operandSegmentSizes") -> list[list[str]]:
        operands = iter(self.operands)
        return [[next(operands) for _ in range(size)] for size in self.integers(sizes)]

    def walk(self) -> Iterator["Op"]:
        yield self
        for region in self.regions:
            for block in region:
                for op in block.ops:
                    yield from op.walk()


def outer_punctuation(text: str) -> Iterator[re.Match[str]]:
    """The commas outside all brackets, and then the first closing bracket that has no opening one."""
    depth = 0
    for token in PUNCTUATION.finditer(text):
        depth += (token[0] in "([{<") - (token[0] in ")]}>")
        if depth < 0 or (depth == 0 and token[0] == ","):
            yield token
        if depth < 0:
            return


def closing(text: str) -> int:
    """The index of the bracket that closes the first character."""
    return [*outer_punctuation(text[1:])][-1].end()


def split(text: str) -> list[str]:
    """The items of a list with commas, which ends with the text or at its closing bracket."""
    items, start = [], 0
    for token in outer_punctuation(text + ")"):
        items.append(text[start : token.start()].strip())
        start = token.end()
    return items if items != [""] else []


def result_names(text: str) -> list[str]:
    names = []
    for group in text.split(", ") if text else ():
        name, _, count = group.partition(":")
        names += [f"{name}#{index}" for index in range(int(count))] if count else [name]
    return names


def read_tail(op: Op, text: str) -> None:
    """Reads what follows the operands or the regions: attributes, the signature and the location."""
    text = text.lstrip()
    while text[0] in "<{":
        end = closing(text) + 1
        op.attributes, text = op.attributes + text[:end], text[end:].lstrip()
    op.signature, _, location = text.removeprefix(": ").partition(" loc(")
    found = re.search(r'"([^"]*)":(\d+:\d+)', location)
    op.location = f"{found[1]}:{found[2]}" if found else "an unknown location"


def read_label(line: str) -> Block:
    label, rest = re.split("[(:]", line, maxsplit=1)
    arguments = [argument.partition(" loc(")[0].partition(": ") for argument in split(rest) if argument.startswith("%")]
    return Block(label, [name for name, _, _ in arguments], [kind for _, _, kind in arguments])


def parse(text: str) -> Op:
    """The top-level module."""
    top = Op("", [], [], [], None, regions=[[]])
    parent = top
    for line in map(str.strip, text.partition("\n{-#")[0].splitlines()):
        if line.startswith("^"):
            parent.regions[-1].append(read_label(line))
        elif line == "}, {":
            parent.regions.append([])
        elif line.startswith("})"):
            read_tail(parent, line[2:])
            parent = parent.parent or top
        elif head := HEAD.fullmatch(line):
            operands, successors = (group.split(", ") if group else [] for group in head.group(3, 4))
            op = Op(head[2], result_names(head[1]), operands, successors, None if parent is top else parent)
            if not parent.regions[-1]:
                parent.regions[-1].append(Block())
            parent.regions[-1][-1].ops.append(op)
            if line.endswith("({"):
                op.attributes, op.regions, parent = head[5][:-2], [[]], op
            else:
                read_tail(op, head[5])
        elif line:
            raise ValueError(f"not MLIR's generic form: {line}")
    return top.regions[0][0].ops[0]
