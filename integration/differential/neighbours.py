"""Random loops of neighbouring and overlapping accesses to shared memory, with what they compute.

Each of 4 threads has its own 64 elements in two buffers, and reaches them through several views.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

THREADS, LENGTH = 4, 64
SPACE = "#gpu.address_space<workgroup>"


@dataclass
class Thread:
    memory: dict[str, list[int]]
    counters: dict[str, int] = field(default_factory=dict)
    value: int = 1


Action = Callable[[Thread], None]


class Writer:
    """Writes each statement as IR, and returns the same as a Python function."""

    def __init__(self, seed: int) -> None:
        self.rng = rng = Random(seed)
        self.bits = rng.choice([8, 16, 32, 32, 64])
        self.element = f"i{self.bits}"
        vec = rng.choice([1, 2, 4])
        swizzle = f"#swz.shared<{{vec = {vec}, perPhase = 1, maxPhase = 4, order = [1, 0]}}>, "
        self.tile = f"memref<{THREADS}x{LENGTH}x{self.element}, {rng.choice(['', swizzle])}{SPACE}>"
        self.lines: list[str] = []
        self.value = "%one"

    def op(self, text: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def index(self, number: int) -> str:
        return self.op(f"arith.constant {number} : index")

    def place(self, counters: list[str]) -> tuple[str, Callable[[Thread], tuple[list[int], int]]]:
        """`%memref[indices] : type`, and the element that it names."""
        rng, buffer, start = self.rng, self.rng.choice("aab"), self.rng.randrange(8)
        factors = {counter: rng.choice([0, 1, 1, 2, 4, -1]) for counter in counters}
        column = self.index(start + 2 * LENGTH)
        for counter, factor in factors.items():
            term = self.op(f"arith.muli {counter}, {self.index(factor)} : index")
            column = self.op(f"arith.addi {column}, {term} : index")
        flip = rng.choice([0, 0, 0, 1, 4])
        column = self.op(f"arith.xori {column}, {self.index(flip)} : index")
        column = self.op(f"arith.andi {column}, {self.index(LENGTH - 1)} : index")
        form = rng.choice(["direct", "direct", "row", "turned", "chosen"])
        text = f"%{buffer}[%t, {column}] : {self.tile}"
        if form == "row":
            kind = f"memref<{LENGTH}x{self.element}, strided<[1], offset: ?>, {SPACE}>"
            row = self.op(f"memref.subview %{buffer}[%t, 0] [1, {LENGTH}] [1, 1] : {self.tile} to {kind}")
            text = f"{row}[{column}] : {kind}"
        elif form == "turned":
            kind = f"memref<{LENGTH}x{THREADS}x{self.element}, strided<[1, {LENGTH}]>, {SPACE}>"
            turned = self.op(f"memref.transpose %{buffer} (i, j) -> (j, i) : {self.tile} to {kind}")
            text = f"{turned}[{column}, %t] : {kind}"
        elif form == "chosen" and self.bits == 32:
            text = f"{self.op(f'arith.select %yes, %{buffer}, %b : {self.tile}')}[%t, {column}] : {self.tile}"

        def find(thread: Thread) -> tuple[list[int], int]:
            at = start + sum(thread.counters[counter] * factor for counter, factor in factors.items())
            return thread.memory[buffer], (at ^ flip) % LENGTH

        return text, find

    def access(self, counters: list[str]) -> Action:
        text, find = self.place(counters)
        is_load = self.rng.random() < 0.55
        if is_load:
            tripled = self.op(f"arith.muli {self.value}, %three : {self.element}")
            self.value = self.op(f"arith.addi {tripled}, {self.op(f'memref.load {text}')} : {self.element}")
        else:
            self.value = self.op(f"arith.addi {self.value}, %one : {self.element}")
            self.lines.append(f"memref.store {self.value}, {text}")

        def act(thread: Thread) -> None:
            elements, at = find(thread)
            thread.value = (3 * thread.value + elements[at] if is_load else thread.value + 1) % 2**self.bits
            if not is_load:
                elements[at] = thread.value

        return act

    def loop(self, counters: list[str]) -> Action:
        rng = self.rng
        start, step = rng.choice([0, 0, 1, 4]), rng.choice([1, 1, 1, 2, 3])
        end = (
            start + step * rng.choice([0, 1, 2, 3, 4, 4, 8] + ([] if counters else [19, 21, 32])) - rng.randrange(step)
        )
        bounds = f"{self.index(start)} to {self.index(end)} step {self.index(step)}"
        dialect = rng.choice(["scf", "affine"])
        bounds = bounds if dialect == "scf" else f"{start} to {end} step {step}"
        counter, carried = f"%i{len(self.lines)}", f"%s{len(self.lines)}"
        result = self.op(f"{dialect}.for {counter} = {bounds} iter_args({carried} = {self.value}) -> {self.element} {{")
        self.value = carried
        body = self.block([*counters, counter])
        self.lines.append(f"{dialect}.yield {self.value} : {self.element}\n}}")
        self.value = result

        def act(thread: Thread) -> None:
            for thread.counters[counter] in range(start, end, step):
                body(thread)

        return act

    def block(self, counters: list[str]) -> Action:
        count = self.rng.randint(1, 4 if counters else 12)
        actions = [
            self.loop(counters) if len(counters) < 2 and self.rng.random() < 0.25 else self.access(counters)
            for _ in range(count)
        ]

        def act(thread: Thread) -> None:
            for action in actions:
                action(thread)

        return act


def write_neighbours(seed: int) -> tuple[str, list[list[int]]]:
    """A kernel that takes `true`, and each thread's row of its output: both buffers, then its last value."""
    writer = Writer(seed)
    action = writer.block([])
    expected = []
    for _ in range(THREADS):
        thread = Thread({"a": list(range(LENGTH)), "b": [3 * n for n in range(LENGTH)]})
        action(thread)
        expected.append([*thread.memory["a"], *thread.memory["b"], thread.value])
    element, tile, body = writer.element, writer.tile, "\n".join(writer.lines)
    out = f"memref<{THREADS}x{2 * LENGTH + 1}x{element}>"
    source = f"""gpu.module @m {{
gpu.func @k(%flag: i64, %out: {out}) workgroup(%a: {tile}, %b: {tile}) kernel
    attributes {{known_block_size = array<i32: {THREADS}, 1, 1>, known_grid_size = array<i32: 1, 1, 1>}} {{
%t = gpu.thread_id x
%yes = arith.trunci %flag : i64 to i1
%one = arith.constant 1 : {element}
%three = arith.constant 3 : {element}
affine.for %n = 0 to {LENGTH} {{
  %x = arith.index_cast %n : index to {element}
  %y = arith.muli %x, %three : {element}
  memref.store %x, %a[%t, %n] : {tile}
  memref.store %y, %b[%t, %n] : {tile}
}}
{body}
affine.for %n = 0 to {LENGTH} {{
  %x = memref.load %a[%t, %n] : {tile}
  %y = memref.load %b[%t, %n] : {tile}
  affine.store %x, %out[symbol(%t), %n] : {out}
  affine.store %y, %out[symbol(%t), %n + {LENGTH}] : {out}
}}
affine.store {writer.value}, %out[symbol(%t), {2 * LENGTH}] : {out}
gpu.return
}} }}"""
    return source, expected
