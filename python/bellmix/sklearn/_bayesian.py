"""The stand-in for scikit-learn's BayesianGaussianMixture."""

from collections.abc import Iterator
from functools import partial
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from sklearn import mixture
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted

from .. import _core
from .._data import Array, Floats
from .._distribution import wrap_as
from .._mixture import Mixture
from .._warnings import warn_of_redundant_columns
from . import _forms, _given
from ._base import BaseMixture, legacy_seed
from ._input import fitted_names

_POSITIVE = Interval(Real, 0, np.inf, closed="neither")
type _Start = tuple[_core.Distribution, list[float]] | None


class BayesianGaussianMixture(BaseMixture):
    """A variational Gaussian mixture with the parameters, attributes and methods of scikit-learn's.

    A value passed explicitly means what it means there. With `init_params` unset, the library's search makes the start,
    and empties the components that the bound is higher without. With `tol` unset, accelerated steps run to convergence.
    It adds `sample_weight`, NaN input, and `model_`: the predictive law, which is a mixture of t laws.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **BaseMixture._parameter_constraints,
        **_forms.CONSTRAINTS,
        "covariance_type": [StrOptions({"full", "tied", "diag", "spherical"})],
        "init_params": [StrOptions({"kmeans", "k-means++", "random", "random_from_data"}), None],
        "weight_concentration_prior_type": [StrOptions({"dirichlet_process", "dirichlet_distribution"})],
        "weight_concentration_prior": [_POSITIVE, None],
        "mean_precision_prior": [_POSITIVE, None],
        "mean_prior": ["array-like", None],
        "degrees_of_freedom_prior": [_POSITIVE, None],
        "covariance_prior": ["array-like", _POSITIVE, None],
    }

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        tol: float | None = None,
        reg_covar: float | None = None,
        max_iter: int | None = None,
        n_init: int | None = None,
        init_params: str | None = None,
        weight_concentration_prior_type: str = "dirichlet_process",
        weight_concentration_prior: float | None = None,
        mean_precision_prior: float | None = None,
        mean_prior: Any = None,
        degrees_of_freedom_prior: float | None = None,
        covariance_prior: Any = None,
        random_state: Any = None,
        warm_start: bool = False,
        verbose: int = 0,
        verbose_interval: int = 10,
    ) -> None:
        super().__init__(n_components, tol, max_iter, n_init, random_state, warm_start, verbose, verbose_interval)
        self.covariance_type = covariance_type
        self.reg_covar = reg_covar
        self.init_params = init_params
        self.weight_concentration_prior_type = weight_concentration_prior_type
        self.weight_concentration_prior = weight_concentration_prior
        self.mean_precision_prior = mean_precision_prior
        self.mean_prior = mean_prior
        self.degrees_of_freedom_prior = degrees_of_freedom_prior
        self.covariance_prior = covariance_prior

    def _family_options(self) -> dict[str, Any]:
        return {"covariance_type": self.covariance_type, "reg_covar": self.reg_covar}

    def _set_component_attributes(self, components: tuple[Any, ...]) -> None:
        self.__dict__.update(_forms.gaussian_attributes(components, self.covariance_type))

    @property
    def model_(self) -> Mixture:
        """The law of a new row: a `bellmix.Mixture` of t laws. The scores are scikit-learn's, which lie below it."""
        check_is_fitted(self)
        return self._predictive

    def _scoring_model(self) -> Mixture:
        check_is_fitted(self)
        return self._responsible

    def _sampled_model(self) -> Mixture:
        check_is_fitted(self)
        return self._model

    def score_samples(self, X: Any) -> Any:
        """The log of the sum over components of exp E[log weight + log-density], as in scikit-learn."""
        return super().score_samples(X) + self._log_scale

    def _covariance_prior(self, d: int) -> Array:
        if self.covariance_type == "spherical":
            return np.full(d, _given.array(np.reshape(self.covariance_prior, -1), "covariance_prior", (1,))[0])
        return np.asarray(_given.array(self.covariance_prior, "covariance_prior", (d,) * self._matrix_axes()), float)

    def _matrix_axes(self) -> int:
        return 2 if _forms.is_full(self.covariance_type) else 1

    def _prior(self, d: int) -> dict[str, Any]:
        if self.degrees_of_freedom_prior is not None and self.degrees_of_freedom_prior <= d - 1:
            raise ValueError(
                f"The parameter 'degrees_of_freedom_prior' should be greater than {d - 1}, "
                f"but got {self.degrees_of_freedom_prior:.3f}."
            )
        return {
            "is_process": self.weight_concentration_prior_type == "dirichlet_process",
            "concentration": self.weight_concentration_prior,
            "mean_precision": self.mean_precision_prior,
            "degrees_of_freedom": self.degrees_of_freedom_prior,
            "mean": [] if self.mean_prior is None else _given.array(self.mean_prior, "mean_prior", (d,)),
            "covariance": [] if self.covariance_prior is None else self._covariance_prior(d),
        }

    def _starts(self, X: Floats, weights: Floats | None, random_state: Any) -> Iterator[_Start]:
        """scikit-learn's own, if `init_params` asks for them."""
        if self.init_params is None:
            yield None
            return
        rows, floor = self._rows_for_scikit_learn(X, weights, self.reg_covar)
        theirs = {name: getattr(self, name) for name in self._parameter_constraints if "prior" in name}
        theirs |= {name: getattr(self, name) for name in ("n_components", "covariance_type", "init_params")}
        for _ in range(self.n_init or 1):
            start = mixture.BayesianGaussianMixture(
                **theirs, reg_covar=floor, max_iter=0, random_state=legacy_seed(random_state)
            ).fit(rows)
            model = _given.mixture(start.weights_, start.means_, start.covariances_, self.covariance_type)
            yield model._core, np.maximum(start.mean_precision_ - start.mean_precision_prior_, 0).tolist()

    def _adopt_posterior(self, found: dict[str, Any]) -> None:
        self._adopt(wrap_as(Mixture, found["model"]))
        self._predictive = wrap_as(Mixture, found["predictive"])
        self._responsible = wrap_as(Mixture, found["responsible"])
        self._counts, self._log_scale = found["counts"], found["log_scale"]
        own, later = found["concentrations"], found["later_concentrations"]
        self.weight_concentration_ = (own, later) if len(later) else own
        self.mean_precision_ = found["mean_precisions"]
        self.degrees_of_freedom_ = found["degrees_of_freedom"][0 if self.covariance_type == "tied" else slice(None)]
        prior = found["prior"]
        self.weight_concentration_prior_ = prior["concentration"]
        self.mean_precision_prior_ = prior["mean_precision"]
        self.degrees_of_freedom_prior_ = prior["degrees_of_freedom"]
        self.mean_prior_ = prior["mean"]
        cells, d = prior["covariance"], len(prior["mean"])
        if self._matrix_axes() == 2:
            cells = np.diag(cells) if len(cells) == d else cells.reshape(d, d)
        self.covariance_prior_ = cells[0] if self.covariance_type == "spherical" else cells
        self.lower_bounds_ = found["lower_bounds"]
        self.lower_bound_: float = _last_bound(found)
        self.converged_, self.n_iter_ = _outcome(found)[0], len(self.lower_bounds_)

    def _fit(self, X: Any, sample_weight: Any) -> Floats:
        rows, weights, warm = self._read(X, sample_weight)
        prior = self._prior(rows.shape[1])
        if warm:
            self._model_to_continue("warm_start", ["covariance_type"])
        random_state = self._random_state()

        def run(options: dict[str, Any], start: _Start, report: Any) -> dict[str, Any]:
            return _core.fit_variational(rows, self.n_components, prior, options | {"progress": report}, start)

        fits = []
        starts = [(self._model._core, self._counts)] if warm else self._starts(rows, weights, random_state)
        for index, start in enumerate(starts):
            seed = self._seed(random_state) if start is None else 0
            options = self._options(
                rows, sample_weight=weights, n_init=self.n_init, max_iter=self.max_iter, random_state=seed
            )
            if self.tol is not None:
                options |= {"tol": self.tol, "last_change_from": self.lower_bound_ if warm else -np.inf}
            fits.append(self._run(index, partial(run, options, start), _outcome))
        best = max(fits if self.max_iter != 0 else fits[-1:], key=_last_bound)
        self._adopt_posterior(best)
        warn_of_redundant_columns(best["redundant_columns"], fitted_names(self))
        self._warn_of_stop(best["stop_reason"], bool(best["redundant_columns"]))
        return rows


def _last_bound(found: dict[str, Any]) -> float:
    return float(found["lower_bounds"][-1]) if found["lower_bounds"] else -np.inf


def _outcome(found: dict[str, Any]) -> tuple[bool, float]:
    return found["stop_reason"] == "converged", _last_bound(found)
