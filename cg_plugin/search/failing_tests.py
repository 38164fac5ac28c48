"""Find the failing tests that a runner's output names, and build the keywords of the tests that records cite.

Both sides describe a test by a *key*: its name, its classes, its file and its folders, from the innermost to the
outermost. `tests/test_fare.py::TestLegacy::test_total` has the key `test total/testlegacy/test fare/tests`. Where a
path begins depends on the folder in which the tests were run, so two keys match if one is a prefix of the other.

The browser receives the public patterns with the index, so each must mean the same in JavaScript.
"""

from __future__ import annotations

import os
import re
from itertools import islice
from typing import NamedTuple

from cg_plugin.codebase.file_roles import JAVASCRIPT
from cg_plugin.model import Item
from cg_plugin.parse.citations import cited_tests
from cg_plugin.parse.cited_values import CitedTest
from cg_plugin.search import analysis

# A keyword is this prefix, a key, "/" and the id of the attempt that cites the test.
TEST_PREFIX = f"{analysis.KEYWORD_PREFIX}test="
# This follows the name of a file or class in a key that stands for all of its tests.
ALL_TESTS = " *"
# Each pattern is used for at most this many failures, which limits the browser's downloads.
MAX_FAILURES = 50

_START = r"(?<![^ \n])"
_PYTEST_ID = r"(?P<file>[^ \n]{1,300}\.py)::(?P<name>[^ \n\[]+(?:\[.{0,300}?\](?= |$))?)"
_UNITTEST_ID = r"(?P<name>[^ \n]{1,200}) \((?P<scope>[^ \n()]+?)(?:\.\1)?\)"
_JAVA_CLASS = r"(?P<scope>(?:[a-z][a-z0-9_]*\.)*[A-Z][A-Za-z0-9_$]*)"
_SCRIPT = r"(?P<file>[^ \n():]{1,300}\.[cm]?[jt]sx?)"
# These patterns apply to text without blank lines, indentation or repeated spaces. A test is in a `file`, a `scope`
# (a module or class) or a Go `package`. It has a `name` or, in JavaScript, a `title`. A match that has neither
# gives the file of the pattern's later matches.
FAILURE_PATTERNS = (
    # pytest: the summary, a verbose line, and the heading of a traceback.
    rf"{_START}(?:FAILED|ERROR) {_PYTEST_ID}",
    rf"{_START}{_PYTEST_ID} (?:FAILED|ERROR)",
    r"^_+ (?P<name>[Tt]est.{0,300}?) _+\n(?=(?:(?!_+ [Tt]est).*\n){0,300}?(?P<file>[^ \n]+\.py):[0-9]+:)",
    # unittest: the heading of a traceback, and a verbose line.
    rf"{_START}(?:FAIL|ERROR): {_UNITTEST_ID}",
    rf"^{_UNITTEST_ID} \.\.\. (?:FAIL|ERROR)",
    # Jest
    rf"^FAIL (?:[^ \n]+ )?{_SCRIPT}(?: \(.*\))?$|^● (?P<title>.+)",
    # Vitest
    rf"^(?:FAIL|×) (?:[^ \n]+ )?{_SCRIPT} > (?P<title>.+?)(?: [0-9]+ms)?$",
    # Mocha prints each group on its own line, and names a file only in the stack trace.
    r"^[0-9]+\) (?P<title>(?:(?![0-9]+(?:\) | failing)).+\n){0,8}?.+):\n(?=[A-Za-z]*Error)"
    rf"(?=(?:(?![0-9]+\) ).*\n){{0,100}}?at Context\.[^ \n]+ \((?:file://)?{_SCRIPT}:|)",
    # go test names a package after its tests.
    r"--- FAIL: (?P<name>[^ \n]+)(?=.*\n(?:.*\n){0,5000}?FAIL (?P<package>[^ \n]+) [0-9]|)",
    # Maven: a result of Surefire 3, a result of Surefire 2, and the summary.
    rf"{_START}{_JAVA_CLASS}\.(?P<name>[^ \n.(]+(?:\(.{{0,200}}?\)[^ \n]*)?) (?:-- )?Time elapsed: [^<\n]{{1,20}}<<<",
    rf"{_START}(?P<name>[^ \n(]{{1,300}})\({_JAVA_CLASS}\):? Time elapsed: [^<\n]{{1,20}}<<<",
    rf"\[ERROR\] {_JAVA_CLASS}(?:>[A-Za-z0-9_]+)?\.(?!java:)(?P<name>[A-Za-z0-9_]+)(?::[0-9]| »)",
    # Gradle. If the class has a display name, only the next line has its real name.
    rf"^{_JAVA_CLASS} > (?P<name>.+) FAILED$",
    r"^[^>\n]+ > (?P<name>.+) FAILED\n.* at (?P<file>[^ \n]+\.(?:java|kt)):[0-9]+$",
    # Defects4J
    rf"{_START}--- {_JAVA_CLASS}::(?P<name>[^ \n]+)",
)
JAVA_FRAME = rf"{_START}at (?:[a-z.]+/+)?{_JAVA_CLASS}\.(?P<name>[A-Za-z0-9_]+)\("
GO_PACKAGE = r"^(?:ok|FAIL|\?) (?P<package>[^ \n]+) [0-9(\[]"
# These find the parts of a place, of a name and of a title. A test's parameters are the last part of its name.
PLACE_PART = r"[^./\\$]+"
NAME_PART = r"[\[(].*|[^.:#$/>\[(]+"
TITLE_SEPARATOR = r" [>›] |\n"

