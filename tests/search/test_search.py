"""`context-tree search`, and the other users of its ranking. The browser's tests hold the box to this order."""

import json
import random
import re
import subprocess

import pytest

from cg_plugin.checks.example import BUG
from tests.helpers import BIN, SAMPLE, SYMPTOM, TOKEN, build, cli, edit, page, texts, two_trees, write
from tests.reports import WORDS, bugs, noise

TRACE = """Traceback (most recent call last):
  File "/usr/lib/python3.11/threading.py", line 1045, in _bootstrap_inner
    self.run()
  File "/srv/app/skerry/timetable/search.py", line 88, in legs
    return pairs[index]
IndexError: list index out of range
"""


def results(tree, text, limit=10):
    return json.loads(cli("search", "--tree", tree, "--format", "json", "--limit", limit, "--", text))[
        "results"
    ]


def ids(tree, text, limit=10):
    return [each["id"] for each in results(tree, text, limit)]


def piped(tree, data):
    done = subprocess.run(
        [BIN / "context-tree", "search", "-", "--tree", tree], input=data, capture_output=True
    )
    return done.returncode, (done.stdout + done.stderr).decode()


@pytest.mark.parametrize(
    ("text", "item", "attempt"),
    [
        *(
            (text, "B001", "A3")
            for text in ("B001 A3", "b001-a3", "B1/A03", "b001a3", "A3 of B001", "B001's A3")
        ),
        *(
            (text, "B001", "A3")
            for text in ("B001 attempt 3", "B001的第3次尝试", "Ｂ００１（Ａ３）", "bug 1 a3")
        ),
        *(
            (text, "B013", None)
            for text in ("13", "013", "#13", "b13", "B-13", "bug 13", "B013.md", "B013 A9")
        ),
        ("saturated", "B009", None),
        ("satura", "B009", None),
        ("chargin", "B004", None),
        ("B004, B999", "B004", None),
        ('"晚，部分"', "B013", None),
        ("search.py line 12", "B008", "A1"),
        (
            'Nine passengers were charged twice for one ticket, File "/srv/skerry/notify/sms.py", line 9',
            "B004",
            None,
        ),
        ("charging outages", "B004", None),
        ("paybutton", "B004", "A1"),
        ("SØNDERVIK", "B007", None),
        ("峰期回", "B013", "A2"),
        ("屏", "I003", None),
        ("/home/ci/work/skerry/timetable/search.py:999", "B008", "A1"),
        ("C:\\agent\\_work\\skerry\\timetable\\search.py", "B008", "A1"),
        ("search.py:12", "B008", "A1"),
        (TRACE, "B008", "A1"),
    ],
)
def test_what_comes_first(text, item, attempt):
    first = results(SAMPLE, text)[0]
    assert (first["id"], first["attempt"]) == (item, attempt)


@pytest.mark.parametrize(
    "text",
    [
        "zzzqqq",
        "holdzzzz",
        "the xyzzy of a plugh",
        "qwfp 12",
        "foo bar baz",
        'Traceback (most recent call last):\n  File "<string>", line 1, in <module>\nQuuxError: plugh by xyzzy',
        "Kangaroo is not a marsupial",
        "the quick brown fox jumps over the lazy dog",
        "今天天气很好我们一起去公园玩",
        '"hold timer "stops" when zebra"',
        "魑魅魍魉",
        "?!",
        '""',
        "lorem ipsum dolor sit amet, a car",
    ],
)
def test_nonsense_finds_nothing(text):
    assert cli("search", "--tree", SAMPLE, text) == "No results.\n"


def test_the_phrase_then_all_the_words_then_some(tmp_path):
    padding = " ".join(f"filler{n}" for n in range(3000))
    reports = {f"B{n}": ("Refused connection", "A connection was refused.") for n in range(3, 60)}
    reports |= {
        "B1": ("Connection", "Connection, connection."),
        "B2": ("Long", f"{padding} Connection: REFUSED"),
    }
    tree = bugs(tmp_path / "tree", reports)
    found = results(tree, "connection refused", 100)
    assert [(each["id"], each["similar"]) for each in (found[0], found[1], found[-1])] == [
        ("B2", False),
        ("B3", False),
        ("B1", True),
    ]
    assert ids(tree, '"connection refused"') == ids(tree, "“Connection refused”") == ["B2"]
    assert ids(tree, '"connections refused"') == ids(tree, '"connection refused zzz"') == []
    spoilt = results(tree, "connection refused zzzqqq", 100)
    assert [each["id"] for each in spoilt] == [each["id"] for each in found]
    assert all(each["similar"] for each in spoilt)


