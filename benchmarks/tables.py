"""Every table of benchmarks."""

from benchmarks.calls.tables import ELEMENTWISE, SCALAR, SCORING
from benchmarks.em.features import FEATURES
from benchmarks.em.forms import FORMS
from benchmarks.em.interfaces import INTERFACES
from benchmarks.em.limits import LIMITS
from benchmarks.em.tables import FAMILIES, ITERATION, MEMORY, SEPARATED
from benchmarks.fits.bulk import BULK
from benchmarks.fits.defaults import DEFAULTS
from benchmarks.fits.tables import WHOLE_FITS

TABLES = (
    ITERATION,
    SEPARATED,
    FAMILIES,
    FEATURES,
    FORMS,
    LIMITS,
    INTERFACES,
    MEMORY,
    WHOLE_FITS,
    DEFAULTS,
    BULK,
    ELEMENTWISE,
    SCALAR,
    SCORING,
)
