"""The manual's commands print what it shows, its MLIR is valid, and its generated pages are current."""

import doctest
import json
import os
import re
import subprocess
import sys

import pytest
from swz_tools import BIN, ROOT, llvm_tool, swz

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
pytestmark = pytest.mark.skipif(not (BIN / "swz-opt").exists(), reason="this host has only the wheel")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name)
def test_commands(page, tmp_path, request):
    """A command may print more than is shown: `...` stands for any text."""
    if ".cu " in "".join(blocks(page, "console")):
        request.getfixturevalue("nvcc")
    for name in ("examples", "benchmarks", "build"):
        (tmp_path / name).symlink_to(BIN.parent if name == "build" else ROOT / name)
    path = [str(BIN), os.path.dirname(sys.executable), str(llvm_tool("mlir-opt").parent), os.environ["PATH"]]
    for step in re.split(r"^\$ ", "".join(blocks(page, "console")).replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=tmp_path,
            env={**os.environ, "PATH": os.pathsep.join(path)},
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert bool(done.returncode) == ("error:" in shown), f"{command}\n{done.stdout}"
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
        assert re.search(pattern, " ".join(done.stdout.split())), f"{command}\n{done.stdout}"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "mlir")], ids=lambda page: page.name)
def test_mlir(swz_opt, page):
    for block in blocks(page, "mlir"):
        bufferize = ["--one-shot-bufferize"] * ("tensor<" in block)
        assert "#swz." not in swz_opt(block, *bufferize, "--swz-expand-copies", "--swz-lower")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda page: page.name)
def test_python(page, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("SWZ_CACHE_DIR", str(tmp_path))
    example = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, None, 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert results.attempted and not results.failed


def test_links():
    for page in PAGES:
        prose = re.sub(r"(`+).*?\1", "", page.read_text(), flags=re.DOTALL)
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
            path = page.parent / (target or page.name)
            assert path.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page.name}: {target}#{anchor}"


@pytest.mark.parametrize(
    "name",
    [
        "include/swz/docs/dialect.md",
        "include/swz/docs/passes.md",
        "lib/Target/docs/target-passes.md",
        "lib/AutoLayout/docs/transform-ops.md",
    ],
)
def test_reference_is_current(name):
    generated = BIN.parent / name
    assert (ROOT / "docs" / generated.name).read_text() == generated.read_text(), f"copy {generated} into docs"


def test_picture_is_current():
    column = json.dumps({"op": "load", "bytes": 16, "offsets": list(range(0, 1024, 128))})
    flags = ["--shape=8x32", "--type=f32", f"--access={column}", "--svg=-"]
    assert (ROOT / "docs/layout.svg").read_text() == swz("layout", "chunk:16", *flags)
