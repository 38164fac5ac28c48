"""The words, in English and Chinese, by which a message is recognised as a fix, a feature or a chore."""

from __future__ import annotations

import re


def _any_of(*lines: str) -> str:
    return f"(?:{'|'.join(lines)})"


def _words(english: str, chinese: str) -> re.Pattern[str]:
    """Return a pattern for whole English words that are not part of a name or a path, and for Chinese words."""
    return re.compile(rf"(?<![A-Za-z0-9_./`-]){english}(?![A-Za-z0-9_`(-])|{chinese}", re.IGNORECASE)


def _first_word(english: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"{english}(?![\w.(])|{chinese}", re.IGNORECASE)


FIX_WORD = _words(
    _any_of(
        r"fix(?:es|ing)?|(?:bug|hot)[ -]?fix(?:es)?|bugs?|regressions?|work ?arounds?",
        # "Fixed" is often an adjective, so it counts only where it starts a clause.
        r"(?:^|(?<=[.,:;\]-] )|(?<=and )|(?<=also ))fixed(?! (?:width|size|length|point|position))",
    ),
    "修复|修正|修復|解决|缺陷",
)
# With these words, a subject that starts as a feature is a fix too, as in "Add a test and a fix for the parser".
FIX_IN_LATER_CLAUSE = re.compile(
    r"(?i)(?:^\w+|\band|\bto|[,;.+-]) (?:(?:an?|the|this|also|code|\w+'s) )*(?:bug ?)?fix(?:e[sd]|ing)?\b(?!:? ?#)"
    r"|[，；并]\s*修复"
)
# These are clear enough to count anywhere in a long message.
STATES_A_FIX = re.compile(
    r"(?i)\bto fix this\b|\bthis (?:\w+ )?fixes (?:an?|the) (?:\w+ )?(?:bug|crash|regression)"
)
SYMPTOM = _words(
    _any_of(
        r"crash\w*|segfault|panics?|deadlock\w*|hangs?|leak\w*|race|overflow\w*|infinite (?:loop|recursion)",
        r"off.by.one|NPE|(?-i:[A-Z]\w+(?:Error|Exception))|incorrect(?:ly)?|wrong(?:ly)?|erroneous\w*|broken",
        r"corrupt\w*|fails|throws|(?:does|do|did|is|are) ?n[o']t (?:work|handle|respect|parse|match|return)\w*",
    ),
    "崩溃|死锁|泄[漏露]|报错|异常|失效|无效|不生效|不正确",
)
# How a changelog describes the behaviour after a fix.
RESULT_OF_A_FIX = re.compile(
    r"(?i)\bno longer\b(?! (?:support|depend|requir|a dep|used|need))|\bcorrectly\b|不再"
)

FEATURE = _first_word(
    _any_of(
        r"add(?:s|ed|ing)?(?! (?:an? )?(?:missing|check|guard|null|handling))|implement\w*|introduc\w+|new",
        r"(?:initial|basic) support|expos\w+",
    ),
    "新增|添加|增加|实现",
)
RELEASE_OR_BUMP = _first_word(
    _any_of(
        r"(?:version |releas(?:e|ing) |prepar\w+ (?:for )?(?:release )?)?v?\d+\.\d+\S*(?: release)?$|release$",
        r"releas(?:e|ing) (?:version|v?\d\S*)|bump\w*|upgrad\w+",
        r"updat\w+ (?:vendored|bundled|\S+ to (?:v?\d\S*|current))",
    ),
    "升级|发布",
)
# These describe a fix and a clean-up equally well.
VAGUE = _first_word(r"(?:use|replace|make|update|improve|reduce|inline|remove|change|pick up)", "改进|调整")
# Such a change is a fix only if its message or the changelog says so.
CLEAN_UP = _first_word(
    _any_of(
        r"support\w*|allow\w*|enabl\w+|refactor\w*|renam\w+|mov(?:e[sd]?|ing)|simplif\w+|clean\w*|document\w*",
        r"optimi[sz]\w+|speed ?up|drop\w*|merg\w+|reformat\w*|rewr[io]t\w+|reimplement\w*|port(?:ed)?",
        r"re-?use|deprecat\w+|rearrang\w+|remov\w+ (?:unused|unnecessary|redundant|dead|deprecated|useless|unneeded)",
    ),
    "支持|重构|优化",
)

# Things whose faults are not bugs of the product.
_CHORES = _any_of(
    r"(?:unit ?)?tests?(?: ?cases?| suite)?|doctests?|ci|build|travis|coverage|lint(?:er|ing)?|ruff|pyright|pmd",
    r"(?:find|spot)bugs|sonar\w*|clirr|(?:code|coding) style|formatting|white ?spaces?|indent(?:ation)?|line length",
    r"docs?|documentation|(?:code )?comments?|readme|change ?log|licen[sc]e(?: headers?)?|links?|examples?|demos?",
    r"merge|(?:merge )?conflicts?|rebase|imports? (?:order|sorting)|typing|type (?:hints?|annotations?)|raw types?",
    r"(?:compiler|generics?|unchecked) warnings?|dependenc(?:y|ies)|deps|version number|review(?: comments)?|nits?",
    r"wording|naming|svn \w+|(?:param(?:eter)?|variable) names?|usage examples?|based on review|bad merge",
)
_FILLERS = r"(?:(?:up|an?|the|to|some|more|few|minor|small|all|remaining|failing|flaky|broken|new) )*"
CHORE_FIX = re.compile(
    _any_of(
        rf"(?:^|\bfix\w* ){_FILLERS}{_CHORES}"
        r"(?:\W*$|[,;.:] | \(| (?:error|issue|warning|failure|violation|problem|fix|complaint|[A-Z]\d+)\w*)",
        rf"\bfix\w* {_FILLERS}(?:\w+ )?(?:tests?|ci|build|docs?|documentation|comments?|readme|lint\w*|changelog) "
        r"(?:for|in|on|of|after|with|to|that|when)\b",
    ),
    re.IGNORECASE,
)
NEVER_A_BUG = _words(
    _any_of(
        r"typos?|typographical|spelling|misspell\w*|grammar|grammatical|punctuation|javadocs?|docstrings?|flake8?",
        r"pep-?8|checkstyle|pylint|eslint|mypy|in (?:the |a )?(?:docs?|documentation|readme|comments?)|fixup|squash",
        r"(?<=^fix )docs?|docs? fix(?:es)?|building the docs",
    ),
    "错别字|拼写|笔误|注释|文档|格式化代码|代码格式|单元测试|单测|测试用例|依赖版本|升级依赖",
)
# A typo that does this much harm is a bug.
HARM = re.compile(r"(?i)crash|\w(?:Error|Exception)\b|\bcaus(?:es|ed|ing)\b|崩溃|报错|导致")
CHORE_SCOPE = re.compile(
    r"(?i)docs?|ci|deps(?:-dev)?|tests?|e2e|lint|build|typos?|readme|changelog|release|demo"
)
