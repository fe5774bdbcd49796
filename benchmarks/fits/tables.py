"""The tables of whole fits."""

from functools import partial

import numpy as np

from benchmarks.em.problem import Array
from benchmarks.fits import contenders as by
from benchmarks.fits.problems import FAITHFUL, GVHD, IRIS, Task, overlapping, shaped
from benchmarks.harness.spec import Contender, Row, Table


def _t_values(n: int) -> Array:
    return np.random.default_rng(0).standard_t(4, n)


def _row(prefix: str, task: Task, target: float | None, ours: Contender, peer: Contender) -> Row:
    return Row(prefix + task.name, task, target, ours, (peer,), higher_is_right=True)


WHOLE_FITS = Table(
    "fit",
    "Whole fits, beside a peer that is asked for the same answer",
    "ms",
    (
        *(_row("fit_mixture-", task, 40, by.FIT_MIXTURE, by.SKLEARN_THOROUGH) for task in (FAITHFUL, GVHD)),
        *(_row("select_mixture-", task, 10, by.SELECT_MIXTURE, by.MCLUST_GRID) for task in (FAITHFUL, IRIS, GVHD)),
        *(
            _row("StudentT.fit-", Task(str(n), partial(_t_values, n), 1), 100, by.STUDENT_FIT, by.SCIPY_STUDENT_FIT)
            for n in (250, 100_000)
        ),
    ),
)

DEFAULTS = Table(
    "defaults",
    "Default fit_mixture, beside scikit-learn's one start stopped early",
    "ms",
    tuple(
        _row("", task, None, by.FIT_MIXTURE, by.SKLEARN_DEFAULT)
        for task in (
            FAITHFUL,
            IRIS,
            GVHD,
            Task("separated-50000x10-k6", partial(shaped, 50_000, 10, 6, 3), 6),
            Task("overlapping-1000000x1-k3", partial(overlapping, 1_000_000, 1, 3), 3),
            Task("overlapping-200000x8-k8", partial(overlapping, 200_000, 8, 8), 8),
            Task("overlapping-100000x32-k16", partial(overlapping, 100_000, 32, 16), 16),
        )
    ),
    mean_target=2,
)
