"""Real Chromium, against sites served from a sub-path on this machine."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest
from playwright.sync_api import sync_playwright

from tests.helpers import need


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def browser():
    path = need("chromium", "install it, as with 'apt-get install chromium'")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking", "--disable-component-update"]
        )


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    """The address of a folder in the tests' temporary space."""
    root = tmp_path_factory.getbasetemp()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield (
            lambda folder: (
                f"http://127.0.0.1:{server.server_port}/{quote(folder.relative_to(root).as_posix())}/"
            )
        )
        server.shutdown()


@pytest.fixture
def visit(browser, address, sample_site):
    """Opens a page. The test fails if it asks anything of the outside, or if a script fails."""
    contexts, faults = [], []

    def open_page(path, site=sample_site, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1340, "height": 900}} | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        outside = lambda url: url.startswith("http") and not url.startswith("http://127.0.0.1:")  # noqa: E731
        page.route(outside, lambda route: (faults.append(route.request.url), route.abort()))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(path if path.startswith("file:") else address(site) + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
