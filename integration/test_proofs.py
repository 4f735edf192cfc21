"""Z3 proves each fact that the lowering of the project's kernels relied on. `python -m proofs` prints the totals."""

import re

import pytest

pytest.importorskip("z3")

from proofs.inputs import CHOICES, lit_inputs, lower, project_kernels
from proofs.prover import Verdict, prove

pytestmark = pytest.mark.usefixtures("swz_opt")

KERNELS = project_kernels() | lit_inputs()


@pytest.mark.parametrize("name", KERNELS)
def test_derived_facts_hold_for_all_inputs(name):
    source = KERNELS[name]()
    for lowered, choice in {lower(source, choice): choice for choice in CHOICES}.items():
        unproved = [str(each) for each in prove(lowered) if each.verdict not in (Verdict.PROVED, Verdict.DEAD)]
        assert not unproved, "\n".join([f"{name}, {choice}:", *unproved])


# Addresses are computed in i32, and the formulas that they are compared with in index.
FAULTS = {
    "an OR for an XOR": (r'"arith.xori"(.*-> i32)', r'"arith.ori"\1'),
    "a shift the other way": (r'"arith.shli"(\(.*?\)) <.*>( : .*-> i32)', r'"arith.shrui"\1\2'),
    "a larger block": (r"(known_block_size = array<i32: )\d+, \d+", r"\g<1>1024, 1"),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", ["examples/kernels/transpose.mlir", "examples/kernels/sgemm.mlir"])
def test_a_planted_fault_is_refuted(name, fault):
    lowered = lower(KERNELS[name](), "swizzled")
    assert {each.verdict for each in prove(lowered)} == {Verdict.PROVED}
    refuted = [each for each in prove(re.sub(*FAULTS[fault], lowered)) if each.verdict is Verdict.REFUTED]
    assert refuted and "thread_id x = " in str(refuted[0])
