"""Fixtures for tests that run kernels: on the CPU always, and on the GPU where there is one."""

import shutil

import pytest
import swz_tools
from small_kernels import kernel


def pytest_addoption(parser):
    parser.addoption("--sanitizer", help="run GPU kernels under this compute-sanitizer tool, such as memcheck")
    parser.addoption("--programs", type=int, default=60, help="random programs for each differential test")
    parser.addoption("--first-seed", type=int, default=0, help="the seed of the first of them")


def pytest_generate_tests(metafunc):
    """A test that takes `seeds` runs once for each batch of them."""
    if "seeds" in metafunc.fixturenames:
        first, count = (metafunc.config.getoption(name) for name in ("first_seed", "programs"))
        seeds = range(first, first + count)
        metafunc.parametrize(
            "seeds", [seeds[start : start + 20] for start in range(0, count, 20)], ids=lambda batch: batch[0]
        )


@pytest.fixture
def launch(request):
    """launch(source, device, inputs, outputs=1, *flags) returns the outputs."""
    tool = request.config.getoption("sanitizer")

    def run(source, device, inputs, outputs=1, *flags):
        wrapper = ["compute-sanitizer", f"--tool={tool}", "--error-exitcode=9"] if tool and device == "cuda" else []
        return swz_tools.run(source, device, inputs, outputs, *flags, wrapper=wrapper)[0]

    return run


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and (problem := swz_tools.gpu_problem()):
        pytest.skip(problem)
    return request.param


@pytest.fixture(params=["cuda"])
def gpu(request):
    if problem := swz_tools.gpu_problem():
        pytest.skip(problem)
    return request.param


def needs_sm_90(device):
    if device == "cuda" and (problem := swz_tools.gpu_problem(("--variant=tma",))):
        pytest.skip(problem)
    return device


@pytest.fixture
def hopper(gpu):
    return needs_sm_90(gpu)


@pytest.fixture
def cpu_or_hopper(device):
    return needs_sm_90(device)


@pytest.fixture
def ncu(gpu):
    if not shutil.which("ncu"):
        pytest.skip("Nsight Compute is not installed")


@pytest.fixture
def ptxas():
    if not shutil.which("ptxas"):
        pytest.skip("ptxas is not installed")
    return swz_tools.assemble


@pytest.fixture
def nvcc():
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not installed")


@pytest.fixture
def libdevice():
    try:
        swz_tools.swz(
            "compile",
            "-",
            stdin=kernel("%x: f32, %m: memref<f32>", "%y = math.exp %x : f32\nmemref.store %y, %m[] : memref<f32>"),
        )
    except swz_tools.ToolError as error:
        if "libdevice" not in str(error):
            raise
        pytest.skip("CUDA's libdevice is not installed")


@pytest.fixture
def swz_opt():
    if not (swz_tools.BIN / "swz-opt").exists():
        pytest.skip("this host has only the wheel")
    return lambda source, *flags: swz_tools.call(swz_tools.BIN / "swz-opt", *flags, stdin=source)
