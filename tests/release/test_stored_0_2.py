"""What release 0.2 stored still opens, whole."""

import csv
import io
import json
import shutil

import pytest

from tests.helpers import build, cli, commit, contents, dead_links, mkdocs, page, words, write
from tests.release.projects import STORED_0_2, edited_shop, narrowed, stored

BASELINES = stored("baselines.json")
SITE_FILES = stored("site.json")["files"]
BASELINE = "context-tree-baseline.json"
EVIDENCE_FILE = STORED_0_2 / "project/context/Cart-module/bugs/tests/B001-A2_verified.md"
# The text below the title.
EVIDENCE = EVIDENCE_FILE.read_text().partition("\n")[2].strip()
_, WRONG_FIX, FIX = (each["hash"] for each in stored("commits.json"))
FORGE = "https://forgejo.example/team/shop"


def findings(*arguments, status=0):
    return json.loads(cli("check", *arguments, "--format", "json", status=status))["findings"]


@pytest.fixture(scope="module")
def site(recreated, tmp_path_factory):
    root = shutil.copytree(recreated, tmp_path_factory.mktemp("built"), dirs_exist_ok=True)
    mkdocs(root)
    return root / "site"


def test_its_tree_exports_the_same(project_0_2):
    then = stored("export.json")
    assert narrowed(json.loads(cli("export")), then) == then
    rows = list(csv.reader(io.StringIO((STORED_0_2 / "export.csv").read_text(encoding="utf-8"))))
    assert [row[: len(rows[0])] for row in csv.reader(io.StringIO(cli("export", "--format", "csv")))] == rows


def test_its_proof_reaches_the_export(project_0_2):
    attempt = json.loads(cli("export"))["items"][0]["attempts"][1]
    assert {field["name"]: field["value"] for field in attempt["fields"]}.items() >= {
        "Commit": FIX[:7],
        "Test": "tests/test_total.py::test_rounding",
        "Verified": f"{WRONG_FIX[:7]}..{FIX[:7]}",
    }.items()
    assert any(EVIDENCE in (test["content"] or "") for test in attempt["tests"])


def test_its_proof_reaches_the_page_and_is_weak(site):
    item = page(site, "items/B001")
    first, second = (item.get_element_by_id(name) for name in ("a1", "a2"))
    assert f"{FORGE}/commit/{WRONG_FIX}" in first.xpath(".//@href")
    assert f"{FORGE}/issues/812" in item.xpath("//@href")
    assert "tests/test_total.py::test_rounding" in words(second)
    assert "Weak proof The proof was made by version 0.2" in words(second)
    # The evidence has both hashes too, but only those of the fields are links.
    assert {WRONG_FIX[:7], FIX[:7]} <= {words(link) for link in second.iter("a")}
    lines = [line for line in EVIDENCE.splitlines() if not line.startswith("```")]
    assert [line for line in lines if " ".join(line.split()) not in words(second)] == []


def test_its_tree_passes_and_takes_more_records(project_0_2):
    """Only the verified record may get a warning, since its proof may count for less."""

    def unexpected(*arguments):
        return [each for each in findings(*arguments) if "B001" not in each["path"]]

    assert unexpected() == []
    cli("new", "bug", "Receipt is blank", "--node", "结算", "--set", "symptoms=A fictional report.")
    cli("set", "B002/A2", "cause=每行都四舍五入。", "verdict=Confirmed")
    cli("new", "attempt", "B001", "--refutes", "A2", "--because", "Still off.")
    assert unexpected("--since", "main") == []
    assert "Still off." in cli("show", "B001")


def test_its_config_publishes_at_the_same_addresses(site):
    assert {name for name in SITE_FILES if not name.startswith("assets/")} <= contents(site).keys()
    assert page(site, "documents/Cart-module/reflection").xpath("//*[@id='lesson-1']")
    assert "the café pays in €" in words(page(site, "documents/Cart-module/rounding"))
    assert dead_links(site) == []


def test_its_site_folder_is_replaced(project_0_2):
    marker = {".context-tree.json": (STORED_0_2 / "site.json").read_bytes()}
    site = write(project_0_2 / "public", dict.fromkeys(SITE_FILES, "Old words.") | marker)
    build("context", site)
    assert not [name for name, data in contents(site).items() if data == b"Old words."]
    assert "Total is a cent off" in words(page(site, "items/B001"))


@pytest.mark.parametrize("name", BASELINES)
def test_its_baseline_accepts_the_same_findings(name, tmp_path):
    case = BASELINES[name]
    edited_shop(tmp_path, case)
    found = findings(*case["arguments"], "--fail-on", "warning", status=1)
    assert sorted(each["rule"] for each in found) == sorted(
        each["rule"] for each in case["baseline"]["findings"]
    )
    write(tmp_path, {BASELINE: json.dumps(case["baseline"])})
    assert findings(*case["arguments"]) == []
    assert "stale" not in cli("check", *case["arguments"])


def test_its_shared_baseline_accepts_each_finding_in_its_own_tree(trees_0_2):
    """The two entries differ only in their tree."""
    assert findings() == []
    baseline = stored(f"trees/{BASELINE}")
    till, web = baseline["findings"]
    unnamed = {key: value for key, value in till.items() if key != "tree"}
    for entry, left in [(till, "web/context"), (web, "till/context"), (unnamed, "till/context")]:
        write(trees_0_2, {BASELINE: json.dumps(baseline | {"findings": [entry]})})
        assert [each["tree"] for each in findings(status=1)] == [left]


def test_a_working_folder_is_found_and_read_the_same(tmp_path, monkeypatch):
    folder = write(tmp_path / ".codex/context", contents(STORED_0_2 / "working-folder"))
    commit(write(tmp_path, {"src/oven.py": ""}))
    monkeypatch.chdir(tmp_path / "src")
    then, exported = stored("working-folder.json"), cli("export")
    assert narrowed(json.loads(exported), then) == then
    assert "is private" not in exported
    cli("set", "B1", "status=Open", status=2)
    assert contents(folder) == contents(STORED_0_2 / "working-folder")
    site = build(folder, tmp_path / "site")
    assert "换算。" in words(page(site, "items/B1"))
    assert "Degrees are Celsius." in words(page(site, "nodes/M1"))
    assert not [name for name, data in contents(site).items() if b"text is private" in data]
