"""Turn a commit message into a title and an explanation that can be published."""

from __future__ import annotations

import re
from collections.abc import Iterable

from cg_plugin.files.invisible import strip_invisible
from cg_plugin.files.secrets import ALLOW_MARKER, mask_secrets
from cg_plugin.importing.prefixes import split_prefixes
from cg_plugin.importing.references import ISSUE
from cg_plugin.text import has_han, nfc, printable, shorten, without_colours

_MAX_TITLE, _MAX_TEXT = 120, 6000
_ANY_ISSUE = rf"(?:[\w.-]+(?:/[\w.-]+)?(?=#\d))?(?:#\d+|{ISSUE}|https?://\S+/pull/\d+)"
_LINKING_WORD = (
    r"(?i:fix(?:e[sd]|ing)?|close[sd]?|resolve[sd]?|refs?|references|see(?: also)?|re|related(?: to)?|for|issues?"
    r"|bug|pr|修复|关闭|解决)"
)
# Issues with the words that link to them, as in "Fixes #12 and #13".
_ISSUE_LIST = (
    rf"(?:(?<![A-Za-z]){_LINKING_WORD}[:：]? *)*{_ANY_ISSUE}"
    rf"(?:(?:[,，、&]| and)? *(?:{_LINKING_WORD} )?{_ANY_ISSUE})*"
)
_TRAILER_NAME = (
    r"[a-z]+(?:-[a-z]+)*-(?:by|id|on|to|for|url|with|off)|cc|bcc|authors?|reviewers?|r|subscribers|pr|link"
    r"|(?:reviewed|submitted|reported|obtained|patch|contributed) (?:by|from)|differential revision"
    r"|fixes(?=: [0-9a-f]{7})|作者|审核人?|评审人?|报告人|提交人"
)
# Lines that say nothing about the bug: trailers, lists of issues, and what git or a forge adds.
_BOOKKEEPING = re.compile(
    rf"(?im)^[ *]*(?:(?:{_TRAILER_NAME})[:：].*|(?-i:{_ISSUE_LIST})[.。]?|-{{5,}}|--HG--(?:\n.+)*"
    r"|\(cherry.picked from commit \w+\)|see merge request \S+|merge pull request .*|reverts [\w./-]*[#!]\d+"
    r"|this reverts commit \w+(?:, reversing\s+changes made to \w+)?\.?|(?:# )?conflicts:(?:\n[#\t ].*)*)[ \t]*$\n?"
)
_EMAIL_ADDRESS = re.compile(
    r"[<(]?(?:mailto:)?(?<![\w.+:/%\]-])[\w.+\[\]-]+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}\b[>)]?", re.ASCII
)
_THANKS = (
    r"(?i:(?:many |big |with )?thanks?(?: you)?|thx|kudos|props to|courtesy of|h/t|credits? to|cc:?(?= @))\b"
)
_DONE_BY = (
    r"(?i:(?:as |bug |issue |originally )*(?:reported|found|suggested|submitted|contributed|spotted|noticed|identified"
    r"|discovered|proposed|provided|reviewed|pointed out|requested|patch|idea)(?: and \w+)? (?:by|from))"
    # A user name or a word with a capital must follow, and not the name of a class or a method.
    r"(?=:?\s+(?:@|[A-Z][^\W_A-Z]+\b(?![.(]\w)))"
)
# A clause that gives credit to somebody, up to the end of its sentence.
_CREDIT = re.compile(
    rf"[,;(–—-]* *(?:\b{_THANKS}|\b{_DONE_BY}|感谢|谢谢|多谢)(?:[^.。!！;；)\n]|\.(?=\S)|\n(?=[^\s*-]))*[)!！]?"
)
# A forge's user name, where the words around it show that it is not a decorator or a package.
_USER = r"@[A-Za-z][A-Za-z0-9-]*"
_MENTION = re.compile(
    rf"(\b(?:by|from|per|with|to|as|ping) |\(){_USER}(?![\w/(`-]|\.\w)"
    rf"|()(?<![\w`]){_USER}(?='s\b| (?:said|\w+ed|found|wrote|thinks|and @))"
)
# "Applying Jo's patch" credits somebody by a first name.
_SOMEBODYS_PATCH = re.compile(
    r"\b(?:[A-Z][^\W_A-Z]*\.? ){0,2}[A-Z][^\W_A-Z]+'s(?= (?:\w+ )?(?:patch|fix|test case|suggestion))"
)
# "Applying the patch from X-1, fixing a crash" says what the bug is only after this part.
_APPLYING_A_PATCH = re.compile(
    r"(?i)^(?:apply|applying|adding) [^,.;:]{0,60}?\b(?:patch|fix)\b[^(]*?(?:[,.;:] +| - | to (?=fix)| (?=fixing)|$)"
)
_LEADING_FIX = re.compile(
    r"(?i)^(?:(?:an? |minor |small |quick )?(?:bug ?|hot)?fix(?:e[sd]|ing)?(?: up)?|resolv(?:e[sd]|ing))"
    r"(?! (?:and|or|so) )(?:[\s:：,]+(?:- )?|$)(?:(?:for|to|of|in) )?(?:(?:the|an?) )?"
    r"|^(?:修复|修正|修復|解决)了?[\s:：]*"
)


