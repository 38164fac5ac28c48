"""`python -m cg_plugin` is `context-tree`."""

from cg_plugin.cli import run

run()
