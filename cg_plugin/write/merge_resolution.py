"""Resolve the merge conflicts that have only one correct answer: duplicate ids, and entries added to one index.

If any conflict needs a person's decision, nothing is changed.
"""

from __future__ import annotations

import difflib
import os
import re
import shlex
from contextlib import suppress
from itertools import starmap
from pathlib import Path

from cg_plugin.disk.atomic import FileChange
from cg_plugin.disk.plan import read_file
from cg_plugin.edits.index_merge import merge_index
from cg_plugin.files import names
from cg_plugin.files.decode import decode
from cg_plugin.files.limits import RefusedError
from cg_plugin.files.patterns import matcher
from cg_plugin.files.secrets import mask_secrets
from cg_plugin.git.merge_state import BASE, OURS, THEIRS, MergeState, read_merge_state
from cg_plugin.git.repository import GitError, Repository, open_repository
from cg_plugin.history.identity import are_copies
from cg_plugin.history.old_items import parse_old_item
from cg_plugin.history.used_ids import used_ids
from cg_plugin.model import Item, Tree
from cg_plugin.snapshot import Snapshot
from cg_plugin.write.backup import back_up
from cg_plugin.write.conflicts import OPENING_MARKER, is_edited_on_both_sides, sides_with_edits
from cg_plugin.write.duplicate_ids import DuplicateIds, ItemToRenumber
from cg_plugin.write.new import new_ids
from cg_plugin.write.new_id import NewId, lines_of
from cg_plugin.write.rebase_todo import RebaseTodo, RenumberedItem, stashed_paths
from cg_plugin.write.saving import save

_OTHER_SIDE = {OURS: THEIRS, THEIRS: OURS}


def plan_resolution(snapshot: Snapshot, chosen: str | None = None) -> MergeResolution | None:
    """Plan the resolution without writing anything. Return None if the tree is not in a git repository.

    `chosen` is the path of an item that the user asked to renumber.
    """
    try:
        repository = open_repository(snapshot.tree.sources.root)
    except GitError:
        return None
    return MergeResolution(snapshot, repository, read_merge_state(repository), chosen)


