"""Make the texts of issues safe to publish: no secrets, addresses or people, and otherwise as they were typed."""

from __future__ import annotations

import re
from collections.abc import Collection

from cg_plugin.files.outside_text import safe_text
from cg_plugin.importing.people import (
    PERSON,
    Names,
    mark_known_people,
    with_anonymous_people,
    without_addresses,
)
from cg_plugin.importing.tracker.columns import FORGES
from cg_plugin.importing.tracker.issues import Issue
from cg_plugin.importing.tracker.markup import report_markdown
from cg_plugin.text import shorten, without_colours

_MAX_TITLE, _MAX_TEXT = 250, 200_000
_BUG_PREFIX = re.compile(
    r"(?i)^(?:🐛 ?)?(?:[\[【] ?bug(?: report)? ?[\]】][:：]?|bug(?: report)?(?:: |：)) *(?=\S)"
)
_MENTION = r"@[A-Za-z][\w-]*+(?![(@]|[./]\w)"
# A name with a capital may be an annotation, so it counts only where somebody is being addressed.
_ADDRESSED = re.compile(
    rf"(?:(?i:\b(?:cc|ping|thanks|thank you|hi|hey|hello|by|ask|fyi))[:,]? |{PERSON})(?:(?:[ ,/()]|and)*{_MENTION})+"
    rf"|{_MENTION}(?=[:,]? (?:can|could|would|please|said|says|reported|suggested|wrote)\b)"
)
# A mention in a forge's Markdown, or else the code in which `@name` is none.
_MENTION_OR_CODE = re.compile(
    r"(?ms)(?P<code>^ *(?P<fence>`{3,}|~{3,}).*?^ *(?P=fence)|`[^`\n]*`|^(?: {4}|\t)[^\n]*|^ *@\w+$)"
    rf"|(?<![^\s,(/，：])(?=@[a-z]|@\w*[\d-]){_MENTION}"
)
# This shows that a text is Jira's, even if the columns of its export do not.
_JIRA_MARKUP = re.compile(
    r"(?m)\{(?:code|noformat|quote|panel)[:}]|^h[1-6]\. |\[~\w|![^\s!]+\.(?:png|jpg)[!|]"
)
# These name an account, and are ordinary words too.
_SHARED_ACCOUNTS = frozenset(
    "administrator anonymous closed default developer jenkins nobody support system tester unassigned unknown".split()
)


class ReportWording:
    """Rewrites the texts of an export's issues."""

    def __init__(self, issues: Collection[Issue]) -> None:
        self._names = Names(name for issue in issues for name in issue.people)

    def line(self, text: str, issue: Issue, width: int = 60) -> str:
        """Return a short value, such as a version, as one line."""
        return shorten(self._without_people(safe_text(text), issue), width)

    def title(self, issue: Issue) -> str:
        return self.line(_BUG_PREFIX.sub("", issue.title), issue, _MAX_TITLE) or issue.key

    def text(self, issue: Issue) -> str | None:
        """Return the report as Markdown, or None if the export has no descriptions."""
        if issue.body is None:
            return None
        body = without_colours(issue.body).replace(PERSON, "") if isinstance(issue.body, str) else issue.body
        is_jira = issue.tracker == "Jira" or (
            issue.tracker not in FORGES and bool(_JIRA_MARKUP.search(str(body)))
        )
        text = PERSON.join(map(safe_text, report_markdown(body, is_jira).split(PERSON)))
        if issue.tracker in FORGES:
            text = _MENTION_OR_CODE.sub(lambda match: match["code"] or PERSON, text)
        text = self._without_people(text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]} …", issue)
        return "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")

    def _without_people(self, text: str, issue: Issue) -> str:
        text = mark_known_people(without_addresses(text, "(address)"), [self._names])
        if "@" in text:
            text = _ADDRESSED.sub(lambda match: re.sub(_MENTION, PERSON, match[0]), text)
        # A user name may be an ordinary word, so it is looked for only in its owner's issues, and only if it is long.
        for name in issue.people:
            if (
                (len(name) > 5 or not name.isalpha())
                and name.lower() not in _SHARED_ACCOUNTS
                and name[0].isalpha()
            ):
                text = re.sub(rf"(?a)(?<![\w./-])@?{re.escape(name)}(?![\w/-]|\.\w)", PERSON, text)
        return with_anonymous_people(text)
