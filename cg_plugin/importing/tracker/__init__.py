"""Read a tracker's export, and join its issues to the bugs from git."""
