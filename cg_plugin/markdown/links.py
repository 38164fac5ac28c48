"""The inline rules for links, pictures, footnotes and bare addresses. A target stays as it was typed."""

from __future__ import annotations

import re

from markdown_it.rules_inline import StateInline

from cg_plugin.markdown.link_syntax import as_label, is_image, is_relative
from cg_plugin.markdown.scope import FOOTNOTE, scope_of
from cg_plugin.text import HAN

_PIECE = r"[^\[\]\\`]++|\\.|`[^`]{0,300}+`|`"
_LABEL = re.compile(rf"(!?)\[((?:{_PIECE}|\[(?:{_PIECE}){{0,50}}+\]){{0,200}}+)\]", re.DOTALL)
# People do not escape the spaces, parentheses and backslashes in a file name.
_TARGET = re.compile(
    r"\(\s*+(?:<([^<>\n]{0,2000}+)>|((?:[^()\s\\]++|\\.|\([^()\n]{0,200}+\)|\s++(?![\"')])){0,100}+))"
    r"(?:\s++(?:\"([^\"]{0,300}+)\"|'([^']{0,300}+)'))?\s*+\)"
)
_REFERENCE = re.compile(r"\[([^\[\]]{0,200}+)\]")
_CODE = re.compile(r"[\[\]{}<>=;|\"`]|, |^\w+(?:\.\w+)+\.[A-Z]\w*[a-z]\w*$")
_FILE = re.compile(
    r"^\.\.?[/\\]|[/\\][^/\\]*\.\w{1,5}(?:#.*)?$|(?i:\.(?:md|png|jpe?g|gif|svg|webp|pdf|txt|log))(?:#.*)?$"
)

_HOST = r"(?:https?://|www\.)[\w\[][\w.:@%\[\]-]*+"
_ASCII = r"[!#-;=?-\[\]_a-z|~\u00c0-\u052f]"
# The path of an address may contain Chinese. Directly after a Latin letter, Chinese begins the next word instead,
# unless the writer put a space before the address and so probably puts one after it too.
_ADDRESS = (
    rf"(?a:{_HOST})(?:(?=[/?#])(?:{_ASCII}|\\(?=[_*&#~])|%s[{HAN}\u3041-\u30fa\u30fc\uac00-\ud7af]++)*+)?"
)
_ADDRESS_AFTER_SPACE, _ADDRESS_AFTER_TEXT = (
    re.compile(_ADDRESS.replace("%s[", "[")),
    re.compile(_ADDRESS.replace("%s[", "(?<![A-Za-z0-9])[")),
)
_BRACKETED = re.compile(r"<((?:https?|ftp)://[^\s<>]++|mailto:[^\s<>]++)>")
# A picture as HTML or Obsidian writes it.
_PICTURE = re.compile(
    r"(?i)<img\s(?:[^<>]{0,300}?\s)?src=(?:\"([^\"<>]++)\"|'([^'<>]++)'|([^\s\"'<>]++))[^<>]{0,300}+>"
    r"|!\[\[([^\[\]|\n]{1,300}+)(?:\|[^\[\]\n]{0,100}+)?\]\]"
)
# A link's target, its title, where it ends, and the label of its definition if it has one.
_Target = tuple[str, str, int, str | None]


def link(state: StateInline, silent: bool) -> bool:
    """Parse a link or a picture, with its target in parentheses or in a definition."""
    source, start = state.src, state.pos
    label = _LABEL.match(source, start, state.posMax) if source[start] in "[!" else None
    if not label or (state.linkLevel and not label[1]):
        return False
    # After a name, brackets are an index: `handlers[name](event)`, `args[1]`.
    is_index = not label[1] and bool(
        re.fullmatch(r"[A-Za-z0-9\]]", source[start - 1 : start] if start else "")
    )
    found = _inline_target(state, label, is_index) or _defined_target(state, label, is_index)
    if not found:
        return False
    target, title, end, definition = found
    typed = f"{label[0]}({target})" if source[label.end() : label.end() + 1] != "(" else source[start:end]
    meta = {"target": target, "title": title, "typed": typed, "label": label[2], "definition": definition}
    if label[1]:
        state.push("image", "img", 0).meta = meta
    else:
        limit, (state.pos, state.posMax) = state.posMax, label.span(2)
        state.push("link_open", "a", 1).meta = meta
        state.linkLevel += 1
        state.md.inline.tokenize(state)
        state.linkLevel -= 1
        state.push("link_close", "a", -1)
        state.posMax = limit
    state.pos = end
    return True


