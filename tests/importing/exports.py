"""Fictional exports, in the shapes that the trackers write."""

import csv
import io
import json
from pathlib import Path


def github_issue(number, title="The total is wrong", labels=("bug",), **values):
    """An issue as `gh issue list --json` writes it."""
    return {
        "number": number,
        "title": title,
        "body": f"Report {number} of a cart with three items.",
        "labels": [{"id": "LA_1", "name": name, "color": "d73a4a"} for name in labels],
        "state": "CLOSED",
        "stateReason": "COMPLETED",
        "createdAt": "2020-01-10T09:00:00Z",
        "updatedAt": "2020-02-03T09:00:00Z",
        "closedAt": "2020-02-02T09:00:00Z",
        "url": f"https://github.com/example/shop/issues/{number}",
    } | values


OPEN = {"state": "OPEN", "stateReason": "", "closedAt": None}


def jira_issue(key, summary="The total is wrong", kind="Bug", status="Closed", resolution="Fixed", **fields):
    return {
        "id": "10001",
        "key": key,
        "self": "https://jira.example.invalid/rest/api/2/issue/10001",
        "fields": {
            "summary": summary,
            "description": f"Report {key}.",
            "issuetype": {"id": "1", "name": kind},
            "status": {"name": status},
            "resolution": resolution and {"name": resolution},
            "created": "2020-01-10T09:00:00.000+0800",
        }
        | fields,
    }


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def export(content, name="issues.json", encoding="utf-8"):
    """Write an export, and return the options that import it."""
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode(encoding))
    return "--issues", name


def values(record, *names):
    return tuple(record.get(name) for name in names)
