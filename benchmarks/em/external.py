"""Gaussian EM in programs of other languages.

A program takes `FILE n d k covariance_type steps`. FILE holds the n rows and then the k starting centres, as native
float64 in row-major order. The program starts from equal weights and identity covariances, and prints the seconds of
its fit and the mean log-likelihood of the result.
"""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.em.problem import Problem
from benchmarks.em.timing import Fit
from benchmarks.harness.programs import cpp_program, r_program, run_program

_HERE = Path(__file__).parent


def armadillo(problem: Problem) -> Fit:
    """Prepares Armadillo's `gmm_full` or `gmm_diag`."""
    return prepare(cpp_program(_HERE / "armadillo_em.cpp", "armadillo", ["-DARMA_NO_DEBUG", "-larmadillo"]), problem)


def mclust(problem: Problem) -> Fit:
    """Prepares mclust's unconstrained model."""
    return prepare(r_program(_HERE / "mclust_em.R", "mclust"), problem)


def prepare(command: Sequence[str], problem: Problem) -> Fit:
    values = np.concatenate(problem.draw())

    def fit(steps: int) -> tuple[float, Callable[[], float]]:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "problem.bin")
            values.tofile(file)
            result = run_program([*command, file, problem.n, problem.d, problem.k, problem.covariance_type, steps])
        return result.cost, lambda: result.check

    return fit
