"""Delimited numbers, as people and spreadsheets save them."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NoReturn

import numpy as np

from spikingmot.arrays import Floats
from spikingmot.errors import InputError

MAX_FILE_BYTES = 2**29

_BLANK = ' \t,;"'
_MAX_TITLE_LINES = 100
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])")  # but not a spreadsheet's #REF! or #N/A
_NUMBER = re.compile(r"[-+]?([\d.]+(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_SURE_DECIMAL = re.compile(r"(\d\d|0)\.|\.(?!\d{3}\b)")
_FRACTION = re.compile(r"\.\d*$|$")
_ROWS_FOR_A_PATTERN = 100

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TextRows:
    """The numbers of a file, with enough of its text to name the line of a bad row."""

    path: Path
    values: Floats  # (rows, columns)
    header: list[str]  # the column names, if the file has them
    lines: list[str]  # the whole file, with all but the rows blanked

    def line_of(self, row: int) -> int:
        return [number for number, line in enumerate(self.lines, 1) if line][row]

    def refuse(self, row: int, reason: str) -> NoReturn:
        raise InputError(f"{self.path}, line {self.line_of(row)}: {reason}")


def read_text(path: Path) -> str:
    """The contents of a UTF-8 file that is within the size limit."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MiB. Split it.")
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def read_rows(path: Path) -> TextRows:
    """Read rows of equal length, split by commas, semicolons, tabs or spaces.

    Blank lines, `#` comments and the text above the first row are skipped. A named column of text
    is read as NaN.
    """
    lines = [line.rstrip(" \t,;") for line in read_text(path).split("\n")]
    filled = (n for n, line in enumerate(lines) if line.strip(_BLANK))
    start = next((n for n in islice(filled, _MAX_TITLE_LINES) if _is_row(lines[n])), len(lines))
    titles = [line for line in lines[:start] if line.strip(_BLANK)]
    if start == len(lines):
        text = [title for title in titles if not _COMMENT.match(title)]
        if len(text) > 1 or (text and "frame" not in text[0][:50].lower()):  # more than a header
            raise InputError(f"{path} is not UTF-8 text with rows of numbers.")
        return TextRows(path, np.empty((0, 0)), [], [])

    delimiter = _delimiter_of(lines[start])
    lines[:start] = [""] * start
    lines = ["" if line[:1] == "#" and _COMMENT.match(line) else line for line in lines]
    if delimiter in (";", "\t") or (delimiter is None and any("," in line for line in lines)):
        lines = _with_decimal_points(path, lines)
    header = _fields(titles[-1].lstrip("# "), delimiter) if titles else []
    text_columns = _text_columns(header, [line for line in lines if line], delimiter)
    parse = partial(
        np.loadtxt,
        delimiter=delimiter,
        quotechar='"',
        comments=None,
        ndmin=2,
        converters=dict.fromkeys(text_columns, lambda _: np.nan),
    )
    try:
        values = parse(lines)
    except ValueError:
        raise _locate_fault(path, lines, start, delimiter, parse) from None
    _check_last_value(path, lines)
    for column in text_columns:
        log.warning(f"{path}: the column {header[column]!r} holds text, and is not used.")
    return TextRows(path, values, header, lines)


def _is_row(line: str) -> bool:
    """Whether a line is largely numbers, so that a damaged first row is not taken for a title."""
    fields = re.findall(r'[^,;\s"]+', line[:1000])
    if _COMMENT.match(line) or (len(fields) > 5 and fields == [*map(str, range(len(fields)))]):
        return False  # a comment, or the header that pandas gives to unnamed columns
    return sum(bool(_NUMBER.fullmatch(field)) for field in fields) > min(2, len(fields) / 2)


def _delimiter_of(row: str) -> str | None:
    """None stands for any run of spaces."""
    if ";" in row:
        return ";"
    if re.search(r'[\d"] *\t', row):
        return "\t"
    return None if re.search(r'[\d"] +[-\d"]', row) else ","


def _fields(line: str, delimiter: str | None) -> list[str]:
    return [field.strip(_BLANK) for field in line.split(delimiter)]


def _with_decimal_points(path: Path, lines: list[str]) -> list[str]:
    """Turn decimal commas into points, unless every mark could as well be one of thousands."""
    pointed = [line.replace(",", ".") for line in lines]
    marked = [n for n, line in enumerate(pointed) if "." in line]
    if marked and not any(_SURE_DECIMAL.search(pointed[n]) for n in marked):
        raise InputError(
            f"{path}, line {marked[0] + 1}: a number such as 1.234 or 1,234 may be in thousands: "
            f"{lines[marked[0]][:120]!r}. Save the file without thousands separators."
        )
    return pointed


def _check_last_value(path: Path, lines: list[str]) -> None:
    """Refuse a file that stops, with no line break, short of the decimals that its rows pad to."""
    rows = [row for row in lines[-_ROWS_FOR_A_PATTERN:-1] if row]
    *usual, last = (_FRACTION.findall(row[-30:])[0] for row in [*rows, lines[-1]])
    widths = set(map(len, usual))
    is_padded = len(widths) == 1 and any(len(f) > 2 and f.endswith("0") for f in usual)
    if lines[-1] and is_padded and len(last) < max(widths):
        raise InputError(
            f"{path}, line {len(lines)}: the file seems cut short within its last value: "
            f"{lines[-1][:120]!r}. If it is whole, end it with a line break."
        )


def _text_columns(header: list[str], rows: list[str], delimiter: str | None) -> list[int]:
    """The named columns that hold no number in the first row or the last."""
    columns = zip(header, _fields(rows[0], delimiter), _fields(rows[-1], delimiter), strict=False)
    texts = [n for n, (_, *ends) in enumerate(columns) if not any(map(_NUMBER.fullmatch, ends))]
    return texts if len(rows) > 1 else []


def _locate_fault(
    path: Path,
    lines: list[str],
    start: int,
    delimiter: str | None,
    parse: Callable[[list[str]], object],
) -> InputError:
    """Bisect for the first line that does not parse beside the first row."""
    low, high = start, len(lines)
    while high - low > 1:
        middle = (low + high) // 2
        try:
            parse([lines[start], *lines[low:middle]])
            low = middle
        except ValueError:
            high = middle
    found, expected = (len(_fields(lines[n], delimiter)) for n in (low, start))
    reason = "a value is missing or is not a number"
    if found != expected:
        reason = f"expected {expected} values, as on line {start + 1}, but found {found}"
    return InputError(f"{path}, line {low + 1}: {reason}: {lines[low][:120]!r}")
