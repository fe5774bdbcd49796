"""A share of the sweeps against mpmath. `python -m benchmarks.accuracy` runs them whole."""

import pytest

from benchmarks.accuracy.sweeps import SWEEPS, bound


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # from SciPy's side of each comparison
@pytest.mark.parametrize("sweep", SWEEPS, ids=lambda sweep: sweep.__name__)
def test_errors_are_within_their_bounds(sweep):
    points = list(sweep(3))
    assert len(points) > 10
    assert [point for point in points if not point.error(point.ours) <= bound(point.function)] == []
