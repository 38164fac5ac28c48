"""The exceptions that are raised to callers."""


class UsageError(Exception):
    """The input or the configuration is wrong, or there is nothing to read. The message is written for the user."""


class NoTreeError(UsageError):
    """A folder contains no tree."""
