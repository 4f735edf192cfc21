"""The syntax tree of a Python function."""

import __future__

import ast
import functools
import inspect
from collections.abc import Iterator
from types import CodeType, FunctionType

Definition = ast.FunctionDef | ast.Lambda


def list_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from list_code(constant)


@functools.lru_cache(16)
def parse(text: str) -> ast.Module:
    return ast.parse(text)


@functools.lru_cache(64)
def compile_all(statements: tuple[ast.stmt, ...], flags: int) -> set[CodeType]:
    return set(list_code(compile(ast.Module(list(statements), []), "", "exec", flags, dont_inherit=True)))


def get_first_line(node: ast.stmt | ast.Lambda) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])


@functools.lru_cache(1024)
def find_definition(function: FunctionType, code: CodeType) -> Definition:
    """The definition that `code` was compiled from. It is the function's code now, which reloading can replace."""
    file = code.co_filename
    try:
        module = parse("".join(inspect.findsource(function)[0]))
    except OSError:
        raise OSError(
            f"Python has not kept the source of {code.co_name}; define it in a file, "
            "in a cell with no %%time, or at the prompt of Python 3.13 or later"
        ) from None
    except SyntaxError:
        module = ast.Module([], [])
    found = [
        (statement, node)
        for statement in module.body
        if get_first_line(statement) <= code.co_firstlineno <= (statement.end_lineno or 0)
        for node in ast.walk(statement)
        if isinstance(node, Definition)
        and (getattr(node, "name", "<lambda>"), get_first_line(node)) == (code.co_name, code.co_firstlineno)
    ]
    if len(found) > 1:
        raise OSError(f"line {code.co_firstlineno} of {file} has several lambdas; give each a line of its own")
    for statement, node in found:
        # A notebook compiles each statement alone. pytest compiles other code for an `assert`.
        flags = code.co_flags & __future__.annotations.compiler_flag
        is_rewritten = any("@pytest_ar" in own.co_names for own in list_code(code))
        if is_rewritten or any(code in compile_all(part, flags) for part in ((statement,), tuple(module.body))):
            return node
    raise OSError(f"{file} has changed since {code.co_name} was defined; run or import it again")


@functools.lru_cache(1024)
def list_locals(node: Definition) -> frozenset[str]:
    """The names of the function's own variables."""
    names = {argument.arg for argument in ast.walk(node.args) if isinstance(argument, ast.arg)}
    outer: set[str] = set()
    pending: list[ast.AST] = list(node.body) if isinstance(node.body, list) else [node.body]
    while pending:
        match part := pending.pop():
            case ast.Name(name, ast.Store() | ast.Del()) | ast.FunctionDef(name):
                names.add(name)
            case ast.Nonlocal(own) | ast.Global(own):
                outer.update(own)
            case ast.Yield() | ast.YieldFrom():
                raise SyntaxError("a kernel cannot call a generator function; return a list")
            case ast.comprehension(_, items, conditions):
                pending += [items, *conditions]
            case _ if not isinstance(part, ast.Lambda):
                pending += ast.iter_child_nodes(part)
    return frozenset(names - outer)


def can_leave(statements: list[ast.stmt], exits: tuple[type, ...] = (ast.Break, ast.Return)) -> bool:
    """Whether a loop with this body can end early."""
    for statement in statements:
        inner = (ast.Return,) if isinstance(statement, ast.For | ast.While) else exits
        if isinstance(statement, exits) or (
            isinstance(statement, ast.For | ast.While | ast.If)
            and (can_leave(statement.body, inner) or can_leave(statement.orelse, exits))
        ):
            return True
    return False
