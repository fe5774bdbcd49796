"""Wind regimes from hourly speed and direction, with gaps and directions rounded to 10 degrees."""

import numpy as np
import pandas as pd

import bellmix as bm

rng = np.random.default_rng(0)
regime = rng.choice(3, 20_000, p=[0.55, 0.25, 0.2])
wind = pd.DataFrame(
    {
        "speed": rng.normal(np.array([6.0, 4.0, 2.0])[regime], np.array([1.8, 1.2, 0.6])[regime]),
        "direction": np.degrees(rng.vonmises(np.radians([230, 10, 120])[regime], np.array([5, 6, 1])[regime])).round(-1)
        % 360,
    }
).mask(rng.random((20_000, 2)) < 0.03)

fit = bm.select_mixture(wind, range(1, 6), period={"direction": 360}).best
print(fit, end="\n\n")

direction = fit.model.marginal("direction")
observed, edges = bm.circular_histogram(wind["direction"], 8, period=360, centered=True, resolution=10)
modelled = direction.arc_probability(edges[:-1], edges[1:])
print("sector  observed  modelled  mean speed  95% speed")
for i, name in enumerate(["N", "NE", "E", "SE", "S", "SW", "W", "NW"]):
    speed = fit.model.conditional({"direction": 45 * i})
    print(f"{name:6}{observed[i] / observed.sum():10.1%}{modelled[i]:10.1%}{speed.mean():12.1f}{speed.ppf(0.95):11.1f}")
