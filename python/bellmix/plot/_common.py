"""What the pictures share."""

from typing import Any

import numpy as np
from matplotlib import colormaps
lazy from matplotlib import pyplot

from .._data import Array, Floats, read, read_as
from .._distribution import core_of
from .._mixture import Mixture
from .._product import Uniform
from .._results import MixtureFit
from .._table import printable

GREY = "0.6"
MOST_POINTS = 20_000


def axes(ax: Any, **kind: Any) -> Any:
    if ax is not None:
        return ax
    return pyplot.subplots(subplot_kw=kind)[1]


def as_mixture(model: Any) -> Mixture:
    """A distribution, or the model of a fit or an estimator."""
    model = model.model if isinstance(model, MixtureFit) else getattr(model, "model_", model)
    core_of(model, "model")
    return model if isinstance(model, Mixture) else Mixture([model], [1])


def rows_of(model: Mixture, X: Any) -> Floats:
    """Shape (n, d), also for a univariate model."""
    return model._rows(X)[0].reshape(-1, model._core.dimension())


def values_of(model: Mixture | None, x: Any) -> Floats:
    array = read(x)[0] if model is None else read_as(x, model.columns or (), False)
    if array.ndim > 1 and array.size != len(array):
        raise ValueError(f"expected one column of values, but got shape {array.shape}")
    return array.reshape(-1)


def colours(model: Mixture) -> Array:
    """One for each component. A background is grey."""
    cycle = np.array(colormaps["tab10"](np.delete(np.arange(10), 7)))[:, :3]
    return np.array([(0.6,) * 3 if isinstance(c, Uniform) else cycle[k % 9] for k, c in enumerate(model.components)])


def label(setter: Any, model: Mixture, column: int = 0) -> None:
    """A name is shown as it is, never as mathtext."""
    if model.columns:
        setter(printable(model.columns[column]), parse_math=False)


def span(law: Any, values: Floats | None) -> tuple[float, float]:
    """A range that shows a univariate law and its data, without their far tails."""
    if turn := law._core.turn():
        return turn[1], turn[1] + turn[0]
    low, lower, upper, high = law.ppf([0.001, 0.05, 0.95, 0.999])
    low, high = max(low, lower - (upper - lower)), min(high, upper + (upper - lower))
    if values is not None and np.isfinite(values).any():
        least, most = np.quantile(values[np.isfinite(values)], [0.001, 0.999], method="nearest")
        low, high = min(low, least), max(high, most)
    return low - 0.04 * (high - low), high + 0.04 * (high - low)


def wrapped(law: Any, values: Floats) -> Floats:
    turn = law._core.turn()
    return values if turn is None else (values - turn[1]) % turn[0] + turn[1]


def rounding_step(values: Floats) -> float | None:
    """The step of the grid that the values lie on, if they repeat on one."""
    distinct = np.unique(values[np.isfinite(values)])
    gaps = np.diff(distinct)
    gaps = gaps[gaps > 1e-9 * np.ptp(distinct)] if len(gaps) else gaps
    if len(gaps) < 2 or len(distinct) == len(values):
        return None
    steps = gaps / gaps.min()
    return float(gaps.sum() / steps.round().sum()) if np.allclose(steps, steps.round(), rtol=0, atol=0.02) else None


def thinned(rows: Floats) -> Floats:
    """At most MOST_POINTS rows, since more only hide each other."""
    return (
        rows
        if len(rows) <= MOST_POINTS
        else rows[np.random.default_rng(0).choice(len(rows), MOST_POINTS, replace=False)]
    )


def contour_grid(plane: Mixture, rows: Floats | None) -> Array:
    """Points of shape (200, 200, 2) that cover a law on two columns."""
    spans = (span(plane.marginal(j), None if rows is None else rows[:, j]) for j in range(2))
    return np.stack(np.meshgrid(*(np.linspace(*ends, 200) for ends in spans)), axis=-1)


def draw_mass_contours(ax: Any, law: Any, grid: Array, masses: list[float], **style: Any) -> None:
    """The contours that enclose these shares of the law, whose levels come from its draws."""
    levels = np.unique(np.quantile(law.logpdf(law.rvs(20_000, random_state=0)), 1 - np.array(masses)))
    heights = np.maximum(law.logpdf(grid), levels[0] - 100)
    if heights.max() > levels[0] > heights.min():
        ax.contour(grid[..., 0], grid[..., 1], heights, levels=levels, **{"linestyles": "solid"} | style)
