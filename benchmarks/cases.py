"""The inputs of the transpose benchmark."""

import math
import random
from typing import NamedTuple

BYTES = {"i8": 1, "f16": 2, "f32": 4, "f64": 8}


class Case(NamedTuple):
    type: str
    rows: int
    cols: int
    batch: int | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.batch, self.rows, self.cols) if self.batch else (self.rows, self.cols)

    def __str__(self) -> str:
        return f"{self.type} {'x'.join(map(str, self.shape))}"


NAMED = [
    Case("f32", 8192, 8192),
    Case("f32", 32768, 32768),
    Case("f64", 8192, 8192),
    Case("f16", 16384, 16384),
    Case("i8", 16384, 16384),
    Case("f32", 8191, 8193),
    Case("f16", 16383, 16385),
    Case("i8", 16383, 16385),
    Case("f32", 1 << 24, 3),
    Case("f32", 3, 1 << 24),
    Case("f16", 8, 1 << 24),
    Case("f16", 1 << 24, 8),
    # NCHW to NHWC and back.
    Case("f16", 3, 224 * 224, 1024),
    Case("f16", 224 * 224, 3, 1024),
    Case("f16", 64, 56 * 56, 512),
    Case("f16", 56 * 56, 64, 512),
]
SMALL = [
    Case("f32", 128, 128),
    Case("f32", 256, 256),
    Case("f16", 197, 768),
    Case("f16", 512, 768),
    Case("i8", 1080, 1920),
    Case("f32", 1001, 1003),
    Case("f32", 2048, 2048),
    Case("f16", 4096, 4096),
    Case("f32", 4096, 8192),
]


def sweep(seed: int, count: int = 40) -> list[Case]:
    """Matrices of 128 to 512 MiB: every element size, any aspect, and sides of any alignment."""
    rng, cases = random.Random(seed), []
    for index in range(count):
        element = list(BYTES)[index % len(BYTES)]
        elements = rng.uniform(128, 512) * 2**20 / BYTES[element]
        short = math.exp(rng.uniform(math.log(2), math.log(elements) / 2))
        step = rng.choice([step for step in (1, 1, 2, 4, 16, 64) if step <= short])
        short_side = round(short / step) * step
        step = rng.choice([1, 1, 2, 4, 16, 64])
        sides = [short_side, math.ceil(elements / short_side / step) * step]
        rng.shuffle(sides)
        cases.append(Case(element, sides[0], sides[1]))
    return cases
