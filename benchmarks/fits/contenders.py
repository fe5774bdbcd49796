"""The contenders at whole fits. The check value is a log-likelihood, and ours must be no lower."""

from functools import partial
from typing import Any

from benchmarks.fits import peers
from benchmarks.fits.problems import Task
from benchmarks.harness.spec import Contender, Measurement
from benchmarks.harness.timing import best_time

_COUNTS = list(range(1, 10))
_FORMS = list(peers.MCLUST_FORMS)


def _fit_mixture(task: Task) -> Measurement:
    import bellmix as bm

    X = task.load()
    seconds, fit = best_time(lambda: bm.fit_mixture(X, task.k, covariance_type=task.covariance_type))
    return Measurement(seconds, fit.log_likelihood)


def _scikit_learn(task: Task, **settings: Any) -> Measurement:
    X = task.load()
    seconds, fit = best_time(lambda: peers.scikit_learn(X, task, 0, **settings))
    return Measurement(seconds, fit.score(X) * len(X))


def _select_mixture(task: Task, forms: list[str] | str = _FORMS) -> Measurement:
    import bellmix as bm

    X = task.load()
    seconds, selection = best_time(lambda: bm.select_mixture(X, _COUNTS, covariance_type=forms))
    return Measurement(seconds, -selection.best.bic / 2)


def _mclust(task: Task, forms: list[str] = _FORMS) -> Measurement:
    return peers.mclust(task.load(), _COUNTS, forms, 0)


def _student_fit(task: Task, ours: bool) -> Measurement:
    from scipy import stats

    x = task.load()
    if ours:
        import bellmix as bm

        seconds, law = best_time(lambda: bm.StudentT.fit(x))
        found = law.df, law.loc, law.scale
    else:
        seconds, found = best_time(lambda: stats.t.fit(x))
    return Measurement(seconds, stats.t.logpdf(x, *found).sum())


# The default tol of 1e-8 a row leaves up to this much to a peer that happens to stop later.
FIT_MIXTURE = Contender("bellmix", _fit_mixture, "bellmix", tolerance=1e-4)
SKLEARN_THOROUGH = Contender("scikit-learn", partial(_scikit_learn, n_init=10, tol=1e-8, max_iter=1000), "sklearn")
SELECT_MIXTURE = Contender("bellmix", _select_mixture, "bellmix", tolerance=1e-4)
MCLUST_GRID = Contender("mclust", _mclust)
SELECT_ALL = Contender("bellmix", partial(_select_mixture, forms="all"), "bellmix", tolerance=1e-4)
MCLUST_DEFAULT = Contender("mclust", partial(_mclust, forms=_FORMS + peers.MCLUST_LINKED_FORMS))
STUDENT_FIT = Contender("bellmix", partial(_student_fit, ours=True), "bellmix")
SCIPY_STUDENT_FIT = Contender("SciPy", partial(_student_fit, ours=False), "scipy")
