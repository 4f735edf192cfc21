#!/usr/bin/env python3
"""Runs a notebook's cells in this process, with no Jupyter. Any exception or warning fails it."""

import argparse
import ast
import contextlib
import io
import json
import linecache
import warnings
from pathlib import Path
from typing import Any

FORMATS = {"text/html": "_repr_html_", "image/svg+xml": "_repr_svg_"}


def run_cell(source: str, number: int, scope: dict[str, Any]) -> list[dict[str, Any]]:
    """The cell's outputs: what it prints, and the value of an expression at its end."""
    name = f"In[{number}]"
    # As in IPython, this lets a function's source be found.
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    tree = ast.parse(source, name)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(compile(tree, name, "exec"), scope)
        value = eval(compile(ast.Expression(last.value), name, "eval"), scope) if isinstance(last, ast.Expr) else None
    outputs: list[dict[str, Any]] = []
    if text := printed.getvalue():
        outputs.append({"name": "stdout", "output_type": "stream", "text": text.splitlines(keepends=True)})
    if value is not None:
        data = {kind: getattr(value, method)() for kind, method in FORMATS.items() if hasattr(value, method)}
        lines = {kind: text.splitlines(keepends=True) for kind, text in (data | {"text/plain": repr(value)}).items()}
        outputs.append({"data": lines, "execution_count": number, "metadata": {}, "output_type": "execute_result"})
    return outputs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebook", type=Path)
    parser.add_argument("-o", dest="output", type=Path, help="where to save the notebook with its new outputs")
    arguments = parser.parse_args()
    notebook = json.loads(arguments.notebook.read_text(encoding="utf-8"))
    scope: dict[str, Any] = {"__name__": "__main__"}
    warnings.simplefilter("error")
    for number, cell in enumerate((cell for cell in notebook["cells"] if cell["cell_type"] == "code"), 1):
        cell["execution_count"], cell["outputs"] = number, run_cell("".join(cell["source"]), number, scope)
    if arguments.output:
        arguments.output.write_text(json.dumps(notebook, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
