"""Summaries of angles. Missing angles are left out, and `period=180` treats degrees as axial data."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments, _core
from ._data import Array, Floats, check_same_order, read, together

type Axis = int | tuple[int, ...] | None

_DIRECTION, _LENGTH, _VARIANCE, _DEVIATION = range(4)


def _weighted(x: Any, sample_weight: Any, axis: Axis) -> tuple[Floats, Floats | None]:
    """The angles and their weights, which are given in their shape or along the one axis that is summarised."""
    x, sample_weight = together(x, sample_weight, name="x")
    angles = read(x, "x")[0]
    if sample_weight is None:
        return angles, None
    weights = read(sample_weight, "sample_weight")[0]
    if weights.shape == angles.shape:
        check_same_order(x, sample_weight, ("x", "sample_weight"), range(angles.ndim))
        return angles, weights
    if axis is not None and not isinstance(axis, tuple) and weights.shape == np.moveaxis(angles, axis, 0).shape[:1]:
        check_same_order(x, sample_weight, ("x", "sample_weight"), [axis % angles.ndim])
        return angles, np.moveaxis(np.broadcast_to(weights, np.moveaxis(angles, axis, -1).shape), -1, axis)
    raise ValueError(f"sample_weight has shape {weights.shape}, but x has shape {angles.shape}")


def _summary(field: int, x: ArrayLike, period: Any, low: Any, sample_weight: Any, axis: Axis) -> Any:
    angles, weights = _weighted(x, sample_weight, axis)
    circle = _arguments.circle(period, low)
    if axis is None:
        return _core.resultants(angles.reshape(-1), circle, None if weights is None else weights.reshape(-1), field)[0]
    axes = axis if isinstance(axis, tuple) else (axis,)
    angles = np.moveaxis(angles, axes, range(len(axes)))
    kept = angles.shape[len(axes) :]
    table = math.prod(angles.shape[: len(axes)]), math.prod(kept)
    if weights is not None:
        weights = np.moveaxis(weights, axes, range(len(axes))).reshape(table)
    return _core.resultants(angles.reshape(table), circle, weights, field).reshape(kept)[()]


def circmean(
    x: ArrayLike,
    *,
    period: float | None = None,
    low: float | None = None,
    sample_weight: ArrayLike | None = None,
    axis: Axis = None,
) -> Any:
    """The mean direction, in [low, low + period). NaN if the resultant vanishes."""
    return _summary(_DIRECTION, x, period, low, sample_weight, axis)


def resultant_length(
    x: ArrayLike,
    *,
    period: float | None = None,
    low: float | None = None,
    sample_weight: ArrayLike | None = None,
    axis: Axis = None,
) -> Any:
    """R, the length of the mean of the unit vectors."""
    return _summary(_LENGTH, x, period, low, sample_weight, axis)


def circvar(
    x: ArrayLike,
    *,
    period: float | None = None,
    low: float | None = None,
    sample_weight: ArrayLike | None = None,
    axis: Axis = None,
) -> Any:
    """1 - R, accurate however tight the angles are."""
    return _summary(_VARIANCE, x, period, low, sample_weight, axis)


def circstd(
    x: ArrayLike,
    *,
    period: float | None = None,
    low: float | None = None,
    sample_weight: ArrayLike | None = None,
    axis: Axis = None,
) -> Any:
    """sqrt(-2 log R), in the unit of the angles."""
    return _summary(_DEVIATION, x, period, low, sample_weight, axis)


def circular_histogram(
    x: ArrayLike,
    bins: int,
    *,
    period: float | None = None,
    low: float | None = None,
    sample_weight: ArrayLike | None = None,
    density: bool = False,
    centered: bool = False,
    resolution: float | None = None,
) -> tuple[Array, Array]:
    """The counts in equal, half-open bins around the turn, and their edges.

    `centered` puts the middle of the first bin at `low`. `resolution` spreads each rounded value over its step, so that
    readings in steps of 10 degrees make no false petals in 16 sectors.
    """
    angles, weights = _weighted(x, sample_weight, None)
    return _core.circular_histogram(
        angles.reshape(-1),
        _arguments.count(bins, "bins"),
        _arguments.circle(period, low),
        None if weights is None else weights.reshape(-1),
        _arguments.flag(density, "density"),
        _arguments.flag(centered, "centered"),
        _arguments.optional_number(resolution, "resolution"),
    )
