"""The order of the Next up page, and the items that it cannot place."""

from tests.helpers import build, page, texts, write

IDS = "tbody td:first-child"


def next_up(root, bugs):
    files = {f"bugs/{name}.md": f"# {name} A fault\n\n{fields}\n" for name, fields in bugs.items()}
    write(root / "tree", {"root_index.md": "# Shop\n", **files})
    return page(build(root / "tree", root / "site", "--fail-on", "never"), "next")


def test_a_blocker_is_as_urgent_as_what_waits_for_it(tmp_path):
    bugs = {
        "B1": "Status: Open\nPriority: Low",
        "B2": "Status: Open\nPriority: P0",
        "B3": "Status: Open",
        "B4": "Status: Open\nPriority: P0\nBlockedBy: B3",
        "B5": "Status: Open\nPriority: Critical\nBlockedBy: B3",
        # A chain that ends in B8, and that has a cycle.
        "B6": "Status: Open\nPriority: P1\nBlockedBy: B7",
        "B7": "Status: Open\nBlockedBy: B6, B7, B8",
        "B8": "Status: Open\nPriority: P3",
        # These wait for nothing any more.
        "B9": "Status: Resolved\nPriority: P0\nBlockedBy: B1",
        "B10": "Status: Pending\nPriority: P0\nBlockedBy: B1",
    }
    found = next_up(tmp_path, bugs)
    assert texts(found, f"[data-section=ready] {IDS}") == ["B3", "B2", "B8", "B1"]
    assert texts(found, "#raised") == [
        "B3 is sorted as P0, because it blocks B4, B5 B8 is sorted as P1, because it blocks B7"
    ]


def test_items_without_a_valid_status_are_listed_even_if_there_are_no_others(tmp_path):
    found = next_up(tmp_path, {"B1": "Status: Simmering", "B2": "Priority: P0", "B3": "Status: Resolved"})
    assert texts(found, f"[data-section=no-status] {IDS}") == ["B2", "B1"]
    assert texts(found, ".ct-jumps a") == ["No valid status 2"]
