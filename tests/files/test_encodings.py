import pytest

from cg_plugin import check, load_tree
from cg_plugin.checks.example import BUG, CART, TREE
from tests.helpers import (
    SAMPLE,
    SYMPTOM,
    cli,
    commit,
    contents,
    edit,
    found,
    host,
    meaning,
    mkdocs,
    page,
    words,
    write,
)
from tests.rendering import snapshot_of


def save(tree, text, codec):
    write(tree, {BUG: TREE[BUG].replace(SYMPTOM, text).encode(codec)})


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("Größe naïve café", "cp1252"),
        ("It’s “wrong” – 5 €", "cp1252"),
        ("don’t", "cp1252"),
        ("总额少了一分钱", "gb18030"),
        ("See 发票 now", "gb18030"),
        *((word, "gb18030") for word in ("系统", "状态", "模式", "目录")),
        ("总额少了一分钱", "utf-16-be"),
    ],
)
def test_a_guess_is_named(tree, text, codec):
    save(tree, text, codec)
    read = load_tree(tree)
    [finding] = check(read)
    assert read.find("B1").description.text == text
    assert (finding.rule, finding.severity, finding.line) == ("guessed-encoding", "warning", 9)
    assert codec in finding.message
    assert "'encoding' option" in finding.message


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "gb18030"])
def test_a_byte_order_mark_is_no_guess_and_wins_over_the_option(tree, codec):
    write(tree, {BUG: ("\ufeff" + TREE[BUG].replace(SYMPTOM, "系统")).encode(codec)})
    assert found(tree) == []
    assert load_tree(tree, encoding="cp1251").find("B1").description.text == "系统"


@pytest.mark.parametrize("codec", ["gb18030", "utf-16"])
def test_a_whole_tree_opens_with_no_option(sample, codec):
    write(
        sample, {p: data.decode().encode(codec) for p, data in contents(sample).items() if p.endswith(".md")}
    )
    assert meaning(sample) == meaning(SAMPLE)


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("系统", "gbk"),
        ("状态", "gbk"),
        ("합계가 틀립니다", "euc-kr"),
        ("Błędna suma", "cp1250"),
        ("Сумма", "cp1251"),
        ("總額不對", "big5"),
    ],
)
def test_the_option_settles_what_no_guess_can(tree, tmp_path, text, codec):
    """The upgrade step in the manual: a finding names the file, and the option makes it right."""
    save(tree, text, codec)
    write(tree, {"notes.md": "# Notes\n\n这是 UTF-8。"})
    assert [(path, line) for _, path, line in found(tree)] == [(BUG, 9)]
    host(tmp_path, f"encoding: {codec}")
    assert cli("check") == "0 errors, 0 warnings.\n"
    assert text in cli("show", "B1")
    assert "这是 UTF-8。" in cli("export")


@pytest.mark.parametrize(
    "text",
    [
        "ϵ < 0.01",
        "/ˈʃɪp/ café",
        "Azərbaycan əşya",
        "ääää ±½",
        "да",
        "Größe",
        "Ελλάδα",
        "Сумма",
        "Tiếng Việt",
        "שלום",
        "ș ț",
        "系统 /ʃə/",
    ],
)
def test_utf8_in_any_alphabet_is_no_guess(tree, text):
    save(tree, text, "utf-8")
    assert found(tree) == []
    assert load_tree(tree, encoding="gbk").find("B1").description.text == text


def test_history_the_writers_and_the_site_use_the_option(tree, tmp_path):
    for path in (BUG, CART):
        write(
            tree,
            {path: TREE[path].replace("Total is", "Сумма is").replace("tax rate", "ставка").encode("cp1251")},
        )
    commit(host(tmp_path, "encoding: cp1251"))
    cli("new", "attempt", "B1", "--refutes", "A2", "--because", "Не сходится.")
    assert "Refutation: Не сходится.".encode("cp1251") in (tree / BUG).read_bytes()
    assert cli("check", "--since", "main") == "0 errors, 0 warnings.\n"
    assert (
        snapshot_of(tree, "main", encoding="cp1251").history.since.versions[0].old.title
        == "Сумма is a cent off"
    )
    mkdocs(tmp_path)
    assert "Не сходится." in words(page(tmp_path / "site", "context/items/B1"))
    before = contents(tree)
    assert "cannot hold" in cli("new", "bug", "总额", "--node", "Cart", status=2)
    assert contents(tree) == before


@pytest.mark.parametrize("before", ["总额少了一分钱，每次都是", "Größe"])
def test_a_file_in_two_encodings_never_passes_in_silence(tree, before):
    edit(tree, BUG, SYMPTOM, before)
    write(tree, {BUG: (tree / BUG).read_bytes() + "\nCafé’s too.\n".encode("cp1252")})
    [(rule, path, line)] = found(tree)
    assert rule in ("unreadable-file", "guessed-encoding")
    assert (path, line) == (BUG, TREE[BUG].count("\n") + 2)


def test_bytes_that_the_option_cannot_read_name_their_line(tree):
    write(tree, {BUG: TREE[BUG].encode().replace(SYMPTOM.encode(), b"\xff\xff")})
    [finding] = check(load_tree(tree, encoding="gbk"))
    assert (finding.rule, finding.line) == ("unreadable-file", 9)


@pytest.mark.parametrize("name", ["gb-1830", "base64", "''"])
def test_an_unknown_encoding_is_refused(tree, tmp_path, name):
    host(tmp_path, f"encoding: {name}")
    assert "not an encoding" in cli("check", status=2)
