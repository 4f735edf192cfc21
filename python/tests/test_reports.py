"""swz.conflicts and swz.Layout."""

import dataclasses
import json
import pickle
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
import swz
from sources import TRANSPOSE

CUDA = """extern "C" __global__ void column(float *out) {
  __shared__ float tile[32][32];
  tile[0][threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x][0];
}"""


def test_mlir_ptx_and_files(tmp_path):
    (path := tmp_path / "k.mlir").write_text(TRANSPOSE)
    kernel = swz.compile(TRANSPOSE)
    for source in (TRANSPOSE, path, str(path), kernel):
        (report,) = swz.conflicts(source).kernels
        assert (report.wavefronts, report.ideal, report.certainty) == (32 + 32 * 32, 64, "exact")
    assert swz.conflicts(kernel.ptx).kernels[0].wavefronts == 32 + 32 * 32
    assert swz.conflicts(swz.compile(TRANSPOSE, auto_swizzle=True)).kernels[0].wavefronts == 64


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_cuda_as_text():
    report = swz.conflicts(CUDA.replace("[32][32]", "[32][PITCH]"), block=32, nvcc_flags=["-DPITCH=34"])
    assert [(each.file, each.line, each.wavefronts) for each in report.kernels[0].accesses] == [
        ("<source>", 3, 1),
        ("<source>", 5, 2),
    ]
    assert "out[threadIdx.x] = tile[threadIdx.x][0];" in report.explain()


def test_several_files(tmp_path):
    for name in ("first", "second"):
        (tmp_path / f"{name}.mlir").write_text(TRANSPOSE.replace("@transpose", f"@{name}"))
    assert [kernel.name for kernel in swz.conflicts(sorted(tmp_path.iterdir())).kernels] == ["first", "second"]
    with pytest.raises(swz.Error, match=r"cannot read .*missing"):
        swz.conflicts([tmp_path / "first.mlir", tmp_path / "missing"])


def test_a_kernel_is_reported_by_its_own_lines():
    report = swz.conflicts(swz.compile(TRANSPOSE, layouts={"tile": "Swizzle<1,0,5>"}, name="mine.mlir"))
    assert [(access.file, access.line, access.wavefronts) for access in report.kernels[0].accesses] == [
        ("mine.mlir", 8, 32),
        ("mine.mlir", 10, 512),
    ]
    assert "%w = memref.load %tile[%x, %y]" in report.explain()


def test_fields_are_those_of_the_json():
    report = swz.conflicts(TRANSPOSE)
    access = json.loads(report.to_json())["kernels"][0]["accesses"][1]
    record = dataclasses.asdict(report.kernels[0].accesses[1])
    assert access.pop("cure").items() <= record["cure"].items()
    assert access.items() <= record.items()
    assert report.kernels[0].accesses[1].cure.wavefronts == 32
    assert "<source>:10:10  memref.load   1024        32     exact      32-way conflict" in str(report)
    assert "%w = memref.load %tile[%x, %y]" in report.explain()
    assert "%w = memref.load %tile[%x, %y]" in report.to_html()


def test_an_unknown_count():
    source = TRANSPOSE.replace("gpu.barrier", "func.call @f(%tile) : (!tile) -> ()")
    report = swz.conflicts(source.replace("  gpu.func", "  func.func private @f(!tile)\n  gpu.func"))
    assert report.kernels[0].wavefronts is None and "? wavefronts" in str(report)


def test_names_stay_text():
    report = swz.conflicts(TRANSPOSE.replace("@transpose", '@"<script>&"'))
    assert ElementTree.fromstring(report._repr_html_()).find("caption").text.startswith("<script>&, block 32x32x1")


def test_errors():
    with pytest.raises(swz.Error, match="has no kernel"):
        swz.conflicts("module {}")
    with pytest.raises(TypeError, match="text or a path"):
        swz.conflicts(3)


@pytest.mark.parametrize("variable", ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "extra"])
def test_nvcc_off_the_path(python, tmp_path, variable):
    """A script stands in for nvcc, so that the system's own cannot pass for it."""
    for folder in ("bin", "nvvm/libdevice"):
        ((toolkit := tmp_path / "nvidia/cu13") / folder).mkdir(parents=True)
    ptx = ".version 8.0\n.entry found() { ret; }"
    (toolkit / "bin/nvcc").write_text(f'#!/bin/sh\nwhile [ "$1" != -o ]; do shift; done\necho "{ptx}" >"$2"\n')
    (toolkit / "bin/nvcc").chmod(0o755)
    (tmp_path / "k.cu").write_text(CUDA)
    # The working folder is on sys.path, where the extra is looked for.
    environment = {"PATH": str(tmp_path), "CUDA_HOME": "", "CUDA_PATH": "", "CUDA_ROOT": "", variable: str(toolkit)}
    script = f"""
        import sys, swz
        if {variable != "extra"}:
            sys.path.remove("")
        print(swz.conflicts("k.cu", block=32).kernels[0].name)
    """
    assert python(script, **environment) == "found\n"


def test_triton():
    triton = pytest.importorskip("triton")
    import triton.language as tl
    from triton.backends.compiler import GPUTarget

    @triton.jit
    def transpose(source, target):
        offsets = tl.arange(0, 64)[:, None] * 64 + tl.arange(0, 64)[None, :]
        tl.store(target + offsets, tl.trans(tl.load(source + offsets)))

    code = triton.compiler.ASTSource(transpose, {"source": "*fp32", "target": "*fp32"})
    (report,) = swz.conflicts(triton.compile(code, target=GPUTarget("cuda", 90, 32))).kernels
    assert report.block == [128, 1, 1] and report.wavefronts >= report.ideal == 2 * 64 * 64 * 4 // 128
    assert report.accesses[0].file == __file__
    assert [swz.Layout("none", (8, 8), dtype).element_bits for dtype in (tl.float16, tl.uint8)] == [16, 8]
    with pytest.raises(TypeError, match="not compiled"):
        swz.conflicts(transpose)


