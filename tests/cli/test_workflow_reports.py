"""The test reports that the starter workflows pass to their commands."""

import re

import pytest

from cg_plugin.cli.init_repository import WORKFLOWS
from tests.helpers import cli, write


@pytest.mark.parametrize("forge", WORKFLOWS)
@pytest.mark.parametrize(("files", "report"), [({"go.mod": ""}, "$TEST_REPORTS"), ({}, "")])
def test_tried_gets_the_same_report_as_check(tmp_path, forge, files, report):
    write(tmp_path, files)
    cli("init", "--ci", forge)
    text = (tmp_path / WORKFLOWS[forge]).read_text()
    reports = re.findall(rf'context-tree (\w+) --format {forge} .*--junit "(.*?)"', text)
    assert reports == [("tried", report), ("check", report)]
