"""Layouts of shared tiles."""

import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from swz import _core
from swz._functions import read_position, write_function
from swz._types import spell_type

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

LANES = 32
# Gives the indices or the row-major number of the first element that a lane touches, or None for an inactive lane.
LaneFunction = Callable[[int], Any]


class Picture:
    """A tile's element and bank grids. It prints as text, and a notebook shows it in colour."""

    def __init__(self, tile: _core.Tile, title: str, access: "_core.LaneOffsets | None") -> None:
        self._tile, self._title, self._access = tile, title, access
        # Drawing it now reports a bad access where it is given.
        self._text = tile.draw(False, "", access).rstrip()

    def __repr__(self) -> str:
        return self._text

    def to_svg(self) -> str:
        return self._tile.draw(True, self._title, self._access)

    _repr_svg_ = to_svg


class Layout:
    """Where each element of a tile is stored. It prints as two grids, and shows as a picture in a notebook.

    Two layouts are equal if they have one shape and one element width, and give each element the same offset.

    Args:
        text: A swz, Triton or IREE attribute, a `!ttg.memdesc`, a layout as Gluon or CuTe prints it,
            `strided<[33, 1]>`, a TMA mode (`tma:128B`), a chunk XOR (`chunk:16`) or `none`. It can also be one of
            Gluon's layout objects, or a function of the indices to which an encoding is equivalent.
        shape: The tile's extents, with at most 2^18 elements, unless `text` states them.
        dtype: A library's dtype, or a name of MLIR's or Triton's. The default is what `text` states, or else 32 bits.
    """

    def __init__(self, text: Any, shape: int | Sequence[int] | None = None, dtype: Any = None) -> None:
        extents = None if shape is None else list(map(operator.index, [shape] if isinstance(shape, int) else shape))
        if extents is not None and not (extents and all(0 < extent < 2**31 for extent in extents)):
            raise ValueError(f"a shape has one or more extents from 1 to 2^31 - 1, not {shape}")
        if type(text).__module__.startswith("triton."):
            text = str(text)
        elif callable(text):
            if extents is None:
                raise TypeError("a function needs the tile's shape, so give one with shape=")
            text = write_function(text, extents)
        if not isinstance(text, str):
            raise TypeError(f"a layout is given as text or as a function, not as {type(text).__name__}")
        self._type = spell_type(dtype)
        self._given = text, extents, self._type
        self._tile = _core.Tile(*self._given)

    def __reduce__(self) -> tuple[Any, ...]:
        return Layout, self._given

    def _identify(self) -> tuple[Any, ...]:
        return self.shape, self.element_bits, tuple(self._tile.offsets())

    def __eq__(self, other: object) -> bool:
        return self._identify() == other._identify() if isinstance(other, Layout) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identify())

    @property
    def shape(self) -> tuple[int, ...]:
        """The tile's extents, or if it is split over a cluster, those of one block's part."""
        return tuple(self._tile.shape)

    @property
    def element_bits(self) -> int:
        """The width of an element. Those under a byte are packed."""
        return self._tile.element_bits

    @property
    def notes(self) -> list[str]:
        """What there is to know about how the text was understood."""
        return self._tile.notes

    @property
    def offsets(self) -> "NDArray[numpy.int64]":
        """A NumPy array of the tile's shape, with the offset at which each element is stored, in elements."""
        import numpy

        return numpy.array(self._tile.offsets(), numpy.int64).reshape(self.shape)

    @property
    def notations(self) -> dict[str, str | None]:
        """The layout in each notation, such as "cute", "tma" and "c", or None where there is no exact equivalent."""
        return dict(self._tile.spellings)

    def __repr__(self) -> str:
        dtype = self._type or f"i{self.element_bits}"
        return f"swz.Layout({self._tile.attribute!r}, shape={self.shape}, dtype={dtype!r})"

    def _read_access(self, access: LaneFunction, elements: int, kind: str) -> "_core.LaneOffsets":
        def find_byte(lane: int) -> int | None:
            if (position := access(lane)) is None:
                return None
            return max(-1, min(read_position(self.shape, position) * self.element_bits // 8, 2**62))

        return kind, -(-operator.index(elements) * self.element_bits // 8), list(map(find_byte, range(LANES)))

    def wavefronts(self, access: LaneFunction, *, elements: int = 1, kind: str = "load") -> int:
        """The wavefronts of one instruction of one warp.

        Args:
            access: Takes a lane, from 0 to 31. Gives the indices of the first element that the lane touches, or that
                element's row-major number, or None if the lane is inactive.
            elements: How many consecutive elements each lane moves. The layout must keep them together.
            kind: "load", "store", "atomic", "ldmatrix", "stmatrix" or "cp.async".
        """
        return self._tile.count_wavefronts(self._read_access(access, elements, kind))

    def draw(self, access: LaneFunction | None = None, *, elements: int = 1, kind: str = "load") -> Picture:
        """The grids, with an access marked on them. The arguments are those of `wavefronts`."""
        element = self._type or f"{self.element_bits}-bit"
        offsets = self._tile.offsets()
        is_plain = offsets == list(range(len(offsets)))
        title = f"{'x'.join(map(str, self.shape))} {element}, {'row-major' if is_plain else self._tile.attribute}"
        return Picture(self._tile, title, access and self._read_access(access, elements, kind))

    def __str__(self) -> str:
        return repr(self.draw())

    def _repr_svg_(self) -> str:
        return self.draw().to_svg()
