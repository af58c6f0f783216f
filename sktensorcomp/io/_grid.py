"""From rows of text to a table's columns: where it starts, and how wide it is."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from statistics import median_high
from typing import Any, NamedTuple

import polars as pl

from ._column_names import KNOWN_NAMES, column_key, is_count, is_unnamed
from ._column_rule import COUNT, ColumnRule, is_value

HEAD_ROWS = 100
MAX_COLUMNS = 2_000
NESTED = "[...]"  # stands for an array or an object in a cell
Rows = list[tuple[int, list[str]]]  # each row's place and cells
_BLANKS = " \t\xa0"


class Grid(NamedTuple):
    """A table's cells, whatever they came from."""

    labels: Sequence[Any]  # "" for a column with no name
    blocks: Iterator[tuple[pl.Series, Sequence[Any]]]  # the rows' places, and columns
    unit: str = "row"
    decimal_marks: str = ".,"


def first_rows(rows: pl.DataFrame) -> Rows:
    """Return the first rows that are not empty, less the empty cells at their ends."""
    found = []
    for line, cells in rows.head(HEAD_ROWS).iter_rows():
        row = [(cell or "").strip()[:200] for cell in cells[: MAX_COLUMNS + 1]]
        while row and not row[-1]:
            row.pop()
        found.append((line, row))
    return [(line, row) for line, row in found if row]


def named_header(rows: Rows, rule: ColumnRule) -> tuple[int, list[str]] | None:
    """Find the row that names the columns, if any row surely does."""
    found = []
    for (line, row), (_, below) in zip(rows, [*rows[1:], (0, [])], strict=False):
        heads_counts = is_count(row[-1]) and any(map(is_value, below[3:]))
        is_first = not any(at < line and len(other) >= len(row) for at, other in rows)
        has_names = (rule.is_header if is_first else rule.is_sure_header)(row)
        has_names |= heads_counts and len(row) == len(below)
        # Other spellings beside a number are a row, but pandas calls its counts 0.
        has_number = any(map(is_value, set(row) - {"0"}))
        is_plain = not has_number or "subject" in map(column_key, row)
        if (has_names and is_plain) or (_is_numbered(row) and not _are_codes(below)):
            found.append((line, row))
    return min(found, key=lambda each: len(each[1]), default=None)  # titles are longer


def grid_of_rows(
    origin: str,
    blocks: Iterator[pl.DataFrame],
    rule: ColumnRule,
    header: bool | None,
    unit: str,
    expects_header: bool = False,
) -> Grid:
    """Read blocks with the columns ``line`` and ``cells``, a list of strings."""
    first = next(blocks)
    if not (rows := first_rows(first)):
        raise ValueError(f"{origin} has no rows in its first {HEAD_ROWS} {unit}s.")
    where = f"{origin}, {unit}"
    start, labels = _find_header(where, rows, rule, header, expects_header)
    below = [row for line, row in rows if line > start]
    if not labels:  # the last column may be empty in most rows
        filled = first.filter(pl.col("line").is_in([line for line, _ in rows]))
        labels = [""] * min(
            median_high(filled["cells"].list.len()), max(map(len, below))
        )
    elif {(len(row), row[0].isdigit()) for row in below} == {(len(labels) + 1, True)}:
        labels = ["", *labels]  # R gives its rows' numbers no heading
    elif below and all(re.fullmatch(":?-+:?|", cell) for cell in below[0]):
        start = rows[-len(below)][0]  # Markdown's line under the header
    if len(labels) > MAX_COLUMNS:
        raise ValueError(
            f"{origin} has over {MAX_COLUMNS:,} columns, which is the limit. Remove "
            "those that are not needed, and put one row on each line."
        )
    body = chain([first.filter(pl.col("line") > start)], blocks)
    return Grid(labels, _columns(where, body, len(labels)), unit)


