.context-tree:
  image: python:3.12
  variables:
    # Dates and --since need the whole history.
    GIT_DEPTH: "0"
    # Where pip finds the plugin: a name in your index, a wheel in this repository, or a git URL.
    CONTEXT_TREE: @REQUIREMENT@
  before_script:
    - pip install "$CONTEXT_TREE"
    - cd @FOLDER@

context-tree-check:
  extends: .context-tree
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - context-tree check --format gitlab --since "$CI_MERGE_REQUEST_DIFF_BASE_SHA" > "$CI_PROJECT_DIR/gl-code-quality-report.json"
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json

context-tree-build:
  extends: .context-tree
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - mkdocs build --site-dir /tmp/context-tree-site
    - mv /tmp/context-tree-site "$CI_PROJECT_DIR/context-tree-site"
    # The history is internal and the site has no login. Deploy it only behind one, for example:
    # - rsync -a --delete "$CI_PROJECT_DIR/context-tree-site/" deploy@intranet.example:/srv/context-tree/
  artifacts:
    access: developer
    paths:
      - context-tree-site
