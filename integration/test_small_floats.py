"""Conversions of 8-bit floats give the nearest number, in hardware and in software."""

import functools

import numpy as np
import pytest
from small_kernels import kernel
from swz_tools import gpu_problem, swz

# Fraction bits, bias, and what follows the largest number.
FORMATS = {
    "f8E4M3FN": (3, 7, "nan"),
    "f8E5M2": (2, 15, "inf"),
    "f8E4M3": (3, 7, "inf"),
    "f8E3M4": (4, 3, "inf"),
    "f8E4M3FNUZ": (3, 8, "unsigned"),
    "f8E5M2FNUZ": (2, 16, "unsigned"),
    "f8E4M3B11FNUZ": (3, 11, "unsigned"),
}
CASES = [(name, "sm_80") for name in FORMATS] + [("f8E4M3FN", "sm_89"), ("f8E5M2", "sm_89")]
WIDE = {"f16": "f2", "f32": "f4", "f64": "f8"}


def magnitudes(name):
    """The finite ones in the order of their bits, and then the one that would come next."""
    fraction, bias, end = FORMATS[name]
    bits = np.arange({"nan": 127, "inf": 128 - 2**fraction, "unsigned": 128}[end] + 1)
    exponent, low = bits >> fraction, bits % 2**fraction
    return np.where(exponent, low + 2**fraction, low) * 2.0 ** (np.maximum(exponent, 1) - bias - fraction)


def decode(name):
    """The value of each byte."""
    finite, end = magnitudes(name)[:-1], FORMATS[name][2]
    half = np.concatenate([finite, [np.inf] * (end == "inf"), np.full(128, np.nan)])[:128]
    values = np.concatenate([half, -half])
    if end == "unsigned":
        values[128] = np.nan
    return values


def nearest(name, numbers):
    steps, end = magnitudes(name), FORMATS[name][2]
    size = np.minimum(np.abs(np.nan_to_num(numbers.astype("f8"))), steps[-1])
    above = np.searchsorted(steps, size)
    below = np.maximum(above - 1, 0)
    up, down = steps[above] - size, size - steps[below]
    bits = np.where((up < down) | ((up == down) & (above % 2 == 0)), above, below)
    values = np.where(bits == len(steps) - 1, np.inf if end == "inf" else np.nan, steps[bits])
    values = np.where(np.isnan(numbers), np.nan, np.copysign(values, numbers))
    return values + 0.0 if end == "unsigned" else values


def convert(launch, device, arch, data, op, source, target, width):
    if device == "cuda" and arch == "sm_89" and (problem := gpu_problem(("--variant=tma",))):
        pytest.skip(problem)
    data = np.resize(data, -len(data) % (32 * width) + len(data))
    arrays = [f"memref<{len(data)}x{element}>" for element in (source, target)]
    a, b = (f"vector<{width}x{element}>" if width > 1 else element for element in (source, target))
    move, tail = ("affine.vector_{}", [f", {a}", f", {b}"]) if width > 1 else ("affine.{}", ["", ""])
    body = f"""affine.for %n = 0 to {len(data)} step {32 * width} {{
        %x = {move.format("load")} %in[%n + %t * {width}] : {arrays[0]}{tail[0]}
        %y = arith.{op} %x : {a} to {b}
        {move.format("store")} %y, %out[%n + %t * {width}] : {arrays[1]}{tail[1]}
      }}"""
    return data, launch(kernel(f"%in: {arrays[0]}, %out: {arrays[1]}", body, 32), device, [data], 1, f"--arch={arch}")[
        0
    ]


def assert_same(got, wanted):
    np.testing.assert_array_equal(got, wanted)
    assert (np.signbit(got) == np.signbit(wanted))[~np.isnan(wanted)].all()


@pytest.mark.parametrize(("wide", "width"), [("f16", 3), ("f32", 1), ("f64", 4)])
@pytest.mark.parametrize(("name", "arch"), CASES)
def test_every_byte_widens(launch, device, name, arch, wide, width):
    data, got = convert(launch, device, arch, np.arange(256, dtype="u1"), "extf", name, wide, width)
    assert_same(got, decode(name)[data].astype(WIDE[wide]))


