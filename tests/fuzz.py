"""`python -m tests.fuzz SECONDS [SEED]`: damage a tree at random, and read, check, render and fix it."""

import random
import sys
import tempfile
import time
import traceback
from pathlib import Path

from cg_plugin.checks.formats import as_text
from cg_plugin.errors import UsageError
from cg_plugin.export import as_json
from cg_plugin.releases import Releases
from cg_plugin.write.fix import apply_fixes
from cg_plugin.write.transaction import Transaction
from tests.forms import FORMS
from tests.generated import generate
from tests.helpers import SAMPLE, contents, write
from tests.rendering import digests_and_search_documents, render_pages, site_of, snapshot_of

_PIECES = [
    *"# ## ### #### - * + 1. > ``` ~~~ --- === | : ： [ ] ( ) ]( < ** ` \\ / ../ % %00 & A0 A1 A2 A99 B1 B001/A1 ² ٣ NULL （无）".split(),
    *[
        "Status:",
        "RefutedBy:",
        "Refutation:",
        "Cause:",
        "CurrentAttempt:",
        "BlockedBy:",
        "title:",
        "Date: 2026-02-30",
        "code index",
    ],
    *[
        "\n",
        "\n\n",
        " ",
        "\t",
        "    ",
        "\r",
        "\x0b",
        "\x85",
        "\u2028",
        "\u200b",
        "\ufeff",
        "\ufdd0",
        "\ufde2",
        "\ufdef",
        "<!--",
        "-->",
        "\ud800",
    ],
]


def exercise(root):
    """Everything that the product does with a tree, short of MkDocs. Returns all the pages' HTML."""
    snapshot = snapshot_of(root)
    site, pages = site_of(snapshot)
    html = "".join(render_pages(site, pages).values())
    (as_text([snapshot.report]) + as_json(snapshot.tree, snapshot.proofs, Releases()) + html).encode()
    digests_and_search_documents(site)
    if not snapshot.tree.generated:
        transaction = Transaction(snapshot)
        apply_fixes(transaction, snapshot.report)
        transaction.diff("")
    return html


def damage(chance, data):
    lines = data.decode(errors="replace").split("\n")
    for _ in range(chance.choice([1, 1, 2, 5, 20])):
        at, way = chance.randrange(len(lines)), chance.randrange(6)
        junk = chance.choice(["", " "]).join(chance.choices(_PIECES, k=chance.randint(1, 6)))
        cut = chance.randint(0, len(lines[at]))
        lines[at] = [
            junk,
            lines[at][:cut] + junk + lines[at][cut:],
            lines[at][:cut],
            chance.choice(lines),
            "",
            f"{lines[at]}\n{chance.choice(lines)}",
        ][way]
    text = "\n".join(lines)
    if chance.random() < 0.3 and "\ud800" not in text:
        text = FORMS[
            chance.choice([name for name in FORMS if "mdformat" not in name and name != "windows-1252"])
        ](text)
    return text if isinstance(text, bytes) else text.encode(errors="surrogatepass")


def main(seconds, seed=0):
    chance, end, failures, runs = random.Random(seed), time.monotonic() + seconds, set(), 0
    with tempfile.TemporaryDirectory() as folder:
        some = {p: d for p, d in contents(SAMPLE).items() if not p.startswith(("Boarding", "Timetable"))}
        trees = [
            (root, contents(root)) for root in (generate(Path(folder, "a")), write(Path(folder, "b"), some))
        ]
        while time.monotonic() < end:
            root, files = chance.choices(trees, [5, 1])[0]
            damaged = {path: damage(chance, files[path]) for path in chance.sample(sorted(files), 4)}
            write(root, damaged)
            try:
                exercise(root)
            except UsageError:
                pass
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1][:2]
                if place not in failures:
                    failures.add(place)
                    kept = write(tempfile.mkdtemp(prefix="context-tree-fuzz-"), contents(root))
                    print(f"{kept}\n{traceback.format_exc(-2)}", flush=True)
            write(root, {path: files[path] for path in damaged})
            runs += 1
    print(f"{runs} trees, {len(failures)} distinct failures")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
