"""Bad input gives a finding that names the file, and never a traceback or a hang."""

import json
import os
import sys
from textwrap import indent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cg_plugin import check, load_tree
from cg_plugin.checks.example import BUG, CART
from tests.fuzz import exercise
from tests.generated import generate
from tests.helpers import BIN, SYMPTOM, cli, contents, edit, found, rules, run, write

EVIDENCE = "Cart-module/bugs/tests/B1-A2.md"
# Each takes a few seconds at most. A regression would hang, and this turns it into a failure.
pytestmark = pytest.mark.timeout(120)


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (lambda: "x" * (33 << 20), "32 MB"),
        (lambda: "> " * 5000 + "deep", "100 levels"),
        (lambda: "## 3. Reproduction\n" + "".join(f"### A{n}\n" for n in range(1, 1100)), "1,000 attempts"),
        (lambda: "---\na: &a [x]\nb: [" + "*a, " * 200 + "]\n---", "100 YAML aliases"),
        (lambda: "---\na: " + "[" * 30000 + "\n---", "200 nested"),
    ],
)
def test_past_a_limit(tree, content, limit):
    write(tree, {BUG: content()})
    [finding] = check(load_tree(tree))
    assert (finding.rule, finding.path) == ("unreadable-file", BUG)
    assert limit in finding.message


def staircase(levels, step, mark):
    return "".join(f"{step * level}{mark}level {level + 1}\n" for level in range(levels))


NESTED = {
    "bullets": lambda levels: staircase(levels, "  ", "- "),
    "plus signs": lambda levels: staircase(levels, "    ", "+ "),
    "tabs": lambda levels: staircase(levels, "\t", "* "),
    "numbers": lambda levels: staircase(levels, "   ", "1. "),
    "blank lines": lambda levels: staircase(levels, "  ", "- ").replace("\n", "\n\n"),
    "wrapped lines": lambda levels: staircase(levels, "  ", "- ").replace("\n", "\nmore\n"),
    "lists in a quote": lambda levels: indent(staircase(levels - 1, "  ", "- "), "> "),
    "quotes in a list": lambda levels: staircase(60, "  ", "- ") + "  " * 60 + "> " * (levels - 60) + "end",
}


@pytest.mark.parametrize("nested", NESTED.values(), ids=NESTED)
def test_nesting_is_refused_exactly_past_the_limit(tree, nested):
    edit(tree, BUG, SYMPTOM, nested(100))
    assert rules(tree) == []
    edit(tree, BUG, nested(100), nested(101))
    assert rules(tree) == ["unreadable-file"]


@pytest.mark.parametrize(
    "text",
    [
        "Output:\n" + " " * 500 + "- a column far to the right",
        "Output:\n\n" + indent(staircase(150, "  ", "- "), "    "),
        "```\n" + staircase(150, "  ", "- ") + "```",
        staircase(150, "  ", ""),
        staircase(60, "  ", "- ") * 3,
        "- " * 150,
        ">" * 150,
    ],
    ids=["one line", "indented code", "fence", "no marks", "three lists", "dashes", "arrows"],
)
def test_indentation_alone_is_not_nesting(tree, text):
    edit(tree, BUG, SYMPTOM, text)
    assert rules(tree) == []


def test_folders_past_the_limit(tree):
    write(tree, {"d/" * 200 + "x.md": "Deep."})
    [finding] = check(load_tree(tree))
    assert "160 levels" in finding.message


def test_a_pasted_log_of_five_megabytes_is_real_use(tree):
    log = "12:00:01 [warn] retry_count=3 at C:\\app\\.env\n" * 115_000
    write(tree, {EVIDENCE: log})
    assert load_tree(tree).find("B1").attempts[1].tests[0].content == log.rstrip()
    exercise(tree)


