"""The stand-in for scikit-learn's GaussianMixture."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from sklearn import mixture
from sklearn.utils import check_array
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.validation import check_is_fitted

from .._data import Array, Floats
from .._distribution import wrap_as
from .._elliptical import MultivariateNormal
from .._fitting import fit_quietly
from .._mixture import Mixture
from . import _forms
from ._base import BaseMixture

_EDITABLE = "weights_", "means_", "precisions_cholesky_", "covariances_"


class GaussianMixture(BaseMixture):
    """A Gaussian mixture with the parameters, attributes and methods of scikit-learn's.

    A value passed explicitly means what it means there: `tol` selects plain EM steps and the rule on the last change.
    Left unset, `tol`, `reg_covar`, `max_iter`, `n_init` and `init_params` take the defaults of `bellmix.fit_mixture`.
    It adds `sample_weight`, NaN input, `partial_fit`, `model_`, and the forms "tied_diag" and "tied_spherical".
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **BaseMixture._parameter_constraints,
        **_forms.CONSTRAINTS,
        "init_params": [StrOptions({"kmeans", "k-means++", "random", "random_from_data"}), None],
        **{name: ["array-like", None] for name in ("weights_init", "means_init", "precisions_init")},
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
    ) -> None:
        super().__init__(n_components, tol, max_iter, n_init, random_state, warm_start, verbose, verbose_interval)
        self.covariance_type = covariance_type
        self.reg_covar = reg_covar
        self.init_params = init_params
        self.weights_init = weights_init
        self.means_init = means_init
        self.precisions_init = precisions_init

    def _family_options(self) -> dict[str, Any]:
        return {"covariance_type": self.covariance_type, "reg_covar": self.reg_covar}

    def _set_component_attributes(self, components: tuple[Any, ...]) -> None:
        self.means_ = np.array([component.loc for component in components])
        self.covariances_ = _forms.stored(components, "cov", self.covariance_type)
        if _forms.is_full(self.covariance_type):
            whiteners = np.array(
                [c._core.whitener() for c in components[: 1 if self.covariance_type == "tied" else None]]
            )
            self.precisions_cholesky_ = whiteners.reshape(self.covariances_.shape).swapaxes(-1, -2).copy()
            # Unlike a product by BLAS, this leaves no threads spinning beside the core's.
            self.precisions_ = np.array([c.precision for c in components[: len(whiteners)]]).reshape(
                self.covariances_.shape
            )
        else:
            self.precisions_ = 1 / self.covariances_
            self.precisions_cholesky_ = np.sqrt(self.precisions_)
        self._as_fitted = {name: np.copy(getattr(self, name)) for name in _EDITABLE}

    def _mixture(self, weights: Any, means: Any, covariances: Any, form: str) -> Mixture:
        each = _forms.by_component(covariances, form, *np.shape(means))
        return Mixture([MultivariateNormal(mean, cov) for mean, cov in zip(means, each, strict=True)], weights)

    def _inverted(self, precisions: Any) -> Array:
        return np.linalg.inv(precisions) if _forms.is_full(self.covariance_type) else 1 / np.asarray(precisions)

    @property
    def model_(self) -> Mixture:
        """The fitted `bellmix.Mixture`. It follows attributes that were set by hand, as scikit-learn's scores do."""
        return self._edited_model("precisions_cholesky_")

    def _sampled_model(self) -> Mixture:
        return self._edited_model("covariances_" if hasattr(self, "covariances_") else "precisions_cholesky_")

    def _edited_model(self, matrices: str) -> Mixture:
        check_is_fitted(self)
        current = {name: getattr(self, name) for name in ("weights_", "means_", matrices)}
        if hasattr(self, "_as_fitted") and all(
            np.array_equal(current[name], self._as_fitted[name]) for name in current
        ):
            return self._model
        weights, means, given = (np.asarray(value, dtype=float) for value in current.values())
        if matrices != "covariances_":
            given = self._inverted(given @ given.swapaxes(-1, -2) if _forms.is_full(self.covariance_type) else given**2)
        model = self._mixture(weights / weights.sum(), means, given, self.covariance_type)
        return wrap_as(Mixture, model._core.with_columns(self._column_names()))

    def _n_parameters(self) -> int:
        k, d = np.shape(self.means_)
        matrix = (
            d * (d + 1) // 2
            if _forms.is_full(self.covariance_type)
            else d
            if self.covariance_type.endswith("diag")
            else 1
        )
        return int(k - 1 + k * d + matrix * (1 if self.covariance_type.startswith("tied") else k))

    def _given(self, name: str, shape: tuple[int, ...]) -> Array | None:
        value = getattr(self, f"{name}_init")
        if value is None:
            return None
        array: Array = check_array(
            value, dtype=np.float64, ensure_2d=False, allow_nd=True, ensure_min_samples=0, input_name=name
        )
        if array.shape != shape:
            raise ValueError(f"The parameter '{name}_init' should have the shape of {shape}, but got {array.shape}")
        return array

    def _scikit_learn_start(
        self, X: Floats, weights: Floats | None, random_state: Any
    ) -> tuple[Array, Array, Array, str]:
        """scikit-learn's own start. It knows neither weights nor gaps, so those are left out and filled with means."""
        # A fit without steps refuses bad rows and weights by name.
        fit_quietly(X, 1, self._options(X, sample_weight=weights, covariance_type="diag", max_iter=0), False)
        X = np.asarray(X if weights is None else X[weights > 0], dtype=float)
        if np.isnan(X).any():
            X = np.where(np.isnan(X), np.nanmean(X, axis=0), X)
        form = self.covariance_type.removeprefix("tied_")
        variances = X.var(axis=0)
        floor = (
            1e-6 * variances[variances > 0].min(initial=variances.max() or 1)
            if self.reg_covar is None
            else self.reg_covar
        )
        seed = int(random_state.integers(2**32)) if isinstance(random_state, np.random.Generator) else random_state
        start = mixture.GaussianMixture(
            self.n_components,
            covariance_type=form,
            reg_covar=floor,
            max_iter=0,
            init_params=self.init_params,
            random_state=seed,
        ).fit(X)
        return start.weights_ / start.weights_.sum(), start.means_, start.covariances_, form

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
        shares, means = self._given("weights", (k,)), self._given("means", (k, d))
        precisions = self._given("precisions", _forms.stored_shape(form, k, d))
        missing = [value is None for value in (shares, means, precisions)]
        if all(missing) and self.init_params is None:
            yield None
            return
        for _ in range((self.n_init or 1) if any(missing) and self.init_params else 1):
            found: Any = [None] * 4
            if any(missing) and self.init_params:
                found = self._scikit_learn_start(X, weights, random_state)
            elif any(missing):
                found = self._library_start(X, weights, random_state, means is not None)
            try:
                matrices = found[2:] if precisions is None else (self._inverted(precisions), form)
                start = self._mixture(
                    found[0] if shares is None else shares, found[1] if means is None else means, *matrices
                )
            except ValueError as error:
                raise ValueError(f"weights_init or precisions_init is not valid: {error}") from None
            yield start