def _find_header(
    where: str, rows: Rows, rule: ColumnRule, header: bool | None, is_usual: bool
) -> tuple[int, list[str]]:
    """Return the header's place and cells, or 0 and none."""
    if header is False:
        return 0, []
    needed = min(median_high(len(row) for _, row in rows), rule.min_width)
    if (found := named_header(rows, rule)) is None:
        line, row = found = next(each for each in rows if len(each[1]) >= needed)
        if not header and _may_be_header(row, rows, rule, is_usual):
            raise ValueError(
                f"{where} {line}: cannot tell whether {row!r:.400} is a header, since "
                f"it does not name {', '.join(rule.layouts[0])}. If it is, pass "
                "header=True, or name the columns to read with columns=. If it is a "
                "row, pass header=False."
            )
        if not header:
            return 0, []
    # A title is unlike the rows below the header, and unlike other titles.
    shapes = [_shape(row) for line, row in rows if line != found[0]]
    for line, row in rows[: rows.index(found)]:
        is_long = sum(map(bool, row)) >= max(needed, 2) and not row[0].startswith("#")
        is_last = found == rows[-1] and len(row) == len(found[1])
        if is_long and (is_last or shapes.count(_shape(row)) > 1):
            raise ValueError(
                f"{where} {line}: looks like a row, but the header comes later, at "
                f"{found[0]}. Move the header to the top or delete what is above it; "
                "or, if there is none, pass header=False."
            )
    return found


def _shape(row: list[str]) -> list[tuple[bool, bool]]:
    return [(bool(cell), is_value(cell)) for cell in row]


def _are_codes(row: list[str]) -> bool:
    return all(map(is_unnamed, row[:3]))


def _is_numbered(row: list[str]) -> bool:
    """Tell whether it runs like ``V1, V2, V3``."""
    numbers = [re.sub(r"\D", "", cell) for cell in row if cell and is_unnamed(cell)]
    runs = ([str(first + i) for i in range(len(numbers))] for first in (0, 1))
    return len(numbers) >= max(len(row) - 1, 3) and numbers in runs


def _may_be_header(
    row: list[str], rows: Rows, rule: ColumnRule, is_usual: bool
) -> bool:
    """Tell whether a first row could be names that we do not know."""
    others = [other for _, other in rows if other is not row and len(other) > 1]
    verbs, keys = {other[1] for other in others}, set(map(column_key, row))
    is_unlike = bool(others) and _shape(row) not in map(_shape, others)
    if len(row) < rule.min_width:
        return False
    if any(map(is_value, row)):  # a year or pandas' 0 may head a column
        return is_usual and (is_unlike or (rule.value is COUNT and row[3:] == ["0"]))
    return (
        is_usual
        or (is_unlike and all(any(map(is_value, other)) for other in others))
        or bool(keys & {"subject", "verb", "object", "relation", "predicate"})
        or len(keys & KNOWN_NAMES) > 1
        or row[0].startswith(("#", "?"))
        # Its second cell is unlike the verbs below: by case, or since those recur.
        or (row[1][:1].isupper() and {verb[:1].islower() for verb in verbs} == {True})
        or (row[1] not in verbs and len(others) > 10 * len(verbs))
    )


def _columns(
    where: str, blocks: Iterable[pl.DataFrame], width: int
) -> Iterator[tuple[pl.Series, Sequence[Any]]]:
    for block in blocks:
        cells = pl.col("cells")
        odd = block.filter(cells.list.len() != width)
        filled = cells.list.eval(pl.element().str.strip_chars() != "")
        is_short = (cells.list.len() < width) & filled.list.any()
        for line, row in odd.filter(is_short | filled.list.slice(width).list.any())[
            :1
        ].rows():
            raise ValueError(
                f"{where} {line}: expected {width} fields, found {len(row)}: "
                f"{row!r:.200}. Give every row the same columns, put a title only "
                "above a header, and put no tab or unquoted separator in a field."
            )
        columns = (
            cells.list.get(i, null_on_oob=True).alias(str(i)) for i in range(width)
        )
        yield (
            block["line"],
            block.select(c.str.strip_chars(_BLANKS) for c in columns).get_columns(),
        )
