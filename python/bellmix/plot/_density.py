"""Density curves and contours."""

from typing import Any

import numpy as np

from .._data import Floats
from .._mixture import Mixture
from .._summaries import circular_histogram
from . import _common
from ._rose import default_bins


def _histogram(ax: Any, model: Mixture, values: Floats, low: float, high: float) -> None:
    values = values[np.isfinite(values)]
    if len(values) == 0:
        return
    if turn := model._core.turn():
        bins, step = default_bins(values, turn[0])
        heights, edges = circular_histogram(values, bins, period=turn[0], low=turn[1], density=True, resolution=step)
    else:
        width = (high - low) / np.clip(1.5 * np.sqrt(len(values)), 8, 100)
        if step := _common.rounding_step(values):  # whole steps in each bin, with the values at their middles
            width = step * np.ceil(width / step)
            low = values[0] - step / 2 - step * np.ceil((values[0] - low) / step)
        counts, edges = np.histogram(values, np.arange(low, high + width, width))
        heights = counts / (len(values) * width)
    ax.stairs(heights, edges, fill=True, color="0.85")


def _curves(ax: Any, model: Mixture, X: Any) -> None:
    values = None if X is None else _common.values_of(model, X)
    low, high = _common.span(model, values)
    if values is not None:
        _histogram(ax, model, values, low, high)
    # Each component's own quantiles keep a narrow one from slipping between the points.
    own = [component.ppf(np.linspace(0.001, 0.999, 61)) for component in model.components]
    x = np.unique(np.clip(np.concatenate([np.linspace(low, high, 500), *own]), low, high))
    ax.plot(x, model.pdf(x), color="black", linewidth=1.8)
    for component, weight, colour in zip(model.components, model.weights, _common.colours(model), strict=True):
        if len(model.weights) > 1:
            ax.plot(x, weight * component.pdf(x), color=colour, linewidth=1.3, linestyle="--")
    ax.set(xlim=(low, high), ylabel="density")
    ax.set_ylim(bottom=0)


def _contours(ax: Any, model: Mixture, X: Any) -> None:
    rows = None if X is None else _common.thinned(_common.rows_of(model, X))
    plane = model.marginal([0, 1])
    if rows is not None:
        ax.scatter(
            *(_common.wrapped(plane.marginal(j), rows[:, j]) for j in range(2)),
            s=np.clip(3000 / max(len(rows), 1), 2, 10),
            color=_common.GREY,
            linewidths=0,
        )
    grid = _common.contour_grid(plane, rows)
    _common.draw_mass_contours(ax, plane, grid, [0.25, 0.5, 0.75, 0.9, 0.99], colors="black", linewidths=0.9)
    for component, colour in zip(plane.components, _common.colours(plane), strict=True):
        if len(plane.weights) > 1:
            _common.draw_mass_contours(ax, component, grid, [0.6], colors=[colour], linestyles="dashed")
    ax.set(xlim=grid[0, [0, -1], 0], ylim=grid[[0, -1], 0, 1])
    _common.label(ax.set_ylabel, model, 1)


def density(model: Any, X: Any = None, *, ax: Any = None) -> Any:
    """The density with its components, over a histogram or scatter of X.

    One column gives curves. More give contours on the first two, which enclose 25, 50, 75, 90 and 99% of the mass;
    pass `model.marginal(...)` for others.
    """
    mixture = _common.as_mixture(model)
    ax = _common.axes(ax)
    if mixture._core.dimension() == 1:
        _curves(ax, mixture.marginal(0), X)
    else:
        _contours(ax, mixture, X)
    _common.label(ax.set_xlabel, mixture)
    return ax
