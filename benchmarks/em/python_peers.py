"""Plain EM from the problem's start in each Python peer. Imports are local, so that a worker loads only its own."""

import math
import os
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from benchmarks.em.problem import START_DF, START_KAPPA, Problem
from benchmarks.em.timing import Fit
from benchmarks.harness.timing import timed
from benchmarks.harness.worker import THREADS


def scikit_learn(problem: Problem) -> Fit:
    """Prepares scikit-learn's Gaussian mixture."""
    from sklearn.mixture import GaussianMixture

    warnings.simplefilter("ignore")
    data, centres = problem.draw()

    def fit(steps: int) -> tuple[float, Callable[[], float]]:
        model = GaussianMixture(
            problem.k,
            covariance_type=problem.covariance_type,
            tol=0,
            reg_covar=0,
            max_iter=steps,
            init_params="random_from_data",  # Older releases would run k-means and discard the result.
            weights_init=problem.start_weights,
            means_init=centres,
            precisions_init=problem.start_covariances,
        )
        return timed(lambda: model.fit(data))[0], lambda: float(model.score(data))

    return fit


def onedal(problem: Problem) -> Fit:
    """Prepares the Gaussian mixture of Intel's oneDAL, in float64."""
    import daal4py

    daal4py.daalinit(THREADS)
    data, centres = problem.draw()
    storage = "full" if problem.covariance_type == "full" else "diagonal"

    def run(steps: int, weights: Any, means: Any, covariances: Any) -> Any:
        algorithm = daal4py.em_gmm(
            problem.k, fptype="double", maxIterations=steps, accuracyThreshold=0.0, covarianceStorage=storage
        )
        return algorithm.compute(data, weights, means, covariances)

    def fit(steps: int) -> tuple[float, Callable[[], float]]:
        start = problem.start_weights[None], centres.copy(), [np.atleast_2d(c) for c in problem.start_covariances]
        seconds, found = timed(lambda: run(steps, *start))
        if found.nIterations.item() != steps:
            raise RuntimeError(f"the fit took {found.nIterations.item()} steps instead of {steps}")
        # The likelihood that it reports is that from before its last step.
        return seconds, lambda: run(1, found.weights, found.means, found.covariances).goalFunction.item() / problem.n

    return fit


def pomegranate(problem: Problem) -> Fit:
    """Prepares pomegranate's Gaussian mixture, in float64."""
    import torch
    from pomegranate.distributions import Normal
    from pomegranate.gmm import GeneralMixtureModel

    torch.set_default_dtype(torch.float64)
    data, centres = map(torch.from_numpy, problem.draw())

    def fit(steps: int) -> tuple[float, Callable[[], float]]:
        # A fit overwrites the tensors that it starts from.
        pairs = zip(centres.clone(), torch.from_numpy(problem.start_covariances), strict=True)
        components = [Normal(mean, cov, covariance_type=problem.covariance_type) for mean, cov in pairs]
        model = GeneralMixtureModel(components, max_iter=steps, tol=-math.inf)
        return timed(lambda: model.fit(data))[0], lambda: float(model.log_probability(data).mean())

    return fit


def gmmx(problem: Problem) -> Fit:
    """Prepares gmmx's Gaussian mixture, which takes only float32."""
    # XLA sizes its thread pool by the processors that it may use.
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:THREADS])
    os.environ["JAX_PLATFORMS"] = "cpu"
    import jax
    from gmmx import EMFitter, GaussianMixtureModelJax

    arrays = (*problem.draw(), problem.start_covariances, problem.start_weights)
    data, *parameters = (jax.numpy.asarray(array, dtype="float32") for array in arrays)
    start = GaussianMixtureModelJax.from_squeezed(*parameters, covariance_type=problem.covariance_type)

    @cache
    def compiled(steps: int) -> Any:
        # Each length is a program of its own, whose compilation must stay off the clock.
        fitter = EMFitter(max_iter=steps, tol=0, reg_covar=0)
        return jax.jit(lambda x, model: fitter.fit(x, model).gmm).lower(data, start).compile()

    def fit(steps: int) -> tuple[float, Callable[[], float]]:
        program = compiled(steps)
        seconds, model = timed(lambda: jax.block_until_ready(program(data, start)))
        return seconds, lambda: float(np.asarray(model.score_samples(data), dtype=np.float64).mean())

    return fit


def studenttmixture(problem: Problem) -> Fit:
    """Prepares studenttmixture's t mixture, with df estimated."""
    from studenttmixture import EMStudentMixture

    data, centres = problem.draw()
    identities = np.moveaxis(problem.start_covariances, 0, -1)

    def fit(steps: int) -> tuple[float, Callable[[], float]]:
        model = EMStudentMixture(problem.k, max_iter=steps, df=START_DF, fixed_df=False)
        model.tol = model.reg_covar = 0
        # It has no argument for a start, and its `fit` discards a run that has not converged.
        model.initialize_params = lambda *_: (centres, identities, problem.start_weights, identities)
        seconds, (_, _, loc, _, weights, df, cholesky) = timed(lambda: model.fitting_restart(data, 0))
        return seconds, lambda: float(model.Estep(data, df, loc, cholesky, weights, None)[2])

    return fit


def pycircstat2(problem: Problem) -> Fit:
    """Prepares pycircstat2's von Mises mixture."""
    from pycircstat2.clustering import MovM

    data, centres = (array[:, 0] for array in problem.draw())

    def fit(steps: int) -> tuple[float, Callable[[], float]]:
        # It tests for convergence only after the burn-in, and has no argument for a start.
        model = MovM(burnin=steps, n_clusters=problem.k, n_iters=steps, unit="radian")
        model._initialize = lambda *_: (centres, np.full(problem.k, START_KAPPA), problem.start_weights)
        seconds, _ = timed(lambda: model.fit(data))
        return seconds, lambda: float(-model.compute_nLL(data, model.p_, model.m_, model.kappa_) / problem.n)

    return fit
