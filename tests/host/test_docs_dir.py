"""A tree inside docs_dir is published whole by any build without the plugin, so it may hold nothing private."""

import json
import re
import subprocess

import pytest

from cg_plugin.checks.example import BUG
from tests.generated import generate
from tests.helpers import SYMPTOM, TOKEN, cli, contents, edit, host, mkdocs, run, shop, write

PRIVATE = "Private words."
CONFIG = "site_name: Host\ndocs_dir: {docs}\nplugins: [context-tree: {{tree: {tree}, {options}}}]"


def configure(root, tree="docs/tree", options="", docs="docs"):
    return write(root, {"mkdocs.yml": CONFIG.format(docs=docs, tree=tree, options=options)})


def leaks(site):
    return [path for path, data in contents(site).items() if PRIVATE.encode() in data]


def follow_the_advice(root, output):
    """Run the command that the refusal gives, and build with the plugin and without it."""
    option, command = re.search(r"option to '(.*)':\n\n  (.*)", output).groups()
    subprocess.run(command, shell=True, cwd=root, check=True)
    config = re.sub(r"tree: [^{,]*,", f"tree: {option},", (root / "mkdocs.yml").read_text())
    for each in (config, config.partition("plugins:")[0]):
        mkdocs(write(root, {"mkdocs.yml": each}))
        assert leaks(root / "site") == []


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("sessions/s.md", ""),
        ("Cart-module/runtime-state.json", "enabled: false"),
        ("Vault-module/plan.txt", "exclude: [Vault-module/], fail_on: never"),
        ("notes/context/user-messages.md", ""),
    ],
)
def test_a_private_file_stops_the_build_and_the_command_moves_the_tree(tmp_path, path, options):
    write(shop(tmp_path / "docs/my tree"), {path: PRIVATE, "notes/context/fixes/README.txt": ""})
    write(configure(tmp_path, "docs/my tree", options), {"docs/index.md": "# Home", "site/old.html": "Old."})
    output = mkdocs(tmp_path, status=1)
    assert contents(tmp_path / "site") == {"old.html": b"Old."}
    follow_the_advice(tmp_path, output)


@pytest.mark.parametrize("tree", ["docs/store", "docs/store/content/main"])
def test_the_whole_store_is_moved_if_its_private_files_lie_beside_the_tree(tmp_path, tree):
    generate(tmp_path / "docs/store/content/main")
    write(configure(tmp_path, tree), {"docs/store/sessions/s.md": PRIVATE})
    follow_the_advice(tmp_path, mkdocs(tmp_path, status=1))


def test_a_tree_that_is_docs_dir_itself(tree, tmp_path):
    write(configure(tmp_path, "tree", "mount: ''", docs="tree"), {"tree/sessions/s.md": PRIVATE})
    follow_the_advice(tmp_path, mkdocs(tmp_path, status=1))


def test_a_working_folder_always_has_private_fields(tmp_path):
    root = {"id": "M1", "title": "Shop", "bugs": [{"id": "B1", "title": "One", "card": PRIVATE}]}
    write(configure(tmp_path), {"docs/tree/map.json": json.dumps({"root": root})})
    follow_the_advice(tmp_path, mkdocs(tmp_path, status=1))


def test_a_secret_that_the_plugin_only_masks_is_private(tmp_path):
    edit(shop(tmp_path / "docs/tree"), BUG, SYMPTOM, TOKEN)
    assert "error[secret]" in mkdocs(configure(tmp_path), status=1)
    assert "mv docs/tree tree" in mkdocs(configure(tmp_path, options="rules: {secret: off}"), status=1)


@pytest.mark.parametrize("target", ["../tree", "../tree/sessions/s.md", ".."])
def test_a_symbolic_link_from_docs_dir(tree, tmp_path, target):
    write(host(tmp_path), {"tree/sessions/s.md": PRIVATE})
    (tmp_path / "docs/past").symlink_to(target)
    assert "rm docs/past" in mkdocs(tmp_path, status=1)


def test_the_commands_refuse_too_since_zensical_would_publish_it(tmp_path):
    write(shop(configure(tmp_path) / "docs/tree"), {"sessions/s.md": PRIVATE})
    assert "mv docs/tree tree" in cli("check", status=2)
    assert "mv docs/tree tree" in run("context-tree", "build", "docs/tree", cwd=tmp_path, status=2)


def test_a_tree_with_nothing_private_may_stay(tmp_path):
    shop(configure(tmp_path, options="exclude: [{pattern: drafts/, optional: true}]") / "docs/tree")
    write(tmp_path, {"docs/guide/sessions/login.md": "# Sessions", "docs/tree/.DS_Store": ""})
    assert "private" not in mkdocs(tmp_path)
    assert (tmp_path / "site/guide/sessions/login/index.html").exists()


def test_the_users_own_pages_stay_in_a_docs_dir_that_is_also_the_tree(tree, tmp_path):
    files = {"tree/guide.md": "# Guide", "tree/Vault-module/index.md": PRIVATE}
    write(configure(tmp_path, "tree", "exclude: [Vault-module/]", docs="tree"), files)
    follow_the_advice(tmp_path, mkdocs(tmp_path, status=1))
    assert list(contents(tree)) == ["guide.md"]
