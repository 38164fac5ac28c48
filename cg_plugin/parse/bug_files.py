"""Read a bug's two files in Context Guard's working folder: `bugs/B20.md` and `fixes/B20.md`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from cg_plugin.files import names
from cg_plugin.files.limits import RefusedError
from cg_plugin.model import Attempt, CodeRef, Evidence, Field, Item, Location, Problem, Section, Text
from cg_plugin.parse.code_index import code_ref, read_code_index
from cg_plugin.parse.excerpt import Excerpt, block_ends, dedent, join_texts
from cg_plugin.parse.normalise import normalise
from cg_plugin.parse.problems import Problems
from cg_plugin.parse.title import find_title, split_title
from cg_plugin.vocabulary import EMPTY, fold

_FIELD = re.compile(r"[-*] +([A-Za-z][\w-]*|现象) ?[:：] *(.*)")
_FIELD_NAMES = ("node", "status", "现象", "keys", "sessions", "session", "card", "fix")
_PRIVATE = re.compile(r"\.codex/|\b(?:sessions?|private|cards)/|user-messages")
_PATH = re.compile(r"\S+\.\w+(?::\d+)?")
# Context Guard does not count a cause that begins with a placeholder, such as "not located yet; …".
_NO_CAUSE = re.compile(r"(?:待定位|待补充|未修|未知)(?:[；;，,。.]|$)")
_SECTIONS = {
    "触发": "reproduction",
    "根因": "claim",
    "怎么修": "conclusion",
    "怎么防": "guard",
    "代码": "code",
    "证据": "evidence",
}


@dataclass(frozen=True)
class BugFiles:
    """What the two files of one bug say. Either file may be missing."""

    title: str = ""
    location: Location = field(default_factory=lambda: Location("map.json", 1))
    # Only `node`, `status` and `keys` are kept. Any other field may point to private files.
    fields: dict[str, Field] = field(default_factory=dict)
    symptoms: Text | None = None
    # The sections of the fix, by their English names in `_SECTIONS`.
    texts: dict[str, Text] = field(default_factory=dict)
    code: list[CodeRef] = field(default_factory=list)
    notes: list[Text] = field(default_factory=list)
    # The start of `fixes/B20.md`, if there is such a file.
    fix: Location | None = None
    # The fields that are not kept, without their values.
    private_fields: list[Field] = field(default_factory=list)
    # Where each piece of text begins that is in no known field or section.
    private_text: list[Location] = field(default_factory=list)

    def value(self, name: str) -> str | None:
        return self.fields[name].value if name in self.fields else None

    @property
    def sections(self) -> list[Section]:
        guard = self.texts.get("guard")
        return [Section(guard.path, guard.line, "怎么防", guard.text)] if guard else []

    def attempt(self, default_location: Location) -> Attempt:
        """Return the bug's only attempt. It is Confirmed once it has a cause, as on Context Guard's server."""
        claim, evidence = self.texts.get("claim"), self.texts.get("evidence")
        at = claim or default_location
        return Attempt(
            id="A1",
            title=None,
            status="Confirmed" if claim and not _NO_CAUSE.match(claim.text) else None,
            refuted_by=None,
            refuters=[],
            refutation=None,
            claim=claim,
            reproduction=self.texts.get("reproduction"),
            events=[],
            code=self.code,
            tests=[Evidence(evidence.path, evidence.line, evidence.text)] if evidence else [],
            traces=[],
            notes=self.notes,
            fields=[],
            location=Location(at.path, at.line),
            unknown=frozenset(),
        )

    def missing_from(self, item: Item, node: str | None, status: Field | None) -> list[Location]:
        """Return the places in the files whose content the item lacks, because the map's content replaced it."""
        texts = [item.description, item.conclusion, *item.sections]
        for attempt in item.attempts:
            texts += (attempt.claim, attempt.reproduction, *attempt.notes)
        shown = {each.text for each in texts if each}
        shown.update(test.summary for attempt in item.attempts for test in attempt.tests)
        code = {(ref.path, ref.summary) for attempt in item.attempts for ref in attempt.code}
        own_texts = (self.symptoms, *self.texts.values(), *self.notes)
        values = {"node": node or "", "status": status.value if status else ""}
        return [
            *([self.location] if self.title and self.title != item.title else []),
            *(
                each
                for name, each in self.fields.items()
                if fold(values.get(name, each.value)) != fold(each.value)
            ),
            *(text for text in own_texts if text and text.text not in shown),
            *(ref.location for ref in self.code if (ref.path, ref.summary) not in code),
        ]


