"""Generates a transpose with each kind of tile, lowers it to PTX, runs it and checks it."""

import re

from markdown_table import table
from swz_tools import compile_kernel, count_conflicts, generate, gpu_problem, random_bits, run, same_bits


def main() -> None:
    problem = gpu_problem()
    device, side, flags = ("cpu", 512, []) if problem else ("cuda", 8192, ["--time"])
    data, rows = random_bits((side, side), "f32"), []
    where = f"the CPU, untimed, because there is no GPU: {problem}"
    for variant in ["conflicted", "padded", "swizzled", "tuned"]:
        source = generate("transpose", rows=side, cols=side, type="f32", variant=variant)
        _, kernel = compile_kernel(source)
        counts = count_conflicts(source)
        (result,), printed = run(source, device, [data], 1, *flags)
        if not same_bits(result, data.T):
            raise SystemExit(f"the {variant} transpose is wrong")
        milliseconds = "-"
        if timing := re.search(r"([\d.]+) ms on (.*)", printed):
            milliseconds, where = timing.groups()
        rows.append(
            [variant, kernel["staticSharedBytes"], f"{counts['wavefronts']} / {counts['ideal']}", milliseconds, "right"]
        )
    print(f"\nA {side}x{side} f32 transpose, run on {where}\n")
    print(table(["Tile", "Shared bytes", "Wavefronts / ideal", "ms", "Result"], rows))


if __name__ == "__main__":
    main()
