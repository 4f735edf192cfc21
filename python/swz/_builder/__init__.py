"""Kernels written in Python. Each module uses only those before it in this list.

types, ranges, ir, printer    What a run-time value is, what is known about it, and the MLIR that computes it.
values, arithmetic, arrays    Conversions, operators, indexing and views, with NumPy's meaning.
iteration, flow               Branches and loops: which variables an `scf` op has to carry.
intrinsics, library           The functions of swz, and those of Python and NumPy, that a kernel can call.
source, host                  A function's syntax tree, and the values that it reads from outside.
expressions, statements       An interpreter for that tree. It computes what it can, and emits ops for the rest.
arguments, kernel             The decorator, and its cache of compiled kernels.
"""
