"""The addresses and the names that a repository goes by."""

from __future__ import annotations

import re
from pathlib import Path

from cg_plugin.git.repository import Repository


def remotes_of(git: Repository) -> list[str]:
    return re.findall(r"(\S+?)(?:\.git)?/? \(fetch\)", git.run_text("remote", "--verbose"))


def repository_names(git: Repository) -> set[str]:
    """Return the names of the repository's remotes and folder. The owner is left out, because a fork has another."""
    return {re.split("[/:]", each)[-1].lower() for each in (*remotes_of(git), Path(git.top).name)}
