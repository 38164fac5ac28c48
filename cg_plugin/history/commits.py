"""Which commits made each attempt's change, and the files that they touched."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from cg_plugin.git.repository import Repository, git_path, outside_the_tree
from cg_plugin.history.log import Log
from cg_plugin.history.replay import Version
from cg_plugin.model import Attempt, Item, Tree
from cg_plugin.parse.citations import cited_commits, citing_attempts
from cg_plugin.sources import names

How = Literal["written", "named", "added"]
# An item's path, and an attempt's id.
Key = tuple[str, str]
# git's modes for what has a blob, which a submodule has not.
_FILES = ("100644", "100755", "120000")


class ChangedFile(NamedTuple):
    # From the repository's root.
    path: str
    # None for a file that is no text, and in a partial clone.
    added: int | None
    removed: int | None
    is_deleted: bool
    # Its content before and after. "" where it is no file.
    blobs: tuple[str, str]


class Revision(NamedTuple):
    hash: str
    day: str
    # The first one.
    parent: str | None
    # Those outside the tree.
    files: list[ChangedFile]


class Commits(NamedTuple):
    """Those of one attempt, oldest first."""

    revisions: list[Revision]
    # From `Commit:`, from their messages, or from having added the attempt or its `Commit:`.
    how: How
    # The hashes of those that are not written.
    inferred: frozenset[str]
    # Written hashes that name none, and for which none stands in.
    lost: list[str]


def missing_commits(repository: Repository, tree: Tree) -> bool:
    written = {name for _, attempt in citing_attempts(tree) for _, name in cited_commits(attempt)}
    return len(_existing(repository, written)) < len(written)


def find_commits(
    log: Log,
    tree: Tree,
    versions: Mapping[str, Version],
    named: Mapping[Key, list[str]],
    code: Callable[[str], str],
) -> dict[Key, Commits]:
    """`code` gives a code path from the repository's root. git runs twice."""
    order = {name: place for place, name in enumerate(log.ancestry)}
    reachable = sorted(order)

    def on_this_branch(name: str) -> str | None:
        at = bisect_left(reachable, name)
        found = [each for each in reachable[at : at + 2] if each.startswith(name)]
        return found[0] if len(found) == 1 else None

    written = {
        (item.path, attempt.id): {name: on_this_branch(name) for _, name in cited}
        for item, attempt in citing_attempts(tree)
        if (cited := cited_commits(attempt))
    }
    elsewhere = _existing(
        log.repository, {n for each in written.values() for n, full in each.items() if not full}
    )
    settled = {key for key, each in written.items() if all(each.values())}
    adding = {
        (item.path, attempt.id): list(_adding(versions[item.path], attempt))
        for item, attempt in tree.attempts()
        if attempt.code and item.path in versions and (item.path, attempt.id) not in settled
    }
    wanted = {full for each in written.values() for full in each.values() if full} | {*elsewhere.values()}
    revisions = read_revisions(log.repository, wanted.union(*named.values(), *adding.values()))

    def of(item: Item, attempt: Attempt) -> Commits | None:
        key = item.path, attempt.id
        own = written.get(key, {})
        found, orphans = list(filter(None, own.values())), [name for name, full in own.items() if not full]
        how: How = "written"
        others = [name for name in named.get(key, ()) if revisions[name].files] if orphans or not own else []
        if others:
            how = "named"
            others = [name for name in others if not log.ancestry[name].parents[1:]] or others
            others = list(_without_reverts(revisions[name] for name in sorted(others, key=order.__getitem__)))
        elif others := [name for name in adding.get(key, ()) if _touches(revisions[name], attempt, code)][:1]:
            how = "added"
        if not set(others) - set(found):
            how, others = "written", [elsewhere[name] for name in orphans if name in elsewhere]
        lost = [name for name in orphans if how == "written" and name not in elsewhere]
        chosen = sorted(dict.fromkeys(found + others), key=lambda name: order.get(name, len(order)))
        inferred = frozenset(others).difference(found) if how != "written" else frozenset()
        return Commits([revisions[name] for name in chosen], how, inferred, lost) if chosen or lost else None

    return {(item.path, each.id): commits for item, each in tree.attempts() if (commits := of(item, each))}


