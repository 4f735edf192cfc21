"""`swz.compare`: one kernel under several layouts, or several kernels, on the same arguments."""

import ast
import contextlib
import dataclasses
import itertools
import math
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from swz import _core, _programs
from swz._comparison import Comparison, Form
from swz._kernel import Kernel, Sizes, check_layouts, compile, write_layout
from swz._layout import Layout
from swz._programs import Launch
from swz._report import KernelReport, conflicts
from swz._trials import Arguments, check_device, find_outputs, has_gpu, read_arguments
from swz._views import CPU

# The CPU device runs this many blocks of forms that differ only in their layouts.
SAMPLED_BLOCKS = 4
# A sweep that takes longer shows its progress.
QUIET_SECONDS = 2
# A label has no more of a function's formula than this many characters.
MAX_FORMULA = 80


class Request(NamedTuple):
    """One form, before it is compiled."""

    base: Kernel
    # Empty if there is only one kernel.
    label: str
    # For each buffer, the layout's label and its text.
    layouts: dict[str, tuple[str, str]]


class Trial(NamedTuple):
    """One form, ready to run."""

    form: Form
    launch: Launch
    arguments: Arguments


class Progress:
    def __init__(self, total: int, is_wanted: bool | None) -> None:
        self.total, self.is_wanted, self.start, self.width = total, is_wanted, time.monotonic(), 0

    def follow(self, verb: str, items: Iterator[Any]) -> Iterator[Any]:
        for done, item in enumerate(items, 1):
            if self.is_wanted or (self.is_wanted is None and time.monotonic() - self.start > QUIET_SECONDS):
                self.show(f"swz.compare: {verb} {done} of {self.total} forms")
            yield item

    def show(self, text: str) -> None:
        if text or self.width:
            print("\r" + text.ljust(self.width), end="" if text else "\r", file=sys.stderr, flush=True)
        self.width = len(text)


def label_items(items: Any) -> list[tuple[str | None, Any]]:
    """A mapping gives labels to its values. Text, and whatever else is no collection, is one item."""
    if isinstance(items, Mapping):
        return [(str(label), item) for label, item in items.items()]
    is_one = isinstance(items, str | bytes) or not isinstance(items, Iterable)
    return [(None, item) for item in ([items] if is_one else items)]


def shorten(text: str, kernel: Kernel, buffer: str) -> str:
    """A label for the layout `text` of a buffer: CuTe's name for it, if there is one."""
    if text.startswith("lambda"):
        # Printing it again drops the parentheses that are not needed.
        return ast.unparse(ast.parse(text)) if len(text) <= MAX_FORMULA else text[:MAX_FORMULA] + "..."
    with contextlib.suppress(_core.Error, KeyError, ValueError):
        own = kernel.buffers[buffer]
        cute = Layout(text, own.shape, own.dtype).notations.get("cute")
        if cute and cute.startswith("Swizzle<") and cute.endswith(">"):
            return "none" if cute.startswith("Swizzle<0,") else cute
    return text


def label_layout(label: str | None, layout: Any, kernel: Kernel, buffer: str) -> tuple[str, str]:
    text = write_layout(layout, buffer, kernel._recipe, kernel._name)
    if label is None and isinstance(layout, str):
        label = layout
    elif label is None and getattr(layout, "__name__", "<lambda>") != "<lambda>":
        label = layout.__name__
    return shorten(text, kernel, buffer) if label is None else label, text


def list_requests(kernels: Mapping[str, Kernel], layouts: Mapping[str, Any]) -> list[Request]:
    """Each kernel under each combination of layouts for the buffers that it has."""
    choices = {buffer: label_items(items) for buffer, items in layouts.items()}
    known = [name for kernel in kernels.values() for name in kernel.buffers] if choices else []
    for buffer, items in choices.items():
        if buffer not in known:
            names = f"the names are {', '.join(dict.fromkeys(known))}" if known else "there is none"
            raise _core.Error(f"no shared buffer is called {buffer!r}; {names}")
        if not items:
            raise ValueError(f"the list of layouts for {buffer!r} is empty")
    requests = []
    for label, kernel in kernels.items():
        own = {
            buffer: [label_layout(*item, kernel, buffer) for item in items]
            for buffer, items in choices.items()
            if buffer in kernel.buffers
        }
        shown = label if len(kernels) > 1 or not own else ""
        requests += [
            Request(kernel, shown, dict(zip(own, one, strict=True))) for one in itertools.product(*own.values())
        ]
    return requests


