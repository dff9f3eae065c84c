"""Fused array arithmetic, arrays on any device, and an allocation cache for NumPy.

y = ebbpool.evaluate("a + k * sin(b)")  # One pass over memory, on all cores.

with ebbpool.scope("gpu") as s:
    total = s.evaluate("sum(x * x)", x=s.asarray(y)).item()

with ebbpool.cached():
    u = u + dt * laplacian(u)  # NumPy's temporaries reuse their memory.
"""

import os

from . import _blocks, _enclosed, _evaluate, _formula, _native
from ._array import Array
from ._blocks import Block, cached, uncached
from ._cache import Cache, Stats, global_cache
from ._kernels import Kernels, kernels
from ._native import (
    CompileError,
    Kernel,
    LifetimeError,
    __version__,
    evaluate,
    get_num_threads,
    set_num_threads,
)
from ._scope import Scope, devices, scope
from ._sparse import SparseMatrix

__all__ = [
    "Array",
    "Block",
    "Cache",
    "CompileError",
    "Kernel",
    "Kernels",
    "LifetimeError",
    "Scope",
    "SparseMatrix",
    "Stats",
    "__version__",
    "cached",
    "devices",
    "evaluate",
    "get_num_threads",
    "global_cache",
    "kernels",
    "scope",
    "set_num_threads",
    "uncached",
]

# Work that streams through memory gains little from more.
_MOST_THREADS_BY_DEFAULT = 16


def _default_thread_count() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    if asked.isdecimal() and int(asked) > 0:
        return min(int(asked), _native.MOST_THREADS)
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_THREADS_BY_DEFAULT)


set_num_threads(_default_thread_count())
_native.set_callbacks(
    array_type=Array,
    read_formula=_formula.read_formula,
    find_enclosed=_enclosed.find_enclosed,
    evaluate_in_steps=_evaluate.evaluate_in_steps,
    check_copies=_evaluate.check_copies,
    handler_for_results=_blocks.handler_for_results,
)
