"""Reads the machine code of a cubin that has one kernel. It needs nvdisasm on the PATH."""

import re
from dataclasses import dataclass
from pathlib import Path

from swz_tools import call

LABEL = re.compile(r"(\S+):")
INSTRUCTION = re.compile(r"\s+/\*[0-9a-f]{4,}\*/\s+(.*?)\s*;")
BRANCH = re.compile(r"\bBRA\b.*`\((\S+)\)")
NO_FALLTHROUGH = re.compile(r"EXIT$|BRA `|RET\b")
SHARED = re.compile(r"\b(LDS|STS|LDSM|STSM|ATOMS|LDGSTS)\b")


@dataclass(frozen=True)
class Counts:
    # Without the padding that follows the code.
    instructions: int
    registers: int
    # The hot loop is the largest innermost loop that touches shared memory, or the whole kernel if there is none.
    has_loop: bool
    loop_instructions: int
    # Two loops that differ in this were unrolled or merged differently, and their lengths do not compare.
    loop_shared: int


def read_code(listing: str) -> tuple[list[str], list[range]]:
    """The instructions, and the span of each loop among them."""
    code: list[str] = []
    labels: dict[str, int] = {}
    targets: dict[int, str] = {}
    for line in listing.splitlines():
        if label := LABEL.fullmatch(line):
            labels[label[1]] = len(code)
        elif instruction := INSTRUCTION.match(line):
            if branch := BRANCH.search(instruction[1]):
                if labels.get(branch[1]) == len(code):  # The padding starts with a branch to itself.
                    break
                targets[len(code)] = branch[1]
            code.append(instruction[1])
    jumps = {index: labels[name] for index, name in targets.items()}

    def reaches(start: int, end: int) -> bool:
        reached = {start}
        for index in range(start, end):
            if index in reached:
                reached.add(jumps.get(index, index))
                if not NO_FALLTHROUGH.match(code[index]):
                    reached.add(index + 1)
        return end in reached

    # A rare path that is kept after the kernel's end also branches backwards, but makes no loop.
    ends = {start: end for end, start in jumps.items() if start < end and reaches(start, end)}
    return code, [range(start, end + 1) for start, end in ends.items()]


def count_sass(cubin: Path) -> Counts:
    listing = call("nvdisasm", cubin)
    # Toolkits differ in where they state the registers.
    registers = re.search(r"SHI_REGISTERS=(\d+)|EIATTR_REGCOUNT.*?index@.*?\.word\s+(0x\w+)", listing, re.DOTALL)
    if not registers:
        raise ValueError(f"{cubin} does not state its registers")
    code, loops = read_code(listing)

    def count_shared(span: range) -> int:
        return sum(bool(SHARED.search(code[index])) for index in span)

    loops = [loop for loop in loops if count_shared(loop)]
    innermost = [
        loop for loop in loops if not any(loop.start < other.start and other.stop <= loop.stop for other in loops)
    ]
    hot = max(innermost, key=len, default=range(len(code)))
    return Counts(len(code), int(registers[1] or registers[2], 0), bool(innermost), len(hot), count_shared(hot))
