"""Times NumPy, with its memory cached, for bench/primitives.c.

Each line of input is: the work, the type, the rows and their length. It is answered with the
nanoseconds of one pass. The data are drawn as that file draws its own.
"""

import sys
import time
import timeit
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

import ebbpool

SAMPLE_SECONDS = 0.002
TYPES = {"f32": np.float32, "f64": np.float64, "i32": np.int32, "i64": np.int64}
generator = np.random.default_rng(0)


@lru_cache(maxsize=1)
def operands(name: str, rows: int, length: int) -> tuple[Any, Any, Any, Any]:
    dtype: Any = TYPES[name]
    x = (
        generator.standard_normal(rows * length, dtype)
        if name[0] == "f"
        else generator.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, rows * length, dtype)
    )
    return x, x.copy(), generator.random(length) < 0.5, generator.integers(0, length, length)


def least_seconds(*ways: Callable[[], object]) -> float:
    def seconds(way: Callable[[], object]) -> float:
        passes = 1 + int(SAMPLE_SECONDS / timeit.timeit(way, number=1))
        return timeit.timeit(way, number=passes, timer=time.thread_time) / passes

    return min(map(seconds, ways))


def seconds_for(work: str, name: str, rows: int, length: int) -> float:
    x, out, mask, indices = operands(name, rows, length)
    if work == "scan":
        return least_seconds(lambda: np.add.accumulate(x, dtype=x.dtype, out=out))
    if work == "compact":
        return least_seconds(lambda: x[mask], lambda: x.compress(mask))
    if work == "take":
        return least_seconds(lambda: x[indices], lambda: x.take(indices))
    if work == "add_at":
        return least_seconds(lambda: np.add.at(out, indices, x))
    out[:] = x
    keys = out.reshape(rows, length)
    sort = keys.sort if work == "sort" else lambda: keys.argsort(kind="stable")
    return timeit.timeit(sort, number=1, timer=time.thread_time)


with ebbpool.cached():
    for line in sys.stdin:
        work, name, rows, length = line.split()
        print(seconds_for(work, name, int(rows), int(length)) * 1e9, flush=True)
