"""Writing tables, in which users' words stay text."""

import codecs
import json
import re
import sys
from collections.abc import Container, Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path

import polars as pl
from numpy.lib.format import write_array_header_1_0

from .._utils import atomic_write
from ._common import ESCAPES

# English names, and the abbreviations of other European languages.
_CALENDAR = (
    "jan(?:uary?|v)?|feb(?:ruary?)?|mar(?:ch|s|z)?|apr(?:il)?|ma[yi]|ju[nl][eiy]?|"
    "aug(?:ust)?|sep(?:t|tember)?|o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?|"
    "f[eé]vr?|m[äa]?rz?|mrt|a[vb]r|mag|mei|juin|juil|giu|lug|ago|ao[uû]t|set|ott|out|"
    "d[éi]c|ene|gen|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
)
# What a spreadsheet may take for a formula, a truth value, a date or a number.
_CONVERTED = (
    r"(?is)^(\P{L}.*|"
    "true|false|wahr|falsch|vrai|faux|verdadero|verdadeiro|vero|falso|(?:on)?waar|"
    rf"(?:(?:{_CALENDAR})[\s,./-]*){{1,2}}\d(?:[\d\s,.:/'-]|[ap]m|st|[nr]d|th)*|"
    r"(?:e|r|kr|rs|usd|eur|gbp|chf|[a-z]{1,2}\$)[\s.+-]*\d[\d\s,.]*)$"
)
PART_NAME = r"part-\d{12}\.parquet"
_VALUES_PER_WRITE = 2**19
# What any program would read as the same number.
_PLAIN_NUMBER = r"^(-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?)?$"


def write_table(
    frames: Iterable[pl.DataFrame],
    output: Path | None,
    as_json: bool,
    header: Sequence[str] = (),
    numbers: Container[str] = (),
) -> None:
    """Write batches of rows as CSV or JSON Lines, to a file or to standard output.

    In CSV, a last column of arrays fills as many cells as a ``header`` names, and in
    the columns named in ``numbers``, text that is a plain number is written bare.
    """
    is_csv = output.suffix.lower() == ".csv" if output else not as_json
    with atomic_write(output) if output else nullcontext(sys.stdout.buffer) as file:
        if is_csv and output:
            file.write(codecs.BOM_UTF8)  # or a spreadsheet garbles accented words
        for number, frame in enumerate(frames):
            if is_csv and number == 0:
                names = _csv_cells(pl.Series(header or frame.columns))
                file.write(f"{','.join(names)}\n".encode())
            frame = frame.with_columns(pl.col(pl.Binary).bin.encode("hex"))
            size = _VALUES_PER_WRITE // len(header or frame.columns) or 1
            for rows in frame.iter_slices(size):
                text = (
                    _csv(rows, bool(header), numbers) if is_csv else _json_lines(rows)
                )
                file.write(text.encode())
        file.flush()


def write_features(frames: Iterable[pl.DataFrame], output: Path, width: int) -> None:
    """Write the column of features as one NumPy array."""
    header, n_rows = {"descr": "<f4", "fortran_order": False}, 0
    with atomic_write(output) as file:
        write_array_header_1_0(file, header | {"shape": (0, width)})
        for frame in frames:
            file.write(frame["features"].to_numpy().astype("<f4", copy=False).tobytes())
            n_rows += len(frame)
        file.seek(0)  # a header has room for any number of rows
        write_array_header_1_0(file, header | {"shape": (n_rows, width)})


def write_part(frame: pl.DataFrame, folder: Path, first_row: int) -> None:
    """Write one file of a Parquet folder, under a name that sorts as the rows do."""
    if not folder.is_dir():
        raise FileNotFoundError(
            f"A worker cannot see {folder.parent}. Give an --output on a file system "
            "that the workers share, or one file, which they need not see."
        )
    with atomic_write(folder / f"part-{first_row:012}.parquet") as file:
        frame.write_parquet(file)


def _csv(frame: pl.DataFrame, has_array: bool, numbers: Container[str]) -> str:
    cells = []
    for i, named in enumerate(frame):
        column = named.alias(str(i))  # polars would take a name such as * for a pattern
        if has_array and column.dtype == pl.Array:  # 90,000 columns would be far slower
            cells.append(column.cast(pl.List(pl.String)).list.join(","))
        elif named.name in numbers and column.dtype == pl.String:
            is_number = column.str.contains(_PLAIN_NUMBER).fill_null(True)
            cells.append(column.zip_with(is_number, _csv_cells(column)))
        else:
            cells.append(_csv_cells(column))
    return pl.DataFrame(cells).write_csv(include_header=False, quote_style="never")


def _csv_cells(column: pl.Series) -> pl.Series:
    """Quote words, marking as text any that a spreadsheet would compute or convert."""
    if column.dtype == pl.List(int):
        return column.cast(pl.List(pl.String)).list.join(";")
    if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Date, pl.Datetime):
        return column
    if column.dtype != pl.String:  # another type of Parquet's
        cells = [None if cell is None else str(cell) for cell in column.to_list()]
        column = pl.Series(column.name, cells, pl.String)
    text = column.str.replace(_CONVERTED, "'$1").str.replace_many(ESCAPES | {'"': '""'})
    return ('"' + text + '"').alias(column.name)


def _json_lines(frame: pl.DataFrame) -> str:
    text = frame.write_ndjson()
    if text.isascii():
        return text
    controls = "".join(each for each in ESCAPES if each > "~")  # polars leaves these
    return re.sub(f"[{controls}]", lambda match: json.dumps(match[0])[1:-1], text)
