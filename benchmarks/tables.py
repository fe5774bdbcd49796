"""Every table of benchmarks."""

from benchmarks.calls.tables import ELEMENTWISE, SCALAR, SCORING
from benchmarks.em.tables import ITERATION, MEMORY
from benchmarks.fits.tables import DEFAULTS, WHOLE_FITS

TABLES = (ITERATION, MEMORY, WHOLE_FITS, DEFAULTS, ELEMENTWISE, SCALAR, SCORING)
