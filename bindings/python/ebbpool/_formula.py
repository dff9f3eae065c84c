"""Finding the names in the text of an expression. The library parses the rest, and runs it."""

import ast
import functools
import re
import sys
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from . import _native

_MOST_CHARACTERS = 16384
_CONSTANTS = {"pi", "inf", "nan", "true", "false"}
_REDUCTIONS = {"sum", "prod", "mean", "min", "max", "any", "all", "argmin", "argmax"}

Statement = ast.Expr | ast.Assign | ast.AugAssign


class Name(NamedTuple):
    """A name such as `u` or `self.grid.u`. native/formula.h reads these fields by position."""

    spelling: bytes
    variable: str
    attributes: tuple[str, ...]
    is_written: bool
    is_index: bool
    """It is used between brackets, where a NumPy integer must pass for a Python one."""
    is_defined: bool
    """Its first use is `name = ...`. Without a variable of that name, it is a local of the text."""
    is_constant: bool
    """Likewise, for `pi` and its like."""


class Formula(NamedTuple):
    text: bytes
    statement_count: int
    """0 for an expression."""
    names: tuple[Name, ...]
    is_flat: bool
    """It means the same if its operands are broadcast to one shape, and then flattened."""


def _path_of(node: ast.AST) -> tuple[str, ...]:
    """("a", "b") for `a.b`. Empty for what is no name."""
    attributes: list[str] = []
    while isinstance(node, ast.Attribute):
        attributes.append(node.attr)
        node = node.value
    return (node.id, *reversed(attributes)) if isinstance(node, ast.Name) else ()


def _names_in(root: ast.AST) -> Iterator[tuple[tuple[str, ...], bool]]:
    """From left to right, each with whether it is between brackets. A function's is left out."""
    pending = [(root, False)]
    while pending:
        node, is_index = pending.pop()
        if path := _path_of(node):
            if path != ("newaxis",):
                yield path, is_index
        elif isinstance(node, ast.Subscript):
            pending += [(node.slice, True), (node.value, is_index)]
        else:
            function = node.func if isinstance(node, ast.Call) else None
            children = [child for child in ast.iter_child_nodes(node) if child is not function]
            pending += [(child, is_index) for child in reversed(children)]


def _target_of(statement: Statement) -> ast.expr | None:
    if isinstance(statement, ast.AugAssign):
        return statement.target
    return statement.targets[0] if isinstance(statement, ast.Assign) else None


def _list_names(statements: list[Statement]) -> tuple[Name, ...]:
    names: dict[tuple[str, ...], Name] = {}

    def note(path: tuple[str, ...], is_written: bool, is_index: bool, is_defined: bool) -> None:
        if any(attribute.startswith("__") for attribute in path[1:]):
            raise ValueError(f"the text may not read {'.'.join(path)}. Pass it as a keyword")
        spelling = ".".join(path)
        variable, *attributes = map(sys.intern, path)
        is_constant = spelling in _CONSTANTS
        new = Name(
            spelling.encode(), variable, tuple(attributes), False, False, is_defined, is_constant
        )
        old = names.get(path, new)
        names[path] = old._replace(
            is_written=old.is_written or is_written, is_index=old.is_index or is_index
        )

    for statement in statements:
        target = _target_of(statement)
        for path, is_index in _names_in(statement.value):
            note(path, False, is_index, False)
        is_defined = isinstance(statement, ast.Assign) and isinstance(target, ast.Name)
        for path, is_index in _names_in(target) if target else ():
            note(path, not is_index, is_index, is_defined)
    return tuple(names.values())


def _is_flat(statement: Statement) -> bool:
    for node in ast.walk(statement):
        function = ".".join(_path_of(node.func)) if isinstance(node, ast.Call) else None
        if isinstance(node, ast.Subscript | ast.keyword) or function == "index":
            return False
        if (
            isinstance(node, ast.Call)
            and function in _REDUCTIONS
            and (node is not statement.value or len(node.args) > 1)
        ):
            return False
    return isinstance(statement, ast.Expr)


def _refuse_what_is_only_pythons(statements: list[Statement]) -> None:
    views: set[tuple[str, ...]] = set()
    for statement in statements:
        for node in ast.walk(statement):
            is_method = isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
            if is_method or (isinstance(node, ast.Attribute) and not _path_of(node)):
                raise SyntaxError(
                    "the text has functions, and no methods. Write sum(x), or real(a * b)"
                )
            if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
                raise SyntaxError("the text can have no strings. Pass that operand as a keyword")
        if isinstance(statement, ast.Assign):
            if len(statement.targets) > 1 or isinstance(statement.targets[0], ast.Tuple):
                raise SyntaxError("a statement has one target. Write a statement for each")
            if isinstance(statement.value, ast.Subscript | ast.Name | ast.Attribute):
                views.add(_path_of(statement.targets[0]))
        elif isinstance(statement, ast.AugAssign) and _path_of(statement.target) in views - {()}:
            raise ValueError(
                f"{ast.unparse(statement.target)} was given a copy, where NumPy would give a view. "
                "Update the array itself, or write name = name + ..."
            )


def _parse(source: str) -> list[Statement]:
    try:
        body = ast.parse(source, "<evaluate>").body
    except (RecursionError, MemoryError):
        raise ValueError("the text is nested too deep. Split it into several calls") from None
    if len(body) == 1 and isinstance(body[0], ast.Expr):
        return [body[0]]
    statements: list[Statement] = [s for s in body if isinstance(s, ast.Assign | ast.AugAssign)]
    if not body or statements != body:
        raise SyntaxError("the text must be one expression, or assignments such as y = a * x")
    return statements


def _sources_of(source: str, statements: list[Statement]) -> Iterator[bytes]:
    lines = source.encode().splitlines(keepends=True)
    for statement in statements:
        own = lines[statement.lineno - 1 : statement.end_lineno]
        own[-1] = own[-1][: statement.end_col_offset]
        yield b"".join(own)[statement.col_offset :]


@functools.lru_cache(maxsize=1024)
def read_formula(text: str) -> Formula:
    if len(text) > _MOST_CHARACTERS:
        raise ValueError(
            f"the text has over {_MOST_CHARACTERS} characters. Split it into several calls"
        )
    source = text.removeprefix("\N{BYTE ORDER MARK}").replace("\r\n", "\n")
    source = re.sub(r"\\\n|#.*", "", source)
    source = re.sub(r"(?<![\w.])(?:np|numpy)\.(?=\w+\s*\(|newaxis\b)", "", source)
    # The library's round is C's, which takes halves away from 0.
    source = re.sub(r"\bround(?=\s*\()", "around", source)
    if not source.isascii():  # Python reads the micro sign in a name as a Greek mu.
        import unicodedata

        source = unicodedata.normalize("NFKC", source)
    source = textwrap.dedent(source).strip()
    statements = _parse(source)
    _refuse_what_is_only_pythons(statements)
    names = _list_names(statements)
    if len(names) > _native.MOST_NAMES:
        raise ValueError(f"the text has {len(names)} names. Split it into several calls")
    count = 0 if isinstance(statements[0], ast.Expr) else len(statements)
    return Formula(
        b"; ".join(_sources_of(source, statements)), count, names, _is_flat(statements[0])
    )
