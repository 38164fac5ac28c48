"""Decide from its messages and its changelog entries whether a change fixes a bug."""

from __future__ import annotations

import re
from collections.abc import Sequence

from cg_plugin.codebase.file_roles import is_product_source, is_test_file
from cg_plugin.git.commit_log import LoggedCommit
from cg_plugin.importing.changelogs import Entry
from cg_plugin.importing.fix_words import (
    CHORE_FIX,
    CHORE_SCOPE,
    CLEAN_UP,
    CORRECTIVE,
    FEATURE,
    FIX_IN_LATER_CLAUSE,
    FIX_WORD,
    HARM,
    HINT_OF_A_FAULT,
    NAMES_A_FAULT,
    NEVER_A_BUG,
    RELEASE_OR_BUMP,
    REQUESTED,
    RESULT_OF_A_FIX,
    STATES_A_FIX,
    SYMPTOM,
    TYPO,
    VAGUE,
    VERSION_OR_DEPENDENCY,
)
from cg_plugin.importing.prefixes import split_prefixes
from cg_plugin.importing.pull_requests import Change, split_message
from cg_plugin.importing.references import ISSUE, closed_issues, fixed_issues, issues_in


def fix_reason(change: Change, entries: Sequence[Entry], changes_tests: bool) -> str | None:
    """Return why a change is taken for a fix, or None if it is not. The most reliable signs come first."""
    if is_ruled_out(change.title):
        return None
    text = split_prefixes(change.title).text
    # "Rename the option and fix its callers" has the word too, so such a title needs an issue or a test.
    is_backed = changes_tests or bool(issues_in(change.title)) or split_prefixes(change.title).type == "fix"
    if (said := _says_fix(change.title)) and (is_backed or not (FEATURE.match(text) or CLEAN_UP.match(text))):
        return f"{'its pull request' if change.landing.parents[1:] else 'its subject'} {said}"
    if fault := NAMES_A_FAULT.search(text):
        return f"it describes a fault ('{fault[0]}')"
    # A feature often comes with a small fix, so the entries must agree.
    kinds = {_entry_kind(entry, changes_tests) for entry in entries} - {None}
    if kinds:
        return "it adds a fix to the changelog" if kinds == {"fix"} else None
    if FEATURE.match(text):
        return None
    messages = "\n".join(each.message for each in change.all_commits)
    describes_fault = any(each.search(messages) for each in (SYMPTOM, RESULT_OF_A_FIX, HINT_OF_A_FAULT))
    is_request = REQUESTED.match(text) and not FIX_WORD.match(change.title)
    if (fixed := fixed_issues(messages)) and (describes_fault or not is_request):
        return f"it fixes {fixed[0]}"
    if CLEAN_UP.match(text) or (VAGUE.match(text) and not changes_tests):
        return None
    # "Closes" is written for a feature just as often.
    if (closed := closed_issues(messages)) and (describes_fault or CORRECTIVE.match(text)):
        return f"it closes {closed[0]}"
    return _commit_reason(change) or _body_reason(change) or _symptom_reason(change, changes_tests)


def is_ruled_out(title: str) -> bool:
    """Return whether a title shows that a change is no fix, whatever else the change says."""
    kind, scope, text = split_prefixes(title)
    is_release = bool(RELEASE_OR_BUMP.match(text) and (not kind or VERSION_OR_DEPENDENCY.search(text)))
    return kind == "other" or is_release or CHORE_SCOPE.fullmatch(scope) is not None or _is_chore(text)


def says_fix(title: str) -> bool:
    return not is_ruled_out(title) and _says_fix(title) is not None


def incidental_commits(change: Change) -> list[LoggedCommit]:
    """Return the commits of a pull request that only accompany its fix, such as one that adds logging."""
    subjects = {each.hash: split_message(each.message)[0] for each in _source_commits(change)}
    main = {name for name, subject in subjects.items() if subject == change.title or says_fix(subject)}
    main.update([name for name, subject in subjects.items() if not _is_other_work(subject)][:1])
    return [each for each in change.commits if each.hash not in (main or subjects)]


def _source_commits(change: Change) -> list[LoggedCommit]:
    return [each for each in change.commits if any(is_product_source(file.path) for file in each.files)]


