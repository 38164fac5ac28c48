"""Read what changes did to their files: the source code, the tests and the changelog."""

from __future__ import annotations

import hashlib
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cg_plugin.codebase.file_roles import JAVASCRIPT, is_test_file
from cg_plugin.git.commit_log import LoggedCommit, LoggedFile
from cg_plugin.git.patches import Hunk, Patch, commit_patches
from cg_plugin.git.repository import Repository
from cg_plugin.importing.changelogs import Entry, changelog_entries, fragment_entry, is_changelog, is_fragment
from cg_plugin.importing.progress import Progress
from cg_plugin.importing.pull_requests import Change

# A commit with a larger file is judged without its patch.
_MAX_FILE_BYTES = 5_000_000
# A commit that adds more entries than this writes up a release, and they are not about its own change.
_MAX_ENTRIES = 3
_COMMENT = re.compile(r"//|/\*|\*(?: |/|$)|#(?![!\[\w])|<!--|-- |__(?:version|build)__ ?=")
# A string in triple quotes at the top of a Python file, or on the line after one that ends with a colon.
_DOCSTRING = re.compile(r"(?:\A(?:#.*\n|\s)*+|:[ \t\r]*\n\s*+)[ru]?(?P<text>(\"{3}|'{3})(?s:.*?)\2)")
# The lines of such a comment need not start with an asterisk.
_DOC_COMMENT = re.compile(r"(?m)^[ \t]*(?P<text>/\*\*(?:(?!\*/)(?s:.))*+\*/)[ \t\r]*$")
_DOCUMENTATION_BY_SUFFIX = {".py": _DOCSTRING} | dict.fromkeys((*JAVASCRIPT, ".java"), _DOC_COMMENT)


class FileEdit(NamedTuple):
    """One commit's change to one file."""

    commit: LoggedCommit
    file: LoggedFile
    patch: Patch


@dataclass
class Contents:
    """What one change did. Paths are as they were at the time."""

    # The number of lines that it changed in each source file, with the position of the last commit that did.
    source_lines: Counter[str] = field(default_factory=Counter)
    positions: dict[str, int] = field(default_factory=dict)
    # Whether it changed more than comments and spacing. This is assumed where there is no patch.
    changes_code: bool = False
    # The sum of the hashes of the source lines that it added, minus those that it removed. Two changes with the
    # same signature make the same edit, and a change that undoes another has the opposite signature.
    signature: int = 0
    test_edits: list[FileEdit] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)


def read_contents(
    git: Repository, changes: Sequence[Change], is_source: Callable[[str], bool], progress: Progress
) -> dict[str, Contents]:
    """Return the contents of each change, by the hash of its landing commit."""
    contents = {change.landing.hash: Contents() for change in changes}
    owners = {
        each.hash: (each, contents[change.landing.hash]) for change in changes for each in change.commits
    }
    readable = _readable_commits(git, [commit for commit, _ in owners.values()])
    for commit, found in owners.values():
        sources = [file.path for file in commit.files if is_source(file.path)]
        found.source_lines.update(dict.fromkeys(sources, 0))
        found.positions |= dict.fromkeys(sources, commit.position)
        found.changes_code |= bool(sources) and commit.hash not in readable
    # These patches can be read only with their whole file. They are keyed by that file's hash.
    waiting: dict[str, list[tuple[Patch, Contents]]] = {}
    for name, patches in progress(commit_patches(git, readable), "Reading changes", len(readable)):
        commit, found = owners[name]
        files = {file.path: file for file in commit.files}
        for patch, file in ((each, files[each.new]) for each in patches if each.new in files):
            if _add_patch(found, FileEdit(commit, file, patch), is_source):
                waiting.setdefault(file.new_blob, []).append((patch, found))
    for blob, content in git.each_blob(waiting):
        text = content.decode(errors="replace")
        for patch, found in waiting[blob]:
            if is_changelog(patch.new):
                found.entries += _few(changelog_entries(patch, text))
            else:
                found.changes_code = found.changes_code or not _changes_only_docstrings(patch, text)
    return contents


