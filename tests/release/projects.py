"""The fictional projects for which release 0.2 wrote its stored files."""

import json

from tests.helpers import STORED, commit, contents, edit, git, write

STORED_0_2 = STORED / "0.2"


def stored(name):
    return json.loads((STORED_0_2 / name).read_bytes())


def narrowed(now, then):
    """`now` without the keys that `then` lacks, since a later release may add some."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: narrowed(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(narrowed, now, then))
    return now


def recreate_project(root):
    """The repository in which `verify` ran. The records cite its commits, so their hashes must be the same."""
    git(root, "init", "-b", "main")
    for each in stored("commits.json"):
        git(write(root, each["files"]), "add", "-A")
        git(root, "commit", "-m", each["message"], day=each["day"])
        assert git(root, "rev-parse", "HEAD") == each["hash"]
    commit(write(root, contents(STORED_0_2 / "project")), day="2026-03-01")
    return root


def edited_shop(root, case):
    """The stored shop in git, and then with the edits of one case in `baselines.json`."""
    write(root / "tree", contents(STORED / "shop"))
    # The records are older than the code, so that no commit is inferred for an attempt.
    commit(root)
    commit(write(root, {"src/total.py": "", "mkdocs.yml": "plugins: [context-tree: {tree: tree}]"}))
    for path, old, new in case["edits"]:
        if old is None:
            write(root, {path: new.encode(case.get("encoding", "utf-8"))})
        else:
            edit(root, path, old, new)
