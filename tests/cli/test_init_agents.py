"""`init --agents`."""

from pathlib import Path

import pytest

from tests.helpers import cli, contents, write

START, END = "<!-- context-tree:start -->", "<!-- context-tree:end -->"
AGENTS = Path("AGENTS.md")


def test_it_works_in_a_project_that_is_set_up_and_a_second_run_changes_nothing(tmp_path):
    cli("init")
    assert "Wrote AGENTS.md" in cli("init", "--agents")
    text, before = AGENTS.read_text(), contents(tmp_path)
    assert text.startswith(START) and text.endswith(f"{END}\n")
    assert "context-tree tried PATH:LINE" in text and "context-tree tried PATH::NAME" in text
    assert "Kept AGENTS.md" in cli("init", "--agents")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("own", "codec", "newline"),
    [
        ("\ufeff# 规则\r\nNo final line end", "utf-8", "\r\n"),
        ("\ufeff# 规则\r\n", "utf-16-be", "\r\n"),
        ("# 规则\n\r\n", "gb18030", "\n"),
        (f"Café: do not edit below `{START}`.\r", "cp1252", "\r"),
    ],
)
def test_it_adds_and_updates_only_its_own_part(own, codec, newline):
    AGENTS.write_bytes(own.encode(codec))
    assert "Updated AGENTS.md" in cli("init", "--agents")
    added = AGENTS.read_bytes().decode(codec)
    assert added.startswith(own) and f"{newline}{START}{newline}{newline}## Bug history{newline}" in added
    current = f"{added}Mine again é \n"
    AGENTS.write_bytes(current.replace("Bug history", "Old heading").encode(codec))
    cli("init", "--agents")
    assert AGENTS.read_bytes() == current.encode(codec)


def test_a_marker_may_follow_the_byte_order_mark():
    AGENTS.write_bytes(f"\ufeff{START}\nOld\n{END}".encode())
    cli("init", "--agents")
    text = AGENTS.read_bytes().decode()
    assert text.startswith(f"\ufeff{START}\n\n## Bug history") and text.endswith(END)


def test_a_symbolic_link_stays_a_link(tmp_path):
    write(tmp_path, {"RULES.md": "# Rules\n"})
    AGENTS.symlink_to("RULES.md")
    cli("init", "--agents")
    assert AGENTS.is_symlink() and Path("RULES.md").read_text().startswith(f"# Rules\n\n{START}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"# Rules\n{START}\nMine\n", "damaged: found 'start' on line 2."),
        (f"{END}\n{START}\n", "damaged: found 'end' on line 1, 'start' on line 2."),
        (f"{START}\n{END}\n" * 2, "'start' on line 3"),
        ("\0\0\0\x01\0", "not valid text"),
    ],
)
def test_a_damaged_file_stops_the_command_before_it_writes(tmp_path, text, message):
    before = contents(write(tmp_path, {"AGENTS.md": text}))
    assert message in cli("init", "--agents", status=2)
    assert contents(tmp_path) == before


def test_a_folder_of_that_name_is_refused():
    AGENTS.mkdir()
    assert "AGENTS.md" in cli("init", "--agents", status=2)
