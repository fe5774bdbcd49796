"""Seeded data and a start, which every worker draws for itself."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

START_DF = 8.0
START_KAPPA = 2.0

_TRUE_DF = 5.0
_TRUE_KAPPA = 4.0
_BLOCK_ROWS = 16_384


@dataclass(frozen=True)
class Problem:
    """A mixture of k overlapping clusters in n rows and d columns, on which results are compared after some steps."""

    n: int
    d: int
    k: int
    family: Literal["gaussian", "t", "von_mises"] = "gaussian"
    covariance_type: str = "full"
    check_steps: int = 3
    gap: float = 1  # multiplies the distances between the centres

    @property
    def name(self) -> str:
        """A label that `pytest -k` accepts."""
        kind = self.covariance_type if self.family == "gaussian" else self.family
        return f"{kind}-{self.n}x{self.d}-k{self.k}"

    @property
    def start_weights(self) -> Array:
        """Equal weights."""
        return np.full(self.k, 1 / self.k)

    @property
    def start_covariances(self) -> Array:
        """Identity matrices or their diagonals, which also serve as the precisions."""
        return np.stack([np.eye(self.d) if self.covariance_type == "full" else np.ones(self.d)] * self.k)

    def draw(self) -> tuple[Array, Array]:
        """Returns the data, of shape (n, d), and the starting centres, of shape (k, d)."""
        rng = np.random.default_rng(0)
        spread = 3 / np.sqrt(self.d)
        centres = rng.normal(0, spread * self.gap, (self.k, self.d))
        start = centres + rng.normal(0, spread / 4, centres.shape)
        data = np.empty((self.n, self.d))
        # Whole-array temporaries would set a peak of memory above that of the fit.
        for first in range(0, self.n, _BLOCK_ROWS):
            block = data[first : first + _BLOCK_ROWS]
            block[:] = centres[rng.integers(self.k, size=len(block))] + self._noise(rng, len(block))
        if self.family == "von_mises":
            return data % (2 * np.pi), start % (2 * np.pi)
        return data, start

    def _noise(self, rng: np.random.Generator, rows: int) -> Array:
        if self.family == "von_mises":
            return rng.vonmises(0, _TRUE_KAPPA, (rows, self.d))
        noise = rng.standard_normal((rows, self.d))
        if self.family == "t":
            noise *= np.sqrt((_TRUE_DF - 2) / rng.chisquare(_TRUE_DF, (rows, 1)))
        return noise
