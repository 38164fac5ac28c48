import json
import random
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from cg_plugin.checks.example import BUG
from tests.browser.helpers import IDS
from tests.helpers import SAMPLE, SYMPTOM, build, cli, edit, host, mkdocs, two_trees, write
from tests.reports import WORDS, bugs, noise
from tests.search.spellings import PUNCTUATION, QUERIES, REPORTS

HITS = "#ct-results a"


def search(page, query):
    page.locator(".ct-search input").fill(query)
    page.wait_for_function("query => document.querySelector('.ct-search').dataset.query === query", arg=query)
    return page.locator(HITS).evaluate_all("all => all.map(a => decodeURI(a.href).split('/site/')[1])")


def engine(page, queries):
    """The first hits of many queries, with no wait for typing. The box has searched before."""
    return page.evaluate(
        """async queries => {
            const load = (src) => new Promise((resolve) => {
                const script = Object.assign(document.createElement("script"), {src, onload: () => resolve(script.value)});
                document.body.append(script);
            });
            const ask = await contextTreeSearchParts.createEngine(new URL("assets/context-tree/search/", location), load);
            const found = [];
            for (const query of queries) found.push(await (await ask(query, {})).slice(0, 20));
            return found.map((hits) => hits.map((hit) => [hit.metadata.url, hit.attempt || null, hit.similar]));
        }""",
        queries,
    )


def test_what_it_finds(visit):
    first_hits = {
        "saturated": "items/B009/",
        "charging outages": "items/B004/",
        "b001": "items/B001/",
        "skerry/timetable/search.py": "items/B008/#a1",
        "test_last_space_goes_to_one_passenger": "items/B001/#a2",
        "PayButton": "items/B004/#a1",
        "h_9a07": "items/B001/#a3",
        "Søndervik": "items/B007/",
        "审计日志": "items/B013/#a1",
        "峰期回": "items/B013/#a2",
        "去重 sms.py": "items/B013/#a3",
        "外国游客语言": "items/T006/",
        "屏": "items/I003/",
        "fortnight": "documents/reflections/season-opening/",
    }
    page = visit("")
    assert search(page, "B001/A3")[0] == "items/B001/#a3"
    assert search(page, "zzzqqq") == []
    expect(page.locator(".ct-search [role=status]")).to_have_text("No results")
    for (query, expected), hits in zip(first_hits.items(), engine(page, list(first_hits)), strict=True):
        found = [f"{url}#{attempt.lower()}" if attempt else url for url, attempt, _ in hits]
        assert found[:1] == [expected], query
    assert engine(page, ["魑魅魍魉", "holdzzzz"]) == [[], []]


def test_a_result_and_the_filters(visit):
    page = visit("")
    search(page, "值班员")
    expect(page.locator(f"{HITS} small")).to_have_text("Bug · Resolved · 通知 › 短信 · A1 ✕ Refuted")
    expect(page.locator(f"{HITS} > span")).to_contain_text("值班员重复发布了停航公告。")
    expect(page.locator(f"{HITS} mark")).to_have_text("值班员")
    expect(page.locator(f"{HITS} p")).to_contain_text("Conclusion: 网关的回执晚于")
    assert search(page, "审计发票") == ["items/B013/#a1"]
    expect(page.locator(f"{HITS} i")).to_have_text("Similar")
    expect(page.locator(".ct-search [role=status]")).to_contain_text("only similar")
    assert not [url for url in search(page, "hold") if url in ("", "bugs/", "code/", "ruled-out/")]
    page.locator("[name=kinds]").select_option("todo")
    page.locator("[name=statuses]").select_option("Done")
    expect(page.locator(f"{HITS} strong")).to_have_text(["T001 Let a passenger extend a hold"])


def test_keyboard_all_the_way(visit):
    page = visit("")
    page.keyboard.press("/")
    page.keyboard.type("B013")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("items/B013/$"))
    page.wait_for_load_state()
    page.keyboard.press("/")
    page.keyboard.type("refund")
    page.keyboard.press("ArrowDown")
    expect(page.locator(HITS).nth(1)).to_have_attribute("aria-selected", "true")
    page.keyboard.press("Escape")
    expect(page.locator(".ct-search-panel")).to_be_hidden()


