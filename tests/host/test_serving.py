"""The parts of `serve` that depend on timing."""

import os
import time
from types import SimpleNamespace

import pytest

from cg_plugin.host import watch
from cg_plugin.host.preview import ConfigSource, Preview
from tests.helpers import write


@pytest.fixture
def watching(tmp_path, monkeypatch):
    monkeypatch.setattr(watch, "_MIN_PAUSE_SECONDS", 0.005)
    monkeypatch.setattr(watch, "_SERVER_START_SECONDS", 0.05)
    started = []

    def start(since):
        started.append(watch.Watcher({tmp_path}, since))
        return started[-1]

    yield start
    for watcher in started:
        watcher.stop()


def has_told(watcher, within):
    deadline = time.monotonic() + within
    while not watcher.signal_file.read_text() and time.monotonic() < deadline:
        time.sleep(0.01)
    return bool(watcher.signal_file.read_text())


def test_a_symbolic_link_starts_a_rebuild_only_when_its_file_changes(tmp_path, watching):
    (write(tmp_path, {"real.md": "# One"}) / "B1.md").symlink_to("real.md")
    watcher = watching(time.time_ns())
    assert not has_told(watcher, 0.1)
    write(tmp_path, {"real.md": "# Another"})
    assert has_told(watcher, 30)


@pytest.mark.parametrize(("saved", "is_news"), [(-60, False), (-5, True), (60, False)])
def test_a_save_during_the_first_build_is_not_lost(tmp_path, watching, saved, is_news):
    os.utime(write(tmp_path, {"B1.md": "# One"}) / "B1.md", (0, time.time() + saved))
    assert has_told(watching(time.time_ns() - 10**10), 30 if is_news else 0.1) == is_news


@pytest.mark.parametrize("path", ["/digests/all.md", "/page/"])
def test_a_request_that_a_rebuild_overtakes_is_answered_by_that_rebuild(path):
    preview, site, requests, apps = Preview(), [], [], []
    config = SimpleNamespace(plugins=SimpleNamespace(on_post_page=lambda html, **_: html))

    def build(text):
        preview.start_build()
        site.clear()
        preview.defer_folder("digests/", lambda: site.append(text.encode()))
        page = SimpleNamespace(file=SimpleNamespace(dest_uri="page/index.html"))
        preview.defer_page(page, config, lambda: text)
        preview.resume_watching()

    def serve(environ, start_response):
        requests.append(environ)
        if len(requests) == 2:
            build("New")
        start_response("200 OK" if site else "404 Not Found", [])
        return list(site)

    server = SimpleNamespace(watch=str, get_app=lambda: serve, set_app=apps.append, mount_path="/")
    server.builder, server.root = build, ""
    preview.attach(server, ConfigSource(list))
    preview.close()
    preview.watcher = None
    build("Old")
    assert apps[0]({"PATH_INFO": path}, lambda *_: None) == [b"New"]
