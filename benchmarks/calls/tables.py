"""The tables of single calls."""

from dataclasses import replace

from benchmarks.calls.contenders import Inputs, by
from benchmarks.harness.spec import Row, Table

_N = 1_000_000
_VALUES = Inputs(f"x = rng.standard_t(4.5, {_N})", _N)
_ANGLES = Inputs(f"x = rng.vonmises(1, 4.5, {_N})", _N)
# The first thousand stand for the million, so that a slow peer can be checked on those alone.
_MASSES = Inputs(f"p = np.tile(rng.random(1000), {_N // 1000})", _N)
_KAPPAS = Inputs(f"k = rng.uniform(0, 80, {_N})", _N)
_RATIOS = Inputs(f"r = rng.uniform(0.001, 0.999, {_N})", _N)
_BY_ROW = Inputs(f"x, loc = rng.normal(size=(2, {_N})); scale, shape = rng.lognormal(0.5, 1, (2, {_N}))", _N)
_DRAWS = Inputs(f"n = {_N}", _N)
_ROWS = Inputs(f"X = rng.normal(size=({_N}, 8)); S = np.eye(8) + 0.3; m = np.zeros(8)", _N)

_T = "law = bm.StudentT(4.5, 0.1, 1.2)", "law = stats.t(4.5, 0.1, 1.2)"
_VON_MISES = "law = bm.VonMises(4.5, 0.0)", "law = stats.vonmises(4.5)"
_TENSORS = "x = torch.from_numpy(x); f = lambda *v: torch.tensor(v, dtype=torch.float64); "
_TORCH_T = _TENSORS + "law = distributions.StudentT(*f(4.5, 0.1, 1.2), validate_args=False)"
_TORCH_VON_MISES = _TENSORS + "law = distributions.VonMises(*f(0, 4.5), validate_args=False)"
_FIND_ROOT = "elementwise.find_root(lambda k, r: special.i1e(k) / special.i0e(k) - r, (0, 1e3), args=(r,)).x"


def _like_scipy(name: str, inputs: Inputs, target: float, laws: tuple[str, str], call: str) -> Row:
    return Row(name, inputs, target, by("bellmix", call, laws[0]), (by("scipy", call, laws[1]),))


def _logpdf(name: str, inputs: Inputs, laws: tuple[str, str], torch_setup: str) -> Row:
    row = _like_scipy(name, inputs, 2, laws, "law.logpdf(x)")
    # PyTorch approximates I0 to about 1e-7.
    return replace(row, peers=(*row.peers, by("torch", "law.log_prob(x)", torch_setup, 1e-6)))


def _by_row(name: str, scipy_law: str, arguments: str) -> Row:
    ours, theirs = f"bm.special.{name}({arguments})", f"stats.{scipy_law}.logpdf({arguments})"
    return Row(f"{name}-by-row", _BY_ROW, 10, by("bellmix", ours), (by("scipy", theirs),))


def _draws(name: str, law: str, numpy_call: str) -> Row:
    # Two streams agree in their means only to sampling error.
    return Row(name, _DRAWS, 4, by("bellmix", "law.rvs(n, 0)", law), (by("numpy", numpy_call, tolerance=0.01),))


ELEMENTWISE = Table(
    "elementwise",
    "A million values, for each",
    "ns",
    (
        Row(
            "VonMises.fit",
            _ANGLES,
            20,
            by("bellmix", "bm.VonMises.fit(x).kappa"),
            (by("scipy", "stats.vonmises.fit(x, fscale=1)[0]"),),
        ),
        Row("circmean", _ANGLES, 20, by("bellmix", "bm.circmean(x)"), (by("scipy", "stats.circmean(x)"),)),
        _logpdf("t-logpdf", _VALUES, _T, _TORCH_T),
        _logpdf("von_mises-logpdf", _ANGLES, _VON_MISES, _TORCH_VON_MISES),
        _like_scipy(
            "multivariate_t-logpdf-8",
            _ROWS,
            8,
            ("law = bm.MultivariateT(m, S, 5)", "law = stats.multivariate_t(m, S, 5)"),
            "law.logpdf(X)",
        ),
        _like_scipy("t-cdf", _VALUES, 5, _T, "law.cdf(x)"),
        _like_scipy("t-ppf", _MASSES, 5, _T, "law.ppf(p)"),
        _like_scipy("von_mises-cdf", _ANGLES, 5, _VON_MISES, "law.cdf(x)"),
        Row(
            "von_mises-ppf",
            _MASSES,
            1000,
            by("bellmix", "law.ppf(p)", _VON_MISES[0]),
            (by("scipy", "law.ppf(p[:1000])", _VON_MISES[1], share=1000 / _N),),
        ),
        _by_row("t_logpdf", "t", "x, shape, loc, scale"),
        _by_row("von_mises_logpdf", "vonmises", "x, shape, loc"),
        _draws("t-rvs", "law = bm.StudentT(4.5)", "rng.standard_t(4.5, n)"),
        _draws("von_mises-rvs", _VON_MISES[0], "rng.vonmises(0, 4.5, n)"),
        Row(
            "bessel_ratio",
            _KAPPAS,
            15,
            by("bellmix", "bm.special.bessel_ratio(k)"),
            (by("scipy", "special.i1e(k) / special.i0e(k)"),),
        ),
        Row(
            "bessel_ratio_inverse",
            _RATIOS,
            100,
            by("bellmix", "bm.special.bessel_ratio_inverse(r)"),
            (by("scipy", _FIND_ROOT),),
        ),
    ),
)

SCALAR = Table(
    "scalar",
    "One call on one number",
    "us",
    tuple(
        _like_scipy(f"{name}-{method}", Inputs(""), 20, laws, f"law.{method}(0.3)")
        for name, laws in (("t", _T), ("von_mises", _VON_MISES))
        for method in ("logpdf", "cdf", "ppf")
    ),
)

_OUR_MIXTURE = "law = bm.Mixture([bm.MultivariateNormal(*part) for part in zip(means, covs)], weights)"
_PEER_MIXTURE = """
law = mixture.GaussianMixture(len(means))
law.weights_, law.means_, law.precisions_cholesky_ = weights, means, np.linalg.inv(np.linalg.cholesky(covs)).mT
"""


def _scoring(n: int, d: int, k: int, ours: str, theirs: str) -> Row:
    setup = f"""
means, weights = rng.normal(0, 3 / {d} ** 0.5, ({k}, {d})), np.full({k}, 1 / {k})
covs = np.eye({d}) + rng.random(({k}, 1, 1))
X = means[rng.integers({k}, size={n})] + rng.normal(size=({n}, {d}))
"""
    contenders = by("bellmix", f"law.{ours}(X)", _OUR_MIXTURE), by("sklearn", f"law.{theirs}(X)", _PEER_MIXTURE)
    return Row(f"{ours}-{n}x{d}-k{k}", Inputs(setup, n), 10, contenders[0], contenders[1:])


SCORING = Table(
    "scoring",
    "Scoring rows with a Gaussian mixture, for each",
    "ns",
    tuple(
        _scoring(*size, *methods)
        for size in ((500_000, 2, 8), (100_000, 32, 16))
        for methods in (("predict", "predict"), ("responsibilities", "predict_proba"), ("logpdf", "score_samples"))
    ),
)
