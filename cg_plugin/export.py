"""Export a tree as JSON or CSV, and provide the JSON Schema of the export."""

from __future__ import annotations

import csv
import io
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from cg_plugin import model
from cg_plugin.history import History
from cg_plugin.model import Document, Node, Tree
from cg_plugin.parse.planning import priority_of
from cg_plugin.proof.levels import Level, Proofs
from cg_plugin.releases import Releases
from cg_plugin.text import escape_controls, printable

_COLUMNS = (
    "id",
    "kind",
    "title",
    "status",
    "node",
    "priority",
    "reporter",
    "attempts",
    "refuted",
    "conclusion",
    "path",
    "opened",
    "changed",
    "closed",
)


class Proof(BaseModel):
    """How much an attempt's `Verified:` field counts for."""

    level: Level
    reason: str | None = Field(description="Why the proof is weak or stale.")


class Attempt(model.Attempt):
    """One attempt, gathered from the five sections that it is scattered over."""

    proof: Proof | None


class Item(model.Item):
    """A bug, a todo or an idea."""

    attempts: list[Attempt]  # type: ignore[assignment]
    verified: bool = Field(description="True only if the item's current fix is verified.")
    fixed_in: str | None = Field(description="The first release that has the item's fix, if that is known.")


class Export(BaseModel):
    """What `context-tree export` prints. Later versions add keys, and keep these."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    version: Literal[1] = Field(default=1, serialization_alias="schema")
    generated: bool
    nodes: list[Node]
    items: list[Item]
    unassigned: Node | None
    documents: list[Document]


def _exported_item(item: model.Item, proofs: Proofs, releases: Releases) -> Item:
    attempts = []
    for attempt in item.attempts:
        proof = proofs.of(item, attempt)
        exported = Proof(level=proof.level, reason=proof.reason) if proof else None
        attempts.append(Attempt(**dict(attempt), proof=exported))
    is_verified = proofs.fix_state(item) == "verified"
    more = {"attempts": attempts, "verified": is_verified, "fixed_in": releases.name_of(item)}
    return Item.model_validate(dict(item) | more)


def as_json(tree: Tree, proofs: Proofs, releases: Releases) -> str:
    export = Export(
        generated=tree.generated,
        nodes=tree.nodes,
        items=[_exported_item(item, proofs, releases) for item in tree.items],
        unassigned=tree.unassigned,
        documents=tree.documents,
    )
    return escape_controls(export.model_dump_json(indent=1, by_alias=True))


def json_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **Export.model_json_schema(mode="serialization"),
    }


def as_csv(tree: Tree, history: History, releases: Releases) -> str:
    """Return one row for each item. The text starts with a byte order mark, so that Excel reads it as UTF-8."""
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow([*_COLUMNS, *(["fixed_in"] if releases.by_item else [])])
    for item in tree.items:
        dates = history.dates(item)
        values = (
            item.id,
            item.kind,
            item.title,
            item.status,
            item.node,
            priority_of(item).label,
            item.reporter,
            str(len(item.attempts)),
            str(sum(attempt.status == "Refuted" for attempt in item.attempts)),
            item.conclusion.text if item.conclusion else None,
            item.path,
            dates.opened,
            dates.changed,
            dates.closed,
            *([releases.name_of(item)] if releases.by_item else []),
        )
        writer.writerow(map(_csv_cell, values))
    return "\ufeff" + output.getvalue()


def _csv_cell(value: str | None) -> str:
    """Escape a value so that a spreadsheet does not evaluate it as a formula."""
    cell = printable(value or "")
    return "'" + cell if cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell
