"""The Lessons page keeps all that a pattern's block says."""

from tests.helpers import build, dead_links, hrefs, page, texts, write

REFLECTION = """# Looking back

### PC-1: Late

It began on a Friday. <!-- private aside -->

- **Root Cause**: One.
Related: B1, B2
- **Fix**: Two.
- **Fix**: Three.
- **Owner**: The till team.
- **Lesson**: Four.

#### Details

<!--
private block
-->

```text
Fix: only a log line
```

### PC-2: 表格

| 项目 | 内容 |
|---|---|
| 根因 | 五。 |
| 相关 | B2 |

<!-- private too -->

---

### PC-3: Rows

| Name | Value |
|---|---|
| Fix | Six. |
| Cost | Seven. |

### Afterword

Not in a pattern.

Lesson: Eight.
Related: B1
"""


def test_related_items_and_free_text(tree, tmp_path):
    site = build(write(tree, {"notes.md": REFLECTION}), tmp_path / "site")
    lessons = page(site, "lessons")
    cards = lessons.cssselect(".ct-card")
    rows = [dict(zip(texts(card, "dt")[:-1], texts(card, "dd"), strict=False)) for card in cards]
    assert rows == [
        {
            "Root cause": "One.",
            "Fix": "Two. Three.",
            "Related items": "B1, B2",
            "Notes": "It began on a Friday. Owner: The till team. Details Fix: only a log line",
        },
        {},
        {"Root cause": "五。", "Related items": "B2"},
        {"Fix": "Six.", "Notes": "Name Value Cost Seven."},
        {"Related items": "B1"},
    ]
    assert hrefs(cards[0], "dd a")[:2] == ["../items/B1/", "../items/B2/"]
    assert "private" not in (site / "lessons/index.html").read_text()
    assert dead_links(site) == []
