"""Split the type and the scope from a commit's subject, as in `fix(cart): …` and `[bugfix] Cart: …`."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from cg_plugin.importing.references import ISSUE

_FIX_TYPES = (
    r"fix(?:e[sd]|bug)?|bug(?: ?-?fix(?:e[sd])?)?|hot-?fix|regression|security"
    r"|修复|修正|缺陷|问题修复|bug修复|🐛|🚑"
)
_OTHER_TYPES = (
    r"feat(?:ure)?s?|new(?: feature| component)?|add(?:ed)?|enh(?:ancement)?|improve(?:ments?|d)?|perf(?:ormance)?"
    r"|refactor(?:ing)?|style|docs?|documentation|javadoc|chore|build|ci|tests?|tst|types?|typo|lint|deps?|release"
    r"|changelog|wip|maint|cln|cleanup|breaking(?: changes?)?|demo|examples?|update|✨|📝|♻|🎨|⚡|✅|👷|⬆|🔖"
    r"|新增|新功能|功能|特性|文档|重构|优化|测试|构建|样式|格式|发布"
)
_GITMOJI = {":bug:": "🐛", ":ambulance:": "🚑", ":sparkles:": "✨", ":memo:": "📝", "\ufe0f": ""}
_TYPE = rf"(?P<fix>{_FIX_TYPES})|{_OTHER_TYPES}"
_TYPE_PREFIXES = (
    re.compile(
        rf"(?i)(?:{_TYPE}) ?(?:[(（](?P<scope>[^()（）]*)[)）] ?!?[:：]?|!?[:：](?!:)|- |(?<=[^\w\s]))"
    ),
    re.compile(rf"(?i)[\[【](?:{_TYPE})[\]】][:：]? *(?:(?P<scope>[\w/&-]+)[:：] )?"),
)
# What may come before the type: issues, a tag in brackets such as the name of a branch, and the words with which
# Gitee starts the message of an edit in the browser.
_NOISE = re.compile(
    rf"(?:[\[(]?(?:(?i:issue|bug) ?)?(?:{ISSUE}|#N/?A)[\])]?|(?i:fix(?:e[sd])?) {ISSUE}(?=:)"
    r"|^update [\w./-]+\.\w+\. (?=\S)|\[(?:v?\d[\w.]*|\w+ (?:ci|skip)|MRG[+\d ]*)\]|[\s:：,.*-])*",
    re.ASCII,
)


class Subject(NamedTuple):
    type: Literal["fix", "other"] | None
    scope: str
    text: str


def split_prefixes(subject: str) -> Subject:
    for code, emoji in _GITMOJI.items():
        subject = subject.replace(code, emoji)
    text = _without_noise(subject)
    for pattern in _TYPE_PREFIXES:
        if match := pattern.match(text):
            # An emoji may be followed by the type in words.
            inner = split_prefixes(text[match.end() :])
            scope = match["scope"] or inner.scope
            return Subject("fix" if match["fix"] and inner.type != "other" else "other", scope, inner.text)
    return Subject(None, "", text)


def _without_noise(text: str) -> str:
    noise = _NOISE.match(text)
    # A text may begin with the name of an option or a hidden file.
    end = len(noise[0].rstrip("-.*")) if noise else 0
    return text[end:].strip()
