"""The tables of EM iterations."""

from functools import partial

from benchmarks.em.contenders import (
    ARMADILLO,
    BELLMIX,
    BELLMIX_MEMORY,
    GMMX,
    MCLUST,
    ONEDAL,
    ONEDAL_BRIEF,
    POMEGRANATE,
    PYCIRCSTAT2,
    SKLEARN,
    STUDENTTMIXTURE,
)
from benchmarks.em.ours import added_memory
from benchmarks.em.problem import Problem
from benchmarks.harness.spec import Contender, Row, Table


def _iteration(problem: Problem, target: float | None, *peers: Contender) -> Row:
    return Row(problem.name, problem, target, BELLMIX, peers)


_GAUSSIAN_PEERS = (ONEDAL, SKLEARN, POMEGRANATE, ARMADILLO, MCLUST, GMMX)

ITERATION = Table(
    "iteration",
    "One Gaussian EM iteration",
    "ms",
    (
        _iteration(Problem(1_000_000, 1, 3), 5, *_GAUSSIAN_PEERS),
        _iteration(Problem(500_000, 2, 8), 5, *_GAUSSIAN_PEERS),
        _iteration(Problem(200_000, 8, 8), 5, *_GAUSSIAN_PEERS),
        _iteration(Problem(100_000, 32, 16), 5, *_GAUSSIAN_PEERS),
        # mclust, already far behind at 32 columns, would take minutes here.
        _iteration(Problem(20_000, 128, 8), 5, ONEDAL, SKLEARN, POMEGRANATE, ARMADILLO),
        _iteration(Problem(100_000, 39, 64, covariance_type="diag"), 5, ONEDAL, SKLEARN, POMEGRANATE, ARMADILLO),
        # The few steps that Armadillo and mclust allow are too short to time here.
        _iteration(Problem(272, 2, 2), None, ONEDAL, SKLEARN, POMEGRANATE),
    ),
    mean_target=7,
)

SEPARATED = Table(
    "separated",
    "One iteration on components that lie apart",
    "ms",
    (_iteration(Problem(200_000, 16, 256, check_steps=2, gap=8), 25, ONEDAL_BRIEF),),
)

FAMILIES = Table(
    "families",
    "One EM iteration of t and von Mises mixtures",
    "ms",
    (
        # The peer's steps differ from the classical ones, so the two are compared near their common limit.
        _iteration(Problem(100_000, 8, 8, family="t", check_steps=20), 25, STUDENTTMIXTURE),
        _iteration(Problem(200_000, 1, 4, family="von_mises"), 80, PYCIRCSTAT2),
    ),
)

_LARGE = Problem(5_000_000, 2, 50)
MEMORY = Table(
    "memory",
    "Peak memory added by a fit",
    "MB",
    (
        Row(_LARGE.name, _LARGE, 100, BELLMIX_MEMORY),
        Row(
            "gaps-200000x50-k8",
            Problem(200_000, 50, 8),
            100,
            Contender("bellmix", partial(added_memory, missing=0.1), "bellmix"),
        ),
    ),
)
