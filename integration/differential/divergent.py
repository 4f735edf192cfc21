"""Random kernels whose lanes take different ways through branches, loops and calls, for the conflict report.

Each access has a line of its own, and stays inside its buffer for any argument. No address depends on data.
"""

from collections.abc import Callable
from random import Random

ROWS, COLUMNS = 32, 64
SPACE = "#gpu.address_space<workgroup>"
LAYOUTS = [
    "",
    "",
    "strided<[72, 1]>, ",
    "#swz.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>, ",
    "#swz.shared<{vec = 8, perPhase = 2, maxPhase = 4, order = [1, 0], hasLeadingOffset = true}>, ",
    "#swz.xor<Swizzle<2, 3, 4>>, ",
]
BINARY = ["addi", "subi", "muli", "xori", "andi", "ori", "minsi", "maxsi", "minui", "maxui"]
BY_CONSTANT = ["divsi", "divui", "remsi", "remui", "floordivsi", "ceildivsi", "ceildivui", "shli", "shrui", "shrsi"]
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "ult", "uge"]


class KernelWriter:
    def __init__(self, seed: int) -> None:
        self.rng = Random(seed)
        self.element = self.rng.choice(["f16", "f16", "i32", "i32", "i64", "i8"])
        self.tile = f"memref<{ROWS}x{COLUMNS}x{self.element}, {self.rng.choice(LAYOUTS)}{SPACE}>"
        self.sink = f"memref<8x{self.element}>"
        self.lines: list[str] = []
        self.helpers: list[str] = []
        # The index values in scope.
        self.values: list[str] = []
        self.count = 0

    def fresh(self, sigil: str = "%v") -> str:
        self.count += 1
        return f"{sigil}{self.count}"

    def op(self, text: str) -> str:
        name = self.fresh()
        self.lines.append(f"{name} = {text}")
        return name

    def constant(self, value: int, type_: str = "index") -> str:
        return self.op(f"arith.constant {value} : {type_}")

    def pick(self) -> str:
        return self.rng.choice(self.values[-3:] if self.rng.random() < 0.6 else self.values)

    def below(self, limit: int, step: int = 1) -> str:
        """A multiple of `step` under `limit`."""
        part = self.op(f"arith.remui {self.pick()}, {self.constant(limit // step)} : index")
        return self.op(f"arith.muli {part}, {self.constant(step)} : index") if step > 1 else part

    def condition(self) -> str:
        other = self.pick() if self.rng.random() < 0.3 else self.constant(self.rng.randrange(6))
        return self.op(
            f"arith.cmpi {self.rng.choice(PREDICATES)}, {self.below(self.rng.choice([2, 3, 8]))}, {other} : index"
        )

    def arithmetic(self) -> None:
        rng, kind = self.rng, self.rng.randrange(6)
        if kind == 0:
            value = self.op(f"arith.select {self.condition()}, {self.pick()}, {self.pick()} : index")
        elif kind == 1:
            expression = f"(a - {rng.randrange(9)}) {rng.choice(['mod', 'floordiv', 'ceildiv'])} {rng.randint(1, 9)} + b * {rng.randint(-3, 8)}"
            value = self.op(f"affine.apply affine_map<(a, b) -> ({expression})>({self.below(999)}, {self.below(999)})")
        else:
            type_, sign = rng.choice(["index", "index", "i32", "i16", "i8"]), rng.choice(["", "ui"])

            def narrow(value: str) -> str:
                return value if type_ == "index" else self.op(f"arith.index_cast {value} : index to {type_}")

            if kind < 4:
                value = self.op(f"arith.{rng.choice(BINARY)} {narrow(self.pick())}, {narrow(self.pick())} : {type_}")
            else:
                value = self.op(
                    f"arith.{rng.choice(BY_CONSTANT)} {narrow(self.pick())}, {self.constant(rng.randint(1, 7), type_)} : {type_}"
                )
            if type_ != "index":
                value = self.op(f"arith.index_cast{sign} {value} : {type_} to index")
        self.values.append(value)

    def load(self, text: str, width: int = 0) -> None:
        """The value goes to global memory, or else the load would be deleted."""
        value, at = self.op(text), f"%sink[{self.constant(0)}] : {self.sink}"
        self.lines.append(
            f"vector.store {value}, {at}, vector<{width}x{self.element}>" if width else f"memref.store {value}, {at}"
        )

    def access(self) -> None:
        rng, element, tile = self.rng, self.element, self.tile
        width, kind, zero = rng.choice([2, 4, 8]), rng.randrange(7), "0.0" if element == "f16" else "0"
        vector = f"vector<{width}x{element}>"
        zeros = self.op(f"arith.constant dense<{zero}> : {vector}")
        column = self.below(COLUMNS, width) if rng.random() < 0.6 else self.below(COLUMNS - width)
        at = f"%tile[{self.below(ROWS)}, {column}]"
        if kind == 0:
            self.load(f"memref.load {at} : {tile}")
        elif kind == 1:
            self.lines.append(f"memref.store {self.op(f'arith.constant {zero} : {element}')}, {at} : {tile}")
        elif kind == 2:
            self.load(f"vector.load {at} : {tile}, {vector}", width)
        elif kind == 3:
            self.lines.append(f"vector.store {zeros}, {at} : {tile}, {vector}")
        elif kind == 4 and element == "i32":
            self.op(f"memref.atomic_rmw addi {self.constant(2, 'i32')}, {at} : (i32, {tile}) -> i32")
        elif kind == 5:
            mask = self.op(f"vector.create_mask {self.below(width + 1)} : vector<{width}xi1>")
            self.load(
                f"vector.maskedload {at}, {mask}, {zeros} : {tile}, vector<{width}xi1>, {vector} into {vector}", width
            )
        else:
            view = f"memref<8x{element}, strided<[{72 if 'strided' in tile else COLUMNS}], offset: ?>, {SPACE}>"
            name = self.op(f"memref.subview %tile[{self.below(ROWS - 8)}, {column}] [8, 1] [1, 1] : {tile} to {view}")
            self.load(f"memref.load {name}[{self.below(8)}] : {view}")

    def body(self, depth: int, *arguments: str) -> str:
        """Writes some statements, and returns an index that they compute."""
        outer = list(self.values)
        self.values += arguments
        nested: list[Callable[[int], None]] = [
            self.branch,
            self.counted_loop,
            self.open_loop,
            self.block_loop,
            self.call,
        ]
        for _ in range(self.rng.randint(2, 5 - depth)):
            roll = self.rng.random()
            if roll < 0.35 and depth < 3:
                self.rng.choice(nested)(depth + 1)
            elif roll < 0.65:
                self.arithmetic()
            else:
                self.access()
        result, self.values = self.pick(), outer
        return result

    def branch(self, depth: int) -> None:
        result = self.op(f"scf.if {self.condition()} -> index {{")
        self.lines += [f"scf.yield {self.body(depth)} : index", "} else {"]
        self.lines += [f"scf.yield {self.body(depth)} : index", "}"]
        self.values.append(result)

    def counted_loop(self, depth: int) -> None:
        rng, counter, carried = self.rng, self.fresh(), self.fresh()
        # Bounds around 127 in eight bits tell an unsigned comparison from a signed one.
        sign, base = rng.choice([("", 0), ("", -4), ("unsigned ", 124)])
        ends = [
            self.below(limit) if rng.random() < 0.5 else self.constant(rng.choice([limit // 2, limit]))
            for limit in (3, 9)
        ]
        ends = [self.op(f"arith.index_cast {end} : index to i8") for end in ends]
        low, high = (self.op(f"arith.addi {end}, {self.constant(base, 'i8')} : i8") for end in ends)
        step = self.constant(rng.randint(1, 3), "i8")
        result = self.op(
            f"scf.for {sign}{counter} = {low} to {high} step {step} iter_args({carried} = {self.pick()}) -> index : i8 {{"
        )
        index = self.op(f"arith.index_cast {counter} : i8 to index")
        self.lines += [f"scf.yield {self.body(depth, carried, index)} : index", "}"]
        self.values.append(result)

    def open_loop(self, depth: int) -> None:
        left, again = self.fresh(), self.fresh()
        result = self.op(f"scf.while ({left} = {self.below(12)}) : (index) -> index {{")
        self.body(3, left)
        goes_on = self.op(f"arith.cmpi ugt, {left}, {self.below(4)} : index")
        self.lines += [f"scf.condition({goes_on}) {left} : index", "} do {", f"^bb0({again}: index):"]
        self.body(depth, again)
        self.lines += [f"scf.yield {self.op(f'arith.shrui {again}, {self.constant(1)} : index')} : index", "}"]
        self.values.append(result)

    def block_loop(self, depth: int) -> None:
        """A loop of blocks, which lanes leave at different trips with a value from inside it."""
        head, leave, trip, last = self.fresh("^b"), self.fresh("^b"), self.fresh(), self.below(4)
        result = self.op("scf.execute_region -> index {")
        self.lines += [f"cf.br {head}({self.constant(0)} : index)", f"{head}({trip}: index):"]
        inner = self.body(depth, trip)
        following = self.op(f"arith.addi {trip}, {self.constant(1)} : index")
        done = self.op(f"arith.cmpi eq, {trip}, {last} : index")
        self.lines += [f"cf.cond_br {done}, {leave}, {head}({following} : index)", f"{leave}:"]
        self.lines += [f"scf.yield {self.body(3, inner)} : index", "}"]
        self.values.append(result)

    def call(self, depth: int) -> None:
        name, outer = self.fresh("@f"), (self.lines, self.values)
        self.lines, self.values = (
            [f"func.func private {name}(%tile: {self.tile}, %sink: {self.sink}, %a: index, %b: index) -> index {{"],
            [],
        )
        self.lines += [f"return {self.body(depth, '%a', '%b')} : index", "}"]
        self.helpers += self.lines
        self.lines, self.values = outer
        for _ in range(self.rng.randint(1, 2)):
            self.values.append(
                self.op(
                    f"func.call {name}(%tile, %sink, {self.pick()}, {self.pick()}) : ({self.tile}, {self.sink}, index, index) -> index"
                )
            )

    def matrix_load(self) -> None:
        """Only a whole warp may do this."""
        count = self.rng.choice([1, 2, 4])
        attributes = f"{{numTiles = {count} : i32, transpose = false}}"
        matrices = self.op(
            f"nvgpu.ldmatrix %tile[{self.below(ROWS)}, {self.below(COLUMNS, 8)}] {attributes} : {self.tile} -> vector<{count}x2xf16>"
        )
        self.load(f"vector.extract {matrices}[0, 0] : f16 from vector<{count}x2xf16>")


def write_divergent_kernel(seed: int) -> str:
    """A kernel for two blocks, that takes an index and an output."""
    w = KernelWriter(seed)
    x, y = w.rng.choice([(32, 1), (64, 1), (16, 4), (40, 1), (7, 9), (8, 4)])
    w.values = [w.op(source) for source in ("gpu.lane_id", "gpu.thread_id y", "gpu.thread_id x")]
    if w.rng.random() < 0.25:
        w.values.insert(0, w.rng.choice(["%n", w.op("gpu.block_id x")]))
    w.arithmetic()
    if w.element == "f16" and x * y % 32 == 0:
        w.matrix_load()
    w.values.append(w.body(0))
    w.load(f"memref.load %tile[{w.below(ROWS)}, {w.below(COLUMNS)}] : {w.tile}")
    sizes = f"known_block_size = array<i32: {x}, {y}, 1>, known_grid_size = array<i32: 2, 1, 1>"
    header = f"gpu.func @main(%n: index, %sink: {w.sink}) workgroup(%tile: {w.tile}) kernel attributes {{{sizes}}} {{"
    return "\n".join(["gpu.module @kernels {", *w.helpers, header, *w.lines, "gpu.return", "}", "}"])
