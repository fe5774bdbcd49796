"""The tables of whole fits."""

from functools import partial

import numpy as np

from benchmarks.em.problem import Array
from benchmarks.fits import contenders as by
from benchmarks.fits.problems import FAITHFUL, GVHD, IRIS, Task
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
        *(_row("select_mixture-all-", task, 20, by.SELECT_ALL, by.MCLUST_DEFAULT) for task in (FAITHFUL, IRIS, GVHD)),
        *(
            _row("StudentT.fit-", Task(str(n), partial(_t_values, n), 1), 100, by.STUDENT_FIT, by.SCIPY_STUDENT_FIT)
            for n in (250, 100_000)
        ),
    ),
)
