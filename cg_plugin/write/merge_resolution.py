"""Settle what two branches did at once, where it has one right answer. If anything has none, nothing is touched."""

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
from cg_plugin.git.merge_state import BASE, OURS, THEIRS, MergeState, read_merge_state
from cg_plugin.git.repository import GitError, Repository, open_repository
from cg_plugin.history.identity import are_copies
from cg_plugin.history.ids import used_ids
from cg_plugin.history.old_items import old_item
from cg_plugin.model import Item, Tree
from cg_plugin.snapshot import Snapshot
from cg_plugin.sources import names
from cg_plugin.sources.decode import decode
from cg_plugin.sources.limits import RefusedError
from cg_plugin.sources.patterns import matcher
from cg_plugin.sources.secrets import mask_secrets
from cg_plugin.write.backup import back_up
from cg_plugin.write.conflicts import OPENING_MARKER, is_edited_on_both_sides, sides_with_edits
from cg_plugin.write.duplicate_ids import DuplicateIds, ItemToRenumber
from cg_plugin.write.new import next_id
from cg_plugin.write.new_id import NewId, lines_of
from cg_plugin.write.rebase_todo import Followed, RebaseTodo, stashed
from cg_plugin.write.saving import save


def plan_resolution(snapshot: Snapshot, chosen: str | None = None) -> MergeResolution | None:
    """None outside git. `chosen` is the path of an item that the user wants renumbered."""
    try:
        repository = open_repository(snapshot.tree.sources.root)
    except GitError:
        return None
    return MergeResolution(snapshot, repository, read_merge_state(repository), chosen)


