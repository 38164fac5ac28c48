"""Find the attempts that concern given files, or a line or a function in them."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cg_plugin.files.names import is_within
from cg_plugin.git.repository import GitError
from cg_plugin.model import Attempt, CodeRef, Item
from cg_plugin.setup import Setup, repository_root
from cg_plugin.snapshot import Snapshot
from cg_plugin.text import code_file, code_path, nearest
from cg_plugin.tree.code_paths import code_refs
from cg_plugin.tried.commits import repository_of, with_commits
from cg_plugin.tried.positions import Position, find_positions

# A line of a Python traceback, or a path with a line number, a range or a name after it.
_PLACE = re.compile(
    r'\s*File "(?P<traced>.+)", line (?P<traced_line>\d{1,9}).*'
    r"|(?P<path>.+?)(?:(?::|#L)(?P<line>\d{1,9})(?:-L?(?P<end>\d{1,9})|:\d+)?:?|::(?P<name>.+))?"
)


class TriedAttempt(NamedTuple):
    """An attempt that concerns one of the requested files."""

    item: Item
    attempt: Attempt
    # The attempt's files that match the request, spelled as in the record.
    files: list[str]


class MatchingDocument(NamedTuple):
    """A document that names one of the requested files."""

    title: str
    path: str


class Answer(NamedTuple):
    # The snapshot, with the commits that were read for the answer.
    snapshot: Snapshot
    # Refuted attempts come first, and then the newest.
    attempts: list[TriedAttempt]
    documents: list[MatchingDocument]
    # What the user must know so as not to take the answer for an all-clear.
    notes: list[str]


class _Request(NamedTuple):
    # The path as it was typed, and the ways to read it: as typed, and relative to the code root.
    typed: str
    spellings: set[str]
    lines: tuple[int, int] | None
    name: str


def tried_in(snapshot: Snapshot, arguments: Sequence[str]) -> Answer:
    """Answer a question about paths, each of which may end in `:LINE` or `::NAME`."""
    setup, requests = snapshot.setup, [_read_request(snapshot.setup, each) for each in arguments]
    existing = _existing_files(snapshot)
    files = [[path for path in existing or () if matches_any(path, each.spellings)] for each in requests]
    needs_changes = any(each.lines or each.name for each in requests)
    snapshot = with_commits(
        snapshot, {setup.in_repository(path) for each in files for path in each}, needs_changes
    )
    attempts: dict[int, TriedAttempt] = {}
    documents: dict[MatchingDocument, None] = {}
    notes = []
    for request, matching in zip(requests, files, strict=True):
        in_files, in_documents = _in_files(snapshot, request.spellings)
        documents |= dict.fromkeys(in_documents)
        if existing is not None and not matching and not any(map(os.path.lexists, _on_disk(setup, request))):
            notes.append(_no_such_path(request, existing))
        elif len(matching) == 1 and (request.lines or request.name):
            in_files, note = _at_position(snapshot, request, matching[0], in_files)
            notes += [note] if note else []
        for each in in_files:
            attempts.setdefault(id(each.attempt), each)
    newest_first = sorted(attempts.values(), key=lambda each: _last_day(snapshot, each), reverse=True)
    return Answer(
        snapshot,
        sorted(newest_first, key=lambda each: each.attempt.status != "Refuted"),
        list(documents),
        notes,
    )


def requested_paths(setup: Setup, arguments: Sequence[str]) -> set[str]:
    return {path for each in arguments for path in _read_request(setup, each).spellings}


def _read_request(setup: Setup, argument: str) -> _Request:
    match = _PLACE.fullmatch(argument)
    parts = match.groupdict("") if match else dict.fromkeys(_PLACE.groupindex, "")
    path, line = code_file(parts["traced"] or parts["path"]) or ".", parts["traced_line"] or parts["line"]
    root = setup.code_folder or repository_root(Path.cwd()) or setup.base
    from_root = code_path(os.path.relpath(Path(path).resolve(), root.resolve()))
    spellings = {from_root, code_path(path)} - {""} or {from_root}
    return _Request(path, spellings, (int(line), int(parts["end"] or line)) if line else None, parts["name"])


def _existing_files(snapshot: Snapshot) -> list[str] | None:
    """Return the project's files, relative to the code root, or None if they are not known."""
    git, prefix = repository_of(snapshot), snapshot.setup.code_prefix
    with suppress(GitError):
        if git and snapshot.setup.code_folder:
            return [
                path.removeprefix(prefix).lstrip("/")
                for path in git.run_fields("ls-files", "-z")
                if is_within(path, prefix)
            ]
    return None


def _on_disk(setup: Setup, request: _Request) -> Iterator[Path]:
    return (Path(setup.code_folder or "", path) for path in request.spellings)


def _no_such_path(request: _Request, existing: Sequence[str]) -> str:
    name = request.typed.rpartition("/")[2]
    names = {path.rpartition("/")[2] for path in existing}
    folders = {path.rpartition("/")[0] for path in existing}
    similar_name = name if name in names else nearest(name, names, 0.7)
    choices = [path for path in existing if path.rpartition("/")[2] == similar_name] or folders
    meant = nearest(request.typed, choices, 0 if similar_name else 0.7)
    return f"{request.typed} does not exist in the repository." + (f" Did you mean {meant}?" if meant else "")


