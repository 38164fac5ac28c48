"""Check the evidence for an attempt: find its tests, read their results, run them, and inspect a branch's diff."""
