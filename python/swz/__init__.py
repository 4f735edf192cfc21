"""GPU shared-memory swizzles: permutations, reports on bank conflicts, and MLIR kernels."""

from swz._core import VERSION as __version__
from swz._core import Error
from swz._kernel import Kernel, compile
from swz._layout import Layout
from swz._permute import permute
from swz._report import Access, Cure, KernelReport, Padding, Place, Report, conflicts

__all__ = [
    "Access",
    "Cure",
    "Error",
    "Kernel",
    "KernelReport",
    "Layout",
    "Padding",
    "Place",
    "Report",
    "__version__",
    "compile",
    "conflicts",
    "permute",
]
