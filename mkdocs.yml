site_name: mkdocs-context-tree
site_description: The manual, and a fictional sample tree.
strict: true

theme:
  name: material
  custom_dir: overrides
  font: false
  icon:
    logo: material/file-tree
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: black
      toggle: {icon: material/weather-night, name: Switch to dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: black
      toggle: {icon: material/weather-sunny, name: Switch to light}

extra:
  generator: false

validation:
  anchors: warn

markdown_extensions:
  - pymdownx.superfences
  - pymdownx.highlight
  - toc

plugins:
  - context-tree:
      tree: content
      diffs: true
      test_command: .venv/bin/python -m pytest {test}
  - gen-files:
      scripts:
        - scripts/reference.py
        - scripts/hardest_bugs.py

nav:
  - Start: index.md
  - Sample tree: context/
  - Sample report: hardest-bugs.md
  - Daily use:
      - 快速上手: quick-start-zh.md
      - Importing from git: import.md
      - Importing from a tracker: trackers.md
      - The site: site.md
      - Search: search.md
      - Writing records: writing.md
      - Checking and fixing: checking.md
      - Merge conflicts: merging.md
      - History: history.md
      - Releases and diffs: releases.md
      - Commits, tests and proof: proof.md
      - Pull requests: pull-requests.md
      - Coding agents: agents.md
  - Setup:
      - Configuration: configuration.md
      - Private files and secrets: privacy.md
      - Themes and other plugins: compatibility.md
      - Several trees: several-trees.md
      - Continuous integration: ci.md
      - Hosting: hosting.md
      - Extending: extending.md
  - Reference:
      - Record format: format.md
      - Working folder: working-folder.md
      - Format variations: variations.md
      - Markdown rendering: rendering.md
      - Size limits: limits.md
      - Commands: reference/commands.md
      - Options: reference/options.md
      - Rules: reference/rules.md
  - Project:
      - Performance: performance.md
      - Changelog: changelog.md
      - Contributing: contributing.md
