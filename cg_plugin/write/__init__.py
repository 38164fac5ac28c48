"""Edit a hand-written tree, for the commands `fix`, `new`, `set`, `renumber` and `verify`."""
