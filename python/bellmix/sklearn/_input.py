"""Data for the estimators: bellmix reads the cells and labels, and scikit-learn checks the shape."""

from typing import Any

import numpy as np
from sklearn.utils import check_array
from sklearn.utils.validation import _check_feature_names, _check_n_features, _get_feature_names

from .._data import Floats, in_memory, read
from .._warnings import warn


class NotNumbersError(TypeError, ValueError):
    """bellmix refuses such cells with a TypeError, and scikit-learn refuses most with a ValueError."""


def _read(X: Any) -> tuple[Floats, list[str]]:
    try:
        return read(X, "X")
    except TypeError as error:
        message = str(error)
    # check_estimator looks for scikit-learn's words on these.
    if hasattr(X, "toarray") or (type(X) is np.ndarray and X.dtype.kind in "cO"):
        try:
            check_array(X, dtype=np.float64, ensure_all_finite=False, ensure_2d=False, allow_nd=True)
        except (TypeError, ValueError) as error:
            message += f" ({str(error).splitlines()[0]})"
    raise NotNumbersError(message)


def fitted_names(estimator: Any) -> list[str]:
    return [str(name) for name in getattr(estimator, "feature_names_in_", getattr(estimator, "_labels", []))]


def _record_names(estimator: Any, X: Any, names: list[str]) -> None:
    _check_feature_names(estimator, X, reset=True)
    estimator._labels = names
    # By scikit-learn's rule, pandas labels that are not text are no feature names.
    if names and getattr(getattr(X, "columns", None), "inferred_type", "string") == "string":
        estimator.feature_names_in_ = np.array(names, dtype=object)


def _check_names(estimator: Any, X: Any, names: list[str]) -> None:
    known = fitted_names(estimator)
    if known and not names and hasattr(X, "iloc") and set(map(str, X.columns)) == set(known):
        names = [str(label) for label in X.columns]  # pandas' own numbering, which the fit saw in another order
    if names and names == known:
        return
    if not names or (_get_feature_names(X) is not None and (not known or hasattr(estimator, "feature_names_in_"))):
        _check_feature_names(estimator, X, reset=False)
    elif known:
        raise ValueError(
            f"X has the columns {names}, but {type(estimator).__name__} was fitted to {known}: "
            "pass the same columns in the same order"
        )
    else:
        warn(f"X has column labels, but {type(estimator).__name__} was fitted without any: going by order", UserWarning)


def rows_of(estimator: Any, X: Any, reset: bool = False, least: int = 1) -> Floats:
    """Infinities are left to the core, which meets them in the pass that it makes anyway."""
    X = in_memory(X)
    rows, names = _read(X)
    if rows.ndim != 2 or len(rows) < least or not rows.size:
        check_array(rows, ensure_all_finite=False, ensure_min_samples=least, estimator=estimator, input_name="X")
    if reset:
        _record_names(estimator, X, names)
    else:
        _check_names(estimator, X, names)
    _check_n_features(estimator, rows, reset=reset)
    return rows
