"""What swz makes of PTX, against results and counts that were measured on an H100."""

import json

import ptx_integers
import pytest
from swz_tools import ROOT, ToolError, call, count_conflicts

FOREIGN = ROOT / "benchmarks/foreign"
INPUTS = ROOT / "test/Inputs"
pytestmark = pytest.mark.skipif(not INPUTS.exists(), reason="the measured data is not here")


def read(path):
    return json.loads(path.read_text()) if path.exists() else {}


def test_integer_instructions():
    """Each instruction is followed by a store that runs only if its checksum is the GPU's."""
    sums = read(INPUTS / "ptx_integers.json")
    names = ptx_integers.instructions()

    def finish(index):
        return f"setp.eq.u32 %s, %sum, {sums[names[index]]}; @%s st.volatile.shared.u32 [word], %sum;"

    stores = count_conflicts(ptx_integers.write_kernel(finish))["accesses"]
    assert [name for name, store in zip(names, stores, strict=True) if store["wavefronts"] != 1] == []
    assert {store["certainty"] for store in stores} == {"exact"}


@pytest.fixture
def nvcc_13_0(nvcc):
    if "release 13.0" not in call("nvcc", "--version"):
        pytest.skip("the counts are for the code of nvcc 13.0")


@pytest.mark.parametrize(("name", "measured"), read(INPUTS / "foreign_wavefronts.json").items())
def test_foreign_kernels(nvcc_13_0, tmp_path, name, measured):
    launch = read(FOREIGN / "launches.json")[name]
    flags = [f"--block={','.join(map(str, launch['block']))}", "--grid=1"]
    flags += [f"--arg={index}={value}" for index, value in launch["args"].items()]
    try:
        call("nvcc", "-ptx", "-lineinfo", "-arch=sm_90a", FOREIGN / f"{name}.cu", "-o", tmp_path / "k.ptx")
    except ToolError as error:
        if "No such file" not in str(error):
            raise
        pytest.skip("this CUDA toolkit lacks a header")
    assert count_conflicts((tmp_path / "k.ptx").read_text(), *flags)["wavefronts"] == measured
