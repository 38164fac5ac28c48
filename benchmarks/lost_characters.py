"""Count the texts that lose a character on the way to their page.

This knows nothing of the renderer. It builds a site, and looks on each page for the text's characters in order, apart
from white space and from the Markdown that `_MEANT` describes.
"""

from __future__ import annotations

import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import lxml.html

from benchmarks.reports import Report, write_reports

# Text that has no mark of emphasis, other than an underscore in a name, and no sign of code.
_WORDS = r"(?=\S)(?:[^*_~;={}\\\n]|(?<=\w)_(?=\w)|\n(?!\n))+?"
# Markdown that nobody types by accident. Each pattern is replaced by its group `kept`.
_MEANT = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^ *(?P<fence>```|^~~~)\w*\n(?P<kept>(?s:.*?))\n *(?P=fence)$",
        r"(?<![\w`])(?P<ticks>`+)(?P<kept>[^`]*[^`\s]| )(?P=ticks)(?!`)",
        r"!?\[(?P<kept>[^\[\]]+)\]\((?:https?://|#)\S+\)",
        r"<(?P<kept>https?://[^\s<>]+)>",
        *[
            rf"(?<![^\s(\[|'\"_])(?!__\w+__)(?P<marks>\*{{1,3}}|__?|~~)(?P<kept>{_WORDS})(?<=\S)(?P=marks)(?![^\W_])"
        ]
        * 2,
        r"^ *\d{1,3}[.)](?P<kept>\s)",
        # Quote marks before words, a bullet, and a rule that stands alone.
        r"^ *(?:> ?)+(?P<kept>)(?=.*[A-Za-z]+ [a-z]+ [a-z]+ [a-z]+|$)",
        r"^ *[-*](?P<kept>[^\S\n]{1,4})(?![-+*]\s|\s)(?:\[[ x]\] )?",
        r"(?<=\n\n)(?P<kept>) *(?:-{3,}|\*{3,}|_{3,})(?=\n\n|\Z)",
    )
]
_TABLE = re.compile(r"(?m)^( *\|.*)\n *\|[-:| ]+$((?:\n *\|.*)*)")
_PARAGRAPH = re.compile(r"(?m)^.+(?:\n.+)*")
# A line that no list is next to: one with a plus sign, a traceback's, a marker's, or one that ends as code does.
_PRINTED = re.compile(
    r'(?m)^ *(?:\+|Traceback |File "|[\w.]+(?:Error|Exception): |[~^?][ ~^]*$)|(?:[\[{]|\);)$'
)


def _without_false_bullets(paragraph: re.Match[str]) -> str:
    """Put a NUL before each sign that stands in output or next to a diff, so that it is not taken for Markdown."""
    text, start, end = paragraph.string, *paragraph.span()
    above = text[:start].rstrip().rpartition("\n")[2]
    is_near_diff = any(each.lstrip().startswith("+") for each in (above, text[end:]))
    is_output = is_near_diff or _PRINTED.search(paragraph[0])
    return re.sub(r"(?m)^(?= *[-*>] )", "\0", paragraph[0]) if is_output else paragraph[0]


def required_characters(text: str) -> str:
    """Return the characters of a text that its page must show."""
    text = "\n".join(line.rstrip() for line in text.replace("\xa0", " ").splitlines())
    text = _TABLE.sub(lambda table: (table[1] + table[2]).replace("|", ""), text)
    text = _PARAGRAPH.sub(_without_false_bullets, text)
    for pattern in _MEANT:
        text = pattern.sub(r"\g<kept>", text)
    return "".join(filter(str.isprintable, "".join(text.split())))


def first_loss(required: str, shown: str) -> int | None:
    """Return the index of the first required character that is not shown in its turn."""
    remaining = iter(shown)
    return next((at for at, char in enumerate(required) if char not in remaining), None)


def shown_texts(folder: Path, texts: Sequence[str]) -> Iterator[str]:
    """Build a site in which each text is a bug's symptoms, and yield what each page shows of the record's text."""
    write_reports(folder / "tree", [Report(f"B{n}", "Text", text, []) for n, text in enumerate(texts, 1)])
    command = [sys.executable, "-m", "cg_plugin", "build", str(folder / "tree"), "-o", str(folder / "site")]
    subprocess.run(command, check=True, capture_output=True)
    for number in range(1, len(texts) + 1):
        html = (folder / f"site/items/B{number}/index.html").read_text(encoding="utf-8")
        # lxml nests each <wbr> in the one before it, and drops the text beyond its limit of depth.
        page = lxml.html.fromstring(html.replace("<wbr>", ""))
        yield "".join(each.text_content() for each in page.xpath("//div[@class='ct-text']"))


def commit_messages(repository: Path) -> list[str]:
    """Return the latest 1,000 messages that have a body."""
    log = subprocess.run(["git", "log", "-z", "--format=%B"], cwd=repository, check=True, capture_output=True)
    return [each for each in log.stdout.decode(errors="replace").split("\0") if "\n" in each.strip()][:1000]


def measure_losses(name: str, folder: Path, texts: Sequence[str]) -> None:
    """Print how many texts lose a character. One in which a secret was masked is not counted."""
    pairs = zip(texts, shown_texts(folder, texts), strict=True)
    losses = sum(
        "[secret]" not in shown and first_loss(required_characters(text), shown) is not None
        for text, shown in pairs
    )
    print(f"\n{losses:,} of {len(texts):,} {name} lose a character")
