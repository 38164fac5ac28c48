"""Generate a consistent tree of random words, of any size. The same arguments always give the same bytes.

There is one node for every ten items, and half of the nodes are in Chinese. The items are 60% bugs, 30% todos and
10% ideas. A bug or a todo has one to six attempts, each with a test file and a trace file.
"""

from __future__ import annotations

import posixpath
import random
from collections import Counter
from pathlib import Path
from typing import Literal

from cg_plugin.model import KINDS, Kind, Language
from cg_plugin.vocabulary import CLAIMS, CONCLUSIONS, section_title, spell

# "one-node" puts all items in one node, "siblings" gives one module 2,000 child nodes, and "one-file" makes 5,000
# attempts cite the same code file.
Shape = Literal["ordinary", "one-node", "siblings", "one-file"]

_ENGLISH = """
the a in on when after until because ferry ticket seat lane deck quay port harbour sailing crew
cabin fare card charge hold expiry timer scanner gate manifest signal message receipt gateway
operator feed import route search change delay storm weather booking passenger trailer vehicle
payment bank reply attempt clock server page log twice never early late wrong lost slow fails
returns sends counts reads skips keeps drops
""".split()
_CHINESE = """
船票 座位 甲板 码头 港口 航班 船员 票价 扣款 占位 到期 计时 扫码 闸口 名单 信号 短信 回执 网关 导入 航线
搜索 换乘 延误 大风 天气 订票 乘客 拖车 车辆 支付 银行 回复 时间 服务器 页面 记录 两次 从未 提前 推迟
错误 丢失 缓慢 失败 发送 统计 跳过 保留 丢弃 因为 所以 但是 然后 每次 部分 全部 再次 无法 应该 正在
""".split()
_RARE = [
    a + b + c + d
    for a in "bdfgklmnprstvwxz"
    for b in ("ao", "en", "il", "ur")
    for c in "bdgkmpst"
    for d in "aeiouyrn"
]
_STATUSES = {
    "bug": ("Resolved",) * 7 + ("Open", "InProgress", "Pending"),
    "todo": ("Done",) * 6 + ("Open", "InProgress", "Cancelled"),
    "idea": ("Proposed", "Accepted", "Rejected"),
}