def test_a_result_is_text_and_a_long_log_is_searched_to_its_end(visit, tree, tmp_path):
    edit(tree, BUG, SYMPTOM, "<img src=x onerror=alert(1)> payload")
    write(tree, {"Cart-module/bugs/tests/B1-A2.md": "noise line\n" * 50_000 + "needleword"})
    page = visit("", build(tree, tmp_path / "site"))
    search(page, "payload")
    expect(page.locator(f"{HITS} > span")).to_contain_text("<img src=x")
    assert search(page, "needleword") == ["items/B1/#a2"]
    expect(page.locator(f"{HITS} mark")).to_have_text("needleword")
    page.keyboard.press("Enter")
    expect(page.locator("#a2 details mark")).to_be_in_viewport()


@pytest.mark.parametrize(("plugins", "option"), [("search, ", "all"), ("", "auto")])
def test_a_hosts_page_has_only_the_plugins_box(visit, tree, tmp_path, plugins, option):
    mkdocs(host(tmp_path, f"search: {option}", plugins=plugins))
    page = visit("", tmp_path / "site")
    expect(page.locator(".ct-search input:visible")).to_have_count(1)
    expect(page.locator(".md-search__input:visible")).to_have_count(0)
    assert (search(page, "lighthouse"), search(page, "500 carts")[0]) == ([""], "context/items/B1/#a2")


def test_chinese_words_and_substrings_find_their_page(visit, tree, tmp_path):
    """The prose is fictional."""
    paragraphs = Path(__file__).with_name("chinese.txt").read_text().split()
    for number, paragraph in enumerate(paragraphs, 1):
        cli("new", "idea", f"第{number}条")
        edit(tree, f"ideas/I{number}.md", "NULL", paragraph)
    cli("build", "--lang", "zh")
    page = visit("", tmp_path / "site")
    search(page, "渡轮")
    chance, samples = random.Random(1), []
    for number, paragraph in enumerate(paragraphs, 1):
        words = page.evaluate(
            "text => [...new Intl.Segmenter('zh', {granularity: 'word'}).segment(text)].filter(s => s.isWordLike).map(s => s.segment)",
            paragraph,
        )
        starts = [(chance.randrange(len(paragraph) - 6), chance.randint(2, 6)) for _ in range(25)]
        pieces = [paragraph[at : at + size] for at, size in starts]
        samples += [
            (query, f"items/I{number}/")
            for query in (*words, *pieces)
            if len(query) > 1 and not re.search("[A-Za-z]", query)
        ]
    found = engine(page, [query for query, _ in samples])
    assert len(samples) > 400
    assert [
        query for (query, url), hits in zip(samples, found, strict=True) if [url, None, False] not in hits
    ] == []


def test_one_box_covers_several_trees(visit, tmp_path):
    mkdocs(two_trees(tmp_path))
    for start in ("", "past/web/", "till/items/B2/"):
        page = visit(start, tmp_path / "site")
        assert search(page, "kiosk") == ["till/items/B1/"]
        expect(page.locator(f"{HITS} small")).to_contain_text("Till › Cart")
        assert sorted(search(page, "B2")) == ["past/web/items/B2/", "till/items/B2/"]


def command(tree, query):
    return json.loads(cli("search", "--tree", tree, "--format", "json", "--limit", 20, "--", query))[
        "results"
    ]


def agree(page, tree, queries):
    search(page, "x")
    compared = 0
    for query, hits in zip(queries, engine(page, queries), strict=True):
        shown = [(url.split("/")[1] if url.startswith("items/") else None, *rest) for url, *rest in hits]
        printed = [(each["id"], each["attempt"], each["similar"]) for each in command(tree, query)]
        assert (query, shown) == (query, printed)
        compared += len(shown)
    return compared


def test_the_box_and_the_command_agree_on_the_sample(visit):
    chance = random.Random(1)
    records = [path.read_text() for path in sorted(SAMPLE.rglob("*.md"))]
    lines = [line for text in records for line in text.splitlines() if len(line) > 20]
    queries = [
        *chance.sample(records, 8),
        *(line[: chance.randint(3, 90)] for line in chance.sample(lines, 50)),
    ]
    queries += [
        "B001 A3",
        "A3 of b1",
        "B001的第3次尝试",
        "B013 A9",
        "4",
        "sms.py:73",
        "D:\\x\\skerry\\notify\\sms.py",
        "the",
    ]
    queries += [
        "B001, b4",
        "chargin",
        "短信重发",
        '"晚，部分"',
        "/usr/lib/sms.py",
        '\ufeff"hold timer"',
        "foo bar baz",
    ]
    queries += [
        'Traceback (most recent call last):\n File "/s/skerry/notify/sms.py", line 9, in f\nTimeoutError: no reply in 30 s'
    ]
    assert agree(visit(""), SAMPLE, queries) > 500


