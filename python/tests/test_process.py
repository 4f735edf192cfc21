"""The package is a good guest in its interpreter."""

import importlib.util

import pytest
import swz
from sources import TRANSPOSE

OTHERS = [name for name in ("torch", "triton", "jax") if importlib.util.find_spec(name)]
USES = {
    "swz": "import numpy; assert swz.permute(numpy.eye(2, 3), (1, 0), kernel='always').shape == (3, 2)",
    "torch": "torch.ones(3).sum()",
    "triton": "from triton._C.libtriton import ir, llvm; ir.load_dialects(ir.context()); llvm.init_targets()",
    "jax": "assert jax.jit(lambda x: x * x)(3) == 9",
}


@pytest.mark.skipif(not OTHERS, reason="no other library with an LLVM is installed")
@pytest.mark.parametrize("position", range(len(OTHERS) + 1))
def test_beside_other_llvms(python, position):
    order = [*OTHERS[:position], "swz", *OTHERS[position:]]
    lines = [f"import {name}; {USES[name]}" for name in order]
    python("\n".join([*lines, f"swz.compile({TRANSPOSE!r})", USES["swz"].replace("3", "4")]))


def test_importing_loads_no_array_library(python):
    assert python("import sys, swz; print({'numpy', 'torch', 'jax', 'cupy'} & set(sys.modules))") == "set()\n"


UNSELECTABLE = """gpu.module @m { gpu.func @k(%p: !llvm.ptr<1>) kernel {
  %frame = llvm.call_intrinsic "llvm.x86.rdtsc"() : () -> i64
  llvm.store %frame, %p : i64, !llvm.ptr<1>
  gpu.return
} }"""


def test_crashes_are_errors(python):
    printed = python(f"""
        import faulthandler, swz
        faulthandler.enable()
        deep = "#map = affine_map<(i) -> (" + "- " * 1_000_000 + "i)>\\n"
        for source in (deep, {UNSELECTABLE!r}) * 2:
            try:
                swz.compile(source)
            except swz.Error as error:
                print(error)
        print(swz.compile({TRANSPOSE!r}).name)
    """)
    assert printed.count("nested too deeply") == printed.count("LLVM cannot compile") == 2
    assert printed.endswith("transpose\n")


def test_the_gil_is_free_while_compiling(python):
    """With no switching on a timer, the other thread can run only if the compiler lets go."""
    printed = python(f"""
        import sys, threading, swz
        sys.setswitchinterval(1000)
        go, events = threading.Event(), []
        other = threading.Thread(target=lambda: go.wait() and events.append("other"))
        other.start()
        go.set()
        swz._core.compile(({TRANSPOSE.encode()!r}, "k"), ("sm_90", "", swz._programs.Options(auto_swizzle=True)), False)
        print(events)
    """)
    assert printed == "['other']\n"


def test_the_command(python):
    script = "import sys; from swz.__main__ import main; sys.argv[1:] = {}; assert main() == {}"
    assert python(script.format(["--version"], 0)).startswith(f"swz {swz.__version__} ")
    python(script.format(["compile", "missing.mlir"], 1))


@pytest.mark.parametrize(
    ("module", "kind", "version", "message"),
    [
        ("torch", "Tensor", "2.4.1+cu121", "PyTorch 2.5 or later, but this is 2.4.1"),
        ("jax", "Array", "0.4.38", "JAX 0.6 or later, but this is 0.4.38"),
        ("cupy", "ndarray", "12.3.0", "CuPy 13.0 or later, but this is 12.3.0"),
    ],
)
def test_an_old_library_is_refused(python, module, kind, version, message):
    assert message in python(f"""
        import swz, sys, types
        Array = type("Array", (), {{}})
        sys.modules["{module}"] = types.SimpleNamespace(__version__="{version}", {kind}=Array)
        try:
            swz.permute(Array(), (0,))
        except swz.Error as error:
            print(error)
    """)
