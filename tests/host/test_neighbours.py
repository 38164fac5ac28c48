"""Real builds beside other plugins, and without ours."""

import feedparser
import pytest
import yaml

from cg_plugin.checks.example import BUG
from tests.helpers import (
    SYMPTOM,
    TOKEN,
    cli,
    commit,
    contents,
    dead_links,
    edit,
    hrefs,
    mkdocs,
    need,
    page,
    run,
    serving,
    shop,
    texts,
    write,
)

PRIVATE = "Private words."
SPACED = "Run `a  =  1`,   then *wait* **here**."
LANGUAGES = [{"locale": "en", "name": "English", "default": True}, {"locale": "zh", "name": "中文"}]
PLUGINS = {
    "awesome-nav": {},
    "i18n": {"languages": LANGUAGES},
    "literate-nav": {},
    "minify": {"minify_html": True, "htmlmin_opts": {"remove_all_empty_space": True}},
    "monorepo": {},
    "redirects": {"redirect_maps": {"old.md": "context/items/B1.md"}},
    "rss": {},
}


def project(root, plugin, *, tree="tree", first=False, options=None, **settings):
    shop(root / tree)
    edit(root / tree, BUG, SYMPTOM, SPACED)
    private = ("sessions/s.md", "runtime-state.json", "Vault-module/index.md", "Vault-module/plan.txt")
    if "docs" not in tree:
        write(root / tree, dict.fromkeys(private, PRIVATE))
        options = {"exclude": ["Vault-module/"]}
    plugins = [
        {plugin: PLUGINS[plugin]},
        {"context-tree": {"tree": tree, **(options or {})}},
    ]
    settings = {
        "site_name": "Host",
        "site_url": "https://docs.example/",
        "site_description": "A fictional site.",
        "theme": {"name": "material", "font": False},
        "plugins": plugins[::-1] if first else plugins,
        **({"nav": ["index.md", "guide.md"]} if plugin == "monorepo" else {}),
        **settings,
    }
    files = {
        "docs/index.md": "# Home\n\n[B1](context/items/B1.md)",
        "docs/guide.md": "# Guide",
        "mkdocs.yml": yaml.dump(settings),
    }
    commit(write(root, files))
    return root


def leaks(site):
    return [
        path
        for path, data in contents(site).items()
        if PRIVATE.encode() in data or "Cart-module/bugs" in path
    ]


def entries(site, name=""):
    return texts(page(site, name), ".md-nav--primary > ul > li > a")


# A tree in docs_dir is the harder case, because the other plugin sees its files. It is tried in both orders.
@pytest.mark.parametrize(("tree", "first"), [("tree", False), ("docs/tree", False), ("docs/tree", True)])
@pytest.mark.parametrize("plugin", PLUGINS)
def test_beside_another_plugin(tmp_path, plugin, tree, first):
    mkdocs(project(tmp_path, plugin, tree=tree, first=first))
    site = tmp_path / "site"
    assert leaks(site) == []
    assert sorted(entries(site)) == ["Context tree", "Guide", "Home"]
    assert len(texts(page(site, ""), ".md-nav--primary li.md-nav__item")) == 3
    assert hrefs(page(site, ""), "article a") == ["context/items/B1/"]
    assert "Run a  =  1,   then wait here." in page(site, "context/items/B1").text_content()
    # static-i18n's own pages link to "/".
    assert [link for _, link in dead_links(site) if link not in ("/", "/zh/")] == []
    if plugin == "rss":
        assert {entry.title for entry in feedparser.parse(site / "feed_rss_created.xml").entries} == {
            "Home",
            "Guide",
        }


@pytest.mark.parametrize("options", [{}, {"enabled": False}])
def test_a_tree_in_a_site_that_monorepo_includes(tmp_path, options):
    project(
        tmp_path,
        "monorepo",
        tree="shop/docs/tree",
        options=options,
        nav=["guide.md", {"Shop": "!include shop/mkdocs.yml"}],
    )
    (tmp_path / "docs/index.md").unlink()
    write(
        tmp_path, {"shop/mkdocs.yml": "site_name: shop\nnav: [index.md]", "shop/docs/index.md": "# The shop"}
    )
    mkdocs(tmp_path)
    assert leaks(tmp_path / "site") == []
    assert texts(page(tmp_path / "site", "shop"), "h1") == ["The shop"]