def test_an_error_is_found_whatever_id_it_has_this_time(tmp_path):
    reports = {
        "B1": ("Hold expired at checkout, no lease", "No lease: checkout expired the hold."),
        "B2": (
            "Payment",
            "It was a long day at the quay, and the log said: no lease for hold 9a07 expired at checkout",
        ),
    }
    assert ids(bugs(tmp_path / "tree", reports), "no lease for hold 77ab expired at checkout") == ["B2", "B1"]


@pytest.mark.parametrize("frames", [1, 30])
def test_an_errors_message_counts_for_more_than_the_frames_that_any_trace_has(tmp_path, frames):
    trace = "".join(f"\n\tat org.pool.Worker{n}.runTask{n}(Worker{n}.java:{n + 70})" for n in range(frames))
    reports = {
        "B1": ("Pool stalls", f"IllegalStateException: the pool is shut{trace}"),
        "B2": (
            "Import stops",
            "Since Monday the nightly job ends early. It says: end tag did not match start tag.",
        ),
    }
    found = results(
        bugs(tmp_path / "tree", reports), f"ParseException: end tag did not match start tag{trace}"
    )
    assert [(each["id"], each["similar"]) for each in found] == [("B2", False), ("B1", True)]


def test_what_is_only_similar():
    def similar(text):
        return next(each["similar"] for each in results(SAMPLE, text) if each["id"] == "B013")

    assert [similar(text) for text in ("短信重发", "/x/notify/sms.py", "B001 B013")] == [False] * 3
    assert [similar(text) for text in ("短信退款", "/usr/lib/email/sms.py")] == [True] * 2


def test_a_hit_leads_to_what_still_holds_and_keeps_a_reason_apart_from_its_claim():
    assert {each["id"]: each["attempt"] for each in results(SAMPLE, "skerry/notify/sms.py")}["B013"] == "A3"
    lines = cli("search", "--tree", SAMPLE, "--limit", 1, "审计日志里只有一次发布").splitlines()
    assert lines[2].startswith("  A1 (REFUTED by A2): ")
    assert lines[3].startswith("  Why it was refuted: 审计日志里只有")
    assert "值班员" in lines[2]


@pytest.mark.parametrize("phrase", ["码E1042", "3次", "超时，错", "时，错误码 E1042，重", "连接超时"])
def test_a_quoted_phrase_may_begin_or_end_inside_chinese(tmp_path, phrase):
    reports = {
        "B1": ("甲", "连接超时，错误码E1042，重试3次后失败"),
        "B2": ("乙", "E1042：错误码，重试。超时 3 个，次日连接，超时"),
    }
    assert ids(bugs(tmp_path / "tree", reports), f'"{phrase}"') == ["B1"]


def test_a_version_is_one_word(tmp_path):
    reports = {
        "B1": ("Upgrade to 2.1.3", "Upgrade."),
        "B2": ("Later", "We need 3.1.2, so do the upgrade some day."),
    }
    assert [(r["id"], r["similar"]) for r in results(bugs(tmp_path / "t", reports), "upgrade 3.1.2")] == [
        ("B2", False),
        ("B1", True),
    ]


def test_a_quoted_phrase_finds_exactly_those_that_have_it(tmp_path):
    reports = noise(40)
    tree, chance = bugs(tmp_path / "tree", reports), random.Random(2)
    for _ in range(12):
        phrase = " ".join(chance.choices(WORDS[:12], k=chance.randint(1, 4)))
        right = {
            name
            for name, parts in reports.items()
            if any(re.search(rf"(?<!\w){phrase}\b", part) for part in parts)
        }
        assert (phrase, set(ids(tree, f'"{phrase}"', 100))) == (phrase, right)


def test_a_phrase_is_found_across_a_cut_in_a_long_text(tmp_path):
    words = [f"w{n}" for n in range(3000)]
    tree = bugs(tmp_path / "tree", {"B1": ("Long", " ".join(words))})
    assert all(ids(tree, f'"{" ".join(words[at : at + 60])}"') == ["B1"] for at in range(1200, 1500, 30))


