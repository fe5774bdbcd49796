"""Whole fits by scikit-learn and mclust."""

import tempfile
import warnings
from pathlib import Path
from typing import Any

from benchmarks.em.problem import Array
from benchmarks.fits.problems import Task
from benchmarks.harness.programs import r_program, run_program
from benchmarks.harness.spec import Measurement

MCLUST_FORMS = {
    "full": "VVV",
    "diag": "VVI",
    "spherical": "VII",
    "tied": "EEE",
    "tied_diag": "EEI",
    "tied_spherical": "EII",
}


def scikit_learn(X: Array, task: Task, seed: int, **settings: Any) -> Any:
    """A fitted GaussianMixture."""
    from sklearn.mixture import GaussianMixture

    warnings.simplefilter("ignore")
    return GaussianMixture(task.k, covariance_type=task.covariance_type, random_state=seed, **settings).fit(X)


def mclust(X: Array, counts: list[int], forms: list[str], seed: int, tol: float = 1e-5) -> Measurement:
    """The seconds of Mclust() on a grid, and the best model's log-likelihood less half its BIC penalty."""
    command = r_program(Path(__file__).with_name("mclust_fit.R"), "mclust")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "rows.bin")
        X.tofile(file)
        models = ",".join(MCLUST_FORMS[form] for form in forms)
        return run_program([*command, file, *X.shape, ",".join(map(str, counts)), models, seed, tol])
