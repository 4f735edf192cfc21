"""What a launch asks for reaches the driver, or is refused. Without a GPU, the driver is one that only takes notes."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from swz_tools import BIN, ToolError, call, compile_kernel, llvm_tool, swz

DRIVER = r"""
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define NOTE(...) (printf(__VA_ARGS__), puts(""), fflush(stdout), 0)
#define FINE(name) int name() { return 0; }
FINE(cuInit) FINE(cuDeviceGetName) FINE(cuCtxSynchronize) FINE(cuDevicePrimaryCtxRelease_v2) FINE(cuMemFree_v2)
FINE(cuMemcpyHtoD_v2) FINE(cuMemcpyDtoH_v2) FINE(cuGetErrorString)
static long stack;
#define GPU (stack % 1000 - 100)
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return ordinal == 0 || ordinal == 1 ? 0 : 101; }
int cuDeviceGetAttribute(int *value, int which) { *value = which == 75 ? 9 : 0; return 0; }
int cuDevicePrimaryCtxRetain(long *context, int device) { *context = 100 + device; return 0; }
int cuCtxPushCurrent_v2(long context) { stack = 1000 * stack + context; return 0; }
int cuCtxPopCurrent_v2() { stack /= 1000; return 0; }
int cuMemAlloc_v2(void **address, size_t bytes) { return posix_memalign(address, 256, bytes); }
int cuModuleLoadDataEx(long *module, const char *ptx) {
  const char *size = strstr(ptx, ".reqnctapercluster");
  *module = 100 + GPU;
  return NOTE("load on %ld%.*s", GPU, size ? (int)strcspn(size, "\n") - 18 : 0, size ? size + 18 : "");
}
int cuModuleUnload(long module) { return module == 100 + GPU ? 0 : NOTE("unload in another context"); }
int cuModuleGetFunction(long *function, long module) { *function = module; return 0; }
int cuFuncSetAttribute(long function, int which, int value) { return NOTE("attribute %d = %d", which, value); }
int cuStreamSynchronize(long stream) { return NOTE("wait on %ld for %ld", GPU, stream); }
int cuTensorMapEncodeTiled(void *map) { return NOTE("map at %d", (int)((uintptr_t)map % 64)); }
int cuLaunchKernel(long function) { return function == 100 + GPU ? NOTE("launch on %ld", GPU) : 400; }
struct Config { unsigned sizes[7]; long stream; unsigned *attribute; unsigned count; };
int cuLaunchKernelEx(struct Config *config, long function) {
  unsigned *a = config->attribute;
  if (!config->count || a[0] != 4 || function != 100 + GPU) return cuLaunchKernel(function);
  return NOTE("launch on %ld in %ux%ux%u", GPU, a[2], a[3], a[4]);
}
"""
CONSTANTS = "\n".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 2, 3, 4, 16, 32, 48))


def program(*lines, attributes=""):
    """A kernel that writes each block's rank in its cluster, and a host function of these lines."""
    return f"""module attributes {{gpu.container_module}} {{
      gpu.module @m {{ gpu.func @k(%out: memref<48xindex>) kernel attributes {{{attributes}}} {{
        %block = gpu.block_id x
        %rank = gpu.cluster_block_id x
        memref.store %rank, %out[%block] : memref<48xindex>
        gpu.return
      }} }}
      func.func @main() {{
        {CONSTANTS}
        %out = memref.alloca() : memref<48xindex>
        {chr(10).join(lines)}
        return
      }}
    }}"""


def site(cluster=None, grid=48, block=1, prefix=""):
    clusters = "" if cluster is None else f"clusters in (%c{cluster}, %c1, %c1)"
    sizes = f"blocks in (%c{grid}, %c1, %c1) threads in (%c{block}, %c1, %c1)"
    return f"gpu.launch_func {prefix} @m::@k {clusters} {sizes} args(%out : memref<48xindex>)"


def use_gpu(number):
    return f"%gpu{number} = arith.constant {number} : i32\ngpu.set_default_device %gpu{number}"


@pytest.fixture
def mock(tmp_path, monkeypatch):
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    command = ["cc", "-w", "-shared", "-fPIC", "-x", "c", "-", "-o", tmp_path / "libcuda.so.1"]
    subprocess.run(command, input=DRIVER.encode(), check=True)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))


