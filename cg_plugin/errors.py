"""The one exception that callers see."""


class UsageError(Exception):
    """Wrong use, or nothing to read. The message is complete, and meant for the user."""
