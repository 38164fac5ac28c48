"""Read the records of a tracker's export: JSON or CSV, in a file or in a folder of files."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from cg_plugin.errors import UsageError
from cg_plugin.files.decode import decode
from cg_plugin.files.limits import RefusedError
from cg_plugin.importing.progress import Progress
from cg_plugin.importing.tracker.columns import Columns, Row
from cg_plugin.text import shorten

_SUFFIXES = ("", ".json", ".jsonl", ".ndjson", ".csv", ".tsv")
_DELIMITERS = (",", ";", "\t", "|")
# A title and other remarks may take this many rows above the header.
_MAX_ROWS_ABOVE_HEADER = 20
# These fields of a record hold more of its own fields.
_WRAPPERS = ("issue", "pull", "fields")
_REQUIRED = ("id", "title")
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[{\]])')
_BETWEEN_DOCUMENTS = re.compile(r"[\s,\ufeff]*")
# What a tracker adds to a cell so that a spreadsheet takes it for text, and not for a formula or a number.
_SPREADSHEET_GUARD = re.compile(r"""\A(?:'(?=[=+@-])|="(.*)"\Z)""")


def read_exports(
    paths: Sequence[Path], columns: Columns, encoding: str | None, progress: Progress
) -> dict[str, list[Row]]:
    """Return the rows of each export. Raises UsageError if one of them cannot be read."""
    reader, exports = _Reader(columns, encoding), {}
    for path in paths:
        files = _files_in(path) if path.is_dir() else [path]
        reader.other_fields = []
        rows = [
            row for file in progress(files, "Reading the export", len(files)) for row in reader.rows(file)
        ]
        if not rows and reader.other_fields:
            raise _missing_column(path, reader.other_fields, columns)
        exports[str(path)] = rows
    if unused := columns.unused(reader.headers):
        raise UsageError(f"--column: the export has no column '{unused[0]}'. {_listed(list(reader.headers))}")
    return exports


def _files_in(folder: Path) -> list[Path]:
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if not any(part.startswith(".") or part == "__MACOSX" for part in path.relative_to(folder).parts)
        # A file such as LICENSE has no suffix either.
        if path.suffix.lower() in _SUFFIXES and not path.name.isupper() and path.is_file()
    ]
    if not files:
        raise UsageError(f"{folder} has no JSON or CSV file.")
    return files


class _Reader:
    def __init__(self, columns: Columns, encoding: str | None) -> None:
        self._columns, self._encoding = columns, encoding
        # The headers and the field names of all the issues that were read.
        self.headers: dict[str, None] = {}
        # The fields of the current export's JSON object that is most like an issue without being one.
        self.other_fields: list[str] = []

    def rows(self, file: Path) -> Iterator[Row]:
        try:
            text = decode(file.read_bytes(), self._encoding).text
        except OSError as error:
            raise UsageError(f"{file} cannot be read: {error.strerror}.") from None
        except RefusedError:
            raise UsageError(
                f"{file} is not a text file in a known encoding. Save it as JSON or as CSV, in UTF-8."
            ) from None
        if not text.strip():
            raise UsageError(f"{file} is empty. The command that exported it may have failed.")
        return self._json_rows(file, text) if _JSON_START.match(text) else self._csv_rows(file, text)

    def _json_rows(self, file: Path, text: str) -> Iterator[Row]:
        """Read JSON documents that follow each other, as in JSON Lines or in pages that were joined."""
        decoder, position = json.JSONDecoder(strict=False), 0
        while (gap := _BETWEEN_DOCUMENTS.match(text, position)) and gap.end() < len(text):
            try:
                document, position = decoder.raw_decode(text, gap.end())
                records = list(self._issues_in(document))
            except (ValueError, RecursionError) as error:
                raise UsageError(f"{file} is not valid JSON, or was cut short: {error}.") from None
            for record in records:
                self.headers |= dict.fromkeys(record)
                yield self._columns.row(record, str(file), "GitHub" if "number" in record else "JSON")

    def _issues_in(self, value: Any) -> Iterator[dict[str, Any]]:
        """Yield the outermost objects that have an id and a title."""
        if isinstance(value, dict):
            for name in (each for each in _WRAPPERS if isinstance(value.get(each), dict)):
                value = value | value[name] | {name: None}
            names = self._columns.names_of(value)
            if names.issuperset(_REQUIRED):
                yield value
                return
            if len(names) >= len(self._columns.names_of(self.other_fields)) and "total" not in value:
                self.other_fields = list(value)
            # An issue that lacks its title may still hold a milestone that has one.
            value = [] if "id" in names else list(value.values())
        for each in value if isinstance(value, list) else ():
            yield from self._issues_in(each)

    def _csv_rows(self, file: Path, text: str) -> Iterator[Row]:
        csv.field_size_limit(max(len(text), csv.field_size_limit()))
        delimiter, header, header_line = self._find_header(text)
        if not self._is_header(header):
            raise _missing_column(file, header, self._columns)
        body = io.StringIO(text.split("\n", header_line - 1)[-1])
        reader, line = csv.reader(body, delimiter=delimiter, strict=True), header_line
        try:
            for cells in reader:
                place, line = f"{file}:{line}", header_line + reader.line_num
                # Each page of an export has its own header, and Jira's may differ from page to page.
                if cells[:1] and cells[0].lstrip("\ufeff") == header[0] and self._is_header(cells):
                    header = [header[0], *cells[1:]]
                    self.headers |= dict.fromkeys(header)
                elif any(map(str.strip, cells)):
                    yield self._columns.row(_record(header, cells, place), place, "CSV")
        except csv.Error as error:
            raise UsageError(
                f"{file}:{line} is not valid CSV: {error}. A quotation mark may be missing, or the file was cut short."
            ) from None

    def _is_header(self, cells: list[str]) -> bool:
        return self._columns.names_of(cells).issuperset(_REQUIRED)

    def _find_header(self, text: str) -> tuple[str, list[str], int]:
        """Return the delimiter, the cells and the line of the first row that has the most known columns."""
        lines = islice(io.StringIO(text), _MAX_ROWS_ABOVE_HEADER)
        candidates = [
            (delimiter, next(csv.reader([line], delimiter=delimiter), []), number)
            for number, line in enumerate(lines, 1)
            for delimiter in _DELIMITERS
        ]
        return max(
            candidates, key=lambda each: (len(self._columns.names_of(each[1])), -each[2], len(each[1]))
        )


def _record(header: list[str], cells: list[str], place: str) -> dict[str, list[str]]:
    """Return the cells of a row by their header. Jira repeats a column for each of its values."""
    if any(map(str.strip, cells[len(header) :])):
        raise UsageError(
            f"{place} has {len(cells)} cells, but the header has {len(header)}. A text with a delimiter needs quotes."
        )
    record: dict[str, list[str]] = {name.strip(): [] for name in header}
    for name, cell in zip(header, cells, strict=False):
        record[name.strip()].append(_SPREADSHEET_GUARD.sub(r"\1", cell))
    return record


def _missing_column(path: Path, headers: list[str], columns: Columns) -> UsageError:
    missing = [name for name in _REQUIRED if name not in columns.names_of(headers)]
    options = " ".join(f"--column {name}=HEADER" for name in missing)
    return UsageError(
        f"{path} has no column for the {' or the '.join(missing)} of an issue. {_listed(headers)} "
        f"Export it again with that column, or name it with {options}."
    )


def _listed(headers: list[str]) -> str:
    return f"Its columns are: {shorten(', '.join(dict.fromkeys(headers)), 400)}."
