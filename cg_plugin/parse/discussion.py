"""Extract the discussion of an idea, whose entries look like `- C1 / Human: text`."""

from __future__ import annotations

import re

from cg_plugin.model import Event, Location
from cg_plugin.parse.excerpt import BULLET, Excerpt, block_ends, dedent

_COMMENT = re.compile(
    rf"{BULLET}?\*{{0,2}}[CcＣ](\d{{1,6}})\*{{0,2}} ?(?:[/／] ?([^:：]{{1,60}}))?[:：]\*{{0,2}}"
)


def read_discussion(body: Excerpt) -> list[Event]:
    """Return an event for each comment. Text above the first comment is an event with no label."""
    labels = {line.number: match for line in body.lines if (match := _COMMENT.match(line.syntax))}
    events = []
    if text := body.before(min(labels, default=body.end)).text():
        location = Location(body.path, text.line)
        events.append(Event(label="", verdict=None, actor=None, text=text.text, location=location))
    for (line, label), end in zip(labels.items(), block_ends(list(labels), body.end), strict=True):
        text = body.between(line, end).text(first_line=label.string[label.end() :].strip())
        event = Event(
            label=f"C{int(label[1])}",
            verdict=None,
            actor=label[2] and label[2].strip(" *"),
            text=dedent(text.text) if text else "",
            location=Location(body.path, line),
        )
        events.append(event)
    return events
