"""Arrays of a library that swz knows only by DLPack and the array API."""

import ctypes
import weakref

import numpy as np
import pytest
import swz
from sources import TRANSPOSE

pytestmark = pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="this NumPy has DLPack 0")
DATA = np.arange(1024, dtype="f4").reshape(32, 32)
GET_POINTER = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Array:
    float16 = np.float16

    def __init__(self, data):
        self.data, self.dtype, self.device = data, data.dtype, "cpu"

    def __dlpack__(self, **options):
        return self.data.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.data.__dlpack_device__()

    def __array_namespace__(self):
        return type(self)

    @classmethod
    def empty(cls, shape, dtype, device):
        return cls(np.empty(shape, dtype))

    @classmethod
    def asarray(cls, array, copy):
        return cls(array.data.copy())

    @classmethod
    def astype(cls, array, dtype):
        return cls(array.data.astype(dtype))


class Copying(Array):
    def __dlpack__(self, **options):
        return (self.data if options.get("copy") is False else self.data.copy()).__dlpack__(**options)


class Old(Array):
    def __dlpack__(self, stream=None):
        return self.data.__dlpack__()


@pytest.mark.parametrize("kind", [Array, Copying, Old])
def test_reads_and_writes_reach_the_array(kind):
    swz.compile(TRANSPOSE)(kind(DATA), out := kind(np.zeros_like(DATA)))
    np.testing.assert_array_equal(out.data, DATA.T)
    for view in (DATA[1:, ::3], DATA[::-1]):
        np.testing.assert_array_equal(swz.permute(kind(view), (1, 0)).data, view.T)


def test_a_read_only_array_is_only_read():
    x = Array(np.broadcast_to(DATA[0], DATA.shape))
    np.testing.assert_array_equal(swz.permute(x, (1, 0)).data, x.data.T)
    (out := DATA.copy()).flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        swz.permute(x, (1, 0), out=Array(out))
    with pytest.raises(ValueError, match=r"argument 1: .*read-only"):
        swz.compile(TRANSPOSE)(DATA, Array(out))


def test_capsules_live_until_the_launch(monkeypatch):
    """Each export pins an object of its own, as a library does that may move an array which nobody is using."""
    pins, alive = {}, []

    class Pinning(Array):
        def __dlpack__(self, **options):
            pins[id(self)] = weakref.ref(pin := self.data[...])
            return pin.__dlpack__(**options)

    def emulate(*arguments):
        alive.append([pin() is not None for pin in pins.values()])

    monkeypatch.setattr(swz._programs.Program, "emulate", emulate)
    x, out = Pinning(DATA), Pinning(np.zeros_like(DATA))
    for work in (
        lambda: swz.compile(TRANSPOSE)(x, out),
        lambda: swz.permute(x, (1, 0)),
        lambda: swz.permute(x, (1, 0), out=out),
    ):
        pins.clear()
        work()
        assert not any(pin() is not None for pin in pins.values())
    assert alive == [[True, True]] * 3


def test_a_library_that_can_transpose_does_so():
    class Complete(Array):
        shape, ndim = property(lambda self: self.data.shape), property(lambda self: self.data.ndim)
        permute_dims = classmethod(lambda cls, array, dims: cls(array.data.transpose(dims)))

        def __setitem__(self, index, other):
            self.data[index] = other.data

    before, x = swz.count_permute_launches(), Complete(DATA.copy())
    result = swz.permute(x, (1, 0), dtype="float16").data
    assert result.flags.c_contiguous and result.tobytes() == DATA.T.astype("f2").tobytes()
    np.testing.assert_array_equal(swz.permute(x, (1, 0), out=x).data, DATA.T)
    assert swz.count_permute_launches() == before


def test_a_float64_is_rounded_by_its_library():
    x = np.full((2, 3), 1 + 2**-11 + 2**-40)
    np.testing.assert_array_equal(swz.permute(Array(x), (1, 0), dtype="float16").data, x.T.astype("f2"))


def test_exports_that_cannot_be_used():
    class Unshared(Array):
        def __dlpack__(self, **options):
            raise BufferError("it is compressed")

    class Newer(Array):
        def __dlpack__(self, **options):
            capsule = self.data.__dlpack__(**options)
            ctypes.c_uint32.from_address(GET_POINTER(capsule, b"dltensor_versioned")).value = 2
            return capsule

    class AlwaysCopied(Array):
        def __dlpack__(self, **options):
            return self.data.__dlpack__(**{**options, "copy": True})

    class ColumnMajor(Array):
        empty = classmethod(lambda cls, shape, dtype, device: cls(np.empty(shape, dtype, order="F")))

    with pytest.raises(ValueError, match="cannot share its memory: it is compressed"):
        swz.permute(Unshared(DATA), (1, 0))
    with pytest.raises(TypeError, match="no unused capsule of DLPack 0 or 1"):
        swz.permute(Newer(DATA), (1, 0))
    with pytest.raises(ValueError, match="read-only"):
        swz.compile(TRANSPOSE)(DATA, AlwaysCopied(DATA))
    with pytest.raises(ValueError, match="not row-major"):
        swz.permute(ColumnMajor(DATA), (1, 0))
