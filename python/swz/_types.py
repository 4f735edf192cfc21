"""Element types, by NumPy's names for them."""

from typing import Any, NamedTuple


class ElementType(NamedTuple):
    mlir: str
    size: int
    # DLPack's number for its kind.
    code: int


TYPES = {
    "bool": ElementType("i1", 1, 6),
    **{f"int{8 * size}": ElementType(f"i{8 * size}", size, 0) for size in (1, 2, 4, 8)},
    **{f"uint{8 * size}": ElementType(f"ui{8 * size}", size, 1) for size in (1, 2, 4, 8)},
    **{f"float{8 * size}": ElementType(f"f{8 * size}", size, 2) for size in (2, 4, 8)},
    **{f"complex{8 * size}": ElementType(f"complex<f{4 * size}>", size, 5) for size in (4, 8, 16)},
    "bfloat16": ElementType("bf16", 2, 4),
    "float8_e4m3fn": ElementType("f8E4M3FN", 1, 10),
    "float8_e4m3fnuz": ElementType("f8E4M3FNUZ", 1, 11),
    "float8_e5m2": ElementType("f8E5M2", 1, 12),
    "float8_e5m2fnuz": ElementType("f8E5M2FNUZ", 1, 13),
    "float8_e8m0fnu": ElementType("f8E8M0FNU", 1, 14),
}
BY_DLPACK = {(element.code, 8 * element.size, 1): name for name, element in TYPES.items()}
BY_MLIR = {element.mlir: name for name, element in TYPES.items()}


def name_type(dtype: Any) -> str:
    """The key in TYPES for a dtype of any library, or for its name in NumPy or MLIR."""
    name = str(dtype).removeprefix("torch.")
    name = BY_MLIR.get(name, name)
    if name not in TYPES and not isinstance(dtype, str) and type(dtype).__module__ != "torch":
        import numpy

        name = numpy.dtype(dtype).name
    if name not in TYPES:
        raise TypeError(f"swz has no element type '{name}'; it has {', '.join(TYPES)}")
    return name


def spell_type(dtype: Any) -> str | None:
    """The name that swz's parser reads for a dtype of any library. Other names than NumPy's are left as they are."""
    if type(dtype).__module__.startswith("triton."):
        dtype = str(dtype).replace("uint", "ui").replace("int", "i")
    if dtype is None or (isinstance(dtype, str) and dtype not in TYPES):
        return dtype
    return TYPES[name_type(dtype)].mlir


def can_hold(name: str, mlir: str) -> bool:
    """Whether an array of the type `name` can be one of a kernel's `mlir`. Bits stand in for floats that NumPy lacks."""
    own = TYPES[name].mlir
    stand_in = "ui16" if mlir == "bf16" else "ui8" if mlir.startswith("f8") else "i64" if mlir == "index" else None
    return mlir in (own, own.removeprefix("u"), "s" + own) or own == stand_in
