"""Remove the people from a commit message: trailers, credits, names, user names and addresses.

A word that could also be ordinary text is taken for a name only where the words around it describe a person.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from cg_plugin.text import has_han, nfc

# This stands for a person until the text is finished. Control characters have been removed from the text by then.
PERSON = "\1"

_HAN = r"\u3400-\u9fff"
_COMMON_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许邓韩冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢"
    "姚沈钟姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严莫孔汤"
)
_CHINESE_NAME = rf"[{_COMMON_SURNAMES}][{_HAN}]{{1,2}}"
# A word with one capital. The name of a class or a method does not match.
_CAPITALISED = r"[A-ZÀ-Þ][^\W_A-Z\d]+\b(?![.(]\w)"
_MORE_OF_A_NAME = rf"(?:[ \n-](?:[A-Z]\.? )?{_CAPITALISED})"
_ANY_NAME, _FULL_NAME = f"{_CAPITALISED}{_MORE_OF_A_NAME}{{0,3}}", f"{_CAPITALISED}{_MORE_OF_A_NAME}{{1,3}}"
_USER = r"(?<![\w`])@[A-Za-z][A-Za-z0-9_-]*+(?![/(`]|\.\w| ?(?:decorator|annotation|注解))"

_ROLE = (
    r"[a-z]+(?:-[a-z]+)*-(?:by|to|with|off)|b?cc|r|qa|tested|reviewed|approved|credits?|thanks"
    r"|(?:(?:co-?)?author|committer|reviewer|approver|reporter|assignee|tester|subscriber|contact)s?"
    r"|(?:signed.off|co.authored|authored|acked|tested|approved|reviewed|submitted|reported|suggested|obtained"
    r"|patch|contributed) (?:by|from)"
    r"|作者|审核|评审|(?:审核|评审|报告|提交|反馈|发现|测试|负责|处理|修改|修复|开发|联系)(?:人员?|者)"
)
_TRAILER = re.compile(rf"(?im)^[ \t*]*(?:(?:{_ROLE})[:：]|(?-i:R|TBR|CC)=)(.*)\n?")
_EMAIL_ADDRESS = re.compile(
    # The user of a URL or of a git remote looks like an address, and so does a file such as `icon@2x.png`.
    # So does the Kerberos name of a service, `service/host@REALM`.
    r"(?P<kept>://[^\s/]*@|\bgit@|(?<=\w)/[\w.-]++@[A-Z\d.-]++(?![a-z]))"
    rf"|[<(\[]?(?:mailto:)?(?:(?:[^\W{_HAN}]|[.+-]|\[bot\]){{1,64}}+|[{_HAN}]{{1,4}})"
    r"@(?![\w.-]+\.(?:png|jpe?g|gif|svg|webp|css|js|json)\b)(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}[>)\]]?"
)
# A path that ends after the second part, such as `/home/index`, is more often a route.
_HOME_FOLDER = re.compile(r"(?<![\w.])(?:/home/|/Users/|[A-Z]:\\Users\\)[^/\\\s]+(?=[/\\])")

_THANKS = (
    r"(?i:(?:many |big |special |with )?thanks?(?: you)?|thx|kudos|props|courtesy of|h/t|credits?(?= to)|cc)"
)
# Only a person does these things.
_PERSON_DID = r"suggested|submitted|contributed|spotted|noticed|proposed|reviewed|pointed out|patch|idea"
# A program may do these too, as in "the error reported by Postgres".
_ANYTHING_DID = r"reported|found|caught|identified|discovered|provided|requested"
_BY = r"(?: and \w+)? (?:by|from):?"
DONE_BY = rf"(?i:(?:as |bug |issue |originally )*(?:{_PERSON_DID}|{_ANYTHING_DID}){_BY})"
_BEFORE_A_PERSON = (
    rf"\b(?:{DONE_BY}|{_THANKS}(?: to)?:?|(?i:ping|ask(?:ed)?|according to"
    r"|(?:discuss|pair|talk|chat|agree|debugg)\w*(?: \w+)? (?:with|to)"
    r"|(?:feedback|review|comments?|suggestions?|help|report|fix|work|PR) (?:from|by|of)))\s"
)
_AFTER_A_PERSON = (
    r",? (?:said|says|saw|found|wrote|thinks|reported|noticed|suggested|asked|mentioned|spotted|pointed|confirmed"
    r"|discovered|proposed|please|(?:can|could|would) you)\b"
    r"|'s (?:\w+ )?(?:patch|fix|test case|suggestion|idea|report)"
    r"| ?(?:反馈|报告|发现|提出|指出|建议)"
)
# A verb before "Jo's patch". It has a capital at the start of a sentence, but is not part of the name.
_TAKING = r"(?i:\w+(?:ing|ed)|apply|add|use|merge) "
_END_OF_NAME = r"(?=[.,;:!)]|$| [(<]| (?:in|on|at|via|for|and)\b)"
# In each pattern, the group is a person, although the history may have no author of that name.
_PEOPLE_BY_CONTEXT = tuple(
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rf"(?:{_BEFORE_A_PERSON}|\b(?i:by|from|per) |\(|{PERSON}(?:,| and)? )({_USER})",
        rf"({_USER})(?={_AFTER_A_PERSON}|'s\b| and @)",
        rf"^({_USER})[,:] ",
        rf"(?<![A-Za-z0-9])(@(?:{_CHINESE_NAME}|(?<=\s@)[{_HAN}]{{2,8}}$))",
        rf"\b(?i:(?:{_PERSON_DID}){_BY})\s({_ANY_NAME})",
        rf"\b(?:{DONE_BY}|(?i:thanks to))\s({_FULL_NAME}){_END_OF_NAME}",
        rf"(?:^|[.(] ?|\b(?=as )){DONE_BY}\s({_ANY_NAME}){_END_OF_NAME}",
        rf"\b(?!{_TAKING})({_FULL_NAME})'s (?:\w+ ){{0,2}}(?:patch|fix|test|report|suggestion)",
        rf"\b(?!{_TAKING})({_ANY_NAME})'s (?:\w+ )?(?:patch|test case|suggestion)",
        rf"\b{_TAKING}({_ANY_NAME})'s (?:\w+ )?fix",
        rf"由({_CHINESE_NAME})(?={_AFTER_A_PERSON}|修复|提供|提交)",
    )
)
_WORD = r"[^\W_][\w-]*"
# In each pattern, the group is a person if it is a word of an author's name.
_AUTHORS_BY_CONTEXT = tuple(
    re.compile(pattern)
    for pattern in (
        rf"{_BEFORE_A_PERSON}({_WORD}{_MORE_OF_A_NAME}*)",
        rf"(?<![\w./@-])由?({_WORD}?)(?={_AFTER_A_PERSON})",
        rf"({_USER})",
    )
)
_REASON_FOR_THANKS = r"\w{0,12}(?:反馈|贡献|提供|指出|建议)"
_START_OF_CLAUSE = r"(?:^|(?<=[.!?。！，；])|(?<=\d )|[,;(（–—]| -+)[ \t]*"
# A clause that gives credit to somebody, up to the end of its sentence.
_CREDIT = re.compile(
    rf"(?m)(?:{_START_OF_CLAUSE}(?:{DONE_BY}\s+{PERSON}"
    # "Thanks to a stale cache" and "Thank you page" thank nobody.
    rf"|{_THANKS}(?=,? (?:to (?!(?:an?|the|this|that|its|our) )|for |[A-Z]|[\w-]+(?:[!)]| for ))|[!.]))"
    rf"|(?:{_START_OF_CLAUSE}| ?\b){_THANKS}(?: to)?[:,]?\s{PERSON}"
    rf"|[，,(（ ]{{0,3}}(?:感谢|谢谢|多谢)(?= ?(?:[{PERSON}@A-Za-z]|{_CHINESE_NAME}|{_REASON_FOR_THANKS})))"
    r"(?:[^.。!！;；)）\n]|\.(?=\S)|\n(?=[^\s*-]))*[)）!！]?"
)


class Names:
    """The names of some people, indexed so that a text can be searched for thousands of them."""

    def __init__(self, names: Iterable[str]) -> None:
        # A single word, such as "travis" or "管理员", may also be an ordinary word.
        self.words: set[str] = set()
        self._full_names_by_start: dict[str, list[str]] = {}
        for name in filter(None, {nfc(each).strip() for each in names}):
            if (word := name.split()[0]) not in ("The", "A", "An"):
                # A user name is often the full name in one word.
                self.words |= {word, name.replace(" ", "").lower()}
            if " " in name or re.fullmatch(_CHINESE_NAME, name):
                self._full_names_by_start.setdefault(name[:2], []).append(name)

    def full_names_in(self, text: str) -> list[str]:
        starts = self._full_names_by_start.keys() & {text[at : at + 2] for at in range(len(text))}
        return [name for start in starts for name in self._full_names_by_start[start] if name in text]


def names_in_trailers(message: str) -> list[str]:
    values = (value.partition("<")[0] for value in _TRAILER.findall(message))
    names = (name.strip(" @") for value in values for name in re.split("[,，、]", value))
    return [name for name in names if re.fullmatch(rf"{_FULL_NAME}|{_WORD}", name)]


def without_trailers(text: str) -> str:
    """Remove the lines that name somebody's role, such as `Signed-off-by:` and `Reporter:`."""
    return _TRAILER.sub("", text)


