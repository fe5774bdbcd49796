"""What fits return, and how that prints."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ._data import Array
from ._distribution import Distribution
from ._mixture import Mixture
from ._table import format_table

_MOST_COLUMNS_SHOWN = 6


class Progress(NamedTuple):
    """One iteration of a fit's final run."""

    iteration: int
    log_likelihood: float
    remaining_gain: float
    """The estimate that `tol` is compared with, per row."""


def _cells(component: Distribution) -> dict[str, str]:
    """A component's parameters by heading. A matrix shows as the root of its diagonal."""
    cells = {}
    for name, value in component._core.parameters().items():
        if name in ("period", "low"):
            continue
        if name in ("cov", "shape"):
            name, value = "sd" if name == "cov" else "scale", np.sqrt(value if value.ndim == 1 else value.diagonal())
        if np.ndim(value) == 0:
            cells[name] = f"{value:.6g}"
            continue
        labels: Any = component.columns or range(len(value))
        for label, entry in zip(labels[:_MOST_COLUMNS_SHOWN], value, strict=False):
            cells[f"{name}[{label}]"] = f"{entry:.6g}"
    return cells


@dataclass(frozen=True, eq=False, repr=False)
class MixtureFit:
    """A fitted mixture with its criteria, for which lower is better. It prints as a table."""

    model: Mixture
    log_likelihood: float
    """The total, of `model`."""
    n_parameters: int
    n_samples: float
    bic: float
    aic: float
    icl: float
    converged: bool
    history: Array
    """The log-likelihood after each iteration of the final run on all rows."""
    collapsed: list[int]
    """Components that shrank onto tied points, or onto a few rows that lie close or flat by chance."""
    family: str
    covariance_type: str
    redundant_columns: list[int]
    """Columns that are constant, or follow from earlier ones."""

    @property
    def n_iter(self) -> int:
        return len(self.history)

    def __repr__(self) -> str:
        components = self.model.components
        cells = [_cells(component) for component in components]
        headings = list(dict.fromkeys(heading for own in cells for heading in own))
        rows = [
            [str(k), f"{weight:.4g}", *(own.get(h, "") for h in headings), "collapsed" * (k in self.collapsed)]
            for k, (weight, own) in enumerate(zip(self.model.weights, cells, strict=True))
        ]
        width = self.model._core.dimension()
        turn = self.model._core.turn()
        notes = [
            f"{len(components)} component{'s' * (len(components) > 1)}",
            *([f"{self.covariance_type} covariance"] if self.family in ("gaussian", "t") else []),
            *([f"period {turn[0]:g}"] if turn else []),
            f"{self.n_samples:.10g} rows",
            *([f"{_MOST_COLUMNS_SHOWN} of {width} columns shown"] if width > _MOST_COLUMNS_SHOWN else []),
        ]
        outcome = "converged" if self.converged else "not converged"
        return "\n".join(
            [
                f"{self.family} mixture: {', '.join(notes)}",
                format_table(["", "weight", *headings, ""], rows),
                f"log-likelihood {self.log_likelihood:.3f}, BIC {self.bic:.3f}, AIC {self.aic:.3f}, ICL {self.icl:.3f}",
                f"{self.n_parameters} parameters, {outcome} after {self.n_iter} iteration{'s' * (self.n_iter != 1)}",
            ]
        )


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The fits that `select_mixture` compared. It prints as a table, the best first."""

    best: MixtureFit
    fits: list[MixtureFit]
    """By family, then covariance type, then rising count."""
    criterion: str

    def __repr__(self) -> str:
        def score(fit: MixtureFit) -> float:
            return float(getattr(fit, self.criterion))

        def row(fit: MixtureFit) -> list[str]:
            note = "collapsed" if fit.collapsed else "not converged" * (not fit.converged)
            numbers = fit.log_likelihood, score(fit), score(fit) - score(self.best)
            return [
                fit.family,
                fit.covariance_type if fit.family in ("gaussian", "t") else "",
                str(len(fit.model.weights)),
                str(fit.n_parameters),
                *(f"{number:.2f}" for number in numbers),
                " ".join(filter(None, ["best" * (fit is self.best), note])),
            ]

        header = ["family", "covariance", "components", "parameters", "log-likelihood", self.criterion.upper()]
        ranked = sorted(self.fits, key=lambda fit: (bool(fit.collapsed), score(fit)))
        return format_table([*header, "over best", ""], [row(fit) for fit in ranked])
