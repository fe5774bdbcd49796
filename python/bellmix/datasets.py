"""Small real data sets, each returned as a new array."""

from pathlib import Path

import numpy as np

from ._data import Array

__all__ = ["old_faithful", "sp500_returns", "turtles"]


def _load(name: str) -> Array:
    return np.loadtxt(Path(__file__).parent / "data" / f"{name}.csv", delimiter=",", skiprows=1)


def old_faithful() -> Array:
    """272 eruptions of the Old Faithful geyser: the duration and the wait for the next, in minutes.

    From Azzalini and Bowman (1990) and Härdle (1991), as in R's datasets package.
    """
    return _load("faithful")


def turtles() -> Array:
    """The directions, in degrees, in which 76 turtles set off.

    Gould's data, from Stephens (1969) and Fisher (1993), as in pycircstat2 (MIT licence).
    """
    return _load("turtles")


def sp500_returns() -> Array:
    """2,780 daily returns of the S&P 500 index in the 1990s, in percent, as in R's MASS package."""
    return _load("sp500_returns")
