"""Single cp.async and atomic instructions of one warp, on chosen addresses, for nsight.py.

A kernel holds many patterns. Each has its own instruction on its own line, and reads its addresses from a table.
"""

import itertools
import random
from collections.abc import Iterator, Sequence
from typing import Any

Pattern = dict[str, Any]
LANES = range(32)
ALL = 2**32 - 1
FIRST_LINE = 1000
# The instruction on the address %1, and the variable of its result. Nothing reads `unused`.
ATOMICS = {
    "add_one_unused": ("add.u32 %0, [%1], 1", "unused"),
    "add_one": ("add.u32 %0, [%1], 1", "word"),
    "add_two_unused": ("add.u32 %0, [%1], 2", "unused"),
    "add_unused": ("add.u32 %0, [%1], %2", "unused"),
    "add": ("add.u32 %0, [%1], %2", "word"),
    "max_unused": ("max.s32 %0, [%1], %2", "unused"),
    "inc": ("inc.u32 %0, [%1], 1000", "word"),
    "inc_unused": ("inc.u32 %0, [%1], 0xffffffff", "unused"),
    "cas32": ("cas.b32 %0, [%1], %2, 7", "word"),
    "cas64": ("cas.b64 %0, [%1], %3, 7", "wide"),
    "add_f32": ("add.f32 %0, [%1], 0f3F800000", "real"),
    "add_u64": ("add.u64 %0, [%1], %3", "wide"),
}
CONSTRAINTS = {"unused": "r", "word": "r", "wide": "l", "real": "f"}


