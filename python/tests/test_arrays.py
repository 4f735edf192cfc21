"""swz.permute gives NumPy's bits for any view of any library."""

import math
import random

import numpy as np
import pytest
import swz


def random_array(shape, dtype):
    data = np.random.default_rng(0).integers(0, 2 if dtype == "?" else 100, math.prod(shape) * np.dtype(dtype).itemsize)
    return data.astype("u1").view(dtype).reshape(shape)


def check(library, got, wanted):
    got = library.get(got)
    assert (got.shape, got.dtype, got.tobytes()) == (wanted.shape, wanted.dtype, wanted.tobytes())
    assert got.flags.c_contiguous


@pytest.mark.parametrize("dtype", ["?", "u1", "f2", "i4", "f8", "c8", "c16"])
def test_types(permute, library, dtype):
    data = random_array((3, 5, 34, 7), dtype)
    result = permute(x := library.put(data), (0, 2, -1, 1))
    assert type(result) is type(x) and result.device == x.device
    check(library, result, data.transpose(0, 2, 3, 1))


@pytest.mark.parametrize(
    ("shape", "dims"), [((), ()), ((1, 1), (1, 0)), ((4, 0, 3), (2, 0, 1)), ((5,), (0,)), ((64, 48), [1, 0])]
)
def test_corners(permute, library, shape, dims):
    data = random_array(shape, "f4")
    check(library, permute(library.put(data), dims), data.transpose(dims))


@pytest.mark.parametrize("seed", range(12))
def test_views(permute, mutable, seed):
    rng = random.Random(seed)
    shape = [rng.choice([1, 3, 8, 17, 32]) for _ in range(3)]
    data = random_array(shape, rng.choice(["u1", "f2", "f4", "c8"]))
    steps = [1, 1, 2] + [-1] * (mutable.name != "torch")
    index = tuple(slice(rng.randrange(min(size, 3)), None, rng.choice(steps)) for size in shape)
    swap, dims = rng.sample(range(3), 2), rng.sample(range(3), 3)
    got = permute(mutable.put(data)[index].swapaxes(*swap), dims)
    check(mutable, got, data[index].swapaxes(*swap).transpose(dims))


@pytest.mark.parametrize(
    "view",
    [
        np.broadcast_to(np.arange(40, dtype="i2"), (9, 40)),
        np.lib.stride_tricks.sliding_window_view(np.arange(50, dtype="f4"), 16),
        np.arange(257, dtype="u1")[1:].view("i4").reshape(8, 8),
        np.arange(60, dtype=">i4").reshape(6, 10),
        np.arange(150, dtype="u1").view("i1,i4").reshape(5, 6)["f1"],
        np.arange(61, dtype="f4")[1:].view("c8").reshape(5, 6),
    ],
    ids=["broadcast", "windows", "misaligned", "swapped", "field", "complex"],
)
def test_views_of_numpy(permute, view):
    np.testing.assert_array_equal(permute(view, (1, 0)), view.T, strict=view.dtype.isnative)


def test_conversion(permute, library):
    data = np.random.default_rng(0).normal(0, 100, (9, 35, 6)).astype("f4")
    for dtype in ("float16", np.float16, "f16", library.put(data.astype("f2")).dtype):
        check(library, permute(library.put(data), (2, 0, 1), dtype=dtype), data.transpose(2, 0, 1).astype("f2"))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("source", "target"), [("u1", "f4"), ("i1", "f2"), ("u2", "f2"), ("i4", "f4"), ("u4", "f4"), ("i8", "f8")]
)
def test_integers_become_floats(permute, library, source, target):
    data = np.random.default_rng(0).integers(0, 256, 37 * 8 * 3 * int(source[1]), "u1").view(source).reshape(37, 8, 3)
    got = permute(library.put(data), (2, 0, 1), dtype=np.dtype(target))
    check(library, got, data.transpose(2, 0, 1).astype(target))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("source", ["f4", "f8"])
