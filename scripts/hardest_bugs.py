"""A report of a team's own, made with mkdocs-gen-files from the tree that the plugin has read."""

import html

import mkdocs_gen_files

from cg_plugin import Item, current_tree, page_path


def wrong_turns(item: Item) -> int:
    return sum(attempt.status == "Refuted" for attempt in item.attempts)


def as_text(title: str) -> str:
    """A title is somebody's text, and this page is Markdown."""
    return "".join(f"&#{ord(char)};" if char in "\\`*_[]{}|" else html.escape(char) for char in title)


bugs = [item for item in current_tree().items if item.kind == "bug" and wrong_turns(item)]
with mkdocs_gen_files.open("hardest-bugs.md", "w") as page:
    print("# The hardest bugs\n\nFrom the fictional sample, by `scripts/hardest_bugs.py`.\n", file=page)
    print("| Bug | Title | Refuted attempts |\n|---|---|--:|", file=page)
    for bug in sorted(bugs, key=wrong_turns, reverse=True):
        print(f"| [{bug.id}](<{page_path(bug)}>) | {as_text(bug.title)} | {wrong_turns(bug)} |", file=page)
