"""The interpreter's statements, and its calls of Python functions, which are all inlined."""

import ast
import inspect
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from types import FunctionType, MappingProxyType
from typing import Any

import numpy

from swz._builder import arrays
from swz._builder.arithmetic import assume_at_most, binary, compare
from swz._builder.arrays import Array
from swz._builder.expressions import Expressions, Frame, name_operator
from swz._builder.flow import Paths
from swz._builder.host import Host
from swz._builder.ir import Value, emit, get_builder, get_region, make_value, quote, suggest_name
from swz._builder.library import Range, count_items, get_length, iterate
from swz._builder.source import Definition, can_leave, find_definition, list_locals
from swz._builder.types import BOOL, INT
from swz._builder.values import convert, find_bounds

Step = Callable[[], Paths | None]
Parameter = inspect.Parameter


def make_signature(node: ast.arguments, defaults: Sequence[Any], named: Mapping[str, Any]) -> inspect.Signature:
    positional = [*node.posonlyargs, *node.args]
    values = {own.arg: x for own, x in zip(reversed(positional), reversed(defaults), strict=False)} | dict(named)
    groups: dict[Any, Sequence[ast.arg | None]] = {
        Parameter.POSITIONAL_ONLY: node.posonlyargs,
        Parameter.POSITIONAL_OR_KEYWORD: node.args,
        Parameter.VAR_POSITIONAL: [node.vararg],
        Parameter.KEYWORD_ONLY: node.kwonlyargs,
        Parameter.VAR_KEYWORD: [node.kwarg],
    }
    return inspect.Signature(
        [
            Parameter(own.arg, kind, default=values.get(own.arg, Parameter.empty))
            for kind, group in groups.items()
            for own in filter(None, group)
        ]
    )


