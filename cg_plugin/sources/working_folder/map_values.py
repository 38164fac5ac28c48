"""Take values out of the map, and remember which fields were taken, so that the others can be reported."""

from __future__ import annotations

from typing import Any

from cg_plugin.files.json_with_lines import JsonObject, JsonString
from cg_plugin.files.limits import RefusedError
from cg_plugin.files.secrets import mask_secrets
from cg_plugin.messages import Message
from cg_plugin.model import Field, Location, Problem, Text
from cg_plugin.parse.problems import Problems
from cg_plugin.sources.working_folder.store import MAP
from cg_plugin.vocabulary import EMPTY

REMEDY = Message(
    "unreadable-file.restore-map.remedy", "Restore the map, or let Context Guard write it again."
)


class MapValues:
    """The map's secrets are not masked yet, because masking could break its JSON. Each value is masked here."""

    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        # Each object that was read, with the keys that were taken from it, by the object's identity.
        self._taken: dict[int, tuple[JsonObject, set[str]]] = {}

    def take(self, data: JsonObject, *keys: str) -> None:
        """Record that these fields are published, or hold nothing for a reader."""
        self._taken.setdefault(id(data), (data, set()))[1].update(keys)

    def omitted_keys(self) -> set[str]:
        """Return the names of the fields that have a value and were never taken."""
        return {
            key
            for data, taken in self._taken.values()
            for key, value in data.items()
            if key not in taken and value and not (isinstance(value, str) and value.strip() in EMPTY)
        }

    def text(self, data: JsonObject, *keys: str) -> Text | None:
        """Return the first of the keys' values that is not empty, with its secrets masked and reported."""
        for key in keys:
            value: Any = data.get(key)
            self.take(data, *(each for each in keys if data.get(each) == value))
            if isinstance(value, list) and all(isinstance(each, str) for each in value):
                value = JsonString("\n".join(value), value[0].line if value else 0)
            if isinstance(value, list | dict):
                message = Message("unreadable-file.json-string", "'{key}' should be a string.", key=key)
                raise RefusedError(message, REMEDY, getattr(value, "line", data.line))
            line = getattr(value, "line", data.line)
            text, secrets = mask_secrets(
                "" if value is None else str(value).replace("\r\n", "\n").replace("\0", "").strip()
            )
            for _, kind in secrets:
                message = Message("secret", "This looks like {kind}.", kind=kind)
                if (found := ("secret", Problem(Location(MAP, line), message))) not in self._problems:
                    self._problems.append(found)
            if text and text not in EMPTY:
                return Text(MAP, line, text)
        return None

    def string(self, data: JsonObject, key: str) -> str:
        return text.text if (text := self.text(data, key)) else ""

    def optional_string(self, data: JsonObject, key: str) -> str:
        """Like `string`, but a value of another type is left out instead of refused."""
        self.take(data)
        return self.string(data, key) if isinstance(data.get(key), str) else ""

    def field(self, data: JsonObject, name: str, key: str) -> Field | None:
        text = self.text(data, name)
        return Field(MAP, text.line, key, name, text.text, absorbed=True) if text else None

    def objects(self, data: JsonObject, key: str) -> list[JsonObject]:
        """Return the list of objects under a key. The key `test` may also have a single object or a string."""
        value = data.get(key) or []
        if key == "test" and not isinstance(value, list):
            value = [value if isinstance(value, JsonObject) else JsonObject({"summary": value})]
        if not isinstance(value, list) or not all(isinstance(each, JsonObject) for each in value):
            message = Message("unreadable-file.json-list", "'{key}' should be a list of objects.", key=key)
            raise RefusedError(message, REMEDY, getattr(value, "line", data.line))
        self.take(data, key)
        return value

    def optional_objects(self, data: JsonObject, key: str) -> list[JsonObject]:
        """Like `objects`, but anything that is not an object in a list is left out instead of refused."""
        value = data.get(key)
        found = [each for each in value if isinstance(each, JsonObject)] if isinstance(value, list) else []
        self.take(data, *([key] if found == value else []))
        return found
