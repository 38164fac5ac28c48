"""What makes a rebuild under `serve` quick: unchanged files are not parsed again, and pages wait to be asked for.

No drawn page is kept, so none can be stale.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from types import CodeType
from typing import Any

from jinja2 import BytecodeCache
from jinja2.bccache import Bucket

from cg_plugin.read.item import Memo

_LATER = b"context-tree draws this page on request:"
Application = Callable[[dict[str, Any], Any], Iterable[bytes]]


class Compiled(BytecodeCache):
    """Compiled templates, by their source."""

    def __init__(self) -> None:
        self._code: dict[tuple[object, ...], CodeType | None] = {}

    @staticmethod
    def _key(bucket: Bucket) -> tuple[object, ...]:
        locale = getattr(bucket.environment, "locale", None)
        return bucket.key, bucket.checksum, locale and locale.language

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get(self._key(bucket))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[self._key(bucket)] = bucket.code


class Preview:
    def __init__(self) -> None:
        self.memo, self.compiled = Memo(), Compiled()
        # True once the server is there to draw pages. The first build draws them all.
        self.on_request = False
        self._drawers: dict[str, Callable[[], str]] = {}
        self._lock = threading.Lock()

    def defer(self, name: str, draw: Callable[[], str]) -> str:
        """What to write in the page's place."""
        self._drawers[name] = draw
        return f"{_LATER.decode()}{name}\n</body>"

    def wrap(self, application: Application) -> Application:
        self.on_request = True

        def respond(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
            started: list[Any] = []
            response = application(environ, lambda *given: started.extend(given))
            status, headers = started[:2]
            if dict(headers).get("Content-Type") == "text/html":
                body = b"".join(response)
                getattr(response, "close", bytes)()
                response = [body := self._finish(body)]
                headers = [
                    (name, str(len(body)) if name == "Content-Length" else value) for name, value in headers
                ]
            start_response(status, headers)
            return response

        return respond

    def _finish(self, body: bytes) -> bytes:
        if not body.startswith(_LATER):
            return body
        name, _, reload_script = body.removeprefix(_LATER).removesuffix(b"</body>").partition(b"\n")
        with self._lock:
            head, end, tail = (
                self._drawers[name.decode()]().encode(errors="xmlcharrefreplace").rpartition(b"</body>")
            )
        return head + reload_script + end + tail
