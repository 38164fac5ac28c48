"""The sentences of findings. Each has an id and arguments, so that nothing depends on its English wording."""

from __future__ import annotations

from typing import Any


class Message(str):
    """The English text of a message, together with the id and the arguments that it was made from.

    Translations and baselines use the id and the arguments. An argument may itself be a message.

        Message("missing-status", "{item} has no status.", item="B7")
    """

    id: str
    template: str
    arguments: dict[str, object]

    def __new__(cls, message_id: str, template: str, /, **arguments: object) -> Message:
        message = super().__new__(cls, template.format(**arguments))
        message.id, message.template, message.arguments = message_id, template, arguments
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str, str], dict[str, Any]]:
        return (self.id, self.template), self.arguments