def _without_reverts(revisions: Iterable[Revision]) -> Iterator[str]:
    """Whatever its message says, one that only puts files back as the attempt found them is against it."""
    found: dict[str, str] = {}
    for revision in revisions:
        if not all(any(file.blobs) and found.get(file.path) == file.blobs[1] for file in revision.files):
            found = {file.path: file.blobs[0] for file in revision.files} | found
            yield revision.hash


def _adding(version: Version, attempt: Attempt) -> Iterator[str]:
    """The commit that last wrote its `Commit:`, and the one that added it."""
    own = [change for change in version.changes if change.attempt == attempt.id]
    cited = [change for change in own if change.event == "cited"]
    started = [change for change in own if change.event == "attempt"]
    opened = [c for c in version.changes if c.event == "opened" and version.item.attempt(attempt.id)]
    return (change.commit.hash for change in (*cited[-1:], *(started[-1:] or opened[:1])) if change.commit)


def _touches(revision: Revision, attempt: Attempt, code: Callable[[str], str]) -> bool:
    paths = [code(ref.file) for ref in attempt.code]
    return any(path and names.is_within(file.path, path) for file in revision.files for path in paths)


def _existing(repository: Repository, written: Iterable[str]) -> dict[str, str]:
    """The full hash of each that the repository has, on whatever branch."""
    asked = sorted(written)
    given = "".join(f"{name}^{{commit}}\n" for name in asked).encode()
    # A partial clone would ask its remote for each.
    lines = asked and repository.line(
        "cat-file", "--batch-check", given=given, variables={"GIT_NO_LAZY_FETCH": "1"}
    )
    rows = zip(asked, map(str.split, str(lines).split("\n")), strict=False)
    return {name: row[0] for name, row in rows if row[1:2] == ["commit"]}


def read_revisions(repository: Repository, hashes: Iterable[str]) -> dict[str, Revision]:
    given = "".join(f"{name}\n" for name in sorted(hashes)).encode()
    # To count lines, a partial clone would fetch each commit's files.
    counts = ("--find-renames=100%",) if repository.partial else ("--find-renames", "--numstat")
    command = ("diff-tree", "--stdin", "--always", "--root", "-r", "-m", "-z", "--raw", *counts)
    output = given and repository.run(
        *command, "--format=%x01%H %aI %P", "--", *outside_the_tree(repository), given=given
    )
    found: dict[str, Revision] = {}
    for entry in output.split(b"\x01")[1:]:
        header, *words = entry.split(b"\0")
        name, time, *parents = header.decode().split()
        # A merge comes once for each parent, and a shallow clone's first commit seems to add every file.
        if name not in found:
            files = [] if name in repository.cut_off else _files(iter(words))
            found[name] = Revision(name, time[:10], next(iter(parents), None), files)
    return found


def _files(words: Iterator[bytes]) -> list[ChangedFile]:
    files: dict[str, ChangedFile] = {}
    for word in filter(None, (each.lstrip(b"\n") for each in words)):
        if word[:1] == b":":
            old_mode, new_mode, old, new, status = word[1:].decode().split()
            blobs = (old if old_mode in _FILES else "", new if new_mode in _FILES else "")
            path = git_path([next(words) for _ in range(1 + status.startswith("R"))][-1])
            files[path] = ChangedFile(path, None, None, status == "D", blobs)
            continue
        added, removed, name = word.split(b"\t", 2)
        path = git_path(name or [next(words), next(words)][1])
        if added != b"-":
            files[path] = files[path]._replace(added=int(added), removed=int(removed))
    return [file for file in files.values() if not names.PRIVATE.intersection(file.path.split("/"))]
