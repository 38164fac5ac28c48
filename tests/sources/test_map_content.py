"""What is read from a working folder's files, and the notices about the rest. All content is fictional."""

import json

import pytest

from cg_plugin import load_tree
from tests.helpers import TOKEN, build, cli, hrefs, page, texts, words, write

PRIVATE = "for my eyes only"


@pytest.fixture
def folder_with(tmp_path):
    def make(files=None, **root):
        data = {"v": 1, "root": {"id": "R", "title": "Bakery", **root}}
        return write(tmp_path / ".codex/context", {"map.json": json.dumps(data, indent=1), **(files or {})})

    return make


def notices(folder):
    output = cli("check", folder, "--format", "json", "--fail-on", "warning")
    assert PRIVATE not in output + cli("check", folder) + cli("export", folder)
    rows = json.loads(output).get("notices", [])
    return [(row["message"], [f"{at['path']}:{at['line']}" for at in row["places"]]) for row in rows]


def test_memories_flows_and_proposals(folder_with, tmp_path):
    memories = [{"text": "Degrees are Celsius."}, {"text": "Steam helps.", "state": "failed"}]
    children = [
        {"id": "M1", "title": "Ovens", "memoryDocument": "- Degrees are Celsius.", "memories": memories},
        {"id": "M2", "title": "Drones", "proposal": "cancelled"},
    ]
    folder = folder_with(children=children, flows=[{"from": "M1", "to": "M2"}], proposal="accepted")
    nodes = json.loads(cli("export", folder))["nodes"]
    assert [(node["status"], node["related"]) for node in nodes] == [
        (None, []),
        (None, ["M2"]),
        ("Cancelled", ["M1"]),
    ]
    assert [(each["text"], each.get("state")) for each in nodes[1]["memory"]] == [
        ("- Degrees are Celsius.", None),
        ("Steam helps.", "failed"),
    ]
    assert notices(folder) == []
    site = build(folder, tmp_path / "site")
    assert "Steam helps. (failed)" in words(page(site, "nodes/M1"))
    assert texts(page(site, "nodes/M2"), ".ct-Cancelled") == ["Cancelled"]


@pytest.mark.parametrize(
    ("kind", "statuses"),
    [
        (
            "bugs",
            {"open": "Open", "handling": "InProgress", "inprogress": "InProgress", "recurred": "InProgress"},
        ),
        (
            "bugs",
            {"fixed": "Pending", "pending": "Pending", "resolved": "Resolved", "unfixable": "Unfixable"},
        ),
        ("bugs", {"deferred": "Deferred", "wontfix": "WontFix"}),
        ("todos", {"pending": "Open", "processing": "InProgress", "done": "Done"}),
    ],
)
def test_statuses(folder_with, kind, statuses):
    tree = load_tree(folder_with(**{kind: [{"title": word, "status": word} for word in statuses]}))
    assert {item.title: item.status for item in tree.items} == statuses


def test_a_placeholder_is_no_cause_and_a_description_can_be_a_title(folder_with):
    files = {"bugs/B1.md": "# B1 Burnt\n", "fixes/B1.md": "## 根因\n待定位；先看温度。\n"}
    bug, todo = load_tree(folder_with(files, todos=[{"desc": "Descale\nWith vinegar."}])).items
    assert (bug.attempts[0].status, bug.attempts[0].claim.text, todo.title) == (
        None,
        "待定位；先看温度。",
        "Descale",
    )


@pytest.mark.parametrize(
    ("root", "names"),
    [
        ({"messages": [{"text": PRIVATE}], "owns": [], "card": PRIVATE}, "card, messages"),
        ({"bugs": [{"phenomenon": "Burnt.", "description": "Burnt.", "desc": PRIVATE}]}, "desc"),
        ({"bugs": [{"attempts": [{"cause": "Heat.", "sessionIds": [PRIVATE]}]}]}, "sessionIds"),
        ({"memories": [{"text": "Hot.", "proposalEvidence": {"reason": PRIVATE}}]}, "proposalEvidence"),
        ({"memories": PRIVATE, "flows": [PRIVATE], "proposal": [PRIVATE]}, "flows, memories, proposal"),
        ({PRIVATE: 1, TOKEN: 1, "later": 1}, "later, …"),
    ],
)
def test_fields_of_the_map_that_are_left_out_are_named(folder_with, root, names):
    assert notices(folder_with(**root)) == [
        (f"These fields of the map are not published: {names}.", ["map.json:1"])
    ]


@pytest.mark.parametrize(
    ("path", "text", "said", "lines"),
    [
        ("bugs/B1.md", f"# B1 Burnt\n\n- status: open\n- sessions: {PRIVATE}\n", "published: sessions.", [4]),
        (
            "bugs/B1.md",
            f"# B1 Burnt\n\n- 现象: Black.\n\n## {PRIVATE}\nText.\n\n## More\n",
            "Text outside",
            [5, 8],
        ),
        ("bugs/B1.md", f"# B1 Burnt\n\n{PRIVATE}\n", "Text outside", [3]),
        ("bugs/B1.md", f"# B1 {PRIVATE}\n\n- status: fixed\n- node: R\n", "only the map's", [1, 3]),
        (
            "fixes/B1.md",
            f"# B1\n\n- node: R\n\n## 怎么修\nCool.\n\n## 会话\n{PRIVATE}\n",
            "Text outside",
            [8],
        ),
        ("fixes/B1.md", f"## 根因\n{PRIVATE}\n\n## 怎么防\nWatch.\n", "only the map's", [2]),
        ("fixes/B9.md", f"## 根因\n{PRIVATE}\n", "belongs to no bug", [1]),
    ],
)
def test_text_of_a_bug_file_that_is_left_out_is_located(folder_with, path, text, said, lines):
    bug = {"id": "B1", "title": "Burnt", "status": "open", "attempts": [{"cause": "Heat."}]}
    [(message, places)] = notices(folder_with({path: text}, bugs=[bug]))
    assert said in message
    assert places == [f"{path}:{line}" for line in lines]


def test_a_finding_in_the_map_links_to_its_record(folder_with, tmp_path):
    folder = folder_with(
        bugs=[{"id": "B1", "status": "gone"}], children=[{"id": "M1", "memoryDocument": "Hot."}]
    )
    site = build(folder, tmp_path / "site", "--fail-on", "never")
    assert "items/B1" in hrefs(page(site, "health"), ".ct-findings a")[0]
