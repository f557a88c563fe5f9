import pytest
from hypothesis import settings

import microdash as md
from microdash.workspace import Workspace
from tests.support.dashboard import Dashboard

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def leukemia():
    return md.example("leukemia")


@pytest.fixture(scope="session")
def leukemia_comparison(leukemia):
    return md.compare(leukemia, genes=40, splits=600)


@pytest.fixture
def workspace(tmp_path):
    with Workspace.serving(tmp_path / "workspace") as opened:
        yield opened


@pytest.fixture
def dashboard(workspace):
    return Dashboard(workspace)
