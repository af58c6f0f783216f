"""Split lines of text into columns, finding the separator and the header.

Lines are split by polars' string functions. Its CSV reader cannot tell a short row from
one with empty fields, and takes a lone quote for the start of a field.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from statistics import median_high
from typing import Any, NamedTuple

import polars as pl

from .._utils import INVISIBLE
from ._columns import (
    COUNT,
    KNOWN_NAMES,
    ColumnRule,
    column_key,
    is_named_like,
    is_unnamed,
    is_value,
)
from ._streams import MAX_LINE_LENGTH, split_lines

Rows = dict[int, list[str]]  # cells, by line
_HEAD_ROWS, _MAX_COLUMNS = 100, 2_000
_SEPARATORS = "\t;,| "
_QUOTED = '"[^"]*(?:""[^"]*)*"'
# SPARQL and KGTK put a language or a type after a quoted value.
_QUOTED_CELL = rf"""^ *(?:{_QUOTED}(?:@[\w-]+|\^\^\S+)?|'.*'@[\w-]+) *$"""
_PRINTED_TUPLE = re.compile(
    r"(?:[^\w(\[<']|\d)*+"  # a confidence, a number or a bullet
    r"(\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]|<[^<>]*>)[\s,.;]*"
    r"|[\[({\s]*'[^']*'\W+'[^']*'\W+'.*|.*\tRelation\(.*List\(.*|[\d.]+ Context\(.*"
)


class Grid(NamedTuple):
    """A table's cells, whatever they came from."""

    labels: Sequence[Any]  # "" for a column with no name
    blocks: Iterator[tuple[pl.Series, Sequence[Any]]]  # the rows' places, and columns
    unit: str = "row"
    decimal_marks: str = ".,"
    typed: Iterable[Any] = ()  # each whole column in its own type, if that is not text
    range_index: tuple[str, int, int] | None = None  # a key's name, start and step


def grid_of_text(
    path: Path, texts: Iterator[str], rule: ColumnRule, header: bool | None
) -> Grid:
    """Find the separator from the first lines, and split the rest by it."""
    texts = (text if text.isascii() else re.sub(INVISIBLE, "", text) for text in texts)
    blocks = (
        pl.DataFrame({"text": lines}).with_row_index("line", first)
        for first, lines in split_lines(path, texts)
    )
    head = (first := next(blocks)).head(_HEAD_ROWS)
    head = head.with_columns(pl.col("text").str.head(50_000))
    head = head.filter(pl.col("text").str.contains(r"[^\s;,|]"))
    tuples = [n for n, text in head.rows() if _PRINTED_TUPLE.fullmatch(text[:1000])]
    if 4 * len(tuples) > len(head):
        raise ValueError(
            f"{path}, line {tuples[0]}: a printed tuple, whose brackets or single "
            "quotes would end up in the words. Save the triples as JSON, or as a table "
            "with rows like: owl,eat,vole"
        )
    separator, lines = _find_separator(head, rule, header), chain([first], blocks)
    # Between tabs or spaces a lone quote is a word, as corpus tools write it.
    is_csv = separator in ",;|"
    rows = _join_quoted(path, lines, separator) if is_csv else lines
    cells = (_split(block, separator) for block in rows)
    return grid_of_rows(path, cells, rule, header, "line", expects_header=is_csv)


def _find_separator(head: pl.DataFrame, rule: ColumnRule, header: bool | None) -> str:
    """Pick the first separator that gives a header, or else that splits most lines."""
    splits = {s: first_rows(_split(head, s)) for s in _SEPARATORS}
    widths = {s: median_high(list(map(len, splits[s].values())) or [0]) for s in splits}
    # Spaces come last: they would also split the words of a table with too few columns.
    fitting = max(_SEPARATORS[:-1], key=lambda s: min(widths[s], rule.min_width))
    if widths[fitting] < 2:
        fitting = " "
    else:  # a row's running text could hold any names
        unsplit = (line for line, row in splits[fitting].items() if len(row) == 1)
        splits[" "] = {line: splits[" "].get(line, [""]) for line in unsplit}
    named = (s for s in splits if header is not False and _find_header(splits[s], rule))
    return next(named, fitting)


