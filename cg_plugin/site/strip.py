"""The drawing above an item's cards: its attempts in a row, and an arc for each refutation."""

from __future__ import annotations

from functools import lru_cache

from markupsafe import Markup

from cg_plugin.model import Item
from cg_plugin.site.arcs import Arcs, Stop
from cg_plugin.site.locale import Locale

MARKS = {"Refuted": "✕", "Confirmed": "✓", None: "○"}
# Up to this many attempts have room for a word each. More get a mark, and the strip scrolls.
_ROOMY = 6


def strip(item: Item, locale: Locale) -> Markup:
    stops = [
        Stop(each.id, each.status, tuple([name.removeprefix(f"{item.id}/") for name in each.refuters]))
        for each in item.attempts
    ]
    return _draw(tuple(stops), item.current_attempt, locale)


# Most items share their shape with many others.
@lru_cache(maxsize=512)
def _draw(attempts: tuple[Stop, ...], current: str | None, locale: Locale) -> Markup:
    roomy = len(attempts) <= _ROOMY
    step, radius = (120, 16) if roomy else (40, 15)
    x = {attempt.id: step // 2 + step * index for index, attempt in enumerate(attempts)}
    arcs = Arcs(attempts, step, locale("refutes") if roomy else "")
    y = radius + 3 + arcs.height
    row, height = step * len(attempts), y + radius + 24
    width = max(row, arcs.width)
    parts = [f'<path class="ct-rail" d="M{step // 2} {y}H{row - step // 2}"/>']
    if arcs.parts:
        parts.append(f'<g transform="translate(0 {y - radius - 2})">{"".join(arcs.parts)}</g>')
    parts += [_stop(each, each.id == current, x[each.id], y, radius, roomy, locale) for each in attempts]
    arrow = (
        '<marker id="ct-arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" '
        'orient="auto"><path d="M0 0L8 4L0 8z"/></marker>'
    )
    # It may shrink to fit a phone, but only so far.
    least = width * (65 if roomy else 85) // 100
    # The links lie over the drawing: Material's instant navigation fails on a link inside an SVG.
    links = "".join(
        f'<a href="#{each.id.lower()}" aria-label="{each.id} {locale.status(each.status) if each.status else ""}"></a>'
        for each in attempts
    )
    return Markup(
        f'<div style="max-width:{width}px;min-width:{least}px"><svg viewBox="0 0 {width} {height}" role="img" '
        f'aria-label="{locale("Attempts")}">{arrow * bool(arcs.parts)}{"".join(parts)}</svg>'
        f'<p style="width:{100 * row / width:.4g}%">{links}</p></div>'
    )


def _stop(attempt: Stop, is_current: bool, x: int, y: int, radius: int, roomy: bool, locale: Locale) -> str:
    verdict = locale.status(attempt.status) if attempt.status else ""
    current = locale("current") if is_current else ""
    words = f"{MARKS[attempt.status]} {verdict}" if verdict else current
    under = words if roomy else MARKS[attempt.status] * bool(verdict)
    return (
        f'<g class="ct-{attempt.status}">'
        f'<circle cx="{x}" cy="{y}" r="{radius}"/><text class="ct-stop" x="{x}" y="{y + 4}">{attempt.id}</text>'
        f'<text x="{x}" y="{y + radius + 18}">{under}</text></g>'
    )
