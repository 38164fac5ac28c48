"""Render the SVG diagram on an item's page: its attempts in a row, with an arrow for each refutation."""

from __future__ import annotations

from functools import lru_cache

from markupsafe import Markup

from cg_plugin.model import Item
from cg_plugin.site.arcs import Arcs, AttemptNode
from cg_plugin.site.locale import Locale

STATUS_SYMBOLS = {"Refuted": "✕", "Confirmed": "✓", None: "○"}
# Up to this many attempts get a text label each. With more, each gets only a symbol and the diagram scrolls.
_MAX_LABELLED = 6


def attempt_diagram(item: Item, locale: Locale) -> Markup:
    nodes = [
        AttemptNode(each.id, each.status, tuple([name.removeprefix(f"{item.id}/") for name in each.refuters]))
        for each in item.attempts
    ]
    return _render(tuple(nodes), item.current_attempt, locale)


# Many items have exactly the same diagram.
@lru_cache(maxsize=512)
def _render(attempts: tuple[AttemptNode, ...], current: str | None, locale: Locale) -> Markup:
    labelled = len(attempts) <= _MAX_LABELLED
    step, radius = (120, 16) if labelled else (40, 15)
    x = {attempt.id: step // 2 + step * index for index, attempt in enumerate(attempts)}
    arcs = Arcs(attempts, step, locale("refutes") if labelled else "")
    y = radius + 3 + arcs.height
    row_width, height = step * len(attempts), y + radius + 24
    width = max(row_width, arcs.width)
    parts = [f'<path class="ct-rail" d="M{step // 2} {y}H{row_width - step // 2}"/>']
    if arcs.parts:
        parts.append(f'<g transform="translate(0 {y - radius - 2})">{"".join(arcs.parts)}</g>')
    parts += [
        _render_node(each, each.id == current, x[each.id], y, radius, labelled, locale) for each in attempts
    ]
    arrowhead = (
        '<marker id="ct-arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" '
        'orient="auto"><path d="M0 0L8 4L0 8z"/></marker>'
    )
    # The diagram shrinks to fit a phone, but only while it stays readable.
    min_width = width * (65 if labelled else 85) // 100
    # The links are laid over the SVG, because Material's instant navigation fails on a link inside one.
    links = "".join(
        f'<a href="#{each.id.lower()}" aria-label="{each.id} {locale.status(each.status) if each.status else ""}"></a>'
        for each in attempts
    )
    return Markup(
        f'<div style="max-width:{width}px;min-width:{min_width}px"><svg viewBox="0 0 {width} {height}" role="img" '
        f'aria-label="{locale("Attempts")}">{arrowhead if arcs.parts else ""}{"".join(parts)}</svg>'
        f'<p style="width:{100 * row_width / width:.4g}%">{links}</p></div>'
    )


def _render_node(
    attempt: AttemptNode, is_current: bool, x: int, y: int, radius: int, labelled: bool, locale: Locale
) -> str:
    """Return the SVG for one attempt: a circle with its id, and a caption below it."""
    verdict = locale.status(attempt.status) if attempt.status else ""
    symbol = STATUS_SYMBOLS[attempt.status]
    if verdict:
        caption = f"{symbol} {verdict}" if labelled else symbol
    else:
        caption = locale("current") if is_current and labelled else ""
    return (
        f'<g class="ct-{attempt.status}">'
        f'<circle cx="{x}" cy="{y}" r="{radius}"/><text class="ct-stop" x="{x}" y="{y + 4}">{attempt.id}</text>'
        f'<text x="{x}" y="{y + radius + 18}">{caption}</text></g>'
    )
