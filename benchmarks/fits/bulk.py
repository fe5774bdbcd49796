"""Many fits in one call, and many rows that hold little."""

from benchmarks.calls.contenders import Inputs, by
from benchmarks.harness.spec import Row, Table

_THREE = "X = rng.normal(size=({0}, 2)) * [1, 0.6] + np.array([[0, 0], [6, 1], [2, 7]])[rng.choice(3, {0})]"
_WINNER = "best = bm.select_mixture(X).best"
_GROUPS = "X = rng.normal(5 * (rng.random((10_000, 100, 1)) < 0.4)); keys = np.arange(10_000).repeat(100)"
_WIND = """
x = np.round(np.degrees(rng.vonmises(np.where(rng.random(65_000) < 0.4, 1, 4), 3)), -1) % 360
values, counts = np.unique(x, return_counts=True)
"""
_FIT_WIND = "bm.fit_mixture({}, 2, sample_weight={}, family='von_mises', period=360).log_likelihood / 65_000"
_FIRST_FITS = "first = lambda fits: [fits[key].log_likelihood / 100 for key in range(200)]"


def _selection(n: int) -> Row:
    refit = "bm.fit_mixture(X, best.n_components, covariance_type=best.covariance_type).bic / len(X)"
    ours = by("bellmix", "bm.select_mixture(X).best.bic / len(X)", tolerance=1e-7)
    return Row(
        f"select-{n}x2", Inputs(_THREE.format(n)), 0.1, ours, (by("bellmix", refit, _WINNER, name="its winner"),)
    )


BULK = Table(
    "bulk",
    "Selection, groups and repeated rows",
    "ms",
    (
        _selection(100_000),
        _selection(1_000_000),
        Row(
            "fit_mixtures-10000-groups-of-100",
            Inputs(_GROUPS),
            50,
            by(
                "bellmix",
                "first(bm.fit_mixtures(X.ravel(), 2, groups=keys))",
                _FIRST_FITS,
                tolerance=1e-3,
            ),
            (by("sklearn", "[mixture.GaussianMixture(2).fit(x).lower_bound_ for x in X[:200]]", share=200 / 10_000),),
            higher_is_right=True,
        ),
        Row(
            "65000-rows-of-36-values",
            Inputs(_WIND),
            0.5,
            by("bellmix", _FIT_WIND.format("x", None), tolerance=1e-7),
            (by("bellmix", _FIT_WIND.format("values", "counts"), name="counts"),),
        ),
    ),
)
