"""A test's or a trace's Markdown file, from its text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cg_plugin.model import Link
from cg_plugin.parse.outline import Outline
from cg_plugin.parse.prose import prose_links
from cg_plugin.vocabulary import EMPTY, fold


class ReadEvidence(NamedTuple):
    # Its attempt, as in `B001A2`. A title that says no more than this is left out of `content`.
    owner: str
    content: str | None
    links: Sequence[Link] = ()


def read_evidence(path: str, source: str, owner: str) -> ReadEvidence:
    first, _, rest = source.partition("\n")
    # The usual file, a title and one plain paragraph, needs no outline.
    body = rest.strip("\n")
    if first[2:].replace(" ", "") == owner and first[:2] == "# " and _is_plain(body):
        return ReadEvidence(owner, None if body in EMPTY else body or None)
    outline = Outline(path, source)
    start = next((at for at, line in enumerate(outline.marks) if line), 0)
    if fold(outline.marks[start][:200]) == fold(owner):
        heading = next((h for h in outline.headings[:1] if h.at == start), None)
        outline.blank(start, heading.end if heading else start + 1)
    if text := outline.text(0, len(outline.lines)):
        return ReadEvidence(owner, text.text, prose_links(outline, [(text.line, text.text)]))
    return ReadEvidence(owner, None)


def _is_plain(body: str) -> bool:
    # `isprintable` is false for line ends, and for invisible characters and unusual spaces.
    return (
        body.isprintable()
        and body[:1].isalnum()
        and body[-1] != " "
        and "](" not in body
        and not body[0].isdigit()
    )
