"""Scopes: arrays on any device, whose memory is reused once they have ended."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any, NoReturn, SupportsIndex

import numpy as np

from . import _native
from ._array import Array
from ._cache import Stats
from ._products import multiply
from ._sparse import SparseMatrix, is_from_scipy

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import DTypeLike

    Shape = SupportsIndex | Sequence[SupportsIndex]

_DLPACK_CPU, _DLPACK_CUDA = 1, 2


def _ask_for_capsule(producer: Any) -> object:
    kind, number = producer.__dlpack_device__()
    # A stream of 0 is DLPack's stream 1.
    stream = (_native.native_stream(f"cuda:{number}") or 1) if kind == _DLPACK_CUDA else None
    try:
        return producer.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # It is from before version 1.
        return producer.__dlpack__(stream=stream)


class Scope(_native.Scope):
    """What `ebbpool.scope` gives. Work is queued on the device, and only reading a value waits."""

    __slots__ = ()

    def __enter__(self) -> Scope:
        if self.closed:
            raise _native.LifetimeError("this scope has ended. Open another with ebbpool.scope")
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def empty(self, shape: Shape, dtype: DTypeLike = float) -> Array:
        return self._empty(shape, np.dtype(dtype))

    def zeros(self, shape: Shape, dtype: DTypeLike = float) -> Array:
        array = self.empty(shape, dtype)
        _native.clear(array)
        return array

    def ones(self, shape: Shape, dtype: DTypeLike = float) -> Array:
        return self.evaluate("True", out=self.empty(shape, dtype))

    def asarray(self, value: Any, dtype: DTypeLike | None = None, *, copy: bool = True) -> Array:
        """Copies whatever NumPy takes, or any library's array that has `__dlpack__`.

        With `copy=False` it shares the memory instead, or raises ValueError if it cannot.
        """
        source = self._as_source(value, dtype, copy is not False)
        is_converted = dtype is not None and source.dtype != dtype
        if copy is False:
            if is_converted or getattr(source, "device", "cpu") != self.device:
                raise ValueError(
                    f"only an array of the same type on {self.device} can be shared. "
                    "Leave out copy=False"
                )
            return self._wrap(source)
        if isinstance(source, Array) and is_converted and source.device != self.device:
            source = self.asarray(source)
        array = self._empty(source.shape, source if dtype is None else np.dtype(dtype))
        if is_converted:
            return self.evaluate(f"{array._type_name}(source)", source=source, out=array)
        _native.copy(array, source)
        return array

    def _as_source(self, value: Any, dtype: DTypeLike | None, may_copy: bool) -> Any:
        """A scope's array on any device, or else NumPy's of the right type."""
        if isinstance(value, Array):
            return value
        if is_from_scipy(value):
            raise TypeError("this matrix is sparse. Use the scope's sparse()")
        if isinstance(value, np.ndarray):
            return np.asanyarray(value, dtype if may_copy else None)
        if hasattr(value, "__dlpack__"):
            try:
                return _native.from_dlpack(self, _ask_for_capsule(value))
            except BufferError:
                if not may_copy or value.__dlpack_device__()[0] != _DLPACK_CPU:
                    raise
                return np.asarray(np.from_dlpack(value), dtype)  # NumPy takes any strides.
        if not may_copy:
            raise ValueError(f"a {type(value).__name__} cannot be shared. Leave out copy=False")
        return np.asarray(value, dtype)

    def _on_device(self, value: Any) -> Array:
        is_there = isinstance(value, Array) and value.device == self.device
        return value if is_there else self.asarray(value)

    def sparse(self, matrix: Any, dtype: DTypeLike | None = None) -> SparseMatrix:
        """Copies any matrix of scipy.sparse. BSR keeps its blocks, and integers become floats."""
        return SparseMatrix(self, matrix, dtype)

    def matmul(self, a: Any, b: Any, out: Array | None = None) -> Array:
        """As numpy.matmul, for floats and complex numbers. `a` may be sparse."""
        if is_from_scipy(a):
            a = self.sparse(a)
        left = a if isinstance(a, SparseMatrix) else self._on_device(a)
        if isinstance(b, SparseMatrix) or is_from_scipy(b):
            raise TypeError(
                "only the left matrix may be sparse. For B @ S, write (s.sparse(S.T) @ B.T).T"
            )
        return multiply(self, left, self._on_device(b), out)

    def sort(self, array: Any, axis: int = -1) -> Array:
        """A sorted copy, with NaNs last."""
        keys = self.asarray(array)
        _native.sort(keys.swapaxes(axis, -1))
        return keys

    def argsort(self, array: Any, axis: int = -1) -> Array:
        """The indices that would sort the array. Equal elements keep their order."""
        keys = self.asarray(array)
        places = self.empty(keys.shape, np.int64)
        lines = self.evaluate("index(-1)", out=places.swapaxes(axis, -1))
        _native.sort_by_key(keys.swapaxes(axis, -1), lines)
        return places

    def scan(self, array: Any, axis: int = -1, *, exclusive: bool = False) -> Array:
        """Running sums, typed as by numpy.cumsum. Exclusive ones start from 0."""
        terms = self._on_device(array)
        wide = {"b": np.int64, "i": np.int64, "u": np.uint64}.get(terms.dtype.kind, terms.dtype)
        if terms.dtype == wide:
            sums = self.empty(terms.shape, wide)
        else:
            sums = terms = self.asarray(terms, wide)
        run = _native.scan_exclusive if exclusive else _native.scan
        run(sums.swapaxes(axis, -1), terms.swapaxes(axis, -1))
        return sums

    def wait(self) -> None:
        """Waits for the work that this thread has queued on the device."""
        _native.wait(self.device)

    def stats(self) -> Stats:
        """Of the cache that all scopes on this device share."""
        return Stats(*self._stats())

    def __repr__(self) -> str:
        return f"<ebbpool.Scope on {self.device}{', ended' if self.closed else ''}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Scope cannot be copied or pickled. Open one where it is needed")


def scope(device: str = "cpu") -> Scope:
    """Opens a scope on "cpu", "cuda", "metal", "opencl:1", "gpu" or the like.

    Its arrays end with it, or sooner if nothing refers to them. Scopes may end in any order.
    """
    return Scope(device)


def devices() -> list[str]:
    """The names of all devices, the CPU first. Loads every driver that is installed."""
    names = map(_native.device_name, itertools.count())
    return [name for name in itertools.takewhile(bool, names) if name]
