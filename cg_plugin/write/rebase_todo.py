"""Update the remaining commits of a rebase or a cherry-pick after an item has been renumbered.

A later commit that edits the item still uses its old path. git would apply that edit to the published item
that now has the path, and two records are so similar that it often would not even report a conflict.
"""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cg_plugin.files import names
from cg_plugin.git.repository import Repository
from cg_plugin.history.old_items import parse_old_item
from cg_plugin.write.new_id import NewId, lines_of

_REBASE_TODO, _CHERRY_PICK_TODO = "rebase-merge/git-rebase-todo", "sequencer/todo"
_PICK = re.compile(
    rb"^((?:p|pick|r|reword|e|edit|s|squash|f|fixup)(?: -[Cc])? +)([0-9a-f]{4,64})\b", re.MULTILINE
)
# The mode and the blob hash of each file, keyed by its path.
_Files = dict[str, tuple[str, str]]


@dataclass
class RenumberedItem:
    """A renumbered item, with the paths and titles that it is found to have in the remaining commits."""

    new_id: str
    paths: list[str]
    titles: set[str]
    # A revision that lacks the item. A line that this revision also has cannot refer to the item.
    kept_revision: str


def stashed_paths(git: Repository) -> dict[str, list[str]]:
    """Return the paths that each stash edits, relative to the tree's folder."""
    stashes = dict(
        line.split() for line in git.run_text("stash", "list", "--format=%gd %H").splitlines()[:20]
    )
    for name in ("rebase-merge/autostash", "MERGE_AUTOSTASH"):
        if (git.git_folder / name).is_file():
            stashes["autostash"] = (git.git_folder / name).read_text().strip()
    changed = ("diff-tree", "-r", "-z", "--name-only", "--relative")
    return {name: git.run_fields(*changed, f"{commit}^", commit) for name, commit in stashes.items()}


