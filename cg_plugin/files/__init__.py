"""Turn a tree's files into text: list them, apply exclusions and size limits, decode them, and mask secrets."""
