"""Read the dates of an export. Whether the day or the month comes first is decided once for all of them."""

from __future__ import annotations

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

from cg_plugin.errors import UsageError

# A date whose first two numbers are its day and its month, in either order.
_NUMERIC = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})[/.-] ?(\d{4}|\d\d)\b")
_CHINESE_MONTHS = "一 二 三 四 五 六 七 八 九 十 十一 十二".split()
# Jira writes a month's name in the user's language.
_OTHER_MONTHS = (
    "janv ene gen|févr fev|mär mrz mars|avr abr|mai mag|juin giu|juil lug|août ago|set|okt ott out||dez déc dic"
).split("|")


class _Words(parser.parserinfo):
    MONTHS = [  # noqa: RUF012
        (*english, f"{chinese}月", *others.split())  # type: ignore[misc]
        for english, chinese, others in zip(
            parser.parserinfo.MONTHS, _CHINESE_MONTHS, _OTHER_MONTHS, strict=True
        )
    ]


_PARSER = parser.parser(_Words())


def read_dates(texts: Collection[str], source: str) -> dict[str, datetime]:
    """Return the time that each text means, leaving out the texts that are not dates.

    Raises UsageError if the order of day and month cannot be told. `source` names the export in that message.
    """
    day_first = _is_day_first([match for text in texts if (match := _NUMERIC.match(text))], source)
    return {text: time for text in texts if (time := _read(text, day_first))}


def is_earlier(first: str, second: str) -> bool:
    """Return whether both ISO times are known and the first is earlier. A time with no zone is taken for UTC."""
    if not (first and second):
        return False
    one, other = (
        time.replace(tzinfo=time.tzinfo or UTC) for time in map(datetime.fromisoformat, (first, second))
    )
    return one < other


def _is_day_first(dates: list[re.Match[str]], source: str) -> bool:
    # No country writes the month first with dots.
    day_first = next((each for each in dates if int(each[1]) > 12 or each[2] == "."), None)
    month_first = next((each for each in dates if int(each[3]) > 12), None)
    advice = "Export it again with dates such as 2026-03-04. Nothing was written."
    if day_first and month_first:
        raise UsageError(
            f"{source} mixes two date orders: {day_first[0]} has the day first, and {month_first[0]} the month. "
            f"{advice}"
        )
    # 21/09/30 cannot be in 2030.
    if future := next(
        (each for each in dates if len(each[4]) == 2 and datetime.now().year % 100 + 1 < int(each[4]) < 32),
        None,
    ):
        raise UsageError(
            f"The date order in {source} is ambiguous: {future[0]} may have the year first. {advice}"
        )
    unclear = next((each for each in dates if int(each[1]) != int(each[3])), None)
    if unclear and not (day_first or month_first):
        raise UsageError(
            f"The date order in {source} is ambiguous: {unclear[0]} may have the day or the month first, and no "
            f"other date shows which. {advice}"
        )
    return day_first is not None


def _read(text: str, day_first: bool) -> datetime | None:
    with suppress(ValueError):
        time = datetime.fromisoformat(text)
        # Some trackers write the year 1 for "never".
        return time if time.year > 1970 else None
    text = re.sub(r"(?<=/)(\d\d?)月|\.(?=/)", lambda month: _month_name(month[1]), text)
    text = re.sub(r"(\d) ?年 ?(\d+) ?月 ?(\d+) ?日?", r"\1-\2-\3 ", text)
    text = re.sub(r"([上下])午 ?([\d:]+)|([\d:]+) ?([上下])午", _with_english_half_day, text)
    is_year_first = re.match(r"\d{4}", text) is not None
    is_day_first = day_first if _NUMERIC.match(text) else not is_year_first
    with suppress(ValueError, OverflowError):
        # The default fills in what the text lacks, so its year shows that the text is not a whole date.
        time = _PARSER.parse(text, datetime(1904, 1, 1), ignoretz=True, dayfirst=is_day_first)
        return time if time.year > 1970 else None
    return None


def _month_name(number: str | None) -> str:
    return f"{_CHINESE_MONTHS[(int(number) - 1) % 12]}月" if number else ""


def _with_english_half_day(time: re.Match[str]) -> str:
    return f" {time[2] or time[3]} {'AM' if '上' in time[0] else 'PM'}"