class Wording:
    """Rewrites the text of commits for one repository. `authors` are the names of the people in its history."""

    def __init__(self, authors: Iterable[str]) -> None:
        # A single English word may also be an ordinary word.
        full_names = {
            nfc(name) for name in authors if " " in name.strip() or (has_han(name) and len(name) > 1)
        }
        self._names_by_start: dict[str, list[str]] = {}
        for name in sorted(full_names, key=len, reverse=True):
            self._names_by_start.setdefault(name[:2], []).append(name)

    def explanation(self, body: str) -> str:
        """Return the part of a message's body that explains the change."""
        text = _BOOKKEEPING.sub("", self._plain(body))
        text = re.sub(rf"(?<=[.。]) *{_ISSUE_LIST}[.。]?$", "", self._without_people(text).rstrip())
        text = re.sub(r"\n\s*\n", "\n\n", "\n".join(line.rstrip() for line in text.split("\n"))).strip("\n")
        text = text if len(text) <= _MAX_TEXT else text[:_MAX_TEXT].rpartition("\n")[0] + "\n…"
        return text if re.search(r"\w", text) else ""

    def title(self, subject: str) -> str:
        """Return a subject without its prefixes, numbers and credits. The result is "" if nothing else is left."""
        _, scope, text = split_prefixes(self._without_people(self._plain(subject)))
        text = re.sub(rf"[(\[（]\s*(?:{_ISSUE_LIST}|[#!]\d+)\s*[)\]）]|\[(?:skip ci|ci skip)\]", "", text)
        text = _APPLYING_A_PATCH.sub("", text)
        text = re.sub(rf"(?: +(?:in|from|of|as per|per|on))?[ ,;:-]*{_ISSUE_LIST}", "", text)
        text = _LEADING_FIX.sub("", " ".join(text.split()).lstrip(":：,. "))
        # A title that was made from a branch's name may begin with the number of its issue.
        text = _LEADING_FIX.sub("", re.sub(r"^(?:(?i:issue|bug) )?\d{4,6} (?=[a-z])", "", text))
        text = re.split(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<=[^.]{4})\. +(?=[A-Z])|。", text)[0]
        text = re.sub(r"^(?:- |and )| -$", "", re.sub(r" *https?://\S+", "", text).strip(" .,;:：，#"))
        if re.fullmatch(
            r"(?i)(?:(?:a |the |some )?(?:bug|issue|problem|error)s?|fix\w*|it|this|that|问题|[\W\d]*)", text
        ):
            return ""
        # An identifier keeps its case.
        if re.match(r"[a-z']+(?:[ ,]|$)", text):
            text = text[0].upper() + text[1:]
        # A scope that names a component is often all that says where the bug is.
        is_component = (
            scope != scope.lower() and scope.lower() not in text.lower() and not re.search(ISSUE, scope)
        )
        return shorten(text, _MAX_TITLE) + (f" ({shorten(scope, 40)})" if is_component else "")

    def _plain(self, text: str) -> str:
        lines = (strip_invisible(line) for line in without_colours(nfc(text)).split("\n"))
        # A message must not be able to turn the masking off.
        return mask_secrets(printable("\n".join(lines)).replace(ALLOW_MARKER, ""))[0]

    def _without_people(self, text: str) -> str:
        # A credit that was a whole sentence leaves a full stop of its own behind.
        text = re.sub(r"(?m)(?:^|(?<=[.。]))\0[.。] *|\0", "", _CREDIT.sub("\0", text))
        text = _EMAIL_ADDRESS.sub("", text)
        text = re.sub(r"(?:/home/|/Users/|[A-Z]:\\Users\\)[^/\\\s]+", "~", text)
        someone = "某位贡献者" if has_han(text) else "a contributor"
        for start in self._names_by_start.keys() & {text[at : at + 2] for at in range(len(text))}:
            for name in (each for each in self._names_by_start[start] if each in text):
                text = re.sub(rf"(?<![A-Za-z]){re.escape(name)}(?![A-Za-z])", someone, text)
        text = _MENTION.sub(lambda match: (match[1] or "") + someone, text)
        return _SOMEBODYS_PATCH.sub(lambda match: _without_name(match[0], someone), text)


def _without_name(words: str, someone: str) -> str:
    """Replace a name such as "Jo Bloggs's". A verb that starts the sentence is kept."""
    verb = re.match(r"\w+(?:ing|ed) |(?:Apply|Add|Use|Merge) ", words)
    return f"{verb[0] if verb else ''}{someone}'s"
