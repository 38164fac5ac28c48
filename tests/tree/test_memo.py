"""A tree that is read again under `serve` is the tree of a cold reading."""

import os
import time

from cg_plugin.checks.example import BUG, CART, ROOT
from cg_plugin.options import Options
from cg_plugin.setup import Setup
from cg_plugin.snapshot import Depth, take_snapshot
from cg_plugin.tree.cache import ReadCache
from tests.helpers import SYMPTOM, TOKEN, edit, write

TEST = "Cart-module/bugs/tests/B1-A2.md"


def facts(snapshot):
    mentions = {path: [each.path for each in by] for path, by in snapshot.references.mentioned_in.items()}
    return snapshot.tree.model_dump(), snapshot.tree.sources, snapshot.report.findings, mentions


def test_every_kind_of_edit(tree, monkeypatch):
    def same_size_and_time():
        state = (tree / BUG).stat()
        edit(tree, BUG, SYMPTOM, SYMPTOM.replace("9.98", "9.97"))
        os.utime(tree / BUG, ns=(state.st_atime_ns, state.st_mtime_ns))

    steps = [
        lambda: None,
        lambda: write(tree, {TEST: "# B1 A2\n\nIt passes.", "Cart-module/bugs/traces/B1-A1.md": "Tried."}),
        lambda: None,
        same_size_and_time,
        lambda: write(tree, {TEST: "# B1 A2\n\nAs in B2, and B7."}),
        lambda: write(tree, {"Cart-module/bugs/B7.md": "# B7 New\n\nStatus: Open"}),
        lambda: write(tree, {TEST: f"# B1 A2\n\nSee [it](gone.md), with {TOKEN}."}),
        lambda: (tree / TEST).unlink(),
        lambda: (tree / "Cart-module/bugs/traces/B1-A1.md").unlink(),
        lambda: edit(tree, CART, "[B1 Total is a cent off]", "[B1 Total]"),
        lambda: edit(tree, CART, "# Cart", "# Basket"),
        lambda: write(tree, {"Cart-module/memory.md": "# Memory\n\nRound once."}),
        lambda: (tree / BUG).rename(tree / "Cart-module/bugs/B9.md"),
        lambda: (tree / "Cart-module/bugs/B9.md").rename(tree / BUG),
        lambda: edit(tree, ROOT, "# Shop", "# Store"),
        lambda: (tree / "Cart-module").rename(tree / "Till-module"),
    ]
    # Only files that have settled are remembered.
    now = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: now() + 10**10)
    memo, earlier, setup = ReadCache(), None, Setup.find(Options(), tree)
    for number, step in enumerate(steps):
        time.sleep(0.02)
        step()
        warm, cold = (take_snapshot(setup, Depth.PUBLISHED, memo=each) for each in (memo, None))
        assert facts(warm) == facts(cold), number
        if number == 2:
            assert warm.tree.items[0].description is earlier.tree.items[0].description
        earlier = warm
