"""The limits beyond which a file is refused or is not parsed, and the exception that refuses a file."""

from __future__ import annotations

from cg_plugin.messages import Message

FILE_BYTES = 32 * 1024 * 1024
FOLDER_DEPTH = 160
MARKDOWN_DEPTH = 100
# Text that exceeds one of the next three limits is shown as plain text, because it is probably a data dump.
MARKDOWN_CHARACTERS = 1_000_000
PARAGRAPH_LINES = 2000
LINE_CHARACTERS = 20_000
# How often the same text may be repeated in full. Without a limit, the output could grow quadratically.
COPIES = 10
# A summary that many files share may be repeated more often, up to this many characters in total.
REPEATED_CHARACTERS = 10_000
ATTEMPTS = 1000
FRONT_MATTER_BYTES = 64 * 1024
YAML_ALIASES = 100
YAML_BRACKETS = 200
JSON_DEPTH = 400


class RefusedError(Exception):
    """A file cannot be read. The loader turns this into the file's only finding."""

    def __init__(
        self, message: Message, remedy: Message, line: int = 1, rule: str = "unreadable-file"
    ) -> None:
        super().__init__(message)
        self.message, self.remedy, self.line, self.rule = message, remedy, line, rule
