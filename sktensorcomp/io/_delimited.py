"""Text files split into numbered lines and fields."""

import csv
import os
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path
from statistics import median_high
from typing import NamedTuple

import polars as pl

MAX_LINE_LENGTH = 1_000_000
MAX_HEADER_LINE = 100
MAX_COLUMNS = 2_000
_BLOCK_LENGTH = 1 << 22
_SEPARATORS = ("\t", ";", ",", "|", " ")
_QUOTED = r'"(?:[^"]|"")*"'


class Fields(NamedTuple):
    """A file's header (empty if it has none), its cells, and each row's line."""

    header: list[str]
    cells: pl.DataFrame
    lines: pl.Series


def column_key(name: object) -> str:
    """Reduce a column's name to what matters: ``Subject_1`` is ``subject1``."""
    return re.sub(r"[\s_-]", "", str(name)).lower()


def existing_file(source: str | os.PathLike, name: str) -> Path:
    """Return the path of the file that should hold `name`, or say what is wrong."""
    path = Path(source).expanduser()
    if path.is_dir():
        raise ValueError(f"{path} is a folder; {name} must be one file.")
    if not path.exists():
        raise FileNotFoundError(f"Cannot read {name}: there is no file {path}.")
    return path


def read_lines(path: Path) -> Iterator[pl.DataFrame]:
    """Yield a UTF-8 file in blocks, with columns ``line`` (from 1) and ``text``."""
    first = 1
    with path.open(encoding="utf-8-sig") as file:
        while True:
            try:
                text = file.read(_BLOCK_LENGTH) + file.readline(MAX_LINE_LENGTH + 1)
            except UnicodeDecodeError:
                raise ValueError(
                    f"{path} is not UTF-8 text. Unpack it if it is compressed, or save "
                    "it again as text in UTF-8 (in a spreadsheet: 'CSV UTF-8')."
                ) from None
            if not text:
                return
            lines = pl.Series("text", text.removesuffix("\n").split("\n"))
            too_long = lines.str.len_chars() > MAX_LINE_LENGTH
            if too_long.any():
                raise ValueError(
                    f"{path}, line {first + too_long.arg_true()[0]}: longer than "
                    f"{MAX_LINE_LENGTH:,} characters. Put one row on each line."
                )
            yield lines.to_frame().with_row_index("line", first)
            first += len(lines)


def read_fields(path: Path, headers: Sequence[Collection[str]]) -> Fields:
    """Split a delimited file, whose header holds all the names of one of `headers`."""
    blocks = read_lines(path)
    first = next(blocks, None)
    head = [] if first is None else first.head(MAX_HEADER_LINE).rows()
    head = [(line, text) for line, text in head if text.strip("".join(_SEPARATORS))]
    if first is None or not head:
        raise ValueError(f"{path} has no rows in its first {MAX_HEADER_LINE} lines.")
    separator, start, header, width = _find_layout(path, head, headers)
    if width > MAX_COLUMNS:
        raise ValueError(
            f"{path} has {width:,} columns, over the limit of {MAX_COLUMNS:,}. Remove "
            "those that are not needed, and put one row on each line."
        )

    parts = []
    body = chain([first.filter(pl.col("line") > start)], blocks)
    for rows in _split(path, body, separator):
        _check_width(path, rows, width, separator)
        fields = pl.col("fields").list
        cells = {
            str(i): fields.get(i, null_on_oob=True).str.strip_chars(" \t\xa0")
            for i in range(width)
        }
        parts.append(rows.select("line", **cells))
    table = pl.concat(parts)
    if header:  # files joined end to end repeat it
        repeats = (pl.col(str(i)).eq_missing(name) for i, name in enumerate(header))
        table = table.filter(~pl.all_horizontal(repeats))
    return Fields(header, table.drop("line"), table["line"])


def _find_layout(
    path: Path, head: list[tuple[int, str]], headers: Sequence[Collection[str]]
) -> tuple[str, int, list[str], int]:
    """Return the separator, the header's line (or 0), its names, and the width."""
    splits = {
        separator: [(line, _split_one(text, separator)) for line, text in head]
        for separator in _SEPARATORS
    }
    for separator, rows in splits.items():
        found = [
            (len(fields), line, fields)
            for line, fields in rows
            if any(set(map(column_key, fields)) >= set(names) for names in headers)
        ]
        if found:
            _, start, header = min(found)  # a title may mention the names too
            _check_titles(path, rows, start, header)
            return separator, start, header, len(header)

    def columns_found(separator: str) -> int:
        usual = median_high(len(fields) for _, fields in splits[separator])
        return min(usual, *map(len, headers))

    separator = max(_SEPARATORS, key=columns_found)
    rows = splits[separator]
    line, fields = next((row for row in rows if len(row[1]) > 1), rows[0])
    names_some = set(map(column_key, fields)) & set(chain(*headers))
    if names_some and not any(map(_is_number, fields)):
        return separator, line, fields, max(len(fields) for _, fields in rows)
    return separator, 0, [], median_high(len(fields) for _, fields in rows)


