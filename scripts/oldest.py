"""Print the requirements for the tests, with each runtime dependency pinned to its oldest supported version."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirement in project["dependencies"] + project["optional-dependencies"]["docs"]:
    print(re.sub(r">=([^,]+).*", r"==\1", requirement))
# Zensical needs newer versions of several dependencies, so it is left out and its tests are skipped.
print(*(name for name in project["optional-dependencies"]["test"] if name != "zensical"), sep="\n")
