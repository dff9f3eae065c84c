"""Takes one sample for bench/numpy.c: prints a loop's nanoseconds and page faults per pass.

Usage: numpy_loops.py (stencil | formula | training) (stock | primed | cached | paired) ARRAY_BYTES

"paired" prints stock NumPy's time over the cached time instead. It is for small arrays, where two
processes differ by more than two allocators do.
"""

import contextlib
import contextvars
import math
import resource
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

import ebbpool

Array = NDArray[np.float64]
Loop = Callable[[], Array]


def stencil(length: int) -> Loop:
    """One step of the heat equation on a square."""
    side = math.isqrt(length) + 2
    u = np.random.default_rng(0).random((side, side))

    def step() -> Array:
        centre = u[1:-1, 1:-1]
        return centre + 0.2 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * centre)

    return step


def formula(length: int) -> Loop:
    """A root of many quadratics."""
    a, b, c = np.random.default_rng(0).random((3, length)) + 1

    def step() -> Array:
        return np.asarray((-b + np.sqrt(b * b + 4 * a * c)) / (2 * a))

    return step


def training(length: int) -> Loop:
    """The gradients of a network with one hidden layer, whose activations have that length."""
    random = np.random.default_rng(0)
    hidden = min(128, length)
    x, y = random.random((length // hidden, 16)), random.random((length // hidden, 1))
    first, second = random.normal(size=(16, hidden)), random.normal(size=(hidden, 1))

    def step() -> Array:
        before = x @ first + 0.1
        after = np.maximum(before, 0)
        error = after @ second - y
        back = (error @ second.T) * (before > 0)
        return np.vstack([first - 1e-6 * (x.T @ back), (second - 1e-6 * (after.T @ error)).T])

    return step


def repeat(step: Loop, passes: int) -> tuple[float, float]:
    faults = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    start = time.perf_counter_ns()
    for _ in range(passes):
        step()
    elapsed = time.perf_counter_ns() - start
    return elapsed / passes, (resource.getrusage(resource.RUSAGE_SELF).ru_minflt - faults) / passes


def stock_over_cached(step: Loop) -> float:
    """Each side has a context of its own, since NumPy finds an empty one fastest."""
    stock = contextvars.Context().run(repeat, step, 200)[0]
    return stock / contextvars.Context().run(ebbpool.cached(repeat), step, 200)[0]


def main() -> None:
    name, allocator, size = sys.argv[1:]
    step = {"stencil": stencil, "formula": formula, "training": training}[name](int(size) // 8)
    if allocator == "paired":
        print(statistics.median(stock_over_cached(step) for _ in range(500)), 0)
        return
    if allocator == "primed":
        np.ones(30_000_000, np.uint8)  # Freeing it raises glibc's thresholds.
    with ebbpool.cached() if allocator == "cached" else contextlib.nullcontext():
        repeat(step, 3)
        passes = 1 + int(1e7 / repeat(step, 3)[0])
        nanoseconds, faults = sorted(repeat(step, passes) for _ in range(7))[3]
        result = step()
    if result.tobytes() != step().tobytes():
        sys.exit(f"{name} gives other bits than with stock NumPy")
    print(nanoseconds, faults)


if __name__ == "__main__":
    main()