def _in_files(
    snapshot: Snapshot, wanted: Collection[str]
) -> tuple[list[TriedAttempt], list[MatchingDocument]]:
    """Return the attempts that name or changed these paths, and the documents that name them.

    A renamed file matches under every name that it has had.
    """
    attempts: dict[int, TriedAttempt] = {}
    documents = []
    wanted = {*wanted, *(snapshot.code_paths.full_paths.get(path, path) for path in wanted)}
    for owner, attempt, ref in code_refs(snapshot.tree):
        if not any(matches_any(file, wanted) for file in (ref.file, *snapshot.code_paths.all_paths(ref))):
            continue
        if attempt and isinstance(owner, Item):
            attempts.setdefault(id(attempt), TriedAttempt(owner, attempt, [])).files.append(ref.path)
        else:
            documents.append(MatchingDocument(owner.title, ref.location.path))
    prefix, history = snapshot.setup.code_prefix, snapshot.history
    for item, attempt in snapshot.tree.attempts():
        commits = history.commits.get((item.path, attempt.id))
        paths = (
            file.path for each in (commits.revisions if commits else ()) if each.parent for file in each.files
        )
        in_root = (path.removeprefix(prefix).lstrip("/") for path in paths if is_within(path, prefix))
        matching = [
            path
            for path in in_root
            if any(matches_any(each, wanted) for each in (path, *history.renamed.get(path, ())))
        ]
        if matching:
            attempts.setdefault(id(attempt), TriedAttempt(item, attempt, list(dict.fromkeys(matching))))
    return list(attempts.values()), documents


def _at_position(
    snapshot: Snapshot, request: _Request, file: str, in_file: list[TriedAttempt]
) -> tuple[list[TriedAttempt], str | None]:
    """Keep the attempts that concern a line or a function. Return them, with a note if the user needs one."""
    git = repository_of(snapshot)
    assert git
    # The code may have come from another file, so any attempt with commits may concern it.
    in_file_ids = {id(each.attempt) for each in in_file}
    elsewhere = (
        TriedAttempt(item, each, [file])
        for item, each in snapshot.tree.attempts()
        if id(each) not in in_file_ids
    )
    candidates = [*in_file, *(each for each in elsewhere if _has_commits(snapshot, each))]
    found, where = in_file, None
    for position in find_positions(git, snapshot.setup.in_repository(file), request.lines, request.name):
        found, where = [each for each in candidates if _concerns(snapshot, each, position, request)], position
        if any(_has_commits(snapshot, each) for each in found):
            break
    if not where:
        asked = request.name or f"line {request.lines and request.lines[0]}"
        return in_file, f"The committed {file} has no {asked}. This is what was tried in the whole file."
    others = len(in_file_ids - {id(each.attempt) for each in found})
    more = f" The rest of the file has {others:,} more." if others else ""
    return found, f"Attempts in {where.description} of {file}: {len(found):,}.{more}"


def _has_commits(snapshot: Snapshot, tried: TriedAttempt) -> bool:
    commits = snapshot.history.commits.get((tried.item.path, tried.attempt.id))
    return bool(commits and commits.revisions)


def _concerns(snapshot: Snapshot, tried: TriedAttempt, position: Position, request: _Request) -> bool:
    if _has_commits(snapshot, tried):
        revisions = snapshot.history.commits[tried.item.path, tried.attempt.id].revisions
        return any(each.hash in position.commits for each in revisions)
    return any(
        _may_point_at(ref, position, request.name) for ref in tried.attempt.code if ref.path in tried.files
    )


def _may_point_at(ref: CodeRef, position: Position, name: str) -> bool:
    """Judge an attempt that has no commits by its code index. An entry that gives no place may mean any."""
    if name and re.search(rf"\b{re.escape(re.split(r'::|[.#]', name)[-1])}\b", f"{ref.path} {ref.summary}"):
        return True
    numbers = [int(each) for each in re.findall(r"\d{1,9}", ref.lines or "")]
    return not numbers or (min(numbers) <= position.last and max(numbers) >= position.first)


def _last_day(snapshot: Snapshot, tried: TriedAttempt) -> str:
    commits = snapshot.history.commits.get((tried.item.path, tried.attempt.id))
    # An attempt without commits is probably still being worked on.
    return commits.revisions[-1].day if commits and commits.revisions else "9999"


def matches_any(file: str, wanted: Collection[str]) -> bool:
    """Return whether a file matches any wanted path.

    A wanted path may be a folder, only the end of a path, or an absolute path from another machine's stack trace.
    `file` may be a folder too.
    """
    return any(
        is_within(file, path)
        or path.startswith(f"{file}/")
        or file.endswith(f"/{path}")
        or ("/" in file and path.endswith(f"/{file}") and re.match("/|[A-Za-z]:/", path))
        for path in wanted
    )
