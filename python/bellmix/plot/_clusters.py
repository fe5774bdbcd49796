"""Rows coloured by their responsibilities."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.patches import Polygon

from .._columns import column
from .._elliptical import MultivariateNormal, MultivariateT
from . import _common

_MASSES = [0.5, 0.95]


def _ellipse(component: Any, mass: float) -> Any:
    """In two dimensions, the mass within a squared distance D is 1 - (1 + D / df)^(-df / 2)."""
    df = getattr(component, "df", np.inf)
    squared = -2 * np.log1p(-mass) if np.isinf(df) else df * np.expm1(-2 * np.log1p(-mass) / df)
    root = np.linalg.cholesky(component.shape if isinstance(component, MultivariateT) else component.cov)
    angles = np.linspace(0, 2 * np.pi, 200)
    return component.loc + np.sqrt(squared) * np.c_[np.cos(angles), np.sin(angles)] @ root.T


def clusters(model: Any, X: Any, columns: Sequence[int | str] = (0, 1), *, ax: Any = None) -> Any:
    """Two columns of X, coloured by the responsibilities on all columns, with each component's 50% and 95% ellipses."""
    mixture = _common.as_mixture(model)
    width = mixture._core.dimension()
    if width < 2 or len(columns) != 2:
        raise ValueError("clusters shows two columns of a multivariate model; for one, use density")
    shown = [column(key, mixture.columns or (), width) for key in columns]
    rows = _common.thinned(_common.rows_of(mixture, X))
    plane, colours = mixture.marginal(shown), _common.colours(mixture)
    ax = _common.axes(ax)
    points = [_common.wrapped(plane.marginal(j), rows[:, place]) for j, place in enumerate(shown)]
    blend = np.clip(mixture.responsibilities(rows) @ colours, 0, 1)
    ax.scatter(*points, c=blend, s=np.clip(6000 / max(len(rows), 1), 2, 16), linewidths=0, alpha=0.7)
    ax.margins(0.12)
    limits = {"xlim": ax.get_xlim(), "ylim": ax.get_ylim()}  # a heavy tail's ellipse must not shrink the data
    for component, colour in zip(plane.components, colours * 0.7, strict=True):
        if isinstance(component, MultivariateNormal | MultivariateT):
            for mass in _MASSES:
                ax.add_patch(Polygon(_ellipse(component, mass), fill=False, edgecolor=colour, linewidth=1.3))
        else:
            grid = _common.contour_grid(plane, rows[:, shown])
            _common.draw_mass_contours(ax, component, grid, _MASSES, colors=[colour], linewidths=1.3)
    ax.set(**limits)
    _common.label(ax.set_xlabel, mixture, shown[0])
    _common.label(ax.set_ylabel, mixture, shown[1])
    return ax