@pytest.fixture
def run_kernel(mock, tmp_path):
    return lambda source, *flags: swz(
        "run", "-", "--device=cuda", f"--out={tmp_path}/out.npy", *flags, stdin=source
    ).splitlines()


@pytest.fixture
def run_program(mock, swz_opt):
    flags = ["--entry-point-result=void", f"--shared-libs={BIN.parent}/lib/libSwzCudaRuntime.so"]
    return lambda source: call(llvm_tool("mlir-runner"), *flags, stdin=swz_opt(source, "--swz-to-llvm")).splitlines()


STATED = [f"{name} = array<i32: 2, 1, 1>" for name in ("known_cluster_size", "gpu.known_cluster_size")]


@pytest.mark.parametrize(
    "source",
    [
        program(site(2), site(2)),
        program(site(2), attributes="nvvm.cluster_max_blocks = 4 : i32"),
        program(site(2), attributes="nvvm.reqntid = array<i32: 1>, known_block_size = array<i32: 1, 1, 1>"),
        *(program(site(), attributes=stated) for stated in [*STATED, "nvvm.cluster_dim = array<i32: 2>"]),
    ],
    ids=["launches", "bounded", "reqntid", "known", "discardable", "nvvm"],
)
def test_a_constant_cluster_is_in_the_code(source, run_kernel, ptxas):
    ptx, kernel = compile_kernel(source)
    assert kernel["cluster"] == [2, 1, 1] and ptxas(ptx, "sm_90") == {"k": 0}
    assert run_kernel(source) == ["load on 0 2, 1, 1", "launch on 0"]
    with pytest.raises(ToolError, match="--cluster=4 contradicts the IR"):
        run_kernel(source, "--cluster=4")


@pytest.mark.parametrize("other", [None, 4])
def test_launches_that_differ_leave_the_cluster_to_the_caller(other, run_kernel):
    source = program(site(2), site(other))
    assert compile_kernel(source)[1]["cluster"] is None
    assert run_kernel(source, "--cluster=3") == ["load on 0", "launch on 0 in 3x1x1"]
    assert run_kernel(source, "--cluster=16")[1:] == ["attribute 14 = 1", "launch on 0 in 16x1x1"]
    with pytest.raises(ToolError, match="does not give the cluster size; pass --cluster"):
        run_kernel(source)
    with pytest.raises(ToolError, match="48x1x1 blocks does not divide into clusters of 5x1x1"):
        run_kernel(source, "--cluster=5")


def test_a_kernel_with_no_clusters_says_nothing_of_them(run_kernel):
    assert "cluster" not in compile_kernel(program(site()))[1]
    assert run_kernel(program(site())) == ["load on 0", "launch on 0"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (program(site(0)), "a cluster has 1 to 16 blocks, but this one is 0x1x1"),
        (program(site(48)), "a cluster has 1 to 16 blocks"),
        (program(site(2), site(3, grid=4)), "4x1x1 blocks does not divide into clusters of 3x1x1"),
        (program(site(grid=3), attributes=STATED[0]), "does not divide"),
        (program(site(4), attributes=STATED[0]), "cluster size of 4 in x, but the known_cluster_size of @k says 2"),
        (program(attributes=f"{STATED[0]}, nvvm.cluster_dim = array<i32: 4>"), "give different cluster sizes"),
        (program(site(4), attributes="nvvm.cluster_max_blocks = 2 : i32"), "more than the kernel's"),
        (program(site(block=32), attributes="known_block_size = array<i32: 16, 1, 1>"), "block size of 32 in x"),
        (program(site(block=32), attributes="nvvm.reqntid = array<i32: 16>"), "block size of 32 in x"),
        (program(site(), attributes="gpu.known_grid_size = array<i32: 48, 2, 1>"), "grid size of 1 in y"),
    ],
    ids=lambda value: "" if "\n" in value else value[:30],
)
def test_a_launch_that_cannot_be_met(source, message):
    with pytest.raises(ToolError, match=rf":\d+:\d+: error: .*{re.escape(message)}"):
        compile_kernel(source)


def test_an_older_gpu_has_no_clusters():
    def on_ampere(size):
        return compile_kernel(program(site(size)).replace("cluster_block_id", "block_id"), "--arch=sm_80")

    assert on_ampere(1)[1]["cluster"] == [1, 1, 1]
    with pytest.raises(ToolError, match=r":2:\d+: error: clusters need sm_90 or later"):
        on_ampere(2)


