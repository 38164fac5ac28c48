"""Remove secrets and this machine's paths from what a test run printed, so that it can be published."""

from __future__ import annotations

import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from urllib.parse import quote, unquote

from cg_plugin.files.secrets import MASK, mask_secrets
from cg_plugin.text import printable, without_colours

# Matches the names of variables and options that hold secrets.
_SECRET_NAME = re.compile(
    r"(?i)token|secret|passw|passphrase|credential|authorization|(?:key|pass|[_-]pwd?|auth|cookie|dsn|salt|webhook)s?(?![a-z])"
)
# A long value of letters and digits is masked whatever its variable is called.
_LOOKS_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\S{12,}")
# A password or a token before the host of an address, or of a database's name as Go writes it.
_URL_PASSWORD = re.compile(
    r"(?<=://)(?:[^\s:/@]*:(\S+)|([^\s:/@]{8,}))@|(?<![\w:/])\w+:([^\s:/@]+)@(?=tcp\(|unix\()"
)
_JSON_SETTING = re.compile(r"""["']([\w.-]+)["']: *["']([^"']+)""")
# `name=value` or `--name value`, as in a command line, a connection string or a URL's query.
_SETTING = re.compile(r"""(?=(?<![\w-])(?:(-*[\w.-]+)=|(--[\w-]+) +)(?:"([^"]+)"|'([^']+)'|([^\s;&'"]+)))""")
# A password that the output itself labels. It may come from a file, so that its value is not known here.
_LABELLED_PASSWORD = re.compile(
    r"""(?i)(?:passw(?:or)?d|secret|api_?key)['"]?(?:: *|=(?!=))(?:b?'([^']+)'|"([^"]+)"|([^\s;&,'")]+))"""
)
# Masking a value such as "true" or "test" would garble the output.
_ORDINARY_VALUES = ("true", "false", "none", "test")
_ELLIPSIS = r"(?:\.\.\.|…)"
_SHORTEST_FRAGMENT, _LONGEST_FRAGMENT = 3, 80


class Redactor:
    """Knows the secrets of the environment and of a test command."""

    def __init__(self, command: Sequence[str]) -> None:
        spellings = {each for secret in _secrets(command) for each in _spellings(secret)}
        self._patterns = [_pattern(each) for each in sorted(spellings, key=len, reverse=True)]

    def redact(self, text: str) -> str:
        """Return the text without colours, secrets or this machine's folders."""
        text = _without_local_paths(without_colours(text))
        for pattern in self._patterns:
            text = pattern.sub(MASK, text)
        for pattern in (_URL_PASSWORD, _LABELLED_PASSWORD):
            text = pattern.sub(_mask_group, text)
        return mask_secrets(printable(text))[0]


def _mask_group(match: re.Match[str]) -> str:
    start, end = match.span(match.lastindex or 0)
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]


def _secrets(command: Sequence[str]) -> Iterator[str]:
    """Yield the secret values in the environment and in the command, and the passwords inside other values."""
    settings = [*os.environ.items(), *(pair for pair in pairwise(command) if pair[0].startswith("--"))]
    settings += [(match[1], match[2]) for word in command if (match := re.fullmatch(r"([\w.-]+)=(.+)", word))]
    for text in (*os.environ.values(), *command):
        yield from (match[match.lastindex or 0] for match in _URL_PASSWORD.finditer(text))
        yield from (value for name, value in _JSON_SETTING.findall(text) if _SECRET_NAME.search(name))
        inner = (
            (match[1] or match[2], match[3] or match[4] or match[5]) for match in _SETTING.finditer(text)
        )
        yield from (value for name, value in inner if _SECRET_NAME.search(name))
    yield from (value for name, value in settings if _SECRET_NAME.search(name))
    yield from (
        value for value in os.environ.values() if _LOOKS_RANDOM.fullmatch(value) and not _is_path(value)
    )


def _is_path(value: str) -> bool:
    return os.path.isabs(value) or os.path.exists(value)


def _spellings(secret: str) -> set[str]:
    """Return the ways in which a program may print a value. `_pattern` allows for added backslashes."""
    spellings = {secret, unquote(secret), ascii(secret)[1:-1], *secret.splitlines()}
    # A value such as "Bearer abc123" is often used without its first word.
    spellings |= {word for word in secret.split()[1:] if len(word) > 5}
    with suppress(UnicodeError):
        spellings |= {quote(secret, safe=""), repr(secret.encode())[2:-1]}
    without_backslashes = {each.replace("\\", "") for each in spellings}
    return {each for each in without_backslashes if len(each) > 3 and each.lower() not in _ORDINARY_VALUES}


def _pattern(secret: str) -> re.Pattern[str]:
    """Return a pattern for the secret, and for the part of it that is left where a runner shortens a value."""

    def escaped(text: str) -> str:
        return r"\\*".join(map(re.escape, text))

    lengths = range(min(len(secret) - 1, _LONGEST_FRAGMENT), _SHORTEST_FRAGMENT - 1, -1)
    starts = "|".join(escaped(secret[:length]) for length in lengths)
    ends = "|".join(escaped(secret[-length:]) for length in lengths)
    whole = escaped(secret) if len(secret) > 5 else rf"(?<!\w){escaped(secret)}(?!\w)"
    return re.compile(rf"{whole}|(?:{starts})(?={_ELLIPSIS})|(?:(?<=\.\.\.)|(?<=…))(?:{ends})")


def _without_local_paths(text: str) -> str:
    text = re.sub(r"""(?:[A-Za-z]:)?[/\\][^\s"'(:]*[/\\](?=(?:site-packages|node_modules)[/\\])""", "", text)
    folders = [value for value in os.environ.values() if os.path.isabs(value) and value.count(os.sep) > 2]
    replacements = dict.fromkeys((*folders, sys.prefix, sys.base_prefix, tempfile.gettempdir()), "…")
    replacements[os.path.expanduser("~")] = "~"
    for path in sorted(replacements, key=len, reverse=True):
        if len(path) > 1:
            text = re.sub(rf"(?<![\w.]){re.escape(path)}(?![\w.-])", replacements[path], text)
    return text
