"""Run git and parse its output. Nothing here knows what a record says."""
