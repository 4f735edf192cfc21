"""The project's real kernels, with random encodings and with indices that are computed in another way.

No mutation changes what a kernel computes, so the unchanged kernel is the reference.
"""

import math
import re
from pathlib import Path
from random import Random

from swz_tools import ROOT

from differential.layouts import random_layout

# Those with no encoding yet, and without wmma, which follows hardly any.
KERNELS = [
    path for path in sorted(ROOT.glob("*/kernels/*.mlir")) if not re.search("#swz|subgroup_mma", path.read_text())
]
SHARED_TYPE = re.compile(r"memref<((?:\d+x)+)([a-z]+(\d+)), (#gpu\.address_space<workgroup>|3)>")
TYPE = r"(?P<type>!\w+|memref<.*>)"
ALLOCATION = re.compile(rf"^ *(?P<name>%\w+) = (?P<op>memref\.alloca?\(\).* :|memref\.view .* to) {TYPE}$", re.M)
ATTRIBUTION = re.compile(r"(?P<name>%\w+) ?: (?P<type>!\w+|memref<[^%]*>)")
INDEX_OP = re.compile(r"^( *)(%\w+) = (arith\.(?!cmpi|constant|index_cast)\w+ .* : index)$", re.M)
LOOP = re.compile(r"^( *)scf\.for (%\w+) = (%\w+) to (%\w+) step (%\w+) \{\n(.*?)\n\1\}", re.M | re.S)

# Each defines `$y` as `$x`, which fits in 32 bits. `$n` is a small positive constant.
IDENTITIES = [
    "$a = arith.index_cast $x : index to i32\n$y = arith.index_cast $a : i32 to index",
    "$a = arith.divsi $x, $n : index\n$b = arith.remsi $x, $n : index\n$c = arith.muli $a, $n : index\n$y = arith.addi $c, $b : index",
    "$a = arith.andi $x, $n : index\n$b = arith.xori $x, $a : index\n$y = arith.ori $b, $a : index",
    "$a = arith.subi $n, $x : index\n$y = arith.subi $n, $a : index",
    "$a = arith.minsi $x, $n : index\n$b = arith.maxsi $x, $n : index\n$c = arith.addi $a, $b : index\n$y = arith.subi $c, $n : index",
    "$a = arith.cmpi ult, $x, $n : index\n$b = arith.remui $x, $n : index\n$y = arith.select $a, $b, $x : index",
    "$a, $b = affine.delinearize_index $x into ($n) : index, index\n$y = affine.linearize_index [$a, $b] by ($n) : index",
]
# The same, for kernels without affine ops, which could not take the result of a loop.
LOOP_IDENTITIES = [
    "$a = arith.constant 0 : index\n$b = arith.subi $x, $n : index\n"
    "$y = scf.for $i = $a to $n step $n iter_args($c = $b) -> index {\n$d = arith.addi $c, $n : index\nscf.yield $d : index\n}",
    "$a = arith.subi $x, $n : index\n$y = scf.while ($b = $a) : (index) -> index {\n$c = arith.cmpi slt, $b, $x : index\n"
    "scf.condition($c) $b : index\n} do {\n^bb0($d: index):\n$e = arith.addi $d, $n : index\nscf.yield $e : index\n}",
]


