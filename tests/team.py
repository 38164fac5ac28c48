"""Clones of one repository, with the example tree in it, and what people do in them."""

import subprocess

from cg_plugin import load_tree
from tests.helpers import cli, commit, edit, git, shop, write
from tests.rendering import snapshot_of


class Clone:
    def __init__(self, root):
        self.root, self.tree = root, root / "tree"

    def git(self, *arguments, day="2026-01-01"):
        return git(self.root, *arguments, day=day)

    def tries(self, *arguments, day="2026-12-01"):
        """Whether git got through without stopping."""
        try:
            self.git("-c", "core.editor=true", *arguments, day=day)
        except subprocess.CalledProcessError:
            return False
        return True

    def commit(self, day):
        commit(self.root, day)

    def item(self, title):
        return next(item for item in load_tree(self.tree).items if item.title == title)

    def new(self, title, node="Cart", kind="bug", bare=False):
        """With symptoms, and evidence that is named after it."""
        cli("new", kind, title, "--node", node, "--tree", self.tree)
        if bare:
            return
        item = self.item(title)
        edit(self.tree, item.path, "NULL\n\n## 2", f"Seen as {title}.\n\n## 2")
        folder = item.path.rpartition("/")[0]
        write(self.tree, {f"{folder}/tests/{item.id}-A1.md": f"# {item.id} A1\n\nEvidence of {title}.\n"})

    def attempt(self, title):
        cli("new", "attempt", self.item(title).id, "--tree", self.tree)

    def close(self, title):
        item = self.item(title)
        edit(self.tree, item.path, f"Status: {item.status}", "Status: Resolved")
        self.fix()

    def fix(self, *options, status=0):
        return cli("fix", self.tree, *options, status=status)

    def story(self):
        """Each title with its changes, oldest first, as day and event."""
        found = {}
        for change in reversed(snapshot_of(self.tree).history.changes):
            found.setdefault(change.title, []).append((change.day, str(change).partition(": ")[2]))
        return found


def team(root, size=2):
    commit(shop(root / "first/tree").parent)
    git(root, "clone", "--bare", "first", "origin.git")
    for number in range(size):
        git(root, "clone", "origin.git", f"clone{number}")
    return [Clone(root / f"clone{number}") for number in range(size)]
