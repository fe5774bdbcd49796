"""Touches every kernel with NumPy alone, which is quick enough under emulation: `smoke.py <expected SIMD level>`."""

import sys

import numpy as np

import bellmix as bm

assert bm.build_info()["simd"] == sys.argv[1], bm.build_info()
assert abs(bm.fit_mixture(bm.datasets.old_faithful(), 2).log_likelihood + 1130.26396) < 1e-4
assert abs(bm.StudentT.fit(bm.datasets.sp500_returns()).df - 3.72015) < 1e-4

wide = bm.Mixture([bm.MultivariateT(np.full(17, loc), np.eye(17) + 0.2, 5) for loc in (0, 9)], [0.5, 0.5])
X = wide.rvs(400, random_state=0)
gappy = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X).astype("f4")
for data, options in (
    (X, {"family": "t", "covariance_type": "tied"}),
    (gappy, {"family": "t", "background": True, "sample_weight": np.arange(400) % 3}),
    (gappy[:, :3], {"covariance_type": "diag", "period": {0: 30}}),
    (X, {"family": "von_mises_fisher"}),
    (X > 4, {"family": "bernoulli"}),
):
    fit = bm.fit_mixture(data, 2, n_init=1, **options)
    assert abs(np.sum(options.get("sample_weight", 1) * fit.model.logpdf(data)) / fit.log_likelihood - 1) < 1e-9
    assert 0 < fit.model.predict(data).mean() < 1

for law in bm.StudentT(3), bm.VonMises(50), bm.WrappedNormal(1, 2), bm.ProjectedNormal([1, 2], [1, 3]):
    x = law.rvs(50, random_state=0)
    assert np.allclose(law.ppf(law.cdf(x)), x, rtol=1e-9) and np.allclose(np.exp(law.logsf(x)), law.sf(x))
assert abs(bm.circmean([350, 30], period=360) - 10) < 1e-12
assert np.allclose(bm.special.bessel_ratio_inverse(bm.special.bessel_ratio([0.1, 40])), [0.1, 40])
print("ok")
