"""Give an item or one of its attempts new values, by the names that `set` takes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cg_plugin.edits import value_edits
from cg_plugin.edits.field_edits import set_status
from cg_plugin.edits.lines import Edit, Lines
from cg_plugin.errors import UsageError
from cg_plugin.git.repository import GitError, open_repository
from cg_plugin.markdown.fences import fences
from cg_plugin.model import Attempt, Item, Language
from cg_plugin.parse.citations import citation_key, read_citation
from cg_plugin.parse.code_index import code_ref
from cg_plugin.parse.fields import Problems, check_status
from cg_plugin.sources.invisible import strip_invisible
from cg_plugin.sources.limits import RefusedError
from cg_plugin.sources.secrets import mask_secrets
from cg_plugin.text import collapse_whitespace, fenced, has_han, nearest, without_colours
from cg_plugin.vocabulary import (
    CITATION_KEYS,
    CITATIONS,
    CLAIM_KEYS,
    EMPTY,
    FIELD_KEYS,
    FIELDS,
    fold,
    spell,
    status_word,
)
from cg_plugin.write.facts import ANY, Key, Reader, field_name, unintended
from cg_plugin.write.transaction import Transaction

_PARTS = {
    "node": "node module 节点 模块",
    "description": "symptoms symptom requirements idea description 现象 需求 想法",
    "conclusion": "conclusion 结论",
    "reproduction": "reproduction criteria 复现 验收标准",
    "code": "code 代码",
    "result": "result 结果",
    "verdict": "verdict",
}
_NAMES = {
    **FIELD_KEYS,
    **CITATION_KEYS,
    **dict.fromkeys(CLAIM_KEYS, "claim"),
    **{word: key for key, words in _PARTS.items() for word in words.split()},
}
_OF_ATTEMPTS = (
    "claim",
    "reproduction",
    "code",
    "result",
    "verdict",
    "commit",
    "test",
    "refuted_by",
    "refutation",
    "refuted_on",
)
_OF_ITEMS = (
    "node",
    "title",
    "description",
    "conclusion",
    "priority",
    "blocked_by",
    "current_attempt",
    "issue",
)
_ELSEWHERE = {
    "id": "'renumber' gives an item another id",
    "verified": "'verify' writes that, after a run of the tests",
}
_CODE = re.compile(r"(?:[-*] )?(?:`([^`]+)`|(\S+?))(?:(?:[:：] +|：| +(?:[-–—] )?)(.*))?")
# What an edit is to make true, by the keys of the item's facts.
_Way = tuple[list[Edit], dict[Key, object]]


class Value(NamedTuple):
    name: str
    text: str

    @property
    def key(self) -> str | None:
        """None for a field of the team's own."""
        return _NAMES.get(fold(self.name))


def read_value(name: str, text: str) -> Value:
    value = Value(
        name.strip(),
        "\n".join(strip_invisible(line).rstrip() for line in without_colours(text).split("\n")).strip("\n"),
    )
    if value.key in _ELSEWHERE:
        raise UsageError(f"'{name}' cannot be set: {_ELSEWHERE[value.key]}.")
    if not re.fullmatch(r"[^\W\d_][\w -]{0,39}", value.name):
        raise UsageError(f"'{name}' is no name of a field.")
    # A field that differs by its case alone is taken at its word.
    if not value.key and value.name.islower() and (meant := nearest(fold(name), _NAMES, 0.8)):
        raise UsageError(
            f"Did you mean '{meant}'? For a field of your own, write '{value.name.capitalize()}'."
        )
    if value.key in ("node", "title") and not value.text.strip():
        raise UsageError(f"'{name}' cannot be empty.")
    if mask_secrets(value.text)[1]:
        raise UsageError(
            f"The value of '{name}' has what looks like a secret. Take it out. Nothing was changed."
        )
    return value


