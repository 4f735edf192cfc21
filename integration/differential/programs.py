"""Whole random programs: how they are put together, run and compared."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from swz_tools import BIN, ToolError, call, llvm_tool

from differential.accesses import random_access
from differential.layouts import Layout, dense_strides, random_layout
from differential.views import random_view
from differential.writer import AGGREGATES, View, Writer

LOG_WORDS = 1 << 16
TO_LLVM = [
    "--convert-linalg-to-loops",
    "--convert-vector-to-scf",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


@dataclass
class Program:
    seed: int
    text: str
    layout: Layout
    # Whether the output ends with the raw memory, and not with the elements in logical order.
    shows_memory: bool


def allocate(w: Writer, layout: Layout, is_static: bool) -> tuple[View, View | None]:
    """The root, and the plain buffer that shows its bytes if there is one."""
    shape, kind = layout.shape, w.rng.choice(["view", "view", "view", "alloca", "alloc", "global"])
    is_dynamic = w.rng.random() < 0.3 and layout.ignores_first_extent and kind != "global" and not is_static
    extents, size = (["?", *shape[1:]], w.hidden(shape[0])) if is_dynamic else (shape, "")
    plain, encoded = w.memref(extents), w.memref(extents, layout.attribute if w.swizzled else "")
    has_gaps = layout.places > math.prod(shape)
    raw = View(w.op(f"memref.alloca({size}) : {plain}"), plain, shape, []) if kind == "view" and not has_gaps else None
    if kind == "view" and has_gaps and w.swizzled:
        storage = w.memref([layout.places])
        name = w.op(f"swz.view {w.op(f'memref.alloca() : {storage}')} : {storage} to {encoded}")
    elif raw:
        name = w.op(f"{'swz.view' if w.swizzled else 'memref.cast'} {raw.name} : {plain} to {encoded}")
    elif kind == "global" and w.element not in AGGREGATES:
        w.symbols.append(f'memref.global "private" @buffer_{w.seed} : {encoded} = uninitialized')
        name = w.op(f"memref.get_global @buffer_{w.seed} : {encoded}")
    else:
        name = w.op(f"memref.{'alloc' if kind == 'alloc' else 'alloca'}({size}) : {encoded}")
    return View(name, encoded, shape, dense_strides(shape)), raw


def write_program(seed: int, swizzled: bool, space: str = "", is_static: bool = False) -> Program:
    """Shared memory has static sizes, so its reference on the host needs `is_static`."""
    w = Writer(seed, swizzled, space)
    layout = random_layout(w.rng)
    root, raw = allocate(w, layout, is_static or bool(space))
    indices, number = w.open_loops(root.shape)
    w.body += [f"memref.store {w.from_index(number)}, {root.name}[{indices}] : {root.type}", "}"]
    for _ in range(w.rng.randint(1, 3)):
        random_access(w, random_view(w, root))
    shown = raw or root
    w.emit_all(shown.name, shown.type, shown.shape)
    lines = [*w.symbols, f"func.func private @program_{seed}(%log: !log, %zero: index) {{", *w.body, "return\n}\n"]
    return Program(seed, "\n".join(lines), layout, raw is not None)


def host_module(programs: Sequence[Program]) -> str:
    """Prints each program's output, and a line with a dash after it."""
    calls = "".join(
        f'func.call @program_{program.seed}(%log, %zero) : (!log, index) -> ()\nvector.print str "-\\n"\n'
        for program in programs
    )
    return f"""!log = i1
memref.global "private" @zero : memref<index> = dense<0>
func.func private @emit(%log: !log, %value: i64) {{
  vector.print %value : i64
  return
}}
{"".join(program.text for program in programs)}
func.func @main() {{
  %log = arith.constant true
  %cell = memref.get_global @zero : memref<index>
  %zero = memref.load %cell[] : memref<index>
  {calls}return
}}"""


def kernel_module(program: Program) -> str:
    """One thread runs the program in shared memory. It logs a count, and then its output."""
    return f"""!log = memref<{LOG_WORDS}xi64>
gpu.module @kernels {{
func.func private @emit(%log: !log, %value: i64) {{
  %first = arith.constant 0 : index
  %one = arith.constant 1 : i64
  %count = memref.load %log[%first] : !log
  %next = arith.addi %count, %one : i64
  %slot = arith.index_cast %next : i64 to index
  memref.store %next, %log[%first] : !log
  memref.store %value, %log[%slot] : !log
  return
}}
{program.text}
gpu.func @main(%zero: index, %log: !log) kernel
    attributes {{known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 1, 1, 1>}} {{
  %none = arith.constant 0 : i64
  memref.store %none, %log[%zero] : !log
  func.call @program_{program.seed}(%log, %zero) : (!log, index) -> ()
  gpu.return
}}
}}"""


def execute(module: str, passes: Sequence[str] = ()) -> list[list[int]]:
    """Each program's output, by upstream's tools alone."""
    opt, runner = llvm_tool("mlir-opt"), llvm_tool("mlir-runner")
    if not opt or not runner:
        raise ToolError("mlir-opt and mlir-runner were not found; set LLVM_BIN")
    libraries = f"--shared-libs={runner.parent.parent}/lib/libmlir_c_runner_utils.so"
    printed = call(runner, "--entry-point-result=void", libraries, stdin=call(opt, *passes, *TO_LLVM, stdin=module))
    return [[int(word) for word in part.split()] for part in printed.split("-\n")[:-1]]


def expect_swizzled(program: Program, unswizzled: list[int]) -> list[int]:
    """The same values, with the raw memory at the end permuted as the layout says."""
    if not program.shows_memory:
        return unswizzled
    count = math.prod(program.layout.shape)
    memory = [0] * count
    for offset, value in enumerate(unswizzled[-count:]):
        memory[program.layout.place(offset)] = value
    return unswizzled[:-count] + memory


def find_mismatches(
    seeds: Sequence[int], tamper: Callable[[str], str] = lambda text: text, before: Sequence[str] = ()
) -> list[int]:
    """The seeds whose programs change their meaning under the passes `before`, swz-lower and then `tamper`."""
    programs = [write_program(seed, swizzled=True) for seed in seeds]
    lowered = call(BIN / "swz-opt", *before, "--swz-lower", stdin=host_module(programs))
    reference = execute(host_module([write_program(seed, swizzled=False) for seed in seeds]))
    results = zip(programs, reference, execute(tamper(lowered)), strict=True)
    return [program.seed for program, plain, got in results if got != expect_swizzled(program, plain)]
