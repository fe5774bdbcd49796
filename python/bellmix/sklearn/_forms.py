"""Between full matrices and the shapes in which scikit-learn stores each covariance type."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils._param_validation import Interval, StrOptions

from .. import _core
from .._data import Array
from .._request import FORM_NAMES

# The factor form has no matrices to store.
FORMS = frozendict({name: _core.FORMS[own] for name, own in FORM_NAMES.items() if not _core.FORMS[own]["low_rank"]})
CONSTRAINTS = frozendict(
    covariance_type=[StrOptions(set(FORMS))],
    reg_covar=[Interval(Real, 0, None, closed="left"), None],
)


def is_full(form: str) -> bool:
    return bool(FORMS[form]["correlated"])


def stored_shape(form: str, k: int, d: int) -> tuple[int, ...]:
    own = (d, d) if is_full(form) else (d,) * (not FORMS[form]["spherical"])
    return own if FORMS[form]["tied"] else (k, *own)


def stored(components: tuple[Any, ...], name: str, form: str) -> Array:
    """The parameter `name` of the components."""
    matrices = [component._core.parameters()[name] for component in components[: 1 if FORMS[form]["tied"] else None]]
    if is_full(form):
        each = np.array([matrix if matrix.ndim == 2 else np.diag(matrix) for matrix in matrices])
    else:
        each = np.array(matrices)[:, 0] if FORMS[form]["spherical"] else np.array(matrices)
    return np.asarray(each[0] if FORMS[form]["tied"] else each)


def gaussian_attributes(components: tuple[Any, ...], form: str) -> dict[str, Array]:
    """As scikit-learn's estimators have them."""
    covariances = stored(components, "cov", form)
    if is_full(form):
        distinct = components[: 1 if FORMS[form]["tied"] else None]
        factors = np.array([c._core.whitener() for c in distinct]).reshape(covariances.shape).swapaxes(-1, -2).copy()
        # Unlike a product by BLAS, this leaves no threads spinning beside the core's.
        precisions = np.array([c.precision for c in distinct]).reshape(covariances.shape)
    else:
        precisions = 1 / covariances
        factors = np.sqrt(precisions)
    return {
        "means_": np.array([component.loc for component in components]),
        "covariances_": covariances,
        "precisions_": precisions,
        "precisions_cholesky_": factors,
    }


def nearest_in_scikit_learn(form: str) -> str:
    """The simplest of its four that includes this one."""
    if is_full(form):
        return "tied" if FORMS[form]["tied"] else "full"
    return "spherical" if FORMS[form]["spherical"] else "diag"


def by_component(values: Array, form: str, k: int, d: int) -> Array:
    """One matrix, or one diagonal, for each component."""
    values = np.asarray(values)[..., None] if FORMS[form]["spherical"] else values
    return np.broadcast_to(values, (k, d, d) if is_full(form) else (k, d))
