"""Translate findings into the site's language.

`locales/zh-findings.json` maps each message id to a template with the same placeholders as the English one.
A rule's reason has the key `<rule name>.reason`.
"""

from __future__ import annotations

import json
from pathlib import Path

from cg_plugin.checks.registry import Rule
from cg_plugin.messages import Message
from cg_plugin.model import Language


class Wording:
    """The text of findings in one language. Text that has no translation stays in English."""

    def __init__(self, language: Language) -> None:
        path = Path(__file__).with_name("locales") / "zh-findings.json"
        self._catalogue: dict[str, str] = json.loads(path.read_bytes()) if language == "zh" else {}

    def reason(self, rule: Rule) -> str:
        """Return a rule's reason as one paragraph of Markdown."""
        return self._catalogue.get(f"{rule.name}.reason", " ".join(rule.reason.split()))

    def translate(self, text: str) -> str:
        """Return a message or a remedy as plain text. A string that is not a `Message` is not changed."""
        if not isinstance(text, Message):
            return text
        arguments = {
            name: self.translate(value) if isinstance(value, Message) else value
            for name, value in text.arguments.items()
        }
        return self._catalogue.get(text.id, text.template).format(**arguments)
