"""An allocation cache for NumPy.

with ebbpool.cached():
    for step in range(steps):
        u = u + dt * laplacian(u)  # The temporaries reuse their memory.
"""

from ._blocks import Block, cached, uncached
from ._cache import Cache, Stats, global_cache
from ._native import __version__

__all__ = ["Block", "Cache", "Stats", "__version__", "cached", "global_cache", "uncached"]
