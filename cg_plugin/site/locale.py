"""Translate the site's labels, and detect the language of text.

The English text of a label is its key in `locales/zh.json`.
"""

from __future__ import annotations

import json
from pathlib import Path

from markupsafe import Markup, escape

from cg_plugin.markdown.link_syntax import code_spans
from cg_plugin.model import Item, Language, Node, Tree
from cg_plugin.site.line_breaks import with_breaks
from cg_plugin.text import has_han, shorten
from cg_plugin.vocabulary import status_word

_STATUS_WORDS = {"InProgress": "In progress", "WontFix": "Won't fix"}
_MAX_LABEL_LENGTH = 300
KIND_TITLES = {"bug": "Bugs", "todo": "Todos", "idea": "Ideas"}


class Locale:
    """The site's language. Templates call it as `t`."""

    def __init__(self, language: str) -> None:
        self.language: Language = "zh" if language.lower().startswith("zh") else "en"
        path = Path(__file__).with_name("locales") / "zh.json"
        self.translations: dict[str, str] = json.loads(path.read_bytes()) if self.language == "zh" else {}

    def __call__(self, text: str, **values: object) -> str:
        """Translate a label and fill in its values. In `singular|plural`, the value `n` selects the form."""
        text = self.forms(text)
        if "|" in text:
            singular, plural = text.split("|")
            text = singular if values.get("n") == 1 else plural
        return text.format(**values) if values else text

    def forms(self, text: str) -> str:
        """Translate a label, and leave the choice between its singular and its plural to a script."""
        return self.translations.get(text, text)

    def status(self, status: str, kind: str = "") -> str:
        return status_word(status, kind, "zh") if self.language == "zh" else _STATUS_WORDS.get(status, status)

    def lang_attribute(self, text: str) -> str:
        """Return a `lang` attribute if the text is not in the page's language, or else an empty string."""
        language = language_of(text)
        return "" if language == self.language else f' lang="{language}"'

    def text_html(self, text: str) -> Markup:
        """Return a title or a name as HTML, marked with its language. Only code spans are read as Markdown."""
        attribute, html = self.lang_attribute(text), with_breaks(str(escape(text)))
        if "`" in html:
            for start, end in reversed(list(code_spans(html))):
                html = f"{html[:start]}<code>{html[start:end].strip('`')}</code>{html[end:]}"
        return Markup(f"<span{attribute}>{html}</span>" if attribute else html)

    def label(self, title: str) -> Markup:
        """Return a title as HTML for lists and links. It is shortened, because a page may repeat it many times."""
        return self.text_html(title if len(title) <= _MAX_LABEL_LENGTH else shorten(title, _MAX_LABEL_LENGTH))


def language_of(text: str) -> Language:
    """Treat text as Chinese if its start has Han characters and is more than a tenth non-ASCII."""
    if text.isascii():
        return "en"
    sample = text[:400]
    non_ascii = len(sample) - len(sample.encode("ascii", "ignore"))
    return "zh" if non_ascii * 10 > len(sample) and has_han(sample) else "en"


def tree_language(tree: Tree) -> Language:
    """Return the language of most titles and descriptions.

    Headings are ignored, because Context Guard writes them in Chinese for every team.
    """
    records: list[Item | Node] = [*tree.items, *tree.nodes]
    # A title alone, such as "CI", is no evidence of English, so records with a description are preferred.
    texts = [f"{each.title} {each.description.text[:200]}" for each in records if each.description]
    texts = texts or [each.title for each in records]
    return "zh" if 2 * sum(language_of(text) == "zh" for text in texts) > len(texts) else "en"
