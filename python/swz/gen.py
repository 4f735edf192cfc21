"""The generators, as functions that return kernels. Their keywords are the flags of `swz gen`."""

import operator
from collections.abc import Sequence
from typing import Any

from swz._kernel import Kernel, compile
from swz._programs import generate
from swz._types import spell_type

__all__ = ["matmul", "permute", "transpose"]


def _generate(generator: str, arch: str | None, **flags: Any) -> Kernel:
    return compile(generate(generator, **flags), arch=arch, name=f"<{generator}>")


def transpose(
    rows: int,
    cols: int,
    dtype: Any = "f32",
    *,
    batch: int | None = None,
    variant: str | None = None,
    method: str | None = None,
    tile: int | Sequence[int] | None = None,
    threads: int | None = None,
    order: str | None = None,
    store_bytes: int | None = None,
    layout: str | None = None,
    gpu: str | None = None,
    arch: str | None = None,
) -> Kernel:
    """A kernel `transpose(input, output)` for a matrix of `rows` x `cols`, or for a batch of them.

    Args:
        variant: "tuned", the default; the textbook's "naive", "conflicted", "padded" or "swizzled"; or "tma".
        method: For "tuned": "blocks", "gather" or "direct".
        tile: The rows and columns that one block moves, with `threads` threads.
        order: How blocks visit tiles: "rows", "columns" or "grouped:N".
        store_bytes: For "gather" and "direct": the bytes in each store.
        layout: The shared tile's layout, in any notation.
        gpu: The name of the GPU to plan for, as the driver gives it.
    """
    how = {"variant": variant, "method": method, "tile": tile, "threads": threads, "order": order, "gpu": gpu}
    shape = {"rows": operator.index(rows), "cols": operator.index(cols), "batch": batch}
    return _generate("transpose", arch, type=spell_type(dtype), store_bytes=store_bytes, layout=layout, **shape, **how)


def permute(
    shape: Sequence[int | None],
    perm: Sequence[int],
    dtype: Any = "f32",
    *,
    result_dtype: Any = None,
    saturate: bool = False,
    strides: Sequence[int | None] | None = None,
    alignment: int | None = None,
    output_alignment: int | None = None,
    name: str | None = None,
    method: str | None = None,
    tile: Sequence[int] | None = None,
    threads: int | None = None,
    store_bytes: int | None = None,
    details: str | None = None,
    gpu: str | None = None,
    weights: str | None = None,
    arch: str | None = None,
) -> Kernel:
    """A kernel `permute(input, output)` that writes `input.transpose(perm)` to a dense output.

    Args:
        shape: The input's extents. Here and in `strides`, None is a number that comes at run time.
        result_dtype: A float type to convert floats or integers to. With `saturate`, what is too large becomes its largest number.
        strides: The input's strides in elements. By default it is dense.
        alignment: The bytes that the input's address is a multiple of: 16 by default, as for `output_alignment`.
        method: "direct", "staged" or "blocks". It, `tile`, `threads` and `store_bytes` fix parts of the plan.
        details: The rest of a plan, as `swz gen permute --explain` prints it.
        gpu: The name of the GPU to plan for, as the driver gives it. `weights` replaces weights of its cost.
    """
    types = {"type": spell_type(dtype), "result_type": spell_type(result_dtype), "saturate": bool(saturate)}
    arrays = {"strides": strides, "alignment": alignment, "output_alignment": output_alignment}
    plan = {"method": method, "tile": tile, "threads": threads, "store_bytes": store_bytes, "details": details}
    plan |= {"gpu": gpu, "weights": weights}
    return _generate("permute", arch, shape=list(shape), perm=list(perm), name=name, **types, **arrays, **plan)


def matmul(
    m: int,
    n: int,
    k: int,
    dtype: Any = "f16",
    *,
    result_dtype: Any = None,
    variant: str | None = None,
    tile: Sequence[int] | None = None,
    stages: int | None = None,
    arch: str | None = None,
) -> Kernel:
    """A kernel `matmul(a, b, c)` for the row-major c = a @ b on tensor cores, accumulated in f32.

    Args:
        dtype: That of a and b: f16 or bf16. `result_dtype` is the same, or f32.
        variant: "swizzled", the default, "padded" or "plain" tiles with mma.sync; or "wgmma", for sm_90a.
        tile: The m, n and k of what one block computes in one of its `stages`.
    """
    if variant == "wgmma" and arch is None:
        arch = "sm_90a"
    sizes = {"m": operator.index(m), "n": operator.index(n), "k": operator.index(k)}
    types = {"type": spell_type(dtype), "result_type": spell_type(result_dtype)}
    return _generate("matmul", arch, variant=variant, tile=tile, stages=stages, **sizes, **types)