def rows(size: int, width: int, pitch: int, start: int = 0) -> list[int]:
    return [start + lane * size // width * pitch + lane * size % width for lane in LANES]


def swizzled(size: int, width: int) -> list[int]:
    return [at ^ at // 128 % (width // 16) * 16 for at in rows(size, size, size)]


def common_layouts(rng: random.Random, size: int) -> dict[str, list[int]]:
    layouts = {f"contiguous+{start}": rows(size, size, size, start) for start in (0, 16, 64)}
    layouts |= {f"random{span}": [slot * size for slot in rng.sample(range(span), 32)] for span in (32, 256)}
    return layouts | {"swizzle128": swizzled(size, 128), "stride2": rows(size, size, 2 * size)}


def targets(rng: random.Random, size: int) -> dict[str, list[int]]:
    layouts = common_layouts(rng, size) | {f"swizzle{width}": swizzled(size, width) for width in (32, 64)}
    shapes = [(32, 48), (64, 80), (128, 144), (64, 128), (size, 128)]
    return layouts | {f"rows{width}/{pitch}": rows(size, width, pitch) for width, pitch in shapes}


def sources(rng: random.Random, size: int) -> dict[str, list[int]]:
    layouts = common_layouts(rng, size) | {"contiguous+32": rows(size, size, size, 32), "same": [0] * 32}
    shapes = [(16, 1024), (32, 1024), (64, 1024), (128, 1024), (256, 1024), (64, 128), (64, 1040), (128, 1056)]
    return layouts | {f"rows{width}/{pitch}": rows(size, width, pitch) for width, pitch in shapes}


def some_lanes(rng: random.Random) -> int:
    return rng.choice([rng.getrandbits(32), rng.getrandbits(32), 0xFFFF, 0xFF00, 0x0F0F0F0F, 0x55555555, 0x3FFFFFF8])


def copies(rng: random.Random) -> Iterator[Pattern]:
    """Every target with every source; then random pairs with some lanes, or with a src-size operand."""
    for variant, size in (("cg", 16), ("ca", 16), ("ca", 8), ("ca", 4)):
        pairs = list(itertools.product(targets(rng, size).items(), sources(rng, size).items()))
        cases: list[tuple[Any, int, list[int] | None]] = [(pair, ALL, None) for pair in pairs]
        for _ in range(25):
            pair = rng.choice(list(itertools.product(targets(rng, size).items(), sources(rng, size).items())))
            some = some_lanes(rng)
            cases += [(pair, ALL, [size] * 32), (pair, ALL, [0] * 32), (pair, some_lanes(rng), None)]
            cases += [(pair, some, None), (pair, ALL, [size * (some >> lane & 1) for lane in LANES])]
        for ((target, offsets), (source, reads)), mask, sizes in cases:
            record = {"op": "cp.async", "variant": variant, "bytes": size, "mask": mask, "target": target}
            yield record | {"source": source, "offsets": offsets, "source_offsets": reads, "source_sizes": sizes}


def atomics(rng: random.Random) -> Iterator[Pattern]:
    """The target `uniform` is one address that the compiler can see; `run32` is one that it cannot."""
    for variant, (_, result) in ATOMICS.items():
        size = 8 if result == "wide" else 4
        slots = {f"stride{stride}": [lane * stride for lane in LANES] for stride in (1, 2, 32)}
        slots |= {f"run{run}": [lane // run for lane in LANES] for run in (2, 4, 32)}
        slots |= {"cycle4": [lane % 4 for lane in LANES], "run4_stride32": [lane // 4 * 32 for lane in LANES]}
        slots |= {f"random{span}": rng.choices(range(span), k=32) for span in (16, 64, 256)}
        slots |= {"distinct": rng.sample(range(256), 32), "uniform": [0] * 32}
        for (target, row), mask in itertools.product(slots.items(), (ALL, rng.getrandbits(32))):
            record = {"op": "atomic", "variant": variant, "bytes": size, "mask": mask, "target": target}
            yield record | {"offsets": [slot * size for slot in row]}


def groups() -> dict[str, list[Pattern]]:
    """The patterns of each kernel."""
    rng = random.Random(0)
    patterns = [*copies(rng), *atomics(rng)]
    return {f"patterns_{first // 256}": patterns[first : first + 256] for first in range(0, len(patterns), 256)}


def statement(pattern: Pattern, row: str) -> str:
    to = "base" if pattern["target"] == "uniform" else f"base + {row}.to"
    if pattern["op"] == "atomic":
        text, result = ATOMICS[pattern["variant"]]
        operands = f'"={CONSTRAINTS[result]}"({result}) : "r"({to}), "r"(lane + 1), "l"(lane + 1ull)'
        return f'asm volatile("atom.shared.{text};" : {operands});' + (
            "" if result == "unused" else f"sum += {result};"
        )
    size = ", %2" if pattern["source_sizes"] else ""
    text = f"cp.async.{pattern['variant']}.shared.global [%0], [%1], {pattern['bytes']}{size}; cp.async.wait_all;"
    return f'asm volatile("{text}" :: "r"({to}), "l"(memory + {row}.from), "r"({row}.size));'


def program(patterns: Sequence[Pattern]) -> str:
    """CUDA C++ in which pattern i is on line FIRST_LINE + i."""
    table, lines = [], []
    for index, pattern in enumerate(patterns):
        columns = [pattern.get(key) or [0] * 32 for key in ("offsets", "source_offsets", "source_sizes")]
        for lane, (to, source, size) in enumerate(zip(*columns, strict=True)):
            table.append(f"{{{pattern['mask'] >> lane & 1},{to},{source},{size}}}")
        row = f"table[{index * 32} + lane]"
        lines.append(f"if ({row}.active) {{ {statement(pattern, row)} }} __syncthreads();")
    body = "\n".join(lines)
    return f"""struct Lane {{ unsigned active, to, from, size; }};
__device__ Lane table[] = {{{",".join(table)}}};
extern "C" __global__ void patterns(char *memory) {{
  __shared__ __align__(1024) unsigned pool[2560];
  unsigned lane = threadIdx.x, base = __cvta_generic_to_shared(pool), unused, word, sum = 0;
  unsigned long long wide;
  float real;
  for (int i = lane; i < 2560; i += 32) pool[i] = 0;
  __syncthreads();
#line {FIRST_LINE}
{body}
  memory[lane] = sum + pool[lane];
}}
"""
