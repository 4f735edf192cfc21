"""From a Python function of a tile's indices to a layout as text.

The function runs on every element. If an encoding gives the same offsets, that is the layout. Otherwise the function
runs again on `Term`s, which record its arithmetic and its branches as a formula.
"""

import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from swz import _core

# Gives an element's offset, or the indices of the element that it changes places with.
IndexFunction = Callable[..., Any]
# The formulas on which one call has branched, each with its value.
Path = list[tuple[str, int]]

MAX_ELEMENTS = 2**18
MAX_FORMULA_LENGTH = 20_000


class FormulaTooLongError(Exception):
    pass


def check_length(formula: str) -> str:
    if len(formula) > MAX_FORMULA_LENGTH:
        raise FormulaTooLongError("its formula would be too long, as that of a large table is")
    return formula


def define_operator(symbol: str, compute: Callable[[int, int], int], is_reflected: bool = False) -> Any:
    def method(self: "Term", other: Any) -> "Term":
        if not isinstance(other, Term):
            other = Term(f"{operator.index(other):d}", operator.index(other), self.path)
        left, right = (other, self) if is_reflected else (self, other)
        formula = check_length(f"({left.formula} {symbol} {right.formula})")
        return Term(formula, int(compute(left.value, right.value)), self.path)

    return method


def define_operators(symbol: str, compute: Callable[[int, int], int]) -> tuple[Any, Any]:
    return define_operator(symbol, compute), define_operator(symbol, compute, is_reflected=True)


class Term:
    """An integer that knows its formula. Whatever needs its plain value, such as an `if` or a list, is a branch."""

    # NumPy's numbers then leave their operators to this class.
    __array_ufunc__ = None

    def __init__(self, formula: str, value: int, path: Path) -> None:
        self.formula, self.value, self.path = formula, value, path

    def __index__(self) -> int:
        self.path.append((self.formula, self.value))
        return self.value

    def __bool__(self) -> bool:
        return bool(operator.index(self != 0))

    def __hash__(self) -> int:
        return hash(operator.index(self))

    def __getattr__(self, name: str) -> Any:
        """The methods of `int`, such as `bit_count`."""
        getattr(int, name)
        return getattr(operator.index(self), name)

    def __neg__(self) -> Any:
        return 0 - self

    def __invert__(self) -> Any:
        return -1 - self

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __pow__(self, exponent: Any) -> Any:
        return self * self ** (exponent - 1) if exponent else 1

    def __rpow__(self, base: int) -> Any:
        return 1 << self if base == 2 else base ** operator.index(self)

    __add__, __radd__ = define_operators("+", operator.add)
    __sub__, __rsub__ = define_operators("-", operator.sub)
    __mul__, __rmul__ = define_operators("*", operator.mul)
    __floordiv__, __rfloordiv__ = define_operators("//", operator.floordiv)
    __mod__, __rmod__ = define_operators("%", operator.mod)
    __lshift__, __rlshift__ = define_operators("<<", operator.lshift)
    __rshift__, __rrshift__ = define_operators(">>", operator.rshift)
    __and__, __rand__ = define_operators("&", operator.and_)
    __or__, __ror__ = define_operators("|", operator.or_)
    __xor__, __rxor__ = define_operators("^", operator.xor)
    __eq__, __ne__ = define_operator("==", operator.eq), define_operator("!=", operator.ne)
    __lt__, __le__ = define_operator("<", operator.lt), define_operator("<=", operator.le)
    __gt__, __ge__ = define_operator(">", operator.gt), define_operator(">=", operator.ge)


def linearize(shape: Sequence[int], indices: Sequence[Any]) -> Any:
    """The row-major number of the element at `indices`."""
    number = indices[0]
    for extent, index in zip(shape[1:], indices[1:], strict=True):
        number = number * extent + index
    return number


def read_position(shape: Sequence[int], position: Any) -> int:
    """A number as it is, or the row-major number of a tuple of indices."""
    if not isinstance(position, tuple | list):
        return operator.index(position)
    indices = list(map(operator.index, position))
    if len(indices) != len(shape) or not all(0 <= index < size for index, size in zip(indices, shape, strict=True)):
        raise ValueError(f"the function gives the indices {tuple(indices)}, but the tile's shape is {tuple(shape)}")
    return int(linearize(shape, indices))


def list_offsets(function: IndexFunction, shape: Sequence[int]) -> list[int]:
    if min(shape, default=0) < 1 or linearize(shape, [size - 1 for size in shape]) >= MAX_ELEMENTS:
        raise ValueError("a function can lay out a static shape of 1 to 2^18 elements")
    offsets = [read_position(shape, function(*indices)) for indices in itertools.product(*map(range, shape))]
    if (largest := max(offsets, key=abs)).bit_length() > 31:
        raise ValueError(f"the function gives the offset {largest}, which is outside of any tile")
    return offsets


def join_calls(calls: Sequence[tuple[Path, str]], depth: int = 0) -> str:
    """One formula for `calls`, which have taken the same first `depth` branches. Each has its path and its result."""
    path, result = calls[0]
    if depth == len(path):
        return result
    groups: dict[int, list[tuple[Path, str]]] = {}
    for call in calls:
        groups.setdefault(call[0][depth][1], []).append(call)
    *others, (_, last) = ((value, join_calls(group, depth + 1)) for value, group in groups.items())
    cases = "".join(f"{formula} if {path[depth][0]} == {value} else " for value, formula in others)
    return check_length(f"({cases}{last})") if others else last


def trace(function: IndexFunction, shape: Sequence[int]) -> str:
    names = list("ijk"[: len(shape)]) if len(shape) <= 3 else [f"i{dim}" for dim in range(len(shape))]
    calls: dict[tuple[tuple[str, int], ...], tuple[Path, str]] = {}
    for indices in itertools.product(*map(range, shape)):
        path: Path = []
        result = function(*(Term(name, index, path) for name, index in zip(names, indices, strict=True)))
        if isinstance(result, tuple | list):
            result = linearize(shape, result)
        calls[tuple(path)] = path, result.formula if isinstance(result, Term) else f"{operator.index(result):d}"
    return f"lambda {', '.join(names)}: {join_calls(list(calls.values()))}"


def write_function(function: IndexFunction, shape: Sequence[int]) -> str:
    """Text for a layout that gives each element of a tile of `shape` the offset that `function` does."""
    offsets = list_offsets(function, shape)
    if (encoding := _core.find_encoding(shape, offsets)) is not None:
        return encoding
    try:
        text = trace(function, shape)
        if _core.evaluate_function(text, shape) != offsets:
            raise ValueError("it gave other offsets when it was traced")
    except Exception as error:
        raise _core.Error(
            f"no encoding is equivalent to this function, and it cannot be traced as integer arithmetic: {error}"
        ) from error
    return text
