"""A grid from delimited text."""

import re
from itertools import chain

import numpy as np
import polars as pl

from ...core import INVISIBLE
from .._streams import Lines, Stream, read_lines
from ._delimited import SEPARATORS, split_blocks, split_lines
from ._expected import Expected
from ._grid import Grid, grid_of_cells
from ._header import MAX_HEADER_LINE, Rows, find_header, first_rows

MAX_COLUMNS = 2_000
_SPARE_COLUMNS = 3  # read past the last one, to notice a row that is too long


def read_text(stream: Stream, expected: Expected) -> Grid:
    """The first lines show the separator and the header; then the rest is split."""
    origin, text = str(stream.path), pl.col("text")
    blocks = map(_without_invisible, read_lines(stream))
    if (first := next(blocks, None)) is None:
        raise ValueError(f"{origin} has no rows.")
    head = (
        first.to_frame().head(MAX_HEADER_LINE).with_columns(text.str.strip_chars_end())
    )
    head = head.filter(text.str.strip_chars("".join(SEPARATORS)) != "")
    splits: dict[str, Rows] = {}
    for separator in SEPARATORS:
        marks = head["text"].str.count_matches(f"[{separator}]".replace(" ", r"\s"))
        most = min(max(marks, default=0) + 1, MAX_COLUMNS) + 1
        if most > 2 or not splits:  # any that does not occur gives what the first does
            splits[separator] = first_rows(split_lines(head, separator, most))
    separator, header = find_header(origin, splits, expected)
    _check_not_wrapped(origin, splits[separator])
    if header.width > MAX_COLUMNS:
        raise ValueError(
            f"{origin} has at least {header.width:,} columns, over the limit of "
            f"{MAX_COLUMNS:,}. Remove those that are not needed, and put one row on "
            "each line."
        )
    below = first.data.split(b"\n", header.line)[-1]
    body = chain([Lines(first.numbers[header.line :], below)], blocks)
    parts = split_blocks(stream.path, body, separator, header.width + _SPARE_COLUMNS)
    cells = (_to_width(origin, part, header.width, separator) for part in parts)
    return grid_of_cells(origin, cells, header, expected, "line")


def _without_invisible(lines: Lines) -> Lines:
    data = np.frombuffer(lines.data, np.uint8)
    beyond_ascii = pl.Series([data[data > 127].tobytes().decode()])  # seldom much
    if not beyond_ascii.str.contains(INVISIBLE).item():
        return lines
    return lines._replace(data=re.sub(INVISIBLE, "", lines.data.decode()).encode())


def _check_not_wrapped(origin: str, rows: Rows) -> None:
    """Refuse printed tuples or lists, whose marks would end up in the words."""
    wrapped = r"[(\[][^)\]\n]*(\n.*)*\n[^(\[\n]*[)\]],?|('.+'\n){2}'.+'(\n.*)?"
    if all(re.fullmatch(wrapped, "\n".join(row)) for _, row in rows):
        raise ValueError(
            f"{origin} has brackets or single quotes around its rows or words. Write "
            "them plainly, as in: owl,eat,vole"
        )


def _to_width(
    origin: str, rows: pl.DataFrame, width: int, separator: str
) -> pl.DataFrame:
    columns = [pl.col(name).fill_null("") != "" for name in rows.columns[1:]]
    wrong = pl.any_horizontal(columns[width:])
    if separator == " ":  # an empty field leaves no trace, and later ones would shift
        wrong |= pl.col("0").is_not_null() & pl.col(str(width - 1)).is_null()
    for line, row in first_rows(rows.filter(wrong).head(1)):
        found = "at least " * (len(row) == len(columns)) + str(len(row))
        raise ValueError(
            f"{origin}, line {line}: expected {width} fields separated by "
            f"{separator!r}, found {found}. Give every row the same columns, put a "
            "title only above a header, and quote a field that holds the separator."
        )
    return rows.select(rows.columns[: width + 1]).rechunk()
