import csv
import io
import json
import os
import pty
import subprocess

import jsonschema
import pytest

from cg_plugin.checks import RULES
from cg_plugin.checks.example import BUG, CART
from cg_plugin.cli import COMMANDS
from tests.helpers import BIN, SAMPLE, SYMPTOM, cli, commit, edit, host, page, run, texts, write


@pytest.fixture
def stale(tree):
    edit(tree, CART, "Status: Resolved", "Status: Pending")
    return tree


def test_text_reads_like_a_compilers(stale):
    assert cli("check", "tree", status=1) == (
        "tree/Cart-module/index.md:16: error[status-mismatch]: The index says that B1 is Pending, and the item says Resolved.\n"
        "    16 | Status: Pending\n"
        "  see tree/Cart-module/bugs/B1.md:4\n"
        "     4 | Status: Resolved\n"
        "  help: Write Resolved here.\n\n"
        "1 error, 0 warnings. 'context-tree fix' can correct 1.\n"
    )


def test_json(stale):
    [finding] = json.loads(cli("check", stale, "--format", "json", status=1))["findings"]
    assert [finding[key] for key in ("rule", "severity", "path", "line")] == [
        "status-mismatch",
        "error",
        CART,
        16,
    ]
    assert f"{BUG}:4" in finding["message"]


def test_forge_formats_give_paths_from_the_repository_and_escape(tree, tmp_path, monkeypatch):
    edit(tree, BUG, "Status: Resolved", "Status: 100% | <b>@all</b> ::x")
    tree.rename(tmp_path / "a,b: c")
    commit(tmp_path)
    monkeypatch.chdir(tmp_path / "a,b: c")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    annotation = cli("check", ".", "--format", "github", status=1).split("\n")[0]
    assert annotation.startswith(f"::error file=a%2Cb%3A c/{BUG},line=4,title=invalid-status::'100%25 | <b>")
    assert r"100% \| \<b\>@&#8288;all" in (tmp_path / "summary").read_text()
    [before] = json.loads(cli("check", ".", "--format", "gitlab", status=1))
    assert (before["severity"], before["location"]) == (
        "major",
        {"path": f"a,b: c/{BUG}", "lines": {"begin": 4}},
    )
    edit(tmp_path / "a,b: c", BUG, "Reporter", "\n\nReporter")
    assert (
        json.loads(cli("check", ".", "--format", "gitlab", status=1))[0]["fingerprint"]
        == before["fingerprint"]
    )


def test_a_baseline_survives_moved_lines_and_reports_stale_entries(stale):
    cli("check", stale, "--write-baseline")
    edit(stale, CART, "# Cart", "# Cart\n\nNow with a description.")
    edit(stale, BUG, "Reporter", "\nReporter")
    assert "The baseline accepts 1 more" in cli("check", stale)
    edit(stale, CART, "Status: Open", "Status: InProgress")
    assert "1 error" in cli("check", stale, status=1)
    cli("fix", stale)
    assert "stale baseline entry: Cart-module/index.md: status-mismatch" in cli("check", stale)


def test_a_baseline_accepts_a_finding_only_as_often_as_it_lists_it(tree):
    def findings(status):
        output = cli("check", tree, "--fail-on", "warning", "--format", "json", status=status)
        return [each["rule"] for each in json.loads(output)["findings"]]

    link = "See [the log](absent.log).\n\n"
    edit(tree, BUG, SYMPTOM, link * 2 + SYMPTOM)
    cli("check", tree, "--write-baseline")
    assert findings(status=0) == []
    edit(tree, BUG, SYMPTOM, link + SYMPTOM)
    assert findings(status=1) == ["unresolved-link"]
    edit(tree, BUG, link * 3, link)
    assert cli("check", tree).count("stale baseline entry") == 1


def test_a_damaged_baseline_is_named_and_kept(tree, tmp_path):
    write(tmp_path, {"notes.txt": "\nMine."})
    assert "notes.txt:2" in cli("check", tree, "--baseline", "notes.txt", status=2)
    cli("check", tree, "--baseline", "notes.txt", "--write-baseline", status=2)
    assert (tmp_path / "notes.txt").read_text() == "\nMine."


