"""Read the values that cite something outside the tree: commits, tests, revisions and issues."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from cg_plugin.codebase.file_roles import JAVASCRIPT
from cg_plugin.markdown.link_syntax import LINK
from cg_plugin.parse.struck_out import without_struck_out
from cg_plugin.text import code_path, unescape

SOURCE_SUFFIXES = (*JAVASCRIPT, *".py .go .java .kt .scala .groovy .cs .rb .rs .php .sh".split())

# After the tests in a `Test:` field, this says that they are known to be gone from the repository.
REMOVED = "(since removed)"

_HASH = "[0-9a-fA-F]{7,64}"
# A hash, or the address of a commit on a forge.
COMMIT = re.compile(rf"(?:https?://\S*?(?:/commits?/|commit_?[iI]d=|[?;]id=))?({_HASH})(?:[/?#&]\S*)?")
LIST_MARKER = re.compile(r"(?m)^ *(?:[-*+]|\d+\.) +")
_RANGE = re.compile(rf"`?({_HASH})`? ?(?:\.\.\.?|…|→|->) ?`?({_HASH})\b")
_ISSUE = re.compile(r"(?<![\w/#])#(\d{1,9})\b|^(\d{1,9})$")
# A separator inside the brackets of a test's parameters does not count.
_TEST_SEPARATOR = re.compile(r"(?:[,;] +|[,;](?=[\w/-]+[./]\w)|[，、；\n]| and )(?![^\[(]*[\])])")
_FILE_SEPARATOR = re.compile(r"\n|(?:[,;] *|[，、；])(?=[\w./-]+\.[a-z]{2,4}\b)")
_TRAILING_REMARK = re.compile(r"(?: +\([^()]*\)| *（[^（）]*）| +[-–—] .*|[.。])$")
_PATH = r"[\w.][\w./\\@+-]*"
_TEST_IN_FILE = re.compile(rf"({_PATH}\.[A-Za-z]\w{{0,5}})(?::\d+)?(?:(?:::|#| +[>›] +)(\S.*))?")
_TEST_FOLDER = re.compile(rf"(?:{_PATH}/)?(?:tests?|specs?|__tests__)/(?:{_PATH})?")


class CitedTest(NamedTuple):
    """A test that a `Test:` field names. It has either a `path` or a `classname`."""

    # The citation as it was written.
    text: str
    path: str
    classname: str
    # "" stands for every test in the file or class.
    name: str
    # A title can end in what looks like a remark, as in "handles nulls (legacy)". This is the name without that
    # ending, or "". It applies only if no test has the whole name.
    short_name: str = ""


def _current_text(value: str) -> str:
    return without_struck_out(value[:5000]).strip()


def read_revisions(value: str) -> tuple[str, str] | None:
    """Return the two hashes of a range such as `3fa9c07..81be2d0`."""
    match = _RANGE.match(_current_text(value))
    return (match[1].lower(), match[2].lower()) if match else None


def read_issues(value: str) -> tuple[str, ...]:
    """Return the issue numbers in a value."""
    return tuple(match[1] or match[2] for match in _ISSUE.finditer(_current_text(value).replace("\\#", "#")))


@lru_cache(maxsize=4096)
def read_commits(value: str) -> tuple[str, ...]:
    """Return the hashes that a value begins with. The list ends at the first word of prose."""
    text = LINK.sub(_commit_in_link, _current_text(value))
    text = re.sub(r"[(（][^()（）]*[)）]", " ", LIST_MARKER.sub("", text))
    hashes = []
    for word in re.findall(r"[^\s,;，、；`*<>\[\]'\"]+", text):
        if match := COMMIT.fullmatch(word.rstrip(".。")):
            hashes.append(match[1].lower())
        elif word not in ("and", "和", "&", "+"):
            break
    return tuple(dict.fromkeys(hashes))


def _commit_in_link(link: re.Match[str]) -> str:
    """Return the link's label if that is a hash, and otherwise its target."""
    return f" {link[2] if COMMIT.fullmatch(link[2].strip('`')) else link[3] or link[5]} "


@lru_cache(maxsize=4096)
def read_tests(value: str) -> tuple[CitedTest, ...]:
    """Return the tests that a value begins with. The list ends at the first part that names no test."""
    text = LINK.sub(r"\2", LIST_MARKER.sub("", _current_text(value)))
    quoted = re.findall(r"`([^`\n]+)`", text) if text.startswith("`") else None
    # The title of a JavaScript test is prose, so such a list continues only where another file begins.
    first = _TEST_IN_FILE.match(text)
    separator = _FILE_SEPARATOR if first and first[2] and first[1].endswith(JAVASCRIPT) else _TEST_SEPARATOR
    tests = []
    for part in quoted or separator.split(text):
        test = _read_test(part.strip()) if quoted else _read_test_with_remark(unescape(part).strip())
        if not test:
            break
        tests.append(test)
    return tuple(dict.fromkeys(tests))


def _read_test(text: str) -> CitedTest | None:
    return _test_by_path(text) or _test_by_class(text)


def _read_test_with_remark(text: str) -> CitedTest | None:
    """Read a citation that a remark or a full stop may follow. In a title, either may be part of the name."""
    test = _read_test(_TRAILING_REMARK.sub("", text).strip())
    if not test or test.text == text:
        return test
    is_title = test.name and (test.path.endswith(JAVASCRIPT) or re.match(r"Test\w*/", test.name))
    whole = _read_test(text) if is_title else None
    return whole._replace(short_name=test.name) if whole else test


def _test_by_path(text: str) -> CitedTest | None:
    if match := _TEST_IN_FILE.fullmatch(text):
        path, name = code_path(match[1]), match[2] or ""
        # A class such as `com.shop.TotalTest` also seems to end in a suffix.
        if match[1].endswith(SOURCE_SUFFIXES) or ("/" in path and match[1].rpartition(".")[2].islower()):
            return CitedTest(text, path, "", name)
    return CitedTest(text, code_path(text), "", "") if _TEST_FOLDER.fullmatch(text) else None


def _test_by_class(text: str) -> CitedTest | None:
    head = re.split(r"[\[(]", text)[0]
    if not (re.search(r"[Tt]est|Spec|IT\b", head) and re.search(r"\w(?:\.|#|::)\w", head)):
        return None
    # The name follows the last separator. Everything after the slash of a Go subtest is part of the name.
    separators = [
        separator
        for separator in re.finditer(r"::|#|\.| (?=[Tt]est)", head)
        if not re.search(r"\.Test\w*/", head[: separator.start()])
    ]
    classname, name = text[: separators[-1].start()], text[separators[-1].end() :]
    if re.fullmatch(r"[^\W\d][\w$]*(?:[/\[(].*)?", name) and re.fullmatch(r"[^\W\d][\w.$/:-]*", classname):
        return CitedTest(text, "", classname.replace("::", "."), name)
    return None
