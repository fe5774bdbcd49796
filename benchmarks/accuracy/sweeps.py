"""The points of each sweep, which straddle every switch of method, and the error of each library there."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import mpmath as mp
import numpy as np
from scipy import special, stats

import bellmix as bm
from benchmarks.accuracy import exact
from benchmarks.accuracy.exact import Number

# The tests take every third, so a new value goes last.
DFS = [0.05, 0.3, 1, 2, 3, 7.5, 12.4, 12.6, 31, 33, 200, 1e4, 1e9, 1e17, math.inf, 4]
KAPPAS = [0, 1e-9, 0.5, 4, 29.9, 30.1, 50, 400, 1e4, 1e8, 1e14]
DIMS = [2, 3, 9, 10, 19, 20, 61, 63, 128, 768, 4096]
MASSES = [1e-300, 1e-200, 1e-100, 1e-30, 1e-8, 1e-3, 0.0062, 0.1, 0.249, 0.251, 0.4999999, 0.7, 1 - 1e-9]


@dataclass(frozen=True)
class Point:
    """One comparison. The error of a value is its distance from `right`, over `size`."""

    function: str
    where: str
    right: Number
    ours: float
    scipy: float | None
    size: Number = None

    def error(self, value: float) -> float:
        size = abs(self.right) if self.size is None else self.size
        overflows = abs(self.right) > 1.79e308
        if overflows or not math.isfinite(value):
            return 0 if overflows and math.isinf(value) else math.inf
        return float(abs(value - self.right) / max(size, mp.mpf(1e-300)))


def _quantile(name: str, where: str, ours: float, theirs: float | None, miss: Number, size: Number = None) -> Point:
    """`miss` is Newton's step from our quantile to the exact one."""
    return Point(name, where, ours + miss, ours, theirs, size)


def _log_size(right: Number) -> Number:
    """A log-density passes through zero, where only its absolute error can be small."""
    return max(abs(right), 1)


def bessel(thin: int) -> Iterator[Point]:
    arguments = [*np.geomspace(1e-12, 1e12, 49), *np.linspace(5, 35, 31), 1e-300]
    for dim in DIMS[::thin]:
        order = dim / 2 - 1
        for x in map(float, arguments[::thin]):
            where = f"dim={dim}, x={x:.3g}"
            ratio = exact.bessel_ratio(x, dim)
            scaled = special.ive(order, x)
            yield Point(
                "bessel_ratio", where, ratio, bm.special.bessel_ratio(x, dim), special.ive(order + 1, x) / scaled
            )
            # Rounding the ratio moves kappa by eps / (1 - ratio).
            inverse = bm.special.bessel_ratio_inverse(float(ratio), dim)
            yield Point("bessel_ratio_inverse", where, mp.mpf(x), inverse, None, x / (1 - ratio))
            log = exact.log_bessel_i(order, x)
            # Where I is near 1, rounding x alone moves the log by about eps * order.
            size = max(abs(log), min(order, x))
            yield Point("log_bessel_i", where, log, bm.special.log_bessel_i(order, x), np.log(scaled) + x, size)


def student(thin: int) -> Iterator[Point]:
    for df in DFS[::thin]:
        ours, theirs = bm.StudentT(df), stats.t(df)
        switch = math.sqrt(min(df / 2, 6.25))
        for x in [0, 1e-9, -0.7, 0.999 * switch, 1.001 * switch, 3.3, -9, 21, 37, 1e3, 1e20, 1e150, 1e170, 1e300][
            ::thin
        ]:
            where, tail, log = f"df={df:g}, x={x:.3g}", exact.t_sf(x, df), exact.t_logpdf(x, df)
            yield Point("t logpdf", where, log, ours.logpdf(x), theirs.logpdf(x), _log_size(log))
            yield Point("t cdf, sf", where, tail, ours.sf(x), theirs.sf(x))
            log_tail = mp.log(tail) if x >= 0 else mp.log1p(-exact.t_sf(-x, df))
            yield Point("t logcdf, logsf", where, log_tail, ours.logcdf(-x), theirs.logcdf(-x))
        for p in MASSES[::thin]:
            where, x = f"df={df:g}, p={p:g}", float(ours.isf(p))
            if math.isinf(x):
                overflows = exact.t_sf(1.79e308, df) > min(p, 1 - p)
                yield Point("t ppf, isf", where, mp.inf if overflows else mp.mpf(1), x, theirs.isf(p))
            else:
                miss = (exact.t_sf(x, df) - p) / mp.exp(exact.t_logpdf(x, df))
                yield _quantile("t ppf, isf", where, x, theirs.isf(p), miss)