def _split(block: pl.DataFrame, separator: str) -> pl.DataFrame:
    text, cell = pl.col("text"), pl.element()
    has_quotes = block["text"].str.join("\n").str.contains("\"|'@").item()
    if separator == " ":
        cells = text.str.extract_all(rf"{_QUOTED}(?:\s|$)|\S+")
    elif separator == "\t" or not has_quotes:
        cells = text.str.split(separator)
    else:
        field = f"(?: *{_QUOTED} *|[^{separator}]*)[{separator}]"
        cells = (text + separator).str.extract_all(field).list.eval(cell.str.head(-1))
    if has_quotes:
        inner = cell.str.replace(r"""(?s)^ *["'](.*)["'][^"']*$""", "$1")
        inner = inner.str.replace_all('""', '"', literal=True)
        is_quoted = cell.str.contains(_QUOTED_CELL)
        cells = cells.list.eval(pl.when(is_quoted).then(inner).otherwise(cell))
    return block.select("line", cells=cells)


def _join_quoted(
    path: Path, blocks: Iterable[pl.DataFrame], separator: str
) -> Iterator[pl.DataFrame]:
    """Join the lines of a row whose quoted field holds line breaks."""
    # Such as: Al, 5" disk, or "Weird Al" Yankovic.
    bare = rf'(?:"[^"\n{separator}]*" *)?[^"\s{separator}][^\n{separator}]*'
    field = rf"[^\S\n]*(?:{_QUOTED}[^\S\n]*|{bare})?"
    row = rf"{field}(?:[{separator}]{field})*\n"
    rest = pl.DataFrame()
    for block in blocks:
        block = pl.concat([rest, block]) if len(rest) else block
        if not block["text"].str.contains('"', literal=True).any():
            yield block
            continue
        text = (block["text"] + "\n").str.join("")
        rows = text.str.extract_all(f"{row}|(?s:.+)")[0]  # the last may be no whole row
        rows = rows if rows[-1:].str.contains(f"^{row}$").item() else rows[:-1]
        n_lines = rows.str.count_matches("\n", literal=True)
        lines = block["line"].gather(n_lines.cum_sum() - n_lines)
        rest = block[int(n_lines.sum()) :]  # its field may end in the next block
        if rest["text"].str.len_chars().sum() > MAX_LINE_LENGTH:
            break
        if len(rows):
            yield pl.DataFrame({"line": lines, "text": rows.str.head(-1)})
    if len(rest):
        raise ValueError(
            f"{path}, line {rest['line'][0]}: a quoted field does not end properly. "
            'Close the quote; write a quote inside a field as "".'
        )


def first_rows(block: pl.DataFrame) -> Rows:
    """Return the first rows that are not empty, without their trailing empty cells."""
    rows = {}
    for line, cells in block.head(_HEAD_ROWS).iter_rows():
        rows[line] = [(cell or "").strip()[:200] for cell in cells[: _MAX_COLUMNS + 1]]
        while rows[line] and not rows[line][-1]:
            rows[line].pop()
    return {line: row for line, row in rows.items() if row}


def grid_of_rows(
    path: Path,
    blocks: Iterator[pl.DataFrame],
    rule: ColumnRule,
    header: bool | None,
    unit: str = "row",
    expects_header: bool = False,
) -> Grid:
    """Read blocks with the columns ``line``, from 1, and ``cells``, lists of str."""
    where, start = f"{path}, {unit}", 0
    if not (rows := first_rows(first := next(blocks))):
        raise ValueError(f"{path} has no rows in its first {_HEAD_ROWS} {unit}s.")
    if header is not False:
        start = _find_start(where, rows, rule, header, expects_header)
    labels, below = rows.get(start), [row for n, row in rows.items() if n > start]
    if not labels:  # the last column may be empty in most rows
        widths = first.filter(pl.col("line").is_in(list(rows)))["cells"].list.len()
        labels = [""] * min(median_high(widths), max(map(len, below)))
    elif {(len(row), row[0].isdigit()) for row in below} == {(len(labels) + 1, True)}:
        labels = ["", *labels]  # R gives its rows' numbers no heading
    elif below and all(re.fullmatch(":?-+:?|", cell) for cell in below[0]):
        start = list(rows)[-len(below)]  # Markdown's line under the header
    if len(labels) > _MAX_COLUMNS:
        raise ValueError(
            f"{path} has over {_MAX_COLUMNS:,} columns, which is the limit. Remove "
            "those that are not needed, and put one row on each line."
        )
    body = chain([first.filter(pl.col("line") > start)], blocks)
    return Grid(labels, (_columns(where, b, len(labels)) for b in body), unit)


