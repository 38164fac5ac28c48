import json
import re

import pytest

from cg_plugin import load_tree
from tests.helpers import (
    TOKEN,
    build,
    cli,
    commit,
    contents,
    dead_links,
    edit,
    found,
    run,
    serving,
    write,
)

PRIVATE = "for my eyes only"
# Fictional, as is all that follows.
MAP = {
    "v": 3,
    "root": {
        "id": "R",
        "title": "Bakery",
        "kind": "module",
        "children": [
            {
                "id": "M1",
                "title": "Ovens",
                "kind": "module",
                "purpose": "Keeps the heat.",
                "memoryDocument": "Degrees are Celsius.",
                "card": PRIVATE,
                "bugs": [
                    {"id": "B1", "title": "Loaves burn", "status": "fixed", "sessions": [PRIVATE]},
                    {
                        "id": "B2",
                        "title": "Timer drifts",
                        "status": "resolved",
                        "desc": "A minute an hour.",
                        "attempts": [
                            {
                                "status": "Refuted",
                                "refutedBy": "A2",
                                "reason": "A new one drifts too.",
                                "cause": "The battery.",
                                "codeIndex": [{"path": "src/timer.py", "summary": "Warn early."}],
                            },
                            {
                                "status": "Confirmed",
                                "cause": "Sleeps add up.",
                                "resolution": "Count from the start.",
                                "test": {"summary": "Exact.", "content": "24 hours, no drift."},
                            },
                        ],
                    },
                ],
                "todos": [{"title": "Descale", "status": "processing"}],
                "ideas": [{"text": "Steam\nFor the crust.", "state": "success"}],
                "_inbox": [{"id": "N2", "title": "Probe", "kind": "work"}],
            },
            {"id": "N3", "title": "Till"},
        ],
    },
    "flows": [{"from": "M1", "to": "N3"}],
    "unassigned_bugs": [{"id": "B4", "title": "Lost", "status": "wontfix"}],
}
FILES = {
    "map.json": json.dumps(MAP, indent=1),
    "bugs/B1.md": f"# B1 Old title\n\n- node: N3\n- status: open\n- 现象: 面包烤焦。\n- sessions: {PRIVATE}\n",
    "fixes/B1.md": f"# B1\n\n- card: {PRIVATE}\n\n## 根因\n华氏度。\n\n## 怎么修\n换算。\n\n## 代码\n- src/oven.py\n"
    "\n## 证据\n[said](../user-messages.md) ![shot](../private/shot.png)\n",
    "bugs/B3.md": "# B3 Drawer sticks\n\n- node: N3\n- status: recurred\n",
    "bugs/B5.md": "# B5 Nowhere\n\n- node: N99\n- status: open\n",
    **dict.fromkeys(
        ["user-messages.md", "private/shot.png", "cards/M1.md", "later/x.md", "index.md"], PRIVATE
    ),
}


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / ".codex/context", FILES)


def leaks(site):
    return [path for path, data in contents(site).items() if PRIVATE.encode() in data]


def test_it_is_read_into_the_same_model(folder, tmp_path):
    tree = load_tree(tmp_path)
    assert [(item.id, item.title, item.status, item.node) for item in tree.items] == [
        ("B1", "Loaves burn", "Pending", "M1"),
        ("B2", "Timer drifts", "Resolved", "M1"),
        ("B3", "Drawer sticks", "InProgress", "N3"),
        ("B4", "Lost", "WontFix", None),
        ("B5", "Nowhere", "Open", None),
        ("T-M1-1", "Descale", "InProgress", "M1"),
        ("I-M1-1", "Steam", "Accepted", "M1"),
    ]
    assert [(node.id, node.type, node.parent, node.related) for node in tree.nodes] == [
        ("R", "module", None, []),
        ("M1", "module", "R", ["N3"]),
        ("N2", "node", "M1", []),
        ("N3", "node", "R", ["M1"]),
    ]
    bug = tree.find("B1")
    said = bug.description.text, bug.attempts[0].status, bug.attempts[0].claim.text, bug.conclusion.text
    assert said == ("面包烤焦。", "Confirmed", "华氏度。", "换算。")


def test_commands_find_it_from_the_repositorys_root(folder, tmp_path):
    commit(tmp_path)
    assert "0 errors" in cli("check", ".")
    assert "A new one drifts too." in cli("tried", "src/timer.py")
    assert cli("search", "烤焦").startswith("B1")
    assert PRIVATE not in cli("export", ".")
    cli("init")
    assert "tree: .codex/context" in (tmp_path / "mkdocs.yml").read_text()
    assert not (tmp_path / "context").exists()


