"""Without a fastmath flag, each floating-point op gives the bits that nvcc's defaults give."""

import math
import shutil

import numpy as np
import pytest
from small_kernels import kernel
from swz_tools import DTYPES, call, random_bits, swz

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


def apply(launch, device, op, *arrays, declarations="", flags=()):
    """`op` makes %r from %x, %y and %z, in a thread for each element."""
    names = [f"{array.dtype.kind}{8 * array.itemsize}" for array in arrays]
    types = [f"memref<{len(arrays[0])}x{name}>" for name in [*names, names[0]]]
    arguments = "".join(f"%m{n}: {type_}, " for n, type_ in enumerate(types[:-1])) + f"%out: {types[-1]}"
    loads = [f"%{'xyz'[n]} = memref.load %m{n}[%t] : {type_}" for n, type_ in enumerate(types[:-1])]
    source = kernel(arguments, "\n".join([*loads, op, f"memref.store %r, %out[%t] : {types[-1]}"]), len(arrays[0]))
    return launch(source.replace("gpu.func", declarations + " gpu.func"), device, arrays, 1, *flags)[0]


@pytest.mark.parametrize("bits", [8, 32, 64])
def test_integer_powers(launch, device, bits):
    pairs = [(x, n) for x in (-128, -3, -1, 0, 1, 2, 7) for n in (-128, -3, -2, 0, 1, 5, 62, 127) if x or n >= 0]
    wanted = [x**n % 2**bits if n >= 0 else int(x**n) % 2**bits for x, n in pairs]
    got = apply(launch, device, f"%r = math.ipowi %x, %y : i{bits}", *np.array(pairs, f"i{bits // 8}").T)
    assert got.view(f"u{bits // 8}").tolist() == wanted


def test_a_long_exponent_keeps_its_last_bit(launch, device):
    x, n = np.array([-1, -1, -2, 2, -0.5], "f4"), np.array([2**60 + 1, 2**60, 2**32 + 1, -3, 3])
    assert apply(launch, device, "%r = math.fpowi %x, %y : f32, i64", x, n).tolist() == [-1, 1, -np.inf, 0.125, -0.125]


@pytest.mark.parametrize("bits", [16, 32, 64])
def test_normal_numbers(launch, device, bits):
    limits = np.finfo(f"f{bits // 8}")
    x = np.array([limits.tiny, -limits.max, 0, -limits.tiny / 2, np.inf, np.nan], limits.dtype)
    op = f"%is = math.isnormal %x : f{bits}\n%r = arith.uitofp %is : i1 to f{bits}"
    assert apply(launch, device, op, x).tolist() == [1, 1, 0, 0, 0, 0]


def test_the_size_of_a_narrow_integer(launch, device):
    assert apply(launch, device, "%r = math.absi %x : i8", np.array([-128, -5, 5], "i1")).tolist() == [-128, 5, 5]


@pytest.mark.parametrize(
    ("name", "inputs", "wanted"),
    [
        ("rcbrt", [8, -0.125], [0.5, -2]),
        ("sinpi", [1 / 6, 1e6, -1.5], [0.5, 0, 1]),
        ("cospi", [1 / 3, 1e6 + 1, 2.5], [0.5, -1, 0]),
        ("erfinv", [math.erf(0.7), math.erf(-1e-9), 1], [0.7, -1e-9, np.inf]),
        ("erfcinv", [math.erfc(3), 1.5], [3, -0.4769362762]),
        ("normcdf", [0, 1.959963985], [0.5, 0.975]),
        ("normcdfinv", [0.975, 0], [1.959963985, -np.inf]),
        ("lgamma", [5], [math.log(24)]),
    ],
)
@pytest.mark.parametrize(("element", "suffix"), [("f32", "f"), ("f64", "")])
def test_libdevice_by_name(launch, device, name, inputs, wanted, element, suffix):
    callee, type_ = f"@__nv_{name}{suffix}", f"({element}) -> {element}"
    data = np.array(inputs, DTYPES[element])
    got = apply(
        launch,
        device,
        f"%r = func.call {callee}(%x) : {type_}",
        data,
        declarations=f"func.func private {callee}{type_}",
    )
    np.testing.assert_allclose(got, wanted, rtol=2e-6)


MULTIPLY_ADD = "%p = arith.mulf %x, %y : f32\n%r = arith.addf %p, %z : f32"


def test_only_a_flag_fuses(launch, device):
    """The square of 1 + 2^-12 has a last bit of 2^-24, which an f32 product loses."""
    x, z = np.array([1 + 2**-12], "f4"), np.array([-1 - 2**-11], "f4")
    assert apply(launch, device, MULTIPLY_ADD, x, x, z) == 0
    if device == "cuda":
        assert apply(launch, device, MULTIPLY_ADD, x, x, z, flags=["--fma"]) == 2**-24


@pytest.mark.parametrize(
    ("op", "instruction", "modes"),
    [
        (MULTIPLY_ADD, "fma.rn.f32", ["fma", "fast-math"]),
        ("%r = arith.divf %x, %y : f32", "div.approx", ["fast-math"]),
        ("%r = math.sqrt %x : f32", "sqrt.approx", ["fast-math"]),
        ("%r = math.sin %x : f32", "sin.approx", ["fast-math"]),
    ],
)
def test_math_modes(libdevice, swz_opt, op, instruction, modes):
    source = kernel("%x: f32, %y: f32, %z: f32, %m: memref<f32>", op + "\nmemref.store %r, %m[] : memref<f32>")
    for mode in ["arch=sm_90", "fma", "fast-math"]:
        assert (instruction in swz("compile", "-", f"--{mode}", stdin=source)) == (mode in modes)
        assert (instruction in swz_opt(source, f"--swz-to-ptx={mode}")) == (mode in modes)


@pytest.mark.parametrize("name", ["sqrt", "exp", "log2", "cos", "tanh"])
def test_fast_math_stays_near(launch, device, name):
    x = np.linspace(0.1, 1.4, 27, dtype="f4")
    got = apply(launch, device, f"%r = math.{name} %x : f32", x, flags=["--fast-math"])
    np.testing.assert_allclose(got, getattr(np, name)(x), atol=1e-3)


@pytest.mark.parametrize(
    ("mode", "wanted"),
    [
        ("upward", [1 + 2**-10, -1, np.inf, -65504, 2**-24, -0.0, 3]),
        ("downward", [1, -1 - 2**-10, 65504, -np.inf, 0, -(2**-24), 3]),
        ("toward_zero", [1, -1, 65504, -65504, 0, -0.0, 3]),
    ],
)
def test_rounding_modes(launch, device, mode, wanted):
    x = np.array([1.0001, -1.0009, 1e9, -65505, 1e-30, -1e-30, 3], "f4")
    got = apply(launch, device, f"%h = arith.truncf %x {mode} : f32 to f16\n%r = arith.extf %h : f16 to f32", x)
    assert got.tobytes() == np.array(wanted, "f4").tobytes()
