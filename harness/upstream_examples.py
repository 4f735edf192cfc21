"""The examples that go through upstream's tools. Run it with a folder, to keep them there for a host without MLIR."""

import sys
import tempfile
from pathlib import Path

from swz_tools import BIN, ROOT, call, llvm_tool

KEPT = BIN / "upstream"
LIBRARIES = BIN.parent / "lib"
# The shapes of the operands: first for the tests, then for the benchmark.
SHAPES = {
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
    if (kept := KEPT / f"{name}-{'small' if is_small else 'large'}.mlir").exists():
        return kept.read_text()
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
    if (kept := KEPT / source.stem).exists():
        return kept
    code = run_llvm_tool("mlir-translate", "--mlir-to-llvmir", stdin=call(BIN / "swz-opt", source, "--swz-to-llvm"))
    program = folder / source.stem
    with tempfile.NamedTemporaryFile(suffix=".o") as compiled:
        run_llvm_tool("llc", "-filetype=obj", "-relocation-model=pic", "-o", compiled.name, stdin=code)
        call("cc", compiled.name, f"-L{LIBRARIES}", "-lSwzCudaRuntime", "-o", program)
    return program


if __name__ == "__main__":
    target = Path(sys.argv[1])
    for example in SHAPES:
        for size in ("small", "large"):
            (target / f"{example}-{size}.mlir").write_text(schedule(example, size == "small"))
    build_program(ROOT / "examples/program.mlir", target)
