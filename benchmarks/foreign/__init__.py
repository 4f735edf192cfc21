"""Kernels that swz did not write, as inputs for benchmarks/nsight.py."""
