"""An allocation cache for NumPy.

with ebbpool.cached():
    for step in range(steps):
        u = u + dt * laplacian(u)  # The temporaries reuse their memory.
"""

from ._blocks import cached, uncached
from ._cache import Cache, Stats, global_cache

__all__ = ["Cache", "Stats", "cached", "global_cache", "uncached"]