def _add_patch(found: Contents, edit: FileEdit, is_source: Callable[[str], bool]) -> bool:
    """Add what the patch alone shows, and return whether the whole file is needed too."""
    _, file, patch = edit
    if is_fragment(file.path):
        found.entries += [] if file.old_blob else [fragment_entry(patch)]
    elif is_changelog(file.path):
        if not file.path.endswith(".xml"):
            return bool(file.new_blob)
        found.entries += _few(changelog_entries(patch, ""))
    elif is_source(file.path):
        removed = [line for hunk in patch.hunks for line in hunk.removed]
        added = [line for hunk in patch.hunks for line in hunk.added]
        found.source_lines[file.path] += len(removed) + len(added)
        found.signature += _sum_of_hashes(added) - _sum_of_hashes(removed)
        if not found.changes_code and _code_hunks(patch):
            if posixpath.splitext(file.path)[1] in _DOCUMENTATION_BY_SUFFIX and file.new_blob:
                return True
            found.changes_code = True
    elif is_test_file(file.path) and file.new_blob:
        found.test_edits.append(edit)
    return False


def _readable_commits(git: Repository, commits: Sequence[LoggedCommit]) -> dict[str, None]:
    """Return the hashes of the commits whose files are all present and of a reasonable size, in order."""

    def blobs(commit: LoggedCommit) -> list[str]:
        return [blob for file in commit.files for blob in (file.old_blob, file.new_blob) if blob]

    sizes = git.blob_sizes(blob for commit in commits for blob in blobs(commit))
    small = {blob for blob, size in sizes.items() if size <= _MAX_FILE_BYTES}
    return dict.fromkeys(commit.hash for commit in commits if small.issuperset(blobs(commit)))


def _few(entries: list[Entry]) -> list[Entry]:
    return entries if len(entries) <= _MAX_ENTRIES else []


def _code_hunks(patch: Patch) -> list[Hunk]:
    """Return the hunks that change more than comments, spacing and the project's version."""
    keeps_indentation = patch.new.endswith((".py", ".yml", ".yaml"))

    def code(lines: list[str]) -> list[str]:
        found = code_of(lines, keeps_indentation)
        # These lines only concern the compiler, or a link in a comment.
        if patch.new.endswith(".java"):
            return [line for line in found if not re.match(r"import |@Override$", line)]
        return found

    return [hunk for hunk in patch.hunks if code(hunk.removed) != code(hunk.added)]


def _changes_only_docstrings(patch: Patch, text: str) -> bool:
    docstring_lines: set[int] = set()
    line, counted = 1, 0
    for docstring in _DOCUMENTATION_BY_SUFFIX[posixpath.splitext(patch.new)[1]].finditer(text):
        line, counted = line + text.count("\n", counted, docstring.start("text")), docstring.start("text")
        docstring_lines.update(range(line, line + docstring["text"].count("\n") + 1))

    def is_in_docstring(hunk: Hunk) -> bool:
        # If lines are only removed, the lines above and below them decide.
        numbers = (hunk.new_start + offset for offset, each in enumerate(hunk.added or "..") if each.strip())
        return docstring_lines.issuperset(numbers)

    return all(map(is_in_docstring, _code_hunks(patch)))


def code_of(lines: Iterable[str], keeps_indentation: bool = False) -> list[str]:
    """Return the lines that are neither blank nor a comment."""
    code = (line for line in lines if line.strip() and not _COMMENT.match(line.lstrip()))
    return [line.rstrip() if keeps_indentation else line.strip() for line in code]


def _sum_of_hashes(lines: Iterable[str]) -> int:
    digests = (
        hashlib.blake2b(line.rstrip().encode(), digest_size=5).digest() for line in lines if line.strip()
    )
    return sum(map(int.from_bytes, digests))
