"""A small, consistent, fictional tree that each rule's example edits. The tests run every example."""

from __future__ import annotations

ROOT = "root_index.md"
CART = "Cart-module/index.md"
TAX = "Tax-module/index.md"
BUG = "Cart-module/bugs/B1.md"
OTHER_BUG = "Cart-module/bugs/B2.md"

_RELATIONS = "## Related modules and nodes\n\n### Related\n\n{}\n\n### Sub\n\n{}\n\n"
_BUG = """# {id} {title}

Reporter: Human
Status: {status}
CurrentAttempt: A2

## 1. Symptoms

{symptoms}

## 2. Follow-up Corrections

{events}

## 3. Reproduction

### A1
Add three items.

## 4. Causes and Code Changes

### Current Valid Conclusion
Round once, at the end.

### A1
{first}

Cause: The tax rate is stale.

### A2
{second}

Cause: Each line is rounded.

#### code index
- `src/total.py`
  Round the sum.

## 5. Tests

- A1: Still off.
- {test}: Exact.
"""

TREE = {
    ROOT: "# Shop\n\n"
    + _RELATIONS.format("NULL", "#### [Cart](Cart-module/index.md)\n\n#### [Tax](Tax-module/index.md)"),
    CART: "# Cart\n\n"
    + _RELATIONS.format("#### [Tax](../Tax-module/index.md)", "NULL")
    + "## Bug\n\n### [B1 Total is a cent off](bugs/B1.md)\nStatus: Resolved\n\n"
    + "### [B2 Refund is a cent off](bugs/B2.md)\nStatus: Open\n\n## Todo\n\nNULL\n",
    TAX: "# Tax\n\n" + _RELATIONS.format("#### [Cart](../Cart-module/index.md)", "NULL") + "## Bug\n\nNULL\n",
    BUG: _BUG.format(
        id="B1",
        title="Total is a cent off",
        status="Resolved",
        symptoms="The total is 9.98, not 9.99.",
        events="- A1 / Refuted: The rate was right.",
        first="Status: Refuted\nRefutedBy: A2\nRefutation: A fresh rate gives the same total.",
        second="Status: Confirmed",
        test="[A2](tests/B1-A2.md)",
    ),
    OTHER_BUG: _BUG.format(
        id="B2",
        title="Refund is a cent off",
        status="Open",
        symptoms="The refund is 9.98.",
        events="NULL",
        first="Status: Refuted\nRefutedBy: B1/A1\nRefutation: See B1.",
        second="Status: Confirmed",
        test="A2",
    ),
    "Cart-module/bugs/tests/B1-A2.md": "# B1 A2\n\n500 carts, all exact.\n",
}
