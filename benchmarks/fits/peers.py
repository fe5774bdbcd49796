"""Whole fits by scikit-learn and mclust."""

import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.em.problem import Array
from benchmarks.fits.problems import Task
from benchmarks.harness.programs import printed_numbers, r_program
from benchmarks.harness.spec import Measurement

MCLUST_FORMS = {
    "full": "VVV",
    "diag": "VVI",
    "spherical": "VII",
    "tied": "EEE",
    "tied_diag": "EEI",
    "tied_spherical": "EII",
}
MCLUST_LINKED_FORMS = ["VEI", "EVI", "VEE", "EVE", "VVE", "EEV", "VEV", "EVV"]


def scikit_learn(X: Array, task: Task, seed: int, **settings: Any) -> Any:
    """A fitted GaussianMixture."""
    from sklearn.mixture import GaussianMixture

    warnings.simplefilter("ignore")
    return GaussianMixture(task.k, covariance_type=task.covariance_type, random_state=seed, **settings).fit(X)


def _run_mclust(script: str, X: Array, *arguments: object) -> list[float]:
    command = r_program(Path(__file__).with_name(script), "mclust")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "rows.bin")
        X.tofile(file)
        return printed_numbers([*command, file, *X.shape, *arguments])


def mclust(X: Array, counts: list[int], forms: list[str], seed: int, tol: float = 1e-5) -> Measurement:
    """The seconds of Mclust() on a grid, and the best model's log-likelihood less half its BIC penalty."""
    models = ",".join(MCLUST_FORMS.get(form, form) for form in forms)
    seconds, check = _run_mclust("mclust_fit.R", X, ",".join(map(str, counts)), models, seed, tol)
    return Measurement(seconds, check)


def mclust_classes(X: Array, k: int, trained: int) -> tuple[float, Array]:
    """Under Mclust()'s defaults: the mean log-density of the rows after the first `trained`, and the classes of all."""
    held_out, *classes = _run_mclust("mclust_classes.R", X, k, trained)
    return held_out, np.array(classes)
