"""swz.gen."""

import inspect
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import swz


def test_transpose_permute_and_matmul(mutable):
    a = np.arange(2 * 40 * 72, dtype="i2").reshape(2, 40, 72)
    swz.gen.transpose(40, 72, a.dtype, batch=2)(mutable.put(a), out := mutable.put(np.zeros((2, 72, 40), "i2")))
    np.testing.assert_array_equal(mutable.get(out), a.transpose(0, 2, 1))
    swz.gen.permute((2, None, 72), (2, 0, 1), "i16")(mutable.put(a), out := mutable.put(np.zeros((72, 2, 40), "i2")))
    np.testing.assert_array_equal(mutable.get(out), a.transpose(2, 0, 1))
    x = (np.arange(64 * 64).reshape(64, 64) % 7).astype("f2")
    product = swz.gen.matmul(64, 64, 64, result_dtype=np.float32, tile=(64, 64, 32), stages=2)
    product(mutable.put(x), mutable.put(x), out := mutable.put(np.zeros((64, 64), "f4")))
    np.testing.assert_array_equal(mutable.get(out), x.astype("f4") @ x.astype("f4"))


def test_a_generated_kernel_takes_other_layouts():
    kernel = swz.gen.transpose(64, 64, variant="swizzled")
    plain, own = swz.compare({"plain": kernel.with_layouts({"tile": "none"}), "own": kernel}, device="cpu")
    assert (plain.wavefronts, own.wavefronts, own.agrees) == (1056, 64, True)
    assert "#swz." in kernel.mlir and "#swz." not in plain.kernel.mlir
    access = swz.conflicts(plain.kernel).kernels[0].accesses[-1]
    assert "memref.load %tile" in kernel.mlir.splitlines()[access.line - 1]


def test_the_tiles_of_a_product_take_other_layouts():
    table = swz.compare(swz.gen.matmul(64, 64, 32, "f16"), layouts={"tile_a": ["none", "auto"], "tile_c": "none"})
    assert all(form.agrees for form in table) and table[0].buffers["tile_a"] > table[1].buffers["tile_a"]


@pytest.mark.parametrize("name", swz.gen.__all__)
def test_each_flag_is_a_keyword(python, name):
    usage = python(f"import sys, swz.__main__; sys.argv[1:] = ['gen', '{name}', '--help']; swz.__main__.main()")
    flags = {
        flag.replace("type", "dtype").replace("-", "_") for flag in re.findall(r"^  --?([\w-]+)", usage, re.MULTILINE)
    }
    flags = {flag for flag in flags if not flag.startswith(("help", "version"))} - {"o", "explain"}
    assert flags == set(inspect.signature(getattr(swz.gen, name)).parameters) - {"arch"}


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"variant": "quick"}, "variant= takes one of tuned, naive, .* not 'quick'"),
        ({"tile": (1, 2, 3)}, "tile= takes 1 to 2 positive numbers"),
        ({"store_bytes": "many"}, "store_bytes= takes a whole number, not 'many'"),
        ({"batch": 0}, "rows, cols and batch must be at least 1"),
    ],
)
def test_messages_name_keywords(keywords, message, capfd):
    with pytest.raises(swz.Error, match=message):
        swz.gen.transpose(8, 8, **keywords)
    assert not capfd.readouterr().err


def test_threads_do_not_share_flags():
    with ThreadPoolExecutor(4) as pool:
        texts = pool.map(
            lambda rows: swz._programs.generate("transpose", rows=rows, cols=5, variant="naive"), range(1, 13)
        )
        assert all(f"memref<{rows}x5xf32>".encode() in text for rows, text in enumerate(texts, 1))


def test_the_package_brings_swz_opt(python):
    script = """
        import sys, swz, swz.__main__
        open("k.mlir", "w").write(swz.gen.transpose(64, 64, variant="swizzled").mlir)
        sys.argv[1:] = ["k.mlir", "--swz-lower", "--canonicalize"]
        sys.exit(swz.__main__.opt())
    """
    assert "arith.xori" in (lowered := python(script)) and "#swz." not in lowered
