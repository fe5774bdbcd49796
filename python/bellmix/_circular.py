"""Distributions of directions.

`period` is the length of a turn in the user's unit, and 2 pi unless given. `low` is where the turn starts: unless
given, -period / 2 for a scalar `loc` <= 0, and otherwise 0.
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments, _core
from ._data import Array, read
from ._distribution import Fittable, wrap_as
from ._univariate import OnTurn


class VonMises(OnTurn, Fittable, kind="VonMises"):
    """The von Mises law, from the uniform one at `kappa` = 0 to a point at infinity."""

    __slots__ = ()

    def __init__(
        self, kappa: float, loc: float = 0.0, *, period: float | None = None, low: float | None = None
    ) -> None:
        super().__init__(kappa=kappa, loc=loc, period=period, low=low)

    @classmethod
    def from_gaussian(
        cls, loc_xy: ArrayLike, sigma: float, *, period: float | None = None, low: float | None = None
    ) -> Self:
        """An isotropic Gaussian in the plane, conditioned on the unit circle."""
        centre = read(loc_xy, "loc_xy")[0].ravel().tolist()
        return wrap_as(
            cls,
            _core.Distribution.from_gaussian(centre, _arguments.number(sigma, "sigma"), _arguments.circle(period, low)),
        )

    @property
    def kappa(self) -> float:
        return float(self._parameter("kappa"))

    @property
    def loc(self) -> float:
        return float(self._parameter("loc"))


class WrappedNormal(OnTurn, Fittable, kind="WrappedNormal"):
    """The Gaussian wrapped around the circle. `scale` is in the user's unit."""

    __slots__ = ()

    def __init__(self, loc: float, scale: float, *, period: float | None = None, low: float | None = None) -> None:
        super().__init__(loc=loc, scale=scale, period=period, low=low)

    @property
    def loc(self) -> float:
        return float(self._parameter("loc"))

    @property
    def scale(self) -> float:
        return float(self._parameter("scale"))


class ProjectedNormal(OnTurn, Fittable, kind="ProjectedNormal"):
    """The angle of a Gaussian in the plane, which can be skewed or have two modes. A fit sets `cov[1, 1]` to 1."""

    __slots__ = ()

    def __init__(
        self, loc: ArrayLike, cov: ArrayLike, *, period: float | None = None, low: float | None = None
    ) -> None:
        super().__init__(loc=loc, cov=cov, period=period, low=low)

    @property
    def loc(self) -> Array:
        return np.asarray(self._parameter("loc"))

    @property
    def cov(self) -> Array:
        return self._matrix("cov")


class VonMisesFisher(Fittable, kind="VonMisesFisher"):
    """Directions in any dimension, with density on the sphere's surface. `loc` and rows are scaled to unit length."""

    __slots__ = ()

    def __init__(self, loc: ArrayLike, kappa: float) -> None:
        super().__init__(loc=loc, kappa=kappa)

    @property
    def loc(self) -> Array:
        return np.asarray(self._parameter("loc"))

    @property
    def kappa(self) -> float:
        return float(self._parameter("kappa"))
