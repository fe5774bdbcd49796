"""The contenders at EM. Their check value is the mean log-likelihood of the fitted model."""

from functools import partial

from benchmarks.em import external, ours, python_peers
from benchmarks.em.timing import time_iteration
from benchmarks.harness.spec import Contender

# oneDAL, Armadillo and mclust cannot be kept from stopping once the likelihood stands still.
_before_convergence = partial(time_iteration, max_steps=15)

BELLMIX = Contender("bellmix", partial(time_iteration, ours.plain_steps), "bellmix")
BELLMIX_MEMORY = Contender("bellmix", ours.added_memory, "bellmix")

SKLEARN = Contender("scikit-learn", partial(time_iteration, python_peers.scikit_learn), "sklearn")
ONEDAL = Contender("oneDAL", partial(_before_convergence, python_peers.onedal), "daal4py")
# On crisp clusters it stands still after two steps.
ONEDAL_BRIEF = Contender("oneDAL", partial(time_iteration, python_peers.onedal, max_steps=2), "daal4py", tolerance=0)
POMEGRANATE = Contender("pomegranate", partial(time_iteration, python_peers.pomegranate), "pomegranate")
ARMADILLO = Contender("Armadillo", partial(_before_convergence, external.armadillo))
MCLUST = Contender("mclust", partial(_before_convergence, external.mclust))

# It works in float32, which is less work and less accurate.
GMMX = Contender("gmmx", partial(time_iteration, python_peers.gmmx), "gmmx", tolerance=1e-5, ranked=False)

# It divides the scatter by the sum of the latent precisions, which takes another path to the same maximum.
STUDENTTMIXTURE = Contender(
    "studenttmixture", partial(time_iteration, python_peers.studenttmixture), "studenttmixture", tolerance=3e-4
)

# It takes kappa from a piecewise approximation to the inverse of the Bessel ratio.
PYCIRCSTAT2 = Contender("pycircstat2", partial(time_iteration, python_peers.pycircstat2), "pycircstat2", tolerance=5e-4)