def test_a_long_log_takes_nothing_from_the_symptoms(tree):
    edit(tree, BUG, SYMPTOM, "The till rounds coupons wrongly.")
    edit(
        tree,
        "Cart-module/bugs/B2.md",
        "The refund is 9.98.",
        "The till prints coupons, receipts and labels late.",
    )
    write(tree, {"Cart-module/bugs/tests/B1-A2.md": " ".join(f"event{n}" for n in range(20_000))})
    assert ids(tree, "coupons till zzz") == ["B1", "B2"]


def test_a_hit_answers(tree):
    assert results(tree, "fresh rate")[0] == {
        "id": "B1",
        "title": "Total is a cent off",
        "status": "Resolved",
        "attempt": "A1",
        "path": BUG,
        "conclusion": "Round once, at the end.",
        "refuted": True,
        "similar": False,
    }
    assert cli("search", "--limit", 1, "b1", "a1").splitlines() == [
        "B1 Total is a cent off (Resolved)",
        "  Conclusion: Round once, at the end.",
        "  A1 (REFUTED by A2): The tax rate is stale.",
        "  Why it was refuted: A fresh rate gives the same total.",
        f"  tree/{BUG}",
    ]
    assert cli("search", "refund", "overdraft").startswith(
        "Nothing matches the whole query. These results are only similar.\n\nB2 "
    )


@pytest.mark.parametrize(
    "data",
    [
        "\x1b[1m\x1b[31m审计日志\x1b[0m里只有一次发布\r\n".encode(),
        "审计日志里只有一次发布".encode("gb18030"),
        "审计日志里只有一次发布".encode("utf-16"),
        b"\0\xff\xfe " + "审计日志里只有一次发布".encode(),
    ],
)
def test_from_a_pipe(data):
    status, output = piped(SAMPLE, data)
    assert (status, output.split()[0]) == (0, "B013")


def test_an_empty_query_is_wrong_use(tree):
    assert piped(tree, b" \n")[0] == 2
    assert "nothing to search for" in cli("search", "", status=2)


def test_it_shows_no_secret_no_control_and_nothing_excluded(tree, tmp_path):
    edit(tree, BUG, SYMPTOM, f"Leaked \x1b[2J {TOKEN}")
    output = cli("search", "leaked")
    assert "Leaked" in output and TOKEN not in output and "\x1b" not in output
    write(tmp_path, {"mkdocs.yml": "plugins: [context-tree: {tree: tree, exclude: [Cart-module/]}]"})
    assert cli("search", "leaked") == "No results.\n"


def test_it_covers_several_trees(tmp_path):
    two_trees(tmp_path)
    found = json.loads(cli("search", "--format", "json", "B2"))["results"]
    assert sorted((each["tree"], each["id"]) for each in found) == [("till", "B2"), ("web", "B2")]


@pytest.mark.parametrize(
    ("title", "known"),
    [
        ("Card is charged two times", "B004"),
        ("半夜收到好几条停航短信", "B013"),
        ("Dark mode has poor contrast", None),
    ],
)
def test_new_bug_names_close_items(sample, title, known):
    created, *rest = cli("new", "bug", title).splitlines()
    assert created == "Created content/bugs/B015.md"
    assert [line.split()[0] for line in rest[1:2]] == ([known] if known else [])
    assert "B015" not in "".join(rest)


def test_a_bugs_page_offers_similar_bugs(tmp_path):
    reports = {
        "B1": ("Export hangs on a large ledger", "The CSV export of the ledger never ends."),
        "B2": ("Avatar is blurred", "On a dense screen."),
        "B3": ("Ledger export never finishes", "Exporting a CSV hangs."),
        "B4": ("导出账本时卡住", "账本很大时导出不会结束。"),
        "B5": ("账本导出一直不结束", "导出时页面卡住。"),
    }
    site = build(bugs(tmp_path / "tree", reports), tmp_path / "site")
    offered = {name: texts(page(site, f"items/{name}"), "#similar + ul a") for name in reports}
    assert {name: [each[:2] for each in found] for name, found in offered.items()} == {
        "B1": ["B3"],
        "B2": [],
        "B3": ["B1"],
        "B4": ["B5"],
        "B5": ["B4"],
    }
