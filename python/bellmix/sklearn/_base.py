"""What the three estimators share."""

import copy
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn import exceptions, get_config
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.utils import assert_all_finite, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.metadata_routing import AutoRequestMixin
from sklearn.utils.validation import check_is_fitted

from .. import _arguments, _core, _warnings
from .._data import Array, Floats, together
from .._distribution import wrap_as
from .._fitting import fit_mixture, fit_quietly, warn_of_degeneracy
from .._mixture import Mixture
from .._request import core_options
from .._results import MixtureFit, Progress
from ._input import fitted_names, rows_of

# With n_components, these say which model is fitted. The other parameters only say how.
_DEFINING = "covariance_type", "df", "period", "low"


class ConvergenceWarning(exceptions.ConvergenceWarning, _warnings.ConvergenceWarning):  # type: ignore[misc]
    """A filter for either library's warning catches it."""


class BaseMixture(AutoRequestMixin, DensityMixin, BaseEstimator):  # type: ignore[misc]
    """A subclass gives its options for `fit_mixture`, and sets its own attributes from a model."""

    _redundant_columns: Sequence[int] = ()
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "tol": [Interval(Real, 0, None, closed="left"), None],
        "max_iter": [Interval(Integral, 0, None, closed="left"), None],
        "n_init": [Interval(Integral, 1, None, closed="left"), None],
        "random_state": ["random_state", np.random.Generator],
        "warm_start": ["boolean"],
        "prior": [StrOptions({"auto"}), None],
        "verbose": ["verbose"],
        "verbose_interval": [Interval(Integral, 1, None, closed="left")],
    }

    def __init__(
        self,
        n_components: int,
        tol: float | None,
        max_iter: int | None,
        n_init: int | None,
        random_state: Any,
        warm_start: bool,
        verbose: int,
        verbose_interval: int,
        prior: str | None,
    ) -> None:
        self.n_components = n_components
        self.tol = tol
        self.max_iter = max_iter
        self.n_init = n_init
        self.random_state = random_state
        self.warm_start = warm_start
        self.verbose = verbose
        self.verbose_interval = verbose_interval
        self.prior = prior

    def _family_options(self) -> dict[str, Any]:
        raise NotImplementedError

    def _set_component_attributes(self, components: tuple[Any, ...]) -> None:
        raise NotImplementedError

    def _starts(self, X: Floats, weights: Floats | None, random_state: Any) -> Iterator[Mixture | None]:
        """None leaves the starts to the library's search."""
        yield None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "weights_")

    @property
    def model_(self) -> Mixture:
        """The fitted `bellmix.Mixture`."""
        check_is_fitted(self)
        return self._model

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"prior": "auto"} | state)
        if "_model" in state and "_fitted_definition" not in state:
            self._fitted_definition = self._definition()

    def _definition(self) -> dict[str, Any]:
        """A copy, since a mapping of periods can be changed in place."""
        return {name: copy.copy(getattr(self, name)) for name in _DEFINING if hasattr(self, name)}

    def _model_definition(self) -> dict[str, Any]:
        """The definition that `model_` has."""
        return getattr(self, "_fitted_definition", None) or self._definition()

    def _model_to_continue(self, how: str, free: Collection[str] = ()) -> Mixture:
        """`model_`, unless a parameter outside `free` now asks for another model."""
        model = self.model_
        before = {"n_components": len(model.weights)} | self._model_definition()
        now = {"n_components": self.n_components} | self._definition()
        if changes := [
            f"{name} has changed from {before[name]!r} to {now[name]!r}"
            for name in now
            if name not in free and not np.array_equal(before[name], now[name])
        ]:
            raise ValueError(
                f"{how} continues the fitted model, but {' and '.join(changes)}: "
                f"call fit{' with warm_start=False' * bool(self.warm_start)} to start again"
            )
        return model

    @contextmanager
    def _draft(self) -> Iterator[Self]:
        """A shallow copy to fit. Its state replaces this one's in a single step, if nothing was raised."""
        draft = object.__new__(type(self))
        draft.__dict__ = vars(self).copy()
        yield draft
        self.__dict__ = draft.__dict__

    def _adopt(self, model: Mixture) -> None:
        self._model = model
        self._fitted_definition = self._definition()
        self.weights_ = model.weights.copy()
        self._set_component_attributes(model.components)

    def _scored(self, method: Callable[[Floats], tuple[Any, bool | np.bool_]], X: Any) -> Any:
        rows = rows_of(self, X)
        result, reached_all = method(rows)
        if not reached_all:
            assert_all_finite(rows, allow_nan=True, input_name="X")
        return result

    def _options(self, rows: Floats, **given: Any) -> dict[str, Any]:
        options = (fit_mixture.__kwdefaults__ or {}) | self._family_options() | {"prior": self.prior} | given
        return core_options(options, fitted_names(self), rows.shape)

    def _random_state(self) -> Any:
        return (
            self.random_state
            if isinstance(self.random_state, np.random.Generator)
            else check_random_state(self.random_state)
        )

    def _run(self, rows: Floats, options: dict[str, Any], index: int) -> MixtureFit:
        began = time.perf_counter()

        def say(text: str, log_likelihood: float) -> None:
            details = f"\t time lapse {time.perf_counter() - began:.5f}s\t log-likelihood {log_likelihood:.5f}"
            print(text + details * (self.verbose >= 2))

        def report(progress: Progress) -> None:
            if progress.iteration % self.verbose_interval == 0:
                say(f"  Iteration {progress.iteration}", progress.log_likelihood)

        if self.verbose:
            print(f"Initialization {index}")
        fit = fit_quietly(rows, self.n_components, options, report if self.verbose else False)
        if self.verbose:
            say(f"Initialization {'converged' if fit.converged else 'did not converge'}.", fit.log_likelihood)
        return fit

    def _lower_bounds(self, fit: MixtureFit) -> list[float]:
        """With an explicit tol they lag by one M-step, as in scikit-learn."""
        totals = fit.history if self.tol is None else np.r_[fit.initial_log_likelihood, fit.history][:-1]
        return [float(total) for total in totals / fit.n_samples]

    def _lower_bound(self, fit: MixtureFit) -> float:
        return self._lower_bounds(fit)[-1] if fit.n_iter else -np.inf

    def _fit(self, X: Any, sample_weight: Any) -> Floats:
        """Returns the rows that it read."""
        if not get_config()["skip_parameter_validation"]:
            self._validate_params()
        warm = bool(self.warm_start) and hasattr(self, "converged_")
        X, sample_weight = together(X, sample_weight)
        rows = rows_of(self, X, reset=not (warm and hasattr(self, "n_features_in_")), least=2)
        weights = _arguments.row_weights(sample_weight, X)
        if len(rows) < self.n_components:
            raise ValueError(
                f"Expected n_samples >= n_components but got n_components = {self.n_components}, "
                f"n_samples = {len(rows)}"
            )
        # A whole fit can move its start to another form, and to any df that it estimates.
        free = ["covariance_type"] + ["df"] * (not isinstance(getattr(self, "df", None), Real))
        starts = [self._model_to_continue("warm_start", free)] if warm else None
        random_state = self._random_state()
        # An integer gives the very fit that fit_mixture gives for it.
        seed = self.random_state if isinstance(self.random_state, Integral) else random_state
        fits = []
        for index, start in enumerate(starts or self._starts(rows, weights, random_state)):
            options = self._options(
                rows, sample_weight=weights, init=start, n_init=self.n_init, max_iter=self.max_iter, random_state=seed
            )
            if self.tol is not None:
                options |= {"tol": self.tol, "last_change_from": self.lower_bound_ if warm else -np.inf}
            fits.append(self._run(rows, options, index))
        best = fits[_core.ranking([(len(fit._spurious), self._lower_bound(fit)) for fit in fits])[0]]
        self._adopt(best.model)
        self.converged_, self.n_iter_ = best.converged, best.n_iter
        self.lower_bounds_: list[float] = self._lower_bounds(best)
        self.lower_bound_: float = self._lower_bound(best)
        self._free_parameters = best.n_parameters
        self._weight_seen = float(len(rows) if weights is None else weights.sum(dtype=float))
        self._redundant_columns = best.redundant_columns
        warn_of_degeneracy(best)
        if self.max_iter != 0:
            is_degenerate = bool(best.collapsed or best.redundant_columns)
            _warnings.warn_of_stop(
                best.stop_reason, "Best performing initialization", is_degenerate, ConvergenceWarning
            )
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

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fits the mixture. NaN is a missing cell, and a weight of w acts as w copies of its row."""
        with self._draft() as draft:
            draft._fit(X, sample_weight)
        return self

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        """Fits the mixture, and labels the rows."""
        with self._draft() as draft:
            rows = draft._fit(X, sample_weight)
            return draft._model.predict(rows)

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learns from one more batch by online EM. The first is fitted in full, so it should hold every cluster."""
        if not hasattr(self, "_weight_seen"):
            return self.fit(X, y, sample_weight)
        with self._draft() as draft:
            draft._update(X, sample_weight)
        return self

    def predict(self, X: Any) -> Any:
        """The likeliest component of each row."""
        return self._scored(self.model_._core.predict, X)

    def predict_proba(self, X: Any) -> Array:
        """The posterior probability of each component."""
        return np.asarray(self._scored(self.model_._core.responsibilities, X))

    def score_samples(self, X: Any) -> Any:
        """The log-density of each row's observed cells."""
        core = self.model_._core
        return self._scored(lambda rows: (logs := core.evaluate(_core.LOGPDF, rows), logs.min() > -np.inf), X)

    def _total(self, X: Any, sample_weight: Any = None) -> tuple[float, float]:
        """The log-likelihood and the weight of the rows in which something is observed."""
        X, sample_weight = together(X, sample_weight)
        scores = self.score_samples(X)
        weights = _arguments.row_weights(sample_weight, X)
        if weights is None:
            return float(np.nansum(scores)), float(np.count_nonzero(~np.isnan(scores)))
        if weights.shape != scores.shape or not np.all((weights >= 0) & np.isfinite(weights)) or not weights.any():
            raise ValueError("sample_weight must have a finite entry of at least 0 for each row, and not be all zero")
        used = (weights > 0) & ~np.isnan(scores)
        return float(weights[used] @ scores[used]), float(weights[used].sum(dtype=float))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The mean log-likelihood."""
        total, rows = self._total(X, sample_weight)
        return total / rows if rows else np.nan

    def _n_parameters(self) -> int:
        return self._free_parameters

    def bic(self, X: Any) -> float:
        """The Bayesian information criterion on X. Lower is better."""
        total, rows = self._total(X)
        return _core.bic(total, self._n_parameters(), rows)

    def aic(self, X: Any) -> float:
        """Akaike's information criterion on X. Lower is better."""
        return _core.aic(self._total(X)[0], self._n_parameters())

    def _sampled_model(self) -> Mixture:
        return self.model_

    def sample(self, n_samples: int = 1) -> tuple[Array, Any]:
        """Random rows, grouped by component, and their labels."""
        model = self._sampled_model()
        if n_samples < 1:
            raise ValueError(f"Invalid value for 'n_samples': {n_samples}. The sampling requires at least one sample.")
        random_state = self._random_state()
        counts = random_state.multinomial(_arguments.count(n_samples, "n_samples"), model.weights)
        components = model.components
        seed = _arguments.seed(random_state)  # once: a draw from NumPy costs more than a small component's rows
        parts = [components[j]._core.rvs(n, seed ^ j) for j, n in enumerate(counts.tolist()) if n]
        return np.concatenate(parts), np.repeat(np.arange(len(counts)), counts)