def _find_header(rows: Rows, rule: ColumnRule) -> int:
    """Return the line that surely names the columns, or 0."""
    found, widest = [], 0
    for (line, row), below in zip(rows.items(), [*rows.values(), []][1:], strict=True):
        heads_counts = is_named_like(row[-1], "count") and any(map(is_value, below[3:]))
        has_names = rule.is_header(row, surely=len(row) <= widest)
        has_names |= heads_counts and len(row) == len(below)
        # Other spellings beside a number are a row, but pandas calls its counts 0.
        has_number = any(map(is_value, set(row) - {"0"}))
        has_names &= not has_number or "subject" in map(column_key, row)
        if has_names or (_is_numbered(row) and not all(map(is_unnamed, below[:3]))):
            found.append(line)
        widest = max(widest, len(row))
    return min(found, key=lambda line: len(rows[line]), default=0)  # titles are longer


def _is_numbered(row: list[str]) -> bool:
    """Tell whether a row is numbered like ``V1, V2, V3``."""
    numbers = [re.sub(r"\D", "", cell) for cell in row if cell and is_unnamed(cell)]
    runs = ([str(first + i) for i in range(len(numbers))] for first in (0, 1))
    return len(numbers) >= max(len(row) - 1, 3) and numbers in runs


def _find_start(
    where: str, rows: Rows, rule: ColumnRule, header: bool | None, is_usual: bool
) -> int:
    """Return the header's line, or 0. Raise if that is ambiguous."""
    needed = min(median_high(map(len, rows.values())), rule.min_width)
    if not (start := _find_header(rows, rule)):
        start = next(line for line, row in rows.items() if len(row) >= needed)
        if not header and _may_be_header(rows[start], rows, rule, is_usual):
            raise ValueError(
                f"{where} {start}: cannot tell whether {rows[start]!r:.400} is a "
                f"header, since it does not name {', '.join(rule.layouts[0])}. If it "
                "is, pass header=True, or name the columns to read with columns=. If "
                "it is a row, pass header=False."
            )
        if not header:
            return 0
    # A title is unlike the rows below the header, and unlike other titles.
    shapes = [_shape(row) for line, row in rows.items() if line != start]
    for line, row in rows.items():
        is_long = sum(map(bool, row)) >= max(needed, 2) and not row[0].startswith("#")
        is_last = start == max(rows) and len(row) == len(rows[start])
        if line < start and is_long and (is_last or shapes.count(_shape(row)) > 1):
            raise ValueError(
                f"{where} {line}: looks like a row, but the header comes later, at "
                f"{start}. Move the header to the top or delete what is above it; or, "
                "if there is none, pass header=False."
            )
    return start


def _shape(row: list[str]) -> list[tuple[bool, bool]]:
    return [(bool(cell), is_value(cell)) for cell in row]


def _may_be_header(
    row: list[str], rows: Rows, rule: ColumnRule, is_usual: bool
) -> bool:
    """Tell whether a first row could be names that we do not know."""
    if len(row) < rule.min_width:
        return False
    others = [other for other in rows.values() if other is not row and len(other) > 1]
    verbs, keys = {other[1] for other in others}, set(map(column_key, row))
    is_unlike = bool(others) and _shape(row) not in map(_shape, others)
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


def _columns(where: str, block: pl.DataFrame, width: int) -> tuple[pl.Series, Any]:
    """Turn rows into columns. Only empty cells may be missing or left over."""
    cells = pl.col("cells").list
    filled = cells.eval(pl.element().str.strip_chars() != "").list
    is_wrong = ((cells.len() < width) & filled.any()) | filled.slice(width).list.any()
    for line, row in block.filter(cells.len() != width).filter(is_wrong)[:1].rows():
        raise ValueError(
            f"{where} {line}: expected {width} fields, found {len(row)}: {row!r:.200}. "
            "Give every row the same columns, put a title only above a header, and put "
            "no tab or unquoted separator in a field."
        )
    columns = (cells.get(i, null_on_oob=True).alias(str(i)) for i in range(width))
    stripped = block.select(column.str.strip_chars(" \t\xa0") for column in columns)
    return block["line"], stripped.get_columns()
