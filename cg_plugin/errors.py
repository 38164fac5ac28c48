"""The exceptions that are raised to callers, and the logger for progress and notices."""

import logging

# MkDocs shows the messages of loggers whose names begin with `mkdocs.plugins`.
log = logging.getLogger("mkdocs.plugins.context_tree")


class UsageError(Exception):
    """The input or the configuration is wrong, or there is nothing to read. The message is written for the user."""


class NoTreeError(UsageError):
    """A folder contains no tree."""
