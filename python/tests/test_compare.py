"""Layouts by name, and swz.compare."""

import base64
import random
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
import swz
from sources import TRANSPOSE

DATA = np.arange(1024, dtype="f4").reshape(32, 32)
XOR = "#swz.shared<{vec = 1, perPhase = 1, maxPhase = 32, order = [1, 0]}>"
SHIFTS = random.Random(0).sample(range(32), 32)


def compare(*kernels, **keywords):
    return swz.compare(kernels or TRANSPOSE, (DATA, DATA.T.copy()), device="cpu", **keywords)


def test_the_classic_experiment(library):
    x, y = library.put(DATA), library.put(np.zeros_like(DATA))
    table = swz.compare(TRANSPOSE, (x, y), layouts={"tile": ["none", "strided<[33, 1]>", "auto"]})
    assert [(form.wavefronts, form.shared_bytes, form.agrees) for form in table] == [
        (1056, 4096, True),
        (64, 4 * 32 * 33, True),
        (64, 4096, True),
    ]
    assert [form.buffers for form in table] == [{"tile": 1056}, {"tile": 64}, {"tile": 64}]
    assert [form.name for form in table[:2]] == ["none", "strided<[33, 1]>"] and table[2].name.startswith("auto (")
    assert all((form.milliseconds is None) == (table.gpu is None) for form in table)
    assert not library.get(y).any()
    record = table.to_records()[1]
    assert (record["layout.tile"], record["wavefronts.tile"], record["ideal"]) == ("strided<[33, 1]>", 64, 64)


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (lambda i, j: (i, j), "none"),
        (lambda i, j: (i, j ^ i), XOR),
        (lambda i, j: np.int32(33) * i + j, "#swz.padded<[32:+1]>"),
        (lambda i, j: 35 * j + i + j // 8, "#swz.padded<[32:+3, 256:+1], #swz.shared<"),
    ],
)
def test_a_function_becomes_an_encoding(function, text):
    layout = swz.Layout(function, (32, 32))
    wanted = [
        np.ravel_multi_index(at, (32, 32)) if isinstance(at := function(*own), tuple) else at
        for own in np.ndindex(32, 32)
    ]
    assert layout.offsets.ravel().tolist() == wanted
    assert swz.compile(TRANSPOSE, layouts={"tile": function}).buffers["tile"].layout.startswith(text)


def test_layouts_need_the_names_of_buffers():
    with pytest.raises(TypeError, match="keys are the names of buffers, not a list"):
        compare(layouts=["none"])
    assert compare(layouts={"tile": swz.Layout("none", (32, 32))})[0].name == "none"
    assert swz.Layout("none", 64) == swz.Layout("none", (64,))


def test_functions_that_no_encoding_expresses():
    functions = [
        lambda i, j: (i, (j - i) % 32),
        lambda i, j: (i, (j + SHIFTS[i]) % 32),
        lambda i, j: i * 32 + (j if i < 5 else (3 * j + i) % 32),
        lambda i, j: 3 * (i * 32 + j) + 7 + i % 3 // 2,
    ]
    table = compare(layouts={"tile": ["none", *functions]})
    for function, form in zip(functions, table[1:], strict=True):
        offsets = np.array(
            [at if isinstance(at := function(*own), int) else 32 * at[0] + at[1] for own in np.ndindex(32, 32)]
        )
        banks = offsets.reshape(32, 32) % 32
        assert form.wavefronts == sum(np.bincount(line).max() for line in [*banks, *banks.T])
        assert form.agrees and 0 <= form.shared_bytes - 4 * (offsets.max() + 1) < 16


@pytest.mark.parametrize(
    ("layouts", "error", "message"),
    [
        ({"tile": lambda i, j: i ^ j}, swz.Error, r"not injective: it gives the elements \[0, 1\] and \[1, 0\]"),
        ({"tile": lambda i, j: (i, j + 1)}, ValueError, r"the indices \(0, 32\)"),
        ({"tile": lambda i, j: i * 32 + j - 1}, swz.Error, "the offset -1"),
        ({"tile": lambda i, j: i * 32 + (j + int(i / 3)) % 32}, swz.Error, "cannot be traced as integer arithmetic"),
        ({"tile": swz.Layout("none", (8, 8))}, ValueError, "is for the shape"),
        ({"tile": "Swizzle<"}, swz.Error, r"<source>:3:\d+: error: cannot set the layout of 'tile'"),
        ({"tile": []}, ValueError, "is empty"),
        ({"tile": 3}, TypeError, "not int"),
        ({"tlie": "none"}, swz.Error, "the names are tile"),
    ],
)
def test_bad_layouts(layouts, error, message):
    with pytest.raises(error, match=message):
        compare(layouts=layouts)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("%tile[%x, %y]", "%tile[%y, %x]", r"element \[0, 1\] is 1 and should be 32"),
        # The caller's output has the right result already.
        ("%w, %out[%y, %x] : memref<32x32xf32>", "%w, %tile[%x, %y] : !tile", "as before the launch"),
        ("gpu.barrier", "", "race"),
    ],
)
def test_a_wrong_form_is_loud(old, new, message):
    with pytest.warns(RuntimeWarning, match=f"transpose #2 is wrong: (?s:.*){message}"):
        table = compare(TRANSPOSE, TRANSPOSE.replace(old, new))
    assert [form.agrees for form in table] == [True, False] and "WRONG" in str(table) and "WRONG" in table.to_svg()


