"""@swz.kernel: what it computes, and when it compiles again."""

import math
import re
import runpy
from types import SimpleNamespace

import numpy as np
import pytest
import swz
from cells import T, X, define


def run(library, kernel, x, y):
    kernel(library.put(x), y := library.put(y))
    return library.get(y)


@swz.kernel(block=(32, 32), grid=1)
def transpose(x, y):
    tile = swz.shared((32, 32), x.dtype)
    i, j = swz.thread_idx.y, swz.thread_idx.x
    tile[i, j] = x[i, j]
    swz.barrier()
    y[i, j] = tile.T[i, j]


def test_each_library(library):
    x = np.arange(1024, dtype="f4").reshape(32, 32)
    result = transpose(library.put(x), y := library.put(np.zeros_like(x)))
    np.testing.assert_array_equal(library.get(y if result is None else result), x.T)


def test_under_pytorchs_tracers(with_torch):
    import torch
    from torch.fx.experimental.proxy_tensor import make_fx

    kernel, _ = define("y[t] = 2 * x[t]")

    def model(x):
        kernel(x + 1, y := torch.empty_like(x))
        return y + 1

    x = with_torch.put(X)
    for traced in (torch.compile(model, backend="eager"), make_fx(model, tracing_mode="fake")(x)):
        np.testing.assert_array_equal(with_torch.get(traced(x)), 2 * X + 3)


