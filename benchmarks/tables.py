"""Every table of benchmarks."""

from benchmarks.calls.tables import ELEMENTWISE, SCALAR, SCORING
from benchmarks.em.features import FEATURES
from benchmarks.em.forms import FORMS
from benchmarks.em.interfaces import INTERFACES
from benchmarks.em.limits import LIMITS
from benchmarks.em.tables import FAMILIES, ITERATION, MEMORY
from benchmarks.fits.tables import DEFAULTS, WHOLE_FITS

TABLES = (
    ITERATION,
    FAMILIES,
    FEATURES,
    FORMS,
    LIMITS,
    INTERFACES,
    MEMORY,
    WHOLE_FITS,
    DEFAULTS,
    ELEMENTWISE,
    SCALAR,
    SCORING,
)
