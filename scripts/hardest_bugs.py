"""An example of a custom page: a report that mkdocs-gen-files generates from the tree that the plugin has read."""

import html

import mkdocs_gen_files

from cg_plugin import Item, current_tree, page_path


def refuted_attempts(item: Item) -> int:
    return sum(attempt.status == "Refuted" for attempt in item.attempts)


def escape_markdown(title: str) -> str:
    """Escape a title, so that the page shows it literally instead of treating it as Markdown or HTML."""
    return "".join(f"&#{ord(char)};" if char in "\\`*_[]{}|" else html.escape(char) for char in title)


bugs = [item for item in current_tree().items if item.kind == "bug" and refuted_attempts(item)]
with mkdocs_gen_files.open("hardest-bugs.md", "w") as page:
    print("# The hardest bugs\n\nFrom the fictional sample, by `scripts/hardest_bugs.py`.\n", file=page)
    print("| Bug | Title | Refuted attempts |\n|---|---|--:|", file=page)
    for bug in sorted(bugs, key=refuted_attempts, reverse=True):
        print(
            f"| [{bug.id}](<{page_path(bug)}>) | {escape_markdown(bug.title)} | {refuted_attempts(bug)} |",
            file=page,
        )
