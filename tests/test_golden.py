"""The recorded fits, within what another instruction set's rounding can move a converged run."""

import json

import golden
import pytest
from pytest import approx

import bellmix as bm

CASES = golden.cases()
RECORDED = json.loads(golden.RECORD.read_text())


def test_every_family_and_form_is_recorded():
    options = [case[2] for case in CASES.values()]
    assert {own.get("family") for own in options} >= bm._core.FAMILIES.keys()
    assert {own.get("covariance_type") for own in options} >= bm._core.FORMS.keys()


@pytest.mark.parametrize("name", CASES)
def test_a_fit_is_as_recorded(name):
    found, expected = golden.summary(*CASES[name]), RECORDED[name]
    assert found["log_likelihood"] == approx(expected["log_likelihood"], abs=2e-8 * len(CASES[name][0]))
    assert (found["n_parameters"], found["weights"]) == (
        expected["n_parameters"],
        approx(expected["weights"], abs=1e-3),
    )