def _check_titles(
    path: Path, rows: list[tuple[int, list[str]]], start: int, header: list[str]
) -> None:
    """Refuse to skip, as a title, a line that is shaped like the rows below."""

    def shape(fields: list[str]) -> list[tuple[bool, bool]]:
        return [(bool(field), _is_number(field)) for field in fields]

    below = [shape(fields) for line, fields in rows if line > start]
    for line, fields in rows:
        if line < start and len(fields) == len(header) and shape(fields) in below:
            raise ValueError(
                f"{path}, line {line}: looks like a row, but the header is on line "
                f"{start}. Move the header to the top, or delete the lines above it."
            )


def _is_number(field: str) -> bool:
    return re.fullmatch(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?", field) is not None


def _split_one(text: str, separator: str) -> list[str]:
    """Split a line leniently, leaving out the empty fields at its end."""
    quoted = "" if separator == "\t" else rf" *{_QUOTED} *(?=[{separator}]|$)|"
    if separator == " ":
        fields = re.findall(rf"{_QUOTED}|\S+", text)
    else:
        fields = re.findall(rf"({quoted}[^{separator}]*)[{separator}]?", text)
    fields = [re.sub(r'^"(.*)"$', r"\1", field.strip()).strip() for field in fields]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _split(
    path: Path, blocks: Iterator[pl.DataFrame], separator: str
) -> Iterator[pl.DataFrame]:
    """Yield blocks with columns ``line`` and ``fields``."""
    text, field = pl.col("text"), pl.element()
    for block in blocks:
        has_quotes = block["text"].str.contains('"', literal=True).any()
        if has_quotes and separator not in "\t ":
            yield _split_quoted(path, block, blocks, separator)
            continue
        if separator == " ":
            fields = text.str.extract_all(rf"{_QUOTED}|\S+")
        else:
            fields = text.str.split(separator)
        if has_quotes:  # only a whole field is quoted here: a lone quote is a word
            inner = field.str.slice(1).str.head(-1).str.replace_all('""', '"')
            is_quoted = field.str.contains(f"^{_QUOTED}$")
            fields = fields.list.eval(pl.when(is_quoted).then(inner).otherwise(field))
        yield block.select("line", fields=fields)


def _split_quoted(
    path: Path, block: pl.DataFrame, rest: Iterator[pl.DataFrame], separator: str
) -> pl.DataFrame:
    """Split by the rules of CSV, reading on into `rest` if a row crosses blocks."""
    first, n_lines = block["line"][0], 0

    def texts() -> Iterator[str]:
        nonlocal n_lines
        for part in chain([block], rest):
            n_lines += len(part)
            yield from part["text"].str.strip_chars_end() + "\n"

    reader = csv.reader(
        texts(), delimiter=separator, skipinitialspace=True, strict=True
    )
    lines, rows = [first], []
    try:
        for fields in reader:
            # polars builds strings far faster than lists, so it splits them again.
            rows.append("\x1f".join(fields))
            if reader.line_num == n_lines:
                break
            lines.append(first + reader.line_num)
    except csv.Error as error:
        raise ValueError(
            f"{path}, line {lines[-1]}: a quoted field does not end properly "
            f'({error}). Close the quote; write a quote inside a field as "".'
        ) from None
    numbers = pl.Series(lines, dtype=block["line"].dtype)
    return pl.DataFrame({"line": numbers, "fields": pl.Series(rows).str.split("\x1f")})


def _check_width(path: Path, rows: pl.DataFrame, width: int, separator: str) -> None:
    fields, length = pl.col("fields"), pl.col("fields").list.len()
    # Between spaces an empty field leaves no trace, and later ones would shift.
    short = length.is_between(1, width - 1) & pl.lit(separator == " ")
    surplus = fields.list.slice(width).list.join("").str.contains(r"\S")
    wrong = rows.filter(short | (length > width)).filter(short | surplus)
    if len(wrong):
        line, found = wrong.row(0)
        raise ValueError(
            f"{path}, line {line}: expected {width} fields separated by "
            f"{separator!r}, found {len(found)}. Give every row the same columns, put "
            "a title only above a header, and quote a field that holds the separator."
        )
