"""The app in this process, with its queue worked by hand."""

from microdash.web.access import Access
from microdash.web.app import create_app
from microdash.workspace.queue import TRACKS
from microdash.workspace.worker import Worker
from tests.support.live import Client, run_id
from tests.support.synthetic import write


class Dashboard(Client):
    def __init__(self, workspace, access=None):
        access = access or Access()
        self.workspace, self.app = workspace, create_app(workspace, access).server
        super().__init__(access.prefix, self.app.test_client())
        self.http.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {access.token}"

    def work(self):
        while any(Worker(self.workspace, track).take_next() for track in TRACKS):
            pass

    def add(self, data, folder):
        address = self.start_import(*write(data, folder))
        self.work()
        return run_id(address)

    def finished(self, page, **settings):
        address = self.run(page, **settings)
        self.work()
        assert self.workspace.runs.status(run_id(address)).state == "done", self.text(address)
        return address
