"""Real Chromium, against sites served from a sub-path on this machine."""

import os
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.helpers import DESKTOP
from tests.helpers import SAMPLE, build, cli, commit, contents, need, write

OUTSIDE = re.compile(r"https?://(?!127\.0\.0\.1:)")


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def browser():
    # The shell opens a page in half the time.
    shell = None if "CHROMIUM" in os.environ else shutil.which("chromium-headless-shell")
    path = shell or need("chromium", "install it, as with 'apt-get install chromium'")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
        # No request leaves the machine.
        closed = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=path, args=[*quiet, closed])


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


@pytest.fixture(scope="session")
def sample_site_with_history(tmp_path_factory):
    root = tmp_path_factory.mktemp("history")
    tree = write(root / "content", contents(SAMPLE))
    commit(root)
    cli("new", "attempt", "B010", "--refutes", "A2", "--because", "See [this](nowhere.md).", "--tree", tree)
    commit(root, "2026-03-01")
    return build(tree, root / "site", "--repo-url", "https://github.com/example/skerry")


@pytest.fixture(scope="session")
def shared_page(browser):
    """A tab that tests reuse, because a new one nearly doubles the time to open a page."""
    return browser.new_page(**DESKTOP)


@pytest.fixture
def visit(browser, shared_page, address, sample_site):
    """Return a function that opens a page. An external request or a script error fails the test.

    The function navigates the shared tab, whose storage is cleared after each test. It opens a new browser
    context instead for a `file:` URL, for context options, and for `isolated=True`. Pass `isolated=True` to keep
    two pages open, to start with an empty cache, or to change the tab's routes, listeners, media or connection.
    """
    pages, errors = [], []

    def on_request(request):
        if OUTSIDE.match(request.url):
            errors.append(request.url)

    def on_error(error):
        errors.append(str(error))

    def open_page(path, site=sample_site, isolated=False, **options):
        is_file = path.startswith("file:")
        page = browser.new_page(**DESKTOP | options) if isolated or is_file or options else shared_page
        if page not in pages:
            pages.append(page)
            page.set_default_timeout(20_000)
            page.on("request", on_request)
            page.on("pageerror", on_error)
        page.goto(path if is_file else address(site) + path)
        return page

    yield open_page
    for page in pages:
        if page is shared_page:
            page.evaluate("localStorage.clear(); sessionStorage.clear()")
            page.goto("about:blank")
            page.remove_listener("request", on_request)
            page.remove_listener("pageerror", on_error)
        else:
            page.close()
    assert errors == []