class MergeResolution:
    def __init__(
        self, snapshot: Snapshot, git: Repository, merging: MergeState | None, chosen: str | None
    ) -> None:
        self.setup, self.tree, self.git, self.merging = snapshot.setup, snapshot.tree, git, merging
        self._encoding, self._duplicates = (
            self.tree.sources.encoding,
            DuplicateIds(self.tree, git, merging, chosen),
        )
        # Only what git already has is staged, since an abort would delete it and a commit publish it.
        self._tracked = set(map(os.fsdecode, git.run("ls-files", "-z").split(b"\0"))) if merging else set()
        # What it does, and what a person must do first.
        self.done: list[str] = []
        self.undecided: list[str] = []
        # The new content of each file. None for one that goes.
        self.files: dict[str, bytes | None] = {}
        # The old paths of the items that get another id.
        self.renumbered: list[str] = []
        self._moved_from: dict[str, str] = {}
        self._followed: list[Followed] = []
        # The words that the user has typed into each file with conflict markers.
        self.typed_words: dict[str, set[str]] = {}
        self._disk: dict[str, bytes | None] = {}
        conflicts = merging.conflicts if merging else {}
        self._stages = {
            path: {stage: git.run("cat-file", "--filters", f":{stage}:./{path}") for stage in stages}
            for path, stages in conflicts.items()
            if _is_the_trees(path) and self._is_open(path, stages)
        }
        # The sides of each file that is still in conflict.
        self._open = {path: self._sides(path) for path in self._stages}
        reported = {finding.path for finding in snapshot.report.findings if finding.rule == "duplicate-id"}
        late = [*self._duplicates.at_one_path(self._open), *self._duplicates.at_two_paths(reported)]
        taken = used_ids(git.folder) if late else set()
        for path in (each.item.path for each in late if each.stage):
            for owned in filter(NewId(names.stem(path), "", names.parent(path)).owns, self._open):
                if is_edited_on_both_sides(self._stages[owned], self._open[owned]):
                    self._refuse_typed_text(owned, "that may belong to either of two items with one id")
        for each in late:
            new_id = NewId(
                each.item.id, next_id(self.tree, each.item.kind, taken), names.parent(each.item.path)
            )
            taken.add(new_id.new)
            self._renumber(each, new_id)
        # Until those are decided, their entries and their evidence conflict too.
        self.undecided += starmap(self._cannot_tell, self._duplicates.undecided)
        if not self.undecided:
            self._merge_the_rest()
        if late and merging:
            self._mind_what_follows(late)

    def _is_open(self, path: str, stages: set[int]) -> bool:
        """Not if the user has taken the markers out. git leaves none where a file is no text, or one side has none."""
        data = self._read(path)
        if not {OURS, THEIRS} <= stages or data is None:
            return True
        return OPENING_MARKER.search(data) is not None or (
            b"\0" in data and data == self.git.content("HEAD", path)
        )

    def _sides(self, path: str) -> dict[int, bytes]:
        working, stages = self._on_disk(path) or b"", self._stages[path]
        # Since version 2.32, git keeps the file as it wrote it.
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
        """`result` is the tree as `fix` would leave it. `fix` copies an item's title and status over its entry's."""
        for path, words in self.typed_words.items():
            paths = (path, *(to for to, origin in self._moved_from.items() if origin == path))
            text = "\n".join(result.sources.texts.get(each, "") for each in paths)
            if path in result.sources.texts and (lost := sorted(word for word in words if word not in text)):
                self.undecided.append(
                    f"{self._shown(path)} has words that were typed since git stopped, such as '{lost[0]}'. "
                    "'fix' would replace them with the item's own title or status. "
                    "Move them to the item, and run 'fix' again."
                )

    def _refuse_typed_text(self, path: str, which: str) -> None:
        self.undecided.append(
            f"{self._shown(path)} has text that was typed since git stopped, and {which}. "
            "Move it between the conflict markers of its side, and run 'fix' again."
        )

    def _cannot_tell(self, twins: list[Item], path: str) -> str:
        renumber = f"context-tree renumber {self._shown(path)}"
        if are_copies(*twins):
            return (
                f"Both sides added {twins[0].id} '{twins[0].title}'. If that is one item, as after a squash, decide "
                f"between the conflict markers and 'git add' it. If it is two: {renumber}"
            )
        return (
            f"Two new items have the id {twins[0].id}: '{twins[0].title}' and '{twins[1].title}'. The default branch "
            f"does not tell which is published. To give yours another: {renumber}"
        )

    def _mind_what_follows(self, late: list[ItemToRenumber]) -> None:
        """Edits that git will apply by the old path would land in the published item."""
        if (self.git.git_folder / "rebase-apply").is_dir():
            self.undecided.append(
                "An item needs a new id, and this rebase applies patches, which cannot follow that. "
                "Run 'git rebase --abort', and rebase with --merge."
            )
        for name, paths in stashed(self.git).items():
            for item in (each.item for each in late if each.stage and each.item.path in paths):
                said = f"has an edit of {self._shown(item.path)}, which git would apply to the published {item.id}."
                if name == "autostash":
                    self.undecided.append(f"The autostash {said} Abort, commit that edit, and pull again.")
                else:
                    self.done.append(f"Take care: {name} {said}")

    def _renumber(self, late: ItemToRenumber, new_id: NewId) -> None:
        theirs = self._duplicates.files_at(late.other)
        own_side = self.merging.sides.get(late.stage) if self.merging and late.stage else None
        paths = {*self.tree.sources.paths, *self._open, *self.files} - {late.twin.path} | {late.item.path}
        for path in sorted(paths):
            if not new_id.owns(path):
                if not NewId(late.twin.id, "", names.parent(late.twin.path)).owns(path):
                    self._rename_in(path, new_id, late)
            elif late.stage and BASE not in self._open.get(path, {BASE}):
                sides = self._open.pop(path)
                self.files[path] = sides.get(OURS + THEIRS - late.stage)
                self._create(new_id, path, sides.get(late.stage))
            elif path not in theirs:
                self._create(new_id, path, self._read(path))
                self.files[path] = None
            elif own_side and path in self._duplicates.files_at(own_side):
                # Both sides added the very same file.
                self._create(new_id, path, self._read(path))
        self.renumbered.append(late.item.path)
        self._followed.append(Followed(new_id.new, [late.item.path], {late.item.title}, late.other))
        self.done.append(
            f"{new_id.old} '{late.item.title}' is now {new_id.new}: '{late.twin.title}' keeps the id."
        )

    def _create(self, new_id: NewId, path: str, data: bytes | None) -> None:
        if data is not None:
            is_excluded = matcher(self.setup.options.exclude_patterns)
            if is_excluded(path) and not is_excluded(new_id.path(path)):
                self.undecided.append(
                    f"{self._shown(path)} is excluded, and would be published under its new name. "
                    f"Add '{new_id.path(path)}' to the 'exclude' option, and run 'fix' again."
                )
            # It must not replace a file.
            self._disk[new_id.path(path)] = None
            self.files[new_id.path(path)] = new_id.content(path, data, self._encoding)
            self._moved_from[new_id.path(path)] = path
            self._tracked.update([new_id.path(path)] if path in self._tracked else [])

    def _rename_in(self, path: str, new_id: NewId, late: ItemToRenumber) -> None:
        """In the lines that the other side does not have, and that do not link to the other item."""
        sources = self.tree.sources
        if not names.is_markdown(path) or new_id.old not in sources.texts.get(path, new_id.old):
            return
        kept = lines_of(self.git.content(late.other, path), self._encoding)
        theirs = NewId(late.twin.id, "", names.parent(late.twin.path))
        links = (link for link in sources.links if link.path == path and link.file and not late.stage)
        kept |= {sources.lines(path)[link.line - 1].strip() for link in links if theirs.owns(link.file or "")}
        if sides := self._open.get(path):
            sides.update({n: new_id.content(path, data, self._encoding, kept) for n, data in sides.items()})
        elif (data := self._read(path)) and (new := new_id.content(path, data, self._encoding, kept)) != data:
            self.files[path] = new
            self.done.append(f"{self._shown(path)} now says {new_id.new} for {new_id.old}.")

    def _merge_the_rest(self) -> None:
        for path, sides in sorted(self._open.items()):
            is_index = path.rpartition("/")[2].lower() in (*names.INDEX_NAMES, names.ROOT_INDEX)
            if is_index and {OURS, THEIRS} <= sides.keys() and (merged := self._merged_index(path, sides)):
                self.files[path] = merged
                self.done.append(f"Kept both sides' entries in {self._shown(path)}.")
            else:
                self.undecided.append(
                    f"{self._disagreement(path, sides)} Then 'git add' it, and run 'fix' again."
                )

    def _merged_index(self, path: str, sides: dict[int, bytes]) -> bytes | None:
        own = self.merging.own if self.merging else OURS
        with suppress(RefusedError, UnicodeEncodeError):
            base, first, second = (
                decode(sides.get(n, b""), self._encoding) for n in (BASE, OURS + THEIRS - own, own)
            )
            titles = {node.title for node in self.tree.nodes}
            if text := merge_index(path, base.text, first.text, second.text, titles):
                mark = "\ufeff" * first.written.startswith("\ufeff")
                codec = second.codec if first.text.isascii() else first.codec
                return (mark + text.replace("\n", "\r\n" if "\r\n" in first.written else "\n")).encode(codec)
        return None

    def _disagreement(self, path: str, sides: dict[int, bytes]) -> str:
        base, *items = (old_item(path, sides.get(stage), self._encoding) for stage in (BASE, OURS, THEIRS))
        added = [
            [each for each in item.attempts if base and not base.attempt(each.id)] for item in items if item
        ]
        if len(added) == 2 and all(added):
            free = f"A{max(attempts[-1].number for attempts in added) + 1}"
            return (
                f"{self._shown(path)}: both sides added an attempt {added[0][0].id}. Keep both sides', and number "
                f"the later side's from {free} on: in every section, in RefutedBy and CurrentAttempt, and in the "
                "names of their evidence."
            )
        if not {OURS, THEIRS} <= sides.keys():
            return f"{self._shown(path)}: one side changed it, and the other moved or deleted it. Decide which holds."
        return (
            f"{self._shown(path)}: the two sides say different things. Decide between the conflict markers."
        )

    def diff(self) -> str:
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
        """The tree as it would be."""
        for path in {*self.tree.sources.paths, *self.files}:
            if (data := self._read(path)) is not None:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(data)

    def back_up(self) -> str | None:
        return back_up(
            self.setup.folder, {p: data for p in self.files if (data := self._on_disk(p)) is not None}
        )

    def commit(self) -> None:
        folder, changes = self.setup.folder, []
        if self._followed and self.merging and THEIRS in self.merging.sides:
            # git's files come first: the journal cannot undo them, and rewriting them again does no harm.
            rewritten = RebaseTodo(self.git, self._encoding, self._followed).rewritten()
            changes += [FileChange(path, read_file(path), data) for path, data in rewritten.items()]
        moved = {to: folder / path for to, path in self._moved_from.items()}
        changes += [
            FileChange(folder / path, self._on_disk(path), data, moved.get(path))
            for path, data in self.files.items()
        ]
        save(folder, changes)
        self.stage(*self.files)

    def stage(self, *paths: str) -> None:
        """In a merge, a new file that is not staged would be left out of its commit."""
        if paths := tuple(path for path in paths if path in self._tracked):
            self.git.run(
                "update-index", "--add", "--remove", "-z", "--stdin", given=os.fsencode("\0".join(paths))
            )

    def _read(self, path: str) -> bytes | None:
        return self.files[path] if path in self.files else self._on_disk(path)

    def _on_disk(self, path: str) -> bytes | None:
        """Read the file once, so that `commit` notices if it is saved in the meantime."""
        if path not in self._disk:
            file = Path(self.tree.sources.paths.get(path) or self.setup.folder / path)
            self._disk[path] = file.read_bytes() if file.is_file() else None
        return self._disk[path]

    def _shown(self, path: str) -> str:
        return shlex.quote(names.join(self.setup.display_folder(), path))


def _is_the_trees(path: str) -> bool:
    """A tree may be the whole repository, code and all."""
    return names.is_markdown(path) or any(step.lower() in names.KIND_FOLDERS for step in path.split("/")[:-1])
