"""Keep the rest of a rebase or a cherry-pick in step with an item that got another id.

A later commit that edits the item still has its old path. git would apply it to the published item that has the
path now, and two records are so alike that it often would not even stop.
"""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cg_plugin.git.repository import Repository
from cg_plugin.history.old_items import old_item
from cg_plugin.sources import names
from cg_plugin.write.new_id import NewId, lines_of

_REBASE, _CHERRY_PICK = "rebase-merge/git-rebase-todo", "sequencer/todo"
_PICK = re.compile(
    rb"^((?:p|pick|r|reword|e|edit|s|squash|f|fixup)(?: -[Cc])? +)([0-9a-f]{4,64})\b", re.MULTILINE
)
# The mode and blob at each path.
_Files = dict[str, tuple[str, str]]


@dataclass
class Followed:
    """An item among the commits to come, where it may have another title or id."""

    new: str
    paths: list[str]
    titles: set[str]
    # A commit without it. No line that this one has speaks of it.
    other: str


def stashed(git: Repository) -> dict[str, list[str]]:
    """The paths that each stash edits, from the tree's folder."""
    stashes = dict(line.split() for line in git.line("stash", "list", "--format=%gd %H").splitlines()[:20])
    for name in ("rebase-merge/autostash", "MERGE_AUTOSTASH"):
        if (git.git_folder / name).is_file():
            stashes["autostash"] = (git.git_folder / name).read_text().strip()
    changed = ("diff-tree", "-r", "-z", "--name-only", "--relative")
    return {name: git.paths(*changed, f"{commit}^", commit) for name, commit in stashes.items()}


