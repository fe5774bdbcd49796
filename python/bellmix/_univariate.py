"""The methods of a distribution of one value or one angle."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments, _core
from ._data import check_same_order, is_lazy, read
from ._distribution import Distribution
lazy from . import _dask


class Univariate(Distribution):
    """Tails and quantiles. All are elementwise, and keep their relative accuracy far out."""

    __slots__ = ()

    def cdf(self, x: ArrayLike) -> Any:
        """The mass below x. On a circle, the mass from `low` up to x."""
        return self._evaluate(_core.CDF, x)

    def sf(self, x: ArrayLike) -> Any:
        """The mass above x."""
        return self._evaluate(_core.SF, x)

    def logcdf(self, x: ArrayLike) -> Any:
        """The log of `cdf`, also where that underflows."""
        return self._evaluate(_core.LOGCDF, x)

    def logsf(self, x: ArrayLike) -> Any:
        """The log of `sf`, also where that underflows."""
        return self._evaluate(_core.LOGSF, x)

    def ppf(self, p: ArrayLike) -> Any:
        """The inverse of `cdf`. NaN outside [0, 1]."""
        return self._evaluate(_core.PPF, p)

    def isf(self, p: ArrayLike) -> Any:
        """The inverse of `sf`. NaN outside [0, 1]."""
        return self._evaluate(_core.ISF, p)

    def interval(self, confidence: ArrayLike) -> tuple[Any, Any]:
        """The interval with equal tails. On a circle, the start and end of the arc about the mean direction."""
        if is_lazy(confidence):
            return tuple(_dask.scored(partial(self._interval_end, end), confidence) for end in (0, 1))
        levels = read(confidence, "confidence")[0]
        starts, ends = self._core.interval(levels.reshape(-1)).reshape(2, *levels.shape)
        return starts, ends

    def _interval_end(self, end: int, confidence: ArrayLike) -> Any:
        return self.interval(confidence)[end]


class OnLine(Univariate):
    """A distribution that lies, or may lie, on the line."""

    __slots__ = ()

    def tail_mean(self, p: ArrayLike, upper: bool = False) -> Any:
        """The mean of the lower or upper tail of mass p: the expected shortfall."""
        return self._evaluate(_core.UPPER_TAIL_MEAN if _arguments.flag(upper, "upper") else _core.LOWER_TAIL_MEAN, p)


class OnTurn(Univariate):
    """A distribution that lies, or may lie, on a circle."""

    __slots__ = ()

    def _turn(self) -> tuple[float, float]:
        turn = self._core.turn()
        if turn is None:
            raise AttributeError(f"this {type(self).__name__} is not a distribution of one angle")
        return turn

    @property
    def period(self) -> float:
        """The length of a turn, in the user's unit."""
        return self._turn()[0]

    @property
    def low(self) -> Any:
        """Where the turn starts. Every angle returned lies in [low, low + period)."""
        return self._turn()[1]

    def arc_probability(self, start: ArrayLike, end: ArrayLike) -> Any:
        """The mass met going up from `start` to `end`. Ends a whole turn apart give 1, and equal ends 0."""
        if is_lazy(start) or is_lazy(end):
            return _dask.elementwise(self.arc_probability, (start, end), ("start", "end"))
        check_same_order(start, end, ("start", "end"), (0, 1))
        starts, ends = np.broadcast_arrays(read(start, "start")[0], read(end, "end")[0])
        return self._core.arc_probability(starts.reshape(-1), ends.reshape(-1)).reshape(starts.shape)[()]
