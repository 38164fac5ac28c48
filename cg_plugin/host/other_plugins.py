"""What other plugins do to a build that we have to allow for. Each is named once, here."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig


def copied_folders(config: MkDocsConfig) -> dict[str, str]:
    """The folders that monorepo copies into its `docs_dir`, by their place there."""
    return {alias: each["docs_dir"] for alias, each in _included(config).items()}


def included_configs(config: MkDocsConfig) -> list[Path]:
    """The mkdocs.yml of each site that monorepo includes. It runs none of their plugins."""
    return [Path(each["yaml_file"]) for each in _included(config).values()]


def _included(config: MkDocsConfig) -> dict[str, dict[str, str]]:
    return getattr(config.plugins.get("monorepo"), "aliases", {})


def lists_every_page(config: MkDocsConfig) -> bool:
    """literate-nav puts each page that it sees into the navigation, whether it is marked for that or not."""
    return "literate-nav" in config.plugins


def builds_each_language(config: MkDocsConfig) -> bool:
    """static-i18n builds the site again for each language, from within the first build."""
    return "i18n" in config.plugins


def language_folder(config: MkDocsConfig) -> str:
    """Where this build's language lies in the site. Empty for the default one."""
    i18n: Any = config.plugins.get("i18n")
    return i18n.current_language if i18n and not i18n.is_default_language_build else ""


def languages(config: MkDocsConfig, address: str) -> list[dict[str, str]]:
    """Material's language menu for a page at this address, which static-i18n makes only for its own pages."""
    i18n: Any = config.plugins["i18n"]
    inside = address.removeprefix(f"{folder}/") if (folder := language_folder(config)) else address
    return [
        {**each, "link": (f"{each['lang']}/" * (each["lang"] != i18n.default_language) + inside) or "./"}
        if each.get("lang") in i18n.build_languages
        else each
        for each in config.extra.get("alternate") or ()
    ]


def page_meta(config: MkDocsConfig) -> dict[str, Any]:
    """What keeps a page out of the hands of macros, social cards and rss, which wants a file for each."""
    return {"render_macros": False, "social": {"cards": False}} | (
        {"draft": True} if "rss" in config.plugins else {}
    )


def lists_files_itself(config: MkDocsConfig) -> bool:
    """awesome-nav knows only the files that are marked for the navigation, and gives them pages of its own."""
    return "awesome-nav" in config.plugins


def keep_spaces(html: str, config: MkDocsConfig) -> str:
    """minify leaves alone what lies in an element with this attribute, and then drops the attribute."""
    minify = config.plugins.get("minify")
    if not (minify and minify.config["minify_html"]):
        return html
    attribute = (minify.config["htmlmin_opts"] or {}).get("pre_attr", "pre")
    return html.replace("<body", f"<body {attribute}", 1)
