"""Whether a swz kernel or the array's own library does a permutation.

A kernel must save more time on the GPU than its launch adds on the host, and must be compiled already. Each kernel is
static, so it serves one shape. benchmarks/views.py measures what the rules here assume.
"""

import contextlib
import functools
import warnings
import weakref
from typing import Any, ClassVar

from swz._background import WORKER
from swz._libraries import Library, Operand
from swz._plans import (
    KEPT_CALLS,
    WIDEST_BYTES,
    Numbers,
    Plan,
    check_conversion,
    check_out,
    find_dense_dims,
    get_plan,
    permute_into,
    permute_new,
    read_dims,
)
from swz._types import TYPES
from swz._views import View

# On Hopper, a kernel saves about 1 us for each million elements. Autograd and `out` add to the host's time for a launch.
MIN_ELEMENTS, MIN_ELEMENTS_IF_COSTLY = 1 << 22, 1 << 24
# The calls of one shape after which its kernel is compiled, at the earliest and at the latest.
MIN_CALLS, MAX_CALLS = 2, 256
# As many elements as a warp has lanes.
LONG_ROW = 32
# The types among which a kernel converts with the library's bits, those of NaNs included.
EXACT_FLOATS = ("float32", "float16", "bfloat16")


def is_faster(shape: Numbers, strides: Numbers, dims: Numbers, types: tuple[str, str]) -> bool:
    """Whether a kernel beats the library on a large array, and gives the same bits."""
    source, target = types
    if source != target and not (target in EXACT_FLOATS and (source in EXACT_FLOATS or "int" in source)):
        return False
    perm = read_dims(dims, len(shape))
    result = View(0, tuple(shape[dim] for dim in perm), tuple(strides[dim] for dim in perm), source, 0)
    # The library copies at full speed where no element changes its position, or wide ones move in long rows.
    has_wide_rows = TYPES[source].size >= 8 and result.strides[-1] == 1 and result.shape[-1] >= LONG_ROW
    # Memory bounds both alike where elements stay in order, and lie too far apart for one load to fetch two.
    steps = [stride for extent, stride in zip(result.shape, result.strides, strict=True) if extent > 1]
    is_sparse = steps == sorted(steps, reverse=True) and all(step * TYPES[source].size > WIDEST_BYTES for step in steps)
    return not (result.is_dense() or has_wide_rows or is_sparse) and min(strides) >= 0


class Choice:
    """What is known of the calls with one set of `Plan`'s arguments."""

    # Those whose kernel was requested, and has not been launched yet.
    unused: ClassVar["weakref.WeakSet[Choice]"] = weakref.WeakSet()

    def __init__(self, *problem: Any) -> None:
        self.problem, self.calls = problem, 0
        self.is_requested = self.is_library_final = False
        # The compiler sets the first, and the next call moves it to the second.
        self.compiled: Plan | None = None
        self.plan: Plan | None = None

    def compile(self) -> None:
        try:
            self.compiled = get_plan(*self.problem)
        except Exception as error:
            self.is_library_final = True
            # No caller could catch a warning that a filter has made an error.
            with contextlib.suppress(Warning):
                warnings.warn(f"swz.permute has no kernel, and uses the array's library: {error}", stacklevel=1)

    def compile_in_background(self) -> None:
        """While the driver compiles PTX, it holds up the launches of all threads. So ptxas does it, if it can."""
        try:
            self.compiled = get_plan(*self.problem, is_cubin=True)
        except Exception:
            # ptxas is missing or too old, or the driver is too old for its cubin.
            self.compile()

    def count_call(self, waits: bool) -> Plan | None:
        """The plan, if its kernel is ready. Has it compiled once the shape is in repeated use."""
        if self.is_library_final:
            return None
        self.calls += 1
        # Shapes that soon pass, as those of a growing cache do, leave unused kernels. Each raises the bar for the next.
        is_due = waits or (not self.is_requested and self.calls >= min(MIN_CALLS + len(self.unused) ** 2, MAX_CALLS))
        if is_due and self.compiled is None:
            if not is_faster(*self.problem[:4]):
                self.is_library_final = True
            elif waits:
                self.compile()
            elif WORKER.submit(self.compile_in_background):
                self.is_requested = True
                self.unused.add(self)
        if self.compiled is not None:
            self.plan = self.compiled
            self.unused.discard(self)
        return self.plan


get_choice = functools.lru_cache(KEPT_CALLS)(Choice)


def choose(library: Library, source: Operand, dims: Numbers, element: str, target: int, waits: bool) -> Plan | None:
    """The plan for a dense result at the address `target`, or None if the library should do the work."""
    address, shape, strides, own, device = source
    saturates = own != element and element in library.saturated
    low_bits = (address % WIDEST_BYTES, target % WIDEST_BYTES)
    choice = get_choice(shape, strides, dims, (own, element), saturates, device, low_bits)
    return choice.plan or choice.count_call(waits)


def try_launch_into(library: Library, array: Any, dims: Numbers, out: Any, waits: bool) -> bool:
    """Returns whether a kernel has written `out`, which has passed `check_out`."""
    if not (source := library.read_large(array, MIN_ELEMENTS_IF_COSTLY)):
        return False
    if not (operand := library.read_large(out, MIN_ELEMENTS_IF_COSTLY)):
        return False
    target = View(*operand)
    dense_dims = find_dense_dims(View(*source), dims, target)
    if dense_dims is None or not (plan := choose(library, source, dense_dims, target.type, target.address, waits)):
        return False
    library.prepare_to_write(out, target)
    plan.launch(source[0], target.address, library.get_stream(array))
    return True


def permute_array(
    library: Library, array: Any, dims: Numbers, element: str | None, out: Any, copy: bool, kernel: str
) -> Any:
    """`swz.permute` for a library with mutable arrays and no tracing."""
    if kernel == "always" or not library.can_transpose(array):
        if out is None:
            return permute_new(library, array, dims, element)
        return permute_into(library, array, dims, element, out)
    if out is not None:
        view = library.transpose(array, read_dims(dims, array.ndim))
        check_out(library.describe(view), element, library.describe(out))
        if not try_launch_into(library, array, dims, out, kernel == "wait"):
            library.assign(out, view)
        return out
    if element is not None:
        check_conversion(library.describe(array).type, element)
    source = library.read_large(array, MIN_ELEMENTS)
    if source and (plan := choose(library, source, dims, element or source[3], 0, kernel == "wait")):
        result = library.allocate(array, plan.shape, element)
        plan.launch(source[0], library.locate(result)[0], library.get_stream(array))
        return result
    try:
        view = library.transpose(array, dims)
    except (ValueError, IndexError):
        read_dims(dims, array.ndim)
        raise
    return library.make_dense(view, element, copy)
