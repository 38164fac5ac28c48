"""Turn the rows of an export into issues, in the same terms whatever the tracker."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import quote

from cg_plugin.errors import UsageError
from cg_plugin.files.secrets import mask_secrets
from cg_plugin.importing.drafts import IssueKind, StatusChange
from cg_plugin.importing.references import closed_issues, issues_in_branch, labelled_issues
from cg_plugin.importing.tracker import meaning
from cg_plugin.importing.tracker.columns import FORGES, Row, as_text, values_at
from cg_plugin.importing.tracker.dates import read_dates
from cg_plugin.model import UNFINISHED
from cg_plugin.text import count, natural, shorten

_DATES = ("created", "updated", "closed", "reopened")
_ID = re.compile(r"[^\W_](?:[\w.-]{0,60}[^\W_])?")
_PROJECT = re.compile(
    r"https?://(?:api\.)?([^/]+/)(?:repos/)?(.+?)(?:/-)?/(?:issues|work_items|pulls?|merge_requests)/\w+"
)
_DUPLICATE_IN_COMMENT = re.compile(
    r"(?im)^\W*(?:closing as (?:a )?)?dup(?:e|licate)? of:? (#\d+|https?://\S+/issues/\d+)"
)
_VERSION = re.compile(r"(?i)(?:v|version |release )?\d+\.\d+[\w.+-]*(?<!\.x)")


@dataclass
class Issue:
    """One issue as its tracker has it. Its texts are not safe to publish. None means that there is no such column."""

    # `#12`, or a key such as `SHOP-7`.
    key: str
    place: str
    tracker: str
    url: str
    # The host and the path of its repository, if it is in a forge's tracker.
    project: str
    kind: IssueKind | None
    type_name: str
    is_confidential: bool | None
    title: str
    body: str | Mapping[str, Any] | None
    outcome: meaning.Outcome
    priority: str | None
    version: str | None
    component: tuple[str, ...]
    # These are ISO times, or "".
    opened: str
    updated: str
    closed: str
    status_changes: list[StatusChange]
    # The issues that it may be a duplicate of, the most likely first.
    originals: list[str]
    # The numbers of the pull requests, and the hashes of the commits, that close it.
    closed_by: list[str]
    # The names and user names of its reporter, its assignees and others.
    people: list[str]


def read_issues(exports: Mapping[str, Sequence[Row]]) -> tuple[list[Issue], list[str]]:
    """Return the issues of exports, and notes for the user. `exports` has the rows of each file or folder."""
    issues, notes, pull_requests = list[Issue](), list[str](), list[Row]()
    for name, all_rows in exports.items():
        pull_requests += (row for row in all_rows if row.values("pull_request"))
        rows = [row for row in all_rows if not (row.values("pull_request") or row.has("issue_count"))]
        if without_id := [row for row in rows if not _is_issue(row)]:
            notes.append(
                f"Left out {count(len(without_id), 'row')} with no id, the first at {without_id[0].place}."
            )
        rows = list(filter(_is_issue, rows))
        texts = {row.text(column): row for row in rows for column in _DATES if row.text(column)}
        dates = read_dates(texts, name)
        if unread := [text for text in texts if text not in dates]:
            example = f"'{shorten(unread[0], 30)}' at {texts[unread[0]].place}"
            notes.append(f"Left out {count(len(unread), 'date')} that could not be read, such as {example}.")
        issues += (_issue(row, dates) for row in rows)
    _add_pull_requests(issues, pull_requests)
    return issues, notes


def _is_issue(row: Row) -> bool:
    """Return False for a row such as a footer, which has at most one of an id and a title."""
    return bool(row.text("id")) and (bool(_key(row.text("id"))) or bool(row.text("title")))


def _key(text: str) -> str:
    """Return an id in the form that commit messages have, or "" if it is none."""
    if number := re.fullmatch(r"#?0*(\d{1,3}(?:,\d{3})+|\d+)(?:\.0)?", text):
        return f"#{number[1].replace(',', '')}"
    # Gitee's ids are letters and digits, and are written with `#`.
    return f"#{text}" if re.fullmatch(r"I[A-Z0-9]{4,6}", text) else text if _ID.fullmatch(text) else ""


def _issue(row: Row, dates: Mapping[str, datetime]) -> Issue:
    key = _key(row.text("id"))
    if not key:
        raise UsageError(
            f"{row.place}: '{shorten(row.text('id'), 30)}' is not an issue's id. A spreadsheet may have changed it. "
            "If the ids are in another column, name it with --column id=HEADER."
        )
    opened, updated, closed, reopened = (
        dates[text].isoformat(timespec="seconds") if (text := row.text(name)) in dates else ""
        for name in _DATES
    )
    outcome, url = meaning.outcome_of(row), _url(row, key)
    project, changes = _project(url), list(_status_changes(row))
    if not changes and (outcome.is_reopened or reopened):
        changes = [StatusChange(reopened[:10], is_reopening=True)]
    bodies = row.values("description")
    return Issue(
        key=key,
        place=row.place,
        tracker=row.tracker,
        url=url,
        project=project,
        kind=meaning.kind_of(row),
        type_name=meaning.type_of(row),
        is_confidential=meaning.is_confidential(row),
        title=next(map(str, row.values("title")), ""),
        body=_body(bodies) if row.has("description") else None,
        outcome=outcome,
        priority=meaning.priority_of(row),
        version=_version(row),
        component=tuple(filter(None, re.split("^/|(?<=[^ -~])/", row.text("component")))),
        opened=opened,
        updated=updated,
        closed=closed,
        status_changes=changes,
        originals=list(_originals(row, project)) if outcome.status not in UNFINISHED else [],
        closed_by=list(_closed_by(row, project)),
        people=list(_people(row)),
    )


def _body(values: list[Any]) -> str | Mapping[str, Any]:
    """Return the description. Some trackers have the steps to reproduce in a second column."""
    return (
        values[0] if values and isinstance(values[0], dict) else "\n\n".join(dict.fromkeys(map(str, values)))
    )


def _url(row: Row, key: str) -> str:
    """Return the address of the issue's page, or ""."""
    url = re.sub(r"(?<=://)[^/]*@", "", row.text("url"))
    if row.tracker == "Jira":
        url = re.sub(r"/rest/api/.*", lambda _: f"/browse/{key}", url)
    url = re.sub(r"(?<=://)api\.(github\.com/)repos/", r"\1", url)
    # In Bugzilla and elsewhere, "URL" is the page on which the bug shows.
    is_own = row.tracker in FORGES or key.lstrip("#") in re.split(r"[/=?&#.]|view-", url)
    is_safe = re.match(r"https?://", url) and not mask_secrets(url)[1]
    return quote(url, safe="%/:?=&#+@", errors="replace") if is_own and is_safe else ""


