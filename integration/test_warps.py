"""Shuffles and broadcasts of any type, and each type of mma.sync."""

import numpy as np
import pytest
from small_kernels import kernel
from swz_tools import random_bits, same_bits

TYPES = [("i8", 0), ("f16", 0), ("bf16", 0), ("f64", 0), ("i64", 0), ("f16", 3), ("i8", 7), ("f32", 4), ("f32", 1)]


def exchange(launch, device, element, length, op):
    """`op` makes %y from the %x of 64 threads, whose type it calls !t."""
    array, value = f"memref<64x{max(length, 1)}x{element}>", f"vector<{length}x{element}>" if length else element
    move, tail = ("affine.vector_", ", !t") if length else ("affine.", "")
    body = f"""%c3 = arith.constant 3 : i32
      %c32 = arith.constant 32 : i32
      %x = {move}load %in[%t, 0] : {array}{tail}
      {op}
      {move}store %y, %out[%t, 0] : {array}{tail}"""
    data = random_bits((64, max(length, 1)), element)
    return data, launch(f"!t = {value}\n" + kernel(f"%in: {array}, %out: {array}", body, 64), device, [data])[0]


@pytest.mark.parametrize(("element", "length"), TYPES)
@pytest.mark.parametrize(
    ("op", "source"),
    [
        ("%y, %ok = gpu.shuffle xor %x, %c3, %c32 : !t", lambda t: t ^ 3),
        ("%y, %ok = gpu.shuffle up %x, %c3, %c32 : !t", lambda t: np.where(t % 32 < 3, t, t - 3)),
        ("%y = gpu.subgroup_broadcast %x, specific_lane %c3 : !t", lambda t: t // 32 * 32 + 3),
        ("%y = gpu.subgroup_broadcast %x, first_active_lane : !t", lambda t: t // 32 * 32),
    ],
    ids=["xor", "up", "specific", "first"],
)
def test_any_type_moves(launch, device, element, length, op, source):
    data, got = exchange(launch, device, element, length, op)
    assert same_bits(got, data[source(np.arange(64))])


def test_the_first_lane_is_that_of_the_branch(launch, device):
    op = """%y = affine.if affine_set<(t) : (t mod 32 - 5 >= 0)>(%t) -> !t {
        %first = gpu.subgroup_broadcast %x, first_active_lane : !t
        affine.yield %first : !t
      } else {
        affine.yield %x : !t
      }"""
    data, got = exchange(launch, device, "f64", 0, op)
    threads = np.arange(64)
    assert same_bits(got, data[np.minimum(threads, threads // 32 * 32 + 5)])


def test_a_wide_reduction(launch, device):
    data, got = exchange(launch, device, "i64", 3, "%y = gpu.subgroup_reduce add %x : (!t) -> !t")
    assert same_bits(got, data.reshape(2, 32, 3).sum(axis=1).repeat(32, axis=0))


@pytest.mark.parametrize(("threads", "limit", "cluster"), [(16, 16, 32), (48, 48, 32), (64, 42, 32), (40, 40, 4)])
def test_a_reduction_counts_only_the_lanes_that_come(launch, device, threads, limit, cluster):
    array, condition = f"memref<{threads}xi32>", f"affine.if affine_set<(t) : (t <= {limit - 1})>(%t)"
    body = f"""%x = memref.load %in[%t] : {array}
      %y = gpu.subgroup_reduce add %x {"cluster(size = 4, stride = 4)" * (cluster < 32)} : (i32) -> i32
      memref.store %y, %out[%t] : {array}"""
    body = body if limit == threads else f"{condition} {{ {body} }}"
    data = np.arange(threads, dtype="i4") ** 2
    (got,) = launch(kernel(f"%in: {array}, %out: {array}", body, threads), device, [data])
    groups = np.arange(limit) & ~(31 if cluster == 32 else 12)
    assert got[:limit].tolist() == [data[:limit][groups == group].sum() for group in groups]


def test_a_block_reduces_halves(launch, device):
    body = """%x = memref.load %in[%t] : memref<48xf16>
      %y = gpu.all_reduce add %x uniform {} : (f16) -> f16
      memref.store %y, %out[%t] : memref<48xf16>"""
    (got,) = launch(kernel("%in: memref<48xf16>, %out: memref<48xf16>", body, 48), device, [np.arange(48, dtype="f2")])
    assert (got == 47 * 24).all()


# The types of A and B and their bits, that of the sums, and M and K.
PRODUCTS = [
    *[("f16", 16, sums, 16, k) for sums in ("f16", "f32") for k in (8, 16)],
    *[("bf16", 16, "f32", 16, k) for k in (8, 16)],
    *[("tf32", 32, "f32", 16, k) for k in (4, 8)],
    ("f64", 64, "f64", 8, 4),
    *[(name, 8, "i32", m, k) for name in ("s8", "u8") for m, k in [(8, 16), (16, 16), (16, 32)]],
    *[(name, 4, "i32", m, k) for name in ("s4", "u4") for m, k in [(8, 32), (16, 32), (16, 64)]],
    ("b1", 1, "i32", 16, 256),
]


def to_registers(matrix, name, bits):
    """Each lane's registers for a matrix whose rows run along K, as "Matrix Fragments" in the PTX ISA draws them."""
    each = max(32 // bits, 1)
    if name in ("f16", "tf32", "f64"):
        raw = matrix.astype(f"f{bits // 8}").view(f"u{bits // 8}")
    else:
        raw = matrix.astype("f4").view("u4") >> 16 if name == "bf16" else matrix % 2**bits
    words = (raw.astype("u8").reshape(len(matrix), -1, each) << np.arange(each, dtype="u8") * np.uint64(bits)).sum(2)
    # Upper or lower rows, group, step along K, lane in the group.
    return (
        words.reshape(-1, 8, words.shape[1] // 4, 4)
        .transpose(1, 3, 2, 0)
        .reshape(32, -1)
        .astype(f"u{max(bits // 8, 4)}")
    )


@pytest.mark.parametrize(("name", "bits", "sums", "m", "k"), PRODUCTS)
def test_mma(launch, device, name, bits, sums, m, k):
    rng = np.random.default_rng(k)
    low, high = {"s8": (-128, 128), "u8": (0, 256), "s4": (-8, 8), "u4": (0, 16), "b1": (0, 2)}.get(name, (-4, 5))
    a, b, c = (rng.integers(low, high, shape) for shape in [(m, k), (8, k), (m, 8)])

    def to_lanes(matrix):
        return (
            matrix.reshape(-1, 8, 4, 2).transpose(1, 2, 0, 3).reshape(32, -1).astype(f"{sums[0]}{int(sums[1:]) // 8}")
        )

    word = "i64" if bits == 64 else "i32"
    inputs = [to_registers(a, name, bits), to_registers(b, name, bits), to_lanes(c)]
    inputs[2] = inputs[2].view(f"u{int(word[1:]) // 8}")
    operand, total = ({"f16": "vector<2xf16>", "f64": "f64"}.get(name, "i32"), sums.replace("f16", "vector<2xf16>"))
    arrays = [f"memref<32x{array.shape[1]}x{word}>" for array in inputs]
    lines, lists = [], []
    for letter, array, type_, data in zip("ABC", arrays, [operand, operand, total], inputs, strict=True):
        names = [f"%{letter}{n}" for n in range(data.shape[1])]
        for n, value in enumerate(names):
            lines += [f"{value}w = affine.load %{letter}[%t, {n}] : {array}"]
            lines += [f"{value} = llvm.bitcast {value}w : {word} to {type_}"]
        lists.append(f"{letter}[{', '.join(names)}]")
    result = f"!llvm.struct<({', '.join([total] * inputs[2].shape[1])})>"
    extra = {"b1": "b1Op = #nvvm.mma_b1op<xor_popc>, "}.get(name, "")
    extra += "intOverflowBehavior = #nvvm.mma_int_overflow<wrapped>, " * (name[0] in "su")
    lines += [
        f"""%D = nvvm.mma.sync {" ".join(lists)} {{{extra}layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>,
          multiplicandAPtxType = #nvvm.mma_type<{name}>, multiplicandBPtxType = #nvvm.mma_type<{name}>,
          shape = #nvvm.shape<m = {m}, n = 8, k = {k}>}} : ({operand}, {operand}, {total}) -> {result}"""
    ]
    for n in range(inputs[2].shape[1]):
        lines += [f"%D{n} = llvm.extractvalue %D[{n}] : {result}", f"%D{n}w = llvm.bitcast %D{n} : {total} to {word}"]
        lines += [f"affine.store %D{n}w, %out[%t, {n}] : {arrays[2]}"]
    arguments = f"%A: {arrays[0]}, %B: {arrays[1]}, %C: {arrays[2]}, %out: {arrays[2]}"
    (got,) = launch(kernel(arguments, "\n".join(lines), 32), device, inputs)
    wanted = to_lanes(c + ((a[:, None] != b).sum(2) if name == "b1" else a @ b.T))
    assert np.array_equal(got.view(wanted.dtype), wanted)
