"""The maps that Context Guard keeps in git's directory. All content is fictional."""

import json
import shutil
from hashlib import sha256

import pytest

from cg_plugin import load_tree
from tests.helpers import TOKEN, cli, commit, contents, git, hrefs, mkdocs, page, run, serving, words, write

PRIVATE = "for my eyes only"
EMPTY = json.dumps({"v": 1, "project": "bakery", "bootstrap": "pending", "flows": [], "root": None})
STORE = ".git/context-guard"
SHARED, COPY = f"{STORE}/main/map.json", f"{STORE}/session-memory/abc123"
SEED = ".codex/context/map.json"


def a_map(title, **bug):
    bugs = [{"id": "B1", "title": title, "status": "open", **bug}]
    return json.dumps({"v": 1, "root": {"id": "R", "title": "Bakery", "bugs": bugs}}, indent=1)


def title(path):
    return load_tree(path).find("B1").title


def configure(root, options=""):
    plugin = f"context-tree: {{tree: .codex/context, mount: past, {options}}}"
    config = f"site_name: Host\ntheme: {{name: material, font: false}}\nplugins: [{plugin}]\n"
    return write(root, {"mkdocs.yml": config, "docs/index.md": "# Home"})


@pytest.fixture
def repository(tmp_path, monkeypatch):
    root = tmp_path / "bakery"
    commit(write(root, {SEED: a_map("Seed"), ".codex/context/fixes/B1.md": "## 根因\nFahrenheit.\n"}))
    monkeypatch.chdir(root)
    maps = {SHARED: a_map("Shared"), f"{COPY}/map.json": a_map(PRIVATE)}
    return write(
        root, {**maps, f"{STORE}/workbench.json": PRIVATE, f"{STORE}/main/bugs/B7.md": f"# B7 {PRIVATE}"}
    )


def test_commands_show_the_shared_map_with_the_folders_bug_files(repository):
    assert "Shared" in cli("show", "B1")
    assert cli("search", "Fahrenheit").split()[-1] == SHARED
    assert [item["title"] for item in json.loads(cli("export"))["items"]] == ["Shared"]
    assert title(SHARED) == "Shared"
    cli("init")
    assert "tree: .codex/context" in (repository / "mkdocs.yml").read_text()


@pytest.mark.parametrize("command", [["show", "B1"], ["search", "oven"], ["export"], ["check"]])
def test_commands_say_that_a_private_copy_differs(repository, command):
    write(repository, {SHARED: EMPTY})
    output = run("context-tree", *command, status=0, cwd=repository)
    assert "Copies that differ: 1." in output
    assert COPY in output
    assert PRIVATE not in output


@pytest.mark.parametrize("copy", [EMPTY, json.dumps(json.loads(a_map("Seed")) | {"v": 2, "flows": []})])
def test_the_seed_is_shown_if_the_shared_map_is_empty_and_an_equal_copy_gets_no_notice(repository, copy):
    write(repository, {SHARED: EMPTY, f"{COPY}/map.json": copy})
    assert title(".") == "Seed"
    assert cli("check") == "0 errors, 0 warnings.\n"


@pytest.mark.parametrize("place", [".codex/context", "anywhere"])
def test_the_empty_map_is_valid(tmp_path, place):
    folder = write(tmp_path / place, {"map.json": EMPTY})
    assert cli("check", folder) == "0 errors, 0 warnings.\n"
    assert [node.title for node in load_tree(folder).nodes] == ["bakery"]


def test_a_strict_build_has_the_notices_and_nothing_private(repository):
    output = mkdocs(configure(repository, "fail_on: warning, repo_url: 'https://github.com/example/bakery'"))
    site = repository / "site"
    assert "Copies that differ: 1." in output
    assert "Copies that differ: 1." in words(page(site, "past/health"))
    assert "Shared" in words(page(site, "past/items/B1"))
    assert hrefs(page(site, "past/items/B1"), ".ct-source a") == []
    for secret in (PRIVATE, "abc123", str(repository)):
        assert [path for path, data in contents(site).items() if secret.encode() in data] == []


@pytest.mark.parametrize("name", [COPY, f"{COPY}/map.json"])
def test_a_private_copy_can_be_named(repository, name):
    bug = load_tree(name).find("B1")
    assert (bug.title, bug.attempts[0].claim.text) == (PRIVATE, "Fahrenheit.")
    assert "private copy of the map, which was named" in cli("check", name)


def test_a_named_copy_keeps_the_working_folders_options(repository):
    configure(repository, "exclude: [bugs/B1.md]")
    assert json.loads(cli("export", COPY))["items"] == []
    configure(repository)
    assert PRIVATE in cli("export", COPY)
    assert PRIVATE not in cli("export", ".codex/context")


