"""Rose diagrams."""

from typing import Any

import numpy as np

from .._arguments import optional_number
from .._data import Floats
from .._summaries import circular_histogram
from . import _common

_POINTS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"]


def default_bins(angles: Floats, period: float) -> tuple[int, float | None]:
    """A number of bins that each hold whole steps of rounded data, and that step."""
    wanted = float(np.clip(2 * np.sqrt(len(angles)), 8, 36))
    step = _common.rounding_step(angles)
    steps = round(period / step) if step else 0
    if not step or steps < 4 or abs(steps * step / period - 1) > 1e-3:
        return int(wanted) // 4 * 4, None
    choices = [n for n in range(4, 73) if steps % n == 0] or [int(wanted)]
    return min(choices, key=lambda n: abs(np.log(n / wanted))), period / steps


def rose(
    angles: Any,
    model: Any = None,
    *,
    period: float | None = None,
    bins: int | None = None,
    compass: bool = False,
    ax: Any = None,
) -> Any:
    """Petals whose areas are the shares of the angles, under a model's density on the same scale.

    `period` is the model's unless given. The default `bins` suits the step of rounded data. `compass` puts 0 at the
    top, going clockwise. `ax` must be polar.
    """
    period = optional_number(period, "period")
    mixture = None if model is None else _common.as_mixture(model)
    if mixture is not None:
        mixture = mixture.marginal(0) if mixture._core.dimension() == 1 else mixture
        if mixture._core.turn() is None:
            raise ValueError("model must be a distribution of one angle: pass the marginal of that column")
        if period is not None and period != mixture.period:
            raise ValueError(f"period is {period}, but the model has {mixture.period}")
        period = mixture.period
    values = _common.values_of(mixture, angles)
    circular_histogram(values, 1, period=period)  # names bad angles and a missing period
    turn = 2 * np.pi if period is None else period
    suited, step = default_bins(values[~np.isnan(values)], turn)
    heights, edges = circular_histogram(
        values, suited if bins is None else bins, period=turn, low=0, density=True, centered=True, resolution=step
    )
    ax = _common.axes(ax, projection="polar")
    if ax.name != "polar":
        raise ValueError("ax must be polar, as from pyplot.subplots(subplot_kw={'projection': 'polar'})")
    radians = 2 * np.pi / turn
    ax.bar(
        edges[:-1] * radians,
        np.sqrt(heights),
        width=np.diff(edges) * radians,
        align="edge",
        color="0.82",
        edgecolor="white",
        linewidth=0.6,
    )
    if mixture is not None:
        x = np.linspace(0, turn, 1441)
        ax.plot(x * radians, np.sqrt(mixture.pdf(x)), color="black", linewidth=1.8)
        for component, weight, colour in zip(
            mixture.components, mixture.weights, _common.colours(mixture), strict=True
        ):
            if len(mixture.weights) > 1:
                ax.plot(x * radians, np.sqrt(weight * component.pdf(x)), color=colour, linewidth=1.3, linestyle="--")
    if compass:
        ax.set(theta_direction=-1, theta_offset=np.pi / 2)
    ticks = np.arange(8) / 8
    ax.set_xticks(
        2 * np.pi * ticks, _POINTS if compass and turn in (360, 2 * np.pi) else [f"{t:.3g}" for t in turn * ticks]
    )
    ax.set_yticks([])
    ax.grid(color="0.92")
    ax.set_axisbelow(True)
    return ax
