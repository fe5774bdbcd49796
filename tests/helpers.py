"""Inputs and helpers that the tests share."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bellmix as bm
from benchmarks.fits.problems import REAL_DATA

ROOT = Path(__file__).resolve().parent.parent
FORMS = ["full", "diag", "spherical", "tied", "tied_diag", "tied_spherical"]
LINKED_FORMS = [name for name, form in bm._core.FORMS.items() if name == form["code"]]
rng = np.random.default_rng


def clusters(n, d, k, seed=0, gap=6.0, df=None):
    """Rows, their labels and the centres, which lie about `gap` deviations apart."""
    r = rng(seed)
    centres = gap * np.arange(k)[:, None] * r.choice([-1, 1], d) / np.sqrt(d) + r.normal(size=(k, d)) / np.sqrt(d)
    labels = r.integers(k, size=n)
    noise = r.normal(size=(n, d))
    if df:
        noise /= np.sqrt(r.chisquare(df, (n, 1)) / df)
    return centres[labels] + noise, labels, centres


def purity(found, labels):
    """The share of rows in the majority class of their cluster."""
    return pd.crosstab(np.asarray(found), labels).max(axis=1).sum() / len(labels)


def real_data(name):
    """A table from the optional folder of data that cannot be shipped."""
    path = REAL_DATA / f"{name}.csv"
    if not path.exists():
        pytest.skip(f"{path.name} is not available")
    return pd.read_csv(path)


def run_python(code, **env):
    """What `code` prints in a fresh interpreter."""
    command = [sys.executable, "-c", textwrap.dedent(code)]
    done = subprocess.run(command, env=os.environ | env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
