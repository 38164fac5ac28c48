"""Find the issues, commits and pull requests that a commit message refers to."""

from __future__ import annotations

import re
from typing import NamedTuple

# These look like a tracker's key, but name a standard or a version.
_NOT_TRACKERS = (
    "UTF|UCS|ISO|SHA|MD|CVE|CWE|GHSA|RFC|PEP|JDK|JSR|JEP|ES|AES|RSA|TLS|HTTP|GMT|UTC|CP|GB|IEEE|X|WIN|RC"
)
_KEY = rf"(?<![\w-])(?!(?:{_NOT_TRACKERS})-)[A-Z][A-Z0-9]{{1,14}}-\d+(?![\w-]|\.\d)"
# An issue as `#12`, `GH-12`, a tracker's key or an address. `owner/name#12` is in another repository.
ISSUE = rf"(?:https?://\S+/(?:issues/\d+|browse/{_KEY})|(?<![A-Za-z0-9_/&])#(?:\d+|I[A-Z0-9]{{4,6}})(?![A-Za-z0-9])|(?i:\bgh-)\d+|{_KEY})"
_ISSUES = rf"{ISSUE}(?:(?:[,，、&]| and)? *{ISSUE})*"
# In "Fix GPT-4 token count", what looks like a key only describes the next word.
_KEY_BEFORE_NOUN = rf"{_KEY} (?!(?:and|by|for|in|on|with|where|when|so|too)\b)(?:[a-z]|(?<=-\d )[A-Z])"
_CLOSING = re.compile(
    r"(?P<negation>(?i:(?:not|n't|never|without) (?:(?:yet|fully|really|completely) )?)|未|没有?|不能|无法)?"
    rf"(?P<word>(?i:\b(?:fix(?:e[sd]|ing)?|close[sd]?|closing|resolve[sd]?|resolving))|修复|解决|关闭)"
    rf"(?i:[:：]? *(?:for |the )?(?:issues? |bugs? )?)\[?(?!{_KEY_BEFORE_NOUN})(?P<issues>{_ISSUES})",
    re.ASCII,
)
# Issues that stand apart from a subject's sentence: at its start, in brackets, or at its end unless it is an object.
_LABEL = re.compile(
    rf"(?:^(?:\w+(?:\(.*?\))?[:：] *)?|[(\[（【]|(?:[,.;:，。]| -) *(?={_ISSUES}\W*$)|\bfor (?=issue|bug)"
    r"|(?<!color )(?<!colour )(?<! after )(?<! from )(?<! since )(?<! in )(?<! by )(?<! of )(?<! to )"
    r"(?<! see )(?<! until )(?<! debug )(?=#\d+\W*$))"
    rf"(?i:issue |bug )?(?P<issues>{_ISSUES})",
    re.ASCII | re.MULTILINE,
)
# A number at the start of a branch's name or after a word for an issue. A date or a version is none.
_NUMBER_IN_BRANCH = re.compile(
    r"(?i)(?:^|(?<!release)(?<!releases)/|(?<![a-z])(?:issues?|bug|fix|bugfix|hotfix|gh)[-_#]?)#?(\d+)(?![a-z\d]|[-_.][\dx]+\b)"
)
_HASH = r"(?<![0-9A-Za-z])[0-9a-f]{7,64}(?![0-9A-Za-z])"
_REVERT_TITLE = re.compile(
    r"(?i)\W*(?:revert|back(?:ed)? out\b|(?P<ambiguous>undo\b|roll(?:ed)? ?back\b|回滚|回退|撤销))"
)
# The commits or pull requests that directly follow a verb, as in "Undo the change from #8".
_DIRECT_OBJECT = re.compile(
    rf"(?i)(?:[\s:：,、]|the|of|from|in|and|pr|pull request|commits?|changes?|fix|提交|#\d+|{_HASH})*"
)
_REVERTED_COMMIT = re.compile(
    rf"(?:This\s+reverts|(?im:^\W*reverts?|^backed out))\s+(?:commit\s+|changeset\s+)?({_HASH})"
)
_REGRESSION = re.compile(
    rf"(?i)\b(?:regress(?:ion|ed)|introduced|caused|broken|broke)\s+(?:introduced\s+|caused\s+)?(?:from|in|by|since|of)"
    rf"[:\s]+(?:commit\s+|PR\s*)?[`(]?({_HASH}|#\d+)|(?m:^Fixes: ({_HASH}))|[由是] ?({_HASH}|#\d+) ?(?:引入|导致)"
)


