"""What the package asks of the CUDA driver, seen through one that only takes notes. It needs no GPU."""

import shutil
import subprocess

import pytest
from sources import TRANSPOSE

DRIVER = r"""
#include <stdio.h>
#include <string.h>
#define NOTE(...) (printf(__VA_ARGS__), puts(""), fflush(stdout), 0)
static long context;
static int mode;
int cuInit(unsigned flags) { return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetName(char *name, int size, int device) { strcpy(name, "mock"); return 0; }
int cuDeviceGetAttribute(int *value, int which, int device) { *value = which == 75 ? 8 + device : 0; return 0; }
int cuDevicePrimaryCtxRetain(long *own, int device) { *own = 100 + device; return NOTE("context %d", device); }
int cuCtxPushCurrent_v2(long own) { context = 1000 * context + own; return 0; }
int cuCtxPopCurrent_v2(long *own) { context /= 1000; return 0; }
int cuModuleLoadDataEx(long *module, const char *ptx) {
  if (*ptx == 0x7f) return 209; /* It refuses a cubin. */
  *module = 1;
  return NOTE("load %.5s", strstr(ptx, "sm_"));
}
int cuModuleGetFunction(long *function) { *function = 1; return 0; }
int cuModuleUnload(long module) { return NOTE("unload in mode %d", mode); }
int cuThreadExchangeStreamCaptureMode(int *other) { int own = mode; mode = *other; *other = own; return 0; }
int cuStreamIsCapturing(long stream, int *status) { *status = stream == 8; return 0; }
int cuLaunchKernel(long function, int gx, int gy, int gz, int bx, int by, int bz, int shared, long stream, long **values) {
  return NOTE("launch in %ld on %ld, %ld apart", context, stream, *values[1] - *values[0]);
}
"""
ARRAYS = """
        import ctypes, os, numpy as np, swz
        get_pointer = ctypes.pythonapi.PyCapsule_GetPointer
        get_pointer.restype, get_pointer.argtypes = ctypes.c_void_p, (ctypes.py_object, ctypes.c_char_p)
        swz._libraries.Library.get_stream = lambda self, array: array.stream

        class Array:
            def __init__(self, data, device, stream):
                self.data, self.device, self.stream = data, device, stream

            def __dlpack__(self, stream):
                capsule = self.data.__dlpack__()
                (ctypes.c_int * 4).from_address(get_pointer(capsule, b"dltensor"))[2:] = 2, self.device
                return capsule

        backing = np.zeros((2, 32, 32), "f4")

        def transpose(device, stream):
            swz.permute(Array(backing[0], device, stream), (1, 0), out=Array(backing[1], device, stream))

        def forget():
            swz._plans.get_plan.cache_clear()
            swz._programs.load.cache_clear()
"""


@pytest.fixture
def notes(python, tmp_path):
    """A call that the driver above lacks, such as one that waits, is an error. The process ends without unloading."""
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", tmp_path / "libcuda.so.1"], input=DRIVER.encode(), check=True
    )
    return lambda script: python(f"{ARRAYS}\n        {script}; os._exit(0)", LD_LIBRARY_PATH=str(tmp_path)).splitlines()


def test_each_launch_is_on_its_device_and_stream(notes):
    assert notes("transpose(1, 5); transpose(1, 6); transpose(0, 0); forget()") == [
        *["context 1", "load sm_90", "launch in 101 on 5, 4096 apart", "launch in 101 on 6, 4096 apart"],
        *["context 0", "load sm_80", "launch in 100 on 0, 4096 apart"],
    ]


def test_an_evicted_kernel_is_unloaded_outside_captures(notes):
    assert notes("transpose(0, 5); forget(); transpose(0, 8); transpose(0, 5); transpose(0, 5)")[3:] == [
        *["load sm_80", "launch in 100 on 8, 4096 apart"],
        *["unload in mode 2", "launch in 100 on 5, 4096 apart", "launch in 100 on 5, 4096 apart"],
    ]


def test_a_captured_kernel_stays_loaded(notes):
    assert [note.split()[0] for note in notes("transpose(0, 8); forget(); transpose(0, 5)")[1:]] == [
        "load",
        "launch",
    ] * 2


def test_a_later_launch_gets_its_own_addresses_and_stream(notes):
    script = f"""swz._libraries.Library.identify = lambda self, arrays: arrays[0].device
        swz._libraries.Library.get_addresses = lambda self, arrays: [array.data.ctypes.data for array in arrays]
        kernel, first, second = swz.compile({TRANSPOSE!r}), *backing
        kernel(Array(first, 0, 5), Array(second, 0, 5))
        Array.__dlpack__ = None
        kernel(Array(second, 0, 5), Array(first, 0, 6))"""
    assert notes(script)[2:] == ["launch in 100 on 5, 4096 apart", "launch in 100 on 6, -4096 apart"]


def test_the_background_loads_ptx_if_it_cannot_load_a_cubin(notes):
    script = """choice = swz._choice.Choice((32, 32), (32, 1), (1, 0), ("float32",) * 2, False, 0, (0, 0))
        choice.compile_in_background()
        choice.count_call(False).launch(4096, 8192, 5)"""
    assert notes(script)[1:] == ["load sm_80", "launch in 100 on 5, 4096 apart"]


def test_compiling_creates_no_context(notes):
    assert notes("print(swz.compile('gpu.module @m {}').manifest['arch'], flush=True)") == ["sm_80"]