Key = tuple[str, ...]


class FailingTest(NamedTuple):
    """A failing test. `place` and `names` are in the order in which they are written, the outermost first."""

    place: Key
    names: Key
    is_title: bool = False
    # A citation must have at least this many parts of the place.
    required_parts: int = 0

    def cited_as(self) -> list[tuple[Key, int]]:
        """Return the keys under which a record may cite the test, the most exact first, each with its minimum length.

        A record may cite the test, a group that contains it, or its file. A title may lack its outer groups.
        """
        groups = [self.names[:end] for end in range(len(self.names), 0, -1)]
        if self.is_title:
            inner = [self.names[start:] for start in range(len(self.names))]
            groups = [(" ".join(names),) for names in (*inner, *groups[1:])]
        keys = [((*self.place, *names)[::-1], self.required_parts + len(names)) for names in groups]
        return [*keys, (_key_of_all_tests(self.place), 1)] if self.place else keys


def find_failing_tests(text: str) -> list[FailingTest]:
    """Return the tests that the output of a test runner reports as failed."""
    text = "\n".join(" ".join(words) for line in text.split("\n") if (words := line.split()))
    packages = {_parts(PLACE_PART, package) for package in re.findall(GO_PACKAGE, text, re.MULTILINE)}
    tests = []
    for pattern in FAILURE_PATTERNS:
        last_file = ""
        for match in islice(re.finditer(pattern, text, re.MULTILINE), MAX_FAILURES):
            found = match.groupdict("")
            if found.get("name") or found.get("title"):
                tests.append(_failing_test({**found, "file": found.get("file") or last_file}, packages))
            else:
                last_file = found["file"]
    # A summary may repeat a test without its package, and would then match a namesake in another package.
    tests = [test for test in tests if not any(_is_abbreviation(test, other) for other in tests)]
    return list(dict.fromkeys(_with_defining_classes(tests, text)))


def cited_test_keywords(item: Item) -> list[str]:
    """Return a keyword for each test that an item cites. It names the last citing attempt that is not refuted."""
    attempts = sorted(item.attempts, key=lambda attempt: attempt.status != "Refuted")
    attempt_of_key = {
        key: attempt.id
        for attempt in attempts
        for _, test in cited_tests(attempt)
        for name in filter(None, (test.name or ALL_TESTS, test.short_name))
        if (key := _cited_key(test, name))
    }
    return [TEST_PREFIX + "/".join((*key, attempt)) for key, attempt in attempt_of_key.items()]


def _cited_key(test: CitedTest, name: str) -> Key:
    place = _parts(PLACE_PART, os.path.splitext(test.path)[0] or test.classname)
    if name == ALL_TESTS:
        return _key_of_all_tests(place)
    names = (_words(name),) if test.path.endswith(JAVASCRIPT) else _parts(NAME_PART, name)
    if test.classname and re.fullmatch(r"[A-Z]\w*(?:Tests?|IT)", name):
        # `com.shop.CartTest` is a class, and not a test named `CartTest`.
        return _key_of_all_tests((*place, *names))
    # go test does not name the file, and a Java class has the name of its file.
    if test.path.endswith(".go") or (test.path.endswith(".java") and names[:1] == place[-1:]):
        place = place[:-1]
    return (*place, *names)[::-1] if names else _key_of_all_tests(place)


def _key_of_all_tests(place: Key) -> Key:
    return (place[-1] + ALL_TESTS, *place[-2::-1]) if place else ()


def _failing_test(found: dict[str, str], packages: set[Key]) -> FailingTest:
    """Return the test that a pattern's groups describe. `packages` has all the Go packages in the output."""
    package = found.get("package")
    place = _parts(PLACE_PART, package or found.get("scope") or found["file"].rpartition(".")[0])
    if title := found.get("title"):
        return FailingTest(place, tuple(filter(None, map(_words, re.split(TITLE_SEPARATOR, title)))), True)
    # What all packages share is the module's path. The rest is a folder, which `cart` must not match in `old/cart`.
    shared = sum(all(each[: end + 1] == place[: end + 1] for each in packages) for end in range(len(place)))
    return FailingTest(place, _parts(NAME_PART, found["name"]), False, len(place) - shared if package else 0)


def _is_abbreviation(test: FailingTest, other: FailingTest) -> bool:
    """Return whether a test is the other one without its parameters, or without the start of its place."""
    missing = len(other.place) - len(test.place)
    return (
        missing > 0 and other.place[missing:] == test.place and other.names[: len(test.names)] == test.names
    )


def _with_defining_classes(tests: list[FailingTest], text: str) -> list[FailingTest]:
    """Add the Java classes that define the failing methods, which only the stack frames name.

    A runner reports an inherited test under the subclass. Maven may report a nested test under the outer class, which
    can have a namesake, so the nested class replaces the outer one.
    """
    methods = {test.names[:1] for test in tests}
    frames = [
        FailingTest(_parts(PLACE_PART, scope), (_words(name),))
        for scope, name in dict.fromkeys(re.findall(JAVA_FRAME, text))
        if (_words(name),) in methods
    ]
    outer = {(frame.place[:-1], frame.names) for frame in frames}
    return [*(test for test in tests if (test.place, test.names[:1]) not in outer), *frames]


def _parts(pattern: str, text: str) -> Key:
    return tuple(filter(None, map(_words, re.findall(pattern, text))))


def _words(text: str) -> str:
    return " ".join(analysis.folded_words(analysis.tokenize(text)))