def test_the_box_and_the_command_agree_on_odd_words_in_many_files(visit, tmp_path):
    reports, chance = noise(60), random.Random(1)
    tree = bugs(tmp_path / "tree", reports)
    queries = [
        " ".join(chance.choices([*WORDS, "zzz"], k=chance.choice((1, 2, 3, 5, 40)))) for _ in range(30)
    ]
    queries += [
        f"IOError: {text[20:90]} at a.B.c(lock.py:3) 异常：{text[:40]}"
        for _, text in list(reports.values())[:10]
    ]
    queries += [f'"{query}"' for query in queries[:10]] + [query[:-2] or query for query in queries[:10]]
    queries += [
        *(text[:400] for _, text in list(reports.values())[:5]),
        "RareName",
        "rarename7x",
        "Rare",
        "𠮷",
    ]
    assert agree(visit("", build(tree, tmp_path / "site")), tree, queries) > 600


def test_a_hosts_pages_leave_the_order_of_items_as_it_is(visit, tmp_path):
    tree = bugs(tmp_path / "tree", noise(30))
    write(host(tmp_path), {f"docs/p{n}.md": "# Page\n\nThe cache is stale." for n in range(3)})
    mkdocs(tmp_path)
    page = visit("", tmp_path / "site")
    search(page, "cache worker retry")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(HITS)).to_have_count(16)
    shown = [title.split()[0] for title in page.locator(f"{HITS} strong").all_text_contents()]
    assert shown == [each["id"] for each in command(tree, "cache worker retry")][:16]
    page.locator(HITS).last.click()
    page.wait_for_url("**/items/**")
    page.go_back()
    expect(page.locator(HITS)).to_have_count(16)
    page.keyboard.press("Escape")
    expect(page).to_have_url(re.compile("/site/$"))


def test_a_pasted_trace_keeps_its_words_apart(visit):
    page = visit("", permissions=["clipboard-read", "clipboard-write"])
    page.evaluate(
        "navigator.clipboard.writeText('Traceback\\n  File \"/srv/skerry/timetable/search.py\"\\nKeyError\\n')"
    )
    page.keyboard.press("/")
    page.keyboard.press("Control+V")
    expect(page.locator(".ct-search input")).to_have_value(
        'Traceback File "/srv/skerry/timetable/search.py" KeyError'
    )
    expect(page.locator(HITS).first).to_contain_text("B008")


def test_the_query_survives_back_and_travels_in_a_link_that_no_server_sees(visit):
    page = visit("bugs/?status=Open", isolated=True)
    asked = []
    page.on("request", lambda request: asked.append(request.url + request.headers.get("referer", "")))
    found = search(page, '"car space" & 100%')
    page.locator("[name=kinds]").select_option("bug")
    expect(page).to_have_url(re.compile(r"/bugs/\?status=Open#q=.*space.*&kind=bug$"))
    link = page.url
    page.locator(HITS).first.click()
    expect(page.locator("h1")).to_contain_text("B001")
    expect(page.locator(".ct-search-panel")).to_be_hidden()
    page.go_back()
    for each in (page, visit(link.split("/site/")[1])):
        expect(each.locator(".ct-search input")).to_have_value('"car space" & 100%')
        expect(each.locator("[name=kinds]")).to_have_value("bug")
        expect(each.locator(HITS).first).to_be_visible()
        expect(each).to_have_url(link)
    assert found[0] == "items/B001/" and not [url for url in asked if "space" in url]
    search(page, "x")
    page.locator(".ct-search input").fill("")
    expect(page).to_have_url(re.compile(r"status=Open$"))


def test_only_a_hit_in_evidence_unfolds_it(visit):
    page = visit("items/B001/#a2")
    expect(page.locator("details[open]")).to_have_count(0)
    search(page, "test_last_space_goes_to_one_passenger")
    page.keyboard.press("Enter")
    expect(page.get_by_text("test_last_space_goes").last).to_be_visible()
    expect(page.locator("details[open]")).to_have_count(1)
    page.reload()
    expect(page.locator("details[open]")).to_have_count(0)


