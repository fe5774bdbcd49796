"""Classification by one mixture for each class."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import assert_all_finite
from sklearn.utils._param_validation import Interval
from sklearn.utils.metadata_routing import AutoRequestMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from .. import _arguments, _core
from .._data import Array, Floats, check_same_order, together
from .._distribution import wrap_as
from .._fitting import fit_mixture, fit_of
from .._mixture import Mixture
from .._request import core_options
from .._selection import grid_of, one_candidate, with_forms
from ._draft import draft_of
from ._input import fitted_names, rows_of


class MixtureClassifier(AutoRequestMixin, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Fits one mixture to each class, and classifies by Bayes's rule, as mclust's MclustDA does.

    Each parameter takes one value or a list, and BIC chooses for each class among them, or among the defaults of
    `bellmix.select_mixture` if it is None. It has `classes_`, `class_prior_`, `fits_` (each class's `MixtureFit`) and
    `model_`, a `Mixture` whose components are the classes. NaN is a missing cell.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_components": [Interval(Integral, 1, None, closed="left"), Iterable, None],
        "family": [str, list, tuple],
        "covariance_type": [str, list, tuple, None],
    }

    def __init__(
        self,
        n_components: int | Iterable[int] | None = None,
        family: str | list[str] = "gaussian",
        covariance_type: str | list[str] | None = None,
    ) -> None:
        self.n_components = n_components
        self.family = family
        self.covariance_type = covariance_type

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _read(self, X: Any, y: Any, sample_weight: Any) -> tuple[Floats, Any, Floats | None]:
        """The rows, classes and weights, without the rows of no weight, whose classes may have no others."""
        if y is None:
            raise ValueError("MixtureClassifier requires y to be passed, but the target y is None")
        X, sample_weight, y = together(X, sample_weight, y)
        check_same_order(X, y, ("X", "y"))
        rows, weights = rows_of(self, X, reset=True), _arguments.row_weights(sample_weight, X)
        classes = column_or_1d(y, warn=True)
        assert_all_finite(classes, input_name="y")
        check_classification_targets(classes)
        check_consistent_length(rows, classes, weights)
        if weights is None or weights.all():
            return rows, classes, weights
        if not weights.any():
            raise ValueError("sample_weight is zero for every row")
        return rows[weights != 0], classes[weights != 0], weights[weights != 0]

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> None:
        if not get_config()["skip_parameter_validation"]:
            self._validate_params()
        rows, classes, weights = self._read(X, y, sample_weight)
        self.classes_, numbers = np.unique(classes, return_inverse=True)
        asked = (fit_mixture.__kwdefaults__ or {}) | {"family": self.family, "covariance_type": self.covariance_type}
        grid = grid_of(self.n_components, "bic", asked)
        asked |= one_candidate(grid) | {"sample_weight": weights}
        options = core_options(asked, fitted_names(self), rows.shape, grid["families"])
        grid = with_forms(grid, options, rows.shape)
        try:
            core, records = _core.fit_classes(rows, numbers.astype(float), grid, options)
        except ValueError as error:
            error.add_note(f"From 0, the classes are {self.classes_.tolist()!r:.200}.")
            raise
        self.model_ = wrap_as(Mixture, core)
        self.fits_ = [fit_of(record, options, grid["covariance_types"]) for record in records]
        self.class_prior_ = self.model_.weights.copy()

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Selects and fits each class's mixture."""
        with draft_of(self) as draft:
            draft._fit(X, y, sample_weight)
        return self

    def predict_proba(self, X: Any) -> Array:
        """The posterior probability of each class."""
        check_is_fitted(self)
        shares, reached_all = self.model_._core.responsibilities(rows := rows_of(self, X))
        if not reached_all:
            assert_all_finite(rows, allow_nan=True, input_name="X")
        return shares

    def predict_log_proba(self, X: Any) -> Array:
        """Its log."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def predict(self, X: Any) -> Any:
        """The likeliest class of each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
