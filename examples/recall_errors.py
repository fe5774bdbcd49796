"""Errors in recalling an orientation: a von Mises component held at zero for memory, and a uniform one for guesses."""

import numpy as np

import bellmix as bm

print("items  guessing (95% interval)  precision")
for items, guessing, kappa in (1, 0.03, 18), (3, 0.2, 9), (6, 0.5, 6):
    # Orientations repeat every 180 degrees.
    observer = bm.Mixture([bm.VonMises(kappa, period=180), bm.Uniform(low=-90, high=90)], [1 - guessing, guessing])
    errors = observer.rvs(600, random_state=items)

    fit = bm.fit_mixture(errors, 1, family="von_mises", period=180, background=True, fixed={0: {"loc": 0}})
    low, high = np.quantile([model.weights[1] for model in fit.bootstrap(errors)], [0.025, 0.975])
    memory = fit.model.components[0]
    print(f"{items:5}{fit.model.weights[1]:10.0%} ({low:3.0%} to {high:3.0%}){memory.std():10.1f} degrees")
