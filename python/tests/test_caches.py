"""Kernels are compiled once, a bounded number of times, and safely."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import swz
from swz import _cache, _patterns

CALL = """
    import numpy as np, swz
    x = np.arange(35 * {0}, dtype="f4").reshape(35, {0})
    assert (swz.permute(x, (1, 0)) == x.T).all()
"""
WITHOUT_COMPILER = """
    import swz._core
    swz._core.compile = swz._core.generate = None
"""


def test_another_process_compiles_nothing(python):
    python(CALL.format(9))
    python(WITHOUT_COMPILER + CALL.format(9))


@pytest.mark.parametrize(
    "damage",
    [lambda own, other: b"", lambda own, other: own[:-9], lambda own, other: other],
    ids=["empty", "cut", "swapped"],
)
def test_a_damaged_entry_is_replaced(python, cache, damage):
    python(CALL.format(9))
    (entry,) = cache.iterdir()
    python(CALL.format(10))
    (other,) = set(cache.iterdir()) - {entry}
    entry.write_bytes(damage(good := entry.read_bytes(), other.read_bytes()))
    python(CALL.format(9))
    assert entry.read_bytes() == good


def test_a_folder_that_cannot_be_used(python, tmp_path):
    (tmp_path / "file").touch()
    python(CALL.format(9), SWZ_CACHE_DIR=str(tmp_path / "file/cache"))


def test_processes_share_a_folder(python, cache):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(python, [CALL.format(9)] * 4))
    assert len(list(cache.iterdir())) == 1


def test_the_folder_is_bounded(cache, monkeypatch):
    monkeypatch.setenv("SWZ_CACHE_BYTES", "3500")
    cache.mkdir()
    (cache / "notes.txt").write_bytes(bytes(9000))
    for key in range(10):
        _cache.fetch(key, lambda: bytes(1000))
    assert sorted(path.stat().st_size for path in cache.iterdir()) == [1065, 1065, 1065, 9000]


def test_threads(library):
    def work(size):
        data = np.arange(19 * size * 3, dtype="i2").reshape(19, size, 3)
        return (library.get(swz.permute(library.put(data), (1, 2, 0))) == data.transpose(1, 2, 0)).all()

    with ThreadPoolExecutor(6) as threads:
        assert all(threads.map(work, [7, 8, 9] * 6))


@pytest.mark.parametrize("is_sliced", [False, True])
def test_changing_shapes_settle(mutable, cache, is_sliced):
    rng = random.Random(0)
    for _ in range(60):
        shape = (rng.randint(2, 5), rng.randint(17, 40), 8 * rng.randint(3, 6))
        data = np.arange(np.prod(shape), dtype="i4").reshape(shape)
        index = np.s_[:, 1:, : -4 if is_sliced else None]
        got = swz.permute(mutable.put(data)[index], (2, 0, 1))
        np.testing.assert_array_equal(mutable.get(got), data[index].transpose(2, 0, 1))
    assert len(list(cache.glob("*"))) <= 14


def test_small_views_of_every_kind_settle(cache):
    rng = random.Random(0)
    for _ in range(200):
        shape = [rng.randint(1, 14) for _ in range(4)]
        data = np.arange(np.prod(shape), dtype="i2").reshape(shape)[
            ..., rng.randrange(shape[-1]) :: rng.choice([1, 1, 2])
        ]
        np.testing.assert_array_equal(swz.permute(data, (0, 2, 3, 1)), data.transpose(0, 2, 3, 1))
    assert len(list(cache.iterdir())) <= 16 + 5


def test_what_has_not_changed_stays_static():
    family = _patterns.Family((0, 2, 1, 3))
    for batch in range(2, 40):
        for heads in ((16, 64), (8, 128)):
            pattern = family.choose(_patterns.Pattern((batch, 3 * batch, *heads), ()))
            assert pattern.extents[2:] == heads
    assert len(family.patterns) == 6


def test_any_stream_of_shapes_settles():
    rng, family = random.Random(0), _patterns.Family((5, 4, 3, 2, 1, 0))
    for _ in range(3000):
        family.choose(_patterns.Pattern(tuple(rng.choice([32, 48, 50, 64, 77]) for _ in range(6)), ()))
    assert len(family.patterns) <= 20
