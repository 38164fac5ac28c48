"""The interface's words. English is the key; `locales/zh.json` has the Chinese."""

from __future__ import annotations

import json
from pathlib import Path

from markupsafe import Markup, escape

from cg_plugin.markdown.link_syntax import code_spans
from cg_plugin.model import Item, Language, Node, Tree
from cg_plugin.site.paths import with_breaks
from cg_plugin.text import has_han, shorten
from cg_plugin.vocabulary import status_word

_STATUS_WORDS = {"InProgress": "In progress", "WontFix": "Won't fix"}
_LABEL_WIDTH = 300
KIND_TITLES = {"bug": "Bugs", "todo": "Todos", "idea": "Ideas"}


class Locale:
    def __init__(self, language: str) -> None:
        self.language: Language = "zh" if language.lower().startswith("zh") else "en"
        path = Path(__file__).with_name("locales") / "zh.json"
        self.words: dict[str, str] = json.loads(path.read_bytes()) if self.language == "zh" else {}

    def __call__(self, text: str, **values: object) -> str:
        """`one|many` chooses by the value `n`."""
        text = self.words.get(text, text)
        if "|" in text:
            text = text.split("|")[values.get("n") != 1]
        return text.format(**values) if values else text

    def status(self, status: str, kind: str = "") -> str:
        return status_word(status, kind, "zh") if self.language == "zh" else _STATUS_WORDS.get(status, status)

    def attribute(self, text: str) -> str:
        """A `lang` attribute, where the text is not in the page's language."""
        language = language_of(text)
        return "" if language == self.language else f' lang="{language}"'

    def tagged(self, text: str) -> Markup:
        """A title or a name. Of Markdown it has only `code`."""
        attribute, html = self.attribute(text), with_breaks(str(escape(text)))
        for start, end in reversed(list(code_spans(html))) if "`" in html else ():
            html = f"{html[:start]}<code>{html[start:end].strip('`')}</code>{html[end:]}"
        return Markup(f"<span{attribute}>{html}</span>" if attribute else html)

    def label(self, title: str) -> Markup:
        """A title for lists and links, which may repeat it many times. Its own page has it in full."""
        return self.tagged(title if len(title) <= _LABEL_WIDTH else shorten(title, _LABEL_WIDTH))


def language_of(text: str) -> Language:
    if text.isascii():
        return "en"
    sample = text[:400]
    wide = len(sample) - len(sample.encode("ascii", "ignore"))
    return "zh" if wide * 10 > len(sample) and has_han(sample) else "en"


def tree_language(tree: Tree) -> Language:
    """The language that people wrote in. Headings tell little: Context Guard writes them in Chinese for all."""
    records: list[Item | Node] = [*tree.items, *tree.nodes]
    # A bare name, such as "CI", is no sign of English.
    texts = [f"{each.title} {each.description.text[:200]}" for each in records if each.description]
    texts = texts or [each.title for each in records]
    return "zh" if 2 * sum(language_of(text) == "zh" for text in texts) > len(texts) else "en"
