"""Compute the line edits that change one record or index. Nothing here touches the disk."""
