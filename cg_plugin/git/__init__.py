"""Run git and parse its output. This package knows nothing about the format of a record."""
