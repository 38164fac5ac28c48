"""A bug's two files in Context Guard's working folder: `bugs/B20.md` and `fixes/B20.md`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from cg_plugin.model import Attempt, CodeRef, Evidence, Field, Location, Problem, Section, Text
from cg_plugin.parse.code_index import code_ref, dedent, read_code_index
from cg_plugin.parse.fields import Problems
from cg_plugin.parse.header import split_title, take_title
from cg_plugin.parse.outline import Outline
from cg_plugin.sources import names
from cg_plugin.sources.limits import RefusedError
from cg_plugin.vocabulary import EMPTY, fold

_FIELD = re.compile(r"[-*] +([A-Za-z][\w-]*|现象) ?[:：] *(.*)")
_FIELDS = ("node", "status", "现象", "keys", "sessions", "session", "card", "fix")
_PRIVATE = re.compile(r"\.codex/|\b(?:sessions?|private|cards)/|user-messages")
_PATH = re.compile(r"\S+\.\w+(?::\d+)?")
_SECTIONS = {
    "触发": "reproduction",
    "根因": "claim",
    "怎么修": "conclusion",
    "怎么防": "guard",
    "代码": "code",
    "证据": "evidence",
}


@dataclass
class BugFiles:
    title: str = ""
    location: Location = field(default_factory=lambda: Location("map.json", 1))
    # `node`, `status` and `keys`. Any other may point into what is private.
    fields: dict[str, Field] = field(default_factory=dict)
    symptoms: Text | None = None
    # By the names in `_SECTIONS`.
    texts: dict[str, Text] = field(default_factory=dict)
    code: list[CodeRef] = field(default_factory=list)
    notes: list[Text] = field(default_factory=list)

    def value(self, name: str) -> str | None:
        return self.fields[name].value if name in self.fields else None

    @property
    def sections(self) -> list[Section]:
        guard = self.texts.get("guard")
        return [Section(guard.path, guard.line, "怎么防", guard.text)] if guard else []

    def attempt(self, otherwise: Location) -> Attempt:
        """It is Confirmed once it has a cause, as the server's writer has it."""
        claim, evidence = self.texts.get("claim"), self.texts.get("evidence")
        at = claim or otherwise
        return Attempt(
            id="A1",
            title=None,
            status="Confirmed" if claim else None,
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


def read_bug_files(texts: Mapping[str, str], problems: Problems) -> dict[str, BugFiles]:
    """By the bug's id."""
    found: dict[str, BugFiles] = {}
    for path, source in sorted(texts.items()):
        if names.is_markdown(path) and not names.is_template(path):
            try:
                read = _read_bug if path.startswith("bugs/") else _read_fix
                read(Outline(path, source), found.setdefault(names.stem(path), BugFiles()))
            except RefusedError as error:
                problems.append(
                    (error.rule, Problem(Location(path, error.line), error.message, error.remedy))
                )
    return found


def _read_bug(outline: Outline, files: BugFiles) -> None:
    line, title = take_title(outline, len(outline.lines), plain=True) or (1, "")
    files.title, files.location = (
        split_title(title, names.stem(outline.path))[1],
        Location(outline.path, line),
    )
    listed = [(at, match) for at, mark in enumerate(outline.marks) if (match := _FIELD.match(mark))]
    starts = [(at, match) for at, match in listed if match[1].lower() in _FIELDS or _PRIVATE.search(match[2])]
    # Symptoms are pasted in as they are. Only below the last field is an unknown heading not part of them.
    sections = [
        each.at for each in outline.headings if starts and each.at > starts[-1][0] and each.level == 2
    ]
    ends = sorted([*(at for at, _ in starts), *sections, len(outline.lines)])
    for at, match in starts:
        name, value = match[1].lower(), match[2].strip()
        if name == "现象" and not files.symptoms:
            text = outline.text(at, next(end for end in ends if end > at), value)
            files.symptoms = text and Text(text.path, text.line, dedent(text.text))
        elif name in ("node", "status", "keys") and value and value not in EMPTY:
            key = name if name == "status" else None
            files.fields.setdefault(
                name, Field(outline.path, at + 1, key, name, value, absorbed=name != "keys")
            )


def _read_fix(outline: Outline, files: BugFiles) -> None:
    headings = [each for each in outline.headings if each.level == 2 or fold(each.text) in _SECTIONS]
    for heading, end in zip(
        headings, [*(each.at for each in headings[1:]), len(outline.lines)], strict=False
    ):
        name = _SECTIONS.get(fold(heading.text))
        if name == "code":
            code, notes = read_code_index(outline, heading.end, end)
            files.code += (each for ref in code if ref.path not in EMPTY for each in _apart(ref))
            files.notes += notes
        elif name and (text := outline.text(heading.end, end)):
            # A bug that came back has a section twice.
            first = files.texts.get(name)
            files.texts[name] = (
                Text(first.path, first.line, f"{first.text}\n\n{text.text}") if first else text
            )


def _apart(ref: CodeRef) -> list[CodeRef]:
    """A line may list several files."""
    paths = re.findall(r"[^\s,，、]+", f"{ref.written} {ref.summary}")
    is_list = paths[1:] and all(_PATH.fullmatch(path[:300]) for path in paths)
    return [code_ref(path, "", None, ref.location) for path in paths] if is_list else [ref]
