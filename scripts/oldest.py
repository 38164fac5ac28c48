"""Print pip constraints that hold each dependency at the bottom of its range."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirement in project["dependencies"] + project["optional-dependencies"]["docs"]:
    print(re.sub(r">=([^,]+).*", r"==\1", requirement))
