"""The rarer forms of evaluate, which the extension leaves to Python."""

import itertools
from typing import Any, Literal, get_args

import numpy as np

from . import _native
from ._array import Array
from ._formula import Formula, read_formula

Order = Literal["K", "A", "C", "F"]
Casting = Literal["no", "equiv", "safe", "same_kind", "unsafe"]


def _has_too_many_axes(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.ndim > _native.MAX_RANK


def _run_flattened(scope: _native.Scope | None, formula: Formula, values: tuple[Any, ...]) -> Any:
    if scope or not formula.is_flat or any(isinstance(x, Array) for x in values):
        raise ValueError(
            f"with over {_native.MAX_RANK} axes there can be no scope, statements, slices or axes, "
            "and a reduction must come last. Join some axes with reshape"
        )
    shape = np.broadcast_shapes(*map(np.shape, values))
    flat = tuple(np.broadcast_to(x, shape, subok=True).ravel() if np.ndim(x) else x for x in values)
    result = _native.run_formula(None, formula, flat, None)
    return result.reshape(shape) if result.ndim else result


def _store(out: Any, result: Any, casting: Casting) -> None:
    if not isinstance(out, np.ndarray | Array):
        raise TypeError(f"out must be an array, and its type is {type(out).__name__}")
    if not np.can_cast(result.dtype, out.dtype, casting):
        raise TypeError(
            f"cannot cast the result from {result.dtype} to out's {out.dtype} by the rule "
            f"{casting!r}. Write the cast in the text, or pass casting='unsafe'"
        )
    if isinstance(out, np.ndarray) and _has_too_many_axes(out):
        np.copyto(out, result, casting)
    else:
        _native.run_formula(None, read_formula("result"), (result.astype(out.dtype),), out)


def _compute(scope: _native.Scope | None, formula: Formula, values: tuple[Any, ...]) -> Any:
    if any(map(_has_too_many_axes, values)):
        return _run_flattened(scope, formula, values)
    return _native.run_formula(scope, formula, values, None)


def _compute_into(
    scope: _native.Scope | None,
    formula: Formula,
    values: tuple[Any, ...],
    out: Any,
    casting: Casting,
) -> None:
    """The library stores only what loses nothing, and else the value takes a temporary."""
    loss = None
    if casting in ("same_kind", "unsafe") and not any(map(_has_too_many_axes, (*values, out))):
        try:
            _native.run_formula(scope, formula, values, out)
            return
        except _native.LossError as error:
            loss = error
    try:
        result = _compute(scope or getattr(out, "scope", None), formula, values)
    except _native.AxisError:  # Only `out` gave it a shape, as in index(0).
        if loss:
            raise loss from None
        raise
    _store(out, result, casting)


def evaluate_in_steps(
    scope: _native.Scope | None,
    formula: Formula,
    values: tuple[Any, ...],
    out: Any,
    order: Order | None,
    casting: Casting | None,
) -> Any:
    for name, given, choices in (("order", order, Order), ("casting", casting, Casting)):
        if given is not None and (not isinstance(given, str) or given not in get_args(choices)):
            raise ValueError(
                f"{name} must be one of {get_args(choices)}. "
                "An operand of that name goes in local_dict"
            )
    if out is not None:
        _compute_into(scope, formula, values, out, casting or "same_kind")
        return out
    result = _compute(scope, formula, values)
    if result is None or order in (None, "K") or result.ndim == 0:
        return result
    if isinstance(result, Array):
        raise TypeError("order= is for NumPy's arrays. Leave it out")
    if order == "A":
        order = "F" if result.flags.f_contiguous else "C"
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
