"""Cell populations among debris: their shares with bootstrap intervals, and the events that fit none."""

import numpy as np
import pandas as pd

import bellmix as bm

shape = 400 * (np.eye(3) + 0.4)
populations = [bm.MultivariateT(loc, shape, df=8) for loc in ([200, 200, 500], [500, 220, 480], [230, 560, 300])]
debris = bm.Uniform(low=[0, 0, 0], high=[1000, 1000, 1000])
events = bm.Mixture([*populations, debris], [0.6, 0.3, 0.08, 0.02]).rvs(10_000, random_state=0)
cells = pd.DataFrame(events, columns=["CD4", "CD8", "CD3"])

fit = bm.fit_mixture(cells, 3, family="t", df="tied", background=True)
print(fit, end="\n\n")

shares = np.array([model.weights for model in fit.bootstrap(cells, 200)])
for k, (low, high) in enumerate(np.quantile(shares, [0.025, 0.975], axis=0).T):
    name = "debris" if k == 3 else f"population {k}"
    print(f"{name:13}{fit.model.weights[k]:6.1%}  (95% interval {low:.1%} to {high:.1%})")
print(f"{np.sum(fit.model.outlier_pvalue(cells) < 1e-4)} events lie outside every population at p < 0.0001")
