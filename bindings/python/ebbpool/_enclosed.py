"""The variables of the functions around a caller of evaluate.

Python gives an inner function only the variables that its code names, and a text is no code.
"""

import functools
import inspect
import linecache
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any


def _variables_of(code: CodeType) -> frozenset[str]:
    return frozenset(code.co_varnames + code.co_cellvars)


def _each_inner(
    outer: CodeType, around: frozenset[str]
) -> Iterator[tuple[CodeType, frozenset[str]]]:
    """The functions inside, at any depth, each with the variables of those around it."""
    around |= _variables_of(outer)
    for constant in outer.co_consts:
        if isinstance(constant, CodeType):
            yield constant, around
            yield from _each_inner(constant, around)


@functools.lru_cache(maxsize=256)
def _variables_around(file: str, name: str, line: int) -> frozenset[str] | None:
    """Of the functions around the one that starts there. None if the source does not show it."""
    try:
        module = compile("".join(linecache.getlines(file)), file, "exec", dont_inherit=True)
    except SyntaxError:
        return None
    found = [
        around
        for code, around in _each_inner(module, frozenset())
        if (code.co_name, code.co_firstlineno) == (name, line)
    ]
    return frozenset().union(*found) if found else None


def find_enclosed(name: str) -> Any:
    """A variable of a running function around the caller, such as a comprehension's. Else None.

    A variable of a function that has returned is gone, and no global may stand in for it.
    """
    inner = sys._getframe(1)
    frame = inner.f_back
    while frame and inner.f_code.co_flags & inspect.CO_NESTED:
        code = frame.f_code
        if any(constant is inner.f_code for constant in code.co_consts):
            if name in code.co_varnames or name in code.co_cellvars:
                return frame.f_locals.get(name)
            inner = frame
        frame = frame.f_back
    code = inner.f_code
    if code.co_flags & inspect.CO_NESTED:
        around = _variables_around(code.co_filename, code.co_name, code.co_firstlineno)
        if name in (inner.f_globals if around is None else around):
            raise NameError(
                f"{name!r} {'may be' if around is None else 'is'} a variable of the function "
                f"around {code.co_name}, which a text cannot see from here. Pass it as {name}=..."
            )
    return None
