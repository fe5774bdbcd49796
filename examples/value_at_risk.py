"""A portfolio's value at risk and expected shortfall, as usual and on a day when the index falls by 5%."""

import numpy as np
import pandas as pd

import bellmix as bm

# Real index returns in percent, and three simulated assets that follow them.
index = bm.datasets.sp500_returns()
noise = bm.MultivariateT([0, 0, 0], [0.5, 0.3, 0.1], df=5).rvs(len(index), random_state=0)
returns = pd.DataFrame(np.outer(index, [1.3, 0.8, -0.1]) + noise, columns=["growth", "value", "bonds"]).assign(
    index=index
)
holdings = {"growth": 0.4, "value": 0.35, "bonds": 0.25}

model = bm.select_mixture(returns, range(1, 4), family=["gaussian", "t"]).best.model
laws = {
    "Gaussian": bm.MultivariateNormal.fit(returns).project(holdings),
    "best fit": model.project(holdings),
    "stressed": model.conditional({"index": -5}).project(holdings),
}
print("          99% VaR  shortfall")
for name, law in laws.items():
    print(f"{name:9}{-law.ppf(0.01):7.2f}%{-law.tail_mean(0.01):10.2f}%")
print(f"observed {-np.quantile(returns[list(holdings)] @ pd.Series(holdings), 0.01):7.2f}%")
