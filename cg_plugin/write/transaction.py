"""Edit a tree in memory, parse the result, and write it only if exactly the intended values changed."""

from __future__ import annotations

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from cg_plugin.checks import run_checks
from cg_plugin.checks.finding import Finding
from cg_plugin.checks.report import Report
from cg_plugin.disk.atomic import FileChange, saved_meanwhile
from cg_plugin.disk.plan import read_file
from cg_plugin.edits.lines import Edit, Lines
from cg_plugin.errors import UsageError
from cg_plugin.files.decode import decode
from cg_plugin.files.names import join
from cg_plugin.files.secrets import mask_secrets
from cg_plugin.history import History
from cg_plugin.markdown.link_syntax import LINK, LINK_DEFINITION
from cg_plugin.model import Item, Kind, Tree
from cg_plugin.parse.item import ReadItem, read_item
from cg_plugin.proof.levels import Proofs
from cg_plugin.snapshot import Snapshot
from cg_plugin.sources.loading import read_tree
from cg_plugin.text import collapse_whitespace
from cg_plugin.tree.references import resolve_references
from cg_plugin.write.apply_edits import apply_edits
from cg_plugin.write.backup import back_up
from cg_plugin.write.facts import ANY, FactReader, Key, first_unintended
from cg_plugin.write.saving import save


def refuse_read_only(snapshot: Snapshot) -> None:
    """Raise UsageError if another program owns the tree's files and would overwrite an edit."""
    if advice := snapshot.tree.capabilities.edit_elsewhere:
        raise UsageError(f"An edit of '{snapshot.setup.folder}' would be lost. {advice}")


