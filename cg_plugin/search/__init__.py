"""The search index: Pagefind, in shards, built in the background."""
