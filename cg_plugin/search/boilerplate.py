"""Recognise the text that test runners print whatever has failed, so that search can ignore it.

The browser receives the public patterns with the index, so each must mean the same in JavaScript.
"""

from __future__ import annotations

import re


def _whole_line(*patterns: str) -> str:
    """Return a pattern for a line that matches one of the patterns. The line may be indented or quoted.

    The pattern begins with the line break before the line, which is much faster to search for than `^`.
    """
    return rf"\n[ \t>]*(?![ \t>])(?:{'|'.join(patterns)})[ \t\r]*(?![^\n])"


# The rest of a line. It is limited, so that it cannot match a whole run whose line breaks were lost.
_REST = r"[^\n]{0,200}"
_PYTHON_FRAMEWORK = r"[^ \n]{0,200}[/\\](?:_pytest|pluggy|unittest|importlib)[/\\][^ \n]+"

# These lines are ignored in queries and in records, so none of the patterns may match what a person would write.
RUNNER_LINE = _whole_line(
    # pytest
    r"=+ (?:test session starts|FAILURES|ERRORS|(?:short test|warnings) summary(?: info)?) =+",
    r"(?:=+ )?(?:[0-9]+ [a-z]+(?:, )?)+ in [0-9.]+s(?: \([0-9:]+\))?(?: =+)?",
    rf"platform [a-z0-9]+ -- Python {_REST}",
    r"(?:rootdir|cachedir|configfile|testpaths): [^ \n]+(?:, [a-z]+: [^ \n]+)*",
    r"plugins: [^ \n]{1,80}-[0-9][^\n]{0,2000}",
    rf"(?:hypothesis profile '|asyncio: mode=|-- Docs: https://docs\.pytest){_REST}",
    rf"(?:collecting \.\.\. )?collected [0-9]+ items?(?: /{_REST})?",
    r"(?:[^ \n]+\.py )?[.FEsxX]+ +\[ *[0-9]+%\]",
    rf"[^ \n]+\.py::{_REST} (?:PASSED|SKIPPED|XFAIL|XPASS){_REST}",
    rf"(?:\[gw[0-9]+\] \[ *[0-9]+%\] )?(?:PASSED|SKIPPED|XFAIL|XPASS) [^ \n]+\.py::{_REST}",
    r"-+ Captured [a-z ]+ -+|!+ (?:stopping after|Interrupted:) [a-z0-9 ]+ !+",
    r"Hint: make sure your test modules/packages have valid Python names\.",
    # unittest
    rf"test[^ \n]* \([^ \n]+\) \.\.\. (?:ok|skipped {_REST}|expected failure)",
    r"Ran [0-9]+ tests? in [0-9.]+s|(?:FAILED|OK) \([a-z ]+=[a-z0-9=, ]+\)",
    # Jest, Vitest and Mocha
    rf"PASS +[^ \n]+\.[cm]?[jt]sx?{_REST}|[✓✔√] {_REST}[ (][0-9]+ ?ms\)?",
    rf"(?:Test Suites:|Tests:|Snapshots:|Test Files|Tests) +[0-9]+ (?:failed|passed|skipped|total){_REST}",
    rf"Time: +[0-9.]+ m?s(?:, estimated [0-9]+ s)?|Ran all test suites{_REST}",
    rf"RUN +v[0-9]{_REST}|Start at +[0-9]+:[0-9]+:[0-9]+|Duration +[0-9.]+m?s \({_REST}|⎯{_REST}",
    r"[0-9]+ (?:passing \([0-9]+[a-z]+\)|pending|failing)|\+ expected - actual|● Test suite failed to run",
    # go test
    r"=== (?:RUN|PAUSE|CONT|NAME) +[^ \n]+|--- (?:PASS|SKIP): [^ \n]+ \([0-9.]+s\)",
    r"(?:ok|FAIL|\?)[ \t]+[^ \t\n]+[ \t]+(?:[0-9.]+s|\(cached\)|\[(?:no test files|build failed)\])",
    # Maven
    rf"(?:\[[A-Z]+\] )?Tests run: [0-9]+, Failures: {_REST}",
    r"\[INFO\] +(?:T E S T S|Results:|BUILD [A-Z]+|Scanning for projects\.\.\.|Running [^ \n]+)",
    rf"\[INFO\] (?:--- |-+[<\[] |Total time: |Finished at: |Using auto detected provider ){_REST}",
    rf"\[ERROR\] Failed to execute goal [^ \n]+surefire-plugin{_REST}There are test failures\.",
    r"\[ERROR\] (?:To see the full stack trace|Re-run Maven using|For more information about the errors"
    rf"|(?:-> )?\[Help 1\]|(?:See|Please refer to) (?:dump files|[^ \n]+surefire-reports)){_REST}",
    # Gradle
    rf"Task :[^ \n]+(?: [A-Z-]+)?|[^ \n]+ > {_REST} (?:PASSED|SKIPPED)|BUILD (?:FAILED|SUCCESSFUL) in [0-9hms ]+",
    rf"(?:[0-9]+ (?:tests? completed,|actionable tasks?:)|There were failing tests\.|Run with --){_REST}",
    r"FAILURE: Build failed with an exception\.|\* What went wrong:|\* Try:",
)
# The stack frames of test frameworks are ignored in the same way. Alone, they do not make a query test output.
FRAMEWORK_FRAME = _whole_line(
    r"at (?:[a-z.]+/+)?(?:(?:org\.)?junit|org\.(?:opentest4j|testng|gradle|apache\.(?:maven\.surefire|tools\.ant))"
    r"|(?:sun|jdk\.internal|java\.lang)\.reflect)\.[^ \n]+(?: Method\)| Source\))?",
    rf"at {_REST}(?:node:internal/|node_modules[/\\](?:@?jest|@?vitest|mocha))[^ \n]+",
    # The indented line after a Python frame is its source code.
    rf'(?:File "{_PYTHON_FRAMEWORK}", line [0-9]+,|{_PYTHON_FRAMEWORK}:) in [^ \n]+(?:\n {{4}}(?! *File "){_REST})?',
    rf"(?:created by )?testing\.[a-zA-Z(]{_REST}\n\t[^\n]+|[^ \n]+/src/(?:testing|runtime)/[a-z_]+\.go:{_REST}",
)
# These lines could mean something in other text, so they are ignored only in a query that is test output.
AMBIGUOUS_LINE = _whole_line(
    # Tests that passed or were skipped, and the numbered source lines around a failure, which name other tests.
    rf"[✓✔√○↓] {_REST}|{_REST} \.\.\. ok|[0-9]+ ?\|{_REST}",
    rf"\[(?:INFO|WARNING)\]{_REST}|To honour the JVM settings [^\n]+|Daemon will be stopped {_REST}",
    rf"Execution failed for task {_REST}|goroutine [0-9]+ \[running\]:|Traceback \(most recent call last\):",
    r"at (?:[a-z.]+/+)?(?:java|jdk|sun)\.[^ \n]+",
)
# Runners and assertion libraries put these words in the lines that describe a failure. In a query that is test
# output, they count only as part of a phrase.
RUNNER_WORDS = (
    "test tests spec src py js jsx ts tsx go java org com lang junit framework opentest4j pytest unittest "
    "fail failed failure error err exception assert assertion assertionerror assertionfailederror comparisonfailure "
    "expect expected actual received got want tobe toequal tostrictequal equal equality deeply strictly values "
    "assertequal assertequals asserttrue assertfalse strictequal true false none null where "
    "def self object context anonymous file line time elapsed ms run raise traceback panic recovered repanicked "
    "e collecting mark parametrize stack serialized initializationerror"
)

_RUNNER_LINE = re.compile(RUNNER_LINE)
_FRAMEWORK_FRAME = re.compile(FRAMEWORK_FRAME)
_AMBIGUOUS_LINE = re.compile(AMBIGUOUS_LINE)


def has_runner_line(text: str) -> bool:
    return _RUNNER_LINE.search(f"\n{text}") is not None


def without_boilerplate(text: str) -> str:
    """Return the text without the lines of test runners and the stack frames of their frameworks."""
    return _RUNNER_LINE.sub("", _FRAMEWORK_FRAME.sub("", f"\n{text}"))[1:]


def without_ambiguous_lines(text: str) -> str:
    return _AMBIGUOUS_LINE.sub("", f"\n{text}")[1:]
