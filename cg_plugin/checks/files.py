"""Rules about whole files and the links between them."""

from __future__ import annotations

import os
from collections.abc import Iterator

from cg_plugin.checks.example import BUG, TAX
from cg_plugin.checks.pictures import unpublished_pictures
from cg_plugin.checks.registry import Example, Run, builtin, from_reader
from cg_plugin.model import Location, Problem
from cg_plugin.sources import exclusion
from cg_plugin.sources.secrets import ALLOW

_SYMPTOM = "The total is 9.98, not 9.99."

unreadable_file = from_reader(
    "unreadable-file",
    "error",
    "A file is not text, cannot be decoded, is past a limit, or is a symbolic link out of the tree. "
    "What it says is unknown, so it cannot be published.",
    "Save it as UTF-8 text, within the limits.",
    Example(BUG, _SYMPTOM, "The total is \0\0\0"),
)
merge_conflict = from_reader(
    "merge-conflict",
    "error",
    "Conflict markers outside fenced code mean that the file holds two versions of itself.",
    "Finish the merge.",
    Example(BUG, "Reporter: Human", "<<<<<<< HEAD\nReporter: Human\n=======\nReporter: Agent\n>>>>>>> topic"),
)
invalid_front_matter = from_reader(
    "invalid-front-matter",
    "error",
    "A YAML header does not parse, or repeats a key, so the item's fields are unknown.",
    "Quote the value, or remove the repeated key.",
    Example(BUG, "# B1 Total", "---\ntags: [money\n---\n# B1 Total"),
)
missing_index = from_reader(
    "missing-index",
    "error",
    "A `-module` or `-node` folder has no `index.md`, so nothing says what it holds.",
    "Add the index.",
    Example(TAX, "# Tax", None),
)
broken_link = from_reader(
    "broken-link",
    "error",
    "An attempt cites a test or a trace that is not there. A link that is right only if letter case is "
    "ignored works on its author's laptop and nowhere else.",
    "Add the file, or correct the link.",
    Example(BUG, "(tests/B1-A2.md)", "(tests/B1-A9.md)"),
)
map_mismatch = from_reader(
    "map-mismatch",
    "error",
    "`map.json` and the folders describe different trees.",
    "Make map.json and the folders agree.",
    Example("map.json", '"parent": "M1"', '"parent": "M9"', "generated"),
)
secret = from_reader(
    "secret",
    "error",
    "A private key, a token or a password is about to be published. The value is never shown, and neither "
    "`fail_on` nor a baseline lets it through.",
    f"Revoke it and remove it. If it is no secret, write `{ALLOW}` on its line or the one above.",
    Example(BUG, _SYMPTOM, "It connects to postgres://shop:" + "k3Jd8wPq@db/shop."),
)


@builtin(
    "unmatched-exclude",
    "error",
    exclusion.REMEDY,
    Example("../mkdocs.yml", "exclude: [Draft-module/]", "exclude: [Darft-module/]", "config"),
)
def unmatched_exclude(run: Run) -> Iterator[Problem]:
    """An `exclude` pattern matches nothing, so what it was meant to hide may be published.

    Only `optional: true` on that pattern lets it through: `rules`, `ignore`, `fail_on` and a baseline do not.
    """
    for pattern, suggestion in run.tree.sources.unmatched_patterns.items():
        # load_tree() has refused such a pattern already.
        assert run.setup
        yield exclusion.unmatched_problem(run.setup.location_in_config(pattern), pattern, suggestion)


manifest_mismatch = from_reader(
    "manifest-mismatch",
    "warning",
    "A generated file was edited by hand, and the edit is lost when the tree is next generated.",
    "Make the change at its source.",
    Example(BUG, _SYMPTOM, "The total is 9.97.", "generated"),
)
guessed_encoding = from_reader(
    "guessed-encoding",
    "warning",
    "A file is not UTF-8 and has no byte order mark, so its encoding was guessed. On a short text any guess may "
    "be wrong, and the page would show other characters than were typed.",
    "Save it as UTF-8, or name its encoding in the `encoding` option.",
    Example(BUG, _SYMPTOM, "The café’s total is 9.98.", "cp1252"),
)


@builtin(
    "unresolved-link",
    "warning",
    "Correct the link, or put code in backticks.",
    Example(BUG, _SYMPTOM, "See ![the receipt](receipt.png)."),
)
def unresolved_link(run: Run) -> Iterator[Problem]:
    """A relative link or image leads nowhere. It may be pasted code, so the page shows it as typed."""
    yield from run.seen_by_reader("unresolved-link")
    for link in unpublished_pictures(run.tree, run.setup):
        message = (
            f"The picture '{link.target[:200]}' lies outside the tree, and the site does not publish it."
        )
        yield Problem(Location(link.path, link.line), message, "Move it into the tree.")


orphan_evidence = from_reader(
    "orphan-evidence",
    "warning",
    "A file in `tests/` or `traces/` belongs to no attempt, so no card shows it.",
    "Link to it from its attempt, or delete it.",
    Example("Cart-module/bugs/tests/B7-A1.md", None, "It passed."),
)
stray_file = from_reader(
    "stray-file",
    "warning",
    "A file that looks like a record lies where none is read, so it is in no table and no check.",
    "Move it into a bugs/, todos/ or ideas/ folder, as a .md file.",
    Example("Cart-module/bugs/B3.txt", None, "# B3 Coupon applies twice"),
)


@builtin(
    "missing-code-path",
    "warning",
    "Correct the path, or leave it if the file has since been moved.",
    Example(BUG, "`src/total.py`", "`src/totals.py`", "code_root"),
)
def missing_code_path(run: Run) -> Iterator[Problem]:
    """The current attempt names a file that the repository does not have. Needs the `code_root` option."""
    if run.code_root is None:
        return
    for item in run.tree.items:
        for ref in item.attempts[-1].code if item.attempts else ():
            checkable = not any(mark in ref.path for mark in ("*", "://", "\0"))
            if checkable and not os.path.exists(run.code_root / ref.file.lstrip("/")):
                yield Problem(ref.location, f"'{ref.path}' is not in the repository.")
