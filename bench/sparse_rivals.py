"""Times SciPy's sparse products, for bench/sparse.c.

A line of input is empty, or else: float32 | float64, the rows of blocks, the entries, the blocks'
side and the dense columns. The bytes of the row starts, the columns, the values and the dense
matrix follow such a line. Each line is answered with the nanoseconds of one product of the latest
operands.
"""

import importlib
import math
import sys
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np

import ebbpool

sparse = importlib.import_module("scipy.sparse")  # It has no annotations.
SAMPLE_SECONDS = 0.002


def read_array(dtype: str, *shape: int) -> Any:
    data = sys.stdin.buffer.read(math.prod(shape) * np.dtype(dtype).itemsize)
    return np.frombuffer(data, dtype).reshape(shape).copy()


def read_product(dtype: str, rows: int, entries: int, side: int, n: int) -> Callable[[], object]:
    starts, columns = read_array("int32", rows + 1), read_array("int32", entries)
    values = read_array(dtype, entries) if side == 1 else read_array(dtype, entries, side, side)
    dense = read_array(dtype, rows * side) if n == 1 else read_array(dtype, rows * side, n)
    kind = sparse.csr_array if side == 1 else sparse.bsr_array
    matrix = kind((values, columns, starts), shape=(rows * side, rows * side))
    return lambda: matrix @ dense


with ebbpool.cached():
    for line in sys.stdin.buffer:
        if words := line.decode().split():
            product = read_product(words[0], *map(int, words[1:]))
        passes = max(1, int(SAMPLE_SECONDS / timeit.timeit(product, number=1)))
        print(timeit.timeit(product, number=passes) / passes * 1e9, flush=True)
