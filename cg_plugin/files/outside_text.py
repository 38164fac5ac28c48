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
_CREDENTIAL_NAME = (
    r"(?i:pass(?:word|wd|phrase)?(?![a-z])|pwd|secret|credential"
    r"|(?:api|private|access|auth)[_.-]?key|(?P<token>token))"
)
# The value that code or a configuration file gives to such a name.
_ASSIGNMENT = re.compile(
    rf"(?m)(?P<label>{_CREDENTIAL_NAME}\w{{0,30}}[\"'\]]{{0,2}}(?:: ?[\w&]+(?= =))? *(?::=|=>|[=:](?!=)) *[bru@]?)"
    r"(?:(?P<quote>[\"'`])(?P<quoted>[^\"'`\n]{4,})(?P=quote)|(?P<bare>[^\s\"'`$%<{(\[][^\s(\[]{3,})(?= *(?:#.*)?$))"
)
_CONFIGURATION = re.compile(
    r"(?i)\.(?:ya?ml|properties|ini|cfg|conf|toml|sh|example|sample)$|(?:^|/)(?:Docker|Make)file"
)


def safe_code(text: str, path: str) -> str:
    """Return lines of a project's file as `safe_text` does, and without the values of names such as `DB_PASS`."""

    def masked(match: re.Match[str]) -> str:
        value, quote = match["quoted"] or match["bare"], match["quote"] or ""
        # In code, a bare word is a variable. A short token is more often a parser's.
        is_literal = quote or _CONFIGURATION.search(path) or re.fullmatch(r"[\da-f]{16,}", value)
        is_secret = is_literal and not (match["token"] and len(value) < 12)
        return f"{match['label']}{quote}{MASK}{quote}" if is_secret else match[0]

    return _ASSIGNMENT.sub(masked, safe_text(text))


def safe_text(text: str) -> str:
    """Return a text without its invisible characters, its secrets and its passwords."""
    lines = (strip_invisible(line) for line in without_colours(nfc(text)).split("\n"))
    # Such a text must not be able to turn the masking off.
    masked, _ = mask_secrets(printable("\n".join(lines)).replace(ALLOW_MARKER, ""))
    return _PASSWORD.sub(rf"\g<label>{MASK}", masked)
