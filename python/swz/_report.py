"""Reports on bank conflicts, with the fields of `swz conflicts --json`."""

import html
import json
import linecache
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from swz import _core
from swz._kernel import Kernel, Sizes, read_sizes
from swz._programs import Options, Source, find_toolkit
from swz._sources import read_arguments, read_debug_ptx, read_kernels

COLUMNS = ("Place", "Op", "Wavefronts", "Ideal", "Certainty", "Note")


def show_count(count: int | None) -> str:
    return "?" if count is None else str(count)


@dataclass(frozen=True)
class Place:
    """A source location."""

    file: str = ""
    line: int = 0
    column: int = 0


@dataclass(frozen=True)
class Cure:
    """The suggested layout of a buffer, as an attribute, for CuTe and as C, and the wavefronts under it."""

    encoding: str
    wavefronts: int
    cute: str | None = None
    index: str | None = None
    vector_bytes: int | None = None
    extra_bytes: int | None = None


@dataclass(frozen=True)
class Padding:
    """The best padding: `extra` elements after every `row`, and the wavefronts under it."""

    row: int
    extra: int
    wavefronts: int


@dataclass(frozen=True, kw_only=True)
class Access(Place):
    """The wavefronts of one op in one block. Fields that do not apply are None."""

    op: str
    kind: str | None
    wavefronts: int | None
    ideal: int | None
    certainty: str
    inlined_at: list[Place] | None = None
    reason: str | None = None
    misaligned: bool = False
    bytes: int | None = None
    ways: int | None = None
    bank: int | None = None
    lanes: list[int] | None = None
    cure: Cure | None = None
    padding: Padding | None = None
    array: str | None = None
    element_bytes: int | None = None
    merged_into: Place | None = None
    other_sample: str | None = None
    user_location: Place | None = None
    possible_callers: list[Place] | None = None
    buffer: int | None = None
    advised: int | None = None

    def _make_row(self) -> tuple[str, ...]:
        own = self.user_location or self
        callers = self.possible_callers or [caller for caller in (self.inlined_at or [])[-1:] if caller != own]
        notes = [
            callers and "from " + " or ".join(f"{caller.file}:{caller.line}" for caller in callers),
            self.wavefronts != self.ideal and f"{self.ways}-way conflict",
            self.advised not in (None, self.wavefronts) and f"{self.advised} with the advice",
            self.merged_into and f"merged into line {self.merged_into.line}",
            self.other_sample and f"not in the total: from {self.other_sample}",
            self.reason,
        ]
        counts = (show_count(count) for count in (self.wavefronts, self.ideal))
        note = "; ".join(str(note) for note in notes if note)
        return f"{own.file}:{own.line}:{own.column}", self.op, *counts, self.certainty, note


@dataclass(frozen=True)
class BufferReport:
    """The wavefronts of all accesses to one shared buffer. The name is empty if it has none."""

    name: str
    wavefronts: int | None
    ideal: int | None
    cure: Cure | None = None
    padded: Cure | None = None
    interleaving: str | None = None
    reason: str | None = None
    advice: list[str] | None = None
    padding: Padding | None = None
    element_bytes: int | None = None
    region: list[int] | None = None

    def _make_note(self) -> str:
        layouts = (f"{each.wavefronts} wavefronts with {each.encoding}" for each in (self.cure, self.padded) if each)
        note = " ".join(self.advice or ()) or "; ".join(filter(None, [*layouts, self.interleaving, self.reason]))
        return note and f"{self.name or 'a buffer'}: {note}"


