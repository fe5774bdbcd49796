"""Fitting mixtures."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from . import _arguments, _core
from ._arguments import RandomState
from ._data import read_as, read_rows
from ._distribution import wrap_as
from ._mixture import Mixture
from ._results import MixtureFit, Progress
from ._warnings import ConvergenceWarning, DegenerateFitWarning, listed, warn, warn_of_redundant_columns


def fit_mixture(
    X: ArrayLike,
    n_components: int,
    *,
    family: str = "gaussian",
    covariance_type: str = "full",
    df: float | str | None = None,
    period: float | None = None,
    low: float | None = None,
    init: Mixture | None = None,
    n_init: int | None = None,
    tol: float = 1e-8,
    max_iter: int | None = None,
    accelerate: bool = True,
    reg_covar: float | None = None,
    random_state: RandomState = 0,
    progress: Callable[[Progress], object] | None = None,
) -> MixtureFit:
    """Fits a mixture by maximum likelihood, and returns the best sound local maximum found."""

    def optional(check: Callable[[Any, str], Any], value: Any, name: str) -> Any:
        return None if value is None else check(value, name)

    if init is not None and not isinstance(init, Mixture):
        raise TypeError(f"init must be a Mixture, but is a {type(init).__name__}")
    if init is not None and init.columns:
        X = read_as(X, init.columns, init._core.is_multivariate())
    rows, names = read_rows(X)
    if isinstance(df, str) and df != "tied":
        raise ValueError(f"df must be None, 'tied' or a number, but is {df!r}")
    options = {
        "family": _arguments.text(family, "family"),
        "covariance_type": _arguments.text(covariance_type, "covariance_type"),
        "df": None if df == "tied" else optional(_arguments.number, df, "df"),
        "tied_df": df == "tied",
        "period": optional(_arguments.number, period, "period"),
        "low": optional(_arguments.number, low, "low"),
        "columns": names or list((init and init.columns) or []),
        "init": init and init._core,
        "n_init": optional(_arguments.count, n_init, "n_init"),
        "seed": _arguments.seed(random_state),
        "tol": _arguments.number(tol, "tol"),
        "max_iter": optional(_arguments.count, max_iter, "max_iter"),
        "accelerate": _arguments.flag(accelerate, "accelerate"),
        "reg_covar": optional(_arguments.number, reg_covar, "reg_covar"),
        "progress": progress and (lambda *record: progress(Progress(*record))),
    }
    record = _core.fit_mixture(rows, _arguments.count(n_components, "n_components"), options)
    warn_of_redundant_columns(record.pop("redundant_columns"), names)
    record["model"] = wrap_as(Mixture, record["model"])
    has_form = rows.ndim == 2 and family in ("gaussian", "t")
    fit = MixtureFit(**record, family=family, covariance_type=covariance_type if has_form else None)
    if fit.collapsed:
        warn(f"{listed('component', fit.collapsed)} collapsed", DegenerateFitWarning)
    if not fit.converged and tol > 0:
        warn(f"the fit did not converge in {fit.n_iter} iterations: raise max_iter", ConvergenceWarning)
    return fit
