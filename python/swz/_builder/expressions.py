"""The interpreter's expressions. Python itself evaluates whatever has only constants."""

import ast
import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence, ValuesView
from dataclasses import dataclass
from types import BuiltinMethodType, FunctionType, MappingProxyType
from typing import Any

import numpy

from swz._builder import library
from swz._builder.arithmetic import binary, find_truth, negate, unary
from swz._builder.arrays import Array
from swz._builder.flow import Machine, Paths, Unusable
from swz._builder.host import Host, Opaque
from swz._builder.ir import Location, RunTime, Value, get_builder
from swz._builder.library import iterate
from swz._builder.source import Definition

# By their names in the modules `ast` and `operator`.
OPERATORS = {"Mult": "mul", "Div": "truediv", "BitAnd": "and_", "BitOr": "or_", "BitXor": "xor", "MatMult": "matmul"}
OPERATORS |= {"USub": "neg", "UAdd": "pos", "NotEq": "ne", "LtE": "le", "GtE": "ge"}
LIST_READERS = ("copy", "count", "index")


def name_operator(op: ast.AST) -> str:
    return OPERATORS.get(type(op).__name__, type(op).__name__.lower())


def has_run_time(x: object) -> bool:
    if isinstance(x, slice | MappingProxyType):
        return has_run_time((x.start, x.stop, x.step) if isinstance(x, slice) else tuple(x.values()))
    return isinstance(x, RunTime) or (isinstance(x, tuple | list) and any(map(has_run_time, x)))


@dataclass(eq=False)
class Frame:
    """The scope of one call, or of a comprehension."""

    names: frozenset[str]
    parent: "Frame | None"
    # The Python function that has this code, for its file, its closure and its globals.
    function: FunctionType
    caller: Location | None
    has_closure: bool = False

    def find_owner(self, name: str) -> "Frame | None":
        return self if name in self.names else self.parent and self.parent.find_owner(name)