RESULTS = {
    "y[t] = x[t - 1] + x[::-1][t] + x[4:][::2][t % 14]": np.roll(X, 1) + X[::-1] + X[4::2][T % 14],
    "y.reshape(4, -1).T[t // 4, t % 4] = x[...][t]": X.reshape(8, 4).T.ravel(),
    "y[t] = x[t // 16 * 16 :][:16].reshape(2, 8)[1, t % 8]": X[T // 16 * 16 + 8 + T % 8],
    "if t == 0: return\nrow = x.reshape(4, 8)[t % 4].reshape(2, 4)\ny[t] = row[1, 1]": X[T % 4 * 8 + 5] * (T > 0),
    "k = 1\nfor _ in range(t): k -= 1\ny[t] = x[k] + k // 3": X[1 - T] + (1 - T) // 3,
    "for v in x[t::4]: y[t] += v": [X[t::4].sum() for t in T],
    "own = swz.private(2, int)\nown[0], own[1] = 1, t\nfor v in reversed(own): own[0] += v\ny[t] = own[0]": 2 + 2 * T,
    "y[t] = operator.add(*reversed(swz.load(x, 0, 2) * t)) + operator.xor(t, 1)": (X[0] + X[1]) * T + (T ^ 1),
    "for k in range(3): y[t] += 2**k * np.square(t)": 7 * T * T,
    "y[t] = x[max(t - 1, 0) : t + 2].size + x[-3:-1][0]": 3 - (T % 31 == 0) + X[-3],
    "y[t] = sum({'a': t, 'b': 1}.values()) + swz.cast(1.5, 'f4') + swz.cast(0.5, 'f16')": T + 3,
    "v = swz.cast(t, 'bfloat16')\ny[t] = (v.dtype == 'bfloat16') + 2 * (x.dtype == v.dtype)": [1] * 32,
    "y[t] = sum(map(abs, x[:3])) + x[t:].size + max(x[4:8])": abs(X[:3]).sum() + 32 - T + X[4:8].max(),
    "y[t] = swz.shuffle(x[t], xor=3) + swz.shuffle(t, 31 - t) + swz.shuffle(x[t] > 0, down=2)": (
        X[T ^ 3] + 31 - T + (X[np.where(T < 30, T + 2, T)] > 0)
    ),
    "swz.atomic('add', y, t % 2, x[t]); swz.atomic('min', y, 2, x[t]); swz.atomic('or', y, -1, 1 << t % 8)": (
        [X[::2].sum(), X[1::2].sum(), X.min(), *[0] * 28, 255]
    ),
    "if t < 8: swz.store(y, 4 * t, np.where((v := swz.load(x, 4 * t, 4)) > 0, v // 3, -v)[::-1])": (
        np.where(X > 0, X // 3, -X).reshape(8, 4)[:, ::-1].ravel()
    ),
    "y[t] = swz.load(x[::2], 3, 4)[t % 4 - 4] + x[t].view(np.int8)[1]": X[6:14:2][T % 4] + X.view("i1")[1::4],
    "y[t] = np.float32(x[t]).view(np.int32) ^ swz.cast(1.5, 'bfloat16').view(np.int16)": X.astype("f4").view("i4")
    ^ 0x3FC0,
    "y[t] = round(t / 2) + math.floor(x[t] / 3) + int(-t / 4) + np.clip(x[t], -2, t) + x[t] ** 3": (
        np.rint(T / 2) + X // 3 - T // 4 + np.clip(X, -2, T) + X**3
    ),
    "own = swz.private(4, int)\nfor k in range(4): own[k] = t * k\ny[t] = own[x[t] % 4]": T * (X % 4),
    "first, *rest, last = x[:5]\ny[t] = (lambda a, *b, c=2, **d: a + b[1] * c + d['e'])(last, *rest, e=first)": (
        [X[4] + 2 * X[2] + X[0]] * 32
    ),
    """
    old, new = swz.shared(32, x.dtype), swz.shared(32, x.dtype)
    old[t], distance = x[t], 1
    while distance < 32:
        swz.barrier()
        new[t] = old[t] + (old[t - distance] if t >= distance else 0)
        old, new, distance = new, old, 2 * distance
    y[t] = old[t]
    """: X.cumsum(),
    """
    total = 0
    def count(v):
        nonlocal total
        total += v
    for k in range(t):
        if k % 3: count(x[k])
    y[t] = total
    """: np.cumsum(X * (T % 3 > 0)) - X * (T % 3 > 0),
    """
    sums = [0, 0]
    for k in range(t):
        sums = [own + k * j for j, own in enumerate(sums, 1)]
    y[t] = sums[1]
    """: T * (T - 1),
    """
    for v in x[:8]:
        if v > t: break
    else:
        v = -1
    y[t] = v
    """: [next((v for v in X[:8] if v > t), -1) for t in T],
}


@pytest.mark.parametrize("body", RESULTS, ids=range(len(RESULTS)))
def test_results(mutable, body):
    np.testing.assert_array_equal(run(mutable, define(body)[0], X, np.zeros_like(X)), RESULTS[body])


def test_math(mutable):
    text = "np.exp(v) + np.sqrt(abs(v)) * math.cos(v) + np.arctan2(v, 2) + abs(v) ** 1.5 + np.floor(v) + np.isinf(v)"
    x = X.astype("f4") / 8
    result = run(mutable, define(f"v = x[t]\ny[t] = {text} + swz.rsqrt(t + 1)")[0], x, np.zeros_like(x))
    np.testing.assert_allclose(result, [eval(text) for v in x] + (T + 1) ** -0.5, rtol=1e-5)


def test_doubles_round_once_to_16_bits(mutable):
    """By way of float32, each would become a tie, and round down to 1."""
    kernel, _ = define("y[t] = np.float16(x[0]) if t else swz.cast(x[1], 'bfloat16').astype(np.float16)")
    result = run(mutable, kernel, 1 + np.array([2**-11, 2**-8]) + 2**-40, np.zeros(32))
    assert list(result[:2]) == [1 + 2**-7, 1 + 2**-10]


def test_numbers_as_arguments(mutable):
    @swz.kernel(block=32, grid=lambda y, *_: len(y) // 32)
    def fill(y, a, b, c, is_on):
        i = swz.block_idx.x * swz.block_dim.x + swz.thread_idx.x
        y[i] = i // a + b + (c + 200) * is_on

    for size, a in ((32, -3), (64, 5)):
        fill(y := mutable.put(np.zeros(size)), a, 0.1, np.uint8(100), True)
        np.testing.assert_array_equal(mutable.get(y), np.arange(size) // a + 0.1 + 44)
    with pytest.raises(OverflowError, match="64 bits"):
        fill(y, 2**63, 0.1, np.uint8(100), True)


@pytest.mark.parametrize("dtype", ["i1", "f2", "f8"])
@pytest.mark.parametrize("shape", [(64, 128), (70, 45)])
def test_copies(mutable, shape, dtype):
    @swz.kernel(block=128, grid=lambda x, y: (-(-x.shape[1] // 64), -(-x.shape[0] // 64)))
    def tiled(x, y):
        rows, cols = (slice(64 * k, 64 * k + 64) for k in (swz.block_idx.y, swz.block_idx.x))
        tile = swz.shared((64, 64), x.dtype, layout="auto")
        swz.copy(x[rows, cols], tile)
        swz.barrier()
        swz.copy(tile.T, y[cols, rows])

    x = np.random.default_rng(0).integers(-99, 99, shape).astype(dtype)
    np.testing.assert_array_equal(run(mutable, tiled, x, np.zeros(shape[::-1], dtype)), x.T)


def test_asynchronous_copies_with_a_fill(mutable):
    kernel, _ = define("""
        stages = swz.shared((2, 32), x.dtype)
        for k in range(2):
            swz.copy(x[32 * k : 32 * k + 32], stages[k], fill=-1, asynchronous=True, alignment=16)
            swz.commit_copies()
        for k in (0, 1):
            swz.wait_copies(pending=1 - k)
            swz.barrier()
            y[k, t] = stages[k, t]
    """)
    result = run(mutable, kernel, np.arange(40, dtype="i4"), np.zeros((2, 32), "i4"))
    np.testing.assert_array_equal(result.ravel(), [*range(40), *[-1] * 24])


def test_half_precision_product(mutable):
    kernel, _ = define("""
        tile = swz.shared((32, 16), np.float16)
        swz.store(tile, (t, 0), swz.load(x, (t, 0), 16))
        swz.barrier()
        a, b = swz.ldmatrix(tile, (t % 16, t // 16 * 8)), swz.ldmatrix(tile[16:], (t % 16, 0), 2, transpose=True)
        for half, pair in enumerate(swz.mma(a, b, swz.vector([[1, 1]] * 2, np.float32))):
            swz.store(y, (t // 4 + 8 * half, t % 4 * 2), pair)
    """)
    x = np.random.default_rng(0).integers(-4, 4, (32, 16)).astype("f2")
    np.testing.assert_array_equal(run(mutable, kernel, x, np.zeros((16, 8), "f4")), x[:16] @ x[16:, :8] + 1)


def test_print(capfd):
    define("if t == 3: print('100% of', t, x[0], t / 2)")[0](X, X.copy())
    assert capfd.readouterr().out == "100% of 3 -10 1.5\n"


def test_bounds_remove_the_ops_for_negative_numbers():
    kernel, _ = define("""
        for d in range(1, 8):
            if t < d: continue
            y[2 * t - (t & d) >> 1] = x[t - d] + x[(t - d) // 3 % 5] + x[31 - t]
    """)
    text = kernel.specialize(X, X.copy()).mlir
    assert "scf.for" in text and not re.search("select|divsi|shrsi", text), text


def test_the_code_does_not_depend_on_the_addresses_of_lists():
    body = "sums = [[0] for _ in range(8)]\nfor k in range(t):\n    for own in sums: own[0] += x[k]\n"
    body += "y[t] = sum(own[0] for own in sums)"
    texts = {define(body)[0].specialize(X, X.copy()).mlir for _ in range(4)}
    assert len(texts) == 1


def test_a_while_loop_has_its_body_in_the_second_region():
    text = define("k = t\nwhile x[k] < 20:\n    y[k], k = 1, (k + 1) % 32")[0].specialize(X, X.copy()).mlir
    assert (
        re.search(r"scf.while.*memref.load.*scf.condition.*} do {.*memref.store", text, re.S) and "scf.if" not in text
    )


def test_strided_misaligned_and_overlapping_arguments(mutable):
    kernel, _ = define("if t == 0:\n    v = x[0]\n    swz.store(y, 0, swz.load(x, 0, 4) + 1)\n    y[4] = x[0] - v")
    for first, second in [
        (np.s_[:8], np.s_[8:16]),
        (np.s_[:8], np.s_[:8]),
        (np.s_[1:9], np.s_[16::2]),
        (np.s_[::4], np.s_[:8]),
    ]:
        expected, actual = X.copy(), mutable.put(X)
        x, y = expected[first], expected[second]
        v, y[:4] = x[0], x[:4] + 1
        y[4] = x[0] - v
        kernel(actual[first], actual[second])
        np.testing.assert_array_equal(mutable.get(actual), expected)
    kernel(np.broadcast_to(X[:1], 8), y := np.zeros(8, "i4"))
    assert list(y[:4]) == [X[0] + 1] * 4
    with pytest.raises(ValueError, match="negative strides"):
        kernel(X[::-1], y)


def test_no_change_outside_leaves_a_stale_kernel():
    def set_inner(value):
        nonlocal inner
        inner = value

    def helper(extra=0):
        return inner + extra

    inner, settings = 0, SimpleNamespace(size=0, more={"key": [0]})
    body = "y[t] = N + helper() + settings.size + settings.more['key'][-1] + table[1] + abs(0)"
    kernel, scope = define(body, N=0, helper=helper, settings=settings, table=np.zeros(2))
    changes = [
        lambda: scope.update(N=1),
        lambda: set_inner(1),
        lambda: setattr(helper, "__defaults__", (1,)),
        lambda: setattr(settings, "size", 1),
        lambda: settings.more["key"].append(1),
        lambda: settings.more.update(key=[2]),
        lambda: scope["table"].fill(1),
        lambda: scope.update(abs=math.exp),
        lambda: scope.update(helper=define),
    ]
    y = np.zeros(32)
    for total, change in enumerate(changes):
        kernel(X, y)
        assert y[0] == total and kernel.specialize(X, y) is kernel.specialize(X.copy(), y)
        change()
    with pytest.raises(swz.Error, match="missing a required argument"):
        kernel(X, y)


def test_a_layout_function_is_an_ordinary_helper():
    body = (
        "tile = swz.shared((32, 32), 'float32', layout=lambda i, j: i * PITCH + j)\ntile[t, 0] = 1\ny[t] = tile[t, t]"
    )
    kernel, scope = define(body, PITCH=32)
    before = swz.conflicts(kernel.specialize(X, y := X.copy())).kernels[0].wavefronts
    scope["PITCH"] = 33
    assert (before, swz.conflicts(kernel.specialize(X, y)).kernels[0].wavefronts) == (33, 3)


@pytest.mark.parametrize("result", ["(i, i ^ j)", "(i, (i + j) % 32)", "32 * i + (j if i % 2 else 31 - j) + i // 2"])
def test_a_layout_function_is_what_it_is_for_compile(result):
    body = "tile = swz.shared((32, 32), x.dtype{})\ntile[t, 0] = x[t]\nswz.barrier()\ny[t] = tile[31 - t, 0]"
    kernel, _ = define(body.format(f", layout=lambda i, j: {result}"))
    kernel(X, y := X.copy())
    np.testing.assert_array_equal(y, X[::-1])
    plain = define(body.format(""))[0].specialize(X, y)
    assert kernel.specialize(X, y).ptx == plain.with_layouts({"tile": eval(f"lambda i, j: {result}")}).ptx


def test_a_specialized_kernel_knows_the_signs_of_its_arrays():
    kernel = define("tile = swz.shared(32, x.dtype)\ntile[t] = x[t]\ny[t] = tile[t]")[0].specialize(
        X, y := np.zeros(32)
    )
    for own in (kernel, kernel.with_layouts({"tile": "auto"})):
        own(X, y)
        with pytest.raises(TypeError, match=r"takes 32xsi32, but .* uint32"):
            own(X.astype("u4"), y)


def test_the_methods_of_a_compiled_kernel():
    kernel, _ = define("y[t] = x[t]")
    assert "agrees" in kernel.verify(X, X.copy(), block=16, device="cpu")
    with pytest.raises(AttributeError, match=r"use .specialize\(\*arguments\).mlir"):
        print(kernel.mlir)


def test_pytorchs_dtypes_equal_an_arrays(with_torch):
    import torch

    kernel, _ = define("y[t] = (x.dtype == torch.int32) + 2 * (x.dtype == torch.bfloat16)", torch=torch)
    np.testing.assert_array_equal(run(with_torch, kernel, X, X.copy()), [1] * 32)


def test_a_bad_access_is_counted_from_the_start_of_its_array():
    memory = np.zeros(128, "i4")
    for start in (0, 4, 8):
        with pytest.raises(swz.Error, match=r"at byte 128 of argument 1, .* it has 128 bytes"):
            define("y[t + 1] = 1")[0](X, memory[start : start + 32])


def test_missing_and_changed_source(tmp_path):
    exec("def kernel(x): pass", scope := {})
    with pytest.raises(swz.Error, match="has not kept the source of kernel"):
        swz.kernel(scope["kernel"])
    (path := tmp_path / "module.py").write_text("def kernel(x):\n    x[0] = 1\n")
    scope = runpy.run_path(str(path))
    path.write_text("def kernel(x):\n    x[0] = 22\n")
    with pytest.raises(swz.Error, match="has changed since kernel was defined"):
        swz.kernel(scope["kernel"])
