"""Follows one thread through the SASS of a kernel, to see which instructions it runs.

It computes only the integers that simple conditions are made of: the thread id, constants and one parameter.
"""

import operator
import re
from collections.abc import Iterator
from pathlib import Path

from sass import INSTRUCTION, LABEL
from swz_tools import call

MASK = 2**32 - 1
MAX_STEPS = 20000
# Where the parameter at byte 8 is, on each family of GPUs.
PARAMETER = {"c[0x0][0x168]", "c[0x0][0x218]", "c[0x0][0x388]"}
RELATIONS = {name.upper(): getattr(operator, name) for name in ("lt", "le", "gt", "ge", "eq", "ne")}
JOINS = {"AND": operator.and_, "OR": operator.or_, "XOR": operator.xor}


class UnknownPathError(Exception):
    """A condition depends on something that is not computed here."""


def read_kernels(cubin: Path) -> dict[str, list[str]]:
    """The instructions and the labels of each kernel. A label ends in a colon."""
    kernels: dict[str, list[str]] = {}
    code: list[str] = []
    for line in call("nvdisasm", "--print-code", "--no-dataflow", cubin).splitlines():
        if section := re.match(r"\s*\.section\s+\.text\.(\w+)", line):
            code = kernels[section[1]] = []
        elif LABEL.fullmatch(line):
            code.append(line)
        elif instruction := INSTRUCTION.match(line):
            code.append(instruction[1].replace(".reuse", ""))
    return kernels


def signed(number: int) -> int:
    return number - (number >> 31 << 32)


def look_up(table: int, a: int, b: int, c: int) -> int:
    rows = [(a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c) for row in range(8)]
    return sum(bits & MASK for row, bits in enumerate(rows) if table >> row & 1)


class Thread:
    def __init__(self, number: int, parameter: int) -> None:
        self.values = {"RZ": 0, "URZ": 0, "PT": 1, "UPT": 1, "SR_TID.X": number} | dict.fromkeys(PARAMETER, parameter)
        # A kernel for sm_87 starts with a branch on this register, around code that only resets its barriers.
        self.values["UR2"] = 0

    def read(self, operand: str) -> int:
        """Raises KeyError if the value is unknown."""
        if operand[0] in "!-~":
            value = self.read(operand[1:])
            return {"!": 1 - value, "-": -value, "~": ~value}[operand[0]] & MASK
        return int(operand, 16) if operand.startswith("0x") else self.values[operand]

    def compute(self, opcode: str, operands: list[str]) -> list[int]:
        """The values of the first operands. Raises KeyError if they are unknown."""
        name, *modifiers = opcode.removeprefix("U").split(".")
        if {"X", "EX", "WIDE", "HI", "64"} & set(modifiers):
            raise KeyError(opcode)
        if name == "ISETP":
            a, b, other = map(self.read, operands[2:5])
            holds = RELATIONS[modifiers[0]](*((a, b) if "U32" in modifiers else (signed(a), signed(b))))
            return [JOINS[modifiers[-1]](holds, other)]
        if name == "PLOP3":
            return [look_up(self.read(operands[5]), *map(self.read, operands[2:5])) & 1]
        if name == "LOP3":
            a, b, c, table = map(self.read, operands[-5:-1])
            bits = look_up(table, a, b, c)
            return [bits != 0, bits][7 - len(operands) :]
        inputs = [self.read(operand) for operand in operands[1:] if name == "SEL" or not operand.endswith("PT")]
        if name in ("MOV", "S2R", "LDC", "LDCU", "R2UR", "IADD3", "IADD", "VIADD"):
            return [sum(inputs)]
        if name == "IMAD":
            return [inputs[0] * inputs[1] + inputs[2]]
        if name == "SEL":
            return [inputs[0] if inputs[2] else inputs[1]]
        raise KeyError(opcode)

    def execute(self, opcode: str, operands: list[str]) -> None:
        if not operands or not re.fullmatch(r"U?[RP]\d+", operands[0]):
            return
        try:
            results = self.compute(opcode, operands)
        except KeyError:
            self.values.pop(operands[0], None)
            return
        for name, value in zip(operands, results, strict=False):
            if name[-1].isdigit():
                self.values[name] = value & MASK

    def run(self, code: list[str]) -> Iterator[str]:
        """The opcodes of the instructions that the thread runs."""
        index = 0
        for _ in range(MAX_STEPS):
            words = code[index].replace(",", " ").split()
            index += 1
            guards = [words.pop(0)[1:]] if words[0].startswith("@") else []
            opcode, *operands = words
            guards += operands[:-1] if opcode.startswith("BRA") else []
            try:
                if not all(map(self.read, guards)):
                    continue
            except KeyError as error:
                raise UnknownPathError(code[index - 1]) from error
            if opcode == "EXIT":
                return
            if opcode.startswith("BRA"):
                index = code.index(operands[-1].strip("`()") + ":")
            self.execute(opcode, operands)
            yield opcode
        raise UnknownPathError("the thread does not end")
