"""Parse the Markdown in a record, and keep pasted text as it was typed."""
