"""Kernels from a C header, or from a string."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ._native import Kernel

Path = str | os.PathLike[str]

SOURCE_NAME = "<source>"
MACRO = r"[A-Za-z_]\w*(\([\w, .]*\))?"
INCLUDE = r'^[ \t]*#[ \t]*include[ \t]*[<"]ebbpool/kernel\.h[>"].*\n'
MARKER = r'^[^\n"/]*\bEBB_KERNEL_FILE\s*\(\s*"([^"\\\n]+)"'
WORDS_OF_THE_HEADERS = ("DECLARE", "FORM", "SHARED", "START", "VALUE")
C_TYPES = {
    "bool": "bool",
    "float16": "ebb_f16",
    "bfloat16": "ebb_bf16",
    "float32": "float",
    "float64": "double",
    "complex64": "ebb_c64",
    "complex128": "ebb_c128",
    **{f"{sign}int{bits}": f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)},
}


class Kernels:
    """The kernels of one header, each as an attribute of its name."""

    def __init__(self, name: str, found: Iterable[Kernel]) -> None:
        self.__name = name
        vars(self).update((kernel.__name__, kernel) for kernel in found)

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(name for name, value in vars(self).items() if isinstance(value, Kernel)))

    def __getattr__(self, name: str) -> Kernel:
        raise AttributeError(f"there is no kernel {name!r}, only: {', '.join(self)}")

    def __repr__(self) -> str:
        return f"<kernels of {self.__name}: {', '.join(self)}>"


def spell_number(value: Any) -> str:
    """A literal of the value's own precision."""
    if isinstance(value, bool | np.bool_):
        return str(int(value))
    if value < 0 or (value == 0 and math.copysign(1, value) < 0):
        return f"(-{spell_number(-int(value) if isinstance(value, np.integer) else -value)})"
    if isinstance(value, int | np.integer):
        return f"{value}u" if value >= 2**63 else str(value)
    is_single = isinstance(value, np.float32 | np.float16)
    if math.isfinite(value):
        return f"{float(value)!r}f" if is_single else repr(float(value))
    word = "NAN" if math.isnan(value) else "INFINITY"
    return word if is_single else f"((double){word})"


def spell(name: str, value: object) -> str:
    if not re.fullmatch(MACRO, name, re.ASCII):
        raise ValueError(f"{name!r} cannot be a setting. Write it as GRAVITY or SQUARE(x)")
    if name in WORDS_OF_THE_HEADERS:
        raise ValueError(f"ebbpool's own macros use the word {name}. Give the setting another name")
    if isinstance(value, str):
        if not value.isprintable():
            raise ValueError(f"the setting {name} must be one line of C")
        return value
    if isinstance(value, int | np.integer) and not -(2**63) < int(value) < 2**64:
        raise OverflowError(f"the setting {name} is {value}, which C cannot write as an integer")
    if isinstance(value, int | float | np.bool_ | np.integer | np.float32 | np.float16):
        return spell_number(value)
    if isinstance(value, type | np.dtype) and np.dtype(value).name in C_TYPES:
        return C_TYPES[np.dtype(value).name]
    raise TypeError(f"the setting {name} is {value!r}. Give a real number, a dtype, or C as a str")


def as_kernel_file(source: str, settings: Iterable[str]) -> tuple[str, str]:
    """Adds the lines that a string may leave out, and keeps its line numbers. Gives its name."""
    text = source.removeprefix("\ufeff").replace("\r\n", "\n") + "\n"
    marker = re.search(MARKER, text, re.MULTILINE)
    include = re.search(INCLUDE, text, re.MULTILINE)
    added = [] if include else ["#include <ebbpool/kernel.h>"]
    if not marker:
        added.append(f'EBB_KERNEL_FILE("{SOURCE_NAME}");')
        added += [f"EBB_KERNEL_SETTING({name});" for name in settings]
    if added:
        start = text[: include.end() if include else 0]
        next_line = start.count("\n") + 1
        text = start + "\n".join(added) + f"\n#line {next_line}\n" + text[len(start) :]
    return marker[1] if marker else SOURCE_NAME, text


def kernels(
    file: Path | None = None,
    *,
    source: str | None = None,
    settings: Mapping[str, object] | None = None,
    include: Path | Iterable[Path] = (),
) -> Kernels:
    """Compiles a kernel file with $CC or cc, unless an earlier run has, and gives its kernels.

    Each setting is a macro: a number, a dtype, C as a str, or None to leave it undefined.
    `include` names further folders to look for headers in.
    """
    from . import _c_compiler, _kernel_libraries  # So that importing ebbpool stays quick.

    macros = tuple(
        sorted((k, spell(k, value)) for k, value in (settings or {}).items() if value is not None)
    )
    listed = [include] if isinstance(include, str | os.PathLike) else include
    folders = tuple(os.path.abspath(folder) for folder in listed)
    if file is not None and source is None:
        if re.search(r"\n|EBB_\w+\s*\(", os.fsdecode(file)):
            raise ValueError("that is C, and no file's name. Pass it as source=")
        request = _c_compiler.Request(os.path.abspath(os.fsdecode(file)), None, macros, folders)
    elif isinstance(source, str) and file is None:
        name, text = as_kernel_file(source, sorted(settings or {}))
        request = _c_compiler.Request(name, text.encode(), macros, folders)
    else:
        raise TypeError("kernels() takes either a file, or a str as source=")
    found = _kernel_libraries.kernels_for(request)
    if not found:
        raise ValueError(f"{request.name} defines no kernel")
    return Kernels(request.name, found)
