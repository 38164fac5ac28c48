"""Changes to a tree. They are made in memory and read again, and are written only if they say what was meant."""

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
from cg_plugin.history import History
from cg_plugin.layouts.loading import read_tree
from cg_plugin.markdown.link_syntax import LINK, LINK_DEFINITION
from cg_plugin.model import Item, Kind, Tree
from cg_plugin.parse.item import read_item
from cg_plugin.snapshot import Snapshot
from cg_plugin.sources.decode import decode
from cg_plugin.sources.names import join
from cg_plugin.sources.secrets import mask_secrets
from cg_plugin.text import collapse_whitespace
from cg_plugin.tree.references import resolve_references
from cg_plugin.write.backup import back_up
from cg_plugin.write.facts import ANY, Key, Reader, unintended
from cg_plugin.write.rewrite import rewrite
from cg_plugin.write.saving import save


def refuse_read_only(snapshot: Snapshot) -> None:
    if advice := snapshot.tree.capabilities.edit_elsewhere:
        raise UsageError(f"An edit of '{snapshot.setup.folder}' would be lost. {advice}")


class Transaction:
    """An edit speaks of its file as `lines` has it. `tree` is as it was last read."""

    def __init__(self, snapshot: Snapshot) -> None:
        refuse_read_only(snapshot)
        self.setup, self.tree, self._first = snapshot.setup, snapshot.tree, snapshot.tree
        # What each file that was touched holds on disk, and here. None where there is no file.
        self._on_disk: dict[str, bytes | None] = {}
        self._files: dict[str, bytes | None] = {}
        self._moved_from: dict[str, str] = {}
        self._lines: dict[str, Lines] = {}
        self._edits: dict[str, list[Edit]] = {}
        # Since the tree was last read.
        self._touched: set[str] = set()
        self._moves: dict[str, str] = {}
        self._ids: dict[str, str] = {}
        self._intended: dict[str, dict[Key, object]] = {}

    def lines(self, path: str) -> Lines:
        if path not in self._lines:
            data = self._files.get(path)
            self._lines[path] = Lines(
                path, self.tree.sources.texts[path] if data is None else self._as_read(data)
            )
        return self._lines[path]

    def edit(self, edits: Iterable[Edit]) -> None:
        for edit in edits:
            self._content(edit.path)
            self._edits.setdefault(edit.path, []).append(edit)
            self._touched.add(edit.path)

    def intend(self, path: str, *key: str, value: object = ANY) -> None:
        """Say which of a file's facts is to change, and to what. All others must stay."""
        self._intended.setdefault(path, {})[key] = value

    def intend_new_id(self, old: str, new: str) -> None:
        """Any text may have the one for the other."""
        self._ids[new] = old

    def create(self, path: str, text: str, anew: bool = False) -> None:
        """`anew` is for a file that only we write."""
        if self._content(path) is not None and not anew:
            raise UsageError(f"{path} already exists.")
        self._files[path] = text.encode(errors="replace")
        self._touched.add(path)
        self.intend(path)

    def move(self, path: str, to: str) -> None:
        """Until the tree is read again, edits still know it by its old path."""
        if self._content(to) is not None or to in self._moves.values():
            raise UsageError(f"{to} already exists.")
        self._content(path)
        self._moves[path] = to
        self._touched.add(path)

    def text(self, path: str, edits: Sequence[Edit] = ()) -> str:
        """A file as the reader will see it afterwards, and with these edits too."""
        if path not in self._touched and not edits:
            return self.tree.sources.texts[path]
        return self._as_read(self._edited(path, edits))

    def item(self, path: str, kind: Kind, edits: Sequence[Edit] = ()) -> Item:
        """A record on its own. With no `edits`, those so far are carried out, and `lines` is then of the result."""
        if not edits:
            self._carry_out(path)
        return read_item(path, self.text(path, edits), kind).item

    def read_again(self, check: bool = True) -> None:
        """Refuses a result that differs in anything but what was intended."""
        if not self._touched:
            return
        for path in list(self._edits):
            self._carry_out(path)
        contents = {to: self._files[path] for path, to in self._moves.items()}
        self._files |= dict.fromkeys(self._moves) | contents
        self._moved_from |= {to: self._moved_from.get(path, path) for path, to in self._moves.items()}
        options = self.setup.options
        tree = read_tree(self.setup.folder, options.exclude, options.encoding, overlay=self._files)
        for path in sorted(self._touched) if check else ():
            self._compare(tree, path)
        self.tree = tree
        self._lines, self._touched, self._moves, self._ids, self._intended = {}, set(), {}, {}, {}

    def report(self, tree: Tree | None = None) -> Report:
        """The findings of the tree as it would be. No rule that needs git or a run of the tests has any."""
        self.read_again()
        tree = tree or self.tree
        return run_checks(self.setup, tree, resolve_references(tree), History(), {})

    def refuse_new_errors(self) -> None:
        def errors(report: Report) -> list[Finding]:
            return [each for each in report.findings if each.severity == "error" or each.rule == "secret"]

        if after := errors(self.report()):
            before = Counter((each.rule, each.path) for each in errors(self.report(self._first)))
            added = (
                Counter((each.rule, self._moved_from.get(each.path, each.path)) for each in after) - before
            )
            for each in (
                each for each in after if (each.rule, self._moved_from.get(each.path, each.path)) in added
            ):
                raise UsageError(
                    f"That would be an error, {each.rule}: {each.problem.message} {each.problem.remedy} "
                    "Nothing was changed."
                )

    def changed(self) -> dict[str, bytes | None]:
        """The new content of each file that changes. None for one that goes."""
        self.read_again()
        return {path: data for path, data in self._files.items() if data != self._on_disk[path]}

    def diff(self, folder: str) -> str:
        lines: list[str] = []
        for path, data in sorted(self.changed().items()):
            was = self._moved_from.get(path, path)
            if data is not None:
                old, new = (
                    tree.sources.texts.get(p, "").splitlines()
                    for tree, p in ((self._first, was), (self.tree, path))
                )
                names = [
                    f"{side}/{join(folder.lstrip('/'), each)}" for side, each in (("a", was), ("b", path))
                ]
                moved = [f"--- {names[0]}", f"+++ {names[1]}"]
                lines += list(difflib.unified_diff(old, new, names[0], names[1], lineterm="")) or moved
        return "\n".join(lines)

    def back_up(self) -> str | None:
        """Returns how to go back, if a copy was needed."""
        old = {path: data for path in self.changed() if (data := self._on_disk[path]) is not None}
        return back_up(self.setup.folder, old, sorted(self.changed().keys() - old.keys()))

    def commit(self) -> None:
        moved = {to: self._real(path) for to, path in self._moved_from.items()}
        changes = [
            FileChange(self._real(path), self._on_disk[path], data, moved.get(path))
            for path, data in self.changed().items()
        ]
        save(self.setup.folder, changes)

    def _compare(self, tree: Tree, path: str) -> None:
        ids = re.compile("|".join(rf"{re.escape(new)}(?!\d)" for new in self._ids) or "(?!)")

        def clean(text: str) -> str:
            # Where a link leads is held against the tree's files below.
            text = LINK.sub(r"\2", LINK_DEFINITION.sub("", text)) if self._moves else text
            return collapse_whitespace(ids.sub(lambda match: self._ids[match[0]], text))

        to = self._moves.get(path, path)
        before, after = Reader(clean, self._moves).of_file(self.tree, path), Reader(clean).of_file(tree, to)
        key = unintended(before, after, self._intended.get(path, {}))
        if self._moves and not key and ("links",) not in self._intended.get(path, {}):
            files = {link.file or "" for link in self.tree.sources.links if link.path == path}
            led = {self._moves.get(file, file) for file in files & self.tree.sources.paths.keys()}
            key = None if led <= {link.file for link in tree.sources.links if link.path == to} else ("links",)
        if key is not None:
            raise UsageError(
                f"{self._shown(path)} is laid out in a way that this command cannot change: its {' '.join(key)} "
                "would not come out right. Nothing was changed. Edit it by hand."
            )

    def _carry_out(self, path: str) -> None:
        if path in self._edits:
            self._files[path] = self._edited(path)
            del self._edits[path]
            self._lines.pop(path, None)

    def _edited(self, path: str, more: Sequence[Edit] = ()) -> bytes:
        edits, data = [*self._edits.get(path, ()), *more], self._content(path) or b""
        seen = self._as_read(data).split("\n")
        return rewrite(self._shown(path), data, self.tree.sources.encoding, seen, edits) if edits else data

    def _content(self, path: str) -> bytes | None:
        if path not in self._files:
            data = self._files[path] = self._on_disk[path] = self._read(path)
            text = self._first.sources.texts.get(path)
            if path.lower().endswith(".md") and text is not None and self._as_read(data or b"") != text:
                raise saved_meanwhile(path)
        return self._files[path]

    def _read(self, path: str) -> bytes | None:
        return read_file(self._real(path))

    def _real(self, path: str) -> Path:
        return Path(self._first.sources.paths.get(path) or self.setup.folder / path)

    def _shown(self, path: str) -> str:
        return join(self.setup.display_folder(), path)

    def _as_read(self, content: bytes) -> str:
        return mask_secrets(decode(content, self.tree.sources.encoding).text)[0]
