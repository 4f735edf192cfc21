"""What the CPU device allows of common stores and of barriers does not depend on the order in which threads run."""

import itertools
import random

import numpy as np
import pytest
from small_kernels import kernel
from swz_tools import ToolError, run, swz

PROLOGUE = """%tile = memref.alloc() : !tile
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %all = arith.constant -1 : i32
  %zero = arith.constant 0 : i32
  %five = arith.constant 5 : i32
  memref.store %zero, %out[%t] : memref<96xi32>
"""
STEPS = {
    "0": "memref.store %zero, %tile[%c0] : !tile",
    "5": "memref.store %five, %tile[%c0] : !tile",
    "r": "%v{0} = memref.load %tile[%c0] : !tile\nmemref.store %v{0}, %out[%t] : memref<96xi32>",
    "a": "%v{0} = memref.atomic_rmw addi %zero, %tile[%c0] : (i32, !tile) -> i32",
}


def verdict(body, threads=96):
    source = "!tile = memref<4xi32, 3>\n" + kernel("%out: memref<96xi32>", PROLOGUE + body, threads)
    try:
        run(source, "cpu", [], 1)
    except ToolError as error:
        return str(error)
    return ""


def only(condition, body):
    return f"affine.if affine_set<(t) : ({condition})>(%t) {{\n{body}\n}}\n"


def races(*phases):
    """A phase gives some threads their steps on one word, which starts as 0. Each warp synchronises between phases."""
    bodies = [
        "".join(
            only(f"t == {thread}", "\n".join(STEPS[step].format(number) for number, step in enumerate(steps)))
            for thread, steps in phase.items()
        )
        for phase in phases
    ]
    message = verdict(STEPS["0"] + "\ngpu.barrier\n" + "nvvm.bar.warp.sync %all : i32\n".join(bodies))
    assert not message or "is in a race" in message
    return bool(message)


def conflict(own, other):
    """The manual's rule, for the steps of two threads that nothing orders."""
    values = (set(own) | set(other)) & set("05")
    if set(other) & set("05"):
        return own[0] in "ra" or "a" in own or len(values) > 1
    return "a" in other and "r" in own


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("0r", "0r", False),
        ("5r5r", "5", False),
        ("r0", "0", True),
        ("r5", "5", True),
        ("50", "0", True),
        ("0a", "0", True),
        ("a0", "0", True),
        ("5r0", "0r", True),
    ],
)
def test_a_common_store_excuses_only_what_it_decides(first, second, expected):
    assert races({0: first, 64: second}) == races({0: second, 64: first}) == expected


def test_random_steps_follow_the_rule(seeds):
    for seed in seeds:
        rng = random.Random(seed)
        steps = ["".join(rng.choices("05ra", (6, 1, 3, 0.5), k=rng.randint(1, 3))) for _ in range(rng.randint(2, 3))]
        expected = any(conflict(*pair) for pair in itertools.permutations(steps, 2))
        assert races(dict(zip(rng.sample(range(96), len(steps)), steps, strict=True))) == expected, steps


@pytest.mark.parametrize(("a", "b", "far"), [(0, 1, 64), (65, 64, 0)])
def test_a_common_store_and_a_warp_that_synchronises(a, b, far):
    assert not races({a: "5", far: "5"}, {b: "r"})
    assert not races({a: "5r", far: "5r"}, {b: "5r"})
    assert races({a: "5"}, {b: "r", a: "5"})
    assert races({a: "r", far: "5"}, {b: "5"})
    assert races({a: "5", far: "0"}, {b: "0"})


def test_a_store_of_the_value_that_a_copy_brings_still_races():
    copy = """%copy = nvgpu.device_async_copy %out[%c0], %tile[%c0], 4 : memref<96xi32> to !tile
      %group = nvgpu.device_async_create_group %copy
      nvgpu.device_async_wait %group"""
    store = "%v = memref.load %out[%c0] : memref<96xi32>\nmemref.store %v, %tile[%c0] : !tile"
    for copier, storer in [(0, 64), (64, 0)]:
        assert "is in a race" in verdict(only(f"t == {copier}", copy) + only(f"t == {storer}", store))


@pytest.mark.parametrize(
    ("body", "difference"),
    [
        (only("t <= 47", "gpu.barrier") + STEPS["0"] + "\ngpu.barrier", "waits at another op"),
        (only("t mod 2 == 0", "gpu.barrier") + only("t mod 2 == 1", "gpu.barrier"), "waits at another op"),
        (
            "affine.for %i = 0 to 2 {\naffine.if affine_set<(t, i) : (t mod 2 == i)>(%t, %i) { gpu.barrier }\n}",
            "comes to it in another iteration",
        ),
        (
            "%odd = arith.andi %t, %c1 : index\n%id = arith.index_cast %odd : index to i32\nnvvm.barrier id = %id",
            "gives",
        ),
    ],
    ids=["halves", "lanes", "iterations", "ids"],
)
def test_a_barrier_must_not_split_a_warp(body, difference):
    message = verdict(body)
    assert "barrier that splits its warp" in message
    assert difference in message


@pytest.mark.parametrize(
    ("body", "threads"),
    [
        (only("t <= 31", "gpu.barrier") + only("t >= 32", "gpu.barrier"), 96),
        (only("t <= 47", "gpu.barrier"), 96),
        (
            "scf.for %i = %c0 to %c2 step %c1 {\nscf.for %j = %c0 to %t step %c1 {\n"
            + STEPS["a"].format(0)
            + "\n}\ngpu.barrier\n}",
            96,
        ),
        ("%count = arith.constant 64 : i32\nnvvm.barrier id = %five number_of_threads = %count", 40),
    ],
    ids=["whole_warps", "others_exit", "uneven_loop", "partial_warp"],
)
def test_barriers_that_split_no_warp(body, threads):
    assert verdict(body, threads) == ""


# Merging forwards the store to the load, so the CPU device has two versions of this.
MERGED = """%tile = memref.alloc() : memref<2xi32, 3>
  %old = memref.load %data[%t] : memref<2xi32>
  memref.store %old, %tile[%t] : memref<2xi32, 3>
  %same = memref.load %tile[%t] : memref<2xi32, 3>
  %twice = arith.addi %same, %same : i32
  gpu.printf "%d;", %twice : i32
  memref.store %twice, %data[%t] : memref<2xi32>
  memref.store %twice, %out[%t] : memref<2xi32>
"""


def run_merged(tmp_path, body, *flags):
    np.save(tmp_path / "in.npy", np.array([3, 4], "i4"))
    source = kernel("%data: memref<2xi32>, %out: memref<2xi32>", body, 2)
    files = f"--in={tmp_path}/in.npy", f"--out={tmp_path}/out.npy"
    return swz("run", "-", "--device=cpu", *files, *flags, stdin=source)


def test_the_check_of_the_unmerged_code_leaves_no_trace(tmp_path):
    assert run_merged(tmp_path, MERGED, f"--trace={tmp_path}/trace") == "6;8;"
    assert np.load(tmp_path / "out.npy").tolist() == [6, 8]
    assert (tmp_path / "trace").read_text().count('"line"') == 1


def test_a_trace_does_not_hide_a_race(tmp_path):
    overwritten = "affine.store %old, %tile[0] : memref<2xi32, 3>\n%n = arith.constant 0 : i32\naffine.store %n, %tile[0] : memref<2xi32, 3>"
    with pytest.raises(ToolError, match="is in a race"):
        run_merged(tmp_path, MERGED + "gpu.barrier\n" + overwritten, f"--trace={tmp_path}/trace")
