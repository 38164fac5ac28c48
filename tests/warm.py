"""Importing this compiles our templates, so that each forked command has them."""

from pathlib import Path

from tests.rendering import render_pages, site_of, snapshot_of

render_pages(*site_of(snapshot_of(Path(__file__).parents[1] / "content", history=False)))
