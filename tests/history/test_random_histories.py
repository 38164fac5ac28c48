"""Over random histories, all pages agree with what was done, and later work leaves past months as they were."""

import random
import re
import subprocess
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone

import lxml.html
import pytest

from tests.helpers import git, texts, words
from tests.rendering import site_of, snapshot_of

MONTHS, BUGS = (1, 2, 3, 4), 8


@dataclass
class Bug:
    number: int
    fields: dict = field(default_factory=lambda: {"Status": "Open"})
    attempts: list = field(default_factory=list)
    edits: int = 0
    # The type and the month of its opening and of each closing and reopening.
    turns: list = field(default_factory=list)
    # Whether two branches have worked on it at once, after which `turns` is that of only one of them.
    is_shared: bool = False

    def text(self):
        def lines(fields):
            return "".join(f"{name}: {value}\n" for name, value in fields.items())

        attempts = "".join(
            f"### A{number}\n{lines(fields)}\nCause: Guess {number}.\n\n"
            for number, fields in enumerate(self.attempts, 1)
        )
        return (
            f"# B{self.number} Fault {self.number}\n\n{lines(self.fields)}\n## 1. Symptoms\n\nSeen.{' Again.' * self.edits}"
            f"\n\n## 4. Causes and Code Changes\n\n{attempts}"
        )

    def work(self, chance, day):
        """Do one thing to the bug. Each date is written only sometimes, and is often left when it is out of date."""

        def sometimes(name):
            return {name: day} if chance.random() < 0.4 else {}

        is_closed = self.fields["Status"] in ("Resolved", "WontFix")
        action = (
            chance.choice(("turn", "turn", "turn", "status", "attempt", "edit")) if self.turns else "open"
        )
        if action == "open":
            self.fields |= sometimes("Date")
            self.turns.append(("opened", day[:7]))
        elif action == "turn":
            self.fields |= {"Status": "Open"} if is_closed else {"Status": "Resolved", **sometimes("Closed")}
            self.turns.append(("reopened" if is_closed else "closed", day[:7]))
            if is_closed and chance.random() < 0.3:
                self.fields.pop("Closed", None)
        elif action == "status":
            self.fields["Status"] = "WontFix" if is_closed else chance.choice(("InProgress", "Pending"))
        elif action == "attempt":
            for fields in self.attempts[-1:]:
                refuter = f"A{len(self.attempts) + 1}"
                fields |= {"Status": "Refuted", "RefutedBy": refuter, **sometimes("RefutedOn")}
            self.attempts.append(sometimes("Date"))
        else:
            self.edits += 1
        self.fields |= sometimes("Updated")


