"""What a distribution makes on first use."""

import tracemalloc

import numpy as np
from helpers import run_python
from numpy.testing import assert_array_equal

import bellmix as bm
from bellmix._table import component_table


def test_a_reader_that_overtakes_another_gets_the_same_matrix(monkeypatch):
    law, diag, seen = bm.MultivariateNormal([0, 0], [1, 4]), np.diag, []

    def overtaken(values):
        monkeypatch.undo()
        seen.append(law.cov)
        return diag(values)

    monkeypatch.setattr(np, "diag", overtaken)
    assert law.cov is seen[0] and not law.cov.flags.writeable
    assert_array_equal(seen[0], [[1, 0], [0, 4]])


def test_a_diagonal_law_builds_no_square_array():
    law = bm.MultivariateT(np.zeros(3000), np.full(3000, 4.0), 5)
    tracemalloc.start()
    loc, shown, table = law.loc, repr(law), component_table(bm.Mixture([law], [1]), {})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000
    assert loc.shape == (3000,) and "shape=[4, 4," in shown and "scale[0]" in table


def test_every_class_is_found_under_lazy_imports():
    code = """
        import bellmix as bm
        print(type(bm.fit_mixture([1.0, 2, 3], 1, family="von_mises").model.components[0]).__name__)
    """
    assert run_python(code, PYTHON_LAZY_IMPORTS="all") == "VonMises"