def test_a_tree_that_only_an_included_site_names_is_left_out(tmp_path):
    project(tmp_path, "monorepo", nav=["index.md", "guide.md", {"Till": "!include till/mkdocs.yml"}])
    shop(tmp_path / "till/docs/past")
    config = "site_name: till\nnav: [index.md]\nplugins: [context-tree: {tree: docs/past}]"
    write(tmp_path, {"till/mkdocs.yml": config, "till/docs/index.md": "# The till"})
    assert "left out the tree 'docs/past'" in mkdocs(tmp_path)
    assert leaks(tmp_path / "site") == []
    assert (tmp_path / "site/till/index.html").exists()
    write(tmp_path, {"till/docs/past/sessions/s.md": PRIVATE})
    assert "mv till/docs/past till/past" in mkdocs(tmp_path, status=1)


def test_a_tree_that_is_linked_into_docs_dir_is_published_once(tmp_path):
    (project(tmp_path, "minify", tree="old-docs") / "docs/past").symlink_to("../old-docs")
    mkdocs(tmp_path)
    assert leaks(tmp_path / "site") == []


def test_each_language_has_the_tree_in_its_own_words(tmp_path):
    mkdocs(project(tmp_path, "i18n"))
    english, chinese = (page(tmp_path / "site", f"{each}context/items/B1") for each in ("", "zh/"))
    assert [texts(each, ".ct-meta .ct-badge")[0].isascii() for each in (english, chinese)] == [True, False]
    assert hrefs(english, ".md-select__link") == ["./", "../../../zh/context/items/B1/"]
    assert hrefs(chinese, ".md-select__link") == ["../../../../context/items/B1/", "./"]
    assert hrefs(page(tmp_path / "site", "zh"), "article a") == ["context/items/B1/"]


def test_each_language_has_its_own_filters(tmp_path):
    hook = "def on_env(env, config, **_):\n    env.filters['say'] = lambda _, word=config.theme['language']: word"
    main = '{% extends "base.html" %}{% block footer %}<p id="said">{{ "hello" | say }}</p>{% endblock %}'
    theme = {"name": "material", "font": False, "custom_dir": "look"}
    project(tmp_path, "i18n", hooks=["hook.py"], theme=theme)
    mkdocs(write(tmp_path, {"hook.py": hook, "look/main.html": main}))
    for name, said in {"": "en", "zh": "zh", "context": "en", "zh/context": "zh"}.items():
        assert texts(page(tmp_path / "site", name), "#said") == [said]


def test_serve_rebuilds_each_language(tmp_path):
    with serving(project(tmp_path, "i18n"), "mkdocs", "serve", "--livereload") as (wait, _):
        wait("zh/context/items/B1/", lambda text: "then" in text)
        edit(tmp_path / "tree", BUG, SPACED, "The kiosk freezes.")
        for language in ("", "zh/"):
            wait(f"{language}context/items/B1/", lambda text: "kiosk" in text)


@pytest.mark.parametrize("target", ["context/", "context/index.md"])
@pytest.mark.parametrize(
    ("plugin", "name", "text"),
    [
        ("awesome-nav", ".nav.yml", "nav:\n  - index.md\n  - Bugs: {}\n  - guide.md"),
        ("literate-nav", "SUMMARY.md", "* [Home](index.md)\n* [Bugs]({})\n* *.md"),
    ],
    ids=["awesome", "literate"],
)
def test_a_navigation_file_names_and_places_us(tmp_path, plugin, name, text, target):
    write(project(tmp_path, plugin), {f"docs/{name}": text.format(target)})
    mkdocs(tmp_path)
    assert entries(tmp_path / "site") == ["Home", "Bugs", "Guide"]


def zensical():
    return need("zensical", "pip install zensical")


@pytest.mark.parametrize("how", ["zensical", "no plugin", "disabled"])
def test_what_init_writes_is_safe_where_the_plugin_does_not_run(tree, tmp_path, how):
    write(tree, {"sessions/s.md": PRIVATE, "runtime-state.json": PRIVATE, "keys.md": f"{PRIVATE} {TOKEN}"})
    cli("init")
    if how == "no plugin":
        write(tmp_path, {"mkdocs.yml": (tmp_path / "mkdocs.yml").read_text().partition("plugins:")[0]})
    elif how == "disabled":
        edit(tmp_path, "mkdocs.yml", "    tree:", "    enabled: false\n    tree:")
    run(zensical() if how == "zensical" else "mkdocs", "build", cwd=tmp_path)
    assert (tmp_path / "site/404.html").exists()
    assert leaks(tmp_path / "site") == []


def test_under_zensical_the_tree_is_built_into_a_folder_of_the_site(tree, tmp_path):
    write(tmp_path, {"mkdocs.yml": "site_name: Host", "docs/index.md": "# Home"})
    for _ in range(2):
        run(zensical(), "build", cwd=tmp_path)
        run("context-tree", "build", "tree", "-o", "site/context", cwd=tmp_path)
    assert SYMPTOM in page(tmp_path / "site", "context/items/B1").text_content()
    assert "Home" in texts(page(tmp_path / "site", ""), "h1")[0]
