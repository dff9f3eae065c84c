"""The variables of the functions around a caller of evaluate.

Python gives an inner function only the variables that its code names, and a text is no code.
"""

import functools
import inspect
import linecache
import sys
import warnings
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any

COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")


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
def _variables_around(code: CodeType, _identity: int) -> frozenset[str] | None:
    """By the source, or None if that does not show the function. Equal code may lie elsewhere."""
    linecache.checkcache(code.co_filename)
    source = "".join(linecache.getlines(code.co_filename))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            module = compile(source, code.co_filename, "exec", dont_inherit=True)
    except SyntaxError:
        return None
    found = [
        around
        for inner, around in _each_inner(module, frozenset())
        if (inner.co_name, inner.co_firstlineno) == (code.co_name, code.co_firstlineno)
    ]
    return frozenset().union(*found) if found else None


def _refusal(name: str, verb: str, code: CodeType) -> NameError:
    return NameError(
        f"{name!r} {verb} a variable of the function around {code.co_name}, "
        f"which a text cannot see from there. Pass it as {name}=..."
    )


def _value_in(frame: FrameType, name: str) -> Any:
    value = frame.f_locals.get(name)
    if value is None:
        raise NameError(f"the variable {name!r} is None, or has no value yet")
    return value


def find_enclosed(name: str) -> Any:
    """A variable of the function around the caller's comprehension. None if the name is a global's.

    An inner function may run apart from the call that made it, so its outer variables are refused.
    """
    inner = sys._getframe(1)
    frame = inner.f_back
    is_in_comprehensions = True
    while frame and inner.f_code.co_flags & inspect.CO_NESTED:
        if any(constant is inner.f_code for constant in frame.f_code.co_consts):
            is_in_comprehensions &= inner.f_code.co_name in COMPREHENSIONS
            if name in _variables_of(frame.f_code):
                if is_in_comprehensions:
                    return _value_in(frame, name)
                raise _refusal(name, "is", inner.f_code)
            inner = frame
        frame = frame.f_back
    code = inner.f_code
    if code.co_flags & inspect.CO_NESTED:
        around = _variables_around(code, id(code))
        if name in (inner.f_globals if around is None else around):
            raise _refusal(name, "may be" if around is None else "is", code)
    return None
