"""What a reader's browser has to do with a large site."""

from __future__ import annotations

import os
import shutil
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import sync_playwright

_QUERIES = (
    "ticket",
    "ferry storm refund",
    "船",
    "船票",
    "航班延误",
    "B014",
    "src/ticket/baoba.py",
    "nowhere",
)


def in_a_browser(site: Path) -> None:
    sent: list[int] = []

    class Counting(SimpleHTTPRequestHandler):
        def send_header(self, keyword: str, value: str) -> None:
            sent.extend([int(value)] if keyword == "Content-Length" else [])
            super().send_header(keyword, value)

        def log_message(self, format: str, *args: object) -> None:
            """Quiet."""

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(Counting, directory=site)) as server,
        sync_playwright() as playwright,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        home = f"http://127.0.0.1:{server.server_port}/"
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium")
        )
        print("\nA first query, uncompressed and with nothing cached (target: under 500 KB)")
        for query in _QUERIES:
            page = browser.new_page()
            page.goto(home, wait_until="networkidle")
            sent.clear()
            page.fill(".ct-search input", query)
            page.wait_for_selector(".ct-search[data-query]")
            print(f"  {sum(sent) / 1000:5.0f} KB  {query}")
        started = time.perf_counter()
        page.goto(f"{home}items/")
        page.wait_for_selector("table[data-ready]")
        loaded = time.perf_counter()
        page.click("th[data-key=title] button")
        done = time.perf_counter()
        page.fill("[name=q]", "ferry")
        print(
            f"The table of all items: ready in {loaded - started:.2f} s, sorted in {done - loaded:.2f} s,",
            end=" ",
        )
        print(f"filtered in {time.perf_counter() - done:.2f} s", flush=True)
        server.shutdown()
