import json

import pytest

from cg_plugin.checks.example import BUG
from cg_plugin.model import Location
from cg_plugin.parse.code_index import places_in
from tests.helpers import build, cli, commit, edit, hrefs, page, texts, write


def refuted_in(tree, *paths):
    entries = "".join(f"- `{path}`\n" for path in paths)
    edit(tree, BUG, "is stale.\n", f"is stale.\n\n#### code index\n{entries}")


def tried(path):
    found = json.loads(cli("tried", path, "--format", "json"))
    return [f"{each['item']}/{each['attempt']}" for each in found["attempts"]], found["documents"]


@pytest.mark.parametrize(
    "written",
    [
        *("total.py", "/src/total.py", "src/total.py::add", "src/total.py:12,40", "src/total.py#add"),
        *("C:\\work\\src\\total.py:3", "/home/ci/shop/src/total.py", "…/total.py", "total.py(12)"),
        *("../../src/total.py", "src/…/total.py", "/total.py", "src/total.py add()"),
    ],
)
def test_one_file_is_one_row(tree, tmp_path, written):
    refuted_in(tree, written)
    site = build(tree, tmp_path / "site", "--repo-url", "https://github.com/a/b")
    code = page(site, "code")
    assert (texts(code, ".ct-path"), texts(code, ".ct-number")) == (["src/total.py"], ["2", "1"])
    link = next(each for each in hrefs(page(site, "items/B1"), "#a1 dd a") if "github" in each)
    assert link.partition("#")[0].endswith("/HEAD/src/total.py")
    for asked in ("src/total.py", written):
        assert tried(asked)[0] == ["B1/A1", "B1/A2", "B2/A2"]


def test_tried_takes_a_line_of_a_trace(tree):
    assert tried('  File "/srv/shop/src/total.py", line 3, in add')[0] == ["B1/A2", "B2/A2"]


def test_a_bare_name_stays_apart_where_two_fit_or_it_is_a_file_itself(tree, tmp_path):
    refuted_in(tree, "total.py", "lib/total.py", "setup.py", "lib/setup.py")
    commit(write(tmp_path, {"setup.py": ""}))
    assert len(texts(page(build(tree, tmp_path / "site"), "code"), ".ct-path")) == 5
    assert tried("src/total.py")[0] == ["B1/A2", "B2/A2"]


def test_a_place_in_any_document_counts(tree, tmp_path):
    notes = (
        "# Notes\n\n问题在total.py:7，见 example.com:8080 和 http://h/a.js:1。\n\n```\nlib/other.py:3\n```\n"
    )
    write(tree, {"notes.md": notes, "Tax-module/memory.md": "Mind `src/total.py:9`."})
    code = page(build(tree, tmp_path / "site", "--lang", "en"), "code")
    assert texts(code, ".ct-path") == ["src/total.py"]
    assert texts(code, ".ct-touches li")[2:] == ["Notes :7", "Tax · Memory :9"]
    assert [each["path"] for each in tried("src/total.py")[1]] == ["notes.md", "Tax-module/memory.md"]


@pytest.mark.parametrize(
    ("text", "files"),
    [
        *(
            (f"See {path}:3.", [path])
            for path in ("src/预订/a.py", "src/预订.py", "app/[id]/(shop)/+page.ts")
        ),
        *((f"({path}:3)", [path]) for path in ("@shop/ui/$id.tsx", "src/c++/a.cc", "pom.xml", "~/a/b.py")),
        ("见src/a.py和src/b.py:3，读/写src/c.py:4", ["src/b.py", "src/c.py"]),
        ("src/my\\_file.py:3", ["src/my_file.py"]),
        ("//cdn.example.com:8080 on Node.js:18", []),
    ],
)
def test_a_path_in_prose_is_read_whole(text, files):
    assert [ref.file for ref in places_in(text, Location("notes.md", 1))] == files


def test_what_does_not_fit_stays_apart(tree, tmp_path):
    refuted_in(tree, "lib/…/total.py", "../other/src/total.py", "Makefile", "Makefile::all")
    assert len(texts(page(build(tree, tmp_path / "site"), "code"), ".ct-path")) == 4
