"""The code blocks of the manual run, and its links lead somewhere."""

import re

import matplotlib
import pytest
from helpers import ROOT

import bellmix as bm

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_python_on_a_page_runs(page, capsys):
    matplotlib.use("Agg")
    exec("\n".join(blocks(page, "python")), {})
    printed = capsys.readouterr().out
    assert printed and "nan" not in printed


def test_the_json_sample_loads(tmp_path):
    (tmp_path / "m.json").write_text(blocks(ROOT / "docs/file-format.md", "json")[0])
    assert bm.load(tmp_path / "m.json").marginal("direction").loc == 230


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
