"""Compatibility with other MkDocs plugins. This is the only module that knows their names and attributes."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig


def copied_folders(config: MkDocsConfig) -> dict[str, str]:
    """Return the folders that monorepo copies into its temporary `docs_dir`, by their path there."""
    return {alias: site["docs_dir"] for alias, site in _included_sites(config).items()}


def included_configs(config: MkDocsConfig) -> list[Path]:
    """Return the mkdocs.yml of each site that monorepo includes. monorepo does not run those sites' plugins."""
    return [Path(site["yaml_file"]) for site in _included_sites(config).values()]


def _included_sites(config: MkDocsConfig) -> dict[str, dict[str, str]]:
    return getattr(config.plugins.get("monorepo"), "aliases", {})


def uses_literate_nav(config: MkDocsConfig) -> bool:
    """literate-nav adds every page that it sees to the navigation, even one that is marked as not in it."""
    return "literate-nav" in config.plugins


def uses_static_i18n(config: MkDocsConfig) -> bool:
    """static-i18n builds the site again for each language, from within the first build."""
    return "i18n" in config.plugins


def language_folder(config: MkDocsConfig) -> str:
    """Return the folder of the language that static-i18n is building, or "" for the default language."""
    i18n: Any = config.plugins.get("i18n")
    return i18n.current_language if i18n and not i18n.is_default_language_build else ""


def language_menu(config: MkDocsConfig, url: str) -> list[dict[str, str]]:
    """Return Material's language menu for the page at this URL. static-i18n creates it only for its own pages."""
    i18n: Any = config.plugins["i18n"]
    if folder := language_folder(config):
        url = url.removeprefix(f"{folder}/")
    menu = []
    for entry in config.extra.get("alternate") or ():
        language = entry.get("lang")
        if language in i18n.build_languages:
            prefix = "" if language == i18n.default_language else f"{language}/"
            menu.append({**entry, "link": prefix + url or "./"})
        else:
            menu.append(entry)
    return menu


def page_meta(config: MkDocsConfig) -> dict[str, Any]:
    """Return the metadata that makes the macros, social and rss plugins skip a page."""
    meta: dict[str, Any] = {"render_macros": False, "social": {"cards": False}}
    if "rss" in config.plugins:
        # rss needs a source file for every page that is not a draft.
        meta["draft"] = True
    return meta


def uses_awesome_nav(config: MkDocsConfig) -> bool:
    """awesome-nav sees only the files that are marked for the navigation, and creates its own pages for them."""
    return "awesome-nav" in config.plugins


def protect_from_minify(html: str, config: MkDocsConfig) -> str:
    """Add the attribute to `<body>` that makes the minify plugin skip it. minify then removes the attribute."""
    minify = config.plugins.get("minify")
    if not (minify and minify.config["minify_html"]):
        return html
    attribute = (minify.config["htmlmin_opts"] or {}).get("pre_attr", "pre")
    return html.replace("<body", f"<body {attribute}", 1)
