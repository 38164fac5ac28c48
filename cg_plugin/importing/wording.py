"""Turn a commit message into a title and an explanation that can be published."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from cg_plugin.files.outside_text import safe_text
from cg_plugin.importing.people import (
    DONE_BY,
    PERSON,
    Names,
    mark_people,
    names_in_trailers,
    with_anonymous_people,
    without_trailers,
)
from cg_plugin.importing.prefixes import split_prefixes
from cg_plugin.importing.references import ISSUE
from cg_plugin.text import shorten

_MAX_TITLE, _MAX_SUBJECT, _MAX_TEXT = 120, 600, 6000
_ANY_ISSUE = rf"(?:[A-Za-z0-9_.-]+(?:/[A-Za-z0-9_.-]+)?(?=#\d))?(?>#\d+|#I[A-Z0-9]{{5}}|https?://\S+/(?:pull|issues)/\w+|#?{ISSUE})"
_LINKING_WORD = (
    r"(?i:fix(?:e[sd]|ing)?|close[sd]?|resolve[sd]?|refs?|references|see(?: also)?|re|related(?: to)?|for|issues?"
    r"|bug|pr|修复|关闭|解决)"
)
# Issues with the words that link to them, as in "Fixes #12 and #13".
_ISSUE_LIST = (
    rf"(?:(?<![A-Za-z]){_LINKING_WORD}[:：]? *)*{_ANY_ISSUE}"
    rf"(?:(?:[,，、&]| and)? *(?:{_LINKING_WORD} )?{_ANY_ISSUE})*+"
)
_TRAILER_NAME = r"[a-z]+(?:-[a-z]+)*-(?:id|on|for|url)|pr|link|differential revision|fixes(?=: [0-9a-f]{7})"
# Lines that say nothing about the bug: trailers, lists of issues, and what git or a forge adds.
_BOOKKEEPING = re.compile(
    rf"(?im)^[ \t*]*(?:(?:{_TRAILER_NAME})[:：].*|BUG=.*|(?-i:{_ISSUE_LIST})[.。]?|-{{5,}}|--HG--(?:\n.+)*"
    r"|\(cherry.picked from commit \w+\)|see merge request \S+|merge pull request .*|reverts [\w./-]*[#!]\d+"
    r"|this reverts commit \w+(?:, reversing\s+changes made to \w+)?\.?|(?:# )?conflicts:(?:\n[#\t ].*)*)[ \t]*$\n?"
)
# A team's own trailers, such as `Release-Note:`, are known by their form and by being the last paragraph.
_OTHER_TRAILERS = re.compile(r"(?:\A|\n\n)(?:[A-Z][a-z]+(?:-[A-Za-z]+)+: .*\n*)+\Z")
# "Applying the patch from X-1, fixing a crash" says what the bug is only after this part.
_APPLYING_A_PATCH = re.compile(
    r"(?i)^(?:apply|applying|adding) [^,.;:]{0,60}?\b(?:patch|fix)\b[^(]*?(?:[,.;:] +| - | to (?=fix)| (?=fixing)|$)"
)
_LEADING_FIX = re.compile(
    r"(?i)^(?:(?:an? |minor |small |quick )?(?:bug ?|hot)?fix(?:e[sd]|ing)?|resolv(?:e[sd]|ing))"
    # What follows "Fix for" or "Fix in" may not be a title without those words, as in "Fix for loop".
    r"(?: to\b| of\b| for(?= (?:the |an? |#)))?+(?! (?:and|or|so|for|in|up) )"
    r"(?:[\s:：,]+(?:- )?|/|$)(?:(?:the|an?) )?"
    r"|^(?:修复|修正|修復|解决)了?[\s:：]*"
)
# Gitee's keys are also written without `#`. One that has no digit could be a word, except after Chinese text.
_GITEE_KEY = r"I(?=[A-Z]*\d)[A-Z0-9]{5}|(?<=[\u3400-\u9fff].)I[A-Z]{5}(?=.$)"
_IN_BRACKETS = re.compile(
    rf"[(\[（]\s*(?:{_ISSUE_LIST}|!\d+|{_GITEE_KEY}|{PERSON}|skip ci|ci skip)\s*[)\]）]"
)
# A reference elsewhere in a title is part of the sentence. So is one after a word such as "by".
_LEADING_REFERENCE = re.compile(rf"^(?:{_ISSUE_LIST}|(?i:issue|bug) \d+\b|https?://\S+)[\s:：,，.;-]*")
_TRAILING_REFERENCE = re.compile(
    rf"(?P<kept>\b(?:by|with|after|since|(?<!related )to) {_ANY_ISSUE}$|\b(?:to|for|of|on|at|from|with) https?://\S+$(?<!\d))"
    rf"|(?:(?: +(?:in|from|of|as per|per|on|to))?[ ,，;:-]*{_ISSUE_LIST}|[ ,，;:：-]*(?:see )?https?://\S+)++$"
)
_CREDIT_IN_TITLE = re.compile(rf",? *(?:{DONE_BY}|\bby) {PERSON}(?!')|(?<=[^\x00-\x7f]) *{PERSON}$")
_END_OF_SENTENCE = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?:(?<=[^.]{4})|(?<=\d\.\w))\. +(?=[A-Z])|。"
)
_SAYS_NOTHING = re.compile(
    r"(?i)(?:(?:an?|the|some|more|few|several|various|other|minor|small|for|it|this|that"
    r"|(?:bug|issue|problem|error)s?|(?:bug)?fix\w*)\b|一些|若干|问题|[\W\d])*+"
)


class Wording:
    """Rewrites the text of commits for one repository. `authors` are the names of the people in its history."""

    def __init__(self, authors: Iterable[str], others: Sequence[Names] = ()) -> None:
        self._names = [Names(authors), *others]

    def for_messages(self, messages: str) -> Wording:
        """Return a copy that also knows the people whom the trailers of these messages name."""
        return Wording(names_in_trailers(messages), self._names)

    def explanation(self, body: str) -> str:
        """Return the part of a message's body that explains the change."""
        text = _OTHER_TRAILERS.sub("", _BOOKKEEPING.sub("", without_trailers(safe_text(body))).strip("\n"))
        text = with_anonymous_people(mark_people(text, self._names))
        text = re.sub(rf"(?<=[.。]) *{_ISSUE_LIST}[.。]?$", "", text.rstrip())
        text = re.sub(r"\n\s*\n", "\n\n", "\n".join(line.rstrip() for line in text.split("\n"))).strip("\n")
        text = text if len(text) <= _MAX_TEXT else text[:_MAX_TEXT].rpartition("\n")[0] + "\n…"
        return text if re.search(r"\w", text) else ""

    def title(self, subject: str) -> str:
        """Return a subject without its prefixes, numbers and credits. The result is "" if nothing else is left."""
        _, scope, text = split_prefixes(mark_people(safe_text(subject)[:_MAX_SUBJECT], self._names))
        text = _APPLYING_A_PATCH.sub("", _IN_BRACKETS.sub("", text))
        text = " ".join(_CREDIT_IN_TITLE.sub("", text).split()).lstrip(":：,. ")
        # A subject may start with the part of the code that it changes, as in "parser: Fix …".
        area, _, rest = text.partition(": ")
        has_area = (
            re.fullmatch(r"[\w./-]+", area) and not _LEADING_FIX.match(area) and _LEADING_FIX.match(rest)
        )
        if has_area:
            scope, text = area, rest
        text = _without_references(text)
        if _SAYS_NOTHING.fullmatch(text):
            return ""
        text = with_anonymous_people(text)
        # An identifier keeps its case.
        if re.match(r"[a-z']+(?:[ ,]|$)", text):
            text = text[0].upper() + text[1:]
        # A scope that names a component is often all that says where the bug is.
        is_component = (has_area or scope != scope.lower()) and not re.search(f"{ISSUE}|{PERSON}", scope)
        shows_scope = is_component and scope.lower() not in text.lower()
        return shorten(text, _MAX_TITLE) + (f" ({shorten(scope, 40)})" if shows_scope else "")


def _without_references(text: str) -> str:
    """Return the first sentence of a subject, without "Fix" at its start or references at either end."""
    for pattern in (_LEADING_REFERENCE, _LEADING_FIX) * 2:
        text = pattern.sub("", text)
    sentence = _END_OF_SENTENCE.split(text)[0].rstrip(" .,;:")
    sentence = _TRAILING_REFERENCE.sub(r"\g<kept>", sentence).strip(" .,;:：，").rstrip(" #(")
    return re.sub(r"^(?:- |and )| -$", "", sentence)
