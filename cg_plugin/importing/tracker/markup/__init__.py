"""Turn the body of a bug report into the Markdown of a record's Symptoms.

Markup that is in doubt stays as it was typed: emphasis that is not rendered is harmless, and a lost character is not.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from cg_plugin.importing.tracker.markup.adf import adf_to_html
from cg_plugin.importing.tracker.markup.cleaning import clean_markdown
from cg_plugin.importing.tracker.markup.jira import jira_to_markdown
from cg_plugin.importing.tracker.markup.rich_text import html_to_markdown, is_rich_text
from cg_plugin.text import without_colours

# Some of these serve as placeholders, and half of a surrogate pair cannot be written to a file.
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff]")
_BLANK_LINE = re.compile(r"(?m)^[ \t]*+\xa0[ \t\xa0]*+$")


def report_markdown(body: str | Mapping[str, Any], is_jira: bool) -> str:
    """Return a report as Markdown without headings or attachments, and with `PERSON` for each Jira mention.

    A mapping is in Atlassian Document Format. A string is Jira's wiki markup, an editor's HTML, or Markdown.
    """
    text = body if isinstance(body, str) else adf_to_html(body)
    text = _BLANK_LINE.sub("", _CONTROLS.sub("", without_colours(text)))
    if isinstance(body, str) and is_jira:
        return clean_markdown(jira_to_markdown(text), has_html=False)
    if not isinstance(body, str) or is_rich_text(text):
        return clean_markdown(html_to_markdown(text, keeps_spaces=not isinstance(body, str)), has_html=False)
    return clean_markdown(text, has_html=True)
