"""Three fits to real data: Gaussian, t and von Mises."""

import bellmix as bm

eruptions = bm.datasets.old_faithful()
returns = bm.datasets.sp500_returns()
headings = bm.datasets.turtles()

geyser = bm.fit_mixture(eruptions, 2)
market = bm.fit_mixture(returns, 1, family="t")
turtles = bm.fit_mixture(headings, 2, family="von_mises", period=360)

print(f"Old Faithful: minutes of eruption, and of waiting\n{geyser}\n")
print(f"S&P 500: daily returns in percent\n{market}\n")
print(f"Turtles: headings in degrees\n{turtles}")
