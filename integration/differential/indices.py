"""Random index arithmetic, run after LLVM's optimizer and swz's rewrites of its output.

The CPU device runs a kernel before those. Here the final LLVM IR runs on the host, one thread after another. Each
thread reads arrays whose elements hold their own offsets, so a wrong address shows as a wrong number.
"""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

from swz_tools import call, llvm_tool, swz

from differential.layouts import dense_strides, random_layout

THREADS, BLOCKS = 40, 2
ARRAY = (50, 84)
# The compiler knows nothing of this argument.
ARGUMENT = -(1 << 32) + 77
Numbers = dict[str, int]


def wrap(number: int, bits: int = 64) -> int:
    return (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def unsigned(number: int) -> int:
    return number % (1 << 64)


BINARY: dict[str, Callable[[int, int], int]] = {
    "addi": lambda a, b: a + b,
    "subi": lambda a, b: a - b,
    "muli": lambda a, b: a * b,
    "andi": lambda a, b: a & b,
    "ori": lambda a, b: a | b,
    "xori": lambda a, b: a ^ b,
    "minsi": min,
    "maxsi": max,
    "maxui": lambda a, b: max(a, b, key=unsigned),
    "minui": lambda a, b: min(a, b, key=unsigned),
    "shli": lambda a, b: a << b,
    "shrui": lambda a, b: unsigned(a) >> b,
    "shrsi": lambda a, b: a >> b,
    "divui": lambda a, b: unsigned(a) // b,
    "remui": lambda a, b: unsigned(a) % b,
    "floordivsi": lambda a, b: a // b,
}
SMALL = [1, 2, 3, 4, 5, 7, 8, 12, 15, 16, 24, 28, 31, 32, 33, 64, 96]
# Sums and products of these cross the limits of 32 bits.
LARGE = [-1, -8, -40, 1 << 26, (1 << 31) - 20, -(1 << 31) + 20, (1 << 32) - 7, 1 << 33]


@dataclass
class KernelWriter:
    """Writes each op as MLIR and as a step in Python."""

    rng: Random
    lines: list[str] = field(default_factory=list)
    steps: list[Callable[[Numbers], object]] = field(default_factory=list)
    names: list[str] = field(default_factory=lambda: ["%t", "%t", "%t", "%b", "%n"])
    total: str = "%b"

    def define(self, text: str, compute: Callable[[Numbers], int]) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        self.steps.append(lambda numbers: numbers.update({name: wrap(compute(numbers))}))
        return name

    def constant(self, number: int) -> str:
        return self.define(f"arith.constant {number} : index", lambda _: number)

    def binary(self, op: str, lhs: str, rhs: str | int) -> str:
        right = rhs if isinstance(rhs, str) else self.constant(rhs)
        return self.define(f"arith.{op} {lhs}, {right} : index", lambda at: BINARY[op](at[lhs], at[right]))

    def below(self, lhs: str, rhs: str) -> str:
        keys: dict[str, Callable[[int], int]] = {"slt": int, "ult": unsigned}
        kind, key = self.rng.choice(list(keys.items()))
        return self.define(f"arith.cmpi {kind}, {lhs}, {rhs} : index", lambda at: key(at[lhs]) < key(at[rhs]))

    def either(self, *operands: str | int) -> str | int:
        return self.rng.choice(operands)

    def pick(self) -> str:
        return self.rng.choice(self.names[-self.rng.choice([3, 100]) :])

    def compute(self) -> None:
        rng, lhs = self.rng, self.pick()
        op = rng.choice([*BINARY, "addi", "addi", "xori", "andi", "shli", "select", "cast"])
        if op == "select":
            test, other = self.below(self.pick(), self.pick()), self.pick()
            name = self.define(
                f"arith.select {test}, {lhs}, {other} : index", lambda at: at[lhs if at[test] else other]
            )
        elif op == "cast":
            bits, suffix = rng.choice([8, 16, 32]), rng.choice(["", "ui"])
            cut = self.define(f"arith.index_cast {lhs} : index to i{bits}", lambda at: wrap(at[lhs], bits))
            modulus = 1 << (bits if suffix else 64)
            name = self.define(f"arith.index_cast{suffix} {cut} : i{bits} to index", lambda at: at[cut] % modulus)
        elif op.startswith("sh"):
            name = self.binary(op, lhs, rng.choice([1, 1, 2, 2, 3, 4, 5, 26, 33]))
        elif "div" in op or "rem" in op:
            name = self.binary(op, lhs, rng.choice(SMALL))
        else:
            name = self.binary(op, lhs, self.either(self.pick(), *rng.sample(SMALL, 2), self.pick(), rng.choice(LARGE)))
        self.names.append(name)

    def index(self, end: int) -> str:
        """Sometimes a sum, which the rewrites can take apart."""
        if end == 1:
            return self.constant(0)
        if end > 8 and self.rng.random() < 0.6:
            factor = self.rng.choice([1, 1, 2, 3, 4])
            first = self.binary("muli", self.index(end // 2 // factor), factor)
            rest = self.either(self.index(end // 2), self.rng.randrange(end // 2))
            return self.binary("addi", first, rest)
        if self.rng.random() < 0.6:
            return self.binary("andi", self.pick(), (1 << end.bit_length() - 1) - 1)
        return self.binary(self.rng.choice(["remui", "minui"]), self.pick(), end - 1)

    def record(self, name: str) -> None:
        self.total = self.binary("addi", self.binary("muli", self.total, 1_000_003), name)

    def load(self, memref: str, kind: str, shape: list[int], indices: list[str]) -> None:
        def offset(numbers: Numbers) -> int:
            return sum(numbers[name] * stride for name, stride in zip(indices, dense_strides(shape), strict=True))

        loaded = self.define(f"memref.load {memref}[{', '.join(indices)}] : {kind}", offset)
        self.record(self.define(f"arith.index_cast {loaded} : i32 to index", lambda at: at[loaded]))

    def access(self, memref: str, kind: str, shape: list[int]) -> None:
        """Loads an element, and then its neighbours in one dimension."""
        indices = [self.index(end) for end in shape]
        self.load(memref, kind, shape, indices)
        dim = self.rng.randrange(len(shape))
        for _ in range(self.rng.randrange(3) if shape[dim] % 2 == 0 else 0):
            block = shape[dim] & -shape[dim]
            flips = self.either(self.rng.randrange(block), self.index(block))
            indices = [*indices[:dim], self.binary("xori", indices[dim], flips), *indices[dim + 1 :]]
            self.load(memref, kind, shape, indices)

    def nest(self, is_loop: bool, depth: int, write_body: Callable[[], None]) -> None:
        """A loop or a branch, which carries the total and one more index."""
        rng, number = self.rng, len(self.lines)
        inputs, carried, results = [self.total, self.pick()], [f"%a{number}", f"%c{number}"], f"%r{number}"
        if is_loop:
            step, first = rng.choice([1, 4, THREADS]), rng.choice([0, 0, -50, (1 << 31) - 45])
            start = self.binary("addi", self.binary("remui", "%t", step), first)
            end = first + rng.choice([3, 6, 21] if depth == 0 else [2, 3]) * step + rng.randrange(step)
            header = f"scf.for %i{number} = {start} to {self.constant(end)} step {self.constant(step)} iter_args("
            header += f"{carried[0]} = {inputs[0]}, {carried[1]} = {inputs[1]})"
        else:
            test = self.below(self.pick(), self.constant(rng.choice(SMALL)))
            header, carried = f"scf.if {test}", inputs
        self.lines.append(f"{results}:2 = {header} -> (index, index) {{")
        body: list[Callable[[Numbers], object]] = []
        outer, names, self.steps = self.steps, self.names, body
        self.names, self.total = [*names, carried[1], *[f"%i{number}"] * is_loop], carried[0]
        write_body()
        yielded = [self.total, self.pick()]
        self.lines.append(f"scf.yield {', '.join(yielded)} : index, index")
        self.lines.append("}" if is_loop else f"}} else {{ scf.yield {', '.join(inputs)} : index, index }}")

        def run(numbers: Numbers) -> None:
            values = [numbers[name] for name in inputs]
            for iteration in range(numbers[start], end, step) if is_loop else range(numbers[test]):
                numbers.update(zip([f"%i{number}", *carried], [iteration, *values], strict=True))
                for each in body:
                    each(numbers)
                values = [numbers[name] for name in yielded]
            numbers.update({f"{results}#0": values[0], f"{results}#1": values[1]})

        outer.append(run)
        self.steps, self.names, self.total = outer, [*names, f"{results}#1"], f"{results}#0"


def write_kernel(seed: int) -> tuple[str, list[int]]:
    """A tile and a kernel that reads it, and the number that each thread stores."""
    rng = Random(seed)
    layout, writer = random_layout(rng), KernelWriter(rng)
    shape = "x".join(map(str, layout.shape))
    tile = f"memref<{shape}xi32, {layout.attribute}, 3>"
    array = f"memref<{rng.choice(['?', ARRAY[0]])}x{ARRAY[1]}xi32>"

    def write_block(depth: int = 0) -> None:
        for _ in range(rng.randint(2, 4)):
            for _ in range(rng.randrange(5)):
                writer.compute()
            kind = rng.choice(["tile", "tile", "array", "number", *["loop", "branch"] * (depth < 2)])
            if kind == "tile":
                writer.access("%tile", tile, layout.shape)
            elif kind == "array":
                writer.access("%array", array, list(ARRAY))
            elif kind == "number":
                writer.record(writer.pick())
            else:
                writer.nest(kind == "loop", depth, lambda: write_block(depth + 1))

    write_block()
    write_block()
    expected = []
    for block, thread in itertools.product(range(BLOCKS), range(THREADS)):
        numbers = {"%t": thread, "%b": block, "%n": ARGUMENT}
        for step in writer.steps:
            step(numbers)
        expected.append(numbers[writer.total])
    static, body = f"memref<{ARRAY[0]}x{ARRAY[1]}xi32>", "\n".join(writer.lines)
    # A reinterpretation hides the array's size.
    view = f"memref.reinterpret_cast %given to offset: [0], sizes: [%rows, {ARRAY[1]}], strides: [{ARRAY[1]}, 1]"
    strides = dense_strides(layout.shape)
    logical = " + ".join(f"d{dim} * {stride}" for dim, stride in enumerate(strides))
    variables = ", ".join(f"%d{dim}" for dim in range(len(strides)))
    loops = " ".join(f"affine.for %d{dim} = 0 to {end} {{" for dim, end in enumerate(layout.shape))
    source = f"""
gpu.func @k{seed}(%given: {static}, %n: index, %out: memref<1xindex>) workgroup(%tile: {tile}) kernel attributes {{
    known_block_size = array<i32: {THREADS}, 1, 1>, known_grid_size = array<i32: {BLOCKS}, 1, 1>}} {{
  %t = gpu.thread_id x
  %b = gpu.block_id x
  %rows = arith.constant {ARRAY[0]} : index
  %array = {view if "?" in array else "memref.cast %given"} : {static} to {array}
  {loops}
    %offset = affine.apply affine_map<({variables.replace("%", "")}) -> ({logical})>({variables})
    %element = arith.index_cast %offset : index to i32
    memref.store %element, %tile[{variables}] : {tile}
  {"}" * len(strides)}
  gpu.barrier
  {body}
  affine.store {writer.total}, %out[0] : memref<1xindex>
  gpu.return
}}"""
    return source, expected


def run_on_host(llvm_ir: str, seeds: Sequence[int]) -> list[int]:
    """Runs each thread by itself. The ids become variables, and a barrier does nothing."""
    code = re.sub(r'^(target|declare .*@llvm\.nvvm).*|ptx_kernel |"target-\w+"="[^"]*"', "", llvm_ir, flags=re.M)
    code = re.sub(r"(tail )?call [^@\n]*@llvm\.nvvm\.read\.ptx\.sreg\.(\w+)\.x.*", r"load i32, ptr @\2", code)
    code = re.sub(r".*@llvm\.nvvm\.barrier.*", "", code)
    code = re.sub(r'call i32 asm "mov\.b32.*\((i32 .*)\).*', r"add \1, 0", code)
    elements = ARRAY[0] * ARRAY[1]
    launches = "".join(
        f"""
  call void @k{seed}(ptr @array, i64 {ARGUMENT}, ptr @out)
  %result{seed} = load i64, ptr @out
  call i32 (ptr, ...) @printf(ptr @format, i64 %result{seed})"""
        for seed in seeds
    )
    code += f"""
@tid = global i32 0
@ctaid = global i32 0
@out = global i64 0
@array = global [{elements} x i32] [{", ".join(f"i32 {offset}" for offset in range(elements))}], align 16
@format = constant [6 x i8] c"%lld \\00"
declare i32 @printf(ptr, ...)
define i32 @main() {{
start:
  br label %loop
loop:
  %number = phi i32 [0, %start], [%next, %loop]
  %thread = urem i32 %number, {THREADS}
  %block = udiv i32 %number, {THREADS}
  store i32 %thread, ptr @tid
  store i32 %block, ptr @ctaid{launches}
  %next = add i32 %number, 1
  %more = icmp ult i32 %next, {THREADS * BLOCKS}
  br i1 %more, label %loop, label %end
end:
  ret i32 0
}}"""
    lli = llvm_tool("lli")
    assert lli, "LLVM's lli is needed; set LLVM_BIN"
    return list(map(int, call(lli, "-O0", "-", stdin=code).split()))


def find_wrong_seeds(seeds: Sequence[int]) -> list[int]:
    sources, expected = zip(*map(write_kernel, seeds), strict=True)
    module = f"gpu.module @kernels {{{''.join(sources)}\n}}"
    results = run_on_host(swz("compile", "-", "--emit=llvm", stdin=module), seeds)
    return [seed for number, seed in enumerate(seeds) if results[number :: len(seeds)] != expected[number]]
