"""Each fixed bug shows the first release that has its fix."""

import csv
import io
import json
import subprocess

import pytest

from tests.helpers import cli, dead_links, git, page, texts

RATE = "src/tax/rate.py"


def releases(project):
    return {bug["title"]: bug["fixed_in"] for bug in project.bugs()}


def built(project):
    cli("build")
    assert not dead_links(project.root / "site")
    return project.root / "site"


def release(project, *tags, day):
    project.commit("Release", {"CHANGES.md": str(tags)}, day=day)
    for tag in tags:
        project.git("tag", tag)


def test_a_fix_is_in_the_first_release_that_has_it(project):
    project.commit("Fix the total")
    release(project, "v1.9.0", "v1", "latest", "deploy-2020.02.01", "before-2.0", day="2020-02-02")
    project.commit("Fix the discount", day="2020-02-03")
    project.git("tag", "python-3.12")
    release(project, "v1.10.0-rc.1", day="2020-02-04")
    project.git("tag", "--annotate", "--message=Vote", "vote")
    project.git("tag", "--annotate", "--message=Final", "v1.10.0", "vote", day="2021-01-01")
    project.commit("Fix the refund", day="2020-02-05")
    release(project, "v2.0.0b1", day="2020-02-06")
    project.commit("Fix the receipt", day="2020-02-07")
    project.git("tag", "nightly-2020.02.07")
    expected = {"Total": "v1.9.0", "Discount": "v1.10.0", "Refund": "v2.0.0b1", "Receipt": None}
    assert releases(project) == expected
    rows = csv.DictReader(io.StringIO(cli("export", "--format", "csv")))
    assert [row["fixed_in"] for row in rows] == ["v1.9.0", "v1.10.0", "v2.0.0b1", ""]
    site = built(project)
    assert texts(page(site, "releases"), "h2") == ["Not released yet", "v2.0.0b1", "v1.10.0", "v1.9.0"]
    assert texts(page(site, "releases"), ".ct-title") == ["Receipt", "Refund", "Discount", "Total"]
    assert texts(page(site, "releases"), ".ct-meta")[2] == "2021-01-01 1 fix"
    assert "Fixed in v1.10.0 first in v1.10.0-rc.1" in texts(page(site, "items/B002"), ".ct-meta")[0]
    assert "Not released yet" in texts(page(site, "items/B004"), ".ct-meta")[0]


@pytest.mark.parametrize("tag", ["1.2", "V1.2.3", "release/1.2", "shop-1.2.3", "SHOP_1_2", "shop@1.2.3", "1.2.0.Final", "v7", "1.1.1d", "v2.0.0-alpha.beta", "v1.0.0-0.3.7", "2020.02.1"])  # fmt: skip
def test_a_version_may_be_written_in_many_ways(project, tag):
    project.commit("Fix the total")
    project.git("tag", tag)
    assert releases(project) == {"Total": tag}


@pytest.mark.parametrize("options", [(), ("-x",)])
def test_a_backport_counts_if_it_was_released_first(project, options):
    release(project, "v1.0.0", day="2020-01-02")
    early, late = project.commit("Fix the total"), project.commit("Fix the rate", {RATE: "rate = 1\n"})
    release(project, "v2.0.0", day="2020-04-01")
    project.git("switch", "--create", "1.x", "v1.0.0")
    for fix, tag, day in ((early, "v1.0.1", "2020-03-01"), (late, "v1.0.2", "2020-05-01")):
        project.git("cherry-pick", *options, fix, day=day)
        if options:
            message = git(project.root, "log", "-1", "--format=[1.x] %B")
            project.git("commit", "--amend", "--reset-author", "--message", message, day=day)
        project.git("tag", tag)
    project.git("switch", "main")
    assert releases(project) == {"Total": "v1.0.1", "Rate": "v2.0.0"}


def test_a_backport_that_the_record_cites_counts_however_it_was_made(project):
    project.git("branch", "1.x")
    fix = project.commit("Fix the total")
    project.bugs()
    project.git("switch", "1.x")
    backport = project.commit("Round once in 1.x", day="2020-03-01")
    project.git("tag", "v1.0.1")
    project.git("switch", "main")
    cli("set", "B001", f"commit={fix}, {backport}")
    assert releases(project) == {"Total": "v1.0.1"}


def test_a_package_has_its_own_releases(project):
    project.commit("Fix the old map", {"packages/maps/a.js": "a()\n"})
    release(project, "v0.9.0", day="2020-02-02")
    for name in ("maps", "till", "new"):
        project.commit(f"Fix the {name}", {f"packages/{name}/a.js": "b()\n"}, day="2020-02-03")
    release(project, "@shop/till@3.0.0", day="2020-02-04")
    release(project, "@shop/maps@1.0.0", day="2020-02-05")
    expected = {"Old map": "v0.9.0", "Maps": "@shop/maps@1.0.0", "Till": "@shop/till@3.0.0", "New": None}
    assert releases(project) == expected


def test_a_written_release_wins_and_only_a_fixed_bug_has_one(project):
    fixes = [project.commit(f"Fix the {name}") for name in ("total", "rate", "tax", "refund")]
    project.git("tag", "v1.2.0")
    project.revert(fixes[3])
    project.bugs()
    for name, value in (
        ("B001", "1.10, 1.1.5 (backport)"),
        ("B002", "1.2"),
        ("B003", "TBD"),
        ("B004", "1.0"),
    ):
        cli("set", name, f"FixedIn={value}")
    assert releases(project) == {"Total": "1.1.5", "Rate": "v1.2.0", "Refund": None, "Tax": "v1.2.0"}


def test_nothing_is_said_where_the_history_does_not_prove_it(project, tmp_path_factory, monkeypatch):
    project.commit("Fix the total")
    project.bugs()
    site = built(project)
    assert not (site / "releases").exists() and "elease" not in (site / "bugs/index.html").read_text()
    project.git("tag", "v1.0", "HEAD~1")
    cli("new", "bug", "No commit", "--set", "status=Resolved", "--set", "verdict=Confirmed")
    assert ["Not released" in (built(project) / f"items/B00{n}/index.html").read_text() for n in (1, 2)] == [
        True,
        False,
    ]
    project.git("tag", "--force", "v1.0", project.commit("Tidy up"))
    project.commit("Fix the rate")
    cli("import")
    project.git("add", "context", "mkdocs.yml", ".mkdocs")
    project.git("commit", "--message", "Add the tree")
    assert "Not released" in (built(project) / "items/B003/index.html").read_text()
    project.root = tmp_path_factory.mktemp("clone")
    git(project.root, "clone", "--depth=3", site.parent.as_uri(), ".")
    monkeypatch.chdir(project.root)
    assert git(project.root, "tag") == "v1.0"
    assert "Not released" not in (built(project) / "items/B003/index.html").read_text()


def test_git_runs_no_more_often_for_more_tags_and_fixes(project, monkeypatch):
    def count_runs():
        project.bugs()
        with monkeypatch.context() as patch:
            commands, run = [], subprocess.run
            patch.setattr(
                subprocess,
                "run",
                lambda *arguments, **options: commands.append(1) or run(*arguments, **options),
            )
            assert all(item["fixed_in"] for item in json.loads(cli("export"))["items"])
        return len(commands)

    counts = []
    for numbers in ((1,), (2, 3, 4)):
        for number in numbers:
            project.commit(f"Fix the total of kind {number}x")
            project.git("tag", f"v1.{number}")
        counts.append(count_runs())
    assert counts[0] == counts[1]
