"""Each example runs, and prints what it is about."""

import re
import runpy

import pytest
from helpers import ROOT

EXPECTED = {
    "demo": r"log-likelihood -1130\.264",
    "textbook_figures": r"Saved textbook_figures\.png",
    "wind_sectors": r"3 components(.|\n)*SW +3\d\.\d% +3\d\.\d%",
    "value_at_risk": r"best fit +2\.\d\d%.*\nstressed +[5-8]\.\d\d%",
    "cell_populations": r"population 2 +[78]\.\d%",
    "recall_errors": r"6 +[45]\d%",
}


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.stem)
def test_example(path, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [str(path)])
    runpy.run_path(str(path), run_name="__main__")
    assert re.search(EXPECTED[path.stem], capsys.readouterr().out)
