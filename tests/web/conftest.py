import pytest
from playwright.sync_api import expect

from tests.support.chromium import Person, chromium
from tests.support.live import Server

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("served")) as running:
        yield running


@pytest.fixture
def person(browser, server):
    people = []

    def arrive(url=None, **screen):
        people.append(Person(browser, url or server.url, **screen))
        if url is None:  # on a system that asks even the owner for the token
            people[-1].context.request.get(server.link)
        return people[-1]

    yield arrive
    for someone in people:
        someone.context.close()
    assert [complaint for someone in people for complaint in someone.complaints] == []
