"""Where warnings point, and the package under lazy imports."""

import numpy as np
import pytest
from helpers import rng, run_python

import bellmix as bm
from bellmix.sklearn import GaussianMixture


@pytest.mark.parametrize(
    "fit",
    [lambda X: bm.fit_mixture(X, 1), bm.MultivariateNormal.fit, GaussianMixture().fit, GaussianMixture().fit_predict],
)
def test_a_warning_points_at_the_caller(fit):
    with pytest.warns(bm.DegenerateFitWarning) as caught:
        fit(np.c_[rng(0).normal(size=50), np.ones(50)])
    assert {warning.filename for warning in caught} == {__file__}


@pytest.mark.parametrize("mode", ["normal", "all"])
def test_missing_extras_are_named_and_break_nothing_else(mode):
    code = """
        import importlib, pydoc, sys
        sys.modules.update(dict.fromkeys(["scipy", "sklearn", "pandas", "matplotlib", "dask", "tqdm"]))
        import bellmix as bm
        print(type(bm.fit_mixture([1, 2, 4], 1).model.components[0]).__name__)
        from bellmix import *
        pydoc.render_doc(bm)
        for use in lambda: bm.sklearn, lambda: bm.plot, lambda: importlib.import_module("bellmix._dask"):
            try:
                use()
            except ImportError as error:
                print(str(error).split("'")[1])
    """
    assert run_python(code, PYTHON_LAZY_IMPORTS=mode).split() == ["Normal", "sklearn", "plot", "dask"]
