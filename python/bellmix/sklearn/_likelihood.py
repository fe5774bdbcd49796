"""The estimators that maximise a likelihood, and so have criteria and can learn from a stream."""

from collections.abc import Iterator, Sequence
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils._param_validation import StrOptions

from .. import _arguments, _core
from .._data import Floats, together
from .._distribution import wrap_as
from .._fitting import fit_quietly, warn_of_degeneracy
from .._mixture import Mixture
from .._results import MixtureFit
from ._base import BaseMixture
from ._draft import draft_of
from ._input import rows_of


class LikelihoodMixture(BaseMixture):
    """A subclass also sets `prior`."""

    prior: str | None
    _redundant_columns: Sequence[int] = ()
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **BaseMixture._parameter_constraints,
        "prior": [StrOptions({"auto"}), None],
    }

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"prior": "auto"} | state)
        if "_model" in state and "_fitted_definition" not in state:
            self._fitted_definition = self._definition()

    def _options(self, rows: Floats, **given: Any) -> dict[str, Any]:
        return super()._options(rows, prior=self.prior, **given)

    def _starts(self, X: Floats, weights: Floats | None, random_state: Any) -> Iterator[Mixture | None]:
        """None leaves the starts to the library's search."""
        yield None

    def _fit_once(self, rows: Floats, options: dict[str, Any], index: int) -> MixtureFit:
        def run(report: Any) -> MixtureFit:
            return fit_quietly(rows, self.n_components, options, (lambda step: report(*step)) if report else False)

        return self._run(index, run, lambda fit: (fit.converged, fit.log_likelihood))

    def _lower_bounds(self, fit: MixtureFit) -> list[float]:
        """With an explicit tol they lag by one M-step, as in scikit-learn."""
        totals = fit.history if self.tol is None else np.r_[fit.initial_log_likelihood, fit.history][:-1]
        return [float(total) for total in totals / fit.n_samples]

    def _lower_bound(self, fit: MixtureFit) -> float:
        return self._lower_bounds(fit)[-1] if fit.n_iter else -np.inf

    def _fit(self, X: Any, sample_weight: Any) -> Floats:
        """Returns the rows that it read."""
        rows, weights, warm = self._read(X, sample_weight)
        # A whole fit can move its start to another form, and to any df that it estimates.
        free = ["covariance_type"] + ["df"] * (not isinstance(getattr(self, "df", None), Real))
        starts = [self._model_to_continue("warm_start", free)] if warm else None
        random_state = self._random_state()
        seed = self._seed(random_state)
        fits = []
        for index, start in enumerate(starts or self._starts(rows, weights, random_state)):
            options = self._options(
                rows, sample_weight=weights, init=start, n_init=self.n_init, max_iter=self.max_iter, random_state=seed
            )
            if self.tol is not None:
                options |= {"tol": self.tol, "last_change_from": self.lower_bound_ if warm else -np.inf}
            fits.append(self._fit_once(rows, options, index))
        best = fits[_core.ranking([(len(fit._spurious), self._lower_bound(fit)) for fit in fits])[0]]
        self._adopt(best.model)
        self.converged_, self.n_iter_ = best.converged, best.n_iter
        self.lower_bounds_: list[float] = self._lower_bounds(best)
        self.lower_bound_: float = self._lower_bound(best)
        self._free_parameters = best.n_parameters
        self._weight_seen = float(len(rows) if weights is None else weights.sum(dtype=float))
        self._redundant_columns = best.redundant_columns
        warn_of_degeneracy(best)
        self._warn_of_stop(best.stop_reason, bool(best.collapsed or best.redundant_columns))
        return rows

    def _update(self, X: Any, sample_weight: Any) -> None:
        self._model_to_continue("partial_fit")
        X, sample_weight = together(X, sample_weight)
        rows = rows_of(self, X)
        options = self._options(rows, sample_weight=_arguments.row_weights(sample_weight, X))
        core, self._weight_seen, self._redundant_columns = _core.update_mixture(
            self.model_._core, self._weight_seen, self._redundant_columns, rows, options
        )
        self._adopt(wrap_as(Mixture, core))

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learns from one more batch by online EM. The first is fitted in full, so it should hold every cluster."""
        if not hasattr(self, "_weight_seen"):
            return self.fit(X, y, sample_weight)
        with draft_of(self) as draft:
            draft._update(X, sample_weight)
        return self

    def _n_parameters(self) -> int:
        return self._free_parameters

    def bic(self, X: Any) -> float:
        """The Bayesian information criterion on X. Lower is better."""
        total, rows = self._total(X)
        return _core.bic(total, self._n_parameters(), rows)

    def aic(self, X: Any) -> float:
        """Akaike's information criterion on X. Lower is better."""
        return _core.aic(self._total(X)[0], self._n_parameters())
