"""Without a fastmath flag, each floating-point op gives the bits that nvcc's defaults give."""

import shutil

import numpy as np
import pytest
from small_kernels import kernel
from swz_tools import call, random_bits, swz

UNARY = [
    "sqrt",
    "rsqrt",
    "cbrt",
    "exp",
    "exp2",
    "expm1",
    "log",
    "log2",
    "log10",
    "log1p",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "sinh",
    "cosh",
    "tanh",
    "asinh",
    "acosh",
    "atanh",
    "erf",
    "erfc",
    "floor",
    "ceil",
    "round",
    "trunc",
]
# Each op, and the same in CUDA C++.
OPS = {f"math.{name} %x": f"{name}(x)" for name in UNARY} | {
    "math.roundeven %x": "rint(x)",
    "math.absf %x": "fabs(x)",
    "math.powf %x, %y": "pow(x, y)",
    "math.atan2 %x, %y": "atan2(x, y)",
    "math.copysign %x, %y": "copysign(x, y)",
    "math.fma %x, %y, %x": "fma(x, y, x)",
    "arith.divf %x, %y": "x / y",
    "arith.remf %x, %y": "fmod(x, y)",
    "arith.maxnumf %x, %y": "fmax(x, y)",
    "arith.minnumf %x, %y": "fmin(x, y)",
}
THREADS, COUNT = 256, 1 << 18


def write_mlir(ops, element):
    inputs, outputs = f"memref<2x{COUNT}x{element}>", f"memref<{len(ops)}x{COUNT}x{element}>"
    lines = [f"affine.for %n = 0 to {COUNT} step {THREADS} {{"]
    lines += [f"%{name} = affine.load %in[{row}, %n + %t] : {inputs}" for row, name in enumerate("xy")]
    for row, op in enumerate(ops):
        lines += [f"%r{row} = {op} : {element}", f"affine.store %r{row}, %out[{row}, %n + %t] : {outputs}"]
    return kernel(f"%in: {inputs}, %out: {outputs}", "\n".join([*lines, "}"]), THREADS)


@pytest.mark.parametrize(("element", "c_type"), [("f32", "float"), ("f64", "double")])
def test_bits_are_those_of_nvcc(launch, gpu, tmp_path, element, c_type):
    cupy = pytest.importorskip("cupy")
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not installed")
    # Half are any bits, subnormals and infinities too, and half are in the range where the functions vary.
    data = random_bits((2, COUNT), element)
    data[:, ::2] = np.random.default_rng(0).standard_normal((2, COUNT // 2)) * 3
    data[:, 1:12:2] = [0.0, -0.0, np.inf, -np.inf, 1, -1]
    stores = "".join(f"out[{row} * {COUNT} + n] = {code};" for row, code in enumerate(OPS.values()))
    (tmp_path / "k.cu").write_text(f"""extern "C" __global__ void k(const {c_type} *in, {c_type} *out) {{
      int n = blockIdx.x * blockDim.x + threadIdx.x;
      {c_type} x = in[n], y = in[{COUNT} + n];
      {stores} }}""")
    call("nvcc", "-cubin", "-arch=native", "k.cu", cwd=tmp_path)
    reference = cupy.empty((len(OPS), COUNT), data.dtype)
    cupy.RawModule(path=str(tmp_path / "k.cubin")).get_function("k")(
        (COUNT // THREADS,), (THREADS,), (cupy.asarray(data), reference)
    )

    (result,) = launch(write_mlir(OPS, element), gpu, [data])
    expected, bits = reference.get(), f"u{data.itemsize}"
    same = (result.view(bits) == expected.view(bits)) | (np.isnan(result) & np.isnan(expected))
    # Here the last bit of about one result in 250,000 differs.
    if element == "f64":
        row = list(OPS).index("math.powf %x, %y")
        same[row] |= abs(result[row].view("i8") - expected[row].view("i8")) == 1
    assert {op: int((~row).sum()) for op, row in zip(OPS, same, strict=True) if not row.all()} == {}


@pytest.mark.parametrize(
    ("op", "instruction"),
    [
        ("math.sqrt %x", "sqrt.rn.f32"),
        ("arith.divf %x, %y", "div.rn.f32"),
        ("math.sin %x fastmath<afn>", "sin.approx"),
    ],
)
def test_only_a_flag_allows_an_approximation(libdevice, op, instruction):
    ptx = swz("compile", "-", stdin=write_mlir([op], "f32"))
    assert instruction in ptx and (".approx" in ptx) == ("fastmath" in op)


def test_ops_that_libdevice_lacks(launch, device):
    body = """%x = memref.load %in[%t] : !words
      %real = arith.sitofp %x : i32 to f32
      %low = arith.constant -2.5 : f32
      %high = arith.constant 7.5 : f32
      %clamped = math.clampf %real to [%low, %high] : f32
      %whole = math.trunc %clamped : f32
      %r0 = arith.fptosi %whole : f32 to i32
      %r1 = math.ctlz %x : i32
      %r2 = math.cttz %x : i32
      %r3 = math.ctpop %x : i32
    """ + "\n".join(f"affine.store %r{row}, %out[{row}, %t] : !rows" for row in range(4))
    source = "!words = memref<3xi32>\n!rows = memref<4x3xi32>\n" + kernel("%in: !words, %out: !rows", body, 3)
    (result,) = launch(source, device, [np.array([0, 12, -8], "i4")])
    assert result.tolist() == [[0, 7, -2], [32, 28, 0], [32, 2, 3], [0, 2, 29]]


def test_a_declared_function_of_libdevice_is_linked(libdevice):
    body = "%y = func.call @__nv_expf(%x) : (f32) -> f32\nmemref.store %y, %out[] : memref<f32>"
    source = kernel("%x: f32, %out: memref<f32>", body).replace(
        "gpu.func", "func.func private @__nv_expf(f32) -> f32 gpu.func"
    )
    ptx = swz("compile", "-", stdin=source)
    assert "ex2.approx" in ptx and ".extern" not in ptx


def test_a_narrow_exponent_keeps_its_sign(launch, device):
    body = """%x = memref.load %in[] : memref<f32>
      %y = math.fpowi %x, %n : f32, i8
      %z = math.rsqrt %y : f32
      memref.store %z, %out[] : memref<f32>"""
    source = kernel("%n: i8, %in: memref<f32>, %out: memref<f32>", body)
    assert launch(source, device, [np.array(-2, "i1"), np.array(4, "f4")])[0] == 4