@pytest.mark.parametrize(("wide", "width"), [("f16", 4), ("f32", 3), ("f64", 1)])
@pytest.mark.parametrize(("name", "arch"), CASES)
def test_rounding(launch, device, name, arch, wide, width):
    """Every f16, or each tie with its two neighbours."""
    steps = magnitudes(name)
    marks = np.concatenate([steps, (steps[1:] + steps[:-1]) / 2, [1e-40, 1e38, np.inf, np.nan]]).astype(
        WIDE["f32" if wide == "f16" else wide]
    )
    near = np.concatenate([marks, *(np.nextafter(marks, marks.dtype.type(end)) for end in (0, np.inf))])
    numbers = np.arange(2**16, dtype="u2").view("f2") if wide == "f16" else np.concatenate([near, -near])
    with np.errstate(invalid="ignore"):
        data, got = convert(launch, device, arch, numbers, "truncf", wide, name, width)
        assert_same(decode(name)[got], nearest(name, data))


@pytest.mark.parametrize("arch", ["sm_80", "sm_89", "sm_90"])
def test_instructions_are_used_where_they_exist(ptxas, arch):
    body = """%x = affine.vector_load %m[%t * 2] : memref<64xf8E4M3FN>, vector<2xf8E4M3FN>
      %y = arith.mulf %x, %x : vector<2xf8E4M3FN>
      affine.vector_store %y, %m[%t * 2] : memref<64xf8E4M3FN>, vector<2xf8E4M3FN>"""
    ptx = swz("compile", "-", f"--arch={arch}", stdin=kernel("%m: memref<64xf8E4M3FN>", body, 32))
    assert ptx.count("e4m3x2") == (0 if arch == "sm_80" else 2)
    assert "k" in ptxas(ptx, arch)


def test_arithmetic_rounds_once(launch, device):
    array = "memref<256xf8E4M3FN>"
    body = f"""%x = memref.load %in[%t] : {array}
      %y = arith.mulf %x, %x : f8E4M3FN
      memref.store %y, %out[%t] : {array}"""
    (got,) = launch(kernel(f"%in: {array}, %out: {array}", body, 256), device, [np.arange(256, dtype="u1")])
    values = decode("f8E4M3FN")
    assert_same(values[got], nearest("f8E4M3FN", values * values))


@pytest.mark.parametrize(("kind", "step"), [("add", np.add), ("mul", np.multiply), ("maximumf", np.maximum)])
def test_a_reduction_rounds_at_each_step(launch, device, kind, step):
    rows, results = "memref<64x4xf8E5M2>", "memref<64xf8E5M2>"
    body = f"""%row = affine.vector_load %in[%t, 0] : {rows}, vector<4xf8E5M2>
      %y = vector.reduction <{kind}>, %row : vector<4xf8E5M2> into f8E5M2
      memref.store %y, %out[%t] : {results}"""
    data = np.random.default_rng(0).integers(48, 72, (64, 4), "u1")
    (got,) = launch(kernel(f"%in: {rows}, %out: {results}", body, 64), device, [data])
    values = decode("f8E5M2")
    wanted = functools.reduce(lambda left, right: nearest("f8E5M2", step(left, right)), values[data].T)
    assert_same(values[got], wanted)


@pytest.mark.parametrize("name", FORMATS)
def test_subnormals_are_not_normal(launch, device, name):
    body = f"""%x = affine.vector_load %in[%t * 2] : memref<256x{name}>, vector<2x{name}>
      %is = math.isnormal %x : vector<2x{name}>
      %y = arith.extui %is : vector<2xi1> to vector<2xi8>
      affine.vector_store %y, %out[%t * 2] : memref<256xi8>, vector<2xi8>"""
    source = kernel(f"%in: memref<256x{name}>, %out: memref<256xi8>", body, 128)
    (got,) = launch(source, device, [np.arange(256, dtype="u1")])
    values, least = decode(name), 2.0 ** (1 - FORMATS[name][1])
    np.testing.assert_array_equal(got, np.isfinite(values) & (abs(values) >= least))
