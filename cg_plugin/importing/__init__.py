"""Turn a project's history into drafts of bugs. Nothing here writes a file."""
