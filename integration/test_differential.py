"""Random programs mean the same with and without their encodings. --programs sets how many."""

import numpy as np
import pytest
from differential.kernels import write_kernel
from differential.programs import expect_swizzled, find_mismatches, kernel_module, write_program
from swz_tools import same_bits

BATCH = 20


def pytest_generate_tests(metafunc):
    if "first" in metafunc.fixturenames:
        metafunc.parametrize("first", range(0, metafunc.config.getoption("programs"), BATCH))


def test_lowering_keeps_values_and_placement(swz_opt, first):
    assert find_mismatches(range(first, first + BATCH)) == []


@pytest.mark.parametrize("passes", ["--inline --canonicalize --cse", "--expand-strided-metadata --canonicalize"])
def test_upstream_passes_may_run_first(swz_opt, passes):
    assert find_mismatches(range(3 * BATCH), before=passes.split()) == []


@pytest.mark.parametrize("wrong", ["arith.ori", "arith.andi"])
def test_a_planted_bug_is_caught(swz_opt, wrong):
    assert find_mismatches(range(BATCH), lambda lowered: lowered.replace("arith.xori", wrong))


@pytest.mark.parametrize("seed", range(60))
def test_programs_in_shared_memory(launch, device, seed):
    def output(program, where):
        (log,) = launch(kernel_module(program), where, [np.int64(0)])
        return log[1 : log[0] + 1].tolist()

    plain, swizzled = (write_program(seed, flag, ", #gpu.address_space<workgroup>") for flag in (False, True))
    expected = expect_swizzled(swizzled, output(plain, "cpu"))
    assert expected and output(swizzled, device) == expected


def test_auto_swizzle_keeps_results(launch, swz_opt, first):
    changed = 0
    for seed in range(first, first + BATCH):
        plain = write_kernel(seed)
        chosen = swz_opt(plain, f"--swz-auto-swizzle=max-padding-bytes={seed % 2 * 1024}")
        changed += "#swz." in chosen
        assert same_bits(launch(chosen, "cpu", [])[0], launch(plain, "cpu", [])[0]), seed
    assert changed