def test_the_cpu_runs_only_blocks_that_ignore_their_cluster(launch):
    with pytest.raises(ToolError, match=r":4:\d+: error: the CPU device cannot run"):
        launch(program(site(2)), "cpu", [])
    (got,) = launch(program(site(2)).replace("cluster_block_id", "block_id"), "cpu", [])
    np.testing.assert_array_equal(got, np.arange(48))


@pytest.mark.parametrize("size", [2, 3, 16])
def test_ranks_on_a_gpu(launch, hopper, size):
    for source, flags in ((program(site(size)), []), (program(site(), site(4)), [f"--cluster={size}"])):
        np.testing.assert_array_equal(launch(source, hopper, [], 1, *flags)[0], np.arange(48) % size)


INLINE = f"""func.func @main(%out: memref<48x2xindex>) {{
  {CONSTANTS}
  gpu.launch clusters(%cx, %cy, %cz) in (%size = %c3, %b = %c1, %c = %c1) blocks(%x, %y, %z) in (%d = %c48, %e = %c1, %f = %c1)
             threads(%tx, %ty, %tz) in (%g = %c1, %h = %c1, %i = %c1) {{
    memref.store %cx, %out[%x, %c0] : memref<48x2xindex>
    memref.store %size, %out[%x, %c1] : memref<48x2xindex>
    gpu.terminator
  }}
  return
}}"""


def test_the_size_in_a_launch_is_that_of_one_cluster():
    assert "nclusterid" not in compile_kernel(INLINE)[0]


def test_the_arguments_of_a_launch_on_a_gpu(launch, hopper):
    np.testing.assert_array_equal(launch(INLINE, hopper, [])[0], [(block // 3, 3) for block in range(48)])


def test_a_program_keeps_its_clusters(run_program):
    notes = [note for note in run_program(program(site(2), site(), site(16))) if not note.startswith("wait")]
    assert notes == ["load on 0", "launch on 0 in 2x1x1", "launch on 0", "attribute 14 = 1", "launch on 0 in 16x1x1"]


def test_a_program_moves_between_gpus(run_program):
    """The launches do not wait, but each GPU starts only when the one before has finished."""
    first, second, third = (f"%t{number} = {site(prefix='async')}" for number in range(3))
    assert run_program(program(use_gpu(1), first, use_gpu(0), second, "gpu.set_default_device %gpu1", third)) == [
        *["load on 1", "launch on 1", "wait on 1 for 0"],
        *["load on 0", "launch on 0", "wait on 0 for 0", "launch on 1"],
    ]


@pytest.mark.parametrize("number", [-1, 2])
def test_a_gpu_that_is_not_there(run_program, number):
    with pytest.raises(ToolError, match="exited 1: error: cuDeviceGet"):
        run_program(program(use_gpu(number), site()))


def test_a_launch_keeps_the_order_of_its_own_stream(run_program):
    stream = "%seven = arith.constant 7 : i64\n%stream = llvm.inttoptr %seven : i64 to !llvm.ptr"
    notes = run_program(program(stream, site(prefix="<%stream : !llvm.ptr>")))
    assert notes == ["wait on 0 for 7", "load on 0", "launch on 0", "wait on 0 for 0"]


@pytest.mark.parametrize("scalars", [0, 4, 40])
def test_tensor_maps_are_aligned(mock, tmp_path, scalars):
    box = "memref<8x64xf16, 3>, swizzle = none, l2promo = none, oob = zero, interleave = none"
    maps = [f"%m{n}: !nvgpu.tensormap.descriptor<tensor = {box}> {{swz.tensor = memref<64x64xf16>}}" for n in range(6)]
    arguments = ", ".join([*maps, *(f"%s{n}: i8" for n in range(scalars))])
    source = f"gpu.module @m {{ gpu.func @k({arguments}) kernel {{ gpu.return }} }}"
    np.save(path := tmp_path / "in.npy", np.zeros((64, 64), "f2"))
    flags = ["--device=cuda", "--grid=1", "--block=1", *[f"--in={path}"] * 6, *["--scalar=0"] * scalars]
    assert swz("run", "-", *flags, stdin=source).count("map at 0") == 6
    assert compile_kernel(source)[0].count(".param .align 64 .b8") == 6
    assert compile_kernel(re.sub(r"\{swz.tensor.*?\}", "", source))[1]["arguments"][0]["alignment"] == 64
