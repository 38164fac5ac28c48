"""The fictional projects in proof/recorded, and the reports that real test runners wrote for them."""

from cg_plugin.parse.cited_values import read_tests
from cg_plugin.proof.matching import Matcher
from tests.helpers import PROJECT

PROJECTS = PROJECT / "tests/proof/recorded/projects"
REPORTS = PROJECT / "tests/proof/recorded/reports"


def cited(text):
    (test,) = read_tests(text)
    return test


def cases_of(test, finder, cases):
    return Matcher(finder, cases).cases_of(test)


def result_of(test, finder, cases):
    return Matcher(finder, cases).result_of(test)
