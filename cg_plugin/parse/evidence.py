"""Read the Markdown file of a test or a trace."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cg_plugin.model import Link
from cg_plugin.parse.normalise import normalise
from cg_plugin.parse.prose import prose_links
from cg_plugin.vocabulary import EMPTY, fold


class ReadEvidence(NamedTuple):
    # The attempt that the file belongs to, as in `B001A2`.
    owner: str
    content: str | None
    links: Sequence[Link] = ()


def read_evidence(path: str, source: str, owner: str) -> ReadEvidence:
    """Parse an evidence file. A title that only names the `owner` is left out of the content."""
    # A tree has several evidence files for each item, and most are a title and one line of words.
    # Skipping the passes for those halves the time that evidence takes.
    title, _, rest = source.partition("\n")
    words = rest.strip("\n")
    if title.startswith("# ") and title[2:].replace(" ", "") == owner and _is_one_plain_line(words):
        return ReadEvidence(owner, None if words in EMPTY else words)
    file = body = normalise(path, source)
    first = file.first_content()
    if first and fold(first.syntax[:200]) == fold(owner):
        body = file.starting_at(first.heading.end if first.heading else first.number + 1)
    if text := body.text():
        return ReadEvidence(owner, text.text, prose_links(file, source, [(text.line, text.text)]))
    return ReadEvidence(owner, None)


def _is_one_plain_line(text: str) -> bool:
    # `isprintable` is false for line ends, invisible characters and unusual spaces.
    return text[:1].isalpha() and text.isprintable() and not text.endswith(" ") and "](" not in text