class Transaction:
    """A set of changes to a tree that are written together or not at all.

    A caller queues edits with `edit`, `create` and `move`, declares their effect with `intend`, and then
    calls `commit`. An edit's positions refer to the text that `lines` returns. `tree` is the tree as of the
    last `reload`.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        refuse_read_only(snapshot)
        self.setup, self.tree, self._original_tree = snapshot.setup, snapshot.tree, snapshot.tree
        # The content of each touched file, on disk and in this transaction. None means that there is no file.
        self._on_disk: dict[str, bytes | None] = {}
        self._files: dict[str, bytes | None] = {}
        self._moved_from: dict[str, str] = {}
        self._lines: dict[str, Lines] = {}
        self._edits: dict[str, list[Edit]] = {}
        # The following are reset by `reload`.
        self._touched: set[str] = set()
        self._moves: dict[str, str] = {}
        self._old_ids: dict[str, str] = {}
        self._intended: dict[str, dict[Key, object]] = {}

    def lines(self, path: str) -> Lines:
        """Return a file's lines, without the edits that are still queued."""
        if path not in self._lines:
            data = self._files.get(path)
            self._lines[path] = Lines(
                path, self.tree.sources.texts[path] if data is None else self._masked_text(data)
            )
        return self._lines[path]

    def edit(self, edits: Iterable[Edit]) -> None:
        """Queue edits. They are applied by `reload` or `read`."""
        for edit in edits:
            self._content(edit.path)
            self._edits.setdefault(edit.path, []).append(edit)
            self._touched.add(edit.path)

    def intend(self, path: str, *key: str, value: object = ANY) -> None:
        """Declare that a value in a file will change, and optionally to what. All other values must stay the same.

        `key` names the value as `facts.py` does, and covers everything below it.
        """
        self._intended.setdefault(path, {})[key] = value

    def discard(self, path: str) -> None:
        """Forget all the changes to a file, so that it stays as it is on disk."""
        for changes in (self._files, self._on_disk, self._lines, self._edits, self._intended):
            changes.pop(path, None)
        self._touched.discard(path)

    def intend_new_id(self, old: str, new: str) -> None:
        """Declare that the new id may replace the old id in any text."""
        self._old_ids[new] = old

    def create(self, path: str, text: str, overwrite: bool = False) -> None:
        """Add a file. `overwrite` allows replacing a file that only this tool writes."""
        if self._content(path) is not None and not overwrite:
            raise UsageError(f"{path} already exists.")
        self._files[path] = text.encode(errors="replace")
        self._touched.add(path)
        self.intend(path)

    def move(self, path: str, destination: str) -> None:
        """Queue a move. Until the next `reload`, edits must still use the old path."""
        if self._content(destination) is not None or destination in self._moves.values():
            raise UsageError(f"{destination} already exists.")
        self._content(path)
        self._moves[path] = destination
        self._touched.add(path)

    def text(self, path: str, edits: Sequence[Edit] = ()) -> str:
        """Return a file's text as the parser will see it, with the queued edits and with `edits`."""
        if path not in self._touched and not edits:
            return self.tree.sources.texts[path]
        return self._masked_text(self._edited(path, edits))

    def item(self, path: str, kind: Kind) -> Item:
        return self.read(path, kind).item

    def read(self, path: str, kind: Kind, edits: Sequence[Edit] = ()) -> ReadItem:
        """Parse one record, with the queued edits and with `edits`.

        Without `edits`, the queued edits are applied for good, so that `lines` then returns the result.
        """
        if not edits:
            self._apply_queued_edits(path)
        return read_item(path, self.text(path, edits), kind)

    def reload(self, check: bool = True) -> None:
        """Apply the queued changes in memory and parse the tree again.

        With `check`, raise UsageError if the result differs in anything that was not intended.
        """
        if not self._touched:
            return
        for path in list(self._edits):
            self._apply_queued_edits(path)
        contents = {destination: self._files[path] for path, destination in self._moves.items()}
        self._files |= dict.fromkeys(self._moves) | contents
        self._moved_from |= {
            destination: self._moved_from.get(path, path) for path, destination in self._moves.items()
        }
        options = self.setup.options
        tree = read_tree(self.setup.folder, options.exclude, options.encoding, overlay=self._files)
        for path in sorted(self._touched) if check else ():
            self._check_intended(tree, path)
        self.tree = tree
        self._lines, self._touched, self._moves, self._old_ids, self._intended = {}, set(), {}, {}, {}

    def report(self, tree: Tree | None = None) -> Report:
        """Check the tree with the changes applied. Rules that need git or test results report nothing."""
        self.reload()
        tree = tree or self.tree
        return run_checks(self.setup, tree, resolve_references(tree), History(), {}, Proofs())

    def refuse_new_errors(self) -> None:
        """Raise UsageError if the changes add an error or a secret to the tree."""

        def errors(report: Report) -> list[Finding]:
            return [each for each in report.findings if each.severity == "error" or each.rule == "secret"]

        def key(finding: Finding) -> tuple[str, str]:
            return finding.rule, self._moved_from.get(finding.path, finding.path)

        after = errors(self.report())
        if not after:
            return
        before = Counter((each.rule, each.path) for each in errors(self.report(self._original_tree)))
        added = Counter(map(key, after)) - before
        for each in after:
            if key(each) in added:
                raise UsageError(
                    f"That would be an error, {each.rule}: {each.problem.message} {each.problem.remedy} "
                    "Nothing was changed."
                )

    def changed(self) -> dict[str, bytes | None]:
        """Return the new content of each changed file, or None for a file that is deleted."""
        # A file that is written whole has nothing to be checked against.
        if self._moves or any(
            self._intended.get(path) != {(): ANY} or path in self._edits for path in self._touched
        ):
            self.reload()
        return {path: data for path, data in self._files.items() if data != self._on_disk[path]}

    def diff(self, folder: str) -> str:
        """Return the changes as a unified diff, with `folder` before each path."""
        lines: list[str] = []
        self.reload()
        for path, data in sorted(self.changed().items()):
            old_path = self._moved_from.get(path, path)
            if data is not None:
                old, new = (
                    tree.sources.texts.get(p, "").splitlines()
                    for tree, p in ((self._original_tree, old_path), (self.tree, path))
                )
                names = [
                    f"{side}/{join(folder.lstrip('/'), each)}"
                    for side, each in (("a", old_path), ("b", path))
                ]
                moved = [f"--- {names[0]}", f"+++ {names[1]}"]
                lines += list(difflib.unified_diff(old, new, names[0], names[1], lineterm="")) or moved
        return "\n".join(lines)

    def back_up(self) -> str | None:
        """Back up the files that git could not restore. Return a message that says how to restore them, or None."""
        old = {path: data for path in self.changed() if (data := self._on_disk[path]) is not None}
        return back_up(self.setup.folder, old, sorted(self.changed().keys() - old.keys()))

    def commit(self) -> None:
        """Write the changes to disk. This does not create a git commit."""
        moved = {destination: self._disk_path(path) for destination, path in self._moved_from.items()}
        changes = [
            FileChange(self._disk_path(path), self._on_disk[path], data, moved.get(path))
            for path, data in self.changed().items()
        ]
        save(self.setup.folder, changes)

    def _check_intended(self, tree: Tree, path: str) -> None:
        """Raise UsageError if the file's values in the new `tree` differ from those that were intended."""
        ids = re.compile("|".join(rf"{re.escape(new)}(?!\d)" for new in self._old_ids) or "(?!)")

        def clean(text: str) -> str:
            # Link targets change in a move, so they are ignored here and checked separately below.
            text = LINK.sub(r"\2", LINK_DEFINITION.sub("", text)) if self._moves else text
            return collapse_whitespace(ids.sub(lambda match: self._old_ids[match[0]], text))

        new_path = self._moves.get(path, path)
        before, after = (
            FactReader(clean, self._moves).of_file(self.tree, path),
            FactReader(clean).of_file(tree, new_path),
        )
        key = first_unintended(before, after, self._intended.get(path, {}))
        if self._moves and not key and ("links",) not in self._intended.get(path, {}):
            files = {link.file or "" for link in self.tree.sources.links if link.path == path}
            expected_files = {self._moves.get(file, file) for file in files & self.tree.sources.paths.keys()}
            key = (
                None
                if expected_files <= {link.file for link in tree.sources.links if link.path == new_path}
                else ("links",)
            )
        if key is not None:
            raise UsageError(
                f"{self._display_path(path)} is laid out in a way that this command cannot change: its {' '.join(key)} "
                "would not come out right. Nothing was changed. Edit it by hand."
            )

    def _apply_queued_edits(self, path: str) -> None:
        if path in self._edits:
            self._files[path] = self._edited(path)
            del self._edits[path]
            self._lines.pop(path, None)

    def _edited(self, path: str, more: Sequence[Edit] = ()) -> bytes:
        edits, data = [*self._edits.get(path, ()), *more], self._content(path) or b""
        masked_lines = self._masked_text(data).split("\n")
        return (
            apply_edits(self._display_path(path), data, self.tree.sources.encoding, masked_lines, edits)
            if edits
            else data
        )

    def _content(self, path: str) -> bytes | None:
        """Return a file's content in this transaction. Refuse a file that was saved since the snapshot was taken."""
        if path not in self._files:
            data = self._files[path] = self._on_disk[path] = self._read(path)
            text = self._original_tree.sources.texts.get(path)
            if path.lower().endswith(".md") and text is not None and self._masked_text(data or b"") != text:
                raise saved_meanwhile(path)
        return self._files[path]

    def _read(self, path: str) -> bytes | None:
        return read_file(self._disk_path(path))

    def _disk_path(self, path: str) -> Path:
        return Path(self._original_tree.sources.paths.get(path) or self.setup.folder / path)

    def _display_path(self, path: str) -> str:
        return join(self.setup.display_folder(), path)

    def _masked_text(self, content: bytes) -> str:
        """Decode content and mask its secrets, as is done when the tree is read."""
        return mask_secrets(decode(content, self.tree.sources.encoding).text)[0]
