"""Describe a change as a fix: its title, its cause, its issues and its files."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from cg_plugin.importing.contents import Contents
from cg_plugin.importing.drafts import Fix
from cg_plugin.importing.fixes import says_fix
from cg_plugin.importing.pull_requests import Change, split_message
from cg_plugin.importing.wording import Wording
from cg_plugin.text import collapse_whitespace, shorten
from cg_plugin.vocabulary import fold

_MAX_FILES = 20
_PULL_REQUEST_SUFFIX = re.compile(r" *\([#!]\d+\)\.?$")


def subjects_of(change: Change) -> list[str]:
    """Return the title of a change and the subjects of its commits, without a pull request's number."""
    subjects = (split_message(each.message)[0] for each in change.commits)
    return list(dict.fromkeys([change.title, *(_PULL_REQUEST_SUFFIX.sub("", each) for each in subjects)]))


def messages_of(change: Change) -> str:
    return "\n".join(each.message for each in change.all_commits)


def explanation_of(change: Change, wording: Wording) -> str:
    """Return what the messages of a change say below their subjects."""
    wording = wording.for_messages(messages_of(change))
    bodies = [change.body, *(split_message(each.message)[1] for each in change.commits)]
    if change.pull_request:
        bodies = [_without_minor_subjects(body, change.title) for body in bodies]
    return "\n\n".join(filter(None, dict.fromkeys(map(wording.explanation, bodies))))


def _without_minor_subjects(body: str, title: str) -> str:
    """Remove the subjects that a squashed pull request lists, except those of fixes that its title does not name."""

    def replace(match: re.Match[str]) -> str:
        return match[0] if says_fix(match[1]) and fold(match[1]) != fold(title) else ""

    return re.sub(r"(?m)(?:(?<=\n\n)|\A)\* (.*)$(?!\n[^\n])", replace, body)


def describe_fix(
    change: Change, contents: Contents, reason: str, wording: Wording, path_today: Callable[[str, int], str]
) -> Fix:
    """`path_today` converts a path at a position in the log to the path that a record should cite."""
    files = [path_today(path, contents.positions[path]) for path, _ in contents.source_lines.most_common()]
    cause = explanation_of(change, wording)
    wording = wording.for_messages(messages_of(change))
    changelog = " ".join(wording.explanation(entry.text) for entry in contents.entries)
    subjects = subjects_of(change)
    # A pull request may be called "Patch 1", and then a commit that says "fix" has the better title.
    if len(wording.title(change.title).split()) < 3:
        subjects.sort(key=lambda each: not says_fix(each))
    titles = ((wording.title(text), text) for text in (*subjects, changelog, cause.partition("\n\n")[0]))
    fallback = f"Bug in {posixpath.basename(files[0])}" if files else ""
    title, subject = next((each for each in titles if each[0]), (fallback, ""))
    # A subject that has a second sentence, or is too long for a title, is also the start of the explanation.
    if subject in subjects and (
        title.endswith("…") or re.search(r"[a-z)]\. +[A-Z][a-z]+ \w+ \w+|。\w", subject)
    ):
        cause = f"{wording.explanation(subject)}\n\n{cause}".strip()
    days = sorted(each.day for each in change.commits)
    return Fix(
        title=title,
        reason=reason,
        commits=[each.hash for each in change.commits],
        first_day=days[0],
        last_day=days[-1],
        cause=cause,
        changelog=shorten(collapse_whitespace(changelog), 600),
        pull_request=change.pull_request,
        files=list(dict.fromkeys(files))[:_MAX_FILES],
    )
