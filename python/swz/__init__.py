"""GPU shared-memory swizzles: permutations, reports on bank conflicts, and MLIR kernels."""

from typing import TYPE_CHECKING

from swz import gen
from swz._compare import compare
from swz._comparison import Comparison, Form
from swz._core import VERSION as __version__
from swz._core import Error
from swz._kernel import Kernel, SharedBuffer, compile
from swz._layout import Layout
from swz._permute import count_permute_launches, permute
from swz._report import Access, BufferReport, Cure, KernelReport, Padding, Place, Report, conflicts

if TYPE_CHECKING:
    from swz._builder.intrinsics import (
        atomic,
        barrier,
        block_dim,
        block_idx,
        cast,
        commit_copies,
        copy,
        fma,
        grid_dim,
        ldmatrix,
        load,
        mma,
        private,
        rsqrt,
        shared,
        shuffle,
        store,
        thread_idx,
        unrolled,
        vector,
        wait_copies,
        warp_barrier,
    )
    from swz._builder.kernel import KernelFunction, kernel

__all__ = [
    "Access",
    "BufferReport",
    "Comparison",
    "Cure",
    "Error",
    "Form",
    "Kernel",
    "KernelFunction",
    "KernelReport",
    "Layout",
    "Padding",
    "Place",
    "Report",
    "SharedBuffer",
    "__version__",
    "atomic",
    "barrier",
    "block_dim",
    "block_idx",
    "cast",
    "commit_copies",
    "compare",
    "compile",
    "conflicts",
    "copy",
    "count_permute_launches",
    "fma",
    "gen",
    "grid_dim",
    "kernel",
    "ldmatrix",
    "load",
    "mma",
    "permute",
    "private",
    "rsqrt",
    "shared",
    "shuffle",
    "store",
    "thread_idx",
    "unrolled",
    "vector",
    "wait_copies",
    "warp_barrier",
]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The names for kernels in Python load on first use, since they need NumPy."""
        if name not in __all__:
            raise AttributeError(f"module 'swz' has no attribute {name!r}")
        from swz._builder import intrinsics, kernel

        return getattr(kernel if name in ("kernel", "KernelFunction") else intrinsics, name)

    def __dir__() -> list[str]:
        return [*{*globals(), *__all__}]
