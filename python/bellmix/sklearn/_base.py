"""What the mixture estimators share."""

import copy
import time
from collections.abc import Callable, Collection
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn import exceptions, get_config
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.utils import assert_all_finite, check_random_state
from sklearn.utils._param_validation import Interval
from sklearn.utils.metadata_routing import AutoRequestMixin
from sklearn.utils.validation import check_is_fitted

from .. import _arguments, _core, _warnings
from .._data import Array, Floats, together
from .._fitting import fit_mixture, fit_quietly
from .._mixture import Mixture
from .._request import core_options
from ._draft import draft_of
from ._input import fitted_names, rows_of

# With n_components, these say which model is fitted. The other parameters only say how.
_DEFINING = "covariance_type", "df", "period", "low"


class ConvergenceWarning(exceptions.ConvergenceWarning, _warnings.ConvergenceWarning):  # type: ignore[misc]
    """A filter for either library's warning catches it."""


def legacy_seed(random_state: Any) -> Any:
    """scikit-learn takes no Generator."""
    return int(random_state.integers(2**32)) if isinstance(random_state, np.random.Generator) else random_state


class BaseMixture(AutoRequestMixin, DensityMixin, BaseEstimator):  # type: ignore[misc]
    """A subclass gives its options for `fit_mixture`, and sets its own attributes from a model."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "tol": [Interval(Real, 0, None, closed="left"), None],
        "max_iter": [Interval(Integral, 0, None, closed="left"), None],
        "n_init": [Interval(Integral, 1, None, closed="left"), None],
        "random_state": ["random_state", np.random.Generator],
        "warm_start": ["boolean"],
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
    ) -> None:
        self.n_components = n_components
        self.tol = tol
        self.max_iter = max_iter
        self.n_init = n_init
        self.random_state = random_state
        self.warm_start = warm_start
        self.verbose = verbose
        self.verbose_interval = verbose_interval

    def _family_options(self) -> dict[str, Any]:
        raise NotImplementedError

    def _set_component_attributes(self, components: tuple[Any, ...]) -> None:
        raise NotImplementedError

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
        options = (fit_mixture.__kwdefaults__ or {}) | self._family_options() | given
        return core_options(options, fitted_names(self), rows.shape)

    def _random_state(self) -> Any:
        return (
            self.random_state
            if isinstance(self.random_state, np.random.Generator)
            else check_random_state(self.random_state)
        )

    def _read(self, X: Any, sample_weight: Any) -> tuple[Floats, Floats | None, bool]:
        """The rows and weights of a fit, and whether it continues the last."""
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
        return rows, weights, warm

    def _seed(self, random_state: Any) -> Any:
        """An integer gives the very fit that fit_mixture gives for it."""
        return self.random_state if isinstance(self.random_state, Integral) else random_state

    def _rows_for_scikit_learn(self, X: Floats, weights: Floats | None, reg_covar: float | None) -> tuple[Array, float]:
        """Its starts know neither weights nor gaps, so those are left out and filled with means. They need a floor."""
        # A fit without steps refuses bad rows and weights by name.
        fit_quietly(X, 1, self._options(X, sample_weight=weights, covariance_type="diag", max_iter=0), False)
        rows = np.asarray(X if weights is None else X[weights > 0], dtype=float)
        if np.isnan(rows).any():
            rows = np.where(np.isnan(rows), np.nanmean(rows, axis=0), rows)
        variances = rows.var(axis=0)
        least = variances[variances > 0].min(initial=variances.max() or 1)
        return rows, 1e-6 * least if reg_covar is None else reg_covar

    def _run[T](self, index: int, run: Callable[[Any], T], outcome: Callable[[T], tuple[bool, float]]) -> T:
        """Calls run(progress), and prints what `verbose` asks for."""
        began = time.perf_counter()

        def say(text: str, log_likelihood: float) -> None:
            details = f"\t time lapse {time.perf_counter() - began:.5f}s\t log-likelihood {log_likelihood:.5f}"
            print(text + details * (self.verbose >= 2))

        def report(iteration: int, log_likelihood: float, _remaining_gain: float) -> None:
            if iteration and iteration % self.verbose_interval == 0:
                say(f"  Iteration {iteration}", log_likelihood)

        if not self.verbose:
            return run(None)
        print(f"Initialization {index}")
        converged, value = outcome(result := run(report))
        say(f"Initialization {'converged' if converged else 'did not converge'}.", value)
        return result

    def _warn_of_stop(self, reason: str, is_degenerate: bool) -> None:
        if self.max_iter != 0:
            _warnings.warn_of_stop(reason, "Best performing initialization", is_degenerate, ConvergenceWarning)

    def _fit(self, X: Any, sample_weight: Any) -> Floats:
        """Returns the rows that it read."""
        raise NotImplementedError

    def _scoring_model(self) -> Mixture:
        return self.model_

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fits the mixture. NaN is a missing cell, and a weight of w acts as w copies of its row."""
        with draft_of(self) as draft:
            draft._fit(X, sample_weight)
        return self

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        """Fits the mixture, and labels the rows."""
        with draft_of(self) as draft:
            rows = draft._fit(X, sample_weight)
            return draft._scoring_model().predict(rows)

    def predict(self, X: Any) -> Any:
        """The likeliest component of each row."""
        return self._scored(self._scoring_model()._core.predict, X)

    def predict_proba(self, X: Any) -> Array:
        """The posterior probability of each component."""
        return np.asarray(self._scored(self._scoring_model()._core.responsibilities, X))

    def score_samples(self, X: Any) -> Any:
        """The log-density of each row's observed cells."""
        core = self._scoring_model()._core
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
