"""The pieces of Markdown that every kind of report is converted to."""

from __future__ import annotations

import re
from urllib.parse import unquote

from cg_plugin.text import fenced

# Where GitHub, GitLab, Jira, Azure DevOps, Bugzilla, ZenTao and TAPD keep uploaded files.
UPLOAD = re.compile(
    r"user-images\.githubusercontent\.com/|cloud\.githubusercontent\.com/assets/|/user-attachments/"
    r"|github\.com/[\w.-]++/[\w.-]++/(?:files|assets)/\d++/|/uploads/[0-9a-f]{32}/"
    r"|/secure/(?:attachment|thumbnail)/\d|/attachment/content/\d|/_apis/wit/attachments/|/attachment\.cgi\?"
    r"|/file-(?:read|download)-\d|[?&]m=file&|/tfl/(?:captures|pictures)/"
)
_FILE_NAME = re.compile(r"\w[\w ().,+-]{0,100}\.\w{1,8}")


def attachment(*names: str) -> str:
    """Return the placeholder for an attachment, with the first file name in the given labels or addresses."""
    files = (unquote(name).partition("?")[0].rpartition("/")[2].strip() for name in names)
    name = next(filter(_FILE_NAME.fullmatch, files), "")
    return f"(attachment: {name})" if name else "(attachment)"


def link(label: str, address: str) -> str:
    if UPLOAD.search(address):
        return attachment(label, address)
    if not address.startswith(("http://", "https://")):
        return label
    target = address.replace(" ", "%20").replace("(", "%28").replace(")", "%29")
    return f"<{target}>" if label.strip() in ("", address) else f"[{label}]({target})"


def emphasised(text: str, mark: str = "**") -> str:
    """Put marks around one line of text, inside any spaces at its ends."""
    words = text.strip()
    return text if not words or mark in text or "\n" in words else text.replace(words, mark + words + mark, 1)


def code_block(text: str, language: str = "") -> str:
    text = text.rstrip().lstrip("\n")
    is_language = re.fullmatch(r"[\w+#-]+", language) and language != "none"
    return fenced(text, language.lower() if is_language else "text") if text else ""


def quote(text: str) -> str:
    return "\n".join(f"> {line}" if line else ">" for line in text.strip("\n").split("\n"))


def table(rows: list[list[str]]) -> str:
    """Return a table whose first row is its header."""
    width = max(map(len, rows))
    rows = [rows[0] + [""] * (width - len(rows[0])), ["---"] * width, *rows[1:]]
    cells = ([re.sub(r"(?<!\\)\|", r"\\|", cell.strip()) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


class ProtectedText:
    """Holds the parts of a text, such as code, that later replacements must not change."""

    def __init__(self) -> None:
        self._parts: list[str] = []

    def add(self, part: str) -> str:
        """Return the placeholder that stands for a part until `restore` is called."""
        self._parts.append(part)
        return f"\2{len(self._parts) - 1}\3"

    def restore(self, text: str) -> str:
        return re.sub("\2(\\d+)\3", lambda match: self._parts[int(match[1])], text)
