"""NumPy's rules for a product's shape and type, over the library's products."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._array import Array
from ._sparse import SparseMatrix

if TYPE_CHECKING:
    from ._scope import Scope


def _shape_of_product(a: tuple[int, ...], b: tuple[int, ...]) -> tuple[int, ...]:
    if not a or not b or a[-1] != b[-2 if len(b) > 1 else 0]:
        raise ValueError(f"matmul cannot multiply the shapes {a} and {b}")
    batch = np.broadcast_shapes(a[:-2], b[:-2]) if a[:-2] != b[:-2] else a[:-2]
    return (*batch, *a[-2:-1], *(b[-1:] if len(b) > 1 else ()))


def _multiply_dense(product: Array, a: Array, b: Array) -> None:
    if a.ndim == b.ndim == 1:
        product.scope.evaluate("sum(a * b)", a=a, b=b, out=product)
        return
    if a.ndim + b.ndim == 3 and product.dtype.kind == "f":
        _native.matvec(product, *((a, b) if a.ndim == 2 else (b.T, a)))
        return
    if b.ndim == 1:
        product, b = product[..., None], b[:, None]
    if a.ndim == 1:
        product, a = product[..., None, :], a[None]
    _native.matmul(product, a, b)


def _converted(scope: Scope, array: Array, dtype: np.dtype[Any]) -> Array:
    return array if array.dtype == dtype else scope.asarray(array, dtype)


def multiply(scope: Scope, a: Array | SparseMatrix, b: Array, out: Array | None) -> Array:
    shape = _shape_of_product(a.shape, b.shape)
    dtype = np.promote_types(a.dtype, b.dtype)
    if dtype.char not in "fdFD":
        raise TypeError(f"matmul takes no {dtype}. Use astype for floats of 32 or 64 bits")
    if out is not None and (not isinstance(out, Array) or out.shape != shape):
        raise ValueError(f"out must be a scope's array of the shape {shape}")
    inputs = (a.data if isinstance(a, SparseMatrix) else a, b)
    is_direct = (
        out is not None
        and out.dtype == dtype
        and not any(_native.share_memory(out, x) for x in inputs)
    )
    product = out if out is not None and is_direct else scope.empty(shape, dtype)
    left, right = (_converted(scope, x, dtype) for x in inputs)
    if isinstance(a, SparseMatrix):
        _native.sparse_matmul(product, a.indptr, a.indices, left, right)
    else:
        _multiply_dense(product, left, right)
    if out is None or is_direct:
        return product
    return scope.evaluate("product", product=product, out=out)
