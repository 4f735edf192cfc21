"""Proves the lowering of MLIR files, by default of all the project's kernels, and prints the totals."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from .inputs import CHOICES, lit_inputs, lower, project_kernels, random_programs
from .prover import SETTLED, Verdict, prove


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m proofs", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--random", type=int, default=0, metavar="N", help="the first N random programs")
    options = parser.parse_args()
    kernels = {str(path): path.read_text for path in options.files} | random_programs(options.random)
    kernels = kernels or project_kernels() | lit_inputs()
    totals: Counter[Verdict] = Counter()
    for name, read in kernels.items():
        source = read()
        # A choice that changes nothing is not counted again.
        for lowered, choice in {lower(source, choice): choice for choice in reversed(CHOICES)}.items():
            outcomes = prove(lowered)
            counts = Counter(outcome.verdict for outcome in outcomes)
            totals += counts
            print(
                f"{name}, {choice}:", ", ".join(f"{n} {each.value}" for each, n in counts.items()) or "none", flush=True
            )
            for outcome in outcomes:
                if outcome.verdict not in SETTLED:
                    print(outcome)
    print(f"\n{totals.total()} assertions of {len(kernels)} inputs:")
    for verdict in Verdict:
        print(f"{totals[verdict]:8} {totals[verdict] / (totals.total() or 1):8.2%}  {verdict.value}")
    return int(not totals.keys() <= SETTLED)


if __name__ == "__main__":
    sys.exit(main())