def _project(url: str) -> str:
    found = _PROJECT.match(url)
    return (found[1] + found[2]).lower() if found else ""


def _version(row: Row) -> str | None:
    """Return the fix versions. A milestone counts if it is named as a version is."""
    versions = row.texts("version") or list(filter(_VERSION.fullmatch, row.texts("milestone")))
    # ZenTao's default build is the main branch, which is no release.
    named = sorted(set(versions) - {"主干", "trunk"}, key=natural)
    return ", ".join(named) if row.has("version") or row.has("milestone") else None


def _status_changes(row: Row) -> Iterator[StatusChange]:
    """Yield each reopening in the issue's events, after the closing that it undid."""
    found: list[tuple[str, bool]] = []
    for event in (each for each in row.values("events") if isinstance(each, dict)):
        # Jira lists the fields that an event changed.
        changes = (each for each in values_at(event, ["items"]) if "status" in values_at(each, ["field"]))
        words = [str(each.get("toString")) for each in changes]
        words += [event["event"]] if event.get("event") in ("closed", "reopened") else []
        time = str(event.get("created_at") or event.get("created"))
        statuses = (
            filter(None, map(meaning.status_named, words)) if re.match(r"\d{4}-\d\d-\d\d", time) else ()
        )
        found += ((time, status not in (*UNFINISHED, "Reopened")) for status in statuses)
    closed_on = ""
    for time, is_closed in sorted(found):
        if closed_on and not is_closed:
            yield from (
                StatusChange(closed_on, is_reopening=False),
                StatusChange(time[:10], is_reopening=True),
            )
        closed_on = (closed_on or time[:10]) if is_closed else ""


