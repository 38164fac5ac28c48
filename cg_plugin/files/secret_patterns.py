"""The patterns that find credentials, and the tests that rule out placeholders and other false positives.

In each pattern, the secret is the group named `value` if there is one, and otherwise the first group.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from cg_plugin.messages import Message

# Tokens that begin with a prefix which identifies their issuer.
_TOKENS = {
    Message("secret.aws-access-key", "an AWS access key"): r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])",
    Message(
        "secret.github-token", "a GitHub token"
    ): r"gh[pousr]_[A-Za-z0-9]{36,255}|github_pat_[A-Za-z0-9_]{40,255}",
    Message(
        "secret.gitlab-token", "a GitLab token"
    ): r"gl(?:pat|rtr?|dt|ptt|cbt|oas|agent|soat|ft|imt|ffct)-[\w.-]{19,255}[\w-]",
    Message("secret.google-key", "a Google key"): r"AIza[\w-]{35}|ya29\.[\w-]{40,}+|GOCSPX-[\w-]{28}",
    Message("secret.alibaba-cloud-key", "an Alibaba Cloud key"): r"LTAI[A-Za-z0-9]{12,24}(?![A-Za-z0-9])",
    Message("secret.tencent-cloud-key", "a Tencent Cloud key"): r"AKID[A-Za-z0-9]{32}(?![A-Za-z0-9])",
    Message("secret.volcengine-key", "a Volcengine key"): r"AKLT[A-Za-z0-9]{40,}+",
    Message("secret.slack-token", "a Slack token"): r"(?:xox[abceprs]|xapp)-\d[A-Za-z0-9-]{20,255}",
    Message("secret.stripe-key", "a Stripe key"): r"(?:[sr]k_live|whsec)_[A-Za-z0-9]{20,255}",
    Message(
        "secret.registry-token", "a registry token"
    ): r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{50,}+|hf_[A-Za-z0-9]{34,}+|dckr_[op]at_[\w-]{24,}+",
    Message(
        "secret.api-key", "an API key"
    ): r"(?:sk|xai|pplx|nvapi|tskey|PMAK|pul)-[\w-]{32,}+|(?:do[opr]_v1_|dapi)[a-f0-9]{32,64}"
    r"|(?:gsk|r8|glsa|glc|shp(?:at|ca|pa|ss)|lin_api|ntn|sbp|sb_secret|figd|sntry[su]|sq[apu])_[\w+/=-]{30,}+"
    r"|SG\.[\w-]{20,}+\.[\w-]{40,}+|(?:hv[sb]\.|ATATT3|dp\.[ps]t\.)[\w=-]{40,}+|AGE-SECRET-KEY-1[A-Z0-9]{58}",
    Message("secret.json-web-token", "a JSON web token"): r"eyJ[\w-]{10,}+\.eyJ[\w-]{7,}+\.[\w-]{20,}+",
}
# Secrets that can be recognised only by the text before them.
_IN_CONTEXT = (
    (
        Message("secret.aws-secret-key", "an AWS secret key"),
        r"(?i:secret_?access_?key)[\"' =:]{1,6}([A-Za-z0-9/+]{40})(?![A-Za-z0-9/+])",
    ),
    (
        Message("secret.azure-key", "an Azure key"),
        r"(?:AccountKey|SharedAccessKey)=([A-Za-z0-9/+]{40,100}={0,2})",
    ),
    (
        Message("secret.slack-webhook", "a Slack webhook"),
        r"hooks\.slack\.com/services/([A-Z0-9]{8,14}/[A-Z0-9]{8,14}/[A-Za-z0-9]{24})",
    ),
    (
        Message("secret.chat-webhook", "a chat webhook"),
        r"/(?:bot/v2/hook/|robot/send\?access_token=|webhook/send\?key=|api/webhooks/\d++/|bot\d{8,}+:)([\w-]{32,}+)",
    ),
    (
        Message("secret.bearer-token", "a bearer token"),
        r"(?i:bearer)\s{1,8}[*`]{0,2}((?=[A-Za-z._~+/-]{0,200}\d)[\w.~+/-]{16,}+=*+)",
    ),
    (
        Message("secret.bearer-token", "a bearer token"),
        r"(?i:authorization)[\"':\s=]{1,8}(?i:bearer|basic|token)\s{1,8}([\w.~+/-]{20,}+=*+)",
    ),
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    # The key is lines of base64 after optional headers. The lines may be quoted, indented or joined by a literal
    # \n.
    r"(?:[\s>\"',+]|\\[rn]|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,200}+){0,200}+"
    r"([A-Za-z0-9+/]{32,}+=*+(?:(?:[\s>\"',]|\\[rn]){1,40}+(?:[A-Za-z0-9+/]{16,}+=*+|[A-Za-z0-9+/=]++(?=\s*+-)))*+)"
)
# A URL's user may be a variable or an email address. Its password may contain `@`, or `/` if it is an AWS key.
_NOT_IN_URL = r"\s/\"'`@\u3000-\u303f\uff00-\uffef"
_URL_WITH_PASSWORD = (
    rf"://(?P<user>(?:\$\{{[^{{}}\s]{{0,100}}+\}}|[^{_NOT_IN_URL}:<>|]){{0,100}}+(?:@[\w.-]{{1,100}}+)?):"
    rf"(?P<value>[A-Za-z0-9/+]{{40}}(?=@)|[^{_NOT_IN_URL}]{{1,200}}+(?:@[^{_NOT_IN_URL}.:?,]{{1,100}}+(?=@))*+)"
    r"@(?P<host>[\w.\[\]:${}\u3400-\u9fff-]{1,255})"
)

_PLACEHOLDER = re.compile(
    r"x{4}|\*{3}|\.{3}|…|0{8}|example|redacted|placeholder|changeme|your[_-]|[_-]here$"
    # The signature of the sample token on jwt.io.
    r"|\.SflKxwRJSMeKKF2QT4fwpMeJf36POk6yJV_adQssw5c$",
    re.IGNORECASE,
)
_PASSWORD_PLACEHOLDER = re.compile(
    r"^[<{\[(].*[>}\])]$|[$#%][{(]|\{\{|^%[sv]$|^%\w+%$|^\$(?:[A-Z_][A-Z0-9_]*|[A-Za-z_:]+\d?|\d)$|^[A-Z]+(?:_[A-Z]+)+$"
    r"|^(?i:(?:my|db|the|your|some|user)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|x+|\*+))$|密码|口令|^[^!-~]+$"
)
# Text after a colon that is not a password: a port and the rest of a URL, or an image's tag and digest.
_PORT_OR_TAG = re.compile(r"\d{2,5}(?:[,;)\]|]|[^!-~]|\?.*=|#[a-z_=-]*@).*|.*@sha(?:256|384|512):.*")
# These passwords are not secrets if the host is local.
_DEFAULT_PASSWORDS = frozenset(
    "postgres mysql root admin guest test dev minioadmin rabbitmq redis mongo 123456".split()
)
_LOCAL_HOST = re.compile(
    r"(?:[\w-]+|127\.[\d.]+|0\.0\.0\.0|\[::1\]|.*\.localhost|host\.docker\.internal)(?::\d*)?\.?"
)
_ENDS_IN_ESCAPE = re.compile(r"(?:\\[nrt]|%[0-9A-F]{2}|\[[0-9;]*m)\Z")
_WORDS = re.compile(r"(?:[A-Za-z][a-z]*+\d{0,3}+(?:[-_.]|$))++|\d+")


class SecretPattern(NamedTuple):
    """A kind of secret, with the pattern that finds it and the test that a match must also pass."""

    name: str
    pattern: re.Pattern[str]
    is_real: Callable[[re.Match[str]], bool]


@cache
def secret_patterns() -> list[SecretPattern]:
    def compiled(name: str, pattern: str, is_real: Callable[[re.Match[str]], bool]) -> SecretPattern:
        return SecretPattern(name, re.compile(pattern, re.ASCII), is_real)

    return [
        compiled(
            Message("secret.private-key", "a private key"),
            _PRIVATE_KEY,
            lambda match: len(set(match[1])) > 12,
        ),
        *(compiled(name, f"({pattern})", _is_token) for name, pattern in _TOKENS.items()),
        *(compiled(name, pattern, _is_real_value) for name, pattern in _IN_CONTEXT),
        compiled(Message("secret.url-password", "a URL with a password"), _URL_WITH_PASSWORD, _is_password),
    ]


def _is_real_value(match: re.Match[str]) -> bool:
    """Return False for ordinary words such as `authentication-middleware-v2`, and for placeholders."""
    value = match[1]
    is_words = _WORDS.fullmatch(value) and max(map(len, re.split("[-_.]", value))) < 20
    is_name = is_words or re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+(?:_?\d)?", value)
    return len(set(value)) > 6 and not is_name and not _PLACEHOLDER.search(value)


def _is_token(match: re.Match[str]) -> bool:
    before = match.string[max(match.start() - 12, 0) : match.start()]
    # A match inside a longer word, as in base64, is not a token. An escape sequence or a colour code is not part of
    # a word.
    in_word = re.search(r"[A-Za-z0-9]\Z", before) and not _ENDS_IN_ESCAPE.search(before)
    # This rules out a branch name such as `sk-1234-fix-login-on-k8s`.
    is_token_like = _has_mixed_case_and_digits(match[1]) or re.search(r"[A-Za-z0-9]{16}", match[1])
    return not in_word and bool(is_token_like) and _is_real_value(match)


def _has_mixed_case_and_digits(value: str) -> bool:
    return len(value) > 7 and all(
        any(map(is_in_class, value)) for is_in_class in (str.isupper, str.islower, str.isdigit)
    )


def _is_password(match: re.Match[str]) -> bool:
    user, host, value = match["user"], match["host"], match["value"].replace("\\", "")
    # This rules out a repository address such as `git@host:name@v1`.
    if "@" in user and not _has_mixed_case_and_digits(value):
        return False
    if (
        _PLACEHOLDER.search(value)
        or _PASSWORD_PLACEHOLDER.search(value)
        or _PORT_OR_TAG.fullmatch(f"{value}@{host}")
    ):
        return False
    return not (_LOCAL_HOST.fullmatch(host) and (value == user or value.lower() in _DEFAULT_PASSWORDS))
