"""Criteria by the number of components."""

from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from .._results import MixtureFit, Selection
from . import _common


def selection(result: Selection, *, ax: Any = None) -> Any:
    """A line for each family and form, with the best fit ringed. Collapsed fits are left out."""
    if not isinstance(result, Selection):
        raise TypeError(f"result must come from select_mixture, but is a {type(result).__name__}")
    ax = _common.axes(ax)
    lines: dict[str, list[MixtureFit]] = {}
    for fit in result.fits:
        lines.setdefault(f"{fit.family}, {fit._form}" if fit._form else fit.family, []).append(fit)
    for name, fits in lines.items():
        scores = [np.nan if fit._spurious else getattr(fit, result.criterion) for fit in fits]
        ax.plot([fit.n_components for fit in fits], scores, marker="o", markersize=4, label=name)
    best = result.best.n_components, getattr(result.best, result.criterion)
    ax.plot(*best, marker="o", markersize=12, fillstyle="none", color="black", linestyle="none", label="best")
    ax.set(xlabel="components", ylabel=f"{result.criterion.upper()} (lower is better)")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(frameon=False)
    return ax
