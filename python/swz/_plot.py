"""Horizontal bar charts as SVG."""

import base64
import html
import re
from collections.abc import Sequence
from typing import NamedTuple

# Okabe and Ito's colours, which readers with a colour deficiency can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
# The widths are in pixels, for a monospace font of 12.
CHARACTER, MARGIN, ROW, BAR, PANEL = 7.25, 10, 22, 15, 220
MAX_LABEL = 48


class Bar(NamedTuple):
    # Stacked, in the colours of the panel's legend.
    parts: Sequence[float]
    text: str
    # A value to draw a line at.
    mark: float | None = None


class Panel(NamedTuple):
    title: str
    bars: Sequence[Bar]
    # The names of the parts, and of the marks.
    legend: Sequence[str] = ()
    mark: str = ""
    colours: Sequence[str] = COLOURS


def write_text(x: float, y: float, text: str, attributes: str = "") -> str:
    # XML cannot hold control characters.
    text = re.sub(r"[^\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]", " ", text)
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{html.escape(text)}</text>'


def write_box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.0f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def abbreviate(label: str) -> str:
    return label if len(label) <= MAX_LABEL else label[: MAX_LABEL - 1] + "\N{HORIZONTAL ELLIPSIS}"


def draw_panel(panel: Panel, left: float, top: float) -> list[str]:
    scale = PANEL / (max(max(sum(bar.parts), bar.mark or 0) for bar in panel.bars) or 1)
    parts = [write_text(left, top - 8, panel.title, ' font-weight="bold"')]
    for row, bar in enumerate(panel.bars):
        x, y = left, top + row * ROW + (ROW - BAR) // 2
        for index, value in enumerate(bar.parts):
            parts.append(write_box(x, y, value * scale, BAR, panel.colours[index % len(panel.colours)]))
            x += value * scale
        if bar.mark is not None:
            parts.append(write_box(left + bar.mark * scale - 1, y - 2, 2, BAR + 4, "black"))
        parts.append(write_text(max(x, left + (bar.mark or 0) * scale) + 5, y + 12, bar.text))
    return [*parts, write_box(left - 1, top, 1, len(panel.bars) * ROW, "#888")]


def draw_legend(panel: Panel, x: float, y: float) -> tuple[list[str], float]:
    """Also returns where it ends."""
    keys = [(name or "?", 10, panel.colours[index % len(panel.colours)]) for index, name in enumerate(panel.legend)]
    parts = []
    for name, width, colour in [*keys, (panel.mark, 2, "black")]:
        parts += [write_box(x, y - 10, width, 11, colour), write_text(x + width + 5, y, abbreviate(name))]
        x += width + (len(abbreviate(name)) + 3) * CHARACTER
    return parts, x


def draw_bars(labels: Sequence[str], alerts: Sequence[bool], panels: Sequence[Panel]) -> str:
    """A row for each label, in red where `alerts` says so, and the panels side by side. The first has the legend."""
    labels = list(map(abbreviate, labels))
    left, top = 2 * MARGIN + max(map(len, labels)) * CHARACTER, MARGIN + ROW
    parts = [
        write_text(left - MARGIN, top + row * ROW + 15, label, ' text-anchor="end"' + ' fill="#d62728"' * is_alert)
        for row, (label, is_alert) in enumerate(zip(labels, alerts, strict=True))
    ]
    height = top + (len(labels) + 1) * ROW + MARGIN
    legend, end = draw_legend(panels[0], left, height - MARGIN - 3)
    for panel in panels:
        parts += draw_panel(panel, left, top)
        left += PANEL + max(len(bar.text) for bar in panel.bars) * CHARACTER + 3 * MARGIN
    width = round(max(left - MARGIN, end))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="monospace" font-size="12">{write_box(0, 0, width, height, "white")}{"".join(parts + legend)}</svg>'
    )


def embed(svg: str, description: str) -> str:
    """An image for HTML. Notebooks drop an inline SVG from output that they do not trust."""
    data = base64.b64encode(svg.encode()).decode()
    return f'<img style="max-width:100%" alt="{html.escape(description)}" src="data:image/svg+xml;base64,{data}"/>'
