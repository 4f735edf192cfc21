"""Random GPU kernels, with results that are computed in Python and owe nothing to swz.

Each op is written twice: as MLIR, and as a line of Python that `machine` runs for every thread. The generator does not
reason about what it writes. It runs the Python, and then adjusts the kernel until that is well defined:

- An index is wrapped into its bounds only if it left them, so many are in bounds with no proof in the IR.
- Accesses are in *phases*. A thread that would race or go out of bounds in a phase skips that phase.
"""