def _inline_target(state: StateInline, label: re.Match[str], is_index: bool) -> _Target | None:
    """Read the target in parentheses after a label. Return None if it looks like code."""
    match = _TARGET.match(state.src, label.end(), state.posMax)
    if not match:
        return None
    target = match[1] or " ".join((match[2] or "").split())
    # Only a file name can contain spaces. After a web address, parentheses hold a title.
    target, _, title = (target, "", "") if is_relative(target) or match[1] else target.partition(" (")
    is_code = is_relative(target) and not match[1] and _CODE.search(target) and not _FILE.search(target)
    if (
        not target
        or is_code
        or target[0] == "["
        or (is_index and is_relative(target) and not _FILE.search(target))
    ):
        return None
    return target, match[3] or match[4] or title.removesuffix(")"), match.end(), None


def _defined_target(state: StateInline, label: re.Match[str], is_index: bool) -> _Target | None:
    """Look up the target of a reference link."""
    scope, second = scope_of(state), _REFERENCE.match(state.src, label.end(), state.posMax)
    name = as_label((second and second[1]) or label[2])
    if is_index or name not in scope.definitions.links:
        return None
    scope.used.add(name)
    return *scope.definitions.links[name], (second or label).end(), name


def picture(state: StateInline, silent: bool) -> bool:
    """Parse `<img src="shot.png">` or `![[shot.png]]`, if it names an image file. Only its `alt` text is used."""
    match = _PICTURE.match(state.src, state.pos, state.posMax)
    target = next(filter(None, match.groups())) if match else ""
    if not match or not is_relative(target) or not is_image(target):
        return False
    # A tag inside a sentence is what the sentence is about.
    above = state.src[max(state.pos - 300, 0) : state.pos].rpartition("\n")[2].rstrip()
    below = state.src[match.end() : match.end() + 300].partition("\n")[0].lstrip()
    if match[0][0] == "<" and not (above[-1:] in ":：>" and below[:1] in "<"):
        return False
    alt = re.search(r"\salt=(?:\"([^\"]*+)|'([^']*+))", match[0])
    label = (alt[1] or alt[2] or "") if alt else ""
    meta = {"target": target, "title": "", "typed": match[0], "label": label, "definition": None}
    state.push("image", "img", 0).meta = meta
    state.pos = match.end()
    return True


def footnote(state: StateInline, silent: bool) -> bool:
    """Parse a reference to a footnote that the file defines."""
    scope, match = scope_of(state), FOOTNOTE.match(state.src, state.pos, state.posMax)
    if not match or match[1] not in scope.definitions.footnotes or state.linkLevel:
        return False
    scope.used.add(match[1])
    state.push("footnote", "sup", 0).content = match[1][1:]
    state.pos = match.end()
    return True


def address(state: StateInline, silent: bool) -> bool:
    """Parse a web address that is bare or in angle brackets."""
    if state.linkLevel:
        return False
    source, start = state.src, state.pos
    before = source[start - 1] if start else " "
    if bracketed := _BRACKETED.match(source, start, state.posMax):
        typed, end = bracketed[1], bracketed.end()
    elif source[start] in "hw" and (source[start] == "h" or not re.match(r"[\w./@-]", before, re.ASCII)):
        match = (_ADDRESS_AFTER_SPACE if before.isspace() else _ADDRESS_AFTER_TEXT).match(
            source, start, state.posMax
        )
        typed = _without_punctuation(match[0]) if match else ""
        end = start + len(typed)
    else:
        return False
    if not typed:
        return False
    typed = re.sub(r"\\(?=[_*&#~])", "", typed)
    state.push("address", "a", 0).content = typed
    state.pos = end
    return True


def _without_punctuation(address: str) -> str:
    """Remove the punctuation that ends the sentence, the emphasis or the brackets around an address."""
    address = address.partition("**")[0].partition("](")[0]
    while address:
        opening = {")": "(", "]": "["}.get(address[-1])
        if not (
            address.count(opening) < address.count(address[-1]) if opening else address[-1] in ".,;:!?'*_~|"
        ):
            break
        address = address[:-1]
    return address
