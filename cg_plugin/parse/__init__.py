"""Parse one file: an item, an index, a document or an evidence file.

An item is parsed in three passes. Each returns new values and leaves its input unchanged.

1. `normalise` turns the text into numbered lines, and marks code, comments and headings.
2. `structure` divides the lines into the title, the header, the sections and each attempt's blocks.
3. `item` and `attempts` extract the model from that structure, and `near_misses` warns of what was not read.

`field_table` declares the fields. The entry points are `item.read_item`, `index.IndexReader`,
`document.read_document`, `evidence.read_evidence` and `bug_files.read_bug_files`.
"""
