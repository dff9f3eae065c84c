"""A scope's arrays. Their shapes, views and lifetimes are in native/."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from . import _native

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

    from ._scope import Scope

_DLPACK_CPU = (1, 0)
_LEGACY_CUDA_STREAM = 1
_MOST_SHOWN_ELEMENTS = 1000

# What NumPy calls for an operator whose left side is its own.
_SYMBOLS = {
    np.add: "+", np.subtract: "-", np.multiply: "*", np.true_divide: "/", np.floor_divide: "//",
    np.remainder: "%", np.power: "**", np.bitwise_and: "&", np.bitwise_or: "|", np.bitwise_xor: "^",
    np.left_shift: "<<", np.right_shift: ">>", np.less: "<", np.less_equal: "<=", np.greater: ">",
    np.greater_equal: ">=", np.equal: "==", np.not_equal: "!=",
}  # fmt: skip


def _unary(text: str) -> Callable[[Array], Array]:
    return lambda self: self.scope.evaluate(text, a=self)


def _binary(text: str) -> Callable[[Array, Any], Array]:
    def method(self: Array, other: Any) -> Any:
        return NotImplemented if other is None else self.scope.evaluate(text, a=self, b=other)

    return method


def _arithmetic(symbol: str) -> tuple[Callable[[Array, Any], Array], ...]:
    """The operator's plain, reflected and in-place methods."""
    text = f"a {symbol} b"

    def in_place(self: Array, other: Any) -> Array:
        return self.scope.evaluate(text, a=self, b=other, out=self)

    return _binary(text), _binary(f"b {symbol} a"), in_place


class Array(_native.Array):
    """An array on a scope's device. Once the scope has ended, using it raises LifetimeError.

    Each operator is a pass over memory of its own. `Scope.evaluate` makes one of a whole line.
    """

    __slots__ = ()

    if TYPE_CHECKING:

        @property
        def scope(self) -> Scope: ...

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def numpy(self) -> NDArray[Any]:
        """A copy, which outlives the scope. Waits for the device."""
        host = np.empty(self.shape, self.dtype)
        _native.copy(host, self)
        return host

    def item(self) -> Any:
        """The only element, as a Python number. Waits for the device."""
        return self.numpy().item()

    def copy(self) -> Array:
        return self.scope.asarray(self)

    def astype(self, dtype: DTypeLike) -> Array:
        return self.scope.asarray(self, dtype)

    def __setitem__(self, key: Any, value: Any) -> None:
        target = self[key]
        if isinstance(value, Array) and value.device == self.device:
            source = value
        else:
            source = self.scope.asarray(value, self.dtype)
        self.scope.evaluate(f"{self._type_name}(source)", source=source, out=target)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of an array with no axes")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(
                "the truth of several elements is ambiguous. Evaluate any(x) or all(x)"
            )
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __format__(self, specification: str) -> str:
        return format(self.item(), specification) if specification else str(self)

    def __repr__(self) -> str:
        what = f"ebbpool.Array {self._type_name}{list(self.shape)} on {self.device}"
        if self.scope.closed:
            return f"<{what}, whose scope has ended>"
        if self.size > _MOST_SHOWN_ELEMENTS:
            return f"<{what}>"
        shown = self.scope.evaluate("f32(a)", a=self) if self._type_name == "bf16" else self
        separator = "\n" if self.ndim > 1 else " "
        return f"<{what}:{separator}{shown.numpy()}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a scope's array cannot be pickled. Use its numpy(), or its copy()")

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """On the CPU, a view that keeps the memory for as long as it lives. Else a copy."""
        is_shared = self.device == "cpu" and not copy
        host = _native.numpy_view(self) if is_shared else self.numpy()
        if copy is False and not (is_shared and (dtype is None or host.dtype == dtype)):
            raise ValueError(f"NumPy needs a copy of {self!r}. Leave out copy=False")
        return np.asarray(host, dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """An operator stays in the scope. NumPy does anything else, such as `host += u`."""
        if method == "__call__" and not options:
            if ufunc is np.matmul:
                return self.scope.matmul(*inputs)
            if ufunc in _SYMBOLS:
                return self.scope.evaluate(f"a {_SYMBOLS[ufunc]} b", a=inputs[0], b=inputs[1])
        written = inputs[:1] if method == "at" else options.get("out", ())
        if any(isinstance(x, Array) for x in (*written, options.get("where"))):
            return NotImplemented
        on_host = (np.asarray(x) if isinstance(x, Array) else x for x in inputs)
        return getattr(ufunc, method)(*on_host, **options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _native.dlpack_device(self)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """The consumer's tensor keeps the memory, even after the scope has ended."""
        source = self
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            if copy is False or tuple(dl_device) != _DLPACK_CPU:
                raise BufferError(
                    f"the array is on {self.device}, and can be copied only to the CPU"
                )
            source = type(self.scope)("cpu").asarray(self)
        elif copy:
            source = self.copy()
        is_versioned = max_version is not None and max_version[0] >= 1
        consumer = operator.index(stream or _LEGACY_CUDA_STREAM)
        return _native.to_dlpack(source, consumer, is_versioned, source is not self)

    def __matmul__(self, other: Any) -> Array:
        return self.scope.matmul(self, other)

    def __rmatmul__(self, other: Any) -> Array:
        return self.scope.matmul(other, self)

    def __imatmul__(self, other: Any) -> Array:
        return self.scope.matmul(self, other, out=self)

    __pos__ = _unary("+a")
    __neg__, __abs__, __invert__ = _unary("-a"), _unary("abs(a)"), _unary("~a")
    __lt__, __le__ = _binary("a < b"), _binary("a <= b")
    __gt__, __ge__ = _binary("a > b"), _binary("a >= b")
    __eq__, __ne__ = _binary("a == b"), _binary("a != b")  # type: ignore[assignment]
    __add__, __radd__, __iadd__ = _arithmetic("+")
    __sub__, __rsub__, __isub__ = _arithmetic("-")
    __mul__, __rmul__, __imul__ = _arithmetic("*")
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic("/")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic("//")
    __mod__, __rmod__, __imod__ = _arithmetic("%")
    __pow__, __rpow__, __ipow__ = _arithmetic("**")
    __and__, __rand__, __iand__ = _arithmetic("&")
    __or__, __ror__, __ior__ = _arithmetic("|")
    __xor__, __rxor__, __ixor__ = _arithmetic("^")
    __lshift__, __rlshift__, __ilshift__ = _arithmetic("<<")
    __rshift__, __rrshift__, __irshift__ = _arithmetic(">>")
