"""Between full matrices and the shapes in which scikit-learn stores each covariance type."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils._param_validation import Interval, StrOptions

from .._core import FORMS
from .._data import Array

CONSTRAINTS = frozendict(
    covariance_type=[StrOptions(set(FORMS))],
    reg_covar=[Interval(Real, 0, None, closed="left"), None],
)


def is_full(form: str) -> bool:
    return FORMS[form]["correlated"]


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


def by_component(values: Array, form: str, k: int, d: int) -> Array:
    """One matrix, or one diagonal, for each component."""
    values = np.asarray(values)[..., None] if FORMS[form]["spherical"] else values
    return np.broadcast_to(values, (k, d, d) if is_full(form) else (k, d))