class RebaseTodo:
    """Rewrites git's todo list so that it picks copies of the commits that use the items' new ids."""

    def __init__(self, repository: Repository, encoding: str | None, items: Sequence[RenumberedItem]) -> None:
        self._repository, self._encoding, self._items = repository, encoding, items

    def rewritten_files(self) -> dict[Path, bytes]:
        """Return the new content of git's todo lists and of the pending commit message. No branch is changed."""
        files = {}
        for name in (_REBASE_TODO, _CHERRY_PICK_TODO):
            if (path := self._repository.git_folder / name).is_file():
                todo = path.read_bytes().splitlines(keepends=True)
                lines = self._with_skipped(todo) if name == _REBASE_TODO else ((line, False) for line in todo)
                files[path] = b"".join(self._rewrite_line(line, is_skipped) for line, is_skipped in lines)
        if not self._stopped_commit_has_items():
            return files
        # These files hold the message of the commit at which git has stopped.
        for name in ("rebase-merge/message", "MERGE_MSG"):
            if (path := self._repository.git_folder / name).is_file():
                files[path] = path.read_bytes()
                for item in self._items:
                    files[path] = NewId(names.stem(item.paths[0]), item.new_id, "").message(files[path])
        return files

    def _stopped_commit_has_items(self) -> bool:
        """Return whether git has stopped at a picked commit, not at a merge, and that commit has the items."""
        git = self._repository
        head = "REBASE_HEAD" if (git.git_folder / _REBASE_TODO).is_file() else "CHERRY_PICK_HEAD"
        return all(self._title(head, item.paths[0]) in item.titles for item in self._items)

    def _rewrite_line(self, line: bytes, is_skipped: bool) -> bytes:
        """Return a todo line that picks the commit's copy. A skipped commit that needs no copy stays skipped."""
        pick = _PICK.match(line)
        if not pick or (copy := self._copy_commit(pick[2].decode()).encode()) == pick[2]:
            return b"" if is_skipped else line
        return pick[1] + copy + line[pick.end() :]

    def _with_skipped(self, todo: list[bytes]) -> Iterator[tuple[bytes, bool]]:
        """Yield the todo lines and a line for each commit that git skipped, each with whether it was skipped.

        git skips a commit if an upstream commit has the same patch. That also happens when upstream made the same
        edit to the other item with this id.
        """
        git = self._repository
        state = (git.git_folder / _REBASE_TODO).parent
        revision_range = "...".join((state / name).read_text().strip() for name in ("onto", "orig-head"))
        options = ("--reverse", "--topo-order", "--no-merges", "--right-only", "--cherry-mark")
        output = git.run_text("log", *options, "--format=%m %H %at %s", revision_range)
        commits = [row.split(" ", 2) for row in output.split("\n") if row]
        hashes = [name for _, name, _ in commits]
        # A copy from an earlier run has another hash, but the same date and subject.
        summaries = [summary for _, _, summary in commits]

        def position(commit: str) -> int:
            name, summary = git.run_text("log", "-1", "--format=%H %at %s", commit).split(" ", 1)
            if name in hashes:
                return hashes.index(name)
            return summaries.index(summary) if summary in summaries else -1

        def skipped(start: int, end: int) -> Iterator[tuple[bytes, bool]]:
            return ((f"pick {name}\n".encode(), True) for mark, name, _ in commits[start:end] if mark == "=")

        last = position("REBASE_HEAD")
        for line in todo:
            if (pick := _PICK.match(line)) and (current := position(pick[2].decode())) > last:
                yield from skipped(last + 1, current)
                last = current
            yield line, False
        yield from skipped(last + 1, len(commits))

    def _copy_commit(self, commit: str) -> str:
        """Return a copy of the commit that uses the new ids, or the commit itself if nothing in it changes.

        The copy gets a rewritten parent too, so that its diff applies to the renumbered files.
        """
        git = self._repository
        sides = self._changed_files(commit)
        revisions, renamed = (f"{commit}^", commit), list(sides)
        header, _, old_message = git.run("cat-file", "commit", commit).partition(b"\n\n")
        message = old_message
        for item in self._items:
            id_changes = self._id_changes(item, revisions, renamed)
            renamed = [
                self._renumber_files(id_change, item.kept_revision, files) if id_change else files
                for id_change, files in zip(id_changes, renamed, strict=True)
            ]
            message = id_changes[1].message(message) if id_changes[1] else message
        if (renamed, message) == (list(sides), old_message):
            return commit
        before, after = (self._write_tree(*each) for each in zip(revisions, sides, renamed, strict=True))
        kept_headers = re.findall(rb"(?m)^(?:author|committer|encoding) .*\n?", header + b"\n")

        def write(tree: str, parent: str) -> str:
            text = f"tree {tree}\nparent {parent}\n".encode() + b"".join(kept_headers) + b"\n" + message
            return git.run_text("hash-object", "-t", "commit", "-w", "--stdin", stdin=text)

        return write(after, write(before, git.run_text("rev-parse", revisions[0])))

    def _changed_files(self, commit: str) -> tuple[_Files, _Files]:
        """Return the files that a commit changes, as they are in its parent and in the commit."""
        options = ("-r", "-z", "--no-renames", "--no-commit-id", "--relative")
        fields = self._repository.run("diff-tree", *options, commit).split(b"\0")
        before: _Files = {}
        after: _Files = {}
        for header, path in zip(fields[::2], fields[1::2], strict=False):
            old_mode, new_mode, old_blob, new_blob, _ = header.decode().lstrip(":").split()
            if int(old_mode):
                before[os.fsdecode(path)] = old_mode, old_blob
            if int(new_mode):
                after[os.fsdecode(path)] = new_mode, new_blob
        return before, after

    def _id_changes(
        self, item: RenumberedItem, revisions: Sequence[str], sides: list[_Files]
    ) -> list[NewId | None]:
        """Return the id change that each revision needs for the item, or None where it lacks the item.

        Any new title or path of the item is added to `item`, so that later commits can be matched.
        """
        found: list[str | None] = []
        for revision, files in zip(revisions, sides, strict=True):
            if found and found[0] and found[0] in files:
                item.titles.add(self._title(revision, found[0]) or "")
            paths = [*item.paths, *filter(names.folder_kind, files)]
            found.append(next((path for path in paths if self._title(revision, path) in item.titles), None))
            item.paths += filter(None, found[-1:])
        return [NewId(names.stem(path), item.new_id, names.parent(path)) if path else None for path in found]

    def _title(self, revision: str, path: str) -> str | None:
        found = parse_old_item(path, self._repository.content(revision, path), self._encoding)
        return found.title if found else None

    def _renumber_files(self, new_id: NewId, kept_revision: str, files: _Files) -> _Files:
        """Return the files with the id changed in their paths and contents. New blobs are written to git."""
        git, found = self._repository, {}
        contents = git.blobs(blob for path, (_, blob) in files.items() if names.is_markdown(path))
        for path, (mode, blob) in files.items():
            if data := contents.get(blob):
                kept = () if new_id.owns(path) else lines_of(git.content(kept_revision, path), self._encoding)
                if (new := new_id.content(path, data, self._encoding, kept)) != data:
                    blob = git.run_text("hash-object", "-w", "--stdin", stdin=new)
            found[new_id.path(path)] = mode, blob
        return found

    def _write_tree(self, revision: str, old: _Files, new: _Files) -> str:
        """Write a git tree that is `revision` with the `old` files replaced by the `new` ones, and return its hash."""
        git = self._repository
        entries = {path: ("0", "0" * len(blob)) for path, (_, blob) in old.items()} | new
        listed = "".join(f"{mode} {blob}\t{git.prefix}{path}\0" for path, (mode, blob) in entries.items())
        with tempfile.TemporaryDirectory() as folder:
            index = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
            git.run("read-tree", revision, variables=index)
            git.run("update-index", "-z", "--index-info", stdin=os.fsencode(listed), variables=index)
            return git.run_text("write-tree", variables=index)
