"""Pasting what `init` suggests adds the plugin, and keeps the plugins that the site had."""

import pytest
from mkdocs.config import load_config

from tests.helpers import cli, write


@pytest.mark.parametrize(
    ("plugins", "expected"),
    [
        ("", ["search"]),
        ("plugins:\n", ["search"]),
        ("plugins:\n  - search\n", ["search"]),
        ("plugins:\n- search\n", ["search"]),
        ("plugins:\n    search: {}\n", ["search"]),
        ("plugins: [search]\n", ["search"]),
        ("plugins: []\n", []),
    ],
)
@pytest.mark.parametrize("file", ["mkdocs.yml", "base.yml"])
def test_following_the_advice(tree, tmp_path, plugins, expected, file):
    write(tmp_path, {"mkdocs.yml": "INHERIT: base.yml\n", "docs/index.md": "# Home"})
    write(tmp_path, {file: f"site_name: Host\n{plugins}"})
    advice, lines = cli("init").split("\n\n")[:2]
    target = tmp_path / ("base.yml" if "base.yml" in advice else "mkdocs.yml")
    text = target.read_text()
    if "brackets" in advice:
        target.write_text(text.replace("]", f"{',' if expected else ''}{lines}]"))
    else:
        target.write_text(f"{text}{lines}\n")
    loaded = load_config("mkdocs.yml").plugins
    assert list(loaded) == [*expected, "context-tree"]
    assert loaded["context-tree"].options.tree == "tree"