class Setter:
    """Each value is written in the first way that the reader takes for that value, and for nothing else."""

    def __init__(self, transaction: Transaction, item: Item) -> None:
        self._transaction, self._path, self._kind = transaction, item.path, item.kind
        self.item = transaction.item(item.path, item.kind)
        self.notes: list[str] = []

    def put(self, value: Value, attempt_id: str | None) -> None:
        """With no attempt named, a value that only attempts have goes to the last."""
        key, item = value.key, self.item
        if key in _OF_ATTEMPTS and not attempt_id and item.kind != "idea":
            attempt_id = item.attempts[-1].id if item.attempts else "A1"
        attempt = item.attempt(attempt_id) if attempt_id and key not in _OF_ITEMS else None
        if item.kind == "idea" and key in (*_OF_ATTEMPTS, "conclusion"):
            raise UsageError(f"{item.id} is an idea, and has no '{value.name}'.")
        if attempt_id and not attempt and key not in _OF_ITEMS:
            raise UsageError(
                f"{item.id} has no attempt {attempt_id}. Open one: context-tree new attempt {item.id}"
            )
        if key == "title" and attempt_id:
            raise UsageError(f"A title is the whole item's: context-tree set {item.id} title=TEXT")
        if key == "code" and attempt:
            for entry in _code_entries(value.text):
                self._take(value, self._code(self.item.attempt(attempt.id) or attempt, *entry))
        elif key in ("description", "conclusion", "claim", "reproduction", "result"):
            self._take(value, self._text(key, attempt, value.text))
        elif key == "title":
            title = collapse_whitespace(value.text)
            self._take(value, [(value_edits.put_title(self._lines, item, title), {("title",): title})])
        else:
            self._field(value, attempt)

    @property
    def _lines(self) -> Lines:
        return self._transaction.lines(self._path)

    def _take(self, value: Value, ways: Iterable[_Way]) -> None:
        before = Reader().of_item(self.item)
        for edits, intended in ways:
            try:
                after = self._transaction.item(self._path, self._kind, edits) if edits else self.item
            except RefusedError:
                # Such as conflict markers, which a code block may hold.
                continue
            if unintended(before, Reader().of_item(after), intended) is None:
                self._transaction.edit(edits)
                self.item = self._transaction.item(self._path, self._kind)
                for key in intended:
                    self._transaction.intend(self._path, *key)
                return
        raise UsageError(
            f"{self._path} cannot take this '{value.name}' so that it reads back the same. Nothing was changed. "
            "Edit it by hand."
        )

    def _text(self, key: str, attempt: Attempt | None, text: str) -> Iterator[_Way]:
        """A text that would be read as the record's own structure goes into a code block."""
        lines, item = self._lines, self.item
        ways = [fenced(text)] if _is_left_open(text) else [text, fenced(text)]
        for words in ways if text.strip() not in ("", *EMPTY) else ["NULL"]:
            new, meant = words.split("\n"), "" if words == "NULL" else collapse_whitespace(words)
            if not attempt:
                put = value_edits.put_description if key == "description" else value_edits.put_conclusion
                yield put(lines, item, new), {(key,): meant}
            elif key != "result":
                put_in = value_edits.put_claim if key == "claim" else value_edits.put_reproduction
                yield put_in(lines, item, attempt, new), {(attempt.id, key): meant}
            else:
                results = [collapse_whitespace(each.summary) for each in attempt.tests if each.summary]
                if results[-1:] == [meant] or not meant:
                    yield [], {}
                # Once an attempt has its verdict, a result is added to those that led to it.
                last = next(
                    (each for each in reversed(attempt.tests) if each.summary and not attempt.status), None
                )
                edits = value_edits.put_result(lines, item, attempt, new, last)
                for kept in (results[: -1 if last else None], results):
                    yield edits, {(attempt.id, "tests"): [*kept, meant]}

    def _code(self, attempt: Attempt, path: str, summary: str) -> Iterator[_Way]:
        entries = [(ref.written, collapse_whitespace(ref.summary)) for ref in attempt.code]
        written = code_ref(path, summary, None, attempt.location).written
        if any(old == written and summary in ("", words) for old, words in entries):
            yield [], {}
        edits = value_edits.add_code(self._lines, self.item, attempt, path, summary)
        yield edits, {(attempt.id, "code"): [*entries, (written, summary)]}

    def _field(self, value: Value, attempt: Attempt | None) -> None:
        key, text, owner = (
            "status" if value.key == "verdict" else value.key,
            collapse_whitespace(value.text),
            attempt or self.item,
        )
        old = [
            f for f in owner.fields if (_NAMES.get(fold(f.name)) or fold(f.name)) == (key or fold(value.name))
        ]
        language: Language = "zh" if any(has_han(each.name) for each in owner.fields if each.key) else "en"
        typed = value.name.capitalize() if value.name.islower() else value.name
        name = old[0].name if old else spell((FIELDS | CITATIONS).get(key or "", typed), language)
        at = (*([attempt.id] if attempt else []), key if key in FIELDS else f"field {fold(name)}")
        also: dict[Key, object] = {(*at[:-1], field_name(each)): ANY for each in old}
        if key == "status" and text:
            status = _status(text, "attempt" if attempt else self.item.kind, owner)
            text, also[at] = status_word(status, self.item.kind, language), status
            if old and owner.status:
                return self._take(value, [(set_status(self._lines, old[0], status, self.item.kind), also)])
        text = self._commits(text) if key == "commit" else text
        intended = {at: ANY, **also, (*at, "written"): [text] if text else None}
        ways = value_edits.put_field(self._lines, self.item, owner, old, name, text)
        self._take(value, ((edits, intended) for edits in ways))
        if key == "test" and text and not read_citation("test", text):
            self.notes.append(
                f"'{text}' is no test's path or name, so it is only text. 'result' says how a test went."
            )
        if (
            attempt
            and key in ("commit", "test")
            and [collapse_whitespace(each.value) for each in old] != [text]
        ):
            self._drop_proof(attempt)
        return None

    def _drop_proof(self, attempt: Attempt) -> None:
        for each in attempt.fields:
            if citation_key(each) == "verified":
                self._field(Value(each.name, ""), self.item.attempt(attempt.id))
                self.notes.append(f"{attempt.id} is no longer verified. Run 'context-tree verify' again.")

    def _commits(self, text: str) -> str:
        """`HEAD` is written as its hash."""
        names = []
        for name in re.split(r"[,\s，、]+", text) if text else ():
            try:
                asked = ("rev-parse", "--verify", "--short", "--end-of-options", f"{name}^{{commit}}")
                is_hash = read_citation("commit", name)
                names.append(
                    name if is_hash else open_repository(self._transaction.tree.sources.root).run_text(*asked)
                )
            except GitError:
                raise UsageError(f"'{name}' is neither a commit's hash nor a name that git knows.") from None
        return ", ".join(names)


def _is_left_open(text: str) -> bool:
    """Our reader gets over a fence or a comment that never ends. A forge would take the whole record for it."""
    lines = text.split("\n")
    closed = {at for first, last in fences(lines) for at in range(first, last + 1)}
    rest = "\n".join(line for at, line in enumerate(lines) if at not in closed)
    return bool(re.search(r"(?m)^ {0,3}(?:```[^`]*$|~~~)", rest)) or rest.rfind("<!--") > rest.rfind("-->")


def _status(text: str, kind: str, owner: Item | Attempt) -> str:
    problems: Problems = []
    if status := check_status(text, kind, owner.location, problems):
        return status
    raise UsageError(f"{problems[0][1].message} {problems[0][1].remedy}")


def _code_entries(text: str) -> Iterator[tuple[str, str]]:
    """A path with its summary on each line, or several paths on one."""
    for line in filter(None, map(collapse_whitespace, text.split("\n"))):
        paths = re.split("[,，] ?(?![0-9])| ", line)
        is_list = all(re.fullmatch(r"\S*[./]\S*[\w/]", each) for each in paths)
        matches = map(_CODE.fullmatch, paths if is_list else [line])
        yield from ((match[1] or match[2], match[3] or "") for match in matches if match)
