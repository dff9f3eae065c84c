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
    is_optional: bool
    """Without a variable of that name, it is a constant, or a local of the text."""


class Formula(NamedTuple):
    text: bytes
    statement_count: int
    """0 for an expression."""
    names: tuple[Name, ...]
    names_axes: bool
    """Its meaning depends on how the elements are arranged in axes."""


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
        is_optional = is_defined or spelling in _CONSTANTS
        new = Name(spelling.encode(), variable, tuple(attributes), False, False, is_optional)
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


def _names_axes(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return isinstance(node, ast.Subscript)
    function = ".".join(_path_of(node.func))
    has_bare_axis = function in _REDUCTIONS and len(node.args) > 1
    return has_bare_axis or function == "index" or bool(node.keywords)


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
    # The library's round is C's, which takes halves away from 0.
    source = re.sub(r"\bround(?=\s*\()", "around", source)
    if not source.isascii():  # Python reads the micro sign in a name as a Greek mu.
        import unicodedata

        source = unicodedata.normalize("NFKC", source)
    source = textwrap.dedent(source).strip()
    statements = _parse(source)
    names = _list_names(statements)
    if len(names) > _native.MOST_NAMES:
        raise ValueError(f"the text has {len(names)} names. Split it into several calls")
    count = 0 if isinstance(statements[0], ast.Expr) else len(statements)
    names_axes = any(map(_names_axes, ast.walk(statements[0])))
    return Formula(b"; ".join(_sources_of(source, statements)), count, names, names_axes)
