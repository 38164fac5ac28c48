- id: context-tree-check
  name: context-tree check
  description: Fail a commit in which the context tree contradicts itself.
  entry: context-tree check --staged
  language: python
  # A deleted file breaks an index too, and pre-commit reports no deletions.
  always_run: true
  pass_filenames: false
