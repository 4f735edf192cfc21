"""The package's modules import in one direction."""

import ast
import graphlib
from pathlib import Path

import pytest
import swz

PACKAGE = Path(swz.__file__).parent
SOURCES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): path.read_text()
    for path in PACKAGE.rglob("*")
    if path.suffix in (".py", ".pyi")
}


def list_imports(source, modules):
    """Those of `modules` that `source` imports, inside functions too. Any other name of the package is `__init__`'s."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            paths = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            prefix = ".".join(filter(None, ["swz" if node.level else None, node.module]))
            paths = [f"{prefix}.{alias.name}" for alias in node.names]
        else:
            continue
        for package, *rest in (path.split(".") for path in paths):
            if package == "swz":
                yield next((name for name in (".".join(rest[:2]), *rest[:1]) if name in modules), "__init__")


def sort_modules(sources):
    """Each module after those that it imports. A cycle raises an error that names its modules."""
    graph = {name: set(list_imports(source, sources)) for name, source in sources.items()}
    return list(graphlib.TopologicalSorter(graph).static_order())


def test_imports_have_no_cycle():
    order = sort_modules(SOURCES)
    assert order.index("_libraries") < order.index("_torch") < order.index("_kernel") < order.index("__init__")


@pytest.mark.parametrize(
    "statement",
    ["import swz.b", "from swz import b", "from swz.b import x", "from . import b", "from .b import x", "import swz"],
)
def test_a_cycle_through_a_function_is_found(statement):
    sources = {"__init__": "import swz.b", "a": f"def f(): {statement}", "b": "import swz.a"}
    with pytest.raises(graphlib.CycleError):
        sort_modules(sources)
