"""Random programs mean the same with and without their encodings. --programs sets how many."""

import pytest
from differential.hardware_tiles import models
from differential.hardware_tiles import programs as hardware_tiles
from differential.indices import find_wrong_seeds
from differential.mutants import write_mutant
from differential.programs import expect_swizzled, find_mismatches, kernel_module, write_program
from differential.random_kernels import misuses
from differential.random_kernels import programs as random_kernels
from differential.random_kernels.running import find_fault, find_fault_on_gpu
from differential.whole_path import SHARED, block_kernel, check_view_program, run_view_program, view_programs
from swz_tools import ToolError, same_bits, swz


def test_random_kernels(device, seeds):
    """`python -m differential.random_kernels SEED` reduces one that fails. On the CPU, odd seeds check the facts too."""
    faults = {}
    for seed in seeds:
        program = random_kernels.write_program(seed)
        for kernel in program.kernels:
            if device == "cuda":
                fault = find_fault_on_gpu(program, kernel)
            else:
                fault = find_fault(program, kernel, device, ["--assert-facts"] * (seed % 2))
            if fault:
                faults[seed] = f"@{kernel.name}: {fault[:500]}"
    assert not faults, "\n".join(f"seed {seed}, {fault}" for seed, fault in faults.items())


def test_indices_after_the_optimizer(swz_opt, seeds):
    assert not find_wrong_seeds(seeds)


def test_misuses_are_refused(swz_opt, seeds):
    """Each program passes the verifier, so that the error is swz's own."""
    for seed in seeds:
        source = misuses.write_misuse(seed)
        assert swz_opt(source) and misuses.find_fault(source) is None, seed


def test_hardware_tiles(cpu_or_hopper, seeds, request):
    """`python -m differential.hardware_tiles SEED` prints one."""
    if cpu_or_hopper == "cpu":
        request.getfixturevalue("swz_opt")
    faults = {}
    for seed in seeds:
        try:
            hardware_tiles.check_program(seed, cpu_or_hopper)
        except (AssertionError, ToolError) as error:
            faults[seed] = str(error)[:500]
    assert not faults, "\n".join(f"seed {seed}: {fault}" for seed, fault in faults.items())


def test_hardware_that_does_not_swizzle_is_caught(swz_opt, monkeypatch):
    monkeypatch.setattr(models, "swizzle", lambda b, address, mode: address)
    with pytest.raises(AssertionError, match="is wrong"):
        for seed in range(20):
            hardware_tiles.check_program(seed, "cpu")


def test_mutants_of_real_kernels(device, libdevice, seeds):
    """They take longer, so one seed in ten has one."""
    for number, seed in enumerate(seeds[::10]):
        path, mutant, flags = write_mutant(seed, device)
        flags += ["--assert-facts"] * (number % 2) + ["--blocks=1"] * (device == "cpu")
        swz("verify", "-", f"--against={path}", f"--device={device}", f"--seed={seed}", *flags, stdin=mutant)


def test_lowering_keeps_values_and_placement(swz_opt, seeds):
    assert find_mismatches(seeds) == []


@pytest.mark.parametrize("passes", ["--inline --canonicalize --cse", "--expand-strided-metadata --canonicalize"])
def test_upstream_passes_may_run_first(swz_opt, passes):
    assert find_mismatches(range(60), before=passes.split()) == []


@pytest.mark.parametrize("wrong", ["arith.ori", "arith.andi"])
def test_a_planted_bug_is_caught(swz_opt, wrong):
    def is_caught(seed):
        try:
            return find_mismatches([seed], lambda lowered: lowered.replace("arith.xori", wrong))
        except ToolError:
            # A wrong address may lie outside the buffer. Only a wrong result counts, and a crash does not.
            return False

    assert any(map(is_caught, range(20)))


def test_whole_path_for_views(swz_opt, seeds):
    for case, expected in view_programs(seeds):
        assert expected and check_view_program(case, expected) is None, (case.seed, case.passes)


def test_a_wrong_result_is_not_blamed_on_upstream(swz_opt):
    for case, expected in view_programs(range(4)):
        assert check_view_program(case, expected[::-1]) == "the output differs"


def test_whole_path_for_blocks(launch, swz_opt, seeds):
    for case in map(block_kernel, seeds):
        assert same_bits(launch(case.prepare(), "cpu", [])[0], launch(case.source, "cpu", [])[0]), (
            case.seed,
            case.passes,
        )


@pytest.mark.parametrize("seed", range(60))
def test_the_gpu_agrees_with_the_cpu(launch, gpu, seed):
    plain, swizzled = (write_program(seed, flag, SHARED) for flag in (False, True))
    expected = expect_swizzled(swizzled, run_view_program(kernel_module(plain), "cpu"))
    assert expected and run_view_program(kernel_module(swizzled), gpu) == expected
    source = block_kernel(seed).source
    chosen = launch(source, gpu, [], 1, f"--max-padding-bytes={seed % 2 * 4096}")
    assert same_bits(chosen[0], launch(source, "cpu", [])[0])


def test_the_automatic_choice_is_exercised(swz_opt):
    prepared = [block_kernel(seed).prepare() for seed in range(20)]
    assert any("#swz." in source for source in prepared)