class Revert(NamedTuple):
    """The ways in which a message names what it reverts."""

    hashes: list[str]
    pull_requests: list[str]
    # The title of the reverted change, or "".
    title: str


def issues_in(text: str) -> list[str]:
    """Return the issues that a text names, each as `#12` or as a key."""
    return list(dict.fromkeys(map(_normalised, re.findall(ISSUE, text, re.ASCII))))


def closed_issues(text: str) -> list[str]:
    """Return the issues that follow a word such as "Fixes" or "Closes"."""
    return issues_in(" ".join(match["issues"] for match in _closing_phrases(text)))


def fixed_issues(text: str) -> list[str]:
    """Return the issues that follow a form of "fix". "Closes" is used for features just as often."""
    fixing = (match for match in _closing_phrases(text) if match["word"].lower().startswith(("fix", "修复")))
    return issues_in(" ".join(match["issues"] for match in fixing))


def labelled_issues(subjects: str) -> list[str]:
    """Return the issues that label a subject, as in "SHOP-7: …". `subjects` has one subject on each line."""
    return issues_in(" ".join(match["issues"] for match in _LABEL.finditer(subjects)))


def issues_in_branch(name: str) -> list[str]:
    """Return the issues that a branch may be named after, as in `bugfix/shop-7-total` or `12-total`."""
    keys = re.findall(r"(?<![A-Z0-9])[A-Z][A-Z0-9]{1,14}-\d+(?![A-Z\d]|\.\d)", name.upper())
    return [*keys, *(f"#{number}" for number in _NUMBER_IN_BRANCH.findall(name))]


def _closing_phrases(text: str) -> list[re.Match[str]]:
    return [match for match in _CLOSING.finditer(text) if not match["negation"]]


def _normalised(issue: str) -> str:
    last = issue.rpartition("/")[2]
    return f"#{last}" if last.isdigit() else re.sub(r"(?i)^gh-", "#", last)


def is_revert_title(title: str) -> bool:
    return _REVERT_TITLE.match(title) is not None


def read_revert(title: str, text: str) -> Revert | None:
    """Return what a change says that it reverts, or None if it is no revert. `text` has all its messages."""
    hashes = _REVERTED_COMMIT.findall(text)
    if not (verb := _REVERT_TITLE.match(title)):
        return Revert(hashes, [], "") if hashes else None
    quoted = re.search(r'["“](.*)["”]|^\w+(?:\(.*?\))?[:：] *(.+)', title)
    named = _REGRESSION.sub("", _CLOSING.sub("", re.sub(r'["“].*["”]', "", title[verb.end() :])))
    # A program also undoes things and rolls them back, as in "Roll back the transaction that #8 opens".
    if verb["ambiguous"] and (direct_object := _DIRECT_OBJECT.match(title, verb.end())):
        named = direct_object[0]
    pull_requests = re.findall(r"(?m)^Reverts [\w./-]*([#!]\d+)", text) + re.findall(r"#\d+", named)
    return Revert(hashes + re.findall(_HASH, named), pull_requests, quoted[1] or quoted[2] if quoted else "")


def cherry_picked_from(text: str) -> list[str]:
    return re.findall(rf"cherry.picked from commit ({_HASH})", text)


def regression_sources(text: str) -> list[str]:
    """Return the commits and pull requests that the text blames for the bug."""
    return [match[match.lastindex or 0] for match in _REGRESSION.finditer(text)]
