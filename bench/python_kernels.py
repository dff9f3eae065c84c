"""Races kernels from Python with Numba, and prints verdicts for bench/python.c.

The two take turns in each round. Numba may reorder its sums, as a reduction of ours does, and on
two threads it has the better of its plain loop and its parallel one.
"""

import functools
import importlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import ebbpool

numba: Any = importlib.import_module("numba")  # Which mypy then need not find.

ROUNDS = 21
SAMPLE_SECONDS = 0.005
LAUNCH_NANOSECONDS = 2000

# A stencil's is the side of a square. The first of each gives one point.
SIZES = {"stencil": (3, 64, 256, 600, 2048), "reduction": (1, 10_000, 100_000, 1 << 20, 8 << 20)}

KERNELS = {
    "stencil": """
EBB_KERNEL(work, (i, j), EBB_ARRAY(double, 2) v, const EBB_ARRAY(double, 2) u, double weight) {
    ebb_at(v, i + 1, j + 1) = weight * (ebb_at(u, i, j + 1) + ebb_at(u, i + 2, j + 1) +
                                        ebb_at(u, i + 1, j) + ebb_at(u, i + 1, j + 2));
}
""",
    "reduction": """
EBB_REDUCTION(work, (i), double, EBB_SUM,
              const EBB_ARRAY(double, 1) x, const EBB_ARRAY(double, 1) y) {
    const double gap = ebb_at(x, i) - ebb_at(y, i);
    return gap * gap;
}
""",
}
LOOPS = {
    "stencil": """
def work(v, u, weight):
    for i in numba.prange(u.shape[0] - 2):
        for j in range(u.shape[1] - 2):
            around = u[i, j + 1] + u[i + 2, j + 1] + u[i + 1, j] + u[i + 1, j + 2]
            v[i + 1, j + 1] = weight * around
""",
    "reduction": """
def work(x, y):
    total = 0.0
    for i in numba.prange(len(x)):
        gap = x[i] - y[i]
        total += gap * gap
    return total
""",
}
FIRST_CALL = """
import time
import numpy as np
import {package}

arguments = {arguments}
start = time.perf_counter_ns()
{call}
print(time.perf_counter_ns() - start)
"""


def operands(work: str, size: int) -> tuple[tuple[int, ...], tuple[Any, ...]]:
    """The range, and the arguments."""
    random = np.random.default_rng(0).random
    if work == "stencil":
        return (size - 2, size - 2), (np.zeros((size, size)), random((size, size)), 0.25)
    return (size,), (random(size), random(size))


@functools.cache
def jitted(work: str, parallel: bool) -> Any:
    names: dict[str, Any] = {"numba": numba}
    exec(LOOPS[work], names)
    return numba.njit(names["work"], fastmath=True, parallel=parallel)


def sampler(call: Callable[[], object]) -> Callable[[], float]:
    call()
    passes = 1 + int(SAMPLE_SECONDS / min(timeit.repeat(call, number=1, repeat=5)))

    def sample() -> float:
        time.sleep(0.02)  # The rival's threads spin for a while after its turn.
        timeit.timeit(call, number=passes)
        return timeit.timeit(call, number=passes) / passes * 1e9

    return sample


def race(ours: Callable[[], float], rivals: list[Callable[[], float]], rounds: int) -> list[float]:
    samples = np.array([[sample() for sample in (ours, *rivals)] for _ in range(rounds)])
    ratios = np.median(samples[:, 1:] / samples[:, :1], axis=0)
    median = statistics.median(samples[:, 0])
    return [median, median * ratios.min()]


def race_warm(work: str, size: int, threads: int) -> list[float]:
    ebbpool.set_num_threads(threads)
    numba.set_num_threads(threads)
    dims, arguments = operands(work, size)
    ours = functools.partial(ebbpool.kernels(source=KERNELS[work]).work, dims, *arguments)
    rivals = [functools.partial(jitted(work, n > 0), *arguments) for n in range(min(threads, 2))]
    results = []
    for call in (ours, *rivals):
        if work == "stencil":
            arguments[0][:] = 0
        results.append(call() or arguments[0].copy())
    np.testing.assert_allclose(results[1:], [results[0]] * len(rivals), rtol=1e-10)
    return race(sampler(ours), [sampler(rival) for rival in rivals], ROUNDS)


def race_first_calls(work: str, is_kept: bool) -> list[float]:
    """Each sample is a new process, whose imports do not count. Numba's loop is the plain one."""
    dims, arguments = operands(work, 8)
    listed = ", ".join(f"np.ones({a.shape})" if np.ndim(a) else str(a) for a in arguments)
    calls = {
        "ebbpool": f"ebbpool.kernels(source={KERNELS[work]!r}).work({dims}, *arguments)",
        "numba": f"@numba.njit(fastmath=True, cache={is_kept}){LOOPS[work]}work(*arguments)",
    }
    with tempfile.TemporaryDirectory() as folder:
        variables = {
            "EBB_KERNEL_CACHE": "auto" if is_kept else "off",
            "EBB_KERNEL_CACHE_FOLDER": folder,
            "NUMBA_CACHE_DIR": folder,
        }

        def first_call(script: Path) -> float:
            command = [sys.executable, str(script)]
            return float(subprocess.check_output(command, env=os.environ | variables))

        samplers: list[Callable[[], float]] = []
        for package, call in calls.items():
            script = Path(folder, f"with_{package}.py")
            script.write_text(FIRST_CALL.format(package=package, arguments=listed, call=call))
            first_call(script)
            samplers.append(functools.partial(first_call, script))
        return race(samplers[0], samplers[1:], 5)


def report(what: str, ours: float, rival: float) -> None:
    print(f"  {what:52} {ours / 1e3:10.2f} us, Numba {rival / 1e3:10.2f} us")
    print(f"judge {rival / ours} 1 {what}: Numba / ours", flush=True)


def main() -> None:
    os.environ["EBB_KERNEL_CACHE"] = "off"
    print("\nKernels from Python")
    for work, (tiny, *sizes) in SIZES.items():
        ours, rival = race_warm(work, tiny, 1)
        print(f"  a {work} of one point: {ours:.0f} ns, Numba {rival:.0f} ns")
        print(f"judge {LAUNCH_NANOSECONDS / ours} 1 a warm launch of a {work}: 2 us / ours")
        report(f"a {work}'s first call", *race_first_calls(work, is_kept=False))
        report(f"a {work}'s first call, in a second run", *race_first_calls(work, is_kept=True))
        for threads in (1, 2):
            for size in sizes:
                report(f"a {work} of {size}, on {threads}", *race_warm(work, size, threads))


if __name__ == "__main__":
    main()
