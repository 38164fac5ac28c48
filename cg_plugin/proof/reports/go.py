"""Read the events that `go test -json` prints."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from textwrap import dedent

from cg_plugin.proof.reports.case import Case, Result

_RESULTS: dict[str, Result] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
# Older versions of Go print the compiler's errors, and some also this line, as plain text between the events.
_BUILD_FAILED = re.compile(r"FAIL\s+(\S+) \[(?:build|setup) failed\]")
# The lines that Go prints around a test's own output, and the stack of a panic.
_FRAMING = re.compile(r"(?m)^ *(?:=== [A-Z]+ |--- [A-Z]+: |# |FAIL\t).*\n?|^goroutine \d+ \[[\s\S]*")
_PANIC = re.compile(r"(?m)^panic: ")
_LOCATED_LINE = re.compile(r"(?m)^ *\S+\.go:\d+:")


def _event(line: str) -> dict[str, str] | None:
    """Return the text fields of the event on this line, or None if the line is not an event."""
    if line.startswith("{") and '"Action"' in line:
        with suppress(ValueError, RecursionError):
            event = {key: value for key, value in json.loads(line).items() if isinstance(value, str)}
            return event if "Action" in event and ("Package" in event or "ImportPath" in event) else None
    return None


def readable_output(output: str) -> str:
    """Replace each of Go's events in a run's output with the text that it carries. Other lines are kept."""
    lines = re.split(r"(?<=\n)", output)
    return "".join(event.get("Output", "") if (event := _event(line)) else line for line in lines)


def message_in(output: str) -> str:
    """Return what a test logged, or what the compiler said, without the lines that Go adds."""
    text = _FRAMING.sub("", output)
    # The code under test may have printed lines of its own before the failure.
    start = _PANIC.search(text) or _LOCATED_LINE.search(text)
    return dedent(text[start.start() if start else 0 :]).strip()


def read_events(output: str) -> Iterator[Case]:
    """Yield a case for each test, and one for each package that failed before any of its tests started."""
    # Both are keyed by package and test. The test is "" for the package itself, and the key of plain text is empty.
    printed: dict[tuple[str, str], list[str]] = defaultdict(list)
    results: dict[tuple[str, str], Result] = {}
    for line in output.split("\n"):
        if event := _event(line):
            key = (event.get("Package") or event.get("ImportPath", ""), event.get("Test", ""))
            printed[key].append(event.get("Output", ""))
            if "FailedBuild" in event:
                printed[key] = printed[event["FailedBuild"], ""]
            if event["Action"] == "run":
                # A test that crashes the process or times out has no further event.
                results.setdefault(key, "failed")
            elif event["Action"] in _RESULTS:
                # Moving the key to the end lists a subtest, which has the message, before its parent.
                results.pop(key, None)
                results[key] = _RESULTS[event["Action"]]
        elif failed := _BUILD_FAILED.match(line):
            results[failed[1], ""] = "failed"
        else:
            printed["", ""].append(f"{line}\n")
    started = {package for package, test in results if test}
    for (package, test), result in results.items():
        if test or (result == "failed" and package not in started):
            details = "".join(printed[package, test] if test else printed["", ""] + printed[package, ""])
            message = message_in(details) if result == "failed" else ""
            yield Case(result, package, test, message=message, details=details)
