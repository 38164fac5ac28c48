import json
from itertools import count

import pytest

from tests.helpers import cli, git, write


class Project:
    """A fictional repository with a cart and a tax module, and an empty tree."""

    def __init__(self, root):
        self.root, self._numbers = root, count(1)
        git(root, "init", "-b", "main")
        self.commit(
            "Start", {"src/cart/total.py": "total = 0\n", "src/tax/rate.py": "rate = 0\n"}, day="2020-01-01"
        )
        cli("init")

    def commit(self, message, files=None, day="2020-02-01"):
        """Commit the files, but not the tree. Without files, add a line to the cart."""
        if files is None:
            old = (self.root / "src/cart/total.py").read_text()
            files = {"src/cart/total.py": f"{old}line_{next(self._numbers)} = 0\n"}
        git(write(self.root, files), "add", "--", *files)
        git(self.root, "commit", "--allow-empty", "--cleanup=verbatim", "-m", message, day=day)
        return self.head()

    def head(self):
        return git(self.root, "rev-parse", "HEAD")[:10]

    def git(self, *arguments, day="2020-03-01"):
        git(self.root, *arguments, day=day)
        return self.head()

    def revert(self, name, reason="", day="2020-03-01"):
        self.git("revert", "--no-edit", name, day=day)
        message = git(self.root, "log", "-1", "--format=%B")
        return self.git("commit", "--amend", "--reset-author", "-m", f"{message}\n\n{reason}", day=day)

    def merge(self, message, *commits):
        """Make commits on a branch and merge it. Each commit is a message, or a message and files."""
        self.git("switch", "-C", "topic")
        names = [self.commit(*([each] if isinstance(each, str) else each)) for each in commits]
        self.git("switch", "main")
        self.git("merge", "--no-ff", "topic", "-m", message)
        return names

    def bugs(self, *options):
        """Import, check that the tree has no finding, and return its items in the order of their ids."""
        self.output = cli("import", *options)
        assert "0 errors, 0 warnings" in cli("check")
        return [_summary(item) for item in json.loads(cli("export"))["items"]]

    def titles(self, *options):
        return [bug["title"] for bug in self.bugs(*options)]


def _summary(record):
    """Put a record's fields and texts at the top level, by the names that the file has."""
    values = {
        key: value["text"] if isinstance(value, dict) and "text" in value else value
        for key, value in record.items()
    }
    values |= {field["name"]: field["value"] for field in record["fields"]}
    if "attempts" in record:
        return values | {
            "attempts": list(map(_summary, record["attempts"])),
            "path": record["location"]["path"],
        }
    return values | {"code": [ref["path"] for ref in record["code"]]}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


class Tracker:
    """An empty tree with no repository."""

    def __init__(self, root):
        self.root = root
        cli("init")

    bugs = Project.bugs


@pytest.fixture
def tracker(tmp_path):
    return Tracker(tmp_path)
