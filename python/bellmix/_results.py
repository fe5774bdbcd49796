"""What fits return, and how that prints."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from . import _arguments, _core, _pickles
from ._arguments import RandomState
from ._data import Array
from ._distribution import wrap_as
from ._mixture import Mixture
from ._request import LINEAR_FAMILIES, columns_of
from ._rows import rows_in_memory
from ._table import MOST_COLUMNS_SHOWN, component_table, format_table
from ._warnings import ConvergenceWarning, DegenerateFitWarning, warn

_OUTCOMES = frozendict(converged="converged", max_iter="not converged", stalled="stalled", callback="stopped")


class Progress(NamedTuple):
    """One iteration of a fit's final run or, with `iteration` 0, the best start that its search has so far."""

    iteration: int
    log_likelihood: float
    remaining_gain: float
    """The estimate that `tol` is compared with, per row. It is infinite during the search."""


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
    stop_reason: str
    """Why the final run ended: "converged", "max_iter", "stalled" or "callback"."""
    initial_log_likelihood: float
    """At the start of the final run."""
    history: Array
    """The log-likelihood after each iteration of the final run on all rows."""
    collapsed: list[int]
    """Components that are point masses, empty, equal to another, or resting on a few rows by chance."""
    point_masses: list[tuple[int, int, float]]
    """The component, column and value of each."""
    shrunk: list[int]
    """Components that the data do not determine, and that keep the prior. With none, the likelihood is at a maximum."""
    family: str
    covariance_type: str
    rank: int | None
    """Of the factor form."""
    redundant_columns: list[int]
    """Columns that are constant, or follow from earlier ones."""
    _options: dict[str, Any]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(_pickles.fit_state(state))

    @property
    def converged(self) -> bool:
        return self.stop_reason == "converged"

    @property
    def n_iter(self) -> int:
        return len(self.history)

    @property
    def n_components(self) -> int:
        """As it was asked for, so without a background."""
        return len(self.model.weights) - bool(self._options["background"])

    @property
    def _spurious(self) -> list[int]:
        return [k for k in self.collapsed if all(k != mass[0] for mass in self.point_masses)]

    @property
    def _form(self) -> str:
        form = f"rank {self.rank} factor" if self.rank else self.covariance_type
        return form if self.family in LINEAR_FAMILIES else ""

    def bootstrap(
        self,
        X: ArrayLike,
        n: int = 200,
        *,
        sample_weight: ArrayLike | None = None,
        labels: ArrayLike | None = None,
        random_state: RandomState = _core.DEFAULTS["seed"],
    ) -> list[Mixture]:
        """`n` models refitted to resampled rows, with the same options and the same order of components.

        A fit needs its `sample_weight` and `labels` again. Whole-number weights are resampled as counts, and others
        stay with their rows. A resample that cannot be fitted, as when it misses a whole column, is drawn again.
        """
        for state, name, given in ("weighted", "sample_weight", sample_weight), ("labelled", "labels", labels):
            if given is None and self._options.get(state):
                raise ValueError(f"this fit was {state}, and keeps none of its data: pass bootstrap the {name} of X")
        rows, _, weights, known = rows_in_memory(X, sample_weight, *columns_of(self.model), labels=labels)
        options = self._options | {"sample_weight": weights, "labels": known, "seed": _arguments.seed(random_state)}
        records = _core.bootstrap(self.model._core, rows, _arguments.count(n, "n"), options)
        if count := sum(len(record["collapsed"]) > len(self.collapsed) for record in records):
            warn(f"a component collapsed in {count} of {n} resamples", DegenerateFitWarning)
        if (count := sum(record["stop_reason"] == "max_iter" for record in records)) and self._options["tol"] > 0:
            warn(f"{count} of {n} refits did not converge: raise max_iter", ConvergenceWarning)
        return [wrap_as(Mixture, record["model"]) for record in records]

    def __repr__(self) -> str:
        components = self.model.components
        width = self.model._core.dimension()
        periods = dict.fromkeys(f"{turn[0]:g}" for turn in map(self.model._core.turn, range(width)) if turn)
        has_form = self._form and not self._options["fixed_components"]
        facts = [
            f"{len(components)} component{'s' * (len(components) > 1)}",
            *([f"{self._form} covariance"] if has_form else []),
            *([f"period {' and '.join(periods)}"] if periods else []),
            f"{self.n_samples:.10g} rows",
            *([f"{MOST_COLUMNS_SHOWN} of {width} columns shown"] if width > MOST_COLUMNS_SHOWN else []),
        ]
        notes = dict.fromkeys(self.shrunk, "shrunk") | dict.fromkeys(self.collapsed, "point mass")
        notes |= dict.fromkeys(self._spurious, "collapsed")
        outcome = _OUTCOMES[self.stop_reason]
        return "\n".join(
            [
                f"{'held' if self._options['fixed_components'] else self.family} mixture: {', '.join(facts)}",
                component_table(self.model, notes),
                f"log-likelihood {self.log_likelihood:.3f}, BIC {self.bic:.3f}, AIC {self.aic:.3f}, ICL {self.icl:.3f}",
                f"{self.n_parameters} parameters, {outcome} after {self.n_iter} iteration{'s' * (self.n_iter != 1)}",
            ]
        )


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The fits that `select_mixture` compared. It prints as a table, the best first."""

    best: MixtureFit
    fits: list[MixtureFit]
    """By family, then covariance type, then rank, then rising count."""
    criterion: str
    _ranking: list[int]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(_pickles.selection_state(state))

    def __repr__(self) -> str:
        def score(fit: MixtureFit) -> float:
            return float(getattr(fit, self.criterion))

        def row(fit: MixtureFit) -> list[str]:
            note = "collapsed" if fit._spurious else "not converged" * (not fit.converged)
            numbers = fit.log_likelihood, score(fit), score(fit) - score(self.best)
            return [
                fit.family,
                fit._form,
                str(fit.n_components),
                str(fit.n_parameters),
                *(f"{number:.2f}" for number in numbers),
                " ".join(filter(None, ["best" * (fit is self.best), note])),
            ]

        header = ["family", "covariance", "components", "parameters", "log-likelihood", self.criterion.upper()]
        return format_table([*header, "over best", ""], [row(self.fits[i]) for i in self._ranking])