def count_wavefronts(kernel: Kernel, launch: Launch, arguments: Arguments) -> KernelReport:
    # Integer arguments can decide addresses, and the iterations of loops. The report takes them as signed numbers.
    numbers = {
        index: bits - (bits >> 63 << 64)
        for index, (parameter, bits) in enumerate(zip(kernel._parameters, arguments.values, strict=False))
        if isinstance(bits, int) and "i" in parameter["type"]
    }
    # The report refuses them for a gpu.launch, which has no parameters yet. It then samples their values.
    with contextlib.suppress(_core.Error):
        return conflicts(kernel, block=launch.block, grid=launch.grid, args=numbers).kernels[0]
    return conflicts(kernel, block=launch.block, grid=launch.grid).kernels[0]


def count(request: Request, sizes: Mapping[str, Any], arguments: Arguments, padding: int | None) -> Trial:
    """Compiles one form, and finds all that needs no run."""
    texts = {buffer: text for buffer, (_, text) in request.layouts.items()}
    try:
        kernel = request.base.with_layouts(texts, max_padding_bytes=padding) if texts else request.base
    except _core.Error as error:
        given = ", ".join(f"{buffer}: {label}" for buffer, (label, _) in request.layouts.items())
        raise _core.Error(f"{error}\nnote: in the form with {given}") from None
    labels = {
        buffer: f"auto ({shorten(kernel.buffers[buffer].layout, kernel, buffer)})" if label == "auto" else label
        for buffer, (label, _) in request.layouts.items()
    }
    parts = [f"{buffer}: {label}" if len(labels) > 1 else label for buffer, label in labels.items()]
    info, launch = kernel._info, kernel._read_launch(**sizes)
    report = count_wavefronts(kernel, launch, arguments)
    dynamic = info["dynamicSharedBytes"] if launch.dynamic_shared_bytes is None else launch.dynamic_shared_bytes
    if dynamic is None:
        raise ValueError("the IR does not give the size of dynamic shared memory; pass dynamic_shared_bytes=")
    size = _core.measure_code(kernel._code.binary, kernel.name, kernel._arch, _programs.find_toolkit())
    form = Form(
        name=", ".join(filter(None, [request.label, *parts])),
        kernel=kernel,
        layouts=labels,
        wavefronts=report.wavefronts,
        ideal=report.ideal,
        certainty=report.certainty,
        buffers={buffer.name: buffer.wavefronts for buffer in report.buffers},
        shared_bytes=info["staticSharedBytes"] + dynamic,
        threads=math.prod(report.block),
        registers=size and size[0],
        instructions=size and size[1],
    )
    return Trial(form, launch, arguments)


class Runner:
    """Runs each form, and compares its results with those of the first that could run."""

    def __init__(self, trials: Sequence[Trial], device: int, blocks: int, tolerance: tuple[float, float]) -> None:
        self.device, self.blocks, self.tolerance = device, blocks, tolerance
        self.outputs = find_outputs(*(trial.form.kernel._info["arguments"] for trial in trials))
        self.reference: tuple[str, _core.Outcome, Callable[[], _core.Outcome]] | None = None
        self.notes: list[str] = []

    def run(self, trial: Trial) -> Form:
        form, kernel = trial.form, trial.form.kernel
        try:
            program = _programs.load(kernel._recipe, kernel.name, self.device)
        except _core.Error as error:
            if self.device != CPU:
                raise
            return dataclasses.replace(form, note=f"not run: {error}")
        if self.device != CPU:
            form = dataclasses.replace(form, registers=program.loaded.count_registers())
        values = trial.arguments.describe(program.parameters, self.outputs)

        def run_once() -> _core.Outcome:
            return _core.run_once(program.loaded, trial.launch, values, self.blocks, self.device != CPU)

        try:
            outcome = run_once()
        except _core.Error as error:
            # After a fault, a GPU runs nothing more.
            if self.reference is None or self.device != CPU:
                raise _core.Error(f"{form.name}: {error}") from None
            return dataclasses.replace(form, agrees=False, note=str(error))
        if self.reference is None:
            if not outcome.compare(outcome, 0, 0)[0]:
                warnings.warn(
                    f"{form.name} changes no element of these arguments, so the check says little", stacklevel=3
                )
            self.reference = form.name, outcome, run_once
            if outcome.sampled_blocks:
                self.notes.append(f"The results of {outcome.sampled_blocks} blocks were compared.")
        name, expected, run_again = self.reference
        if difference := outcome.compare(expected, *self.tolerance)[1]:
            note = f"differs from {name}: {difference}"
            if run_again().compare(expected, *self.tolerance)[1]:
                note += f"; but the results of {name} change from run to run, and may need rtol="
            return dataclasses.replace(form, agrees=False, note=note)
        return dataclasses.replace(form, agrees=True, milliseconds=None if self.device == CPU else outcome.milliseconds)


