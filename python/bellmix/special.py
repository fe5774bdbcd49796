"""Bessel functions for circular laws, and laws whose parameters differ by row. All are elementwise, and broadcast."""

from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments, _core
from ._data import check_same_order, is_lazy, read
lazy from . import _dask

__all__ = ["bessel_ratio", "bessel_ratio_inverse", "log_bessel_i", "t_cdf", "t_logpdf", "t_ppf", "von_mises_logpdf"]

_PLAIN = frozenset({np.ndarray, float, int})


def _elementwise(kernel: str, names: tuple[str, str], x: Any, parameter: Any) -> Any:
    function = getattr(_core, kernel)  # by name, so that a Dask task can carry it
    # Reading and reshaping cost more than a few values do, so the usual calls skip them.
    is_number = type(parameter) in (int, float)
    if is_number and type(x) is float:
        return np.float64(function(x, parameter))
    if not (type(x) in _PLAIN and type(parameter) in _PLAIN):
        if is_lazy(x) or is_lazy(parameter):
            return _dask.elementwise(partial(_elementwise, kernel, names), (x, parameter), names)
        check_same_order(x, parameter, names, (0, 1))
    values = np.array(x) if type(x) is float else read(x, names[0])[0]
    if is_number and values.ndim == 1:
        return function(values, float(parameter))
    parameters = read(parameter, names[1])[0]
    if parameters.ndim == 0:
        return function(values.reshape(-1), float(parameters)).reshape(values.shape)[()]
    if values.ndim == 0:
        values = values.repeat(parameters.size).reshape(parameters.shape)
    elif values.shape != parameters.shape:
        values, parameters = np.broadcast_arrays(values, parameters)
    if values.ndim == 1:
        return function(values, parameters)
    return function(values.reshape(-1), parameters.reshape(-1)).reshape(values.shape)


def bessel_ratio(kappa: ArrayLike, dim: ArrayLike = 2) -> Any:
    """I(dim / 2, kappa) / I(dim / 2 - 1, kappa): the mean resultant length of a von Mises-Fisher law."""
    return _elementwise("bessel_ratio", ("kappa", "dim"), kappa, dim)


def bessel_ratio_inverse(r: ArrayLike, dim: ArrayLike = 2) -> Any:
    """The kappa whose ratio is r. It maps 0 to 0, 1 to infinity, and anything outside to NaN."""
    return _elementwise("bessel_ratio_inverse", ("r", "dim"), r, dim)


def log_bessel_i(order: ArrayLike, x: ArrayLike) -> Any:
    """log I(order, x) for order >= 0, also where I overflows or underflows. NaN for x < 0."""
    return _elementwise("log_bessel_i", ("x", "order"), x, order)


def _by_row(kernel: str, names: tuple[str, ...], options: tuple[Any, ...], *arguments: Any) -> Any:
    """A parameter with one value goes to the core as it is, and the rest are broadcast."""
    if not _PLAIN.issuperset(map(type, arguments)):
        if any(map(is_lazy, arguments)):
            return _dask.elementwise(partial(_by_row, kernel, names, options), arguments, names)
        for (first_name, first), (second_name, second) in combinations(zip(names, arguments, strict=True), 2):
            check_same_order(first, second, (first_name, second_name), (0, 1))
    arrays = [read(each, name)[0] for name, each in zip(names, arguments, strict=True)]
    shape = np.broadcast(*arrays).shape
    flat = [
        (each if each.shape == shape or (i and each.size == 1) else np.broadcast_to(each, shape)).reshape(-1)
        for i, each in enumerate(arrays)
    ]
    return getattr(_core, kernel)(*flat, *options).reshape(shape)[()]


def t_logpdf(x: ArrayLike, df: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> Any:
    """`StudentT(df, loc, scale).logpdf(x)`, with parameters that may differ by element. NaN in any gives NaN."""
    return _by_row("t_logpdf", ("x", "df", "loc", "scale"), (), x, df, loc, scale)


def t_cdf(x: ArrayLike, df: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> Any:
    """Likewise, the mass below x."""
    return _by_row("t_cdf", ("x", "df", "loc", "scale"), (), x, df, loc, scale)


def t_ppf(x: ArrayLike, df: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> Any:
    """Likewise, the value that has the mass x below it."""
    return _by_row("t_ppf", ("x", "df", "loc", "scale"), (), x, df, loc, scale)


def von_mises_logpdf(x: ArrayLike, kappa: ArrayLike, loc: ArrayLike = 0, *, period: float | None = None) -> Any:
    """`VonMises(kappa, loc, period=period).logpdf(x)`, with a finite kappa and a loc that may differ by element."""
    options = (_arguments.optional_number(period, "period"),)
    return _by_row("von_mises_logpdf", ("x", "kappa", "loc"), options, x, kappa, loc)
