"""swz.compile, and launches of what it returns."""

import importlib.util
import pickle
import shutil

import numpy as np
import pytest
import swz
from sources import SCALE, TRANSPOSE

DATA = np.arange(1024, dtype="f4").reshape(32, 32)


def test_launch(library):
    kernel = swz.compile(TRANSPOSE, auto_swizzle=True)
    assert "xor.b" in kernel.ptx and kernel.manifest["kernels"][0]["block"] == [32, 32, 1]
    assert "1056 wavefronts before, 64 after" in kernel.diagnostics
    result = kernel(library.put(DATA), out := library.put(np.zeros_like(DATA)))
    np.testing.assert_array_equal(library.get(result if library.name == "jax" else out), DATA.T)
    assert library.get(out).any() == (library.name != "jax")


def test_numbers_and_strides(mutable):
    x, out = mutable.put(DATA), mutable.put(np.zeros(64, "f4"))
    swz.compile(SCALE)["scale"](x[:, 3], 0.1, out[1::2], grid=2, block=(16,))
    np.testing.assert_array_equal(mutable.get(out), np.stack([0 * DATA[0], DATA[:, 3] * np.float32(0.1)], 1).ravel())


def test_outputs_that_interleave(mutable):
    x = mutable.put(np.zeros(8, "i2"))
    swz.compile(SCALE)["fill"](-3, x[::2], x[1::2])
    assert list(mutable.get(x)) == [-3, -6] * 4


def test_libraries_mix(torch_on_gpu, cupy_on_gpu, jax_on_gpu):
    for source in (torch_on_gpu, cupy_on_gpu, jax_on_gpu):
        for target in (torch_on_gpu, cupy_on_gpu):
            swz.compile(TRANSPOSE)(x := source.put(DATA), out := target.put(np.zeros_like(DATA)))
            np.testing.assert_array_equal(target.get(out), source.get(x).T)


def test_files(tmp_path):
    (path := tmp_path / "k.mlir").write_bytes(b"\xef\xbb\xbf" + TRANSPOSE.replace("\n", "\r\n").encode())
    assert (
        swz.compile(path).ptx
        == swz.compile(str(path)).ptx
        == swz.compile(path.read_bytes()).ptx
        == swz.compile(TRANSPOSE).ptx
    )
    path.write_text(TRANSPOSE.replace("@transpose", "@changed"))
    assert swz.compile(path).name == "changed"


def test_cubin_and_libdevice():
    if not shutil.which("ptxas") and not (
        importlib.util.find_spec("nvidia") and importlib.util.find_spec("nvidia.cu13")
    ):
        pytest.skip("neither CUDA nor the extra is installed")
    kernel = swz.compile(SCALE.replace("arith.mulf", "math.atan2"), arch="sm_80")
    assert ".target sm_80" in kernel.ptx and kernel.cubin.startswith(b"\x7fELF")


@pytest.mark.parametrize(
    ("source", "keywords", "message"),
    [
        (TRANSPOSE.replace("%w, %out", "%q, %out"), {}, "<source>:11:18: error: use of undeclared SSA value"),
        (TRANSPOSE, {"arch": "sm_50"}, "unknown architecture 'sm_50'"),
        ("missing.mlir", {}, "cannot read 'missing.mlir'"),
        ("", {}, "is empty"),
        ("{" * 600, {}, "nested deeper than the limit"),
        (TRANSPOSE.encode("utf-16"), {}, "is UTF-16"),
    ],
    ids=["parser", "arch", "path", "empty", "nested", "utf-16"],
)
def test_diagnostics(source, keywords, message):
    with pytest.raises(swz.Error, match=message):
        swz.compile(source, **keywords)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((DATA,), TypeError, "has 2 arguments, but gets 1"),
        ((DATA, DATA[1:]), ValueError, r"argument 1: the kernel takes 32x32xf32, but the array has shape \(31, 32\)"),
        ((DATA.astype("f8"), DATA), TypeError, "argument 0: .* dtype float64"),
        ((DATA.T, DATA), ValueError, "takes a contiguous array"),
        ((3, DATA), TypeError, "argument 0: expected an array"),
        ((DATA, np.broadcast_to(DATA, DATA.shape)), ValueError, "read-only"),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        swz.compile(TRANSPOSE)(*arguments)


def test_bad_launches():
    kernels, x = swz.compile(SCALE), np.ones(8, "f4")
    with pytest.raises(ValueError, match="several kernels"):
        kernels(x, 2, x)
    with pytest.raises(swz.Error, match="does not give the grid size"):
        kernels["scale"](x, 2, x)
    with pytest.raises(ValueError, match="strides"):
        kernels["scale"](x[::-1], 2, x, grid=1, block=8)
    with pytest.raises(swz.Error, match="'70000' is not a value of type i16"):
        kernels["fill"](70000, x.view("i2")[:8:2], x.view("i2")[1:8:2])
    with pytest.raises(swz.Error, match=r"<source>:5:\d+: error: .*out of bounds"):
        kernels["scale"](x, 2, x, grid=1, block=9)
    assert (x == 1).all()