@dataclass(frozen=True, repr=False)
class KernelReport:
    """The wavefronts of one block of a kernel. `certainty` is "exact", "sampled", or "unknown", with counts of None."""

    name: str
    block: list[int]
    wavefronts: int | None
    ideal: int | None
    certainty: str
    accesses: list[Access]
    symbol: str | None = None
    sample: str | None = None
    buffers: list[BufferReport] = field(default_factory=list)
    launch: str | None = None
    reason: str | None = None
    short_name: str | None = None
    input: str | None = None
    advised: int | None = None
    unmeasured_arch: str | None = None

    def _list_advice(self) -> list[str]:
        return [note for buffer in self.buffers if (note := buffer._make_note())]

    def _make_title(self) -> str:
        block, sample = "x".join(map(str, self.block)), f", for {self.sample}" if self.sample else ""
        counts = f"{show_count(self.wavefronts)} wavefronts, ideal {show_count(self.ideal)}"
        arch = self.unmeasured_arch and f"for {self.unmeasured_arch}, though only Hopper's banks were measured"
        notes = "".join(f"; {note}" for note in (self.launch, self.reason, arch) if note)
        advised = "" if self.advised is None else f"; {self.advised} with the advice"
        return f"{self.short_name or self.name}, block {block}: {counts} ({self.certainty}{sample}{notes}){advised}"

    def __repr__(self) -> str:
        rows = [COLUMNS, *(access._make_row() for access in self.accesses)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([self._make_title(), *lines, *self._list_advice()])

    def _repr_html_(self) -> str:
        def join(tag: str, cells: Sequence[str]) -> str:
            styles = ["left", "left", "right", "right", "left", "left"]
            return "".join(
                f'<{tag} style="text-align:{style}">{html.escape(cell)}</{tag}>'
                for style, cell in zip(styles, cells, strict=True)
            )

        def make_row(access: Access) -> Sequence[str]:
            # Python has the source of a kernel that was written in it. In a notebook, its file's name says nothing.
            row, own = access._make_row(), access.user_location or access
            line = linecache.getline(own.file, own.line).strip() if own.file in linecache.cache else ""
            return (f"line {own.line}", line, *row[2:]) if line else row

        rows = "".join(f"<tr>{join('td', make_row(access))}</tr>" for access in self.accesses)
        advice = '<tr><td colspan="6" style="text-align:left">{}</td></tr>'
        rows += "".join(advice.format(html.escape(note)) for note in self._list_advice())
        rows = f"<thead><tr>{join('th', COLUMNS)}</tr></thead><tbody>{rows}</tbody>"
        # MathJax would read the dollar signs in names.
        return f'<table class="tex2jax_ignore"><caption>{html.escape(self._make_title())}</caption>{rows}</table>'


@dataclass(frozen=True, repr=False)
class Report:
    """What `conflicts` returns. It prints and displays as a table for each kernel."""

    kernels: list[KernelReport]
    _json: str = field(compare=False)
    _text: str = field(compare=False)
    _page: str = field(compare=False)

    def to_json(self) -> str:
        """What `swz conflicts --json` prints."""
        return self._json

    def to_html(self) -> str:
        """The self-contained page that `swz conflicts --html` writes."""
        return self._page

    def explain(self) -> str:
        """What `swz conflicts --all` prints: each source line, with the lanes that collide and the suggested layout."""
        return self._text

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.kernels))

    def _repr_html_(self) -> str:
        return "".join(kernel._repr_html_() for kernel in self.kernels)


PARTS: dict[str, Any] = {
    "accesses": Access,
    "buffers": BufferReport,
    "cure": Cure,
    "padded": Cure,
    "padding": Padding,
    "inlined_at": Place,
    "merged_into": Place,
    "user_location": Place,
    "possible_callers": Place,
}


def read_record(kind: Any, value: Any) -> Any:
    if isinstance(value, list):
        return [read_record(kind, item) for item in value]
    known = (own.name for own in fields(kind) if own.name in value)
    return kind(**{key: read_record(PARTS[key], value[key]) if key in PARTS else value[key] for key in known})


def conflicts(
    source: Any,
    *,
    kernel: str | None = None,
    block: Sizes | None = None,
    grid: Sizes | None = None,
    args: Mapping[int, int] | Mapping[str, int] | Mapping[int | str, int] | None = None,
    nvcc_flags: Sequence[str] = (),
) -> Report:
    """Counts the shared-memory wavefronts of each access in `source`. It needs no GPU.

    Args:
        source: The text of MLIR, PTX or CUDA C++, for which it runs nvcc; the path of any file that `swz conflicts`
            reads, or a list of paths; a `Kernel`, whose report has the lines of its own source; a compiled Triton
            kernel; or CuPy's `RawKernel` or `RawModule`.
        kernel: Counts only the kernel of this name.
        block: The threads, for kernels that do not say.
        grid: The blocks, in the same way.
        args: The values of integer parameters, by their names or their indices from 0, such as `{"n": 64, 2: 8}`. A
            field of a struct is `"params.rows"`, or `"0+8"` for the one at byte 8 of parameter 0.
        nvcc_flags: For CUDA C++, such as `["-Iinclude", "-DN=64"]`.

    Raises:
        Error: With the diagnostics, if the source cannot be read.
    """
    if hasattr(source, "specialize"):
        raise TypeError("this kernel's code depends on its arguments; pass kernel.specialize(*arguments)")
    given: Source | list[bytes]
    if isinstance(source, Kernel):
        given, own, settings = source._source, source._name or "", (source._arch, "", source._recipe.options)
        block, grid = block or source._block, grid or source._grid
    else:
        (given, own), settings = read_kernels(source), ("sm_90", find_toolkit(), Options())
    text, paths = (Source(b"", ""), given) if isinstance(given, list) else (given, [])
    arguments = read_arguments(source, args or {})
    sizes = read_sizes("block", block), read_sizes("grid", grid)
    as_json, explanation, page, notes = _core.count_conflicts(
        text, paths, nvcc_flags, settings, kernel or own, *sizes, arguments, read_debug_ptx(source, args or {})
    )
    # A kernel's own diagnostics have the remarks on its layouts.
    if notes := "".join(line for line in notes.splitlines(keepends=True) if "remark: " not in line):
        warnings.warn(notes.rstrip(), stacklevel=2)
    return Report(read_record(KernelReport, json.loads(as_json)["kernels"]), as_json, explanation, page)
