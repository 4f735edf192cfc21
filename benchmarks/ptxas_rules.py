#!/usr/bin/env python3
"""Holds swz's model of ptxas against the SASS of random kernels, for each architecture. It needs nvdisasm, but no GPU.

In these kernels, all lanes of an access are in one bank. So the wavefronts are the number of times that a thread runs
a shared-memory instruction, which the SASS tells. It exits with status 1 if a total that swz calls exact differs.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from markdown_table import table
from sass_lanes import Thread, UnknownPathError, read_kernels
from swz_tools import call, swz

ARCHS = [f"sm_{version}" for version in (75, 80, 86, 87, 89, 90, 100, 103, 110, 120, 121)]
PARAMETER = 5
# Each condition splits the warp at one of these lanes, so one thread stands for each range of lanes.
RANGES = [range(7), range(7, 8), range(8, 20), range(20, 32)]
HEADER = """.version 9.0
.target {arch}
.address_size 64
.shared .align 128 .b8 first[8192], second[8192];
.extern .shared .align 16 .b8 pool[];
"""
PROLOGUE = """.visible .entry {name}(.param .u64 out, .param .u32 n) .reqntid 32 {{
.reg .b32 %a, %b, %c, %e, %x, %t, %n, %i, %r<400>; .reg .b16 %h<400>; .reg .b64 %out, %g, %w, %d<400>;
.reg .pred %p, %q, %u, %more;
ld.param.u64 %out, [out]; cvta.to.global.u64 %out, %out; ld.param.u32 %n, [n]; mov.u32 %t, %tid.x;
mov.u32 %a, first; mad.lo.s32 %a, %t, 128, %a; mov.u32 %b, second; mad.lo.s32 %b, %t, 128, %b;
mov.u32 %c, pool; mad.lo.s32 %c, %t, 128, %c; cvta.shared.u64 %g, first; mad.wide.u32 %g, %t, 128, %g;
mov.u64 %w, first; mad.wide.u32 %w, %t, 128, %w; sub.u32 %e, %n, 5; add.u32 %e, %e, %a;
shl.b32 %x, %t, 7; xor.b32 %x, %x, 64; mov.u32 %i, first; add.u32 %x, %x, %i;
setp.lt.u32 %p, %t, 7; setp.lt.u32 %q, %t, 20; setp.eq.u32 %u, %n, 5; mad.wide.u32 %out, %t, 4096, %out;
"""
# Instructions that may or may not keep accesses from merging.
OTHERS = ["bar.warp.sync -1;", "membar.cta;", "red.global.add.u32 [%out], 1;", "st.release.gpu.global.u32 [%out], 1;"]
OTHERS += ["@%p st.global.u32 [%out+4], 1;", "nanosleep.u32 1;", "prefetch.global.L2 [%out];", "@!%u trap;"]
BITS = {"h": 16, "r": 32, "d": 64}
# The type, the letter of its registers, and the length of the vector.
FORMS = [("u32", "r", 1), ("f32", "r", 1)] * 4 + [("u8", "r", 1), ("u8", "h", 1), ("s16", "r", 1), ("b16", "h", 1)]
FORMS += [("b64", "d", 1), ("b32", "r", 2), ("b32", "r", 4), ("b16", "h", 2), ("b16", "h", 4), ("b64", "d", 2)]


class Writer:
    """Writes the body of one kernel."""

    def __init__(self, seed: int) -> None:
        self.rng = rng = random.Random(seed)
        self.count = 0
        # A kernel draws on few forms and addresses, so that its accesses often meet.
        self.forms = rng.choices(FORMS, k=rng.choice([1, 1, 2, 3]))
        self.bases = rng.choices(["%a", "%a", "%a", "%b", "%c", "%e", "%g", "%w", "%x"], k=rng.choice([1, 2, 3]))
        self.slots = rng.choice([2, 4, 8])
        self.kinds = ["load"] * 4 + ["store"] * rng.choice([0, 1, 4])
        extras = ["matrix", "barrier", "branch", "branch", "loop", "select", "guard", "exit", "atomic", "sum", "unused"]
        extras += ["product", "other"]
        self.operators = rng.choice([[], [], ["add.u32"], ["add.u32", "or.b32", "xor.b32"]])
        self.kinds += rng.sample(extras, rng.choice([0, 1, 2, 3]))

    def fresh(self, letter: str) -> str:
        self.count += 1
        return f"%{letter}{self.count}"

    def use(self, register: str) -> str:
        self.count += 1
        return f"st.global.b{BITS[register[1]]} [%out+{self.count * 64}], {register};"

    def condition(self) -> str:
        return self.rng.choice(["", "!"]) + self.rng.choice(["%p", "%q", "%u"])

    def access(self, lines: list[str]) -> tuple[str, str, list[str]]:
        """The modifiers, the address and the registers of a load or a store. `lines` gets what computes the address."""
        kind, letter, length = self.rng.choice(self.forms)
        base, size = self.rng.choice(self.bases), int(kind[1:]) // 8 * length
        order = self.rng.choices(["", ".volatile", ".relaxed.cta"], [50, 1, 1])[0]
        modifiers = order + ".shared" * (base != "%g") + f".v{length}" * (length > 1)
        offset = self.rng.randrange(self.slots) * size
        if self.operators and base not in ("%g", "%w"):
            lines.append(f"{self.rng.choice(self.operators)} {(address := self.fresh('r'))}, {base}, {offset};")
            base, offset = address, 0
        registers = [self.fresh(letter) for _ in range(length)]
        return f"{modifiers}.{kind}", f"[{base}+{offset}]", registers

    def load_or_store(self, is_load: bool, guard: str, values: list[str]) -> list[str]:
        lines: list[str] = []
        modifiers, address, registers = self.access(lines)
        operand = "{" + ", ".join(registers) + "}" if len(registers) > 1 else registers[0]
        words = [value for value in values if value[1] == "r"]
        for register in registers if guard or not is_load else []:
            source = self.rng.choice([*words, "%t"])
            lines.append(f"add.u32 {(word := self.fresh('r'))}, {source}, {self.count};")
            lines.append(f"cvt.u{BITS[register[1]]}.u32 {register}, {word};")
        if not is_load:
            return [*lines, f"{guard}st{modifiers} {address}, {operand};"]
        values += registers
        return [*lines, f"{guard}ld{modifiers} {operand}, {address};"]

    def statement(self, kind: str, values: list[str], depth: int) -> list[str]:
        rng, words, label = self.rng, [value for value in values if value[1] == "r"], self.fresh("L")[1:]
        if kind in ("load", "store", "guard"):
            guard = f"@{self.condition()} " if kind == "guard" else ""
            return self.load_or_store(rng.random() < 0.5 if guard else kind == "load", guard, values)
        if kind == "matrix" and depth == 0 and "exit" not in self.kinds:
            values.append(self.fresh("r"))
            return [f"ldmatrix.sync.aligned.m8n8.x1.shared.b16 {{{values[-1]}}}, [%a+{rng.randrange(2) * 16}];"]
        if kind == "barrier" and depth == 0:
            return ["bar.sync 0;"]
        if kind == "product" and depth == 0 and "exit" not in self.kinds:
            values += [low := self.fresh("r"), high := self.fresh("r")]
            operands = f"{{{low}, {high}}}, {{%t, {rng.choice([*words, '%t'])}}}, {{%n}}, {{%t, %t}}"
            return [f"mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {operands};"]
        if kind == "other":
            return [rng.choice(OTHERS[depth > 0 or "exit" in self.kinds :])]
        if kind == "exit":
            return [f"@{self.condition()} ret;"]
        if kind == "atomic":
            return [f"red.shared.add.u32 [%a+{rng.randrange(self.slots) * 4}], %t;"]
        if kind == "unused" and values:
            value = values.pop(rng.randrange(len(values)))
            part = self.fresh("h" if value[1] == "r" else "r")
            values += [part] * rng.randrange(2)
            return [f"cvt.u{BITS[part[1]]}.u{BITS[value[1]]} {part}, {value};"]
        if kind in ("select", "sum") and words:
            one, other, result = rng.choice(words), rng.choice([*words, "%n"]), self.fresh("r")
            values[:] = [value for value in values if value not in (one, other)] + [result]
            if kind == "sum":
                return [f"add.f32 {result}, {one}, {other};"]
            return [f"selp.b32 {result}, {one}, {other}, {self.condition().strip('!')};"]
        if kind == "branch" and depth < 2:
            # The branch may be the only user of a value.
            moved = [values.pop()] if values and rng.random() < 0.3 else []
            lines = [f"@{self.condition()} bra {label};", *self.block(moved, depth + 1)]
            if rng.random() < 0.5:
                return [*lines, f"{label}:"]
            return [*lines, f"bra {label}_end;", f"{label}:", *self.block([], depth + 1), f"{label}_end:"]
        if kind == "loop" and depth == 0:
            step = [f"add.u32 %a, %a, {rng.choice([4, 16, 32]) if self.has_only_words() else 32};"] * rng.randrange(2)
            step.append("add.u64 %out, %out, 8;")
            test = f"add.u32 %i, %i, 1; setp.lt.u32 %more, %i, {rng.choice(['%n', '4'])}; @%more bra {label};"
            return ["mov.u32 %i, 0;", f"{label}:", *self.block([], depth + 1), *step, test]
        return []

    def has_only_words(self) -> bool:
        return "matrix" not in self.kinds and all(form[1:] == ("r", 1) for form in self.forms)

    def block(self, values: list[str], depth: int) -> list[str]:
        lines = []
        for _ in range(self.rng.randint(1, 3) if depth else self.rng.randint(2, 7)):
            lines += self.statement(self.rng.choice(self.kinds), values, depth)
            if values and self.rng.random() < 0.2:
                lines.append(self.use(values.pop()))
        return lines + [self.use(value) for value in values]


def write_kernel(seed: int) -> str:
    return PROLOGUE.format(name=f"k{seed}") + "\n".join(Writer(seed).block([], 0)) + "\nret;\n}\n"


def count_wavefronts(code: list[str]) -> int:
    total = 0
    for lanes in RANGES:
        for opcode in Thread(lanes.start, PARAMETER).run(code):
            # One matrix has its rows from the first 8 lanes.
            if re.match(r"(LDS|STS|LD|ST|ATOMS)\b" if lanes.start >= 8 else r"(LDSM?|STS|LD|ST|ATOMS)\b", opcode):
                total += len(lanes)
    return total


def compare(arch: str, seeds: range, folder: Path, errors: list[str]) -> list[object]:
    ptx, cubin = folder / f"{arch}.ptx", folder / f"{arch}.cubin"
    ptx.write_text(HEADER.format(arch=arch) + "".join(map(write_kernel, seeds)))
    call("ptxas", f"-arch={arch}", ptx, "-o", cubin)
    sass = read_kernels(cubin)
    tally: Counter[str] = Counter()
    for kernel in json.loads(swz("conflicts", ptx, "--json", "--grid=1", f"--arg=1={PARAMETER}"))["kernels"]:
        try:
            wavefronts = count_wavefronts(sass[kernel["name"]])
        except UnknownPathError:
            continue
        is_equal, is_exact = kernel["wavefronts"] == wavefronts, kernel["certainty"] == "exact"
        tally.update(all=1, equal=is_equal, exact=is_exact, both=is_equal and is_exact)
        if is_exact and not is_equal:
            errors.append(f"{arch}: {kernel['name']} has {wavefronts} wavefronts, not {kernel['wavefronts']}")
    return [arch, *(tally[key] for key in ("all", "equal", "exact", "both"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--archs", nargs="+", default=ARCHS)
    parser.add_argument("--first", type=int, default=0, help="the first kernel's seed, which is also its name")
    parser.add_argument("--kernels", type=int, default=100)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="where to leave the PTX and the cubins")
    options = parser.parse_args()
    seeds, errors = range(options.first, options.first + options.kernels), list[str]()
    with tempfile.TemporaryDirectory() as scratch:
        rows = [compare(arch, seeds, options.keep or Path(scratch), errors) for arch in options.archs]
    print(table(["Architecture", "Kernels", "Equal totals", "Exact totals", "Of those, equal"], rows))
    sys.exit("\n".join(f"error: exact but unequal: {error}" for error in errors) or 0)


if __name__ == "__main__":
    main()
