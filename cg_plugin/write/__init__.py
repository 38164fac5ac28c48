"""Changes to a hand-written tree: `fix`, `new` and `renumber`."""
