"""Between full matrices and the shapes in which scikit-learn stores each covariance type."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils._param_validation import Interval, StrOptions

from .._data import Array

CONSTRAINTS = frozendict(
    covariance_type=[StrOptions({"full", "tied", "diag", "spherical", "tied_diag", "tied_spherical"})],
    reg_covar=[Interval(Real, 0, None, closed="left"), None],
)


def is_full(form: str) -> bool:
    return form in ("full", "tied")


def stored_shape(form: str, k: int, d: int) -> tuple[int, ...]:
    own = (d, d) if is_full(form) else (d,) * form.endswith("diag")
    return own if form.startswith("tied") else (k, *own)


def stored(components: tuple[Any, ...], name: str, form: str) -> Array:
    """The parameter `name` of the components."""
    matrices = [
        component._core.parameters()[name] for component in components[: 1 if form.startswith("tied") else None]
    ]
    if is_full(form):
        each = np.array([matrix if matrix.ndim == 2 else np.diag(matrix) for matrix in matrices])
    else:
        each = np.array(matrices) if form.endswith("diag") else np.array([matrix[0] for matrix in matrices])
    return np.asarray(each[0] if form.startswith("tied") else each)


def by_component(values: Array, form: str, k: int, d: int) -> Array:
    """One matrix, or one diagonal, for each component."""
    values = np.asarray(values)[..., None] if form.endswith("spherical") else values
    return np.broadcast_to(values, (k, d, d) if is_full(form) else (k, d))
