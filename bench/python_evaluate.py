"""ebbpool.evaluate beside NumPy and numexpr, for bench/python.c.

A line of output that starts with `judge` has a ratio, its target and what it is. Others are tables.
"""

import re
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from expression_rivals import FUNCTIONS, arrays, for_numexpr, nanoseconds, numexpr

import ebbpool
from ebbpool import evaluate

Work = Callable[[], object]
ROUNDS = 5
LENGTHS = {"100": 100, "10 Ki": 10 << 10, "100 Ki": 100 << 10, "1 Mi": 1 << 20, "8 Mi": 8 << 20}


def formulas() -> dict[str, str]:
    """Those of the C benchmark that have three operators or more."""
    header = Path(__file__).with_name("expressions.h").read_text()
    return dict(re.findall(r'X\((\w+), (?!TRIAD)\w+, \("(.*?)"', header))


def medians(*contenders: Work) -> list[float]:
    rounds = [[nanoseconds(work) for work in contenders] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def judge(ratio: float, target: float, what: str) -> None:
    print(f"judge {ratio} {target} {what}", flush=True)


def race_formula(text: str, dtype: str, length: int) -> float:
    """The fastest rival's time over ours. Each reads a function's own variables."""
    operands = arrays(dtype, length) | {"k": 0.5}
    names = FUNCTIONS | operands | {"evaluate": evaluate}
    parameters = ", ".join(f"{name}={name}" for name in operands)
    ours, stock = (eval(f"lambda {parameters}: {x}", names) for x in (f"evaluate({text!r})", text))
    np.testing.assert_allclose(ours(), stock(), 1e-4, 1e-5)
    if length <= LENGTHS["100"]:
        own_time, rival_time = medians(ours, stock)
        return rival_time / own_time
    cached = ebbpool.cached(stock)
    own_time, *rival_times = medians(ours, stock, cached, for_numexpr(text, names, dtype))
    return min(rival_times) / own_time


def race_formulas(threads: int) -> None:
    print(f"\nevaluate on {threads} thread(s): the fastest rival's time over ours, f32 and f64")
    print(" " * 12, *(f"{label:>12}" for label in LENGTHS))
    ratios = {
        (label, dtype): {name: race_formula(x, dtype, length) for name, x in formulas().items()}
        for label, length in LENGTHS.items()
        for dtype in ("float32", "float64")
    }
    for name in formulas():
        print(f"{name:12} ", *(f"{column[name]:5.2f}" for column in ratios.values()), sep=" ")
    for label in LENGTHS:
        cells = [*ratios[label, "float32"].values(), *ratios[label, "float64"].values()]
        what = f"evaluate, {label} elements, {threads} thread(s): fastest rival / ours"
        is_small = label == "100"
        judge(statistics.geometric_mean(cells), 1 if is_small else 2, f"{what}, mean")
        judge(min(cells), 1 if is_small else 1.5, f"{what}, least")


def heat_steps(side: int) -> tuple[Work, Work]:
    u = np.random.default_rng(0).random((side, side))
    v = u.copy()
    statement = (
        "v[1:-1, 1:-1] = u[1:-1, 1:-1]"
        " + 0.2 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1])"
    )
    compiled, names = compile(statement, "heat", "exec"), {"u": u, "v": v}
    return lambda: evaluate(statement, names), lambda: exec(compiled, names)


def training_steps(side: int) -> tuple[Work, Work]:
    """A layer's bias and GELU, the gradient through those, and Adam's update."""
    generator = np.random.default_rng(0)
    names: dict[str, Any] = {
        name: generator.random((side, side), np.float32)
        for name in ["x", "y", "dy", "dx", "w", "g", "m", "v"]
    }
    names |= {"bias": generator.random(side, np.float32), "tanh": np.tanh, "sqrt": np.sqrt}
    inner = "z = x + bias; t = tanh(0.79788456 * (z + 0.044715 * z * z * z)); "
    lines = [
        inner + "y[...] = 0.5 * z * (1 + t)",
        inner + "dx[...] = dy * 0.5 * (1 + t + z * (1 - t * t) * (0.79788456 + 0.107032 * z * z))",
        "m *= 0.9; m += 0.1 * g; v *= 0.999; v += 0.001 * g * g; w -= 1e-3 * m / (sqrt(v) + 1e-8)",
    ]
    compiled = compile("\n".join(lines), "training", "exec")
    return lambda: [evaluate(line, names) for line in lines], lambda: exec(compiled, dict(names))


def race_programs(threads: int) -> None:
    for name, steps in {"heat": heat_steps, "training": training_steps}.items():
        for side in (100, 500, 2000):
            ours, stock = medians(*steps(side))
            judge(stock / ours, 3, f"{name}, {side} x {side}, {threads} thread(s): NumPy / ours")


def time_import() -> None:
    program = "import numpy, time; t = time.time(); import ebbpool; print(time.time() - t)"
    runs = [float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(9)]
    judge(0.02 / statistics.median(runs), 1, "20 ms / the time of import ebbpool, after NumPy")


time_import()
for count in (1, 2):
    ebbpool.set_num_threads(count)
    numexpr.set_num_threads(count)
    race_formulas(count)
    race_programs(count)
