"""The change that an attempt's commits made to source code, without their tests, documentation and changelog."""

from __future__ import annotations

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from cg_plugin.codebase.file_roles import folder_of_tests, has_test_name, is_documentation, is_prose
from cg_plugin.git.file_changes import Blob, FileChange, files_at, merge_contents
from cg_plugin.git.repository import Repository
from cg_plugin.model import Attempt
from cg_plugin.parse.citations import cited_tests
from cg_plugin.setup import Setup

# A fingerprint keeps at most this many line hashes, so that the evidence of a large change stays small.
_FINGERPRINT_SIZE = 40
# In these languages a name such as `ab_test.py` does not make a file a test, as it does in Go.
_MAY_BE_SOURCE = re.compile(r"(?<!conftest)\.(?:py|java|kt)$")


class FileVersion(NamedTuple):
    mode: str
    content: bytes


# Files that replace those of a revision, by their path from the repository's root. None removes a file.
Overlay = dict[str, FileVersion | None]


def source_files(setup: Setup, attempt: Attempt, changes: Iterable[FileChange]) -> list[FileChange]:
    """Return the changes that are to source code.

    A path does not always tell: `app/fixtures/` may hold source code, and a Markdown file may be a template. Such a
    file counts if the attempt's code index names it, and if it does not lie with the attempt's own tests.
    """
    indexed = {setup.in_repository(ref.file) for ref in attempt.code}
    tests = {setup.in_repository(test.path) for _, test in cited_tests(attempt) if test.path}
    own_test_folders = {folder_of_tests(f"{path}/") for path in tests} - {None}

    def is_source(path: str) -> bool:
        if path in tests or is_documentation(path):
            return False
        if folder := folder_of_tests(path):
            is_top_level = folder.removeprefix(setup.code_prefix).strip("/").lower() in (
                "test",
                "tests",
                "src/test",
            )
            return path in indexed and not (has_test_name(path) or is_top_level or folder in own_test_folders)
        if has_test_name(path):
            return path in indexed and _MAY_BE_SOURCE.search(path) is not None
        return path in indexed or not is_prose(path)

    return [change for change in changes if is_source(change.path)]


class SourceChange(NamedTuple):
    """Changes to files, oldest first, with the content of every version by its hash."""

    files: Sequence[FileChange]
    contents: Mapping[str, bytes]

    def reverse(
        self, git: Repository, revision: str, later_names: Mapping[str, Sequence[str]]
    ) -> Overlay | None:
        """Return the files that take this change out of a revision, or None if it does not reverse cleanly."""
        present = files_at(git, revision)
        names = {each.path: [each.path, *later_names.get(each.path, ())] for each in self.files}
        blobs = {path: present[path] for paths in names.values() for path in paths if path in present}
        contents = git.blobs(blob.hash for blob in blobs.values())
        original: Overlay = {
            path: FileVersion(blob.mode, contents.get(blob.hash, b"")) for path, blob in blobs.items()
        }
        files = dict(original)
        for change in reversed(self.files):
            # A file that the change deleted comes back under its old name.
            candidates = [path for path in names[change.path] if files.get(path) and change.new]
            for path in candidates or [change.path]:
                if (undone := self._undo(git, change, path, files.get(path))) is not None:
                    files |= undone
                    break
            else:
                return None
        return {path: version for path, version in files.items() if version != original.get(path)} or None

    def _undo(
        self, git: Repository, change: FileChange, path: str, current: FileVersion | None
    ) -> Overlay | None:
        """Undo one change in the current version of its file. Return None if there is a conflict."""
        old, new = self._version(change.old), self._version(change.new)
        if current in (old, new):
            return {path: old}
        if not (current and old and new):
            return None
        merged = merge_contents(git, current.content, new.content, old.content)
        mode = current.mode if old.mode == new.mode else old.mode
        return None if merged is None else {path: FileVersion(mode, merged)}

    def _version(self, blob: Blob | None) -> FileVersion | None:
        return FileVersion(blob.mode, self.contents[blob.hash]) if blob else None

    def _lines(self, blob: Blob | None) -> Counter[bytes]:
        return Counter(filter(bytes.strip, self.contents[blob.hash].splitlines())) if blob else Counter()

    def _line_counts(self) -> Collection[Counter[bytes]]:
        """For each file, return how many copies of each line were added. A negative number means removed."""
        counts: defaultdict[str, Counter[bytes]] = defaultdict(Counter)
        for change in self.files:
            counts[change.path].update(self._lines(change.new))
            counts[change.path].subtract(self._lines(change.old))
        return counts.values()

    def _final_lines(self) -> set[bytes]:
        """Return the lines that the changed files have after the change."""
        final = {change.path: change.new for change in self.files}
        return {line for blob in final.values() for line in self._lines(blob)}

    def fingerprint(self) -> str:
        """Return hashes of the lines that the change adds (`+`) and of those that it removes for good (`-`)."""
        removed = {line for counts in self._line_counts() for line in -counts} - self._final_lines()
        hashes = [*(f"+{each}" for each in self._added_hashes()), *(f"-{_hash(line)}" for line in removed)]
        return " ".join(sorted(hashes, key=lambda each: (each[1:], each))[:_FINGERPRINT_SIZE])

    def contains(self, fingerprint: str) -> bool:
        """Return whether this change includes another, as a commit does that squashed the other with more work.

        A line that the other change removed need not be removed here, because the same branch may have added it.
        """
        removed = {_hash(line) for counts in self._line_counts() for line in -counts}
        added, remaining = self._added_hashes(), set(map(_hash, self._final_lines())) - removed
        hashes = fingerprint.split()
        # A change that only removes lines would otherwise be found in any later commit to its file.
        is_related = hashes == [_ANY_CHANGE] or any(
            each[1:] in added | removed for each in hashes if each != _ANY_CHANGE
        )
        return is_related and all(
            each[1:] in added if each[0] == "+" else each[1:] not in remaining for each in hashes
        )

    def _added_hashes(self) -> set[str]:
        added = {line for counts in self._line_counts() for line in +counts}
        # A change that only reorders lines must still differ from no change at all.
        return set(map(_hash, added | {b""})) if self.files else set()

    def introduces(self, name: str) -> bool:
        """Return whether the change adds a file or a folder with this name, or more uses of the name."""
        word = _word_pattern(name)
        uses = sum(
            count * len(word.findall(line))
            for counts in self._line_counts()
            for line, count in counts.items()
        )
        return uses > 0 or any(not each.old and name in re.split(r"[/.]", each.path) for each in self.files)

    def is_new_word(self, name: str) -> bool:
        """Return whether the change adds a name that its files did not have at all."""
        first = {change.path: change.old for change in reversed(self.files)}
        word = _word_pattern(name)
        return self.adds_line_with(name) and not any(
            word.search(self.contents[old.hash]) for old in first.values() if old
        )

    def adds_line_with(self, name: str) -> bool:
        word = _word_pattern(name)
        return any(word.search(line) for counts in self._line_counts() for line in +counts)


def _hash(line: bytes) -> str:
    return hashlib.sha256(line).hexdigest()[:6]


# The part of every fingerprint that says only that something changed.
_ANY_CHANGE = f"+{_hash(b'')}"


def _word_pattern(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"(?<!\w)%s(?!\w)" % re.escape(name.encode(errors="replace")))
