"""The exceptions that callers see."""


class UsageError(Exception):
    """Wrong use, or nothing to read. The message is complete, and meant for the user."""


class NoTreeError(UsageError):
    """A folder holds no tree at all."""