@pytest.mark.parametrize("name", [".git", STORE, f"{STORE}/session-memory"])
def test_a_search_never_finds_a_private_copy(repository, name):
    shutil.rmtree(repository / STORE / "main")
    assert "No context tree" in cli("export", name, status=2)


def test_a_copy_is_read_with_the_bug_files_of_its_sessions_worktree(repository, tmp_path):
    git(repository, "worktree", "add", linked := tmp_path / "linked")
    write(linked, {".codex/context/fixes/B1.md": "## 根因\nKelvin.\n"})
    copy = f"{STORE}/session-memory/" + sha256(b"s1\0w1").hexdigest()
    bindings = {"sessions": {"s0": None, "s1": {"worktreeId": "w1", "worktreeRoot": str(linked)}}}
    write(
        repository,
        {f"{copy}/map.json": a_map("Mine"), f"{STORE}/workbench-bindings.json": json.dumps(bindings)},
    )
    assert load_tree(copy).find("B1").attempts[0].claim.text == "Kelvin."


def test_a_linked_worktree_shows_the_shared_map_even_without_a_working_folder(repository, tmp_path):
    git(repository, "worktree", "add", linked := tmp_path / "linked")
    assert title(linked) == "Shared"
    shutil.rmtree(linked / ".codex")
    assert title(linked) == title(linked / ".codex/context") == "Shared"
    shutil.rmtree(repository / ".codex")
    assert [item.title for item in load_tree(linked).items] == ["Shared"]
    assert "0 errors" in cli("check", linked, "--staged")


def test_a_submodule_has_its_own_maps_and_a_nested_folder_has_none(repository, tmp_path):
    commit(outer := write(tmp_path / "outer", {f"sample/{SEED}": a_map("Sample")}))
    git(outer, "submodule", "add", repository, "inner")
    store = outer / ".git/modules/inner/context-guard"
    write(outer, {SHARED: a_map("Outer")})
    assert (title(outer / "inner"), title(outer / "sample")) == ("Seed", "Sample")
    write(store, {"main/map.json": a_map("Inner"), "session-memory/a/map.json": a_map("Mine")})
    assert title(outer / "inner") == "Inner"
    assert load_tree(store / "session-memory/a").find("B1").attempts[0].claim.text == "Fahrenheit."


def test_the_shared_map_is_found_without_git(repository, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert title(".") == "Shared"


@pytest.mark.parametrize(
    ("text", "place"),
    [(a_map("Shared")[:40], "5: error[unreadable-file]"), (a_map(TOKEN), "9: error[secret]")],
)
def test_a_finding_names_the_real_file(repository, text, place):
    write(repository, {SHARED: text})
    assert f"{SHARED}:{place}" in cli("check", status=1)
    assert f"file={SHARED}," in cli("check", "--format", "github", status=1)


def test_a_shared_map_that_is_a_link_is_not_read(repository):
    (repository / SHARED).unlink()
    (repository / SHARED).symlink_to(repository / COPY / "map.json")
    assert f"{SHARED}:1: This symbolic link" in cli("export", status=2)


def test_excluding_the_map_excludes_the_shared_one(repository):
    assert load_tree(".", exclude=["map.json"]).items == []


def test_git_is_compared_with_what_it_has(repository):
    write(repository, {SHARED: a_map("Shared", id="B2")})
    assert "0 errors" in cli("check", "--since", "HEAD")
    assert "0 errors" in cli("check", "--since", "HEAD", "--staged")
    write(repository, {SEED: a_map("Seed", status="gone")})
    git(repository, "add", "-A")
    assert f"{SEED}:10: error[invalid-status]" in cli("check", "--staged", status=1)


@pytest.mark.parametrize("target", [".git", STORE, COPY])
def test_docs_dir_may_not_lead_to_the_store(repository, target):
    (configure(repository) / "docs/link").symlink_to(repository / target)
    assert "rm docs/link" in cli("check", status=2)


@pytest.mark.parametrize(("name", "path"), [(".", SHARED), (COPY, f"{COPY}/map.json")])
def test_serve_watches_the_map(repository, name, path):
    write(configure(repository), {SHARED: EMPTY})
    with serving(repository, "context-tree", "serve", name) as (wait, _):
        wait("items/B1/", lambda text: "Fahrenheit" in text)
        write(repository, {path: a_map("Rewritten")})
        wait("items/B1/", lambda text: "Rewritten" in text)
        if name == ".":
            write(repository, {f"{STORE}/session-memory/new/map.json": a_map("Another")})
            wait("health/", lambda text: "Copies that differ: 2." in text)
