"""Python's objects as a kernel's structs of arrays."""

from collections.abc import Callable, Mapping
from typing import Any

# The fields of an EBB_DEFINE_CSR or an EBB_DEFINE_BSR, from a matrix with SciPy's names.
SPARSE_FIELDS: dict[str, Callable[[Any], object]] = {
    "row_starts": lambda matrix: matrix.indptr,
    "columns": lambda matrix: matrix.indices,
    "values": lambda matrix: matrix.data,
    "column_count": lambda matrix: matrix.shape[1],
}


def field_of(struct: object, name: str, field_count: int) -> object:
    """The extension itself takes a plain tuple of the right length apart."""
    if type(struct) is tuple:
        raise TypeError(f"the struct has {field_count} fields, and the tuple has {len(struct)}")
    if isinstance(struct, Mapping):
        if name in struct:
            return struct[name]
    elif name in SPARSE_FIELDS and (hasattr(struct, "indptr") or hasattr(struct, "tocsr")):
        if getattr(struct, "format", "csr") not in ("csr", "bsr"):
            raise TypeError("a sparse matrix must be in compressed rows. Pass its tocsr()")
        return SPARSE_FIELDS[name](struct)
    elif hasattr(struct, name):
        return getattr(struct, name)
    raise TypeError(f"the {type(struct).__name__} that was given as the struct has no {name!r}")
