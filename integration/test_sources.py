"""Mistakes in the sources that neither the compiler nor the linker reports."""

import re
from collections import Counter

from swz_tools import ROOT


def list_types(text):
    """The classes that a file defines directly in its namespace."""
    shared = re.sub(r"^namespace \{.*?^\} // namespace$", "", text, flags=re.DOTALL | re.MULTILINE)
    space = re.search(r"^namespace (\S+) \{", shared, re.MULTILINE)
    names = re.findall(r"^(?:struct|class) (\w+)(?: final)?\s+[:{]", shared, re.MULTILINE)
    return {f"{space and space[1]}::{name}" for name in names}


def test_no_two_types_have_one_name():
    """The linker keeps one copy of each template's instance, so a vector of one type would run the other's code."""
    files = [
        path
        for folder in ("include", "lib", "tools", "python")
        for end in ("h", "cpp")
        for path in ROOT.glob(f"{folder}/**/*.{end}")
    ]
    counts = Counter(name for path in files for name in list_types(path.read_text()))
    assert counts["mlir::swz::Layout"] == 1
    assert [name for name, count in counts.items() if count > 1] == []