class Interpreter(Expressions):
    def __init__(self, function: FunctionType) -> None:
        super().__init__(Frame(frozenset(), None, function, None), Host(self.wrap, self.freeze))
        # The kernel's own frame is the first.
        self.depth = 0

    def freeze(self, items: list[Any]) -> None:
        self.all_lists[id(items)] = items
        self.frozen[id(items)] = "a kernel cannot change a list from outside itself; copy it with list()"

    def wrap(self, function: FunctionType) -> Callable[..., Any]:
        """A function from outside the kernel."""

        def call(*arguments: Any, **keywords: Any) -> Any:
            self.host.watch("{}.__code__ is {}", function, function.__code__)
            node = find_definition(function, function.__code__)
            defaults = (
                self.host.read_attribute(function, "__defaults__") if node.args.args or node.args.posonlyargs else ()
            )
            named = self.host.read_attribute(function, "__kwdefaults__") if node.args.kwonlyargs else {}
            signature = make_signature(node.args, defaults or (), named or {})
            return self.inline(node, None, function, signature.bind(*arguments, **keywords))

        return call

    def define(self, node: Definition) -> Callable[..., Any]:
        """A function inside the kernel."""
        pairs = zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
        defaults = self.evaluate_all(node.args.defaults)
        signature = make_signature(node.args, defaults, {own.arg: self.evaluate(x) for own, x in pairs if x})
        parent = self.frame
        frame: Frame | None = parent
        while frame:
            frame.has_closure, frame = True, frame.parent
        return lambda *arguments, **keywords: self.inline(
            node, parent, parent.function, signature.bind(*arguments, **keywords)
        )

    def inline(
        self, node: Definition, parent: Frame | None, function: FunctionType, bound: inspect.BoundArguments
    ) -> Any:
        if self.depth > 32:
            raise RecursionError
        frame = Frame(list_locals(node), parent, function, get_builder().location if self.depth else None)
        bound.apply_defaults()
        for name, x in bound.arguments.items():
            self.variables[frame, name] = self.check(MappingProxyType(x) if type(x) is dict else x, is_kept=True)
        self.depth += 1
        with self.enter(frame), self.at(node):
            body = node.body if isinstance(node.body, list) else [ast.copy_location(ast.Return(node.body), node.body)]
            paths = self.resume(self.run(body), "next", partial(self.leave, None))
        self.depth -= 1
        self.restore(paths["return"].state)
        return self.variables.pop("returned")

    def leave(self, result: Any) -> Paths:
        if self.depth == 1 and result is not None:
            raise TypeError("a kernel returns nothing; store its results in an argument")
        if not self.frame.has_closure:
            for name in self.frame.names:
                self.variables.pop((self.frame, name), None)
        self.variables["returned"] = result
        return self.stop("return")

    def run(self, statements: Iterable[ast.stmt]) -> Paths:
        return self.run_steps(partial(self.execute, statement) for statement in statements)

    def run_steps(self, steps: Iterator[Step]) -> Paths:
        """A step that returns no paths has gone on to the next. After a possible exit, the rest are under a condition."""
        for step in steps:
            if (paths := step()) is None:
                continue
            if list(paths) != ["next"]:
                return self.resume(paths, "next", partial(self.run_steps, steps))
            self.restore(paths["next"].state)
        return self.stop()

    def execute(self, node: ast.stmt) -> Paths | None:
        with self.at(node):
            match node:
                case ast.Expr(ast.Name() | ast.Attribute() | ast.Compare()):
                    raise SyntaxError("this statement does nothing; a call needs (), and an assignment a single =")
                case ast.Expr(value):
                    # A call's result need not be usable here.
                    self.compute(value)
                case ast.Assign(targets, value):
                    x = self.evaluate(value)
                    for target in targets:
                        self.assign(target, x)
                case ast.AnnAssign(target, _, value):
                    if value:
                        self.assign(target, self.evaluate(value))
                case ast.AugAssign(target, op, value):
                    self.update(target, name_operator(op), value)
                case ast.If(test, then, otherwise):
                    return self.branch(self.test(test), partial(self.run, then), partial(self.run, otherwise))
                case ast.While(test, body, otherwise):
                    return self.finish_loop(self.loop(partial(self.run_while, test, body)), otherwise)
                case ast.For():
                    return self.finish_loop(self.run_for(node), node.orelse)
                case ast.Break() | ast.Continue():
                    return self.stop(type(node).__name__.lower())
                case ast.Return(value):
                    return self.leave(value and self.evaluate(value))
                case ast.FunctionDef(name) if not node.decorator_list:
                    self.assign(ast.copy_location(ast.Name(name), node), self.define(node))
                case ast.Assert(test, message):
                    self.assert_true(self.test(test), message, ast.unparse(test))
                case ast.Pass() | ast.Nonlocal():
                    pass
                case _:
                    raise SyntaxError(f"a kernel cannot have this kind of statement ({type(node).__name__})")
        return None

    def assert_true(self, condition: bool | Value, message: ast.expr | None, text: str) -> None:
        if condition is not True:
            text = self.call(str, [self.evaluate(message)], {}) if message else text
            if condition is False and get_region() is get_builder().regions[1]:
                raise AssertionError(f"assertion failed: {text}")
            emit(f"cf.assert {convert(condition, BOOL)}, {quote(text)}")

    def assign(self, target: ast.expr, x: Any) -> None:
        with self.at(target):
            match target:
                case ast.Name(name) if owner := self.frame.find_owner(name):
                    self.variables[owner, name] = self.check(x, is_kept=True)
                    if isinstance(x, Array | Value):
                        suggest_name(x.buffer if isinstance(x, Array) else x, name)
                case ast.Tuple(targets) | ast.List(targets):
                    items = list(iterate(x))
                    for star in (k for k, own in enumerate(targets) if isinstance(own, ast.Starred)):
                        if (end := star + len(items) - len(targets) + 1) >= star:
                            items[star:end] = [items[star:end]]
                    if len(items) != len(targets):
                        raise ValueError(f"there are {len(items)} values to unpack into {len(targets)}")
                    for own, item in zip(targets, items, strict=True):
                        self.assign(own.value if isinstance(own, ast.Starred) else own, item)
                case ast.Subscript(value, key):
                    self.set_item(self.evaluate(value), self.evaluate(key), x)
                case _:
                    raise SyntaxError("a kernel can assign only to its own variables, and to items of arrays and lists")

    def set_item(self, container: Any, key: Any, x: Any) -> None:
        if isinstance(container, Array):
            arrays.store(arrays.take(container, key), x)
        elif isinstance(container, list):
            self.subscript(container, key)
            self.check_mutable(container)
            container[key] = x
        else:
            raise TypeError("only the kernel's arguments, its shared and private arrays, and its lists can be changed")

    def update(self, target: ast.expr, name: str, value: ast.expr) -> None:
        if isinstance(target, ast.Subscript):
            container, key = self.evaluate(target.value), self.evaluate(target.slice)
            old, keep = self.subscript(container, key), partial(self.set_item, container, key)
        else:
            old, keep = self.evaluate(target), partial(self.assign, target)
        operand = self.evaluate(value)
        if isinstance(old, list | numpy.ndarray):
            # These change in place, and other variables may have them too.
            self.check_mutable(old)
            keep(getattr(operator, f"i{name.rstrip('_')}")(old, operand))
        else:
            keep(binary(name, old, operand))

    def run_body(self, body: list[ast.stmt]) -> Paths:
        return self.resume(self.run(body), "continue", self.stop)

    def finish_loop(self, paths: Paths, otherwise: list[ast.stmt]) -> Paths:
        """The loop has ended by "done", "break" or "return". A `break` in its `else` belongs to the loop around it."""
        paths = {"left" if kind == "break" else kind: path for kind, path in paths.items()}
        return self.resume(self.resume(paths, "done", partial(self.run, otherwise)), "left", self.stop)

    def run_while(self, test: ast.expr, body: list[ast.stmt]) -> Paths:
        return self.branch(self.test(test), partial(self.run_body, body), partial(self.stop, "done"))

    def run_for(self, node: ast.For) -> Paths:
        def visit(item: Any) -> Paths:
            self.assign(node.target, item)
            return self.run_body(node.body)

        source = self.evaluate(node.iter)
        items = Range(0, get_length(source)) if isinstance(source, Array) else source
        if not isinstance(items, range | Range):
            paths = self.run_steps(partial(visit, item) for item in iterate(items))
            return {"done" if kind == "next" else kind: path for kind, path in paths.items()}
        start, stop, step = items.start, items.stop, items.step
        first, end, stride = start, stop, step
        if not (is_rising := compare("gt", step, 0) is True):
            # `scf.for` only counts upwards.
            first, end, stride = 0, count_items(items), 1

        def find_item(counter: Any) -> Any:
            index = counter if is_rising else binary("add", start, binary("mul", counter, step))
            return self.subscript(source, index) if isinstance(source, Array) else index

        if compare("ge", first, end) is True:
            return self.stop("done")
        least, most = find_bounds(first)[0], find_bounds(end)[1] - 1
        if isinstance(first, int) and isinstance(end, int) and isinstance(stride, int):
            most = range(first, end, stride)[-1]
        if can_leave(node.body):
            return self.run_counted(first, end, stride, lambda counter: visit(find_item(counter)))
        name, bounds = get_builder().make_name(INT.mlir), [convert(x, INT) for x in (first, end, stride)]

        def iterate_once() -> Paths:
            counter = make_value(INT, known=(least, most))
            counter.name = name
            assume_at_most(first, counter, counter)
            assume_at_most(counter, binary("sub", end, 1), counter)
            return visit(find_item(counter))

        return self.loop(iterate_once, f"scf.for {name} = {bounds[0]} to {bounds[1]} step {bounds[2]}")

    def run_counted(self, first: Any, end: Any, stride: Any, visit: Callable[[Any], Paths]) -> Paths:
        """A `for` that can end early, as a `while` with a hidden variable."""
        self.variables[key := object()] = first

        def advance(counter: Any) -> Paths:
            self.variables[key] = binary("add", counter, stride)
            return visit(counter)

        def iterate_once() -> Paths:
            counter = self.variables[key]
            return self.branch(compare("lt", counter, end), partial(advance, counter), partial(self.stop, "done"))

        return self.loop(iterate_once)
