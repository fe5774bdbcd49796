"""Three fits to real data, printed and drawn: `python examples/demo.py [picture.png]`."""

import sys

from matplotlib.figure import Figure

import bellmix as bm

eruptions = bm.datasets.old_faithful()
returns = bm.datasets.sp500_returns()
headings = bm.datasets.turtles()

geyser = bm.fit_mixture(eruptions, 2)
market = bm.fit_mixture(returns, 1, family="t")
turtles = bm.fit_mixture(headings, 2, family="von_mises", period=360)

print(f"Old Faithful: minutes of eruption, and of waiting\n{geyser}\n")
print(f"S&P 500: daily returns in percent\n{market}\n")
print(f"Turtles: headings in degrees\n{turtles}\n")

figure = Figure(figsize=(12, 3.8), layout="constrained")
left = bm.plot.clusters(geyser.model, eruptions, ax=figure.add_subplot(131))
left.set(title="Old Faithful: two Gaussians", xlabel="eruption (minutes)", ylabel="wait (minutes)")
middle = bm.plot.density(market.model, returns, ax=figure.add_subplot(132))
middle.set(title="S&P 500: Student's t", xlabel="daily return (%)")
right = bm.plot.rose(headings, turtles.model, compass=True, ax=figure.add_subplot(133, projection="polar"))
right.set(title="Turtles: two von Mises")
path = sys.argv[1] if sys.argv[1:] else "demo.png"
figure.savefig(path, dpi=100)
print(f"Saved {path}")
