"""The thin layer that knows MkDocs: it fits our pages into the host's files, navigation and theme."""
