"""Divide a log into changes. A change is one merged pull request, or else one commit."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import dedent
from typing import NamedTuple

from cg_plugin.git.commit_log import LoggedCommit
from cg_plugin.importing.fix_words import FIX_WORD
from cg_plugin.importing.prefixes import split_prefixes

# How each forge words a merge. `title` is missing where the forge puts it in the body's first line.
_MERGE_MESSAGES = (
    # GitHub and Bitbucket Data Center
    r"Merge pull request (?P<number>#\d+)(?: from | in |\n)",
    # Gitea and Forgejo
    r"Merge pull request '(?P<title>.*)' \((?P<number>#\d+)\)",
    # GitLab
    r"Merge branch (?s:.*)\nSee merge request [\w./-]*(?P<number>!\d+)",
    # Bitbucket
    r"Merged in \S+ \(pull request (?P<number>#\d+)\)",
    # Azure DevOps
    r"Merged PR (?P<number>\d+): (?P<title>.*)",
    # The merge script of Bitcoin Core, which other projects use too
    r"Merge [\w./-]*(?P<number>#\d+): (?P<title>.*)",
    # Gitee
    r"(?P<number>!\d+) (?P<title>.*)",
    # A squashed pull request, or a merge that is named after its pull request
    r"(?P<title>.*?) *\((?P<number>[#!]\d+)\)\.? *(?:\n|$)",
)
_BRANCH = re.compile(r"Merged? (?:in |(?:remote-tracking )?branch '|pull request .* from )([^\s']+)")
# Some merges list their commits, each with its author, and their reviewers.
_MERGE_DETAILS = re.compile(
    r"(?m)\A(?:[0-9a-f]{7,40} .*\n?)+|^Pull request description:|^Tree-SHA512: .*"
    r"|^(?:ACKs for \w+ \w+:|Top commit has no ACKs)(?s:.*)"
)
_UNFINISHED = re.compile(r"(?:,| (?:in|for|by|of|to|and|or|with|the|an?|from|when|that|is|on|\w+ing))$")
# A pull request with more commits than this merges a whole branch, and its commits are judged one by one.
_MAX_COMMITS = 25


class Change(NamedTuple):
    """Commits that reached the branch together."""

    # They are oldest first, and include no merge.
    commits: list[LoggedCommit]
    # The merge, or the only commit.
    landing: LoggedCommit
    title: str
    # The rest of the landing commit's message.
    body: str
    # The pull request's number, such as "#12", or "".
    pull_request: str
    # The branch that it was made on, if a merge names that.
    branch: str = ""

    @property
    def all_commits(self) -> list[LoggedCommit]:
        return self.commits if self.landing is self.commits[0] else [*self.commits, self.landing]


def split_message(message: str) -> tuple[str, str]:
    """Return a commit's subject and its body."""
    subject, _, body = message.replace("\r\n", "\n").strip().partition("\n")
    # The subject's sentence may be wrapped.
    while re.match(r"[\w`(]", body) and (
        _UNFINISHED.search(subject) or (len(subject) > 60 and body[0].islower() and subject[-1].isalpha())
    ):
        line, _, body = body.partition("\n")
        subject = f"{subject} {line}"
    return subject.strip(), body.strip("\n")


def group_commits(log: Sequence[LoggedCommit]) -> list[Change]:
    """Return the changes of a log, in the order in which they reached the branch."""
    merged_by = _merged_by(log)
    pull_requests = {
        each.hash: change for each in log if each.parents[1:] and (change := _as_change(each)).pull_request
    }
    # The nearest pull request through which each commit was merged. A merge comes before its commits here.
    owner: dict[str, str] = {}
    for name, merge in merged_by.items():
        if found := merge if merge in pull_requests else owner.get(merge):
            owner[name] = found
    members: dict[str, list[LoggedCommit]] = {}
    for commit in (each for each in log if each.hash in owner):
        members.setdefault(owner[commit.hash], []).append(commit)
    changes = []
    for merge, commits in members.items():
        own = [each for each in commits if not each.parents[1:]]
        if own and not _merges_a_branch(pull_requests[merge], commits):
            title = pull_requests[merge].title or split_message(own[0].message)[0]
            changes.append(pull_requests[merge]._replace(commits=own, title=title))
    grouped = {commit.hash for change in changes for commit in change.commits}
    changes += (_as_change(each) for each in log if not each.parents[1:] and each.hash not in grouped)
    branches = {
        each.hash: named[1] for each in log if each.parents[1:] and (named := _BRANCH.match(each.message))
    }
    with_branches = (
        each._replace(
            branch=branches.get(each.landing.hash) or branches.get(merged_by.get(each.landing.hash, ""), "")
        )
        for each in changes
    )
    return sorted(with_branches, key=lambda change: change.landing.position)


def _merges_a_branch(pull_request: Change, commits: Sequence[LoggedCommit]) -> bool:
    """Return whether a pull request only brings one long-lived branch into another."""
    numbers = {_as_change(each).pull_request for each in commits} - {""}
    has_pull_requests = len(numbers) > 1 or any(
        each.parents[1:] and _as_change(each).pull_request for each in commits
    )
    is_named_so = re.match(
        r"(?i)merge\b|release\b|sync\b|v?\d+\.\d|(?:dev|develop(?:ment)?|master|main|staging|prod(?:uction)?)$",
        pull_request.title,
    )
    if len(commits) > _MAX_COMMITS or has_pull_requests or is_named_so:
        return True
    return _count_separate_fixes(commits) > 1 and not FIX_WORD.search(pull_request.landing.message)


def _count_separate_fixes(commits: Sequence[LoggedCommit]) -> int:
    """Count the commits that have the type `fix` and share no file with another of the commits."""
    changes_to = Counter(file.path for commit in commits for file in commit.files)
    separate = (each for each in commits if all(changes_to[file.path] == 1 for file in each.files))
    return sum(split_prefixes(split_message(each.message)[0]).type == "fix" for each in separate)


def _as_change(commit: LoggedCommit) -> Change:
    subject, body = split_message(commit.message)
    if commit.parents[1:]:
        body = dedent(_MERGE_DETAILS.sub("", body)).strip("\n")
    for pattern in _MERGE_MESSAGES:
        if match := re.match(pattern, f"{subject}\n{body}"):
            title, body = (match["title"], body) if "title" in match.groupdict() else split_message(body)
            if title.startswith("See merge request"):
                title = ""
            number = match["number"] if match["number"][0] in "#!" else f"!{match['number']}"
            return Change([commit], commit, title, body, number)
    # GitLab adds this line to a squashed commit too.
    squashed = re.search(r"(?m)^See merge request [\w./-]*(!\d+)", body)
    return Change([commit], commit, subject, body, squashed[1] if squashed else "")


def _merged_by(log: Sequence[LoggedCommit]) -> dict[str, str]:
    """Map each commit that is not on the first-parent line to the merge that brought it in."""
    unvisited = {each.hash: each for each in log}

    def visit(tip: str) -> Iterator[LoggedCommit]:
        while commit := unvisited.pop(tip, None):
            yield commit
            tip = commit.parents[0] if commit.parents else ""

    found = {}
    # The oldest merge is taken first, so that a commit belongs to the first merge that reaches it.
    pending = list(visit(log[-1].hash))
    while pending:
        merge = pending.pop()
        for commit in (each for parent in merge.parents[1:] for each in visit(parent)):
            found[commit.hash] = merge.hash
            pending.append(commit)
    return found
