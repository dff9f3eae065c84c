"""Times formulas in NumPy, with its memory cached, and in numexpr, for bench/expressions.c.

Each line of input is: float32 | float64, the length, the threads, k, and the text.
Each line of output is: NumPy's nanoseconds, and numexpr's.
"""

import importlib
import re
import sys
import timeit
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

import ebbpool

numexpr = importlib.import_module("numexpr")  # It has no annotations.
SAMPLE_SECONDS = 0.003
FUNCTIONS = {
    name: getattr(np, name) for name in ("sqrt", "maximum", "where", "sum", "tanh", "exp", "sin")
}


@lru_cache(maxsize=1)
def arrays(dtype: str, length: int) -> dict[str, Any]:
    generator = np.random.default_rng(0)
    return {name: (generator.random(length) + 1).astype(dtype) for name in "abcd"}


def for_numexpr(text: str, names: dict[str, Any], dtype: str) -> Callable[[], object]:
    """Compiles it ahead. It has no slices, and would make f64 of f32 beside a float literal."""
    operands: dict[str, Any] = {}

    def name_it(match: re.Match[str]) -> str:
        value = eval(match[0], names)
        name = "x" + match[0].encode().hex()
        operands[name] = np.asarray(value, dtype)
        return name

    plain = re.sub(r"\b[a-dk]\b(\[[^]]*\])?|\d+\.\d+", name_it, text)
    signature = [(name, numexpr.necompiler.getType(value)) for name, value in operands.items()]
    compiled = numexpr.NumExpr(plain, signature)
    values = list(operands.values())
    return lambda: compiled(*values, ex_uses_vml=False)


def nanoseconds(work: Callable[[], object]) -> float:
    work()
    passes = max(1, int(SAMPLE_SECONDS / timeit.timeit(work, number=1)))
    return timeit.timeit(work, number=passes) / passes * 1e9


@ebbpool.cached()
def main() -> None:
    for line in sys.stdin:
        dtype, length, threads, k, text = line.split(maxsplit=4)
        names = FUNCTIONS | arrays(dtype, int(length)) | {"k": float(k)}
        numexpr.set_num_threads(int(threads))
        rivals = eval(f"lambda: {text}", names), for_numexpr(text, names, dtype)
        print(*map(nanoseconds, rivals), flush=True)


if __name__ == "__main__":
    main()
