"""The notebook runs, on the GPU if there is one. Its cells assert what they show."""

import json
import os
import sys

from swz_tools import ROOT, call


def test_notebook(tmp_path, monkeypatch):
    monkeypatch.setenv("SWZ_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    stored = ROOT / "examples/transposes.ipynb"
    call(sys.executable, ROOT / "scripts/notebook.py", stored, "-o", fresh := tmp_path / "fresh.ipynb")

    def list_formats(path):
        cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
        return [[sorted(output.get("data", ())) for output in cell.get("outputs", ())] for cell in cells]

    assert list_formats(stored) == list_formats(fresh), "run scripts/notebook.py on a GPU, and keep its output"
