"""The rarer forms of evaluate, which take more than one call of the library."""

import itertools
from typing import Any, Literal

import numpy as np

from . import _native
from ._array import Array
from ._formula import Formula

Order = Literal["K", "A", "C", "F"]
Casting = Literal["no", "equiv", "safe", "same_kind", "unsafe"]


def _run_flattened(formula: Formula, values: tuple[Any, ...]) -> Any:
    """For arrays with more axes than the library's have."""
    if formula.statement_count or formula.names_axes:
        raise ValueError(
            f"with over {_native.MAX_RANK} axes, the text can have no statements, slices or axes. "
            "Join some axes with reshape"
        )
    shape = np.broadcast_shapes(*map(np.shape, values))
    flat = tuple(np.broadcast_to(x, shape).ravel() if np.ndim(x) else x for x in values)
    result = _native.run_formula(None, formula, flat, None)
    return result.reshape(shape) if result.ndim else result


def _store(out: Any, result: Any, casting: Casting) -> None:
    if not np.can_cast(result.dtype, out.dtype, casting):
        raise TypeError(
            f"cannot cast the result from {result.dtype} to out's {out.dtype} by the rule "
            f"{casting!r}. Write the cast in the text, or pass casting='unsafe'"
        )
    out[...] = result


def evaluate_in_steps(
    scope: _native.Scope | None,
    formula: Formula,
    values: tuple[Any, ...],
    out: Any,
    order: Order | None,
    casting: Casting | None,
) -> Any:
    if any(isinstance(x, np.ndarray) and x.ndim > _native.MAX_RANK for x in values):
        result = _run_flattened(formula, values)
    else:
        result = _native.run_formula(
            scope, formula, values, out if formula.statement_count else None
        )
    if result is None:
        return None
    if out is not None:
        _store(out, result, casting or "same_kind")
        return out
    if order in (None, "K", "A") or result.ndim == 0:
        return result
    if isinstance(result, Array):
        raise TypeError("order= is for NumPy's arrays. Leave it out")
    return np.asarray(result, order=order)


def check_copies(formula: Formula, values: tuple[Any, ...]) -> None:
    """For several statements, of whose operands some are copied. A copy would miss later writes."""
    arrays = [
        (name, np.asarray(value))
        for name, value in zip(formula.names, values, strict=True)
        if isinstance(value, np.ndarray) or (isinstance(value, Array) and value.device == "cpu")
    ]
    for (first, a), (second, b) in itertools.combinations(arrays, 2):
        if (first.is_written or second.is_written) and np.shares_memory(a, b):
            raise ValueError(
                f"{first.spelling.decode()} and {second.spelling.decode()} overlap, and an operand "
                "has a layout that must be copied. Give each statement a call of its own"
            )
