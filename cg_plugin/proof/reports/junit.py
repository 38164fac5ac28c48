"""Read JUnit XML. The format has no standard, so this module knows where each tool puts a test's name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from cg_plugin.codebase.file_roles import JAVASCRIPT
from cg_plugin.errors import UsageError
from cg_plugin.proof.reports import go
from cg_plugin.proof.reports.case import Case, Result, message_in
from cg_plugin.text import code_path, nfc, without_colours

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# Surefire and Gradle name each report after its class.
_CLASS_REPORT = re.compile(r"TEST-([\w.$]+)\.xml")
# The names of the case that Gradle, Surefire or go-junit-report adds when a class or a package cannot start.
_SETUP_FAILURES = ("initializationError", "classMethod", "[build failed]", "[setup failed]")


class OtherXmlError(UsageError):
    """The file is valid XML but not a JUnit report. Failsafe and TestNG leave such files beside their reports."""


def read_junit(path: Path) -> list[Case]:
    # The standard library's parser fetches no external entities.
    from xml.etree import ElementTree

    try:
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        line = f":{error.position[0]}" if isinstance(error, ElementTree.ParseError) else ""
        raise UsageError(f"{path}{line}: this is not a JUnit report: {error}.") from None
    if root.tag not in ("testsuites", "testsuite"):
        raise OtherXmlError(
            f"{path}: this is not a JUnit report: its root is not <testsuites> or <testsuite>."
        )
    class_report = _CLASS_REPORT.fullmatch(path.name)
    cases = (_read_case(element, suites, str(path)) for element, suites in _test_cases(root))
    return [case._replace(suite=class_report[1]) if class_report else case for case in cases]


def _test_cases(root: Element) -> Iterator[tuple[Element, list[Element]]]:
    """Yield each `testcase` element with the suites around it, outermost first."""
    pending: list[tuple[Element, list[Element]]] = [(root, [])]
    while pending:
        element, suites = pending.pop()
        if element.tag == "testcase":
            yield element, suites
        else:
            inner = [*suites, element] if element.tag == "testsuite" else suites
            pending += ((child, inner) for child in reversed(element))


def _read_case(element: Element, suites: list[Element], report: str) -> Case:
    classname, name = _attribute(element, "classname"), _attribute(element, "name")
    suite_names = [_attribute(each, "name") for each in suites]
    suite = suite_names[-1] if suites else ""
    result, outcome = _outcome(element)
    # Vitest names each class after its file, and jest-junit can be configured to name classes or suites so.
    file = element.get("file") or (suites[-1].get("file") if suites else "")
    file = file or next((each for each in (classname, suite) if _is_javascript_file(each)), "")
    titles = _titles(classname, name, suite_names)
    if outcome is not None and outcome.get("message") in ("collection failure", "collection skipped"):
        # pytest could not import a module or a package.
        classname, name = f"{classname}.{name}".strip("."), ""
    elif result == "failed" and name.endswith(JAVASCRIPT) and (name == file or Path(name).is_absolute()):
        # Jest, Vitest and Node.js report a file that cannot be loaded as one case.
        classname, name, file = "", "", name
    elif result == "failed" and (classname, name) == ("", "TestMain"):
        # gotestsum reports a package that cannot be built as a failure of its main function.
        classname, name = suite, ""
    elif result == "failed" and (name in _SETUP_FAILURES or name == classname == suite):
        name = ""
    elif suite.endswith(f"/{classname}"):
        # Go's tools can shorten a package's import path in the class name.
        classname = suite
    message, details = _failure(outcome) if outcome is not None and result == "failed" else ("", "")
    return Case(
        result, classname, name, titles if name else (), code_path(file), suite, message, details, report
    )


def _attribute(element: Element, name: str) -> str:
    return nfc(element.get(name, "")).strip()


def _is_javascript_file(name: str) -> bool:
    """Return whether a name is a test file's path. A title such as "Chart.js" is not."""
    return name.endswith(JAVASCRIPT) and ("/" in name or name.count(".") > 1)


def _outcome(case: Element) -> tuple[Result, Element | None]:
    """Return a case's result, with the element that states it."""
    failure = next((each for each in case if each.tag in ("failure", "error")), None)
    skipped = case.find("skipped")
    # Node.js runs a test that is marked as "todo", but does not count its failure.
    if skipped is not None and (failure is None or skipped.get("type") == "todo"):
        return "skipped", skipped
    return ("passed" if failure is None else "failed"), failure


def _titles(classname: str, name: str, suites: list[str]) -> tuple[str, ...]:
    """Return the titles of the case's groups and its own, on the assumption that it is a JavaScript test."""
    if classname == "test":
        # Node.js nests one suite for each group.
        return (*suites, name)
    if _is_javascript_file(classname):
        # Vitest joins the titles in the name.
        return tuple(name.split(" > "))
    if classname in ("", name):
        # jest-junit has the full name in both attributes.
        return (name,)
    # mocha-junit-reporter has the full name in one attribute, and the test's own title in the other.
    for full_name, title in ((name, classname), (classname, name)):
        if suites and full_name.endswith(f"{suites[-1]} {title}"):
            return (full_name.removesuffix(f" {title}"), title)
    return (classname, name)


def _failure(element: Element) -> tuple[str, str]:
    """Return a failure's message and its details."""
    message = without_colours(element.get("message", "")).strip()
    details = without_colours(element.text or "").strip()
    error_type = element.get("type", "")
    if message == "collection failure":
        message = "\n".join(re.findall(r"(?m)^E {1,3}(.*)", details)) or message
    elif message == "Failed":
        message = go.message_in(details)
    elif message and details.startswith(f"{error_type}: {message}"):
        message = f"{error_type}: {message}"
    return message or message_in(details), details