class MergeResolution:
    """The planned changes to a tree's files. The constructor makes the plan, and `commit` writes it."""

    def __init__(
        self, snapshot: Snapshot, git: Repository, merge_state: MergeState | None, chosen: str | None
    ) -> None:
        self.setup, self.tree, self.git, self.merge_state = snapshot.setup, snapshot.tree, git, merge_state
        self._encoding = self.tree.sources.encoding
        self._duplicates = DuplicateIds(self.tree, git, merge_state, chosen)
        # Only tracked files are staged. Aborting the merge would delete any other file, and committing would
        # publish it.
        self._tracked = (
            set(map(os.fsdecode, git.run("ls-files", "-z").split(b"\0"))) if merge_state else set()
        )
        # Messages that describe the planned changes.
        self.messages: list[str] = []
        # Messages that describe what a person must decide first.
        self.undecided: list[str] = []
        # The new content of each file, or None for a file that is deleted.
        self.files: dict[str, bytes | None] = {}
        # The old paths of the items that get another id.
        self.renumbered: list[str] = []
        self._moved_from: dict[str, str] = {}
        self._renumbered_items: list[RenumberedItem] = []
        # The words that the user has typed into each conflicted file.
        self.typed_words: dict[str, set[str]] = {}
        self._disk: dict[str, bytes | None] = {}
        conflicts = merge_state.conflicts if merge_state else {}
        self._stages = {
            path: {stage: git.run("cat-file", "--filters", f":{stage}:./{path}") for stage in stages}
            for path, stages in conflicts.items()
            if _belongs_to_tree(path) and self._is_unresolved(path, stages)
        }
        # The sides of each file that is still in conflict, including the user's edits.
        self._unresolved = {path: self._sides(path) for path in self._stages}
        reported = {finding.path for finding in snapshot.report.findings if finding.rule == "duplicate-id"}
        to_renumber = [
            *self._duplicates.at_one_path(self._unresolved),
            *self._duplicates.at_two_paths(reported),
        ]
        if to_renumber:
            self._renumber_all(to_renumber)
        self.undecided += starmap(self._undecided_message, self._duplicates.undecided)
        # While a duplicate id is undecided, its index entries and its evidence conflict too.
        if not self.undecided:
            self._merge_remaining_files()
        if to_renumber and merge_state:
            self._check_pending_edits(to_renumber)

    def _renumber_all(self, to_renumber: list[ItemToRenumber]) -> None:
        """Give each of the items the next free id."""
        for path in (each.item.path for each in to_renumber if each.stage):
            for owned in filter(NewId(names.stem(path), "", names.parent(path)).owns, self._unresolved):
                if is_edited_on_both_sides(self._stages[owned], self._unresolved[owned]):
                    self._refuse_typed_text(owned, "that may belong to either of two items with one id")
        taken = used_ids(self.git.folder)
        for each in to_renumber:
            new_id = NewId(
                each.item.id, next(new_ids(self.tree, each.item.kind, taken)), names.parent(each.item.path)
            )
            taken.add(new_id.new)
            self._renumber(each, new_id)

    def _is_unresolved(self, path: str, stages: set[int]) -> bool:
        """Return whether a conflicted file is still unresolved.

        A file is resolved once the user has removed its markers. git writes no markers in a binary file, or
        if one side lacks the file.
        """
        data = self._read(path)
        if not {OURS, THEIRS} <= stages or data is None:
            return True
        return OPENING_MARKER.search(data) is not None or (
            b"\0" in data and data == self.git.content("HEAD", path)
        )

    def _sides(self, path: str) -> dict[int, bytes]:
        """Return the sides of a conflicted file, including what the user has typed into it."""
        working, stages = self._on_disk(path) or b"", self._stages[path]
        # Since version 2.32, git keeps the conflicted file in AUTO_MERGE as it first wrote it.
        as_git_wrote_it = self.git.content("AUTO_MERGE", path)
        if sides := sides_with_edits(working, stages, as_git_wrote_it):
            self.typed_words[path] = self._words(*sides.values()) - self._words(*stages.values())
            return sides
        self._refuse_typed_text(path, "that belongs to neither side of the conflict")
        return dict(self._stages[path])

    def _words(self, *contents: bytes) -> set[str]:
        lines = (line for content in contents for line in lines_of(content, self._encoding))
        return {word for line in lines for word in re.findall(r"\w+", line)}

    def refuse_losing_typed_words(self, result: Tree) -> None:
        """Report the words that the user typed into a conflicted index and that `fix` would overwrite.

        `fix` replaces an entry's title and status with the item's own. `result` is the tree as `fix` would
        leave it.
        """
        for path, words in self.typed_words.items():
            paths = (path, *(to for to, origin in self._moved_from.items() if origin == path))
            text = "\n".join(result.sources.texts.get(each, "") for each in paths)
            if path in result.sources.texts and (lost := sorted(word for word in words if word not in text)):
                self.undecided.append(
                    f"{self._display_path(path)} has words that were typed since git stopped, such as '{lost[0]}'. "
                    "'fix' would replace them with the item's own title or status. "
                    "Move them to the item, and run 'fix' again."
                )

    def _refuse_typed_text(self, path: str, which: str) -> None:
        self.undecided.append(
            f"{self._display_path(path)} has text that was typed since git stopped, and {which}. "
            "Move it between the conflict markers of its side, and run 'fix' again."
        )

    def _undecided_message(self, duplicates: list[Item], path: str) -> str:
        """Return the message for two items with one id when it is unknown which should keep the id."""
        first, second = duplicates
        renumber = f"context-tree renumber {self._display_path(path)}"
        if are_copies(first, second):
            return (
                f"Both sides added {first.id} '{first.title}'. If that is one item, as after a squash, decide "
                f"between the conflict markers and 'git add' it. If it is two: {renumber}"
            )
        return (
            f"Two new items have the id {first.id}: '{first.title}' and '{second.title}'. The default branch "
            f"does not tell which is published. To give yours another: {renumber}"
        )

    def _check_pending_edits(self, to_renumber: list[ItemToRenumber]) -> None:
        """Report pending patches and stashes that git would apply to the wrong item.

        They edit the renumbered item's old path, which now belongs to the published item.
        """
        if (self.git.git_folder / "rebase-apply").is_dir():
            self.undecided.append(
                "An item needs a new id, and this rebase applies patches, which cannot follow that. "
                "Run 'git rebase --abort', and rebase with --merge."
            )
        for name, paths in stashed_paths(self.git).items():
            for item in (each.item for each in to_renumber if each.stage and each.item.path in paths):
                file = self._display_path(item.path)
                problem = f"has an edit of {file}, which git would apply to the published {item.id}."
                if name == "autostash":
                    self.undecided.append(f"The autostash {problem} Abort, commit that edit, and pull again.")
                else:
                    self.messages.append(f"Take care: {name} {problem}")

    def _renumber(self, duplicate: ItemToRenumber, new_id: NewId) -> None:
        """Plan the move of an item's files to their new names, and update the references to it."""
        item, kept_item, kept_revision, stage = duplicate
        kept_files = self._duplicates.files_at(kept_revision)
        own_side = self.merge_state.sides.get(stage) if self.merge_state and stage else None
        paths = {*self.tree.sources.paths, *self._unresolved, *self.files} - {kept_item.path} | {item.path}
        for path in sorted(paths):
            if not new_id.owns(path):
                if not NewId(kept_item.id, "", names.parent(kept_item.path)).owns(path):
                    self._replace_id_in(path, new_id, duplicate)
            elif stage and BASE not in self._unresolved.get(path, {BASE}):
                # The file is in conflict because each side added its own.
                sides = self._unresolved.pop(path)
                self.files[path] = sides.get(_OTHER_SIDE[stage])
                self._create(new_id, path, sides.get(stage))
            elif path not in kept_files:
                self._create(new_id, path, self._read(path))
                self.files[path] = None
            elif own_side and path in self._duplicates.files_at(own_side):
                # Both sides added an identical file, so each item gets a copy.
                self._create(new_id, path, self._read(path))
        self.renumbered.append(item.path)
        self._renumbered_items.append(RenumberedItem(new_id.new, [item.path], {item.title}, kept_revision))
        self.messages.append(
            f"{new_id.old} '{item.title}' is now {new_id.new}: '{kept_item.title}' keeps the id."
        )

    def _create(self, new_id: NewId, path: str, data: bytes | None) -> None:
        """Plan the copy of one of the renumbered item's files under its new name."""
        if data is not None:
            is_excluded = matcher(self.setup.options.exclude_patterns)
            if is_excluded(path) and not is_excluded(new_id.path(path)):
                self.undecided.append(
                    f"{self._display_path(path)} is excluded, and would be published under its new name. "
                    f"Add '{new_id.path(path)}' to the 'exclude' option, and run 'fix' again."
                )
            # Expect no file at the new path, so that `commit` refuses to overwrite one.
            self._disk[new_id.path(path)] = None
            self.files[new_id.path(path)] = new_id.content(path, data, self._encoding)
            self._moved_from[new_id.path(path)] = path
            if path in self._tracked:
                self._tracked.add(new_id.path(path))

    def _replace_id_in(self, path: str, new_id: NewId, duplicate: ItemToRenumber) -> None:
        """Replace the old id in a file, except in lines that the other side has too or that link to the other item."""
        sources = self.tree.sources
        if not names.is_markdown(path) or new_id.old not in sources.texts.get(path, new_id.old):
            return
        kept_lines = lines_of(self.git.content(duplicate.kept_revision, path), self._encoding)
        kept_id = NewId(duplicate.kept_item.id, "", names.parent(duplicate.kept_item.path))
        links = (link for link in sources.links if link.path == path and link.file and not duplicate.stage)
        kept_lines |= {
            sources.lines(path)[link.line - 1].strip() for link in links if kept_id.owns(link.file or "")
        }
        if sides := self._unresolved.get(path):
            sides.update(
                {n: new_id.content(path, data, self._encoding, kept_lines) for n, data in sides.items()}
            )
        elif data := self._read(path):
            updated = new_id.content(path, data, self._encoding, kept_lines)
            if updated != data:
                self.files[path] = updated
                self.messages.append(f"{self._display_path(path)} now says {new_id.new} for {new_id.old}.")

    def _merge_remaining_files(self) -> None:
        """Merge the conflicted indexes, and report every other conflicted file."""
        for path, sides in sorted(self._unresolved.items()):
            is_index = path.rpartition("/")[2].lower() in (*names.INDEX_NAMES, names.ROOT_INDEX)
            if is_index and {OURS, THEIRS} <= sides.keys() and (merged := self._merged_index(path, sides)):
                self.files[path] = merged
                self.messages.append(f"Kept both sides' entries in {self._display_path(path)}.")
            else:
                self.undecided.append(
                    f"{self._conflict_message(path, sides)} Then 'git add' it, and run 'fix' again."
                )

    def _merged_index(self, path: str, sides: dict[int, bytes]) -> bytes | None:
        """Return the index with both sides' entries and the user's own last, or None if it cannot be merged."""
        own = self.merge_state.own_stage if self.merge_state else OURS
        with suppress(RefusedError, UnicodeEncodeError):
            base, first, second = (
                decode(sides.get(n, b""), self._encoding) for n in (BASE, _OTHER_SIDE[own], own)
            )
            titles = {node.title for node in self.tree.nodes}
            if text := merge_index(path, base.text, first.text, second.text, titles):
                bom = "\ufeff" if first.written.startswith("\ufeff") else ""
                codec = second.codec if first.text.isascii() else first.codec
                return (bom + text.replace("\n", "\r\n" if "\r\n" in first.written else "\n")).encode(codec)
        return None

    def _conflict_message(self, path: str, sides: dict[int, bytes]) -> str:
        """Return the message that tells the user how to resolve a conflicted file by hand."""
        base, *items = (
            parse_old_item(path, sides.get(stage), self._encoding) for stage in (BASE, OURS, THEIRS)
        )
        added = [
            [each for each in item.attempts if base and not base.attempt(each.id)] for item in items if item
        ]
        file = self._display_path(path)
        if len(added) == 2 and all(added):
            free = f"A{max(attempts[-1].number for attempts in added) + 1}"
            return (
                f"{file}: both sides added an attempt {added[0][0].id}. Keep both sides', and number "
                f"the later side's from {free} on: in every section, in RefutedBy and CurrentAttempt, and in the "
                "names of their evidence."
            )
        if not {OURS, THEIRS} <= sides.keys():
            return f"{file}: one side changed it, and the other moved or deleted it. Decide which to keep."
        return f"{file}: the two sides say different things. Decide between the conflict markers."

    def diff(self) -> str:
        """Return the planned changes as a unified diff, with secrets masked."""

        def lines(data: bytes | None) -> list[str]:
            try:
                return mask_secrets(decode(data or b"", self._encoding).text)[0].splitlines()
            except RefusedError:
                return ["(not text)"]

        found: list[str] = []
        for path, data in sorted(self.files.items()):
            shown = names.join(self.setup.display_folder(), path).lstrip("/")
            found += difflib.unified_diff(
                lines(self._on_disk(path)), lines(data), f"a/{shown}", f"b/{shown}", lineterm=""
            )
        return "\n".join(found)

    def copy_to(self, folder: Path) -> None:
        """Write a copy of the tree with the planned changes into `folder`."""
        for path in {*self.tree.sources.paths, *self.files}:
            if (data := self._read(path)) is not None:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(data)

    def back_up(self) -> str | None:
        return back_up(
            self.setup.folder, {p: data for p in self.files if (data := self._on_disk(p)) is not None}
        )

    def commit(self) -> None:
        """Write the planned changes and stage them. This does not create a git commit."""
        folder, changes = self.setup.folder, []
        if self._renumbered_items and self.merge_state and THEIRS in self.merge_state.sides:
            # git's own files are written first, because the journal cannot undo them and rewriting them twice
            # is harmless.
            git_files = RebaseTodo(self.git, self._encoding, self._renumbered_items).rewritten_files()
            changes += [FileChange(path, read_file(path), data) for path, data in git_files.items()]
        moved = {to: folder / path for to, path in self._moved_from.items()}
        changes += [
            FileChange(folder / path, self._on_disk(path), data, moved.get(path))
            for path, data in self.files.items()
        ]
        save(folder, changes)
        self.stage(*self.files)

    def stage(self, *paths: str) -> None:
        """Stage the paths that git tracks. Otherwise a renamed file would be left out of the merge commit."""
        if paths := tuple(path for path in paths if path in self._tracked):
            self.git.run(
                "update-index", "--add", "--remove", "-z", "--stdin", stdin=os.fsencode("\0".join(paths))
            )

    def _read(self, path: str) -> bytes | None:
        """Return a file's content with the planned changes."""
        return self.files[path] if path in self.files else self._on_disk(path)

    def _on_disk(self, path: str) -> bytes | None:
        """Read the file once, so that `commit` notices if it is saved in the meantime."""
        if path not in self._disk:
            file = Path(self.tree.sources.paths.get(path) or self.setup.folder / path)
            self._disk[path] = file.read_bytes() if file.is_file() else None
        return self._disk[path]

    def _display_path(self, path: str) -> str:
        return shlex.quote(names.join(self.setup.display_folder(), path))


def _belongs_to_tree(path: str) -> bool:
    """Return whether a file belongs to the tree. The tree's folder may be a whole repository that also has code."""
    return names.is_markdown(path) or any(part.lower() in names.KIND_FOLDERS for part in path.split("/")[:-1])