def read_bug_files(texts: Mapping[str, str], problems: Problems) -> dict[str, BugFiles]:
    """Parse the files in `texts`, which is by path, and return them by bug id. Errors are added to `problems`."""
    found: dict[str, BugFiles] = {}
    for path, source in sorted(texts.items()):
        if not names.is_markdown(path) or names.is_template(path):
            continue
        try:
            file = normalise(path, source)
        except RefusedError as error:
            problems.append((error.rule, Problem(Location(path, error.line), error.message, error.remedy)))
            continue
        read = _read_bug if path.startswith("bugs/") else _read_fix
        bug_id = names.stem(path)
        found[bug_id] = read(file, found.get(bug_id, BugFiles()))
    return found


def _read_bug(file: Excerpt, known: BugFiles) -> BugFiles:
    """Return `known` with what `bugs/B20.md` adds: the title, the fields and the symptoms."""
    title = find_title(file, needs_markup=False)
    body = file.without(title.consumed) if title else file
    labels = {
        line.number: match
        for line in body.lines
        if (match := _FIELD.match(line.syntax))
        and (match[1].lower() in _FIELD_NAMES or _PRIVATE.search(match[2]))
    }
    # Symptoms are pasted in as they are, so a heading ends them only if it stands below the last field.
    below_fields = body.starting_at(max(labels, default=body.end) + 1)
    last_end = next((each.line for each in below_fields.headings() if each.level == 2), body.end)
    fields, symptoms = dict(known.fields), known.symptoms
    kept: set[int] = set()
    for (line, label), end in zip(labels.items(), block_ends(list(labels), last_end), strict=True):
        name, value = label[1].lower(), label[2].strip()
        if name == "现象" and not symptoms:
            text = body.between(line, end).text(first_line=value)
            symptoms = text and Text(text.path, text.line, dedent(text.text))
            kept.update(range(line, end))
        elif name in ("node", "status", "keys") and name not in fields and value and value not in EMPTY:
            kept.add(line)
            key = name if name == "status" else None
            fields[name] = Field(file.path, line, key, name, value, absorbed=name != "keys")
    return replace(
        _with_private_lines(known, body.without(kept)),
        title=split_title(title.text, names.stem(file.path))[1] if title else "",
        location=Location(file.path, title.line if title else 1),
        fields=fields,
        symptoms=symptoms,
    )


def _read_fix(file: Excerpt, known: BugFiles) -> BugFiles:
    """Return `known` with what `fixes/B20.md` adds. Sections that are not in `_SECTIONS` are private."""
    headings = [each for each in file.headings() if each.level == 2 or fold(each.text) in _SECTIONS]
    texts, code, notes = dict(known.texts), list(known.code), list(known.notes)
    title = find_title(file, needs_markup=True)
    kept = set(title.consumed if title and title.line not in {each.line for each in headings} else ())
    for heading, end in zip(headings, block_ends([each.line for each in headings], file.end), strict=True):
        name, body = _SECTIONS.get(fold(heading.text)), file.between(heading.end, end)
        kept.update(range(heading.line, end) if name else ())
        if name == "code":
            index = read_code_index(body)
            code += (
                each for entry in index.entries if entry.path not in EMPTY for each in _split_files(entry)
            )
            notes += index.notes
        # A bug that came back has a section twice.
        elif name and (text := join_texts(texts.get(name), body.text())):
            texts[name] = text
    # A fix repeats its bug's node and status, which are published from the bug.
    kept.update(
        line.number
        for line in file.before(headings[0].line if headings else file.end).lines
        if (label := _FIELD.match(line.syntax)) and label[1].lower() in ("node", "status")
    )
    known = _with_private_lines(known, file.without(kept))
    return replace(known, texts=texts, code=code, notes=notes, fix=Location(file.path, 1))


def _with_private_lines(known: BugFiles, rest: Excerpt) -> BugFiles:
    """Return `known` with the places of what is left of a file once its published lines are blank."""
    fields, places = list(known.private_fields), list(known.private_text)
    is_in_text = False
    for line in rest.lines:
        label = None if is_in_text else _FIELD.match(line.syntax)
        if label and label[2].strip() not in ("", *EMPTY):
            fields.append(Field(rest.path, line.number, None, label[1], ""))
        elif (
            not label and line.text.strip() and (not is_in_text or (line.heading and line.heading.level == 2))
        ):
            places.append(Location(rest.path, line.number))
            is_in_text = True
    return replace(known, private_fields=fields, private_text=places)


def _split_files(entry: CodeRef) -> list[CodeRef]:
    """Return one entry for each file, if the entry is a line that lists several."""
    paths = re.findall(r"[^\s,，、]+", f"{entry.written} {entry.summary}")
    is_list = len(paths) > 1 and all(_PATH.fullmatch(path[:300]) for path in paths)
    return [code_ref(path, "", None, entry.location) for path in paths] if is_list else [entry]