def test_a_lost_connection_is_said_and_leaves_no_old_hits(visit):
    page = visit("", isolated=True)
    assert search(page, "trailer")
    page.context.set_offline(True)
    assert search(page, "审计日志") == []
    expect(page.locator(".ct-search [role=status]")).to_contain_text("cannot be loaded")
    page.context.set_offline(False)
    page.keyboard.press("Enter")
    expect(page.locator(HITS).first).to_contain_text("B013")


def test_a_page_that_stays_open_mixes_no_two_builds(visit, tmp_path):
    site = build(bugs(tmp_path / "tree", noise(60)), tmp_path / "site")
    page = visit("", site, isolated=True)
    assert search(page, "RareName7x")[0] == "items/B7/"
    tree = bugs(tmp_path / "next", noise(70, seed=2))
    build(tree, site)
    assert search(page, "stale cache") == [
        f"items/{each['id']}/" for each in command(tree, "stale cache")[:8]
    ]


def test_a_file_is_ranked_as_by_the_command(visit):
    queries = [
        "holds.py:88",
        "holds.py",
        "holds.py:7",
        '"holds.py:88"',
        "other/holds.py:88",
        "holds.py 第88行",
    ]
    queries += [
        'File "/srv/skerry/booking/holds.py", line 88, in reserve',
        r"C:\a\notify\sms.py(73,5)",
        "a.b:1",
    ]
    page = visit("")
    assert search(page, "holds.py:88")[0] == "items/B001/#a2"
    expect(page.locator(f"{HITS} > span").first).to_contain_text("holds.py:88")
    for query, hits in zip(queries, engine(page, queries), strict=True):
        results = json.loads(cli("search", "--tree", SAMPLE, "--format", "json", "--limit", 20, query))[
            "results"
        ]
        in_browser = [(url.split("/")[1] if url.startswith("items/") else None, *rest) for url, *rest in hits]
        assert in_browser == [(each["id"], each["attempt"], each["similar"]) for each in results], query


def test_an_id_means_the_item_of_the_tree_whose_page_is_open(visit, address, tmp_path):
    two_trees(tmp_path, more=f"site_url: {address(tmp_path / 'site')}")
    edit(tmp_path, "mkdocs.yml", "font: false", "font: false, features: [navigation.instant]")
    mkdocs(tmp_path)
    page = visit("till/", tmp_path / "site")
    assert search(page, "B001")[:2] == ["till/items/B1/", "past/web/items/B1/"]
    assert search(page, "refund")[0].startswith("till/")
    search(page, "b1 a2")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("till/items/B1/#a2$"))
    page.locator(".ct-host").get_by_text("Shop").click()
    expect(page.locator("h1")).to_have_text("Shop")
    assert search(page, "B001")[0] == "past/web/items/B1/"


def test_signs_case_width_and_scripts_in_the_box_and_in_the_filter(visit, tmp_path):
    tree = bugs(tmp_path / "tree", REPORTS)
    page = visit("", build(tree, tmp_path / "site"))
    first_hits = {query: item for item, queries in QUERIES.items() for query in queries}
    agree(page, tree, [*first_hits, *PUNCTUATION])
    for (query, item), hits in zip(first_hits.items(), engine(page, list(first_hits)), strict=True):
        assert hits[0][0] == f"items/{item}/", query
    for query, marked in {
        "C++": "C++",
        "??": "??",
        "**": "**",
        ".net": ".NET",
        "GRÖSSE": "Größe",
        "パスワード": "ﾊﾟｽﾜｰﾄﾞ",
        "ชำระเงิน": "ชำระเงิน",
        "ទូទាត់ប្រាក់": "ទូទាត់\u200bប្រាក់",
    }.items():
        search(page, query)
        expect(page.locator(HITS).first.locator("mark")).to_have_text([marked])
    page.goto(f"{page.url.split('#')[0]}bugs/")
    for text, item in {
        "GRÖSSE": "B12",
        "ﾃﾞｰﾀﾍﾞｰｽ": "B13",
        "パスワード": "B14",
        "ｃ＋＋": "B2",
        "C#": "B3",
    }.items():
        page.get_by_label("Filter").fill(text)
        expect(page.locator(IDS)).to_have_text([item])
