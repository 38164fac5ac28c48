"""Run one test with Maven or Gradle. Both write their JUnit reports into the project's build folders."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cg_plugin.proof.finder import Location
from cg_plugin.proof.matching.qualified import qualified_names
from cg_plugin.proof.runners.runner import Invocation, Request, RunnerType

# Unlike `--tests`, this works with any task, and in builds where only one project has the test.
_GRADLE_SCRIPT = """\
def patterns = gradle.startParameter.projectProperties['contextTreeTests']
allprojects {
    tasks.withType(Test).configureEach {
        patterns?.split(',')?.each { pattern -> filter.includeTestsMatching(pattern) }
        filter.failOnNoMatchingTests = false
        outputs.upToDateWhen { false }
        outputs.cacheIf { false }
        // By default, the report does not name the method of a parameterised test.
        systemProperty 'junit.jupiter.params.displayname.default', '{displayName}[{index}]'
    }
}
"""


def _selections(request: Request) -> Iterator[tuple[str, str]]:
    """Yield a pattern for each cited class, with one for its method or "" for all of its methods."""
    test, location = request.test, request.location
    files = request.finder.files_in(location.path)
    for each in [Location(file, "") for file in files] if test.path and not test.name else [location]:
        for module, inner in qualified_names(test, each):
            is_class = not inner or any(found.kind in ("class", "group") for found in each.definitions)
            # A file's folders need not be its package. Other characters could be read as syntax.
            classes, method = (inner, "") if is_class else (inner[:-1], inner[-1])
            name = "$".join(re.sub(r"\W", "*", part) for part in (module[-1], *classes))
            yield name, re.sub(r"\W", "*", method)
            if is_class:
                yield f"{name}$*", ""


def _select_with_maven(request: Request) -> Invocation:
    patterns = (f"{name}#{method}" if method else name for name, method in _selections(request))
    options = [
        f"-Dtest={','.join(patterns)}",
        # In a project with several modules, only one has the test.
        "-Dsurefire.failIfNoSpecifiedTests=false",
        "-DfailIfNoTests=false",
    ]
    return Invocation([*request.arguments, *options], {})


def _select_with_gradle(request: Request) -> Invocation:
    script = request.reports / "select.gradle"
    script.write_text(_GRADLE_SCRIPT, "utf-8")
    patterns = (f"*{name}.{method or '*'}" for name, method in _selections(request))
    options = ["--no-daemon", f"--init-script={script}", f"-PcontextTreeTests={','.join(patterns)}"]
    return Invocation([*request.arguments, *options], {})


MAVEN = RunnerType("Maven", "mvn[wd]?", _select_with_maven, ("-Dtest",))
GRADLE = RunnerType("Gradle", "gradlew?", _select_with_gradle, ("--tests",))