class RecordWriter:
    def __init__(self, root: Path, shape: Shape) -> None:
        self.root, self.shape, self.random = root, shape, random.Random(1)
        self.hot_file_citations_left = 5000 if shape == "one-file" else 0

    def words(self, language: Language, count: int) -> str:
        vocabulary, rare_share, space = (_CHINESE, 0.04, "") if language == "zh" else (_ENGLISH, 0.15, " ")
        return space.join(
            self.random.choice(_RARE if self.random.random() < rare_share else vocabulary)
            for _ in range(count)
        )

    def prose(self, language: Language, sentences: int = 1) -> str:
        end = "。" if language == "zh" else ". "
        return "".join(
            self.words(language, self.random.randint(7, 16)).capitalize() + end for _ in range(sentences)
        ).strip()

    def save(self, path: str, *blocks: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(("\n\n".join(blocks) + "\n").encode())

    def code(self, language: Language) -> str:
        """Return the entries of an attempt's code index."""
        paths = [
            f"src/{self.random.choice(_ENGLISH[8:24])}/{self.random.choice(_RARE[:60])}.py"
            for _ in range(self.random.randint(1, 3))
        ]
        if self.hot_file_citations_left:
            paths[0], self.hot_file_citations_left = "src/hot.py", self.hot_file_citations_left - 1
        return "\n".join(f"- `{path}`\n  {self.prose(language)}" for path in dict.fromkeys(paths))

    def attempts(self, folder: str, name: str, kind: Kind, language: Language, count: int) -> list[str]:
        """Write the test and trace files of an item's attempts, and return the text of the item's sections 2 to 6."""
        colon = "：" if language == "zh" else ": "
        sections: list[list[str]] = [
            [],
            [],
            [f"### {spell(CONCLUSIONS[kind], language)}\n{self.prose(language, 2)}"],
            [],
            [],
        ]
        for number in range(1, count + 1):
            verdict, file = "Status: Confirmed", f"{name}-A{number}.md"
            if number < count and self.random.random() < 0.6:
                refuter = self.random.randint(number + 1, count)
                verdict = f"Status: Refuted\nRefutedBy: A{refuter}\nRefutation: {self.prose(language)}"
            claim = spell(CLAIMS[kind], language) + colon + self.prose(language, 2)
            sections[0].append(f"- A{number} / Human{colon}{self.prose(language)}")
            sections[1].append(f"### A{number}\n{self.prose(language, 2)}\n")
            sections[2].append(
                f"\n### A{number}\n{verdict}\n\n{claim}\n\n#### code index\n{self.code(language)}"
            )
            sections[3].append(f"- [A{number}](tests/{file}){colon}{self.prose(language)}")
            sections[4].append(f"- [A{number}](traces/{file})")
            test = f"```python\ndef test_{self.random.choice(_RARE)}(gate):\n    assert gate.scan('x').admitted\n```"
            test_blocks = [f"# {name} A{number}", self.prose(language, 3)]
            if self.random.random() < 0.3:
                test_blocks.append(test)
            self.save(f"{folder}/tests/{file}", *test_blocks)
            self.save(f"{folder}/traces/{file}", f"# {name} A{number}", self.prose(language))
        return ["\n".join(lines).strip() for lines in sections]

    def item(self, node: str, name: str, kind: Kind, language: Language) -> str:
        """Write an item's file, and return its entry for the node's index."""
        title, summary = self.words(language, 5).capitalize(), self.prose(language, 2)
        status, folder = self.random.choice(_STATUSES[kind]), f"{node}/{kind}s"
        fields, bodies = f"Status: {status}", [summary, f"- C1: {self.prose(language)}"]
        if kind != "idea":
            count = 1 if status == "Open" else self.random.choice((1, 1, 1, 2, 2, 2, 3, 3, 4, 6))
            fields = f"Reporter: Human\n{fields}\nCurrentAttempt: A{count}"
            bodies = [summary, *self.attempts(folder, name, kind, language, count)]
        sections = (
            f"## {n}. {section_title(kind, n, language)}\n\n{body}" for n, body in enumerate(bodies, 1)
        )
        self.save(f"{folder}/{name}.md", f"# {name} {title}", fields, *sections)
        return f"### [{name} {title}]({kind}s/{name}.md)\n{summary}\n\nStatus: {status}"


def write_tree(root: Path, items: int, shape: Shape = "ordinary") -> None:
    writer = RecordWriter(root, shape)
    choose = writer.random.choice
    nodes: dict[str, tuple[str, Language]] = {"": ("Benchmark", "en")}
    children: dict[str, list[str]] = {}
    modules: list[str] = []
    for number in range({"one-node": 1, "siblings": 2000}.get(shape, max(items // 10, 2))):
        language: Language = "zh" if number % 2 else "en"
        title = f"{writer.words(language, 2)} {number}"
        is_module = number == 0 if shape == "siblings" else number % 6 == 0
        parent = "" if is_module and len(modules) < 10 else choose(modules)
        folder = posixpath.join(parent, f"{title}-{'module' if is_module else 'node'}")
        nodes[folder] = title, language
        children.setdefault(parent, []).append(folder)
        if is_module:
            modules.append(folder)
    entries: dict[tuple[str, Kind], list[str]] = {}
    numbers: Counter[str] = Counter()
    node_folders = list(nodes)[1:]
    for kind in writer.random.choices(KINDS, (6, 3, 1), k=items):
        numbers[kind] += 1
        node_folder = choose(node_folders)
        entries.setdefault((node_folder, kind), []).append(
            writer.item(node_folder, f"{kind[0].upper()}{numbers[kind]:03}", kind, nodes[node_folder][1])
        )
    for folder, (title, language) in nodes.items():
        child_entries = [
            f"#### [{nodes[child][0]}](<{posixpath.basename(child)}/index.md>)"
            for child in children.get(folder, ())
        ]
        blocks = [
            f"# {title}",
            writer.prose(language),
            "## Related modules and nodes",
            "### Sub",
            *(child_entries or ["NULL"]),
        ]
        for kind in KINDS:
            blocks += [f"## {kind.title()}", *entries.get((folder, kind), ["NULL"])]
        writer.save(f"{folder}/index.md" if folder else "root_index.md", *blocks)