def test_only_what_the_format_names_is_published(folder, tmp_path):
    run("context-tree", "build", cwd=tmp_path)
    assert "24 hours, no drift." in (tmp_path / "site/items/B2/index.html").read_text()
    assert (leaks(tmp_path / "site"), dead_links(tmp_path / "site")) == ([], [])


def test_serve_needs_no_set_up(folder, tmp_path):
    with serving(tmp_path, "context-tree", "serve") as (wait, _):
        wait("items/B3/", lambda text: "Drawer sticks" in text)
        edit(folder, "map.json", "Timer drifts", "Clock drifts")
        wait("items/B2/", lambda text: "Clock drifts" in text)


@pytest.mark.parametrize(
    ("path", "old", "new", "rule"),
    [
        ("map.json", '"refutedBy": "A2"', '"refutedBy": "A7"', "refuter-not-found"),
        ("map.json", '"status": "resolved"', '"status": "gone"', "invalid-status"),
        ("map.json", "The battery.", TOKEN, "secret"),
        ("map.json", '"title": "Till"', '"title": Till', "unreadable-file"),
        ("map.json", '"title": "Till"', '"title": "Till", "bugs": "B1"', "unreadable-file"),
        ("bugs/B3.md", "recurred", "gone", "invalid-status"),
    ],
)
def test_a_finding_is_at_its_line(folder, path, old, new, rule):
    edit(folder, path, old, new)
    line = FILES[path][: FILES[path].index(old)].count("\n") + 1
    assert found(folder) == [(rule, path, line)]


@pytest.mark.parametrize(
    "command", [["new", "bug", "x"], ["set", "B1", "status=Open"], ["fix"], ["renumber", "bugs/B1.md"]]
)
def test_commands_that_write_refuse(folder, tmp_path, command):
    before = contents(tmp_path)
    assert "Context Guard owns this folder" in cli(*command, status=2)
    assert contents(tmp_path) == before


def test_history_is_only_added_to(folder, tmp_path):
    commit(tmp_path)
    edit(folder, "map.json", "The battery.", "The weather.")
    assert "history-rewritten" in cli("check", "--since", "HEAD", status=1)


def test_pasted_text_is_kept(folder):
    pasted = "Fails:\n- error: refused\n# try again\nmore"
    fix = f"# B3\n\n## 根因\n{pasted}\n\n## 会话\n{PRIVATE}\n\n## 根因\nAgain.\n\n## 代码\n- a/b.ts, a/c.ts\n"
    bug = f"# B3 Sticks\n\n- Node: M1\n- 现象: {pasted}\n- Status: resolved\n- log: sessions/s1.md\n"
    item = load_tree(write(folder, {"bugs/B3.md": bug, "fixes/B3.md": fix})).find("B3")
    assert (item.node, item.status, item.description.text) == ("M1", "Resolved", pasted)
    assert item.attempts[0].claim.text == f"{pasted}\n\nAgain."
    assert [ref.path for ref in item.attempts[0].code] == ["a/b.ts", "a/c.ts"]


@pytest.mark.parametrize("without", ["", "map.json"])
def test_it_is_private_inside_another_tree(tree, tmp_path, without):
    write(tree / "copy", {path: text for path, text in FILES.items() if path != without})
    assert leaks(build(tree, tmp_path / "site")) == []


def test_it_is_found_from_below_and_not_mistaken(folder, tmp_path, monkeypatch):
    write(tmp_path, {"assets/map.json": '{"root": {"tiles": []}}', "src/x.py": ""})
    commit(write(folder, {"manifest.json": "{}"}).parents[1])
    for place in (tmp_path, tmp_path / "src"):
        monkeypatch.chdir(place)
        assert "Loaves burn" in cli("show", "B1")


@pytest.mark.parametrize("command", [["tried", "src"], ["search", "timer"], ["show", "B1"], ["export"]])
def test_no_command_answers_from_a_broken_map(folder, command):
    write(folder, {"map.json": FILES["map.json"][:300]})
    assert re.search(r"map\.json:\d+: ", cli(*command, status=2))


def test_a_map_that_is_a_link_out_of_the_folder_is_not_read(folder, tmp_path):
    (folder / "map.json").rename(tmp_path / "outside.json")
    (folder / "map.json").symlink_to(tmp_path / "outside.json")
    assert "Timer drifts" not in load_tree(folder).model_dump_json()
    assert "error[unreadable-file]" in cli("check", status=1)
