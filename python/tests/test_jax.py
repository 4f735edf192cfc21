"""Launches as custom calls of XLA."""

import numpy as np
import pytest
import swz
from sources import SCALE

jax = pytest.importorskip("jax")
DATA = np.arange(60, dtype="f4").reshape(3, 4, 5)


def test_jit(permute, with_jax):
    function = jax.jit(lambda x: permute(x + 1, (2, 0, 1), dtype=jax.numpy.bfloat16) * 2)
    np.testing.assert_array_equal(function(with_jax.put(DATA)).astype("f4"), (DATA.transpose(2, 0, 1) + 1) * 2)


@pytest.mark.parametrize("dtype", ["float8_e4m3fn", "float8_e5m2"])
def test_overflow_in_fp8_is_as_in_xla(permute, with_jax, dtype):
    """XLA saturates to float8_e4m3fn on an H100, and gives NaN on the CPU."""
    x = with_jax.put(np.array([[1, 470, -1e6], [np.inf, np.nan, -np.nan]], "f4"))
    got, wanted = permute(x, (1, 0), dtype=dtype), x.T.astype(dtype)
    np.testing.assert_array_equal(np.asarray(got).view("u1"), np.asarray(wanted).view("u1"))


def test_xla_sees_its_own_op(with_jax):
    text = jax.jit(lambda x: swz.permute(x, (2, 0, 1))).lower(with_jax.put(DATA)).as_text()
    assert "transpose" in text and "custom_call" not in text


def test_a_batch_is_one_launch(with_jax):
    before, data = swz.count_permute_launches(), np.stack([DATA, -DATA])
    function = jax.vmap(jax.vmap(lambda x: swz.permute(x, (1, 0), kernel="always"), in_axes=1))
    np.testing.assert_array_equal(function(with_jax.put(data)), data.transpose(0, 2, 3, 1))
    assert swz.count_permute_launches() == before + 1


def test_derivatives(permute, with_jax):
    def derive(transpose):
        def loss(a):
            return (transpose(a) ** 3 * np.arange(3)).sum()

        x = with_jax.put(DATA[:, 0, :2])
        by_integers = jax.grad(lambda a: (transpose(a.astype("i2")) * a.T).sum())(x)
        return jax.grad(loss)(x), jax.hessian(loss)(x), jax.jvp(transpose, (x,), (2 * x,))[1], by_integers

    for got, wanted in zip(derive(lambda a: permute(a, (1, 0))), derive(lambda a: a.T), strict=True):
        np.testing.assert_array_equal(got, wanted)


def test_a_kernel_keeps_what_it_does_not_write(with_jax):
    kernel, x = swz.compile(SCALE)["scale"], with_jax.put(DATA.ravel())
    result = jax.jit(lambda x: kernel(x, 2, -x, grid=1, block=10))(x)
    np.testing.assert_array_equal(result, np.where(DATA < 10, 2 * DATA, -DATA).ravel())


def test_an_error_in_the_call(with_jax):
    x = with_jax.put(DATA.ravel())
    with pytest.raises(Exception, match="swz: the IR does not give the grid size"):
        swz.compile(SCALE)["scale"](x, 2, x).block_until_ready()


@pytest.mark.parametrize("result", ["y = ", ""])
def test_work_that_is_pending_at_exit(python, result):
    python(f"""
        import jax, swz
        function = jax.jit(lambda a: swz.permute(a @ a @ a @ a, (1, 0), kernel="always"))
        {result}function(jax.numpy.ones((900, 900)))
    """)


def test_an_executable_of_another_process(python):
    start = """
        import jax, pickle, swz
        from jax.experimental import serialize_executable as store
        x = jax.numpy.arange(8.0).reshape(2, 2, 2)
    """
    python(f"""{start}
        compiled = jax.jit(lambda a: swz.permute(a, (2, 0, 1), kernel="always")).lower(x).compile()
        with open("saved", "wb") as file:
            pickle.dump(store.serialize(compiled), file)
    """)
    python(f"""{start}
        swz.permute(x, (1, 0, 2), kernel="always"), swz.permute(x, (2, 0, 1), kernel="always")
        assert (store.deserialize_and_load(*pickle.load(open("saved", "rb")))(x) == x.transpose(2, 0, 1)).all()
    """)
