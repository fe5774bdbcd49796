"""Modified Bessel functions in the forms that circular and spherical laws need. All are elementwise."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from . import _arguments, _core
from ._data import Array, Floats, read

__all__ = ["bessel_ratio", "bessel_ratio_inverse"]


def _elementwise(function: Callable[[Floats, float], Array], values: ArrayLike, name: str, dim: float) -> Any:
    array = read(values, name)[0]
    return function(array.reshape(-1), _arguments.number(dim, "dim")).reshape(array.shape)[()]


def bessel_ratio(kappa: ArrayLike, dim: float = 2) -> Any:
    """I(dim / 2, kappa) / I(dim / 2 - 1, kappa): the mean resultant length of a von Mises-Fisher law."""
    return _elementwise(_core.bessel_ratio, kappa, "kappa", dim)


def bessel_ratio_inverse(r: ArrayLike, dim: float = 2) -> Any:
    """The kappa whose ratio is r. It maps 0 to 0, 1 to infinity, and anything outside to NaN."""
    return _elementwise(_core.bessel_ratio_inverse, r, "r", dim)
