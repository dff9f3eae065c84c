"""The heat equation on a square, in NumPy."""

import numpy as np

u = np.random.default_rng(0).random((500, 500))
for _ in range(600):
    u = u + 0.2 * (
        np.roll(u, 1, 0) + np.roll(u, -1, 0) + np.roll(u, 1, 1) + np.roll(u, -1, 1) - 4 * u
    )
print(u.std())
