"""Read the entries that a commit adds to a changelog, or adds as news fragments."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from cg_plugin.git.patches import Patch
from cg_plugin.importing.references import issues_in

Kind = Literal["fix", "other"]

_CHANGELOG = re.compile(
    r"(?i)(?:^|/)(?:change-?logs?|changes|history|news|release[-_]?notes|更新日志)(?:[._-][\w-]+)?"
    r"(?:\.(?:md|rst|txt|adoc|xml))?$"
)
_FRAGMENT = re.compile(
    r"(?i)(?:^|/)(?:change-?logs?(?:\.d)?|changes|\.changeset|news(?:\.d|fragments)?|releasenotes/notes)/(?:.*/)?"
    r"(?!readme|template|index|config)[^/]+$"
)
_FIX_HEADING = re.compile(r"(?i)\b(?:bug ?-?fix(?:es)?|fix(?:e[sd])?|bugs?|security)\b|修复|缺陷")
_OTHER_HEADING = re.compile(
    r"(?i)\b(?:add(?:ed)?|new|feat(?:ures?)?|changed|improvements?|enhancements?|deprecat\w+|remov\w+|docs?"
    r"|documentation|misc|trivial|internal|packaging|dependencies|performance|update|minor|major)\b|新增|优化|文档"
)
_BULLET = re.compile(r" {0,3}[-*+] +(?=\S)")
# The name of a Sphinx or MyST role, which stands before a text in backticks.
_ROLE = r"(?::[\w:]+:|\{[\w:]+\})"


class Entry(NamedTuple):
    text: str
    # What the entry's heading, type or file name says that it is. None if that says nothing.
    kind: Kind | None
    issues: list[str]


def is_changelog(path: str) -> bool:
    return _CHANGELOG.search(path) is not None


def is_fragment(path: str) -> bool:
    is_text = path.lower().endswith((".md", ".rst", ".txt", ".yml", ".yaml")) or _name_kind(path) is not None
    return (
        is_text and _FRAGMENT.search(path) is not None and not re.search(r"\.(?:py|[jt]sx?|go|java)$", path)
    )


def fragment_entry(patch: Patch) -> Entry:
    """Return the entry in a new file such as `changes/123.bugfix.rst`, a changeset or a YAML note."""
    text = "\n".join(line for hunk in patch.hunks for line in hunk.added)
    heading = re.search(r"(?m)^(?:#+ .*|\w+:$)", text)
    number = re.match(r"(\d{1,7})\.", patch.new.rpartition("/")[2])
    body = re.sub(r"(?m)\A---\n(?s:.*?)\n---$|^(?:#+ .*|\w+:$|---)|^ *[-*] +[|>]?", "", text)
    entry = _entry(body, _name_kind(patch.new) or (_kind(heading[0]) if heading else None))
    return entry._replace(issues=[f"#{number[1]}"]) if number else entry


def _name_kind(path: str) -> Kind | None:
    """Return the kind that a fragment's name or folder gives, as in `123.bugfix.rst` or `Fixed/totals.md`."""
    *folders, name = path.split("/")
    return _kind(" ".join([*folders[-1:], *name.split(".")[1:]]))


def changelog_entries(patch: Patch, content: str) -> list[Entry]:
    """Return the new entries in a changelog. `content` is the file after the change, and may be empty for XML."""
    old_text = _comparable(" ".join(line for hunk in patch.hunks for line in hunk.removed))
    found = _xml_entries(patch) if patch.new.endswith(".xml") else _listed_entries(patch, content.split("\n"))
    # An entry that was only moved, wrapped or corrected is not new.
    return [entry for first_line, entry in found if _comparable(first_line)[:40] not in old_text]


def _xml_entries(patch: Patch) -> Iterator[tuple[str, Entry]]:
    """Yield the actions in Maven's changes.xml."""
    added = "\n".join(line for hunk in patch.hunks for line in hunk.added)
    for attributes, text in re.findall(r"(?s)<action\b([^>]*)>(.*?)</action>", added):
        entry = _entry(html.unescape(text), "fix" if 'type="fix"' in attributes else "other")
        yield text, entry._replace(issues=issues_in(" ".join(re.findall(r'issue="(.*?)"', attributes))))


def _listed_entries(patch: Patch, lines: Sequence[str]) -> Iterator[tuple[str, Entry]]:
    for hunk in patch.hunks:
        for offset, line in enumerate(hunk.added):
            if bullet := _BULLET.match(line):
                continuation = re.match(
                    r"(?:\n +[^-*+\s].*)*", "\n".join(["", *hunk.added[offset + 1 : offset + 20]])
                )
                text = line[bullet.end() :] + (continuation[0] if continuation else "")
                yield line, _entry(text, _kind(_heading_above(lines, hunk.new_start + offset - 1)))


def _heading_above(lines: Sequence[str], index: int) -> str:
    """Return the nearest line above an entry that is neither part of the list nor an underline."""
    above = (lines[each] for each in reversed(range(min(index, len(lines)))))
    heading = next(
        (
            line
            for line in above
            if re.match(r"[^\s]", line) and re.search(r"\w", line) and not _BULLET.match(line)
        ),
        "",
    )
    return heading if len(heading) < 40 else ""


def _kind(heading: str) -> Kind | None:
    is_fix, is_other = _FIX_HEADING.search(heading), _OTHER_HEADING.search(heading)
    # A heading such as "Features and fixes" says nothing about one entry.
    return None if bool(is_fix) == bool(is_other) else "fix" if is_fix else "other"


def _entry(text: str, kind: Kind | None) -> Entry:
    issues = [f"#{number}" for number in re.findall(r"(?::issue:|\{issue\})`#?(\d+)`", text)]
    text = re.sub(r"(?::(?:issue|pr):|\{(?:issue|pr)\})`[^`]*`", "", text)
    text = re.sub(rf"{_ROLE}`~?", "`", text).replace("``", "`")
    return Entry(" ".join(text.split()), kind, issues)


def _comparable(text: str) -> str:
    return re.sub(rf"{_ROLE}|[\W_]+", "", text).lower()
