"""The state of one random program as it is written."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

SCALARS = ["i8", "i16", "i32", "i32", "i64", "f32", "f64", "index"]
AGGREGATES = ["complex<f32>", "vector<2xi32>"]


@dataclass
class View:
    name: str
    type: str
    shape: list[int]
    strides: list[int]


def vector_type(shape: Sequence[int], element: str) -> str:
    return f"vector<{''.join(f'{size}x' for size in shape)}{element}>"


class Writer:
    """With `swizzled` off, the same seed writes the same program in upstream dialects alone."""

    def __init__(self, seed: int, swizzled: bool, space: str) -> None:
        self.rng, self.seed, self.swizzled, self.space = Random(seed), seed, swizzled, space
        self.element = self.rng.choice(SCALARS + AGGREGATES)
        self.body: list[str] = []
        self.symbols: list[str] = []
        self.count = 0

    def fresh(self) -> str:
        self.count += 1
        return f"%v{self.count}"

    def op(self, text: str) -> str:
        name = self.fresh()
        self.body.append(f"{name} = {text}")
        return name

    def memref(self, shape: Sequence[object], layout: str = "", space: str | None = None) -> str:
        extents = "".join(f"{size}x" for size in shape)
        return f"memref<{extents}{self.element}{layout and ', ' + layout}{self.space if space is None else space}>"

    def strided(self, shape: Sequence[object], strides: Sequence[object]) -> str:
        return self.memref(shape, f"strided<[{', '.join(map(str, strides))}], offset: ?>")

    def constant(self, value: int) -> str:
        return self.op(f"arith.constant {value} : index")

    def hidden(self, value: int) -> str:
        """`value`, where no analysis can see it."""
        return self.op(f"arith.addi %zero, {self.constant(value)} : index")

    def index(self, value: int) -> str:
        """`value` as a constant, as an unknown, or as an expression that reveals its low bits."""
        kind, step = self.rng.randrange(5), self.rng.choice([2, 4, 8])
        if kind < 2:
            return self.hidden(value) if kind else self.constant(value)
        high, low = self.hidden(value // step), value % step
        if kind == 2:
            return self.op(f"affine.apply affine_map<(d) -> (d * {step} + {low})>({high})")
        scaled = self.op(f"arith.shli {high}, {self.constant(step.bit_length() - 1)} : index")
        return self.op(f"arith.{'addi' if kind == 3 else 'ori'} {scaled}, {self.constant(low)} : index")

    def indices(self, values: Sequence[int]) -> str:
        return ", ".join(self.index(value) for value in values)

    def from_index(self, number: str) -> str:
        """An element that differs for each small `number`."""
        if self.element == "index":
            return number
        if self.element[0] == "i":
            return self.op(f"arith.index_cast {number} : index to {self.element}")
        integer = self.op(f"arith.index_cast {number} : index to i32")
        if self.element[0] == "v":
            return self.op(f"vector.broadcast {integer} : i32 to {self.element}")
        if self.element[0] == "f":
            return self.op(f"arith.sitofp {integer} : i32 to {self.element}")
        real = self.op(f"arith.sitofp {integer} : i32 to f32")
        return self.op(f"complex.create {real}, {real} : {self.element}")

    def value(self) -> str:
        return self.from_index(self.constant(self.rng.randrange(-99, 0)))

    def dense(self, values: Sequence[object], shape: Sequence[int], element: str) -> str:
        text = ", ".join(f"{value}.0" if element[0] == "f" else str(value) for value in values)
        flat = self.op(f"arith.constant dense<[{text}]> : {vector_type([len(values)], element)}")
        types = f"{vector_type([len(values)], element)} to {vector_type(shape, element)}"
        return flat if len(shape) == 1 else self.op(f"vector.shape_cast {flat} : {types}")

    def vector(self, shape: Sequence[int]) -> str:
        return self.dense([self.rng.randrange(-99, 0) for _ in range(math.prod(shape))], shape, self.element)

    def mask(self, shape: Sequence[int]) -> str:
        return self.dense([self.rng.choice(["true", "true", "false"]) for _ in range(math.prod(shape))], shape, "i1")

    def emit(self, value: str, shape: Sequence[int] | None = None) -> None:
        """Outputs an element, or a checksum of a vector of them."""
        element = self.element
        if element[0] == "c":
            value, element = self.op(f"complex.im {value} : {element}"), "f32"
        elif element[0] == "v":
            shape, element = [2], "i32"
        if element != "i64":
            cast = "index_cast" if element == "index" else "extsi" if element[0] == "i" else "fptosi"
            source, target = (kind if shape is None else vector_type(shape, kind) for kind in (element, "i64"))
            value = self.op(f"arith.{cast} {value} : {source} to {target}")
        if shape is not None:
            count = math.prod(shape)
            flat = vector_type([count], "i64")
            value = self.op(f"vector.shape_cast {value} : {vector_type(shape, 'i64')} to {flat}")
            weights = self.dense([self.rng.randrange(1, 1 << 30) for _ in range(count)], [count], "i64")
            weighted = self.op(f"arith.muli {value}, {weights} : {flat}")
            value = self.op(f"vector.reduction <add>, {weighted} : {flat} into i64")
        self.body.append(f"func.call @emit(%log, {value}) : (!log, i64) -> ()")

    def delinearize(self, number: str, shape: Sequence[int]) -> str:
        names = ", ".join(self.fresh() for _ in shape)
        basis, types = ", ".join(map(str, shape)), ", ".join("index" for _ in shape)
        self.body.append(f"{names} = affine.delinearize_index {number} into ({basis}) : {types}")
        return names

    def open_loops(self, shape: Sequence[int]) -> tuple[str, str]:
        """Returns the indices of each element in turn, and its row-major number. Close with one brace."""
        number = self.fresh()
        self.body.append(f"affine.for {number} = 0 to {math.prod(shape)} {{")
        return self.delinearize(number, shape), number

    def emit_all(self, name: str, type_: str, shape: Sequence[int]) -> None:
        indices, _ = self.open_loops(shape)
        self.emit(self.op(f"memref.load {name}[{indices}] : {type_}"))
        self.body.append("}")
