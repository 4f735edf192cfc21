"""The examples that go through upstream's tools.

Run it to keep the results in build-upstream, for a host without MLIR. Arguments are more folders of benchmark kernels.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from swz_tools import BIN, ROOT, call, llvm_tool

KEPT = ROOT / "build-upstream"
HAS_MLIR = (BIN / "swz-opt").exists()
LIBRARIES = BIN.parent / "lib" if HAS_MLIR else KEPT
# The shapes of the operands: first for the tests, then for the benchmark.
SHAPES: dict[str, list[tuple[str, ...]]] = {
    "matmul": [("256x320", "320x384", "256x384"), ("4096x4096",) * 3],
    "transpose": [("128x192", "192x128"), ("8192x8192",) * 2],
}


def run_llvm_tool(name: str, *arguments: str | Path, stdin: str) -> str:
    tool = llvm_tool(name)
    if not tool:
        raise FileNotFoundError(f"{name} of LLVM 22 is not installed")
    return call(tool, *arguments, stdin=stdin)


def schedule(name: str, is_small: bool) -> str:
    """What stock mlir-opt and the plugin make of examples/linalg/NAME.mlir."""
    if not HAS_MLIR:
        return (KEPT / f"{name}-{'small' if is_small else 'large'}.mlir").read_text()
    payload = (ROOT / f"examples/linalg/{name}.mlir").read_text()
    for small, large in zip(SHAPES[name][0], SHAPES[name][1], strict=True) if is_small else ():
        payload = payload.replace(large, small, 1)
    return run_llvm_tool(
        "mlir-opt",
        f"--load-dialect-plugin={LIBRARIES}/libSwzPlugin.so",
        f"--transform-preload-library=transform-library-paths={ROOT}/examples/linalg/{name}.transform.mlir",
        "--transform-interpreter",
        stdin=payload,
    )


def build_program(source: Path, folder: Path) -> Path:
    """The executable for a file with a `main`. It finds the runtime through LD_LIBRARY_PATH."""
    if not HAS_MLIR:
        return KEPT / source.stem
    code = run_llvm_tool("mlir-translate", "--mlir-to-llvmir", stdin=call(BIN / "swz-opt", source, "--swz-to-llvm"))
    program = folder / source.stem
    with tempfile.NamedTemporaryFile(suffix=".o") as compiled:
        run_llvm_tool("llc", "-filetype=obj", "-relocation-model=pic", "-o", compiled.name, stdin=code)
        call("cc", compiled.name, f"-L{LIBRARIES}", "-lSwzCudaRuntime", "-o", program)
    return program


def optimize_shared_memory(name: str, source: str) -> str:
    """What upstream's own swizzling pass makes of the kernel `name`."""
    if not HAS_MLIR:
        return (KEPT / f"{name}.mlir").read_text()
    return call(BIN / "swz-opt", "--nvgpu-optimize-shared-memory", stdin=source)


if __name__ == "__main__":
    KEPT.mkdir(exist_ok=True)
    for example in SHAPES:
        for size in ("small", "large"):
            (KEPT / f"{example}-{size}.mlir").write_text(schedule(example, size == "small"))
    build_program(ROOT / "examples/program.mlir", KEPT)
    shutil.copy(LIBRARIES / "libSwzCudaRuntime.so", KEPT)
    for folder in [ROOT / "examples/kernels", ROOT / "benchmarks/kernels", *map(Path, sys.argv[1:])]:
        for kernel in folder.glob("*.mlir"):
            (KEPT / kernel.name).write_text(optimize_shared_memory(kernel.stem, kernel.read_text()))