def write_history(root, chance):
    """Write the history, and return the bugs as they are at each month's tag.

    In each month, two branches work from different time zones, partly on the same bugs, and are then merged in
    either direction. The merge takes one side's version of each bug. `before<month>` tags main just before it.
    """
    stream, by_month, bugs = [], {}, {number: Bug(number) for number in range(1, BUGS + 1)}

    def commit(branch, when, files, parents="", subject="Work"):
        header = (
            f"commit refs/heads/{branch}\ncommitter T <t@test.invalid> {when.timestamp():.0f} {when:%z}\n"
        )
        contents = (f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
        stream.append(f"{header}data {len(subject)}\n{subject}\n{parents}{''.join(contents)}\n")

    def files_of(chosen):
        return {f"tree/bugs/B{bug.number}.md": bug.text() for bug in chosen if bug.turns}

    commit("main", datetime(2025, 12, 1, tzinfo=UTC), {"tree/root_index.md": "# Shop\n"})
    for month in MONTHS:
        when, on_topic = datetime(2026, month, 3, tzinfo=UTC), chance.sample(sorted(bugs), BUGS // 2)
        stream.append(f"reset refs/heads/topic{month}\nfrom refs/heads/main\n\n")
        shared = [number for number in (1, 2, 3) if bugs[number].turns]
        topic, theirs = f"topic{month}", deepcopy(bugs)
        for number in chance.choices([*bugs, *shared, *shared], k=28):
            when += timedelta(minutes=chance.choice((20, 90, 1500)))
            local = when.astimezone(timezone(timedelta(hours=chance.choice((-11, -8, 0, 8, 13)))))
            is_on_topic = chance.random() < 0.5 if number in shared else number in on_topic
            bug = (theirs if is_on_topic else bugs)[number]
            bug.work(chance, f"{local:%Y-%m-%d}")
            commit(topic if is_on_topic else "main", local, files_of([bug]))
        stream.append(f"reset refs/tags/before{month}\nfrom refs/heads/main\n\n")
        bugs |= {number: theirs[number] for number in on_topic}
        for number in shared:
            bugs[number].is_shared = True
        if chance.random() < 0.5:
            commit("main", when, files_of(bugs.values()), f"merge refs/heads/{topic}\n")
        else:
            subject = f"Merge branch 'main' into {topic}"
            commit(topic, when, files_of(bugs.values()), "merge refs/heads/main\n", subject)
            stream.append(f"reset refs/heads/main\nfrom refs/heads/{topic}\n\n")
        stream.append(f"reset refs/tags/month{month}\nfrom refs/heads/main\n\n")
        by_month[month] = deepcopy({f"B{n}": bug for n, bug in bugs.items() if bug.turns})
    git(root, "init", "-b", "main")
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input="".join(stream).encode(), check=True)
    return by_month


def listed_events(pages):
    """Return the id, the type, the day and the text of each event on the Changes page, oldest first."""
    rows = ((row, words(row[0])) for row in reversed(pages["changes"].cssselect(".ct-changes li")))
    return [(text.partition(":")[0], *row.get("data-days").split(":"), text) for row, text in rows]


def reported(snapshot):
    """Count the events, except edits, which another event of the same day hides."""
    return Counter((each.day, str(each)) for each in snapshot.history.changes if each.event != "edited")


def check_item(bug, events, row, item_page):
    turns = [(kind, day[:7]) for kind, day in events if kind != "changed"]
    assert bug.is_shared or turns == bug.turns
    assert [kind for kind, _ in turns] == ["opened", *["closed", "reopened"] * len(turns)][: len(turns)]
    assert (turns[-1][0] == "closed") == (bug.fields["Status"] in ("Resolved", "WontFix"))
    assert [tuple(each.split(":")) for each in row.get("data-days").split()] == events
    closings = [day for kind, day in events if kind == "closed"]
    closed = closings[-1] if bug.fields["Status"] in ("Resolved", "WontFix") else ""
    expected = {"opened": dict(events)["opened"], "changed": events[-1][1], "closed": closed}
    cells = {cell.get("data-day"): words(cell) for cell in row.cssselect("[data-day]")}
    assert {"closed": ""} | cells == expected
    shown = dict(
        re.findall(r"(opened|changed|closed) ([\d-]{10})", words(item_page.cssselect(".ct-meta")[0]))
    )
    assert shown.items() <= expected.items() and set(shown.values()) == set(expected.values()) - {""}
    attempt_days = re.findall(r"[\d-]{10}", " ".join(texts(item_page, ".ct-when")))
    assert set(attempt_days) <= {day for _, day in events}


@pytest.mark.parametrize("seed", range(5))
def test_pages_agree_and_the_past_stays(tmp_path, seed):
    earlier = []
    for month, bugs in write_history(tmp_path, random.Random(seed)).items():
        git(tmp_path, "checkout", "-f", f"before{month}")
        on_main = reported(snapshot_of(tmp_path / "tree"))
        git(tmp_path, "checkout", "-f", f"month{month}")
        snapshot = snapshot_of(tmp_path / "tree")
        assert not on_main - reported(snapshot)
        site, all_pages = site_of(snapshot)
        wanted = (
            each for each in all_pages if each.kind in ("item", "changes") or each.name in ("index", "bugs")
        )
        pages = {each.name: lxml.html.fromstring("".join(site.render(each, ""))) for each in wanted}
        events = listed_events(pages)
        assert [event for event in events if event[2] < f"2026-{month:02}"] == earlier
        earlier = events
        rows = {words(row[0]): row for row in pages["bugs"].cssselect("tbody tr")}
        assert rows.keys() == bugs.keys()
        for name, bug in bugs.items():
            check_item(
                bug, [event[1:3] for event in events if event[0] == name], rows[name], pages[f"items/{name}"]
            )
        trend = [
            re.fullmatch(r"\+(\d+) ✓(\d+) (.+)", each).groups()
            for each in texts(pages["index"], ".ct-trend li")
        ]
        counts = Counter(
            key[1:] for key in {(name, kind, day[: len(trend[0][2])]) for name, kind, day, _ in events}
        )
        assert trend == [
            (f"{counts['opened', each]}", f"{counts['closed', each]}", each) for *_, each in trend
        ]
        assert sum(int(opened) for opened, _, _ in trend) == len(bugs)
