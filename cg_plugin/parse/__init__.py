"""One file: how to read an item, an index or a document, and how to change a value in it."""