def test_a_wrong_form_has_no_time(torch_on_gpu):
    forms = [TRANSPOSE, TRANSPOSE.replace("%tile[%x, %y]", "%tile[%y, %x]")]
    with pytest.warns(RuntimeWarning, match="is wrong"):
        right, wrong = swz.compare(forms, (torch_on_gpu.put(DATA), torch_on_gpu.put(DATA)))
    assert right.milliseconds > 0 and wrong.milliseconds is None


def test_each_form_gets_the_same_input_and_a_tolerance():
    def scale(factor):
        product = f"%f = arith.constant {factor} : f32\n %p = arith.mulf %w, %f : f32\n memref.store %p, %in"
        return TRANSPOSE.replace("memref.store %w, %out", product)

    forms = [scale("2.0"), scale("2.0"), scale("2.001")]
    with pytest.warns(RuntimeWarning, match="#3 is wrong"):
        assert [form.agrees for form in compare(*forms)] == [True, True, False]
    assert all(form.agrees for form in compare(*forms, rtol=1e-3))
    assert DATA[0, 1] == 1


def test_auto_is_for_one_buffer_and_layouts_combine():
    source = TRANSPOSE.replace("%tile: !tile)", "%tile: !tile, %other: !tile)")
    source = source.replace("gpu.barrier", "memref.store %v, %other[%x, %y] : !tile\n gpu.barrier")
    assert [own.layout[:5] for own in swz.compile(source, layouts={"tile": "auto"}).buffers.values()] == [
        "#swz.",
        "none",
    ]
    table = compare(source, layouts={"tile": {"a": "none", "b": XOR}, "other": {"c": "none", "d": XOR}})
    assert [(form.name, form.wavefronts) for form in table] == [
        ("tile: a, other: c", 2080),
        ("tile: a, other: d", 1088),
        ("tile: b, other: c", 1088),
        ("tile: b, other: d", 96),
    ]


def test_registers_and_instructions_are_those_of_the_machine_code(tmp_path):
    if not shutil.which("ptxas") or not shutil.which("nvdisasm"):
        pytest.skip("there is no ptxas, or no nvdisasm")
    (form,) = compare()
    (path := tmp_path / "k.cubin").write_bytes(form.kernel.cubin)
    listing = subprocess.check_output(["nvdisasm", path], text=True)
    code = [line for line in re.findall(r"/\*[0-9a-f]{4}\*/\s+([A-Z@].*?)\s*;", listing) if line != "NOP"]
    assert code[-1].startswith("BRA") and form.instructions == len(code) - 1
    stated = re.search(r"SHI_REGISTERS=(\d+)|EIATTR_REGCOUNT.*?index@.*?\.word\s+(0x\w+)", listing, re.DOTALL)
    assert form.registers == int(stated[1] or stated[2], 0)


def test_without_ptxas_nothing_is_guessed(python, tmp_path):
    script = f"""
        import swz
        swz._programs.find_toolkit = lambda: ""
        (form,) = table = swz.compare(swz.compile({TRANSPOSE!r}, arch="sm_75"), device="cpu")
        print(form.registers, form.instructions, form.blocks, "Registers" in str(table), "upper bound" in str(table))
    """
    nothing = {"PATH": str(tmp_path), "CUDA_HOME": "", "CUDA_PATH": "", "CUDA_ROOT": ""}
    assert python(script, **nothing) == "None None 1 False True\n"


def test_labels_stay_text_and_progress_shows(capsys):
    label = '</td><script>&"$x$'
    table = compare(layouts={"tile": {label: "none", "\x00": "none"}}, progress=True)
    assert "ran 2 of 2 forms" in capsys.readouterr().err
    page = ElementTree.fromstring(table[:1]._repr_html_())
    assert page.find(".//td").text == label
    picture = ElementTree.fromstring(base64.b64decode(page.find("img").get("src").partition(",")[2]))
    assert label in picture.itertext() and label in ElementTree.fromstring(table.to_svg()).itertext()