def without_addresses(text: str, replacement: str = "") -> str:
    """Replace e-mail addresses, and shorten each home folder to `~`."""
    if "@" in text:
        text = _EMAIL_ADDRESS.sub(lambda match: match["kept"] or replacement, text)
    return _HOME_FOLDER.sub("~", text)


def mark_known_people(text: str, known: Sequence[Names]) -> str:
    """Replace each of these people with `PERSON`. One word of a name counts where its context describes a person."""
    for name in sorted((name for each in known for name in each.full_names_in(text)), key=len, reverse=True):
        text = re.sub(rf"@?(?<![A-Za-z]){re.escape(name)}(?![A-Za-z])", PERSON, text)

    def mark_if_known(match: re.Match[str]) -> str:
        word = match[1].split()[0].removeprefix("@")
        return _mark(match) if any(word in each.words for each in known) else match[0]

    for pattern in _AUTHORS_BY_CONTEXT if any(each.words for each in known) else ():
        text = pattern.sub(mark_if_known, text)
    return text


def mark_people(text: str, known: Sequence[Names]) -> str:
    """Remove the addresses and credits from a text, and replace each other person with `PERSON`."""
    text = mark_known_people(without_addresses(text), known)
    for pattern in _PEOPLE_BY_CONTEXT:
        text = pattern.sub(_mark, text)
    # A credit that was a whole sentence leaves a full stop of its own behind.
    return re.sub(r"(?m)^\0[.。] *|(?<=[.。])\0[.。]|\0", "", _CREDIT.sub("\0", text))


def with_anonymous_people(text: str) -> str:
    """Replace each `PERSON` with words in the text's language."""
    return text.replace(PERSON, "某位贡献者" if has_han(text) else "a contributor")


def _mark(match: re.Match[str]) -> str:
    """Return a match with `PERSON` in place of its group."""
    text = match.string
    return text[match.start() : match.start(1)] + PERSON + text[match.end(1) : match.end()]