def add_occupancy(form: Form) -> Form:
    blocks, share = _core.find_occupancy(form.kernel._arch, form.threads, form.shared_bytes, form.registers)
    return dataclasses.replace(form, blocks=blocks, occupancy=share)


def compare(
    kernels: Any,
    arguments: Sequence[Any] = (),
    *,
    layouts: Mapping[str, Any] | None = None,
    max_padding_bytes: int | None = None,
    grid: Sizes | None = None,
    block: Sizes | None = None,
    cluster: Sizes | None = None,
    dynamic_shared_bytes: int | None = None,
    device: str | None = None,
    rtol: float = 0,
    atol: float = 0,
    progress: bool | None = None,
) -> Comparison:
    """Counts, checks and times several forms of a kernel. Each runs on its own copy of the arguments.

    The first form is the reference. One whose results differ gets a warning, and no time.

    Args:
        kernels: A kernel from `swz.kernel`, `swz.compile` or `swz.gen`, a list of them, or a dict with labels as keys.
        arguments: As for a launch. Without any, a compiled kernel of static shapes gets random ones.
        layouts: For each name of a shared buffer, a list of layouts or a dict with labels as keys. Each combination is
            a form. A layout is text in any notation, "auto", a `Layout`, or a function of the indices.
        max_padding_bytes: The bytes by which "auto" may grow a buffer.
        grid: As for a launch, like `block`, `cluster` and `dynamic_shared_bytes`.
        device: "cpu" or "cuda". The default is the arrays' GPU, the first GPU for arrays on the host, or else the CPU.
        rtol: With `atol`, how far floats may differ, as for `numpy.allclose`. By default, no bit may.
        progress: Whether to show it on standard error. By default, a sweep does so after two seconds.

    Raises:
        Error: If a form does not compile, or the first one fails as it runs.
    """
    from concurrent.futures import ThreadPoolExecutor

    if not isinstance(arguments, tuple | list):
        raise TypeError(f"the arguments must be a tuple, not {type(arguments).__name__}")
    if not (rtol >= 0 and atol >= 0):
        raise ValueError("rtol and atol must not be negative")
    sizes = {"grid": grid, "block": block, "cluster": cluster, "dynamic_shared_bytes": dynamic_shared_bytes}
    is_on_gpu = check_device(device) == "cuda" or (device != "cpu" and has_gpu())
    bases: dict[str, Kernel] = {}
    for label, given in label_items(kernels):
        if hasattr(given, "specialize"):
            given = given.specialize(*arguments, grid=grid, block=block)
        kernel = given if isinstance(given, Kernel) else compile(given, block=block, grid=grid)
        kernel = kernel[kernel.name]._with_sizes(block, grid)
        label = kernel.name if label is None else label
        bases[f"{label} #{len(bases) + 1}" if label in bases else label] = kernel
    if not bases:
        raise ValueError("there is no kernel to compare")
    if len({len(kernel._parameters) for kernel in bases.values()}) > 1:
        raise TypeError("the kernels take different numbers of arguments")
    # The arrays are read on this thread, whose streams are the current ones.
    checked = {id(base): read_arguments(base.name, base._info["arguments"], arguments) for base in bases.values()}
    requests = list_requests(bases, check_layouts(layouts))

    meter = Progress(len(requests), progress)
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        counted = pool.map(lambda one: count(one, sizes, checked[id(one.base)], max_padding_bytes), requests)
        trials = list(meter.follow("compiled", counted))
        ordinal = trials[0].arguments.find_gpu() if is_on_gpu else CPU
        blocks = SAMPLED_BLOCKS if not is_on_gpu and len(bases) == 1 else 0
        runner = Runner(trials, ordinal, blocks, (rtol, atol))
        forms = list(map(add_occupancy, meter.follow("ran", map(runner.run, trials))))
    finally:
        pool.shutdown(cancel_futures=True)
        meter.show("")
    for form in forms:
        if form.agrees is False:
            warnings.warn(f"{form.name} is wrong: {form.note}", RuntimeWarning, stacklevel=2)
    return Comparison(forms, _programs.open_gpu(ordinal).name if is_on_gpu else None, runner.notes)
