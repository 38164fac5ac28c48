"""Make the text of an imported bug's record."""

from __future__ import annotations

import re
from collections.abc import Mapping

from cg_plugin.edits.new_files import with_sections
from cg_plugin.files.limits import RefusedError
from cg_plugin.importing.drafts import AttemptDraft, BugDraft, Fix, Refutation
from cg_plugin.importing.known import HASH_LENGTH
from cg_plugin.importing.references import regression_sources
from cg_plugin.model import Language
from cg_plugin.parse.cited_values import REMOVED
from cg_plugin.parse.item import read_item
from cg_plugin.text import collapse_whitespace, fenced, inline_code
from cg_plugin.vocabulary import CLAIMS, CONCLUSIONS, colon, spell
from cg_plugin.write.values import has_unclosed_block

# A code fence, a comment or a conflict marker. Even inside a line, it could hide what follows.
_OPENS_BLOCK = re.compile(r"```|~~~|<!--|<{7}")
_TRIAL_RECORD = "# B1\n\n## 4. Causes and Code Changes\n\n### A1\n\nCause:\n\n{}\n\n#### code index\n\nNULL\n"
# A sentence that only blames a commit or a pull request.
_BLAME = re.compile(
    r"(?im)(?:^|(?<=\.) )(?:(?:this|it) (?:is|was) )?(?:an? )?regression (?:introduced |caused )?(?:from|in|by|since) "
    r"(?:commit |PR )?(?:[0-9a-f]{7,64}|#\d+)(?:\.$|\Z)"
)
_SENTENCES = {
    "en": {"reverted": "Reverted in {}.", "regression": "A regression from {}."},
    "zh": {"reverted": "已在 {} 中回滚。", "regression": "由 {} 的修复引入。"},
}


class RecordWriter:
    """Words the values of imported bugs. `ids` has the id of every bug that has or is about to get a record."""

    def __init__(self, ids: Mapping[BugDraft, str], language: Language) -> None:
        self._ids, self._language = ids, language

    def item_fields(self, bug: BugDraft) -> dict[str, str]:
        """Return the item's fields that change as attempts are added. An empty value means no field."""
        closed = bug.last_day if bug.status == "Resolved" else ""
        return {"Issue": ", ".join(bug.issues), "Updated": bug.last_day, "Closed": closed}

    def fix_fields(self, fix: Fix) -> dict[str, str]:
        # A title needs backticks, and in a path with `__tests__` they keep a forge from showing bold text.
        needs_backticks = any(re.search(r"[ ,;]|__", test) for test in fix.tests)
        tests = ", ".join(
            f"`{test}`" if needs_backticks or fix.are_tests_removed else test for test in fix.tests
        )
        return {
            "Date": fix.last_day,
            "Commit": ", ".join(commit[:HASH_LENGTH] for commit in fix.commits),
            "Test": f"{tests} {REMOVED}" if tests and fix.are_tests_removed else tests,
            "Pull request": fix.pull_request,
            "Changelog": _field_value(fix.changelog),
        }

    def cause(self, fix: Fix) -> str:
        """Return the explanation, as code if Markdown or the format would take it for something else."""
        ids = [self._ids[bug] for bug in fix.regression_from if bug in self._ids]
        regression = _SENTENCES[self._language]["regression"].format(", ".join(ids)) if ids else ""
        # The sentence that links to the other bug replaces one that says the same with a hash.
        is_repeated = len(regression_sources(fix.cause)) <= len(ids)
        cause = _BLAME.sub("", fix.cause).strip("\n") if is_repeated else fix.cause
        if cause and not _is_plain_prose(cause):
            cause = fenced(cause)
        return "\n\n".join(filter(None, (cause, regression)))

    def refutation(self, refutation: Refutation) -> str:
        if refutation.reason:
            return _field_value(refutation.reason)
        return _SENTENCES[self._language]["reverted"].format(refutation.commit[:HASH_LENGTH])

    def new_record(self, bug: BugDraft) -> str:
        first = bug.fixes[0]
        fields = {"Status": bug.status, "CurrentAttempt": f"A{len(bug.attempts)}", "Imported": "git"}
        fields |= {"Date": first.first_day, **self.item_fields(bug)}
        conclusion = f"### {spell(CONCLUSIONS['bug'], self._language)}\n\nNULL"
        causes = "\n\n".join([conclusion, *(self._attempt(each) for each in bug.attempts)])
        bodies = ["NULL", "NULL", "NULL", causes, "NULL", "NULL"]
        title = inline_code(first.title) if _OPENS_BLOCK.search(first.title) else first.title
        return with_sections(f"{self._ids[bug]} {title}", _field_lines(fields), bodies, "bug", self._language)

    def _attempt(self, attempt: AttemptDraft) -> str:
        fix, refutation = attempt.fix, attempt.refutation
        fields = {"Status": "Refuted" if refutation else "Confirmed", **self.fix_fields(fix)} if fix else {}
        if refutation:
            fields |= {"RefutedBy": f"A{refutation.refuter}", "RefutedOn": refutation.day}
            fields["Refutation"] = self.refutation(refutation)
        cause = (self.cause(fix) if fix else "") or "NULL"
        label = spell(CLAIMS["bug"], self._language) + colon(self._language)
        claim = label + cause if cause[0].isalnum() else f"{label.rstrip()}\n\n{cause}"
        code = "\n".join(f"- {inline_code(path)}" for path in (fix.files if fix else ())) or "NULL"
        return "\n\n".join(
            filter(None, (f"### A{attempt.number}", _field_lines(fields), claim, "#### code index", code))
        )


def _is_plain_prose(text: str) -> bool:
    """Return whether a text reads back whole as a cause, with no warning and no link to a file."""
    try:
        item, problems, links = read_item("bugs/B1.md", _TRIAL_RECORD.format(text), "bug")
    except RefusedError:
        return False
    claims = [collapse_whitespace(each.claim.text) for each in item.attempts if each.claim]
    return claims == [collapse_whitespace(text)] and not (problems or links or has_unclosed_block(text))


def _field_value(text: str) -> str:
    """Return one line of text as it is, or as code if it would open a block or link to a file."""
    return (
        inline_code(text) if _OPENS_BLOCK.search(text) or re.search(r"\]\((?!https?://)|<img", text) else text
    )


def _field_lines(fields: Mapping[str, str]) -> str:
    return "\n".join(f"{name}: {value}" for name, value in fields.items() if value)
