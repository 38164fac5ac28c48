"""The order of the annotations of `check --format github`."""

import re

from tests.helpers import cli, commit, edit, git, write
from tests.reports import bugs


def test_the_findings_in_the_files_of_the_branch_come_first(tmp_path):
    tree = bugs(tmp_path / "tree", {f"B{n}": ("A defect", "See [the log](gone.md).") for n in range(10, 23)})
    commit(tmp_path)
    git(tmp_path, "switch", "-c", "work")
    git(tmp_path, "config", "diff.relative", "true")
    edit(tree, "bugs/B22.md", "See", "Read")
    commit(tmp_path)
    write(tree, {"bugs/B23.md": (tree / "bugs/B21.md").read_text().replace("B21", "B23")})

    def annotated(*flags):
        output = cli("check", tree, "--format", "github", *flags, status=None)
        return list(dict.fromkeys(re.findall(r"(?m)^::\w+ file=tree/bugs/(B\d+)", output)))

    old = [f"B{n}" for n in range(10, 22)]
    assert annotated() == [*old, "B22", "B23"]
    assert annotated("--since", "main") == ["B22", "B23", *old]