def test_export_matches_its_schema_and_exits_0_with_findings(stale):
    for root in (SAMPLE, stale):
        exported = json.loads(cli("export", root))
        jsonschema.validate(exported, json.loads(cli("export", "--schema")))
    first = exported["items"][0]
    assert (exported["schema"], first["id"], first["kind"], first["status"], first["node"]) == (
        1,
        "B1",
        "bug",
        "Resolved",
        "Cart-module",
    )
    assert [(a["id"], a["status"], a["refuted_by"]) for a in first["attempts"]] == [
        ("A1", "Refuted", "A2"),
        ("A2", "Confirmed", None),
    ]


def test_csv_keeps_a_formula_as_text(tree):
    edit(tree, BUG, "Total is a cent off", '=SUM(1,"2") 中文')
    text = cli("export", tree, "--format", "csv")
    assert text.startswith("\ufeffid,")
    assert list(csv.reader(io.StringIO(text)))[1][2] == '\'=SUM(1,"2") 中文'


@pytest.mark.parametrize("command", ["check", "export", "build", "serve", "fix"])
@pytest.mark.parametrize("folder", ["absent", "empty", "other"])
def test_no_tree_exits_2(tmp_path, command, folder):
    (tmp_path / "empty").mkdir()
    write(tmp_path, {"other/index.md": "# Notes"})
    assert "root_index.md" in cli(command, folder, status=2)


def test_explain():
    assert all(name in cli("explain") for name in RULES)
    assert all(
        part in cli("explain", "refuter-not-later")
        for part in ("Bad", "RefutedBy: A1", "Good", "RefutedBy: A2", "Remedy")
    )
    assert "Did you mean 'secret'?" in cli("explain", "secrets", status=2)


def test_show_and_tried():
    digest = cli("show", "b001", "--tree", SAMPLE)
    assert (
        digest.index("Current conclusion")
        < digest.index("A1 (REFUTED by A2)")
        < digest.index("Why it was refuted")
    )
    assert "No item has the id 'B999'" in cli("show", "B999", "--tree", SAMPLE, status=2)
    tried = json.loads(cli("tried", "./skerry/notify/", "--tree", SAMPLE, "--format", "json"))
    assert [(each["attempt"], each["status"]) for each in tried["attempts"]] == [
        ("A1", "Refuted"),
        ("A2", "Refuted"),
        ("A3", "Confirmed"),
    ]
    assert len(tried["documents"]) == 1
    assert "B006" in cli("tried", "skerry/timetable/parse.py:64", "--tree", SAMPLE)
    assert cli("tried", "skerry/notif", "--tree", SAMPLE).endswith("No attempt names skerry/notif.\n")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command):
    assert f"  context-tree {command}" in cli(command, "--help")


@pytest.mark.parametrize(("no_colour", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(stale, no_colour, coloured):
    ours, theirs = pty.openpty()
    subprocess.run(
        [BIN / "context-tree", "check", stale],
        stdout=theirs,
        env=os.environ | {"NO_COLOR": no_colour, "TERM": "xterm"},
    )
    assert (b"\x1b[" in os.read(ours, 9999)) == coloured


def test_check_does_not_start_mkdocs_and_build_prints_no_banner(tree, monkeypatch):
    assert "mkdocs." not in run("python", "-X", "importtime", "-m", "cg_plugin", "check", tree)
    monkeypatch.delenv("NO_MKDOCS_2_WARNING")
    monkeypatch.delenv("DISABLE_MKDOCS_2_WARNING")
    assert all(
        line.startswith(("context-tree: ", "Open "))
        for line in run("context-tree", "build", tree).splitlines()
    )


def test_build_takes_the_language_from_mkdocs_yml(tree, tmp_path):
    host(tmp_path, theme="material, language: zh")
    run("context-tree", "build")
    assert "概览" in texts(page(tmp_path / "site", ""), ".ct-bar a")