class Expressions(Machine):
    def __init__(self, frame: Frame, host: Host) -> None:
        super().__init__()
        self.frame, self.host = frame, host

    def define(self, node: Definition) -> Callable[..., Any]:
        raise NotImplementedError

    def assign(self, target: ast.expr, x: Any) -> None:
        raise NotImplementedError

    @contextlib.contextmanager
    def enter(self, frame: Frame) -> Iterator[None]:
        outer, self.frame = self.frame, frame
        yield
        self.frame = outer

    @contextlib.contextmanager
    def at(self, node: ast.expr | ast.stmt) -> Iterator[None]:
        """After an error, the builder's location stays at the innermost node."""
        builder = get_builder()
        outer, file = builder.location, self.frame.function.__code__.co_filename
        builder.location = Location(file, node.lineno, node.col_offset + 1, self.frame.caller)
        yield
        builder.location = outer

    def check(self, x: Any, what: str = "this value", is_kept: bool = False) -> Any:
        """Makes the lists in `x` part of the state, and refuses anything else that can change."""
        if isinstance(x, Unusable):
            raise TypeError(f"{what} cannot be used here: {x.reason}")
        if isinstance(x, dict | set | bytearray) or (is_kept and isinstance(x, Iterator)):
            raise TypeError(f"a kernel cannot keep an object of type {type(x).__name__}; make a list of it")
        if isinstance(x, numpy.ndarray):
            x.flags.writeable = False
        if isinstance(x, list):
            self.add_list(x)
        if isinstance(x, tuple | list | MappingProxyType):
            for part in x.values() if isinstance(x, MappingProxyType) else x:
                if not isinstance(part, Value | int):
                    self.check(part, what, True)
        return x

    def check_mutable(self, items: object) -> None:
        if id(items) in self.frozen:
            raise TypeError(self.frozen[id(items)])

    def evaluate(self, node: ast.expr) -> Any:
        with self.at(node):
            return self.check(self.compute(node), repr(node.id) if isinstance(node, ast.Name) else "this value")

    def evaluate_all(self, nodes: Sequence[ast.expr]) -> list[Any]:
        items: list[Any] = []
        for node in nodes:
            items += iterate(self.evaluate(node.value)) if isinstance(node, ast.Starred) else [self.evaluate(node)]
        return items

    def compute(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name):
                return self.read(name)
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return {ast.Tuple: tuple, ast.List: list, ast.Set: frozenset}[type(node)](self.evaluate_all(items))
            case ast.Dict(keys, values) if None not in keys:
                pairs = zip(filter(None, keys), values, strict=True)
                return MappingProxyType({self.evaluate(key): self.evaluate(value) for key, value in pairs})
            case ast.Slice(start, stop, step):
                return slice(*(part and self.evaluate(part) for part in (start, stop, step)))
            case ast.BinOp(left, op, right):
                return binary(name_operator(op), self.evaluate(left), self.evaluate(right))
            case ast.UnaryOp(ast.Not(), operand):
                return negate(self.test(operand))
            case ast.UnaryOp(op, operand):
                return unary(name_operator(op), self.evaluate(operand))
            case ast.BoolOp(op, operands):
                return self.connect(isinstance(op, ast.And), map(self.evaluate, operands), len(operands))
            case ast.Compare(left, ops, operands):
                return self.connect(True, self.compare_chain(self.evaluate(left), ops, operands), len(ops))
            case ast.IfExp(test, then, otherwise):
                return self.choose(self.test(test), lambda: self.evaluate(then), lambda: self.evaluate(otherwise))
            case ast.NamedExpr(target, value):
                self.assign(target, x := self.evaluate(value))
                return x
            case ast.Attribute(value, name):
                return self.get_attribute(self.evaluate(value), name)
            case ast.Subscript(value, key):
                return self.subscript(self.evaluate(value), self.evaluate(key))
            case ast.Call(function, arguments, keywords):
                callee, positional, named = self.evaluate(function), self.evaluate_all(arguments), dict[str, Any]()
                for keyword in keywords:
                    x = self.evaluate(keyword.value)
                    named = dict(**named, **({keyword.arg: x} if keyword.arg else x))
                return self.call(callee, positional, named)
            case ast.Lambda():
                return self.define(node)
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                targets = (part for loop in loops for part in ast.walk(loop.target))
                names = frozenset(part.id for part in targets if isinstance(part, ast.Name))
                frame = Frame(names, self.frame, self.frame.function, self.frame.caller)
                made = self.comprehend(item, loops, self.evaluate(loops[0].iter), frame)
                return list(made) if isinstance(node, ast.ListComp) else made
            case ast.JoinedStr(parts):
                return "".join(map(self.evaluate, parts))
            case ast.FormattedValue(value, -1, form):
                return self.call(format, [self.evaluate(value), self.evaluate(form) if form else ""], {})
        raise SyntaxError(f"a kernel cannot have this kind of expression ({type(node).__name__})")

    def read(self, name: str) -> Any:
        if owner := self.frame.find_owner(name):
            return self.variables.get((owner, name), Unusable("not every path to here has assigned it"))
        function = self.frame.function
        if name in (outer := function.__code__.co_freevars) and function.__closure__:
            return self.host.read_cell(function.__closure__[outer.index(name)])
        return self.host.read_global(function.__globals__, name)

    def test(self, node: ast.expr) -> bool | Value:
        """Only the truth of `a and b` matters here, so the two need not have one type."""
        with self.at(node):
            if isinstance(node, ast.BoolOp):
                return find_truth(
                    self.connect(isinstance(node.op, ast.And), map(self.test, node.values), len(node.values))
                )
            return find_truth(self.evaluate(node))

    def choose(self, condition: bool | Value, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        if not isinstance(condition, Value):
            return then() if condition else otherwise()

        def run(side: Callable[[], Any]) -> Paths:
            x = side()
            self.variables["result"] = x
            return self.stop()

        self.restore(self.branch(condition, lambda: run(then), lambda: run(otherwise))["next"].state)
        return self.check(self.variables.pop("result"))

    def connect(self, is_and: bool, operands: Iterator[Any], count: int) -> Any:
        """`and` or `or`. Taking an operand from the iterator evaluates it."""
        first = next(operands)
        if count == 1:
            return first
        truth = find_truth(first)
        decided = (not is_and) if truth is first else first
        sides = (lambda: self.connect(is_and, operands, count - 1), lambda: decided)
        return self.choose(truth, *(sides if is_and else sides[::-1]))

    def connect_all(self, is_and: bool, items: Iterator[Any]) -> Any:
        """`all` or `any`."""
        for item in items:
            if isinstance(truth := find_truth(item), Value):
                sides = (lambda: self.connect_all(is_and, items), lambda: not is_and)
                return self.choose(truth, *(sides if is_and else sides[::-1]))
            if truth != is_and:
                return truth
        return is_and

    def compare_chain(self, left: Any, ops: Sequence[ast.cmpop], operands: Sequence[ast.expr]) -> Iterator[Any]:
        for op, operand in zip(ops, operands, strict=True):
            right = self.evaluate(operand)
            if isinstance(op, ast.Is | ast.IsNot):
                if has_run_time((left, right)) and left is not None and right is not None:
                    raise TypeError("`is` compares a run-time value only with None")
                yield (left is right) == isinstance(op, ast.Is)
            elif isinstance(op, ast.In | ast.NotIn):
                tests = (library.compare_elements("eq", left, x) for x in iterate(right))
                found = self.connect_all(False, tests) if has_run_time((left, right)) else left in right
                yield found if isinstance(op, ast.In) else negate(found)
            else:
                yield library.compare_elements(name_operator(op), left, right)
            left = right

    def comprehend(self, item: ast.expr, loops: Sequence[ast.comprehension], items: Any, frame: Frame) -> Iterator[Any]:
        for x in iterate(items):
            with self.enter(frame):
                self.assign(loops[0].target, x)
                if not all(map(self.test, loops[0].ifs)):
                    continue
                inner = self.evaluate(loops[1].iter if loops[1:] else item)
            yield from self.comprehend(item, loops[1:], inner, frame) if loops[1:] else [inner]

    def get_attribute(self, x: Any, name: str) -> Any:
        if isinstance(x, RunTime):
            return library.get_attribute(x, name)
        if isinstance(x, Opaque):
            return self.host.read_attribute(x.inner, name)
        is_library = type(x).__module__.partition(".")[0] in ("builtins", "numpy", "swz")
        if name.startswith("_") or not (is_library or name in getattr(x, "_fields", ("name", "value"))):
            raise AttributeError(f"a kernel cannot read the attribute {name!r} of {type(x).__name__}")
        return getattr(x, name) if is_library or isinstance(x, tuple) else self.host.read_attribute(x, name)

    def subscript(self, x: Any, key: Any) -> Any:
        if isinstance(x, Array | Value):
            return library.subscript(x, key)
        if has_run_time(key) and not isinstance(x, Opaque):
            raise TypeError(
                f"an index into this {type(x).__name__} must be a constant; loop over swz.unrolled() in place of range(), "
                "or use swz.private() or an argument"
            )
        return x[key]

    def call(self, function: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        module = getattr(function, "__module__", None) or ""
        if isinstance(function, functools.partial):
            return self.call(function.func, [*function.args, *arguments], function.keywords | keywords)
        if isinstance(function, Opaque) or module.startswith("swz._builder"):
            return function(*arguments, **keywords)
        if isinstance(function, BuiltinMethodType) and isinstance(function.__self__, list | MappingProxyType):
            if function.__name__ not in LIST_READERS and isinstance(function.__self__, list):
                self.check_mutable(function.__self__)
            return function(*arguments, **keywords)
        if function is reversed and isinstance(arguments[0], range | RunTime):
            return library.reverse(*arguments)
        if function is map or function is functools.reduce:
            inner = arguments[0]
            arguments = [lambda *items: self.call(inner, list(items), {}), *arguments[1:]]
        if function is print:
            if keywords or any(has_run_time(x) and not isinstance(x, Value) for x in arguments):
                raise TypeError("in a kernel, print takes numbers and constants, and no keywords")
            return library.write_line(*arguments)
        if function is all or function is any:
            return self.connect_all(function is all, iterate(*arguments))
        if function in library.ARRANGERS or module == "itertools":
            arguments = [iterate(x) if isinstance(x, Array | Value) and x.shape else x for x in arguments]
            return function(*arguments, **keywords)
        arguments = [list(x) if isinstance(x, Iterator | ValuesView) else x for x in arguments]
        if not has_run_time([*arguments, *keywords.values()]):
            return function(*arguments, **keywords)
        if function not in library.MEANINGS or keywords:
            name = getattr(function, "__name__", "this function") + " with keywords" * (function in library.MEANINGS)
            raise TypeError(f"a kernel can call {name} only on constants")
        return library.MEANINGS[function](*arguments)