class Mutator:
    def __init__(self, source: str, rng: Random) -> None:
        self.source, self.rng, self.count = source, rng, 0
        self.aliases = dict(re.findall(r"^(!\w+) = (.*)$", source, re.M))

    def fresh(self) -> str:
        self.count += 1
        return f"%mutant{self.count}_"

    def draw_type(self, type_: str, may_grow: bool) -> str | None:
        """The type with an encoding, if it is that of a plain shared buffer."""
        found = SHARED_TYPE.fullmatch(self.aliases.get(type_, type_))
        if not found or (found[2] == "i8" and "memref.view" in self.source and found[1].count("x") == 1):
            return None
        shape = [int(extent) for extent in found[1].split("x")[:-1]]
        count, chunk = math.prod(shape), 128 // int(found[3]) if "nvgpu." in self.source else 1
        for _ in range(50):
            layout = random_layout(self.rng, shape)
            offsets = list(map(layout.place, range(count)))
            fits = max(offsets) < (count * 9 // 8 + 8 if may_grow else count)
            # ldmatrix and cp.async move 16 bytes.
            if fits and all(
                at % chunk == n % chunk and at - offsets[n - n % chunk] < chunk for n, at in enumerate(offsets)
            ):
                return f"memref<{found[1]}{found[2]}, {layout.attribute}, {found[4]}>"
        return None

    def encode_allocation(self, found: re.Match[str]) -> str:
        is_view, name, plain = "view" in found["op"], self.fresh(), found["type"]
        if not (type_ := self.draw_type(plain, may_grow=not is_view)):
            return found[0]
        lines = (
            f"{name}raw = {found['op']} {plain}\n{name} = swz.view {name}raw : {plain} to"
            if is_view
            else f"{name} = {found['op']}"
        )
        return f"{lines} {type_}\n{found['name']} = memref.cast {name} : {type_} to {plain}"

    def encode_attributions(self, header: re.Match[str]) -> str:
        casts = []

        def encode(found: re.Match[str]) -> str:
            if not (type_ := self.draw_type(found["type"], may_grow=True)):
                return found[0]
            casts.append(f"{found['name']} = memref.cast {(name := self.fresh())} : {type_} to {found['type']}\n")
            return f"{name}: {type_}"

        return ATTRIBUTION.sub(encode, header[1]) + header[2] + "".join(casts)

    def carry_counter(self, loop: re.Match[str]) -> str:
        """The body uses a carried copy of the induction variable."""
        indent, counter, start, end, step, body = loop.groups()
        body, name = LOOP.sub(self.carry_counter, body), self.fresh()
        if self.rng.random() < 0.6:
            return f"{indent}scf.for {counter} = {start} to {end} step {step} {{\n{body}\n{indent}}}"
        header = f"{name} = scf.for {name}i = {start} to {end} step {step} iter_args({counter} = {start}) -> index"
        return (
            f"{header} {{\n{body}\n{name}next = arith.addi {counter}, {step} : index\nscf.yield {name}next : index\n}}"
        )

    def mutate(self, encodes: bool) -> str:
        rng, source = self.rng, self.source
        has_affine = "affine." in source
        share = min(rng.choice([0, 2, 8]) / max(len(INDEX_OP.findall(source)), 1), 0.5)

        def rewrite(found: re.Match[str]) -> str:
            if rng.random() >= share:
                return found[0]
            text = f"$x = {found[3]}\n$n = arith.constant {rng.choice([2, 3, 4, 7, 8, 32])} : index\n"
            text += rng.choice(IDENTITIES + LOOP_IDENTITIES * (not has_affine))
            return text.replace("$y", found[2]).replace("$", self.fresh())

        if rng.random() < 0.6:
            source = LOOP.sub(self.carry_counter, source)
        source = INDEX_OP.sub(rewrite, source)
        if encodes:
            source = re.sub(r"(?s)(workgroup\(.*?\))(.*?\{\n)", self.encode_attributions, source)
            source = ALLOCATION.sub(self.encode_allocation, source)
        return source


def write_mutant(seed: int, device: str) -> tuple[Path, str, list[str]]:
    """A kernel, its mutant, and flags to compile that with."""
    # One block of the large matrix products would keep the CPU device busy for long.
    rng, paths = Random(seed), [path for path in KERNELS if device == "cuda" or "gemm" not in path.stem]
    path, flags = rng.choice(paths), rng.choice([[], [], [], ["--auto-swizzle"], ["--max-padding-bytes=4096"]])
    mutant = Mutator(path.read_text(), rng).mutate(encodes=not flags)
    return path, mutant, flags + ["--grid=2"] * ("known_grid_size" not in mutant)
