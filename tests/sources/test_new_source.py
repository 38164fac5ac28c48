"""A new source is one module: the commands and the site need no change to use it."""

import json
from types import SimpleNamespace

import pytest

from cg_plugin.model import Capabilities, Location, Node, Tree
from cg_plugin.parse.item import read_item
from cg_plugin.sources import discover
from cg_plugin.sources.protocol import Match
from tests.helpers import cli, commit, write
from tests.rendering import render_pages, site_of, snapshot_of

LIST = "bugs.list"


def read(files):
    """Each line of the list is the title of an open bug."""
    items = []
    for number, title in enumerate(files.text(LIST).splitlines(), 1):
        path = f"bugs/B{number}.md"
        item = read_item(path, f"# B{number} {title}\n\nStatus: Open\n", "bug").item
        items.append(
            item.model_copy(update={"node": "root", "key": path, "location": Location(LIST, number)})
        )
    empty = {name: [] for name in ("children", "related", "sections", "memory")}
    root = Node(
        id="root",
        type="module",
        title="List",
        folder="",
        parent=None,
        description=None,
        entries={},
        language="en",
        location=Location(LIST, 1),
        parts={},
        indexed=False,
        **empty,
    )
    return Tree(generated=True, nodes=[root], items=items, unassigned=None, documents=[])


@pytest.fixture
def project(tmp_path, monkeypatch):
    source = SimpleNamespace(
        CAPABILITIES=Capabilities(edit_elsewhere="Edit the list.", has_record_files=False),
        USUAL_FOLDERS=(),
        detect=lambda folder: Match.COMPLETE if LIST in folder.files else Match.NONE,
        may_read=lambda path: path == LIST,
        read=read,
    )
    monkeypatch.setattr(discover, "SOURCES", [source, *discover.SOURCES])
    commit(write(tmp_path, {f"past/{LIST}": "The till freezes\n", "past/notes.md": "Private words."}))
    return tmp_path


def test_it_is_found_checked_compared_and_published(project):
    assert cli("check") == "0 errors, 0 warnings.\n"
    assert json.loads(cli("export"))["documents"] == []
    assert "Edit the list." in cli("new", "bug", "Another", status=2)
    write(project, {f"past/{LIST}": "The till freezes\nThe drawer sticks\n"})
    assert cli("diff", "--since", "main").startswith("B2: opened")
    assert "The drawer sticks" in render_pages(*site_of(snapshot_of(project)))["items/B2"]
