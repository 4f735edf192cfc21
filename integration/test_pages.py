"""The pages of `swz conflicts --html` and `swz layout --html`, in headless Chromium."""

import html
import json
import re
import shutil

import pytest
from swz_tools import ROOT, call, swz

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not BROWSER, reason="needs Chromium")

HOSTILE = "</script><!-- <script>document.title = 'ran'</script> <img src=x> &amp; \\u003c"
SOURCE = f"""__global__ void column() {{
  // {HOSTILE}
  tile[0][lane] = 1;
  tile[lane][0] = 1; // {HOSTILE}
}}
"""
PTX = """.version 8.0
.target sm_90
.address_size 64
.shared .align 4 .b8 tile[4096];
.visible .entry empty() .reqntid 32 { ret; }
.visible .entry column() .reqntid 32 {
  .reg .b32 %a, %t, %b;
  mov.u32 %t, %tid.x;
  mov.u32 %b, tile;
  .loc 1 3 3
  mad.lo.u32 %a, %t, 4, %b;
  st.volatile.shared.u32 [%a], %t;
  .loc 1 4 3
  mad.lo.u32 %a, %t, 128, %b;
  st.volatile.shared.u32 [%a], %t;
  ret;
}
.file 1 "FILE"
"""


def use(page, script, folder):
    """Opens `page`, runs `script` in it, and returns each value that the script passed to `see`."""
    (path := folder / "page.html").write_text(f"""{page}<script>
        const seen = [], see = value => seen.push(value);
        const all = selector => [...document.querySelectorAll(selector)];
        const texts = selector => all(selector).map(element => element.textContent);
        const click = text => all("button").find(button => button.textContent.includes(text)).click();
        try {{ {script} }} catch (error) {{ see(String(error)); }}
        document.body.replaceChildren(html("pre", {{}}, JSON.stringify(seen)));
    </script>""")
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    shown = call(BROWSER, *flags, f"--user-data-dir={folder}/profile", path.as_uri())
    return json.loads(html.unescape(re.search("<pre>(.*)</pre>", shown)[1]))


def test_the_report(tmp_path):
    (source := tmp_path / "<b>k.cu").write_text(SOURCE)
    page = swz("conflicts", "-", "--html=-", stdin=PTX.replace("FILE", str(source)))
    script = """
        see([document.title, all("img, script").length, texts("h1"), texts(".file h2 code")]);
        see([texts(".line .code"), texts(".line .meter")]);
        const getColumns = drawing => new Set([...drawing.querySelectorAll(".lanes rect")].map(cell => cell.x.baseVal.value));
        see([texts(".cost"), all(".banks").map(drawing => getColumns(drawing).size)]);
        click("tile[0][lane]");
        see(texts(".cost")[0]);
        click("empty");
        see([texts("h1"), all(".line").length]);
    """
    assert use(page, script, tmp_path) == [
        ["Bank conflicts in 2 kernels", 3, ["column"], [f"{source.name}{source.parent}/"]],
        [SOURCE.splitlines(), ["0", "+31"]],
        [["32 wavefronts, ideal 1: 32-way conflict", "1 wavefront: no conflict"], [1, 32]],
        "1 wavefront: no conflict",
        [["empty"], 0],
    ]


def test_a_layout(tmp_path):
    page = swz("layout", "tma:128B", "--shape=32x64", "--type=f16", "--html=-")
    measured = "".join((ROOT / f"test/Inputs/{name}.jsonl").read_text() for name in ("wavefronts", "partial_loads"))
    script = f"""
        const set = (id, value) => {{
          const field = document.getElementById(id);
          field.value = value;
          field.dispatchEvent(new Event(field.tagName === "SELECT" ? "change" : "input"));
        }};
        see(texts(".cost"));
        click("mma accumulator");
        see(texts(".cost"));
        set("row", "(lane >> 1) % 2 * 8");
        set("column", "0");
        see(texts(".cost"));
        for (const column of ["1", "lane +", "document"]) {{
          set("column", column);
          see([texts("#status")[0], texts(".cost")]);
        }}
        see([{",".join(measured.splitlines())}].map(request => serve(data.model, request).flat().length));
    """
    *shown, drawn = use(page, script, tmp_path)
    assert shown == [
        ["4 wavefronts: no conflict", "32 wavefronts, ideal 4: 8-way conflict"],
        ["1 wavefront: no conflict", "8 wavefronts, ideal 1: 8-way conflict"],
        ["2 wavefronts, ideal 1: 2-way conflict"] * 2,
        ["Lane 0 is misaligned: byte 2 is not a multiple of 4.", []],
        ['In "lane +": expected a number or lane at the end.', []],
        ['In "document": expected a number or lane, not "document".', []],
    ]
    # The page has its own copy of the bank model.
    costs = swz("conflicts", "--trace=-", "--json", stdin=measured).splitlines()
    assert drawn == [json.loads(cost)["wavefronts"] for cost in costs]
