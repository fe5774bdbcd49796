"""Saved models."""

import json
import os
import resource
import signal
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import bellmix as bm

# Never edit or remove one of these: every later version must open them.
FIXTURES = Path(__file__).parent / "fixtures"
SAVED = sorted(FIXTURES.glob("v*/*.json"))
MIXTURE = (FIXTURES / "v1" / "Mixture.json").read_text(encoding="utf-8")


def test_every_class_has_a_fixture():
    assert {type(bm.load(path)) for path in SAVED} == set(bm.Distribution._classes.values())


@pytest.mark.parametrize("path", SAVED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_fixture_opens_whole(path, tmp_path):
    law = bm.load(path)
    expected = json.loads(path.with_suffix(".scores").read_text())
    assert_allclose(law.logpdf(expected["x"]), expected["logpdf"], rtol=1e-12)
    law.save(tmp_path / "copy.json")
    assert json.loads((tmp_path / "copy.json").read_bytes()) == json.loads(path.read_bytes())


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=40, max_size=40),
    st.lists(st.text(), min_size=40, max_size=40, unique=True),
)
def test_numbers_and_names_come_back_exactly(tmp_path, loc, names):
    bm.Product([(names, bm.MultivariateNormal(loc, np.ones(40)))]).save(tmp_path / "m.json")
    law = bm.load(tmp_path / "m.json")
    assert (law.parts[0][1].loc.tobytes(), list(law.columns)) == (np.array(loc).tobytes(), names)


def test_a_fitted_model_scores_to_the_bit(tmp_path):
    X = np.random.default_rng(0).standard_t(4, (500, 4))
    model = bm.fit_mixture(X, 3, family="t", period={1: 360}, background=True).model
    model.save(str(tmp_path / "m.json"))
    assert_array_equal(bm.load(str(tmp_path / "m.json")).logpdf(X), model.logpdf(X))


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "m.json"
    bm.Normal(7).save(path)
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            bm.Bernoulli(np.full(500, 0.5)).save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert (bm.load(path).loc, list(tmp_path.iterdir())) == (7, [path])


def test_saving_keeps_links_and_permissions(tmp_path):
    target, link = tmp_path / "target.json", tmp_path / "link.json"
    bm.Normal().save(target)
    target.chmod(0o600)
    link.symlink_to(target)
    bm.Normal(3).save(link)
    assert (link.is_symlink(), target.stat().st_mode & 0o777, bm.load(target).loc) == (True, 0o600, 3)


def test_paths_that_are_no_model_file(tmp_path):
    for call in bm.load, bm.Normal().save:
        with pytest.raises(FileNotFoundError, match="nowhere"):
            call(tmp_path / "nowhere" / "m.json")
        with pytest.raises(IsADirectoryError):
            call(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ValueError, match="not a regular file"):
        bm.load(tmp_path / "pipe")
    with open(tmp_path / "huge.json", "wb") as file:
        file.truncate(2**33)
    with pytest.raises(ValueError, match="limit"):
        bm.load(tmp_path / "huge.json")


def test_what_editors_do_changes_nothing(tmp_path):
    edited = "\ufeff" + json.dumps(json.loads(MIXTURE), indent="\t", sort_keys=True).replace("\n", "\r\n")
    (tmp_path / "m.json").write_bytes(edited.encode())
    assert repr(bm.load(tmp_path / "m.json")) == repr(bm.load(FIXTURES / "v1" / "Mixture.json"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "cut short"),
        (MIXTURE[:-30], "cut short"),
        (MIXTURE + "{}", "not valid JSON"),
        (MIXTURE.replace(",", ";", 1), "line 2"),
        ("[" * 100_000, "nested too deeply"),
        ('{"a": 1}', "not a bellmix model"),
        (MIXTURE.replace('"version": 1', '"version": 3'), "version 3, which needs a newer bellmix"),
        (MIXTURE.replace('"VonMises"', '"Cardioid"'), "Cardioid"),
        (MIXTURE.replace('"kappa"', '"k"'), "no parameter 'k'"),
        (MIXTURE.replace('"weights": [', '"weights": [0.1, '), "weights"),
        (MIXTURE.replace('"weights"', '"prior": 1, "weights"'), "prior"),
        (MIXTURE.replace('"df": ', '"df": -', 1), "df must be positive"),
        (MIXTURE.replace('"low": 0.0', '"low": null', 1), "low must hold numbers"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_gets_a_clear_error(text, message, tmp_path):
    (tmp_path / "m.json").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=f"m.json.*{message}"):
        bm.load(tmp_path / "m.json")
