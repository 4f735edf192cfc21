"""@swz.kernel: what it computes, what it refuses, and when it compiles again."""

import linecache
import math
import re
import runpy
import textwrap
from types import SimpleNamespace

import numpy as np
import pytest
import swz


def define(body, **names):
    """A kernel of one warp, defined as a notebook does it: its source is only in `linecache`."""
    source = f"def kernel(x, y):\n    t = swz.thread_idx.x\n{textwrap.indent(textwrap.dedent(body).strip(), '    ')}\n"
    file = f"<cell-{hash(source)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(True), file)
    exec(compile(source, file, "exec"), scope := {"swz": swz, "np": np, "math": math, **names})
    return swz.kernel(block=32, grid=1)(scope["kernel"]), scope


def run(library, kernel, x, y):
    kernel(library.put(x), y := library.put(y))
    return library.get(y)


T = np.arange(32)
X = (T * 7 % 32 - 10).astype("i4")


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


ERRORS = {
    "if t: v = 1\ny[t] = v": "not every path through line 3 assigns it",
    "for k in range(t): pass\ny[t] = k": "not every path",
    "v = x[0]\nif t: v = 0.5\ny[t] = v": "float on one path through line 4, and int32 on another",
    "v = x[0]\nfor k in range(3): v = v / 2": "int32 on one path through line 4, and float64 on another",
    "y[t] = min(t - 5, np.uint32(x[t]))": "may not fit in uint32",
    "own = []\nif t: own.append(1)\ny[t] = len(own)": "a sequence of 1 on one path",
    "own = []\nfor k in range(3):\n    own.append(k)": "a sequence of 0 on one path",
    "own = [1]\nfor v in own: own += [2] * (v == 1) if t > 3 and own.append(3) else []": "cannot be used here",
    "a, b = [1], [2]\nc = a if t else b\nc[0] = 5": "line 4 picks one of two lists",
    "a = swz.private(1, int)\nfor k in range(3):\n    a[0] = 1; a = swz.private(1, int)": "that a loop makes",
    "items = zip((1, 2))": "make a list of it",
    "OUTSIDE.append(1)": "cannot change a list from outside",
    "y[t] = [1, 2][t % 2]": "must be a constant",
    "y[t] = x[t] + 2**31": "2147483648 does not fit in int32",
    "y[t] = np.float16(x[t]) + 1e5": "does not fit in float16",
    "y[t] = np.uint8(x[t]) + 100 * t": "may not fit in uint8",
    "y[t] = (t << 40) * (t << 30) >> 60": "more than 64 bits",
    "y[t] = np.uint64(x[t]) < x[0]": "no integer of 64 bits holds both",
    "y[t] = ~(t < 3)": "one thing in Python and another in NumPy",
    "y[t] = x[t + 32]": "out of bounds",
    "y[t] = x[-33]": "out of bounds",
    "y[t] = x[t / 2]": "expected an integer, but got float",
    "y[t] = x[t > 2]": "expected an integer, but got bool",
    "y[t] = t // 0": "division by zero",
    "y[:] = 0": "one number in one element",
    "y += 1": "not with arrays",
    "if swz.load(x, 0, 2) > 0: pass": "neither true nor false",
    "y[t] = isinstance(t, int)": "only on constants",
    "y[t] = (t, 1) == (2, 1)": "known only at run time",
    "y[t] = sum([k for k in (1, 2) if k < t])": "known only at run time",
    "y[t] = np.random.rand()": "use it outside",
    "y[t] = OUTSIDE[1][t]": "pass it as an argument",
    "return t": "returns nothing",
    "while True: pass": "never ends",
    "f = lambda n: f(n - 1) if n else 0; f(x[t])": "recursion must end",
    "with x: pass": "kind of statement",
    "assert x.ndim == 2, 'a matrix'": "assertion failed: a matrix",
    "swz.copy(x[:16], swz.shared(32, x.dtype))": r"the shapes \(16\) and \(32\) differ",
}


@pytest.mark.parametrize("body", ERRORS, ids=range(len(ERRORS)))
def test_errors_name_the_last_line(body):
    kernel, _ = define(body, OUTSIDE=[1, np.zeros(10**5)])
    with pytest.raises(swz.Error, match=rf"^<cell-.*>:{body.count(chr(10)) + 3}:\d+: error: .*{ERRORS[body]}"):
        kernel(X, X.copy())


def test_errors_at_run_time_name_lines():
    kernel, _ = define("def put(a):\n    a[0] = t\nput(swz.shared(4, int))")
    with pytest.raises(swz.Error, match=r">:4:9: error: .* is in a race"):
        kernel(X, X.copy())
    with pytest.raises(swz.Error, match=r">:3:5: error: .*x\[t\] < 20"):
        define("assert x[t] < 20")[0](X, X.copy())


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


def test_missing_and_changed_source(tmp_path):
    exec("def kernel(x): pass", scope := {})
    with pytest.raises(swz.Error, match="has not kept the source of kernel"):
        swz.kernel(scope["kernel"])
    (path := tmp_path / "module.py").write_text("def kernel(x):\n    x[0] = 1\n")
    scope = runpy.run_path(str(path))
    path.write_text("def kernel(x):\n    x[0] = 22\n")
    with pytest.raises(swz.Error, match="has changed since kernel was defined"):
        swz.kernel(scope["kernel"])
