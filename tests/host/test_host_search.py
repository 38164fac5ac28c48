"""Our search index holds only what the host's finished site and its own search make public."""

import pytest
import yaml

from tests.helpers import contents, mkdocs, serving, write

PAGES = {
    "docs/index.md": "# Home\n\nThe *light*house keeper & `List<int>`.\n\n灯塔看守人\n",
    "docs/locked.md": "---\npassword: fictional\n---\n# Locked\n\nThe zebrafish plan.\n",
    "docs/marked.md": "# Marked\n\nA walrus.\n\nA narwhal.\n{ data-search-exclude }\n\n"
    "## Capybara { data-search-exclude }\n\nAn okapi.\n\n## Last\n\nA pelican.\n",
    "docs/dropped.md": "# Dropped\n\nA quokka.\n",
    "docs/partly.md": "# Partly\n\nA heron.\n\n## Inner\n\nAn axolotl.\n",
    "docs/unlisted.md": "---\nsearch: {exclude: true}\n---\n# Unlisted\n\nA tapir.\n",
    "docs/redacted.md": "# Redacted\n\nA lemur.\n\nA wombat.\n",
    "hook.py": "def on_post_page(output, **_):\n    return output.replace('A wombat.', '')\n",
}
PUBLIC = ["lighthouse", "List<int>", "灯塔看守人", "walrus", "pelican", "heron", "lemur"]
HIDDEN = ["zebrafish", "narwhal", "Capybara", "okapi", "tapir", "wombat"]
EXCLUDE_SEARCH = {"exclude-search": {"exclude": ["dropped.md", "partly.md#inner"]}}
OURS = {"context-tree": {"tree": "tree"}}


def project(root, plugins, theme="material"):
    settings = {
        "site_name": "Host",
        "theme": theme,
        "markdown_extensions": ["attr_list"],
        "hooks": ["hook.py"],
        "plugins": plugins,
    }
    return write(root, PAGES | {"mkdocs.yml": yaml.dump(settings)})


def indexed(site, words):
    index = b"".join(contents(site / "context/assets/context-tree/search").values()).decode()
    return [word for word in words if word in index or word.lower() in index]


@pytest.mark.parametrize(
    ("theme", "plugins"),
    [
        ("material", [OURS, "search", EXCLUDE_SEARCH, "encryptcontent"]),
        ("mkdocs", ["search", EXCLUDE_SEARCH, "encryptcontent", OURS]),
    ],
)
def test_beside_the_hosts_search(tree, tmp_path, theme, plugins):
    mkdocs(project(tmp_path, plugins, theme), strict=False)
    # MkDocs' own index keeps an excluded section in the entry for its whole page.
    dropped = ["quokka", "axolotl"] if theme == "material" else ["quokka"]
    assert indexed(tmp_path / "site", [*PUBLIC, *HIDDEN, *dropped]) == PUBLIC


@pytest.mark.parametrize("theme", ["material", "readthedocs"])
def test_where_the_host_has_no_search(tree, tmp_path, theme):
    mkdocs(project(tmp_path, [OURS, "encryptcontent"], theme), strict=False)
    assert indexed(tmp_path / "site", [*PUBLIC, *HIDDEN]) == PUBLIC


def test_each_language_has_its_own_index(tree, tmp_path):
    languages = [{"locale": "en", "name": "English", "default": True}, {"locale": "zh", "name": "中文"}]
    write(
        project(tmp_path, ["search", {"i18n": {"languages": languages}}, OURS]),
        {"docs/index.zh.md": "# 首页\n\nA gecko."},
    )
    mkdocs(tmp_path, strict=False)
    words = ["lighthouse", "gecko", "narwhal"]
    assert [indexed(tmp_path / "site" / each, words) for each in ("", "zh")] == [["lighthouse"], ["gecko"]]


def test_a_preview_hides_the_same_text_after_a_rebuild(tree, tmp_path):
    mkdocs(project(tmp_path, [OURS, "search", "encryptcontent"]), strict=False)
    files = contents(tmp_path / "site/context/assets/context-tree/search")
    name = next(name for name, data in files.items() if b"A walrus" in data)
    with serving(tmp_path, "mkdocs", "serve", "--livereload") as (wait, _):
        wait("context/", bool)
        write(tmp_path, {"docs/dropped.md": "# Dropped\n\nA dugong.\n"})
        text = wait(f"context/assets/context-tree/search/{name}", lambda text: "A dugong" in text)
    assert [word for word in ("walrus", *HIDDEN) if word in text] == ["walrus"]
