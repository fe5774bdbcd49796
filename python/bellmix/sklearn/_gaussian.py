"""The stand-in for scikit-learn's GaussianMixture."""

from collections.abc import Iterator
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from sklearn import mixture
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.validation import check_is_fitted

from .. import _core
from .._data import Array, Floats
from .._distribution import wrap_as
from .._fitting import fit_quietly
from .._mixture import Mixture
from . import _forms, _given
from ._base import legacy_seed
from ._input import fitted_names
from ._likelihood import LikelihoodMixture

_EDITABLE = "weights_", "means_", "precisions_cholesky_", "covariances_"


class GaussianMixture(LikelihoodMixture):
    """A Gaussian mixture with the parameters, attributes and methods of scikit-learn's.

    A value passed explicitly means what it means there: `tol` selects plain EM steps and the rule on the last change.
    Left unset, `tol`, `reg_covar`, `max_iter`, `n_init` and `init_params` take the defaults of `bellmix.fit_mixture`.
    It adds `prior`, `sample_weight`, NaN input, `partial_fit`, `model_`, and mclust's forms.
    """

    means_: Array
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **LikelihoodMixture._parameter_constraints,
        **_forms.CONSTRAINTS,
        "init_params": [StrOptions({"kmeans", "k-means++", "random", "random_from_data"}), None],
        "weights_init": ["array-like", None],
        "means_init": ["array-like", None],
        "precisions_init": ["array-like", Real, None],  # "tied_spherical" has a single one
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
        weights_init: Any = None,
        means_init: Any = None,
        precisions_init: Any = None,
        random_state: Any = None,
        warm_start: bool = False,
        verbose: int = 0,
        verbose_interval: int = 10,
        prior: str | None = "auto",
    ) -> None:
        super().__init__(n_components, tol, max_iter, n_init, random_state, warm_start, verbose, verbose_interval)
        self.prior = prior
        self.covariance_type = covariance_type
        self.reg_covar = reg_covar
        self.init_params = init_params
        self.weights_init = weights_init
        self.means_init = means_init
        self.precisions_init = precisions_init

    def _family_options(self) -> dict[str, Any]:
        return {"covariance_type": self.covariance_type, "reg_covar": self.reg_covar}

    def _set_component_attributes(self, components: tuple[Any, ...]) -> None:
        self.__dict__.update(_forms.gaussian_attributes(components, self.covariance_type))
        self._as_fitted = {name: np.copy(getattr(self, name)) for name in _EDITABLE}

    def _is_edited(self, name: str) -> bool:
        return not (hasattr(self, "_as_fitted") and np.array_equal(getattr(self, name), self._as_fitted[name]))

    def _form(self, matrices: str = "precisions_cholesky_") -> str:
        """`covariance_type` describes matrices set by hand. Fitted ones keep their form when it changes."""
        definition = self._definition() if self._is_edited(matrices) else super()._model_definition()
        return str(definition["covariance_type"])

    def _model_definition(self) -> dict[str, Any]:
        return {"covariance_type": self._form()}

    @property
    def model_(self) -> Mixture:
        """The fitted `bellmix.Mixture`. It follows attributes that were set by hand, as scikit-learn's scores do."""
        return self._edited_model("precisions_cholesky_")

    def _sampled_model(self) -> Mixture:
        return self._edited_model("covariances_" if hasattr(self, "covariances_") else "precisions_cholesky_")

    def _edited_model(self, matrices: str) -> Mixture:
        check_is_fitted(self)
        if not any(map(self._is_edited, ("weights_", "means_", matrices))):
            return self._model
        if np.ndim(self.means_) != 2:
            raise ValueError(f"means_ must have a row for each component, but has shape {np.shape(self.means_)}")
        form, (k, d) = self._form(matrices), np.shape(self.means_)
        weights, means = _given.array(self.weights_, "weights_", (k,)), _given.array(self.means_, "means_", (k, d))
        if weights.min() < 0 or not weights.any():
            raise ValueError("weights_ must be at least 0, and not all zero")
        given: Any = getattr(self, matrices)
        try:
            if matrices != "covariances_":
                given = _given.covariances_of(_given.array(given, "it", _forms.stored_shape(form, k, d)), form)
            model = _given.mixture(weights, means, given, form)
        except ValueError as error:
            raise ValueError(f"{matrices} is not valid for covariance_type={form!r}: {error}") from None
        return wrap_as(Mixture, model._core.with_columns(fitted_names(self)))

    def score_samples(self, X: Any) -> Any:
        """The log-density of each row's observed cells. Weights set by hand count as they are, whatever their sum."""
        scores = super().score_samples(X)
        return scores + np.log(np.sum(self.weights_, dtype=float)) if self._is_edited("weights_") else scores

    def _n_parameters(self) -> int:
        k, d = np.shape(self.means_)
        return _core.count_parameters(d, k, self._form())

    def _scikit_learn_start(
        self, X: Floats, weights: Floats | None, random_state: Any
    ) -> tuple[Array, Array, Array, str]:
        """scikit-learn's own start."""
        X, floor = self._rows_for_scikit_learn(X, weights, self.reg_covar)
        form = _forms.nearest_in_scikit_learn(self.covariance_type)
        if self.precisions_init is not None:
            form, floor = "spherical", X.var(axis=0).max() or 1  # these covariances go unused, so they must not fail
        start = mixture.GaussianMixture(
            self.n_components,
            covariance_type=form,
            reg_covar=floor,
            max_iter=0,
            init_params=self.init_params,
            random_state=legacy_seed(random_state),
        ).fit(X)
        return start.weights_, start.means_, start.covariances_, form

    def _library_start(
        self, X: Floats, weights: Floats | None, random_state: Any, has_means: bool
    ) -> tuple[Array, Array, Array, str]:
        """Given means start from the spread of all the data. Without them, the library's search finds some."""
        k = self.n_components
        options = self._options(X, sample_weight=weights, n_init=self.n_init, random_state=random_state)
        model = fit_quietly(X, 1 if has_means else k, options, False).model
        components = (model.components * k)[:k]
        covariances = _forms.stored(components, "cov", self.covariance_type)
        return (
            np.full(k, 1 / k) if has_means else model.weights,
            np.array([c.loc for c in components]),
            covariances,
            self.covariance_type,
        )

    def _starts(self, X: Floats, weights: Floats | None, random_state: Any) -> Iterator[Mixture | None]:
        k, d, form = self.n_components, X.shape[1], self.covariance_type
        shares = None if self.weights_init is None else _given.start_weights(self.weights_init, k)
        means = None if self.means_init is None else _given.array(self.means_init, "means_init", (k, d))
        spreads = None if self.precisions_init is None else _given.start_covariances(self.precisions_init, form, k, d)
        missing = [value is None for value in (shares, means, spreads)]
        if all(missing) and self.init_params is None:
            yield None
            return
        for _ in range((self.n_init or 1) if any(missing) and self.init_params else 1):
            found: Any = [None] * 4
            if any(missing) and self.init_params:
                found = self._scikit_learn_start(X, weights, random_state)
            elif any(missing):
                found = self._library_start(X, weights, random_state, means is not None)
            matrices = found[2:] if spreads is None else (spreads, form)
            yield _given.mixture(
                found[0] if shares is None else shares, found[1] if means is None else means, *matrices
            )
