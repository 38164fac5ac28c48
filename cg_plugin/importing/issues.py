"""Decide which of the project's own issues a change is for. Fixes for the same issue become one bug."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

from cg_plugin.git.repository import Repository
from cg_plugin.importing.contents import Contents
from cg_plugin.importing.describe import messages_of, subjects_of
from cg_plugin.importing.pull_requests import Change
from cg_plugin.importing.references import closed_issues, labelled_issues

_ISSUE_ADDRESS = re.compile(r"https?://\S+?/(?P<repository>[^/\s]+)(?:/-)?/issues/\d+")


def repository_names(git: Repository) -> set[str]:
    """Return the names of the repository's remotes and folder. The owner is left out, because a fork has another."""
    remotes = re.findall(r"([^/:\s]+?)(?:\.git)?/? \(fetch\)", git.run_text("remote", "--verbose"))
    return {name.lower() for name in (*remotes, Path(git.top).name)}


def issues_of(change: Change, contents: Contents, own_names: Collection[str]) -> list[str]:
    """Return the issues that a change closes, that label its subjects, or that its changelog entries name."""

    def without_other_repositories(text: str) -> str:
        return _ISSUE_ADDRESS.sub(lambda url: url[0] if url["repository"].lower() in own_names else "", text)

    closed = closed_issues(without_other_repositories(messages_of(change)))
    labels = labelled_issues(without_other_repositories("\n".join(subjects_of(change))))
    in_entries = (issue for entry in contents.entries for issue in entry.issues)
    named = (issue for issue in (*labels, *in_entries) if issue != change.pull_request)
    return list(dict.fromkeys([*closed, *named]))