def test_triton_arguments_by_name():
    triton = pytest.importorskip("triton")
    import triton.language as tl
    from triton.backends.compiler import GPUTarget

    @triton.jit
    def sums(x, stride, rows):
        for row in range(rows):
            tl.store(x + row, tl.sum(tl.load(x + row + tl.arange(0, 1024) * stride)))

    code = triton.compiler.ASTSource(sums, {"x": "*fp32", "stride": "constexpr", "rows": "i32"}, {"stride": 1})
    compiled = triton.compile(code, target=GPUTarget("cuda", 90, 32))
    assert swz.conflicts(compiled, args={"rows": 5, "stride": 1}) == swz.conflicts(compiled, args={1: 5})
    with pytest.raises(ValueError, match="compiled for stride = 1, not 2"):
        swz.conflicts(compiled, args={"stride": 2})
    with pytest.raises(ValueError, match="no integer parameter 'n', only x, rows"):
        swz.conflicts(compiled, args={"n": 2})


STRIDED = """struct Shape { int rows, pitch; };
extern "C" __global__ void strided(Shape shape) {
  extern __shared__ volatile float tile[];
  tile[threadIdx.x * shape.pitch] = 1;
}"""


def test_fields_by_name():
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not installed")
    (report,) = swz.conflicts(
        STRIDED + "void run(int n) { strided<<<1, 64>>>({n, n}); }", args={"shape.pitch": 8}
    ).kernels
    assert (report.wavefronts, report.certainty) == (16, "exact") and "<source>:5" in report.launch


def test_cupy_fields_by_name():
    kernel = pytest.importorskip("cupy").RawKernel(STRIDED, "strided")
    assert swz.conflicts(kernel, block=32, args={"shape.pitch": 8}).kernels[0].wavefronts == 8


def test_cupy():
    cupy = pytest.importorskip("cupy")
    (report,) = swz.conflicts(cupy.RawKernel(CUDA, "column"), block=32).kernels
    assert [(access.line, access.wavefronts) for access in report.accesses] == [(3, 1), (5, 32)]
    template = CUDA.replace('extern "C"', "template <int>")
    assert (
        swz.conflicts(cupy.RawModule(code=template, name_expressions=["column<1>"]), block=32).kernels[0].wavefronts
        == 33
    )
    with pytest.raises(swz.Error, match="undefined"):
        swz.conflicts(cupy.RawKernel(CUDA.replace("float tile", "float other"), "column"), block=32)


def test_gluon_layouts():
    gl = pytest.importorskip("triton.experimental.gluon.language")
    given = gl.NVMMASharedLayout(swizzle_byte_width=128, element_bitwidth=16, rank=2)
    layout = swz.Layout(given, (16, 128))
    assert layout.notations["tma"] == "tma:128B" and eval(layout.notations["gluon"], vars(gl)) == given


def test_layout():
    layout = swz.Layout("tma:128B", shape=(8, 64), dtype="f16")
    row, col = np.indices((8, 64))
    np.testing.assert_array_equal(layout.offsets, row * 64 + (col ^ row * 8))
    assert (layout.shape, layout.element_bits, layout.notations["cute"]) == ((8, 64), 16, "Swizzle<3,3,3>")
    assert ElementTree.fromstring(layout._repr_svg_()).tag.endswith("svg")
    for same in (eval(repr(layout)), swz.Layout("Swizzle<3,3,3>", [8, 64], np.float16)):
        np.testing.assert_array_equal(same.offsets, layout.offsets)
    assert swz.Layout("strided<[33, 1]>", (32, 32)).offsets[2, 1] == 67


def test_a_layout_is_a_value():
    layout = swz.Layout("tma:128B", (8, 64), "f16")
    same = [swz.Layout("Swizzle<3,3,3>", (8, 64), "bf16"), swz.Layout(lambda i, j: (i, j ^ 8 * i), (8, 64), "f16")]
    others = [swz.Layout("none", (8, 64), "f16"), swz.Layout("Swizzle<3,3,3>", (8, 64), "f32"), "tma:128B"]
    assert len({layout, *same, *pickle.loads(pickle.dumps(same))}) == 1 and layout not in others


def test_the_wavefronts_of_an_access():
    plain, swizzled = (swz.Layout(text, (32, 64), "f16") for text in ("none", "tma:128B"))
    assert [layout.wavefronts(lambda lane: (lane, 0)) for layout in (plain, swizzled)] == [32, 4]
    assert swizzled.wavefronts(lambda lane: (lane, 0), elements=8, kind="ldmatrix") == 4
    assert plain.wavefronts(lambda lane: 64 * lane if lane < 5 else None) == 5
    assert "wavefronts 32, ideal 1" in str(plain.draw(lambda lane: (lane, 0)))
    with pytest.raises(ValueError, match=r"the indices \(32, 0\)"):
        plain.wavefronts(lambda lane: (lane + 1, 0))
    with pytest.raises(swz.Error, match="would be split"):
        swz.Layout("Swizzle<5,0,5>", (32, 32)).wavefronts(lambda lane: (lane, 0), elements=4)
    with pytest.raises(swz.Error, match="give one with shape="):
        swz.Layout("none")


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (("nonsense", (8, 8)), swz.Error),
        (("none", (1024, 1024)), swz.Error),
        (("none", (8, 8), "f17"), swz.Error),
        (("none", (0,)), ValueError),
    ],
)
def test_bad_layouts(arguments, error):
    with pytest.raises(error):
        swz.Layout(*arguments)
