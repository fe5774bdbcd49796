"""Gaussian parameters from the user, as starting values or attributes, under scikit-learn's rules."""

from typing import Any

import numpy as np
from sklearn.utils import check_array

from .._data import Array, Floats
from .._elliptical import MultivariateNormal
from .._mixture import Mixture
from . import _forms


def array(value: Any, name: str, shape: tuple[int, ...]) -> Floats:
    """float32 is kept, since it decides the tolerances."""
    cells: Floats = check_array(
        value, dtype=[np.float64, np.float32], ensure_2d=False, allow_nd=True, ensure_min_samples=0, input_name=name
    )
    if cells.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, but has shape {cells.shape}")
    return cells


def start_weights(value: Any, k: int) -> Floats:
    weights = array(value, "weights_init", (k,))
    if weights.min() < 0 or weights.max() > 1:
        raise ValueError(f"weights_init must lie in [0, 1], but runs from {weights.min()} to {weights.max()}")
    if float(abs(weights.sum() - 1)) > (1e-6 if weights.dtype == np.float32 else 1e-8):
        raise ValueError(f"weights_init must sum to 1, but sums to {weights.sum()}")
    return weights


def start_covariances(value: Any, form: str, k: int, d: int) -> Array:
    """The inverses of `precisions_init`."""
    precisions = array(value, "precisions_init", _forms.stored_shape(form, k, d))
    if not _forms.is_full(form):
        if precisions.min() <= 0:
            raise ValueError(f"precisions_init must be positive, but holds {precisions.min()}")
        return 1 / precisions.astype(float)
    if not np.allclose(precisions, precisions.mT):
        raise ValueError("precisions_init must be symmetric: pass (P + P.mT) / 2 for a P that is so but for rounding")
    try:
        if np.linalg.eigvalsh(precisions).min() > 0:
            # Factored from the last corner, as in scikit-learn, so that the upper triangle is the one that counts.
            factors = np.linalg.cholesky(precisions[..., ::-1, ::-1].astype(float))[..., ::-1, ::-1]
            return covariances_of(factors, form)
    except np.linalg.LinAlgError:
        pass
    raise ValueError("precisions_init must be positive definite")


def covariances_of(factors: Floats, form: str) -> Array:
    """From factors of the precisions. Inverting the factor keeps the result symmetric, and loses fewer digits."""
    if not _forms.is_full(form):
        return np.asarray(1 / factors.astype(float) ** 2)
    inverses = np.linalg.inv(factors.astype(float))
    return np.asarray(inverses.mT @ inverses)


def _gaussian(mean: Floats, cov: Floats) -> MultivariateNormal:
    try:
        return MultivariateNormal(mean, cov)
    except ValueError:
        if cov.ndim == 1:
            raise
    # Rounding can make a barely definite matrix singular, so give the diagonal that much back.
    return MultivariateNormal(mean, cov + np.diag(np.diag(cov)) * (4 * len(cov) * np.finfo(float).eps))


def mixture(weights: Any, means: Any, covariances: Any, form: str) -> Mixture:
    """The weights need not sum to 1."""
    shares = np.asarray(weights, dtype=float)
    each = _forms.by_component(covariances, form, *np.shape(means))
    return Mixture([_gaussian(mean, cov) for mean, cov in zip(means, each, strict=True)], shares / shares.sum())
