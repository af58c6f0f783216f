"""Lines of text split into cells.

This uses polars' string functions. Its CSV reader cannot tell a short row from one with
empty fields, and takes a lone quote for the start of a field.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from statistics import median_high

import polars as pl

from .._utils import INVISIBLE
from ._column_rule import ColumnRule
from ._grid import HEAD_ROWS, Grid, first_rows, grid_of_rows, named_header
from ._streams import MAX_LINE_LENGTH, numbered_lines

_SEPARATORS = "\t;,| "
_HEAD_LENGTH = 50_000  # characters of each first line that show the separator
_QUOTED = '"[^"]*(?:""[^"]*)*"'
# SPARQL and KGTK put a language or a type after a quoted value.
_QUOTED_CELL = rf"""^ *(?:{_QUOTED}(?:@[\w-]+|\^\^\S+)?|'.*'@[\w-]+) *$"""
_PRINTED_TUPLE = re.compile(
    r"(?:[^\w(\[<']|\d)*+"  # a confidence, a number or a bullet
    r"(\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]|<[^<>]*>)[\s,.;]*"
    r"|[\[({\s]*'[^']*'\W+'[^']*'\W+'.*|.*\tRelation\(.*List\(.*|[\d.]+ Context\(.*"
)


def read_delimited(
    path: Path, texts: Iterator[str], rule: ColumnRule, header: bool | None
) -> Grid:
    """Find the separator from the first lines, and split the rest by it."""
    blocks = numbered_lines(path, texts, without=INVISIBLE)
    first = next(blocks)
    head = first.head(HEAD_ROWS).filter(pl.col("text").str.contains(r"[^\s;,|]"))
    head = head.with_columns(pl.col("text").str.head(_HEAD_LENGTH))
    tuples = [n for n, text in head.rows() if _PRINTED_TUPLE.fullmatch(text[:1000])]
    if 4 * len(tuples) > len(head):
        raise ValueError(
            f"{path}, line {tuples[0]}: a printed tuple, whose brackets or single "
            "quotes would end up in the words. Save the triples as JSON, or as a table "
            "with rows like: owl,eat,vole"
        )
    separator = _find_separator(head, rule, header)
    blocks = chain([first], blocks)
    # Between tabs or spaces a lone quote is a word, as corpus tools write it.
    rows = blocks if separator in "\t " else _join_quoted(path, blocks, separator)
    cells = (_split(block, separator) for block in rows)
    is_csv = separator in ",;|"
    return grid_of_rows(
        str(path), cells, rule, header, unit="line", expects_header=is_csv
    )


def _find_separator(head: pl.DataFrame, rule: ColumnRule, header: bool | None) -> str:
    """Take the first that gives a header, or else that splits most lines."""
    splits = {
        separator: first_rows(_split(head, separator)) for separator in _SEPARATORS
    }
    widths = {s: median_high([len(row) for _, row in splits[s]] or [0]) for s in splits}
    # Spaces come last: they would also split the words of a table with too few columns.
    fitting = max(_SEPARATORS[:-1], key=lambda s: min(widths[s], rule.min_width))
    fitting = fitting if widths[fitting] > 1 else " "
    for separator, rows in splits.items() if header is not False else ():
        if separator == " " != fitting:  # a row's running text could hold any names
            unsplit = {line for line, row in splits[fitting] if len(row) == 1}
            rows = [(line, row) for line, row in rows if line in unsplit]
        if named_header(rows, rule):
            return separator
    return fitting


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
        cells = cells.list.eval(
            pl.when(cell.str.contains(_QUOTED_CELL)).then(inner).otherwise(cell)
        )
    return block.select("line", cells=cells)


def _join_quoted(
    path: Path, blocks: Iterable[pl.DataFrame], separator: str
) -> Iterator[pl.DataFrame]:
    """Join the lines of a row whose quoted field holds line breaks."""
    # Such as: Al, 5" disk, or "Weird Al" Yankovic.
    opening = rf'[^"\s{separator}]'
    bare = rf'(?:"[^"\n{separator}]*" *)?{opening}[^\n{separator}]*'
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
