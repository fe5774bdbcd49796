"""Pickles that version 0.1.0 wrote, beside what it computed from them. They are never rewritten."""

import pickle

import pandas as pd
import pytest
from helpers import ROOT
from pytest import approx

import bellmix as bm

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
FRAME = pd.DataFrame(bm.datasets.old_faithful(), columns=["eruption", "wait"])


def loaded(name):
    """As it was written, and after a trip through today's format."""
    things = pickle.loads((ROOT / f"tests/fixtures/pickles/{name}.pickle").read_bytes())
    return things, pickle.loads(pickle.dumps(things))


def test_distributions():
    for laws in loaded("distributions"):
        assert len(laws) == 12
        for law, x, expected in laws:
            assert law.logpdf(x) == approx(expected, rel=1e-12)


def test_fits():
    for fits in loaded("fits"):
        assert [fit.stop_reason for fit, _ in fits] == ["converged"] * 4 + ["max_iter"]
        for fit, printed in fits:
            assert str(fit) == printed
            assert fit.model.logpdf(FRAME).sum() == approx(fit.log_likelihood, rel=1e-12)
            assert fit.bootstrap(FRAME, 1)[0].weights == approx(fit.model.weights, abs=0.1)


def test_a_selection():
    for selection, printed in loaded("selection"):
        assert str(selection) == printed and selection.best in selection.fits


def test_estimators():
    for estimators in loaded("estimators"):
        for estimator, scores, bic in estimators:
            assert [*estimator.score_samples(FRAME[:4]), estimator.bic(FRAME)] == approx([*scores, bic], rel=1e-12)
            assert estimator.partial_fit(FRAME).bic(FRAME) == approx(bic, abs=0.1)
