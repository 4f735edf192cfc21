"""What `swz.compare` returns, as a table, a plot and records."""

import dataclasses
import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, overload

from swz._kernel import Kernel
from swz._plot import Bar, Panel, draw_bars, embed


@dataclass(frozen=True, kw_only=True)
class Form:
    """One row of a comparison. What could not be found is None."""

    name: str
    kernel: Kernel = field(compare=False)
    # The label of each layout that was given, by its buffer's name.
    layouts: dict[str, str]
    # For one block, as in the report. `buffers` has each buffer's share of `wavefronts`.
    wavefronts: int | None
    ideal: int | None
    certainty: str
    buffers: dict[str, int | None]
    # For one block.
    shared_bytes: int
    threads: int
    # For one thread, by the driver or by ptxas.
    registers: int | None
    # SASS, by ptxas.
    instructions: int | None
    # The blocks that fit on a multiprocessor, and their share of its warps.
    blocks: int = 0
    occupancy: float = 0
    milliseconds: float | None = None
    # Whether the results are those of the first form. `note` says why not, or why the form was not run.
    agrees: bool | None = None
    note: str = ""


def show_number(number: float | None, specification: str = "") -> str:
    return "-" if number is None else format(number, specification)


class Comparison(Sequence[Form]):
    """A sequence of `Form`s. It prints as a table, and a notebook shows a plot too."""

    def __init__(self, forms: Sequence[Form], gpu: str | None, notes: Sequence[str] = ()) -> None:
        self._forms, self._notes = list(forms), list(notes)
        # The GPU's name, or None if the forms ran on the CPU device.
        self.gpu = gpu

    def __len__(self) -> int:
        return len(self._forms)

    @overload
    def __getitem__(self, index: int) -> Form: ...
    @overload
    def __getitem__(self, index: slice) -> "Comparison": ...
    def __getitem__(self, index: int | slice) -> "Form | Comparison":
        if isinstance(index, slice):
            return Comparison(self._forms[index], self.gpu, self._notes)
        return self._forms[index]

    def to_records(self) -> list[dict[str, Any]]:
        """A flat dict for each form, as `pandas.DataFrame` takes. A buffer has "layout.NAME" and "wavefronts.NAME"."""
        nested = ("kernel", "layouts", "buffers")
        return [
            {own.name: getattr(form, own.name) for own in dataclasses.fields(form) if own.name not in nested}
            | {f"layout.{buffer}": label for buffer, label in form.layouts.items()}
            | {f"wavefronts.{buffer}": count for buffer, count in form.buffers.items()}
            for form in self
        ]

    def _list_buffers(self) -> list[str]:
        """The buffers to show one by one. There are none unless some form has several."""
        if all(len(form.buffers) < 2 for form in self):
            return []
        return list(dict.fromkeys(buffer for form in self for buffer in form.buffers))

    def _make_columns(self) -> list[tuple[str, list[str]]]:
        """Each heading with its cells. A column that no form has a value for is left out."""
        buffers = self._list_buffers()
        first = next((form.milliseconds for form in self if form.milliseconds), None)

        def make_row(form: Form) -> list[tuple[str, str]]:
            time = form.milliseconds
            count = "?" if form.wavefronts is None else f"{'~' * (form.certainty != 'exact')}{form.wavefronts}"
            return [
                ("Form", form.name),
                ("Wavefronts", count),
                *((f"in {name or '?'}", show_number(form.buffers.get(name))) for name in buffers),
                ("Ideal", show_number(form.ideal)),
                ("Shared bytes", str(form.shared_bytes)),
                ("Registers", show_number(form.registers)),
                ("Instructions", show_number(form.instructions)),
                ("Occupancy", f"{form.occupancy:.0%}"),
                ("Time, us", show_number(time and 1000 * time, ".1f")),
                ("Speed-up", show_number(first / time if first and time else None, ".2f")),
                ("Results", {True: "agree", False: "WRONG", None: "not run"}[form.agrees]),
            ]

        columns = [(cells[0][0], [cell for _, cell in cells]) for cells in zip(*map(make_row, self), strict=True)]
        return [(heading, cells) for heading, cells in columns if heading == "Form" or set(cells) != {"-"}]

    def _list_notes(self) -> list[str]:
        where = f"Timed on {self.gpu}." if self.gpu else "Run on the CPU device, which gives no times."
        general = ["Wavefronts are for one block.", where, *self._notes]
        if any(form.certainty == "sampled" for form in self):
            general.append("A count with ~ is an estimate.")
        if any(form.registers is None for form in self):
            general.append("There is no ptxas to count registers, so the occupancy is an upper bound.")
        return [" ".join(general), *(f"{form.name}: {form.note}" for form in self if form.note)]

    def __repr__(self) -> str:
        columns = [
            [(str.rjust if index else str.ljust)(cell, max(map(len, [heading, *cells]))) for cell in (heading, *cells)]
            for index, (heading, cells) in enumerate(self._make_columns())
        ]
        return "\n".join([*map("  ".join, zip(*columns, strict=True)), *self._list_notes()])

    def to_svg(self) -> str:
        """Bars for each form's wavefronts, split by buffer, and for its time."""
        buffers = self._list_buffers()

        def count_bar(form: Form) -> Bar:
            parts = [form.buffers.get(name) or 0 for name in buffers] or [form.wavefronts or 0]
            return Bar(parts, "unknown" if form.wavefronts is None else str(form.wavefronts), form.ideal or None)

        def time_bar(form: Form) -> Bar:
            return Bar([form.milliseconds or 0], show_number(form.milliseconds and 1000 * form.milliseconds, ".1f"))

        panels = [Panel("Wavefronts for one block", list(map(count_bar, self)), buffers, "ideal")]
        if any(form.milliseconds for form in self):
            panels.append(Panel("Time, \N{MICRO SIGN}s", list(map(time_bar, self)), colours=["#777"]))
        labels = [f"WRONG: {form.name}" if form.agrees is False else form.name for form in self]
        return draw_bars(labels, [form.agrees is False for form in self], panels)

    def _repr_html_(self) -> str:
        def join(tag: str, cells: Sequence[str], style: str = "") -> str:
            sides = ["left", *["right"] * len(cells)]
            return "".join(
                f'<{tag} style="padding:0.4em 0.6em;text-align:{side}{style}">{html.escape(cell)}</{tag}>'
                for side, cell in zip(sides, cells, strict=False)
            )

        if not self:
            return ""
        headings, columns = zip(*self._make_columns(), strict=True)
        head = join("th", [heading.replace(", us", ", \N{MICRO SIGN}s") for heading in headings])
        body = "".join(
            f"<tr>{join('td', cells, ';color:#d62728;font-weight:bold' * (form.agrees is False))}</tr>"
            for form, cells in zip(self, zip(*columns, strict=True), strict=True)
        )
        notes = "<br/>".join(map(html.escape, self._list_notes()))
        # MathJax would read the dollar signs in names.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
            f'<p style="font-size:smaller">{notes}</p>{embed(self.to_svg(), "The table as a bar chart")}</div>'
        )
