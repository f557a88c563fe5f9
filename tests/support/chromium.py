"""Drive the dashboard in a real browser."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

SETTLED = """() => !document.body.classList.contains('busy') && document.querySelector('#body .blocks')
    && !document.querySelector('#body progress')
    && [...document.querySelectorAll('.dash-graph')].every((graph) => graph.querySelector('.main-svg .infolayer'))
    && [...document.querySelectorAll('.grid')].every((grid) => grid.querySelector('.ag-header-cell'))"""


@contextmanager
def chromium():
    """The one named by CHROMIUM, else the one on the PATH, else Playwright's own."""
    flags = ["--disable-background-networking", "--disable-component-update", "--enable-unsafe-swiftshader"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which(os.environ.get("CHROMIUM", "chromium")), args=flags
        )
        yield browser
        browser.close()


class Person:
    """One browser context. `complaints` collects console errors, dialogs and requests to other hosts."""

    def __init__(self, browser, url, width=1440):
        self.url, self.complaints = url, []
        self.context = browser.new_context(
            ignore_https_errors=True,
            viewport={"width": width, "height": 900},
            permissions=["clipboard-read", "clipboard-write"],
        )
        self.page = page = self.context.new_page()
        page.set_default_timeout(90_000)
        page.on("console", lambda message: message.type == "error" and self.complaints.append(message.text))
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("dialog", lambda dialog: (self.complaints.append(dialog.message), dialog.dismiss()))
        self.context.on(
            "request",
            lambda request: (
                request.url.startswith((url, "data:", "blob:", "file:")) or self.complaints.append(request.url)
            ),
        )

    def settle(self):
        self.page.wait_for_function(SETTLED)
        return self

    def open(self, address=""):
        self.page.goto(address if "://" in address else self.url + address)
        return self.settle()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()
        return self.settle()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()
        return self.settle()

    def choose(self, label, option):
        self.page.get_by_role("textbox", name=label, exact=True).click(force=True)
        with self._changing_the_address():
            self.page.get_by_role("option", name=option).first.click()
        self.page.keyboard.press("Escape")
        return self.settle()

    def type(self, label, text):
        with self._changing_the_address():
            self.page.get_by_label(label, exact=True).fill(text)
        return self

    @contextmanager
    def _changing_the_address(self):
        """Dash passes a control's value on a moment later, and a script is quicker than any person."""
        before = self.page.evaluate("location.href")
        yield
        self.page.wait_for_function("(before) => location.href !== before", arg=before)

    def drop(self, role, path):
        with self.page.expect_file_chooser() as chooser:
            self.page.locator(f"[data-upload={role}]").click()
        with self._changing_the_address():
            chooser.value.set_files(path)
        self.page.locator(f"[data-upload={role}].filled").wait_for()
        return self.settle()

    def drop_folder(self, path):
        box = self.page.locator("[data-upload=matrix]").bounding_box()
        dragged = {
            "x": box["x"] + 20,
            "y": box["y"] + 40,
            "data": {"items": [], "files": [str(path)], "dragOperationsMask": 1},
        }
        browser = self.context.new_cdp_session(self.page)
        for step in ("dragEnter", "dragOver", "drop"):
            browser.send("Input.dispatchDragEvent", {"type": step, **dragged})
        self.page.locator("[data-upload=matrix].filled").wait_for()
        return self.settle()

    def upload(self, matrix, sheet=None, genes=None):
        for role, path in (("matrix", matrix), ("sheet_file", sheet), ("gene_file", genes)):
            if path:
                self.drop(role, path)
        return self.press("Import")

    def download(self, role, name):
        with self.page.expect_download() as download:
            self.page.get_by_role(role, name=name).first.click()
        return download.value.path().read_bytes()

    @property
    def answer(self):
        return self.page.locator(".lead").inner_text()

    @property
    def body(self):
        return self.page.locator("#body").inner_text()
