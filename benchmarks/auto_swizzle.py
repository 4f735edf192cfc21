#!/usr/bin/env python3
"""Times the example kernels plain, padded, through upstream's pass and auto-swizzled."""

from concurrent.futures import ThreadPoolExecutor

import gpu
import torch
from example_kernels import EXAMPLES, Example
from markdown_table import table
from swz_tools import BIN, ToolError, call, compile_kernel, profile_wavefronts, run


def through_upstream(example: Example) -> str:
    """A bundle for a host with no MLIR brings the pass's output along."""
    if (BIN / "swz-opt").exists():
        return call(BIN / "swz-opt", "--nvgpu-optimize-shared-memory", stdin=example.plain)
    return (BIN / "upstream" / f"{example.name}.mlir").read_text()


def measure(example: Example) -> list[list[object]]:
    forms = {
        "plain": [example.plain],
        "padded": [example.padded],
        "upstream": [through_upstream(example)],
        "auto": [example.plain, "--auto-swizzle"],
    }
    arrays = example.inputs()
    # Upstream's pass can send accesses out of bounds, which would end this process.
    faults: list[list[object]] = []
    try:
        run(forms["upstream"][0], "cuda", arrays, 1, "--grid={},{}".format(*example.grid))
    except ToolError as error:
        if "illegal memory access" not in str(error):
            raise
        faults.append([example.name, "upstream", "", "", "", "faults"])
        del forms["upstream"]
    inputs = [torch.from_numpy(array).cuda() for array in arrays]
    launchers, outputs = {}, {}
    for name, (source, *flags) in forms.items():
        ptx, kernel = compile_kernel(source, f"--arch={gpu.arch()}", *flags)
        outputs[name] = torch.full(kernel["arguments"][-1]["shape"], -1, dtype=inputs[0].dtype, device="cuda")
        launchers[name] = gpu.Launcher(ptx, {**kernel, "grid": [*example.grid, 1]}, *inputs, outputs[name])
    times = gpu.race(launchers)

    def count(form: list[str]) -> int:
        return profile_wavefronts(form[0], arrays, 1, "--grid=1", *form[1:])[0]

    with ThreadPoolExecutor() as threads:
        wavefronts = dict(zip(forms, threads.map(count, forms.values()), strict=True))
    same = {name: "same" if torch.equal(output, outputs["plain"]) else "differs" for name, output in outputs.items()}
    return [
        [example.name, name, f"{times[name]:.4f}", wavefronts[name], launchers[name].shared_bytes, same[name]]
        for name in forms
    ] + faults


if __name__ == "__main__":
    print(torch.cuda.get_device_name(), end="\n\n")
    header = ["Kernel", "Tile", "ms", "Wavefronts a block", "Shared bytes", "Result"]
    print(table(header, [row for example in EXAMPLES for row in measure(example)]))
