"""Sparse matrices in a scope."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from ._array import Array

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from ._scope import Scope


def is_from_scipy(value: object) -> bool:
    return hasattr(value, "tocsr")


class SparseMatrix:
    """Compressed rows on a scope's device, with SciPy's names for the three arrays.

    `data` is a vector, or for a matrix of blocks, a stack of them. It may be written to.
    """

    __array_ufunc__ = None

    def __init__(self, scope: Scope, matrix: Any, dtype: DTypeLike | None) -> None:
        if not is_from_scipy(matrix) or len(matrix.shape) != 2:
            raise TypeError(f"this must be a matrix from scipy.sparse, and is {matrix!r}")
        rows = matrix if matrix.format == "bsr" else matrix.tocsr()
        if dtype is None:
            dtype = rows.dtype if rows.dtype.kind in "fc" else np.float64
        index_type = np.promote_types(rows.indptr.dtype, rows.indices.dtype)
        self.shape: tuple[int, int] = rows.shape
        self.indptr = scope.asarray(rows.indptr, index_type)
        self.indices = scope.asarray(rows.indices, index_type)
        self.data = scope.asarray(rows.data, dtype)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.data.dtype

    def __matmul__(self, dense: Any) -> Array:
        return self.data.scope.matmul(self, dense)

    def __mul__(self, other: object) -> NoReturn:
        raise TypeError("write @ for a sparse product. To scale the matrix, multiply its data")

    __rmul__ = __mul__

    def __repr__(self) -> str:
        data = self.data
        blocks = " blocks of {} x {}".format(*data.shape[1:]) if data.ndim == 3 else " entries"
        what = f"{data._type_name}{list(self.shape)} on {data.device}"
        return f"<ebbpool.SparseMatrix {what}, {len(data)}{blocks}>"
