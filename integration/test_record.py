"""swz record, with a stand-in for the driver, and with the real one where there is a GPU."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from swz_tools import BIN, ToolError, call, gpu_problem, swz

PROGRAMS = Path(__file__).parent / "recorded"
PTX = PROGRAMS / "strided.ptx"


@pytest.fixture(scope="module")
def fake_driver(tmp_path_factory):
    headers = Path(shutil.which("nvcc") or ".").parent / "../include"
    if not (headers / "cupti.h").exists():
        pytest.skip("CUPTI's headers are not installed")
    library = tmp_path_factory.mktemp("driver") / "libcuda.so.1"
    call("cc", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-I", headers, PROGRAMS / "fake_driver.c", "-o", library)
    return library


@pytest.fixture(params=["fake", "real"])
def driver(request, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    if request.param == "fake":
        library = request.getfixturevalue("fake_driver")
        monkeypatch.setenv("LD_LIBRARY_PATH", str(library.parent), prepend=":")
        monkeypatch.setenv("SWZ_CUPTI", str(library))
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    elif problem := gpu_problem():
        pytest.skip(problem)
    return request.param


def record(image, *strides, flags=()):
    swz("record", *flags, "--", sys.executable, PROGRAMS / "launch.py", image, *map(str, strides))
    return json.loads(Path("launches.json").read_text())


def report(path="launches.json", *flags):
    return json.loads(swz("conflicts", path, "--json", *flags))["kernels"]


def totals(*arguments):
    return [(kernel["wavefronts"], kernel["certainty"]) for kernel in report(*arguments)]


def test_each_distinct_launch_is_saved_and_each_distinct_count_reported(driver):
    recording = record(PTX, 32, 1, 32, 32, 3)
    assert [launch["parameters"][1] for launch in recording["launches"]] == ["20000000", "01000000", "03000000"]
    launch = recording["launches"][0]
    assert (launch["grid"], launch["block"], launch["dynamic_shared_bytes"]) == ([3, 1, 1], [64, 1, 1], 16)
    assert "idle" not in recording["modules"][0]
    assert totals() == [(64, "exact"), (2, "exact")]
    assert "arguments 1=1), and 1 more" in report()[1]["launch"]
    assert totals("launches.json", "--arg=stride=2") == [(4, "exact")]


def test_the_report_says_that_launches_were_left_out(driver):
    assert len(record(PTX, *range(1, 12))["launches"]) == 8
    assert "more than the recording keeps" in report()[0]["launch"]


def test_a_crash_saves_nothing_unless_asked(driver):
    Path("launches.json").write_text("earlier")
    with pytest.raises(ToolError, match="ended by signal 6"):
        record(PTX, 32, "crash")
    assert [path.read_text() for path in Path().glob("launches*")] == ["earlier"]
    assert len(record(PTX, 32, "crash", flags=["--allow-failure"])["launches"]) == 1


def test_ptx_is_found_for_a_cubin(driver, nvcc, monkeypatch):
    cubin = Path("cache/key/strided.cubin")
    cubin.parent.mkdir(parents=True)
    arch = "-arch=sm_75" if driver == "fake" else "-arch=native"
    call("nvcc", "-cubin", arch, PTX, "-o", cubin)
    with pytest.raises(ToolError, match="no PTX for strided"):
        record(cubin, 32)
    monkeypatch.setenv("TRITON_CACHE_DIR", "cache")
    shutil.copy(PTX, cubin.parent)
    record(cubin, 32)
    assert totals()[0][0] == 64
    call("nvcc", "-cubin", arch, "-lineinfo", PTX, "-o", "lines.cubin")
    record("lines.cubin", 16)
    assert totals()[0][0] == 32


@pytest.mark.parametrize(
    ("variable", "message"), [("CUDA_VISIBLE_DEVICES", "needs a GPU"), ("SWZ_CUPTI", "CUPTI was not found")]
)
def test_what_is_missing_is_named(driver, monkeypatch, variable, message):
    monkeypatch.setenv(variable, "none")
    with pytest.raises(ToolError, match=message):
        record(PTX, 1)
    assert not Path("launches.json").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["true"], "name a program after --"),
        (["--", "./none"], "no such program"),
        (["-o", "none/k.json", "--", "true"], "cannot write"),
        (["--", "true"], "launched no kernel"),
    ],
)
def test_bad_commands(driver, words, message):
    with pytest.raises(ToolError, match=message):
        swz("record", *words)


LAUNCH = {"symbol": "strided", "module": 0, "grid": [1, 1, 1], "block": [32, 1, 1], "cluster": [1, 1, 1]}
LAUNCH |= {"dynamic_shared_bytes": 0, "static_shared_bytes": 8192, "parameters": ["00" * 8, "08000000"]}


def run_on(launch=LAUNCH, **fields):
    whole = {"format": "swz-recording", "version": 1, "launches": [launch], "truncated": []}
    text = json.dumps(whole | {"modules": [PTX.read_text()]} | fields)
    return subprocess.run(
        [BIN / "swz", "conflicts", "-", "--kernel=strided"], input=text, text=True, capture_output=True
    )


def test_a_recording_of_version_1_is_read_without_a_gpu():
    assert "8 wavefronts, ideal 1 (exact)" in run_on().stdout
    assert "8 wavefronts, ideal 1 (sampled)" in run_on(LAUNCH | {"ran_other_code": True}).stdout


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "of version 2"),
        ({"format": "other"}, "not a recording"),
        ({"launch": LAUNCH | {"module": 1}}, "no module 1"),
        ({"launch": LAUNCH | {"module": None}, "modules": []}, "no PTX for strided"),
        ({"launch": LAUNCH | {"parameters": ["xy"]}}, "hexadecimal at recording.launches[0].parameters"),
        ({"launch": LAUNCH | {"grid": [0, 1, 1]}}, "positive sizes"),
    ],
)
def test_bad_recordings(change, message):
    result = run_on(**change)
    assert result.returncode == 1 and message in result.stderr


@pytest.mark.parametrize("linking", ["-rdc=false", "-rdc=true"])
def test_every_launch_of_the_runtime(hopper, nvcc, tmp_path, linking):
    call("nvcc", "-arch=sm_90", linking, "-lineinfo", PROGRAMS / "runtime.cu", "-o", tmp_path / "app")
    swz("record", "-o", tmp_path / "k.json", "--", tmp_path / "app")
    launches = json.loads((tmp_path / "k.json").read_text())["launches"]
    assert [launch["cluster"][0] for launch in launches] == [1, 2, 1, 1, 1, 1]
    assert totals(tmp_path / "k.json") == [(2**power, "exact") for power in range(6)]
    assert report(tmp_path / "k.json")[0]["accesses"][0]["file"].endswith("runtime.cu")


def test_pytorch_and_triton(gpu, tmp_path):
    pytest.importorskip("triton")
    swz("record", "-o", tmp_path / "k.json", "--", sys.executable, PROGRAMS / "frameworks.py")
    assert "SoftMax" in (tmp_path / "k.json").read_text()
    short, long = report(tmp_path / "k.json", "--kernel=sums")
    assert long["wavefronts"] == 2 * short["wavefronts"] > 0 and long["certainty"] == "exact"
    assert any(access["file"].endswith("frameworks.py") for access in long["accesses"])
