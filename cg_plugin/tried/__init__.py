"""Say what was tried in given code, and whether a branch undoes a fix or repeats a refuted change."""
