"""Make the text of a new index or a new item."""

from __future__ import annotations

from collections.abc import Sequence

from cg_plugin.model import KINDS, Kind, Language
from cg_plugin.parse.title import written_title
from cg_plugin.vocabulary import CONCLUSIONS, INDEX_SECTIONS, colon, empty_claim, section_title, spell


def index_text(title: str, language: Language) -> str:
    relations = spell(INDEX_SECTIONS["relations"], language)
    parts = [f"# {title}", f"## {relations}", "### Related", "NULL", "### Sub", "NULL"]
    return "\n\n".join([*parts, *(f"## {kind.title()}\n\nNULL" for kind in KINDS)]) + "\n"


def item_text(item_id: str, title: str, kind: Kind, language: Language) -> str:
    if kind == "idea":
        fields, bodies = "Status: Proposed", ["NULL", "NULL"]
    else:
        fields = "Reporter: NULL\nStatus: Open\nCurrentAttempt: A1"
        claim = empty_claim(kind, language)
        fourth = f"### {spell(CONCLUSIONS[kind], language)}\n\nNULL\n\n### A1\n\n{claim}\n\n#### code index\n\nNULL"
        bodies = ["NULL", "NULL", "### A1\n\nNULL", fourth, f"- A1{colon(language)}NULL", "NULL"]
    return with_sections(f"{item_id} {written_title(title)}".rstrip(), fields, bodies, kind, language)


def with_sections(title: str, fields: str, bodies: Sequence[str], kind: Kind, language: Language) -> str:
    """Return the text of an item, given the text of each numbered section."""
    sections = (f"## {n}. {section_title(kind, n, language)}\n\n{body}" for n, body in enumerate(bodies, 1))
    return "\n\n".join([f"# {title}", fields, *sections]) + "\n"
