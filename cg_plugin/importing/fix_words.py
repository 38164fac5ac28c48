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
        r"fix(?:es|ing|bugs?)?|(?:bug|hot)[ -]?fix(?:es)?|regressions?|work ?arounds?",
        r"bugs?(?! (?:count|report|track|list|icon|button|label|template|bount))",
        # "Fixed" is often an adjective, so it counts only where it starts a clause or ends a statement.
        r"(?<!position )fixed(?=\.?$)",
        r"(?:^|(?<=[.,:;\]-] )|(?<=and )|(?<=also ))fixed(?! (?:width|size|length|point|position))",
    ),
    "修复|修正|修復|更正|解决(?!方案)|缺陷(?!管理|列表|报告)",
)
# This names a fault so clearly that the verb does not matter. "优化" usually means "improve", for example.
NAMES_A_FAULT = re.compile(r"(?:失败|错误|异常|报错|无效|失效|不生效|不正确|无法\w+?)的?问题")
# These verbs often start the subject of a fix, but need a second sign.
CORRECTIVE = _first_word(
    r"(?:(?:correct|solve|resolve|repair|avoid|prevent|handle|guard|ensure|preserve)(?:s|e?d)?|don't|do not|only)"
    r"(?! unnecessary| redundant| use of)",
    "避免|防止",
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
        r"corrupt\w*|fails|failing|throws|(?:does|do|did|is|are) ?n[o']t (?:work|handle|respect|parse|match|return)\w*",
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
        r"(?:initial|basic) support|expos\w+|set up",
    ),
    "新增|添加|增加|实现",
)
RELEASE_OR_BUMP = _first_word(
    _any_of(
        r"(?:version |releas(?:e|ing) |prepar\w+ (?:for )?(?:release )?)?v?\d+\.\d+\S*(?: release)?$|release$",
        r"releas(?:e|ing) (?:version|v?\d\S*)",
        # In "Upgrade script: …", the word names a part of the product.
        r"(?:bump|upgrad)\w*(?![\w ]*: )",
        r"updat\w+ (?:vendored|bundled|dependenc(?:y|ies)|deps|\S+ to (?:v?\d\S*|current))",
    ),
    r"(?:升级|发布)(?= *[A-Za-z\d]|.*(?:依赖|版本|最新版|\d\.\d))",
)
VERSION_OR_DEPENDENCY = re.compile(r"(?i)\d\.\d|\bv\d|\bversion\b|dependenc|\bdeps\b|依赖|版本")
# These describe a fix and a clean-up equally well.
VAGUE = _first_word(r"(?:use|replace|make|update|improve|reduce|inline|remove|change|pick up)", "改进|调整")
# Such a change is a fix only if its message or the changelog says so.
CLEAN_UP = _first_word(
    "(?:(?:minor|small|some|more|code) )*"
    + _any_of(
        r"support\w*|allow\w*|enabl\w+|refactor\w*|renam\w+|mov(?:e[sd]?|ing)|simplif\w+|clean\w*|document\w*",
        r"optimi[sz]\w+|speed ?up|drop\w*|merg\w+|reformat\w*|rewr[io]t\w+|reimplement\w*|port(?:ed)?",
        r"re-?use|deprecat\w+|rearrang\w+|remov\w+ (?:unused|unnecessary|redundant|dead|deprecated|useless|unneeded)",
    ),
    "支持|重构|优化",
)
# Many projects write "Fixes #12" for a request too. With these verbs it counts only if a fault is described.
REQUESTED = re.compile(rf"(?i)(?!allow)(?:{CLEAN_UP.pattern})|make (?!sure|.*\bwork)|.*\bimprovements\b")
# With a closed issue, these words are enough to describe a fault. "When" counts only in the subject.
HINT_OF_A_FAULT = re.compile(r"(?i)\bcan(?:'t|not)\b|\A.* when ")

# Things whose faults are not bugs of the product.
_CHORES = _any_of(
    r"(?:unit ?)?tests?(?: ?cases?| suite)?|doctests?|ci|build|travis|coverage|lint(?:er|ing)?|ruff|pyright|pmd",
    r"(?:find|spot)bugs|sonar\w*|clirr|(?:code|coding) style",
    r"(?<=fix )style$|(?<=fixed )style$|formatting|white ?spaces?|indent(?:ation)?|line length",
    r"docs?|documentation|(?:code )?comments?|readme|change ?log|licen[sc]e(?: headers?)?|links?|examples?|demos?",
    r"merge|(?:merge )?conflicts?|rebase|imports? (?:order|sorting)|typing|type (?:hints?|annotations?)|raw types?",
    r"(?:compiler|generics?|unchecked) warnings?|dependenc(?:y|ies)|deps|version number|review(?: comments)?|nits?",
    r"wording|naming|svn \w+|(?:param(?:eter)?|variable) names?|usage examples?|based on review|bad merge",
    r"warnings|deprecation warnings?|unused \w+|copyright(?: years?)?|docstrings?|black|prettier",
    r"(?:pr|review|code review) (?:comments|feedback)|pre-commit|github actions?",
)
_FILLERS = (
    r"(?:(?:up|an?|the|to|some|more|few|minor|small|couple(?: of)?|all|remaining|failing|flaky|broken|new) )*"
)
_CHINESE_PROBLEM = r"(?: |的|问题|错误|报错|失败|警告|链接|格式|示例|描述|说明|信息|修复|修正|[。.])*"
CHORE_FIX = re.compile(
    _any_of(
        rf"(?:^|\bfix\w* ){_FILLERS}{_CHORES}(?: {_CHORES})?"
        r"(?:\W*$|[,;.:] | \(| (?:error|issue|warning|failure|violation|problem|fix|complaint|[A-Z]\d+)\w*)",
        rf"\bfix\w* {_FILLERS}(?:\w+ )?"
        r"(?:tests?|ci|build|docs?|documentation|docstrings?|comments?|readme|lint\w*|changelog) "
        r"(?:for|in|on|of|after|with|to|that|when|caused by|due to)\b",
        # In Chinese, the thing that is fixed comes last, before a word for the problem.
        rf"(?:文档|注释|依赖版本|(?:修复|修正|解决) ?(?:ci|lint))(?:[中里].*|{_CHINESE_PROBLEM})$",
        rf"(?:^|修复|修正|解决)了?(?:(?:合并|代码)?冲突|格式|警告){_CHINESE_PROBLEM}$",
    ),
    re.IGNORECASE,
)
NEVER_A_BUG = _words(
    _any_of(
        r"flake8?|pep-?8|checkstyle|(?:py|es|ts|go|style)lint|golangci(?:-lint)?|gometalinter|gofmt|go vet|staticcheck",
        r"mypy|clippy|rubocop|shellcheck|type coverage|javadocs?|fixup|^squash",
        r"in (?:the |a )?(?:docs?|documentation|readme)|in (?:a test|a comment)|(?<=^fix )docs?|docs? fix(?:es)?",
        r"building the docs",
    ),
    "格式化代码|代码格式|单元测试|单测|测试用例|升级依赖",
)
TYPO = _words(
    r"(?:typos?|typographical|spelling|misspell\w*|grammar|grammatical|punctuation)", "错别字|拼写|笔误"
)
# A typo that does this much harm is a bug.
HARM = re.compile(r"(?i)crash|\w(?:Error|Exception)\b(?! message| text)|\bcaus(?:es|ed|ing)\b|崩溃|报错|导致")
CHORE_SCOPE = re.compile(
    r"(?i)docs?|ci|eslint\S*|deps(?:-dev)?|tests?|e2e|lint|build|typos?|readme|changelog|release|demo"
)