def _is_other_work(title: str) -> bool:
    text = split_prefixes(title).text
    return is_ruled_out(title) or bool(FEATURE.match(text) or CLEAN_UP.match(text))


def _says_fix(title: str) -> str | None:
    kind, _, text = split_prefixes(title)
    if kind == "fix":
        return "has the type 'fix'"
    # The words in quotes may be the title of a commit that is being reverted.
    text = CHORE_FIX.sub("", re.sub(r'(?i)^(re\w+ )".*"', r"\1", text))
    if (FEATURE.match(text) or CLEAN_UP.match(text)) and not FIX_IN_LATER_CLAUSE.search(text):
        return None
    word = FIX_WORD.search(text)
    # "Keep the header fixed" asks for something, and does not report a fix.
    is_adjective = word and word[0] == "fixed" and re.match(r"(?i)(?:make|keep|set|use) ", text)
    return f"says '{word[0]}'" if word and not is_adjective else None


def _is_chore(text: str) -> bool:
    """Return whether a text is only about a typo, the documentation, a linter, the tests or the build."""
    text = re.sub(rf"[\[(]?{ISSUE}[\])]?", "", text).strip()
    clauses = re.split(r"[;,+&] |\. | and (?=fix)", text)
    patterns = (NEVER_A_BUG, CHORE_FIX) if HARM.search(text) else (NEVER_A_BUG, CHORE_FIX, TYPO)
    chores = [each for each in clauses if any(pattern.search(each) for pattern in patterns)]
    fixes_more = any(FIX_WORD.search(each) for each in clauses if each not in chores)
    return clauses[0] in chores and not fixes_more


def _commit_reason(change: Change) -> str | None:
    """Look at the commits of a pull request. A later one often fixes only an earlier one, so it must add a test."""
    commits = _source_commits(change)
    subjects = [split_message(each.message)[0] for each in commits]
    if not commits or FEATURE.match(split_prefixes(subjects[0]).text):
        return None
    for commit, subject in zip(commits, subjects, strict=True):
        has_test = any(is_test_file(file.path) for file in commit.files)
        if (commit is commits[0] or has_test) and says_fix(subject):
            return f"its commit {commit.hash[:7]} {_says_fix(subject)}"
    return None


def _body_reason(change: Change) -> str | None:
    # A squashed pull request lists the subjects of its commits, which often fix its own earlier mistakes.
    body = change.body or split_message(change.commits[0].message)[1]
    first_paragraph = re.split(r"(?m)\n\s*\n|^\* ", body, maxsplit=1)[0]
    for sentence in re.split(r"(?<=[.。])\s", " ".join(first_paragraph.split())):
        # "Fixes #12" has been judged already.
        if (word := FIX_WORD.search(sentence)) and not (_is_chore(sentence) or fixed_issues(sentence)):
            return f"its message says '{word[0]}'"
    stated = STATES_A_FIX.search(" ".join(body.split()))
    return f"its message says '{stated[0]}'" if stated else None


def _symptom_reason(change: Change, changes_tests: bool) -> str | None:
    """Accept a change that has two of three weak signs: a fault, a corrective verb, and a test or an issue."""
    symptom, verb = SYMPTOM.search(change.title), CORRECTIVE.match(split_prefixes(change.title).text)
    if symptom and (verb or changes_tests or issues_in(change.title)):
        return f"it describes a fault ('{symptom[0]}')"
    return f"it says '{verb[0]}' and has a test" if verb and changes_tests else None


def _entry_kind(entry: Entry, changes_tests: bool) -> str | None:
    if entry.kind == "other" or is_ruled_out(entry.text):
        return "other"
    if says_fix(entry.text):
        return "fix"
    text = split_prefixes(entry.text).text
    # Some projects list every clean-up as a fix.
    if CLEAN_UP.match(text) or (FEATURE.match(text) and not entry.kind):
        return None if entry.kind else "other"
    is_listed_as_fix = entry.kind == "fix" and (changes_tests or not VAGUE.match(text))
    return "fix" if is_listed_as_fix or SYMPTOM.search(text) or RESULT_OF_A_FIX.search(text) else None