def _circular(
    name: str, label: str, law: Any, peer: Any, logpdf: Callable[[Number], Number], thin: int
) -> Iterator[Point]:
    low, high, mode = law.low, law.low + law.period, float(law.mode())
    peaks = [*np.linspace(low, high, 9), mode]
    quantiles = [float(law.ppf(p)) for p in MASSES]
    for x in [low + 1e-12, low + 1e-3, mode - 1.5, mode + 1e-9, high - 1e-7, *quantiles[:7]][::thin]:
        if not low < x < high:
            continue
        where, log = f"{label}, x={x:.3g}", logpdf(x)
        below, above = exact.arc_mass(logpdf, low, x, peaks), exact.arc_mass(logpdf, x, high, peaks)
        yield Point(f"{name} logpdf", where, log, law.logpdf(x), peer and peer.logpdf(x), _log_size(log))
        yield Point(f"{name} cdf, sf", where, below, law.cdf(x), peer and peer.cdf(x))
        yield Point(f"{name} cdf, sf", where, above, law.sf(x), peer and peer.sf(x))
        for mass, rest, method in (below, above, "logcdf"), (above, below, "logsf"):
            log_mass = mp.log(mass) if mass < 0.5 else mp.log1p(-rest)
            yield Point(
                f"{name} logcdf, logsf", where, log_mass, getattr(law, method)(x), peer and getattr(peer, method)(x)
            )
    for p, x in list(zip(MASSES, quantiles, strict=True))[::thin]:
        if not low < x < high:
            continue
        lower = p <= 0.5
        miss = p - exact.arc_mass(logpdf, low, x, peaks) if lower else exact.arc_mass(logpdf, x, high, peaks) - (1 - p)
        # An angle can be 0 anywhere in the law, so its error is also held against the local scale of the tail.
        density = mp.exp(logpdf(x))
        size = max(abs(x), min(p, 1 - p) / density)
        yield _quantile(f"{name} ppf, isf", f"{label}, p={p:g}", x, peer and peer.ppf(p), miss / density, size)


def von_mises(thin: int) -> Iterator[Point]:
    for kappa in KAPPAS[::thin]:
        logpdf = exact.von_mises(kappa, 0)
        yield from _circular("von Mises", f"kappa={kappa:g}", bm.VonMises(kappa), stats.vonmises(kappa), logpdf, thin)
        law = bm.VonMises(kappa, 5.9, low=0)
        yield from _circular("von Mises", f"kappa={kappa:g}, loc=5.9", law, None, exact.von_mises(kappa, 5.9), 2 * thin)


def wrapped_normal(thin: int) -> Iterator[Point]:
    for scale in [1e-6, 0.05, 0.599, 0.601, 0.9, 1.3, 1.499, 1.501, 4][::thin]:
        law = bm.WrappedNormal(1, scale)
        yield from _circular("wrapped normal", f"scale={scale:g}", law, None, exact.wrapped_normal(scale, 1), thin)


def projected_normal(thin: int) -> Iterator[Point]:
    skewed = [[4, 1], [1, 1]]
    cases = (
        ([0.3, -0.5], skewed),
        ([3.2, 0], np.eye(2)),
        ([0, 0], [[900, 0], [0, 1]]),
        ([-12, 9], skewed),
        ([-60, 0], skewed),
    )
    for loc, cov in cases[::thin]:
        law = bm.ProjectedNormal(loc, cov)
        yield from _circular("projected normal", f"loc={loc}", law, None, exact.projected_normal(loc, cov), thin)


def von_mises_fisher(thin: int) -> Iterator[Point]:
    for dim in DIMS[::thin]:
        mean, row = np.eye(1, dim)[0], np.eye(2, dim).T @ [0.6, 0.8]
        for kappa in [*KAPPAS[1:], 99.0 * dim, 101.0 * dim][::thin]:
            log_peak = (
                (dim / 2 - 1) * mp.log(kappa) - dim * mp.log(2 * mp.pi) / 2 - exact.log_bessel_i(dim / 2 - 1, kappa)
            )
            for x in mean, row:
                log = log_peak + kappa * mp.mpf(x[0]) / mp.hypot(x[0], x[1])
                found = bm.VonMisesFisher(mean, kappa).logpdf(x), stats.vonmises_fisher(mean, kappa).logpdf(x)
                yield Point("von Mises-Fisher logpdf", f"dim={dim}, kappa={kappa:g}", log, *found, _log_size(log))


def mixture(thin: int) -> Iterator[Point]:
    parts = [(0.7, 0.0, 1.0, math.inf), (0.299, 8.0, 0.25, 4.0), (0.001, -2.0, 2.0, 30.0)]
    law = bm.Mixture([bm.StudentT(df, loc, scale) for _, loc, scale, df in parts], [part[0] for part in parts])

    def below(x: float) -> Number:
        return mp.fsum(w * exact.t_sf((loc - mp.mpf(x)) / scale, df) for w, loc, scale, df in parts)

    for p in MASSES[:-1:thin]:
        x = float(law.ppf(p))
        density = mp.fsum(
            w / scale * mp.exp(exact.t_logpdf((mp.mpf(x) - loc) / scale, df)) for w, loc, scale, df in parts
        )
        yield Point("mixture logpdf", f"x={x:.3g}", mp.log(density), law.logpdf(x), None)
        yield Point("mixture cdf, sf", f"x={x:.3g}", below(x), law.cdf(x), None)
        yield _quantile("mixture ppf, isf", f"p={p:g}", x, None, (p - below(x)) / density)
    yield Point("mixture logcdf, logsf", "x=-1e200", mp.log(below(-1e200)), law.logcdf(-1e200), None)


SWEEPS = bessel, student, von_mises, wrapped_normal, projected_normal, von_mises_fisher, mixture


def bound(function: str) -> float:
    """The error that the library promises."""
    if function.startswith("bessel_ratio"):
        return 5 * 2.0**-52
    return 1e-13 if "logpdf" in function or function == "log_bessel_i" else 1e-12
