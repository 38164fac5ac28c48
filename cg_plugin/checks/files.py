"""Rules about whole files and the links between them."""

from __future__ import annotations

import os
from collections.abc import Iterator

from cg_plugin.checks.example import BUG, TAX
from cg_plugin.checks.pictures import unpublished_pictures
from cg_plugin.checks.registry import Example, Run, builtin, parser_rule
from cg_plugin.files import exclusion
from cg_plugin.files.secrets import ALLOW_MARKER
from cg_plugin.messages import Message
from cg_plugin.model import Location, Problem
from cg_plugin.parse.citations import cited_commits

_SYMPTOM = "The total is 9.98, not 9.99."

unreadable_file = parser_rule(
    "unreadable-file",
    "error",
    "A file is not text, cannot be decoded, exceeds a limit, or is a symbolic link that points "
    "outside the tree. Its content is unknown, so it cannot be published.",
    Message("unreadable-file.general.remedy", "Save it as UTF-8 text, within the limits."),
    Example(BUG, _SYMPTOM, "The total is \0\0\0"),
)
merge_conflict = parser_rule(
    "merge-conflict",
    "error",
    "A file has conflict markers outside fenced code, so it contains two versions of its text.",
    Message("merge-conflict.general.remedy", "Finish the merge."),
    Example(BUG, "Reporter: Human", "<<<<<<< HEAD\nReporter: Human\n=======\nReporter: Agent\n>>>>>>> topic"),
)
invalid_front_matter = parser_rule(
    "invalid-front-matter",
    "error",
    "The YAML front matter cannot be parsed or repeats a key, so the item's fields are unknown.",
    Message("invalid-front-matter.general.remedy", "Quote the value, or remove the repeated key."),
    Example(BUG, "# B1 Total", "---\ntags: [money\n---\n# B1 Total"),
)
missing_index = parser_rule(
    "missing-index",
    "error",
    "A `-module` or `-node` folder has no `index.md`, so nothing lists its contents.",
    Message("missing-index.general.remedy", "Add the index."),
    Example(TAX, "# Tax", None),
)
broken_link = parser_rule(
    "broken-link",
    "error",
    "An attempt links to a test or a trace that does not exist. This includes a link with the wrong "
    "letter case, which works only on a case-insensitive file system.",
    Message("broken-link.remedy", "Add the file, or correct the link."),
    Example(BUG, "(tests/B1-A2.md)", "(tests/B1-A9.md)"),
)
map_mismatch = parser_rule(
    "map-mismatch",
    "error",
    "`map.json` and the folders describe different trees.",
    Message("map-mismatch.remedy", "Make map.json and the folders agree."),
    Example("map.json", '"parent": "M1"', '"parent": "M9"', "generated"),
)
secret = parser_rule(
    "secret",
    "error",
    "A private key, a token or a password is about to be published. The value is never shown, and "
    "neither `fail_on` nor a baseline can suppress this finding.",
    Message(
        "secret.general.remedy",
        "Revoke it and remove it. If it is not a secret, write `{marker}` on its line or the one above.",
        marker=ALLOW_MARKER,
    ),
    Example(BUG, _SYMPTOM, "It connects to postgres://shop:" + "k3Jd8wPq@db/shop."),
)


@builtin(
    "unmatched-exclude",
    "error",
    exclusion.REMEDY,
    Example("../mkdocs.yml", "exclude: [Draft-module/]", "exclude: [Darft-module/]", "config"),
)
def unmatched_exclude(run: Run) -> Iterator[Problem]:
    """An `exclude` pattern matches nothing, so the files that it was meant to hide may be published.

    Only `optional: true` on the pattern suppresses this finding. `rules`, `ignore`, `fail_on` and a baseline
    do not.
    """
    for pattern, suggestion in run.tree.sources.unmatched_patterns.items():
        # Only load_tree() gives a tree without a setup, and it raises an error for an unmatched pattern.
        assert run.setup
        yield exclusion.unmatched_problem(run.setup.location_in_config(pattern), pattern, suggestion)


manifest_mismatch = parser_rule(
    "manifest-mismatch",
    "warning",
    "A generated file was edited by hand. The edit will be lost when the tree is generated again.",
    Message("manifest-mismatch.remedy", "Make the change at its source."),
    Example(BUG, _SYMPTOM, "The total is 9.97.", "generated"),
)
guessed_encoding = parser_rule(
    "guessed-encoding",
    "warning",
    "A file is not UTF-8 and has no byte order mark, so its encoding was guessed. The guess can be "
    "wrong for a short text, and the page then shows the wrong characters.",
    Message(
        "guessed-encoding.general.remedy", "Save it as UTF-8, or name its encoding in the `encoding` option."
    ),
    Example(BUG, _SYMPTOM, "The café’s total is 9.98.", "cp1252"),
)


@builtin(
    "unresolved-link",
    "warning",
    Message("unresolved-link.general.remedy", "Correct the link, or put code in backticks."),
    Example(BUG, _SYMPTOM, "See ![the receipt](receipt.png)."),
)
def unresolved_link(run: Run) -> Iterator[Problem]:
    """The target of a relative link or image does not exist.

    The link may be pasted code, so the page shows it as it was typed.
    """
    yield from run.parser_problems("unresolved-link")
    for link in unpublished_pictures(run.tree, run.setup):
        message = Message(
            "unresolved-link.image",
            "The image '{target}' is outside the tree, and the site does not publish it.",
            target=link.target[:200],
        )
        remedy = Message("unresolved-link.image.remedy", "Move it into the tree.")
        yield Problem(Location(link.path, link.line), message, remedy)


orphan_evidence = parser_rule(
    "orphan-evidence",
    "warning",
    "A file in `tests/` or `traces/` does not belong to any attempt, so no attempt's card shows it.",
    Message("orphan-evidence.general.remedy", "Link to it from its attempt, or delete it."),
    Example("Cart-module/bugs/tests/B7-A1.md", None, "It passed."),
)
stray_file = parser_rule(
    "stray-file",
    "warning",
    "A file looks like a record, but records are not read from its location. It is not listed in "
    "any table, and it is not checked.",
    Message("stray-file.general.remedy", "Move it into a bugs/, todos/ or ideas/ folder, as a .md file."),
    Example("Cart-module/bugs/B3.txt", None, "# B3 Coupon applies twice"),
)


@builtin(
    "missing-code-path",
    "warning",
    Message("missing-code-path.remedy", "Correct the path, or leave it if the file has since been moved."),
    Example(BUG, "`src/total.py`", "`src/totals.py`", "code_root"),
)
def missing_code_path(run: Run) -> Iterator[Problem]:
    """The current attempt names a file that is not in the repository. Needs the `code_root` option."""
    if run.code_root is None:
        return
    for item in run.tree.items:
        # An import takes its paths from the commits, so a missing file was deleted later and is no mistake.
        if not item.attempts or (item.imported_from and cited_commits(item.attempts[-1])):
            continue
        for ref in item.attempts[-1].code:
            checkable = not any(mark in ref.path for mark in ("*", "://", "\0"))
            if checkable and not os.path.exists(run.code_root / ref.file.lstrip("/")):
                message = Message("missing-code-path", "'{path}' is not in the repository.", path=ref.path)
                yield Problem(ref.location, message)
