"""Give an item or one of its attempts new values, by the names that `set` takes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from cg_plugin.edits import value_edits
from cg_plugin.edits.field_edits import set_status
from cg_plugin.edits.lines import Edit, Lines
from cg_plugin.errors import UsageError
from cg_plugin.files.invisible import strip_invisible
from cg_plugin.files.limits import RefusedError
from cg_plugin.files.secrets import mask_secrets
from cg_plugin.git.file_changes import are_on_branch
from cg_plugin.git.repository import GitError, open_repository
from cg_plugin.markdown.fences import fences
from cg_plugin.model import STATUSES, Attempt, Item, Language
from cg_plugin.parse import value_kinds as kinds
from cg_plugin.parse.citations import citation_key
from cg_plugin.parse.cited_values import read_commits, read_tests
from cg_plugin.parse.code_index import code_ref
from cg_plugin.parse.field_table import BY_KEY, BY_SPELLING, FieldSpec, Owner
from cg_plugin.parse.problems import Problems
from cg_plugin.parse.values import check_status, read_status
from cg_plugin.proof.levels import recorded_proof
from cg_plugin.text import collapse_whitespace, fenced, has_han, nearest, without_colours
from cg_plugin.vocabulary import CLAIMS, EMPTY, fold, spell, status_word
from cg_plugin.write.code_argument import code_entries
from cg_plugin.write.facts import ANY, FactReader, Facts, field_fact, first_unintended
from cg_plugin.write.transaction import Transaction

# What `set` takes besides the fields of the field table: each key with its owner and its names.
_OTHER_VALUES = {
    "node": (Owner.ITEM, "node|module|节点|模块"),
    "description": (Owner.ITEM, "symptoms|symptom|requirements|idea|description|现象|需求|想法"),
    "conclusion": (Owner.ITEM, "conclusion|结论"),
    "claim": (Owner.ATTEMPT, "|".join(CLAIMS.values())),
    "reproduction": (Owner.ATTEMPT, "reproduction|criteria|复现|验收标准"),
    "code": (Owner.ATTEMPT, "code|代码"),
    "result": (Owner.ATTEMPT, "result|结果"),
    # The status of an attempt, even if the command names none.
    "verdict": (Owner.ATTEMPT, "verdict"),
}
_KEYS = {
    **{spelling: spec.key for spelling, spec in BY_SPELLING.items()},
    **{fold(name): key for key, (_, names) in _OTHER_VALUES.items() for name in names.split("|")},
}


class Value(NamedTuple):
    """One NAME=VALUE argument."""

    name: str
    text: str

    @property
    def key(self) -> str | None:
        """The key that the name stands for, or None for a team's own field."""
        return _KEYS.get(fold(self.name))

    @property
    def spec(self) -> FieldSpec | None:
        """The row of the field table, if the name stands for one of its fields."""
        return BY_KEY.get("status" if self.key == "verdict" else self.key or "")

    @property
    def owner(self) -> Owner:
        """The kind of record that the value is written in. BOTH means the one that the command names."""
        if self.key in _OTHER_VALUES:
            return _OTHER_VALUES[self.key][0]
        return self.spec.owner if self.spec and not self.spec.set_in_attempt else Owner.BOTH

    @property
    def is_text(self) -> bool:
        """Whether this is a text that may have several lines, as opposed to a field."""
        return self.key in ("description", "conclusion", "claim", "reproduction", "result")

    @property
    def is_citation_list(self) -> bool:
        """Whether this is a list of commits or tests, which several arguments can add to."""
        return self.spec is not None and self.spec.kind.is_citation and self.spec.kind.is_list


class _Candidate(NamedTuple):
    """One way to write a value: the edits, and the facts that they are meant to change."""

    edits: list[Edit]
    intended: Facts


_NO_CHANGE = _Candidate([], {})


