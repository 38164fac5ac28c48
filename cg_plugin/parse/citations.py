"""`Commit:`, `Test:`, `Verified:` and `Issue:`. They are fields like a team's own, and one in prose is only text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cg_plugin.markdown.link_syntax import LINK
from cg_plugin.model import Attempt, Field, Item, Tree
from cg_plugin.parse.struck_out import without_struck_out
from cg_plugin.text import code_path, unescape
from cg_plugin.vocabulary import CITATION_KEYS, fold

_HASH = "[0-9a-fA-F]{7,64}"
_COMMIT = re.compile(rf"(?:https?://\S*?(?:/commits?/|commit_?[iI]d=|[?;]id=))?({_HASH})(?:[/?#&]\S*)?")
_RANGE = re.compile(rf"`?({_HASH})`? ?(?:\.\.\.?|…|→|->) ?`?({_HASH})\b")
_ISSUE = re.compile(r"(?<![\w/#])#(\d{1,9})\b|^(\d{1,9})$")
_BULLET = re.compile(r"(?m)^ *(?:[-*+]|\d+\.) +")
# Not those inside a test's parameters.
_APART = re.compile(r"(?:[,;] +|[,;](?=[\w/-]+[./]\w)|[，、；\n]| and )(?![^\[(]*[\])])")
_NEXT_FILE = re.compile(r"\n|(?:[,;] *|[，、；])(?=[\w./-]+\.[a-z]{2,4}\b)")
_REMARK = re.compile(r"(?: +\([^()]*\)| *（[^（）]*）| +[-–—] .*|[.。])$")
_PATH = r"[\w.][\w./\\@+-]*"
_IN_A_FILE = re.compile(rf"({_PATH}\.[A-Za-z]\w{{0,5}})(?::\d+)?(?:(?:::|#| +[>›] +)(\S.*))?")
_FOLDER = re.compile(rf"(?:{_PATH}/)?(?:tests?|specs?|__tests__)/(?:{_PATH})?")
JAVASCRIPT = (".js", ".jsx", ".ts", ".tsx", ".mjs", ".cjs", ".mts", ".cts")
_SOURCES = (*JAVASCRIPT, *".py .go .java .kt .scala .groovy .cs .rb .rs .php .sh".split())


class CitedTest(NamedTuple):
    # As it was written, which is what a test runner is given.
    text: str
    # One of these two is given.
    path: str
    classname: str
    # "" for all that the file or class has.
    name: str


def citation_key(field: Field) -> str | None:
    """`commit`, `test`, `verified` or `issue`, if the field has such a name and such a value."""
    key = None if field.key else CITATION_KEYS.get(fold(field.name))
    return key if key and read_citation(key, field.value) else None


@lru_cache(maxsize=4096)
def read_citation(key: str, value: str) -> tuple[object, ...]:
    text = without_struck_out(value[:5000]).strip()
    if key == "verified":
        return (match[1].lower(), match[2].lower()) if (match := _RANGE.match(text)) else ()
    if key == "issue":
        return tuple(match[1] or match[2] for match in _ISSUE.finditer(text.replace("\\#", "#")))
    return tuple(dict.fromkeys(_commits(text) if key == "commit" else _tests(text)))


def citing_attempts(tree: Tree) -> Iterator[tuple[Item, Attempt]]:
    """Those with any citation."""
    for item, attempt in tree.attempts():
        for field in attempt.fields:
            if not field.key and citation_key(field):
                yield item, attempt
                break


def _cited(owner: Item | Attempt, key: str) -> Iterator[tuple[Field, tuple[object, ...]]]:
    for field in owner.fields:
        if not field.key and citation_key(field) == key:
            yield field, read_citation(key, field.value)


def cited_commits(attempt: Attempt) -> list[tuple[Field, str]]:
    return [(field, str(name)) for field, names in _cited(attempt, "commit") for name in names]


def cited_tests(attempt: Attempt) -> list[tuple[Field, CitedTest]]:
    return [
        (field, each)
        for field, found in _cited(attempt, "test")
        for each in found
        if isinstance(each, CitedTest)
    ]


def verified_range(attempt: Attempt) -> tuple[Field, str, str] | None:
    """The revisions at which its tests failed, and passed."""
    return next(
        ((field, str(before), str(after)) for field, (before, after) in _cited(attempt, "verified")), None
    )


def is_only_citations(field: Field) -> bool:
    """Whether it has no words besides."""
    key, text = citation_key(field), _BULLET.sub("", field.value)
    if key == "test":
        for test in read_citation(key, field.value):
            text = text.replace(getattr(test, "text", ""), "")
    elif key in ("commit", "verified"):
        text = _COMMIT.sub("", text) if "://" not in text else text
    return key is not None and not re.search(r"[^\W_]", text)


def _commits(text: str) -> Iterator[str]:
    text = LINK.sub(
        lambda link: f" {link[2] if _COMMIT.fullmatch(link[2].strip('`')) else link[3] or link[5]} ", text
    )
    words = re.findall(
        r"[^\s,;，、；`*<>\[\]'\"]+", re.sub(r"[(（][^()（）]*[)）]", " ", _BULLET.sub("", text))
    )
    for word in words:
        if match := _COMMIT.fullmatch(word.rstrip(".。")):
            yield match[1].lower()
        elif word not in ("and", "和", "&", "+"):
            return


def _tests(text: str) -> Iterator[CitedTest]:
    text = LINK.sub(r"\2", _BULLET.sub("", text))
    quoted = re.findall(r"`([^`\n]+)`", text) if text.startswith("`") else None
    # A JavaScript test's title is prose, so there a list goes on only where another file begins.
    first = _IN_A_FILE.match(text)
    parts = (_NEXT_FILE if first and first[2] and first[1].endswith(JAVASCRIPT) else _APART).split(text)
    for part in quoted or (_REMARK.sub("", unescape(each).strip()) for each in parts):
        if not (test := _test(part.strip())):
            return
        yield test


def _test(text: str) -> CitedTest | None:
    file = _IN_A_FILE.fullmatch(text)
    # `com.shop.TotalTest` ends as a file's name does.
    if file and (
        file[1].endswith(_SOURCES) or ("/" in code_path(file[1]) and file[1].rpartition(".")[2].islower())
    ):
        return CitedTest(text, code_path(file[1]), "", file[2] or "")
    if _FOLDER.fullmatch(text):
        return CitedTest(text, code_path(text), "", "")
    head = re.split(r"[\[(]", text)[0]
    if not (re.search(r"[Tt]est|Spec|IT\b", head) and re.search(r"\w(?:\.|#|::)\w", head)):
        return None
    # The name follows the last mark that is not inside it, as the slash of a Go subtest is.
    splits = [
        at
        for at in re.finditer(r"::|#|\.| (?=[Tt]est)", head)
        if not re.search(r"\.Test\w*/", head[: at.start()])
    ]
    classname, name = text[: splits[-1].start()], text[splits[-1].end() :]
    is_name = re.fullmatch(r"[^\W\d][\w$]*(?:[/\[(].*)?", name) and re.fullmatch(
        r"[^\W\d][\w.$/:-]*", classname
    )
    return CitedTest(text, "", classname.replace("::", "."), name) if is_name else None
