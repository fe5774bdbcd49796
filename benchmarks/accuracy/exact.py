"""References in mpmath, each by a route that the library does not take. Arguments are exact doubles."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import mpmath as mp

mp.mp.dps = 40
Number = Any
TURN = mp.mpf(math.tau)  # the default period is the double, not 2 pi itself


def log_bessel_i(order: float, x: float) -> Number:
    with mp.workdps(60):
        if order == 0 and x < 1e-10:
            return mp.mpf(x) ** 2 / 4
        if order < 100 or x < order or x > order**2:
            return mp.log(mp.besseli(order, x, maxterms=10**7))
        # mpmath's series is slow in between, where Poisson's integral has one smooth peak.
        power = mp.mpf(order) - 0.5
        peak = x / (power + mp.hypot(power, x))
        width = (1 - peak**2) / mp.sqrt(2 * power * (1 + peak**2))

        def exponent(t: Number) -> Number:
            return x * t + power * mp.log(1 - t * t)

        knots = [t for step in range(-40, 41, 4) if -1 < (t := peak + step * width) < 1]
        area = mp.quad(lambda t: mp.exp(exponent(t) - exponent(peak)), sorted({-1, 1, *knots}))
        return (
            order * mp.log(mp.mpf(x) / 2) - mp.loggamma(power + 1) - mp.log(mp.pi) / 2 + exponent(peak) + mp.log(area)
        )


@cache
def bessel_ratio(kappa: float, dim: float) -> Number:
    with mp.workdps(60):
        return mp.exp(log_bessel_i(dim / 2, kappa) - log_bessel_i(dim / 2 - 1, kappa))


def t_logpdf(x: float, df: float) -> Number:
    with mp.workdps(80):
        if df == math.inf:
            return -(mp.mpf(x) ** 2) / 2 - mp.log(2 * mp.pi) / 2
        v = mp.mpf(df)
        return (
            mp.loggamma((v + 1) / 2)
            - mp.loggamma(v / 2)
            - mp.log(v * mp.pi) / 2
            - (v + 1) / 2 * mp.log1p(mp.mpf(x) ** 2 / v)
        )


@cache
def t_sf(x: float, df: float) -> Number:
    if x < 0:
        return 1 - t_sf(-x, df)
    x = mp.mpf(x)
    if df == math.inf:
        return mp.erfc(x / mp.sqrt(2)) / 2 if x < 1e8 else mp.exp(t_logpdf(x, df)) / x
    if x * x > df:
        return mp.betainc(mp.mpf(df) / 2, 0.5, 0, df / (df + x * x), regularized=True) / 2
    top = t_logpdf(x, df)
    if x < 1:
        return 0.5 - mp.quad(lambda t: mp.exp(t_logpdf(t, df)), [0, x])
    knots = [x + step / x for step in (0, 2, 8, 32, 128)] + [mp.inf]
    return mp.exp(top) * mp.quad(lambda t: mp.exp(t_logpdf(t, df) - top), knots)


def von_mises(kappa: float, loc: float) -> Callable[[Number], Number]:
    log_peak = kappa - mp.log(TURN) - log_bessel_i(0, kappa)
    return lambda x: log_peak - 2 * kappa * mp.sinpi((mp.mpf(x) - loc) / TURN) ** 2


def wrapped_normal(scale: float, loc: float) -> Callable[[Number], Number]:
    def logpdf(x: Number) -> Number:
        reach = int(2 + 2.2 * scale)
        terms = (mp.exp(-(((mp.mpf(x) - loc + j * TURN) / scale) ** 2) / 2) for j in range(-reach, reach + 1))
        return mp.log(mp.fsum(terms) / (scale * mp.sqrt(2 * mp.pi)))

    return logpdf


def projected_normal(loc: Sequence[float], cov: Sequence[Sequence[float]]) -> Callable[[Number], Number]:
    (a, b), (_, c) = [[mp.mpf(cell) for cell in row] for row in cov]
    determinant = a * c - b * b

    def inner(u: Sequence[Number], v: Sequence[Number]) -> Number:
        return (c * u[0] * v[0] - b * (u[0] * v[1] + u[1] * v[0]) + a * u[1] * v[1]) / determinant

    def logpdf(x: Number) -> Number:
        ray = mp.cospi(2 * mp.mpf(x) / TURN), mp.sinpi(2 * mp.mpf(x) / TURN)
        along = inner(ray, loc) / mp.sqrt(inner(ray, ray))
        lift = 1 + along * mp.ncdf(along) / mp.npdf(along)
        return -inner(loc, loc) / 2 + mp.log(lift / (TURN * inner(ray, ray) * mp.sqrt(determinant)))

    return logpdf


def arc_mass(logpdf: Callable[[Number], Number], start: float, end: float, peaks: Sequence[float]) -> Number:
    """Gauss quadrature on knots that close in geometrically on the ends of the arc, and on the peaks within it."""
    anchors = sorted({mp.mpf(start), mp.mpf(end), *(mp.mpf(peak) for peak in peaks if start < peak < end)})
    top = max(logpdf(anchor) for anchor in anchors)
    knots = set(anchors)
    for a, b in itertools.pairwise(anchors):
        for anchor, reach in (a, (b - a) / 2), (b, (a - b) / 2):
            knots.add(anchor + reach)
            while logpdf(anchor) > top - 80 and abs(logpdf(anchor + reach) - logpdf(anchor)) > 1:
                reach /= 3
                knots.add(anchor + reach)
    width = mp.mpf(end) - start
    scaled = [(knot - start) / width for knot in sorted(knots)]
    with mp.workdps(28):
        area = mp.quad(lambda s: mp.exp(logpdf(start + s * width) - top), scaled, method="gauss-legendre")
    return width * mp.exp(top) * area
