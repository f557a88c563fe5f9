"""The manual's examples run, its links lead somewhere, and it names every setting and method."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from microdash.cli import main
from microdash.core.classifiers import CLASSIFIERS
from microdash.core.estimators import ESTIMATORS
from microdash.core.selection import CRITERIA
from microdash.dataset import Setup
from microdash.io import ReadOptions
from microdash.recipe import Recipe
from microdash.studies.framework.study import STUDIES

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
PAGES |= {path.name: path for path in (ROOT / "tests" / "fixtures").glob("manual-*.md")}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text("utf-8"), re.DOTALL | re.MULTILINE)


# Blocks marked py or sh need files, a cluster or a server that the reader supplies.
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "(?:python|console)")])
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    subprocess.run([sys.executable, "-c", "\n".join(blocks(page, "python"))], check=True)
    for line in "".join(blocks(page, "console")).splitlines():
        assert main(shlex.split(line)[1:]) == 0


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", PAGES[page].read_text("utf-8"))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("methods.md", [*CLASSIFIERS, *CRITERIA, *ESTIMATORS]),
        ("formats.md", list(ReadOptions.model_fields)),
        (
            "reference.md",
            [
                name
                for settings in (Setup, Recipe, *(s.spec_type for s in STUDIES.values()))
                for name in settings.model_fields
            ],
        ),
    ],
)
def test_everything_is_named(page, names):
    text = PAGES[page].read_text("utf-8")
    assert [name for name in names if f"`{name}`" not in text] == []