@pytest.mark.parametrize(
    "target", ["float16", "bfloat16", "float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz"]
)
def test_conversion_is_that_of_the_library(permute, library, source, target):
    """Around each type's largest number, and just past ties, where rounding to float32 first would show."""
    if target != "float16" and library.name != "torch":
        if library.name == "cupy":
            pytest.skip("CuPy converts to no such type")
        pytest.importorskip("ml_dtypes")
    large = [240, 247, 248, 448, 464, 465, 57344, 61000, 61440, 65519, 65520, 3.4e38, np.inf, np.nan]
    numbers = np.array([*large, *(1 + 2.0**-bits + 2**-40 for bits in (3, 4, 8, 11))], source)
    x = library.put(np.stack([numbers, -numbers]))
    got = permute(x, (1, 0), dtype=target)
    if library.name == "torch":
        got, wanted = got.float(), x.T.to(got.dtype).float()
    else:
        got, wanted = got.astype("f4"), x.T.astype(target).astype("f4")
    np.testing.assert_array_equal(library.get(got), library.get(wanted))


def test_a_result_is_a_copy_unless_a_view_is_allowed(permute, mutable):
    x = mutable.put(np.zeros((4, 1, 3), "f4"))
    permute(x, (1, 0, 2))[...] = 1
    swz.permute(x, (2, 1, 0), copy=False)[...] = 1
    assert not x.any()
    swz.permute(x, (1, 0, 2), copy=False)[...] = 1
    assert x.all()


def test_booleans_become_floats(permute, library):
    data = random_array((9, 35), "?")
    check(library, permute(library.put(data), (1, 0), dtype="float16"), data.T.astype("f2", order="C"))


def test_float64_to_out(permute, mutable):
    x = mutable.put(np.full((2, 3), 1 + 2**-11 + 2**-40))
    got, wanted = (mutable.put(np.zeros((3, 2), "f2")) for _ in range(2))
    wanted[...] = x.T
    check(mutable, permute(x, (1, 0), out=got), mutable.get(wanted))


def test_out(permute, mutable):
    data = np.arange(6 * 20, dtype="f4").reshape(6, 20)
    backing = np.full((21, 12), -1, "f2")
    for find in (
        lambda a: a.reshape(-1)[1:121].reshape(20, 6),
        lambda a: a.reshape(-1)[:120].reshape(6, 20).T,
        lambda a: a[1:, ::2],
    ):
        whole, wanted = mutable.put(backing), backing.copy()
        find(wanted)[...] = data.T
        assert permute(mutable.put(data), (1, 0), out=(out := find(whole))) is out
        check(mutable, whole, wanted)


def test_out_can_be_the_input(permute, mutable):
    x = mutable.put(data := random_array((70, 70), "i4"))
    check(mutable, permute(x, (1, 0), out=x), data.T)


@pytest.mark.parametrize(
    ("dims", "keywords", "error", "message"),
    [
        ((0, 0), {}, ValueError, "each of the array's 2 axes once"),
        ((0, 2), {}, ValueError, "each of the array's 2 axes once"),
        ((0,), {}, ValueError, "each of the array's 2 axes once"),
        ((1, 0), {"dtype": "int16"}, TypeError, "only from real numbers and booleans to floats, not int32 to int16"),
        ((1, 0), {"kernel": "yes"}, ValueError, "kernel must be 'auto', 'wait' or 'always'"),
        ((1, 0), {"dtype": "f17"}, TypeError, "no element type 'f17'"),
        ((1, 0), {"out": [1]}, TypeError, "array"),
    ],
)
def test_bad_calls(permute, library, dims, keywords, error, message):
    with pytest.raises(error, match=message):
        permute(library.put(np.zeros((2, 3), "i4")), dims, **keywords)


def test_bad_arrays(permute):
    x = np.zeros((2, 3), "f4")
    with pytest.raises(ValueError, match=r"has shape \(3, 2\), but out has \(2, 3\)"):
        permute(x, (1, 0), out=x.copy())
    with pytest.raises(ValueError, match="read-only"):
        permute(x, (0, 1), out=np.broadcast_to(x[0], (2, 3)))
    with pytest.raises(TypeError, match="no element type 'object'"):
        swz.permute(x.astype(object), (1, 0), kernel="always")
    with pytest.raises(TypeError, match="mask"):
        permute(np.ma.array(x), (1, 0))
    with pytest.raises(TypeError, match="but got list"):
        permute([[1]], (1, 0))


def test_cupy_streams_and_graphs(permute, cupy_on_gpu):
    import cupy

    x, out = cupy.zeros((300, 500), "f4"), cupy.zeros((500, 300), "f4")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        cupy.cuda.Device().synchronize()
        stream.begin_capture()
        permute(x, (1, 0), out=out)
        graph = stream.end_capture()
        x[...] = cupy.arange(x.size).reshape(x.shape)
        graph.launch()
        assert cupy.array_equal(out, x.T)