def read_value(name: str, text: str) -> Value:
    """Clean and check one argument. Raises UsageError if it cannot be set."""
    lines = (strip_invisible(line).rstrip() for line in without_colours(text).split("\n"))
    value = Value(name.strip(), "\n".join(lines).strip("\n"))
    if value.spec and value.spec.set_refusal:
        raise UsageError(f"'{name}' cannot be set: {value.spec.set_refusal}.")
    if not re.fullmatch(r"[^\W\d_][\w -]{0,39}", value.name):
        raise UsageError(f"'{name}' is not a valid name for a field.")
    # A name with a capital letter is taken for a team's own field, however similar it is to one of ours.
    if not value.key and value.name.islower() and (meant := nearest(fold(name), _KEYS, 0.8)):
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
    """Writes values into one item.

    There may be several ways to write a value. The first is taken after which the item, parsed again, has
    that value and no other change. `item` is always the item as it then is.
    """

    def __init__(self, transaction: Transaction, item: Item) -> None:
        self._transaction, self._path, self._kind = transaction, item.path, item.kind
        self._parse()
        # What the user should be told afterwards.
        self.notes: list[str] = []

    def _parse(self) -> None:
        self.item, problems, _ = self._transaction.read(self._path, self._kind)
        self._problem_count = len(problems)

    def put(self, value: Value, attempt_id: str | None) -> None:
        """Write a value. If no attempt is named, a value that only attempts have goes to the last attempt."""
        key, attempt = value.key, self._target_attempt(value, attempt_id)
        if key == "code" and attempt:
            for path, summary in code_entries(value.text, self._transaction.setup.code_folder or Path.cwd()):
                self._apply(
                    value, self._code_candidates(self.item.attempt(attempt.id) or attempt, path, summary)
                )
        elif key and value.is_text:
            self._apply(value, self._text_candidates(key, attempt, value.text))
        elif key == "title":
            title = collapse_whitespace(value.text)
            edits = value_edits.put_title(self._lines, self.item, title)
            self._apply(value, [_Candidate(edits, {("title",): title})])
        else:
            self._put_field(value, attempt)

    def _target_attempt(self, value: Value, attempt_id: str | None) -> Attempt | None:
        """Return the attempt that a value goes to, or None if it goes to the item."""
        item = self.item
        if item.kind == "idea" and (value.owner is Owner.ATTEMPT or value.key == "conclusion"):
            raise UsageError(f"{item.id} is an idea, and has no '{value.name}'.")
        if value.key == "title" and attempt_id:
            raise UsageError(f"A title belongs to the whole item: context-tree set {item.id} title=TEXT")
        # No status of an item is also a status of an attempt.
        is_status_of_item = value.key == "status" and read_status(value.text).status in STATUSES[item.kind]
        if value.owner is Owner.ITEM or is_status_of_item or (value.owner is Owner.BOTH and not attempt_id):
            return None
        attempt_id = attempt_id or (item.attempts[-1].id if item.attempts else "A1")
        if attempt := item.attempt(attempt_id):
            return attempt
        raise UsageError(
            f"{item.id} has no attempt {attempt_id}. Open one: context-tree new attempt {item.id}"
        )

    @property
    def _lines(self) -> Lines:
        return self._transaction.lines(self._path)

    def _apply(self, value: Value, candidates: Iterable[_Candidate]) -> None:
        """Apply the first candidate that changes exactly what it is meant to, and if possible adds no finding."""
        before, best = FactReader().of_item(self.item), None
        for candidate in candidates:
            try:
                after = self._transaction.read(self._path, self._kind, candidate.edits)
            except RefusedError:
                # The text may have conflict markers, for example. The next candidate puts it in a code block.
                continue
            if first_unintended(before, FactReader().of_item(after.item), candidate.intended) is None:
                is_clean = len(after.problems) <= self._problem_count
                best = candidate if is_clean else best or candidate
                if is_clean:
                    break
        if best:
            self._transaction.edit(best.edits)
            self._parse()
            for key in best.intended:
                self._transaction.intend(self._path, *key)
            return
        raise UsageError(
            f"{self._path} cannot take this '{value.name}' so that it reads back the same. Nothing was changed. "
            "Edit it by hand."
        )

    def _text_candidates(self, key: str, attempt: Attempt | None, text: str) -> Iterator[_Candidate]:
        """Try the text as it is, and then in a code block, where it cannot be taken for the record's structure."""
        if text.strip() in ("", *EMPTY):
            forms = ["NULL"]
        else:
            forms = [fenced(text)] if has_unclosed_block(text) else [text, fenced(text)]
        for form in forms:
            new, expected = form.split("\n"), "" if form == "NULL" else collapse_whitespace(form)
            if not attempt:
                put = value_edits.put_description if key == "description" else value_edits.put_conclusion
                yield _Candidate(put(self._lines, self.item, new), {(key,): expected})
            elif key == "result":
                yield from self._result_candidates(attempt, new, expected)
            else:
                put_in = value_edits.put_claim if key == "claim" else value_edits.put_reproduction
                yield _Candidate(put_in(self._lines, self.item, attempt, new), {(attempt.id, key): expected})

    def _result_candidates(self, attempt: Attempt, new: list[str], expected: str) -> Iterator[_Candidate]:
        tests = [test for test in attempt.tests if test.summary]
        results = [collapse_whitespace(test.summary) for test in tests]
        if results[-1:] == [expected] or not expected:
            yield _NO_CHANGE
        # A result replaces the last one only until the attempt has its verdict. After that it is added.
        replaced = tests[-1] if tests and not attempt.status else None
        edits = value_edits.put_result(self._lines, self.item, attempt, new, replaced)
        if replaced:
            yield _Candidate(edits, {(attempt.id, "tests"): [*results[:-1], expected]})
        yield _Candidate(edits, {(attempt.id, "tests"): [*results, expected]})

    def _code_candidates(self, attempt: Attempt, path: str, summary: str) -> Iterator[_Candidate]:
        entries = [(ref.written, collapse_whitespace(ref.summary)) for ref in attempt.code]
        written = code_ref(path, summary, None, attempt.location).written
        if any(old_path == written and summary in ("", old_summary) for old_path, old_summary in entries):
            yield _NO_CHANGE
        edits = value_edits.add_code(self._lines, self.item, attempt, path, summary)
        yield _Candidate(edits, {(attempt.id, "code"): [*entries, (written, summary)]})

    def _put_field(self, value: Value, attempt: Attempt | None) -> None:
        """Write a field in the place of any that it replaces. An empty value removes the field."""
        spec, text, record = value.spec, collapse_whitespace(value.text), attempt or self.item
        kind = spec.kind if spec else None
        identity = spec.key if spec else fold(value.name)
        old = [field for field in record.fields if _KEYS.get(fold(field.name), fold(field.name)) == identity]
        language: Language = (
            "zh" if any(has_han(field.name) for field in record.fields if field.key) else "en"
        )
        name = old[0].name if old else _new_field_name(value, language)

        prefix = (attempt.id,) if attempt else ()
        fact = (*prefix, field_fact(spec.key if spec and not spec.kind.is_citation else None, name))
        intended: Facts = {(*prefix, field_fact(field.key, field.name)): ANY for field in old} | {fact: ANY}
        if kind is kinds.STATUS and text:
            intended[fact] = status = _checked_status(text, record)
            if old and record.status:
                self._apply(
                    value, [_Candidate(set_status(self._lines, old[0], status, self._kind), intended)]
                )
                return
            text = status_word(status, self._kind, language)
        elif kind is kinds.COMMITS:
            text = ", ".join(map(self._commit_hash, re.split(r"[,\s，、]+", text))) if text else ""
        intended[(*fact, "written")] = [text] if text else None
        ways = value_edits.put_field(self._lines, self.item, record, old, name, text)
        self._apply(value, (_Candidate(edits, intended) for edits in ways))

        if kind is kinds.TESTS and text and not read_tests(text):
            self.notes.append(
                f"'{text}' is not the path or name of a test, so it is only text. 'result' says how a test went."
            )
        is_changed = [collapse_whitespace(field.value) for field in old] != [text]
        if (
            attempt
            and is_changed
            and (value.key == "test" or (value.key == "commit" and not self._was_rebased(attempt)))
        ):
            self._remove_verified(attempt)

    def _was_rebased(self, attempt: Attempt) -> bool:
        """Return whether the commits of the attempt's proof have left the branch.

        The proof then stays when `Commit:` gets the new hashes. It counts if they make the same change.
        """
        tree = self._transaction.tree
        # Only the tree's own item has its evidence files attached.
        saved = (
            tree.items_by_path[self._path].attempt(attempt.id) if self._path in tree.items_by_path else None
        )
        proof = recorded_proof(tree, saved) if saved else None
        try:
            evidence = proof.evidence if proof else None
            return bool(evidence and not are_on_branch(open_repository(tree.sources.root), evidence.commits))
        except GitError:
            return False

    def _remove_verified(self, attempt: Attempt) -> None:
        for field in attempt.fields:
            if citation_key(field) == "verified":
                self._put_field(Value(field.name, ""), self.item.attempt(attempt.id))
                self.notes.append(f"{attempt.id} is no longer verified. Run 'context-tree verify' again.")

    def _commit_hash(self, name: str) -> str:
        """Return a hash as it is, and resolve a name such as `HEAD` to its hash."""
        if read_commits(name):
            return name
        try:
            repository = open_repository(self._transaction.tree.sources.root)
            return repository.run_text(
                "rev-parse", "--verify", "--short", "--end-of-options", f"{name}^{{commit}}"
            )
        except GitError:
            raise UsageError(f"'{name}' is neither a commit's hash nor a name that git knows.") from None


def _new_field_name(value: Value, language: Language) -> str:
    if value.spec:
        return spell(value.spec.spellings, language)
    return value.name.capitalize() if value.name.islower() else value.name


def has_unclosed_block(text: str) -> bool:
    """Return whether a fence or a comment never ends.

    Our parser copes with that, but a forge would show the rest of the record as part of the block.
    """
    lines = text.split("\n")
    closed = {index for first, last in fences(lines) for index in range(first, last + 1)}
    rest = "\n".join(line for index, line in enumerate(lines) if index not in closed)
    return bool(re.search(r"(?m)^ {0,3}(?:```[^`]*$|~~~)", rest)) or rest.rfind("<!--") > rest.rfind("-->")


def _checked_status(text: str, record: Item | Attempt) -> str:
    problems: Problems = []
    kind = record.kind if isinstance(record, Item) else "attempt"
    if status := check_status(text, kind, record.location, problems):
        return status
    [(_, problem)] = problems
    raise UsageError(f"{problem.message} {problem.remedy}")