CLUSTERED = """gpu.module @kernels { gpu.func @rank(%out: memref<12xindex>) kernel {
  %block = gpu.block_id x
  %rank = gpu.cluster_block_id x
  memref.store %rank, %out[%block] : memref<12xindex>
  gpu.return
} }"""


def test_clusters(torch_on_gpu):
    if swz.compile(SCALE).manifest["arch"] in ("sm_75", "sm_80", "sm_86", "sm_87", "sm_89"):
        pytest.skip("this GPU has no clusters")
    stated = CLUSTERED.replace(" kernel {", " kernel attributes {known_cluster_size = array<i32: 3, 1, 1>} {")
    for source, keywords in ((CLUSTERED, {"cluster": 3}), (stated, {})):
        swz.compile(source)(out := torch_on_gpu.put(np.zeros(12, "i8")), grid=12, block=1, **keywords)
        assert out.tolist() == [0, 1, 2] * 4


def test_bad_clusters():
    x = np.ones(8, "f4")
    with pytest.raises(swz.Error, match="a grid of 8x1x1 blocks does not divide into clusters of 3x1x1"):
        swz.compile(SCALE)["scale"](x, 2, x, grid=8, block=1, cluster=3)
    with pytest.raises(swz.Error, match="the CPU device cannot run"):
        swz.compile(CLUSTERED, arch="sm_90")(np.zeros(12, "i8"), grid=12, block=1, cluster=3)


def test_arrays_that_must_not_overlap(mutable):
    kernel = swz.compile(TRANSPOSE.replace("%out: memref<32x32xf32>", "%out: memref<32x32xf32> {llvm.noalias}"))
    with pytest.raises(ValueError, match="overlap"):
        kernel(x := mutable.put(DATA), x)


def test_the_cpu_finds_a_race():
    with pytest.raises(swz.Error, match="race"):
        swz.compile(TRANSPOSE.replace("gpu.barrier", ""))(DATA, np.zeros_like(DATA))


def test_a_kernel_remembers_its_block_and_grid():
    kernel = pickle.loads(pickle.dumps(swz.compile(SCALE, block=8, grid=2)["scale"]))
    kernel(np.ones(16, "f4"), 3, out := np.zeros(16, "f4"))
    assert (out == 3).all() and swz.conflicts(kernel).kernels[0].block == [8, 1, 1]
    kernel(np.ones(16, "f4"), 5, out, grid=1)
    assert list(out) == [5] * 8 + [3] * 8


def test_later_launches_are_checked_too(mutable):
    """On a GPU they take a shorter path."""
    kernel = swz.compile(SCALE.replace("%out: !any", "%out: !any {llvm.noalias}"), block=8, grid=1)["scale"]
    x = mutable.put(np.arange(32, dtype="f4"))
    for start, factor in ((8, 2), (16, 0.5), (24, -0.0)):
        kernel(x[:8], factor, x[start : start + 8])
    wanted = np.concatenate([np.arange(8, dtype="f4") * np.float32(factor) for factor in (1, 2, 0.5, -0.0)])
    assert mutable.get(x).tobytes() == wanted.tobytes()
    for start in (1, 15):
        with pytest.raises(ValueError, match="overlap"):
            kernel(x[8:16], 2, x[start : start + 8])
    with pytest.raises(TypeError, match="argument 1: the kernel takes a number"):
        kernel(x[:8], "2", x[8:16])


def test_verify():
    kernel = swz.compile(TRANSPOSE, layouts={"tile": "auto"})
    assert kernel.verify() == "@transpose agrees with its plain lowering: all blocks on the CPU"
    assert "agrees" in kernel.verify(DATA, DATA.T.copy())
    with pytest.raises(swz.Error, match="@transpose differs from '<source>': in argument 1, element"):
        kernel.verify(against=TRANSPOSE.replace("%tile[%x, %y]", "%tile[%y, %x]"))
    with pytest.raises(swz.Error, match=r"pass grid=\(X, Y, Z\)"):
        swz.compile(SCALE)["scale"].verify()


def test_time_and_tune(torch_on_gpu):
    kernel, x, out = swz.compile(TRANSPOSE), torch_on_gpu.put(DATA), torch_on_gpu.put(np.zeros_like(DATA))
    assert kernel.time(x, out) > 0 and kernel.time(DATA, DATA.copy()) > 0 and kernel.time() > 0
    tuned = kernel.tune(x, out, variants=3)
    assert not out.any() and "all results agree" in tuned.diagnostics
    assert swz.conflicts(tuned).kernels[0].accesses[1].line == 10 and "tile" in tuned.buffers
    assert "agrees" in tuned.verify(x, out, device="cuda")
