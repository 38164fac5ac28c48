"""Make text from outside the tree safe to publish: commit messages, bug reports and source code."""

from __future__ import annotations

import re

from cg_plugin.files.invisible import strip_invisible
from cg_plugin.files.secrets import ALLOW_MARKER, MASK, mask_secrets
from cg_plugin.text import nfc, printable, without_colours

# A password after its label. This is too uncertain to report in every record, so only this text has it masked.
_PASSWORD = re.compile(
    r"(?P<label>(?i:pass(?:word|wd|phrase)|pwd|secret|(?:api|secret|access)[_. -]?key|_token|session_?id|密码|口令)"
    # The label may be bold, and the value may be code, or the value of a property in XML.
    r"(?:[\"'*_]{0,2} *(?:[=:：]|是|为)(?:\*\*? )? *|</name>\s*<value>)(?:`|(?P<quote>[\"']))?|\bmysql\w* [^\n]*?-p)"
    # A literal is quoted, or has a digit or a symbol. A variable, a call or a placeholder is left alone.
    r"(?![$%<{\[*]|[A-Za-z_]+\.[A-Za-z_])"
    r"(?(quote)(?:(?![\"'])[!-~]){4,}+(?=[\"'])|(?=[\w.+/-]*[\d!@#$%^*])[\w!@#$%^*+/=~?.-]{6,}+(?![(\[]))",
    re.ASCII,
)


def safe_text(text: str) -> str:
    """Return a text without its invisible characters, its secrets and its passwords."""
    lines = (strip_invisible(line) for line in without_colours(nfc(text)).split("\n"))
    # Such a text must not be able to turn the masking off.
    masked, _ = mask_secrets(printable("\n".join(lines)).replace(ALLOW_MARKER, ""))
    return _PASSWORD.sub(rf"\g<label>{MASK}", masked)