@pytest.mark.parametrize(
    "unit",
    [
        "[",
        "[a](",
        "`",
        "` ``",
        "*a ",
        "**a",
        "_",
        " ",
        "a",
        "A1/",
        "\\",
        "<",
        "|",
        "://a:",
        "# ",
        "a.b/",
        "- A1",
        "1",
        "字",
        "(",
        "\t",
        "Status: ",
    ],
)
def test_no_pattern_backtracks_on_a_long_line(tree, unit):
    """Anything quadratic takes hours on this, so finishing is the proof."""
    line = "x" + unit * (400_000 // len(unit)) + "x"
    for path, old in (
        (BUG, SYMPTOM),
        (BUG, "`src/total.py`"),
        (BUG, "A2\nRefutation"),
        (CART, "Status: Open"),
    ):
        edit(tree, path, old, f"{line[1:]}\n{old}")
    edit(tree, BUG, "Total is", line)
    write(tree, {"notes.md": f"{line}\n\n{line[1:]}"})
    assert "Cart" in exercise(tree)


@pytest.mark.parametrize(
    "unit", ["[a](", "[", "<!--", "*a ", "\\_", "at a.b(", "A1 of ", "Status: ", "https://a", "|", "`a", "─"]
)
def test_no_rule_backtracks_on_what_is_still_parsed(tree, unit):
    line = "x " + unit * (19_000 // len(unit))
    for old in (SYMPTOM, "The tax rate", "A fresh rate", "The rate was", "Human"):
        edit(tree, BUG, old, f"{line}\n{line[2:]}\n")
    edit(tree, CART, "Status: Open", f"{line}\n{line[2:]}\nStatus: Open")
    assert "Cart" in exercise(tree)


def test_a_line_of_ten_megabytes_builds_in_little_memory(tree, tmp_path):
    edit(tree, BUG, SYMPTOM, " ".join(f"*w{n:x}*" for n in range(1_150_000)))
    # In a process of its own, whose children are the build's alone.
    peak = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    kilobytes = int(run("python", "-c", peak, BIN / "context-tree", "build", tree).split("\n")[1])
    assert kilobytes / (1024 if sys.platform == "darwin" else 1) < 250_000
    assert "*w118c2f*" in (tmp_path / "site/items/B1/index.html").read_text()


def test_links_never_leave_the_tree_or_loop(tree, tmp_path):
    write(tmp_path, {"outside/notes.md": "Outside words."})
    (tree / "loop").symlink_to(tree)
    (tree / "out").symlink_to(tmp_path / "outside")
    (tree / "self.md").symlink_to(tree / "self.md")
    (tree / EVIDENCE).unlink()
    (tree / EVIDENCE).symlink_to(tmp_path / "outside/notes.md")
    edit(tree, BUG, "- A1: Still", "- [A1](../../../outside/notes.md): Still")
    assert found(tree) == [("unreadable-file", path, 1) for path in (EVIDENCE, "out", "self.md")]
    assert "Outside words" not in cli("export", tree) + exercise(tree)


def test_a_link_to_private_state_is_refused(tree):
    write(tree, {"sessions/s1.md": "Private words."})
    (tree / "notes.md").symlink_to(tree / "sessions/s1.md")
    assert rules(tree) == ["unreadable-file"]


def test_a_pipe_does_not_hang(tree):
    os.mkfifo(tree / "Cart-module/bugs/B3.md")
    assert found(tree) == [("unreadable-file", "Cart-module/bugs/B3.md", 1)]


def test_a_name_that_is_not_utf8(tree):
    with open(os.fsencode(tree) + "/说明.md".encode("gbk"), "w") as file:
        file.write("Notes.")
    assert [document.title for document in load_tree(tree).documents] == ["说明"]


@pytest.mark.parametrize(
    "command",
    [
        ["check"],
        ["check", "--format", "json"],
        ["check", "--format", "github"],
        ["export"],
        ["export", "--format", "csv"],
        ["show", "B1", "--tree"],
    ],
)
def test_control_characters_do_not_reach_the_terminal(tree, command):
    edit(tree, BUG, "Total is", "Total\x1b]0;owned\x07\x9b\u202e is")
    output = cli(*command, tree)
    assert "owned" in output
    assert not set(output) & set("\x1b\x07\x9b\u202e")


@pytest.fixture(scope="module")
def victim(tmp_path_factory):
    root = generate(tmp_path_factory.mktemp("victim"))
    return root, contents(root)


@settings(max_examples=75)
@given(st.data())
def test_any_bytes_in_any_file_give_findings(victim, data):
    root, files = victim
    path = data.draw(st.sampled_from(sorted(files)))
    at = data.draw(st.integers(0, len(files[path])))
    junk = data.draw(st.binary(min_size=1) | st.text(min_size=1).map(str.encode))
    write(
        root, files | {path: data.draw(st.sampled_from([junk, files[path][:at] + junk + files[path][at:]]))}
    )
    for finding in check(load_tree(root)):
        assert finding.line >= 1
        assert finding.message
    assert json.loads(cli("export", root))["schema"] == 1
