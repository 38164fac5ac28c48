"""Measure the download sizes and the response times of a large site in a browser."""

from __future__ import annotations

import os
import shutil
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from cg_plugin import load_tree


@contextmanager
def _browser_and_server(site: Path) -> Iterator[tuple[Browser, str, list[int]]]:
    """Serve the site, and yield a browser, the site's URL, and a list that collects the size of each response."""
    response_sizes: list[int] = []

    class CountingHandler(SimpleHTTPRequestHandler):
        def send_header(self, keyword: str, value: str) -> None:
            if keyword == "Content-Length":
                response_sizes.append(int(value))
            super().send_header(keyword, value)

        def log_message(self, format: str, *args: object) -> None:
            """Do not log requests."""

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(CountingHandler, directory=site)) as server,
        sync_playwright() as playwright,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM")
            or shutil.which("chromium")
            or shutil.which("chromium-headless-shell")
        )
        yield browser, f"http://127.0.0.1:{server.server_port}/", response_sizes
        server.shutdown()


def measure_search_downloads(site: Path, title: str, queries: Mapping[str, Sequence[str]]) -> None:
    """Print how much a first search downloads, for each named group of queries."""
    print(f"\nA first query on {title}, uncompressed and with nothing cached")
    with _browser_and_server(site) as (browser, home, response_sizes):
        for name, texts in queries.items():
            sizes = []
            for text in texts:
                with browser.new_page() as page:
                    page.goto(home)
                    response_sizes.clear()
                    page.fill(".ct-search input", " ".join(text.split()))
                    page.wait_for_selector(".ct-search[data-query]")
                sizes.append(sum(response_sizes) / 1000)
            if sizes:
                print(f"  {name:34}{median(sizes):8.0f} KB  (the largest of {len(sizes)}: {max(sizes):.0f})")


def measure_in_browser(site: Path, tree: Path) -> None:
    """Measure the search downloads, and the time to load, sort and filter the table of all items."""
    items = [item for item in load_tree(tree).items[::400] if item.description and item.attempts]
    texts = [item.description.text for item in items if item.description]
    paths = [ref.path for item in items for ref in item.attempts[0].code]
    frames = "".join(
        f'  File "/srv/app/{path}", line {line}, in run\n' for line, path in enumerate(paths[:20], 70)
    )
    queries = {
        "a word or an id": [*(text.split()[0][:2] for text in texts[:6]), "B014", paths[0]],
        "three words": [" ".join(text.split()[:3]) if text.isascii() else text[:6] for text in texts],
        "a pasted trace": [f"Traceback (most recent call last):\n{frames}Error: {text}" for text in texts],
    }
    measure_search_downloads(site, "10,000 items", queries)
    with _browser_and_server(site) as (browser, home, _):
        page = browser.new_page()
        started = time.perf_counter()
        page.goto(f"{home}items/")
        page.wait_for_selector("table[data-ready]")
        loaded = time.perf_counter()
        page.click("th[data-key=title] button")
        sorted_at = time.perf_counter()
        page.fill("[name=q]", "ferry")
        print(
            f"The table of all items: ready in {loaded - started:.2f} s, sorted in {sorted_at - loaded:.2f} s,",
            end=" ",
        )
        print(f"filtered in {time.perf_counter() - sorted_at:.2f} s", flush=True)
