"""The estimators that scikit-learn lacks. Their common parameters mean what they mean in `GaussianMixture`."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from sklearn.utils._param_validation import Interval, StrOptions

from . import _forms
from ._likelihood import LikelihoodMixture


class StudentTMixture(LikelihoodMixture):
    """A mixture of multivariate t laws.

    `df` is None to estimate each, `(low, high)` to bound those, "tied" to estimate one, or a number to hold it.
    It has `weights_`, `means_` (the locations), `shapes_` (the scale matrices, stored as `covariances_` is) and `dfs_`.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **LikelihoodMixture._parameter_constraints,
        **_forms.CONSTRAINTS,
        "df": [Interval(Real, 0, np.inf, closed="right"), StrOptions({"tied"}), tuple, list, None],
    }

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        df: float | str | tuple[float, float] | None = None,
        tol: float | None = None,
        reg_covar: float | None = None,
        max_iter: int | None = None,
        n_init: int | None = None,
        random_state: Any = None,
        warm_start: bool = False,
        verbose: int = 0,
        verbose_interval: int = 10,
        prior: str | None = "auto",
    ) -> None:
        super().__init__(n_components, tol, max_iter, n_init, random_state, warm_start, verbose, verbose_interval)
        self.prior = prior
        self.covariance_type = covariance_type
        self.df = df
        self.reg_covar = reg_covar

    def _family_options(self) -> dict[str, Any]:
        return {"family": "t", "covariance_type": self.covariance_type, "df": self.df, "reg_covar": self.reg_covar}

    def _set_component_attributes(self, components: tuple[Any, ...]) -> None:
        self.means_ = np.array([component.loc for component in components])
        self.shapes_ = _forms.stored(components, "shape", self.covariance_type)
        self.dfs_ = np.array([component.df for component in components])


class VonMisesMixture(LikelihoodMixture):
    """A mixture on the circle or the torus: every column is an angle, and `period` is 2 pi unless given.

    It has `weights_`, and `means_` and `kappas_` with a column for each angle.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **LikelihoodMixture._parameter_constraints,
        "period": [Interval(Real, 0, None, closed="neither"), Mapping, None],
        "low": [Real, Mapping, None],
    }

    def __init__(
        self,
        n_components: int = 1,
        *,
        period: Any = None,
        low: Any = None,
        tol: float | None = None,
        max_iter: int | None = None,
        n_init: int | None = None,
        random_state: Any = None,
        warm_start: bool = False,
        verbose: int = 0,
        verbose_interval: int = 10,
        prior: str | None = "auto",
    ) -> None:
        super().__init__(n_components, tol, max_iter, n_init, random_state, warm_start, verbose, verbose_interval)
        self.prior = prior
        self.period = period
        self.low = low

    def _family_options(self) -> dict[str, Any]:
        return {"family": "von_mises", "period": self.period, "low": self.low}

    def _definition(self) -> dict[str, Any]:
        return super()._definition() | ({"period": 2 * np.pi} if self.period is None else {})

    def _set_component_attributes(self, components: tuple[Any, ...]) -> None:
        angles = [[part for _, part in component.parts] for component in components]
        self.means_ = np.array([[angle.loc for angle in own] for own in angles])
        self.kappas_ = np.array([[angle.kappa for angle in own] for own in angles])
