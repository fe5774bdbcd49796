"""Our own versions of the figures in sections 2.3.7 to 2.3.9 of Bishop's Pattern Recognition and Machine Learning.

`python examples/textbook_figures.py [picture.png]`
"""

import sys

import numpy as np
from matplotlib.figure import Figure

import bellmix as bm

figure = Figure(figsize=(14, 7), layout="constrained")

clean = bm.Normal().rvs(30, random_state=1)
x = np.linspace(-5, 11, 400)
for place, values, title in (1, clean, "30 Gaussian values"), (2, np.r_[clean, 8.6, 9.1, 9.8], "With three outliers"):
    ax = figure.add_subplot(2, 4, place, title=title, ylim=(0, 0.6))
    ax.hist(values, np.arange(-5, 12), density=True, color="0.85")
    ax.plot(x, bm.StudentT.fit(values).pdf(x), label="Student's t", linewidth=2.5)
    ax.plot(x, bm.Normal.fit(values).pdf(x), label="Gaussian", linestyle="--")
    ax.legend(frameon=False)

angles = np.linspace(0, 2 * np.pi, 400)
cartesian = figure.add_subplot(2, 4, 3, title="Von Mises densities", xlabel="angle")
polar = figure.add_subplot(2, 4, 4, projection="polar")
polar.set(title="The same, in polar form", yticks=[0.4, 0.8], rlabel_position=290)
for kappa, eighths in (5, 1), (1, 3):
    for ax in cartesian, polar:
        ax.plot(
            angles, bm.VonMises(kappa, eighths * np.pi / 4).pdf(angles), label=f"kappa {kappa}, loc {45 * eighths}°"
        )
cartesian.legend(frameon=False)

kappas = np.linspace(0, 10, 200)
figure.add_subplot(2, 4, 5, title="$I_0$", xlabel="kappa").plot(kappas, np.exp(bm.special.log_bessel_i(0, kappas)))
figure.add_subplot(2, 4, 6, title="$I_1 / I_0$", xlabel="kappa", ylim=(0, 1)).plot(
    kappas, bm.special.bessel_ratio(kappas)
)

eruptions = bm.datasets.old_faithful()
for count, title in (1, "Old Faithful: one Gaussian"), (2, "Two Gaussians"):
    ax = figure.add_subplot(2, 4, 6 + count, title=title, xlabel="eruption (minutes)", ylabel="wait (minutes)")
    bm.plot.density(bm.fit_mixture(eruptions, count).model, eruptions, ax=ax)

path = sys.argv[1] if sys.argv[1:] else "textbook_figures.png"
figure.savefig(path, dpi=90)
print(f"Saved {path}")