class RebaseTodo:
    def __init__(self, repository: Repository, encoding: str | None, items: Sequence[Followed]) -> None:
        self._repository, self._encoding, self._items = repository, encoding, items

    def rewritten(self) -> dict[Path, bytes]:
        """git's lists of what is to come, with copies of the commits that name these items. No branch changes."""
        found = {}
        for name in (_REBASE, _CHERRY_PICK):
            if (path := self._repository.git_folder / name).is_file():
                todo = path.read_bytes().splitlines(keepends=True)
                lines = self._with_skipped(todo) if name == _REBASE else ((line, False) for line in todo)
                found[path] = b"".join(self._line(line, is_skipped) for line, is_skipped in lines)
        # The message of the commit that git has stopped at.
        for name in ("rebase-merge/message", "MERGE_MSG") if self._is_picked() else ():
            if (path := self._repository.git_folder / name).is_file():
                found[path] = path.read_bytes()
                for item in self._items:
                    found[path] = NewId(names.stem(item.paths[0]), item.new, "").message(found[path])
        return found

    def _is_picked(self) -> bool:
        """Whether that commit has the items, and is not merged."""
        git = self._repository
        head = "REBASE_HEAD" if (git.git_folder / _REBASE).is_file() else "CHERRY_PICK_HEAD"
        return all(self._title(head, item.paths[0]) in item.titles for item in self._items)

    def _line(self, line: bytes, is_skipped: bool) -> bytes:
        pick = _PICK.match(line)
        if not pick or (copy := self._copy(pick[2].decode()).encode()) == pick[2]:
            return b"" if is_skipped else line
        return pick[1] + copy + line[pick.end() :]

    def _with_skipped(self, todo: list[bytes]) -> Iterator[tuple[bytes, bool]]:
        """git skips a commit as applied if one upstream has its patch, as the same edit of the other item has."""
        git = self._repository
        state = (git.git_folder / _REBASE).parent
        ends = "...".join((state / name).read_text().strip() for name in ("onto", "orig-head"))
        own = ("--reverse", "--topo-order", "--no-merges", "--right-only", "--cherry-mark")
        # A copy has another hash, and the same date and subject.
        commits = [
            row.split(" ", 2)
            for row in git.line("log", *own, "--format=%m %H %at %s", ends).split("\n")
            if row
        ]
        known = [name for _, _, name in commits]

        def place(commit: str) -> int:
            name = git.line("log", "-1", "--format=%H %at %s", commit).split(" ", 1)
            exact = (at for at, each in enumerate(commits) if each[1] == name[0])
            return next(exact, known.index(name[1]) if name[1] in known else -1)

        done = place("REBASE_HEAD")
        for line in [*todo, b""]:
            pick = _PICK.match(line)
            following = place(pick[2].decode()) if pick else done if line else len(commits)
            yield from (
                (f"pick {c[1]}\n".encode(), True)
                for c in commits[done + 1 : max(following, 0)]
                if c[0] == "="
            )
            done = max(done, following)
            yield line, False

    def _copy(self, commit: str) -> str:
        git = self._repository
        raw = git.run("diff-tree", "-r", "-z", "--no-renames", "--no-commit-id", "--relative", commit).split(
            b"\0"
        )
        sides: tuple[_Files, _Files] = {}, {}
        for line, path in zip(raw[::2], raw[1::2], strict=False):
            facts = line.decode().lstrip(":").split()
            for side, mode, blob in zip(sides, facts[:2], facts[2:4], strict=True):
                side.update({os.fsdecode(path): (mode, blob)} if int(mode) else {})
        revisions, renamed = (f"{commit}^", commit), list(sides)
        header, _, said = git.run("cat-file", "commit", commit).partition(b"\n\n")
        message = said
        for item in self._items:
            old_ids = self._ids(item, revisions, renamed)
            renamed = [
                self._with(i, item.other, files) if i else files
                for i, files in zip(old_ids, renamed, strict=True)
            ]
            message = old_ids[1].message(message) if old_ids[1] else message
        if (renamed, message) == (list(sides), said):
            return commit
        before, after = (self._tree(*each) for each in zip(revisions, sides, renamed, strict=True))
        people = re.findall(rb"(?m)^(?:author|committer|encoding) .*\n?", header + b"\n")

        def write(tree: str, parent: str) -> str:
            text = f"tree {tree}\nparent {parent}\n".encode() + b"".join(people) + b"\n" + message
            return git.line("hash-object", "-t", "commit", "-w", "--stdin", given=text)

        return write(after, write(before, git.line("rev-parse", revisions[0])))

    def _ids(self, item: Followed, revisions: Sequence[str], sides: list[_Files]) -> list[NewId | None]:
        """What each revision calls the item."""
        found: list[str | None] = []
        for revision, files in zip(revisions, sides, strict=True):
            if found and found[0] and found[0] in files:
                item.titles.add(self._title(revision, found[0]) or "")
            paths = [*item.paths, *filter(names.folder_kind, files)]
            found.append(next((path for path in paths if self._title(revision, path) in item.titles), None))
            item.paths += filter(None, found[-1:])
        return [NewId(names.stem(path), item.new, names.parent(path)) if path else None for path in found]

    def _title(self, revision: str, path: str) -> str | None:
        found = old_item(path, self._repository.content(revision, path), self._encoding)
        return found.title if found else None

    def _with(self, new_id: NewId, other: str, files: _Files) -> _Files:
        git, found = self._repository, {}
        contents = git.blobs(blob for path, (_, blob) in files.items() if names.is_markdown(path))
        for path, (mode, blob) in files.items():
            if data := contents.get(blob):
                kept = () if new_id.owns(path) else lines_of(git.content(other, path), self._encoding)
                if (new := new_id.content(path, data, self._encoding, kept)) != data:
                    blob = git.line("hash-object", "-w", "--stdin", given=new)
            found[new_id.path(path)] = mode, blob
        return found

    def _tree(self, revision: str, old: _Files, new: _Files) -> str:
        git = self._repository
        entries = {path: ("0", "0" * len(blob)) for path, (_, blob) in old.items()} | new
        listed = "".join(f"{mode} {blob}\t{git.prefix}{path}\0" for path, (mode, blob) in entries.items())
        with tempfile.TemporaryDirectory() as folder:
            index = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
            git.run("read-tree", revision, variables=index)
            git.run("update-index", "-z", "--index-info", given=os.fsencode(listed), variables=index)
            return git.line("write-tree", variables=index)