def _originals(row: Row, project: str) -> Iterator[str]:
    named = row.text("duplicate_of")
    in_project = re.search(r"/projects/(\d+)/", named)
    # This may be an address, or a title with the id in brackets.
    if not in_project or row.text("project_id") in ("", in_project[1]):
        yield _key(re.split(r"[/(]", named.rstrip(")"))[-1])
    if row.texts("duplicate_links") or row.values("links"):
        yield from map(_key, map(as_text, row.values("duplicate_links")))
        links = [each for each in row.values("links") if "Duplicate" in values_at(each, ["type", "name"])]
        # People often link in the wrong direction.
        yield from map(
            str, (*values_at(links, ["outwardIssue", "key"]), *values_at(links, ["inwardIssue", "key"]))
        )
    for comment in reversed(row.values("comments")):
        found = _DUPLICATE_IN_COMMENT.findall(str(comment))
        yield from (_key(each.rpartition("/")[2]) for each in found if _project(each) in ("", project))


def _closed_by(row: Row, project: str) -> Iterator[str]:
    closings = [each for each in row.values("events") if "closed" in values_at(each, ["event"])]
    named = " ".join(map(as_text, (*row.values("closing_commit"), *values_at(closings, ["commit_id"]))))
    yield from (name[:10] for name in re.findall(r"\b[0-9a-f]{7,64}\b", named))
    for each in row.values("closing_pull_requests"):
        if not project or all(_project(str(url)) == project for url in values_at(each, ["url"])):
            yield from (f"#{number}" for number in values_at(each, ["number"]))


def _people(row: Row) -> Iterator[str]:
    for person in row.values("people"):
        fields = ("login", "username", "name", "displayName", "real_name", "realname")
        names = [person.get(each) for each in fields] if isinstance(person, dict) else [person]
        for name in (each for each in names if isinstance(each, str)):
            # A name may be followed by an address. A comma may separate people, or a surname from the rest.
            parts = list(filter(None, map(str.strip, re.split(r"[,;，；]|<.*?>|@\S+|\(#\w+\)", name))))
            yield from (*parts, *((", ".join(parts), " ".join(reversed(parts))) if len(parts) == 2 else ()))


def _add_pull_requests(issues: Sequence[Issue], pull_requests: Sequence[Row]) -> None:
    """Tell each issue which pull requests close it, or are named after it."""
    by_key: dict[str, list[Issue]] = {}
    for issue in issues:
        by_key.setdefault(issue.key, []).append(issue)
    for row in pull_requests:
        number = _key(row.text("id")).replace("#", "!" if row.tracker == "GitLab" else "#")
        project = _project(_url(row, number))
        own_address = (
            rf"https?://{re.escape(project)}(?:/-)?/issues/|\b{re.escape(project.partition('/')[2])}#"
        )
        text = f"{row.text('title')}\n{row.text('description')}"
        text = re.sub(
            r"(?s)<!--.*?-->|https?://\S+/issues/",
            "",
            re.sub(f"(?i){own_address}", "#", text) if project else text,
        )
        keys = (
            *closed_issues(text),
            *labelled_issues(text.partition("\n")[0]),
            *issues_in_branch(row.text("branch")),
        )
        for issue in (each for key in dict.fromkeys(keys) for each in by_key.get(key, ())):
            if not project or issue.project in ("", project):
                issue.closed_by += filter(None, (number, row.text("merge_commit")[:10]))
