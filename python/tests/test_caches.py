"""Kernels are compiled once, and safely."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import swz
from swz import _cache

CALL = """
    import numpy as np, swz
    x = np.arange(35 * {0}, dtype="f4").reshape(35, {0})
    assert (swz.permute(x, (1, 0), kernel="always") == x.T).all()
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
        result = swz.permute(library.put(data), (1, 2, 0), kernel="always")
        return (library.get(result) == data.transpose(1, 2, 0)).all()

    with ThreadPoolExecutor(6) as threads:
        assert all(threads.map(work, [7, 8, 9] * 6))
