"""A grid from a frame, or from a file in any format."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from ..._utils import check_polars_can_run, import_extra
from ...core import INVISIBLE
from .._streams import Stream, open_stream
from ._coded import BLOCK_ROWS, stack_coded
from ._expected import Expected
from ._grid import Grid, grid_of_cells, grid_of_frame
from ._header import MAX_HEADER_LINE, find_header, first_rows
from ._text import read_text

_WORKBOOK = rb"PK\x03\x04|\xd0\xcf\x11\xe0"
_LIKE_THOUSANDS = pl.exclude("line").str.contains(r"^\d{1,3}\.\d{3}$")
_JSON_KEY = rb'\s*\{\s*"[^"]*"\s*:'
_FORMATS: dict[str, tuple[bytes, Callable[[bytes], pl.DataFrame]]] = {
    "Parquet": (rb"PAR1\x15", pl.read_parquet),
    "Arrow": (rb"ARROW1\0", pl.read_ipc),
    "JSON Lines": (_JSON_KEY, partial(pl.read_ndjson, infer_schema_length=None)),
    "JSON": (rb"\s*\[" + _JSON_KEY, partial(pl.read_json, infer_schema_length=None)),
}


def read_grid(source: Any, name: str, expected: Expected, lean: bool) -> Grid:
    """Read a path or a frame; `name` stands for a frame in messages.

    With `lean`, Parquet is read more slowly but in less memory.
    """
    check_polars_can_run()
    if not isinstance(source, str | os.PathLike):
        return grid_of_frame(source, name)
    with open_stream(source, name) as stream:
        if re.match(_WORKBOOK, stream.start):
            return _read_workbook(stream, expected)
        for kind, (mark, read) in _FORMATS.items():
            if re.match(mark, stream.start.removeprefix(BOM_UTF8)):
                data = stream.file.read().removeprefix(BOM_UTF8)
                with _damage_named(stream, kind):
                    in_blocks = lean and kind == "Parquet"
                    frame = _read_parquet_coded(data) if in_blocks else read(data)
                    return grid_of_frame(frame, str(stream.path))
        return read_text(stream, expected)


def _read_parquet_coded(data: bytes) -> pl.DataFrame:
    """In blocks, since its text may take thirty times the room when unpacked."""
    rows = pl.scan_parquet(data)
    starts = range(0, rows.select(pl.len()).collect().item() or 1, BLOCK_ROWS)
    return stack_coded(rows.slice(start, BLOCK_ROWS).collect() for start in starts)


def _read_workbook(stream: Stream, expected: Expected) -> Grid:
    fastexcel, data = import_extra("fastexcel", "excel"), stream.file.read()

    def read(skip_rows: int, **options: Any) -> Any:
        with _damage_named(stream, "Excel or OpenDocument", fastexcel.FastExcelError):
            return pl.read_excel(
                data,
                has_header=False,
                drop_empty_rows=False,
                drop_empty_cols=False,
                raise_if_empty=False,
                read_options={"skip_rows": skip_rows},
                **options,
            )

    sheets = read(0, sheet_id=0, infer_schema_length=0)
    sheets = {title: _as_text(cells) for title, cells in sheets.items() if len(cells)}
    if not sheets:
        raise ValueError(f"{stream.path} has no rows.")
    heads = {t: first_rows(cells.head(MAX_HEADER_LINE)) for t, cells in sheets.items()}
    needed = min(map(len, expected.layouts))
    titles = [t for t, rows in heads.items() if any(len(r) >= needed for _, r in rows)]
    if len(titles) > 1:
        raise ValueError(
            f"{stream.path} has {len(titles)} sheets with a table {titles!r:.200}. "
            "Keep one, or give the frame from polars.read_excel(path, sheet_name=...)."
        )
    origin, title = str(stream.path), (titles or list(sheets))[0]
    _, header = find_header(origin, {"": heads[title]}, expected)
    cells = sheets[title].filter(pl.col("line") > header.line)
    grid = grid_of_cells(origin, [cells], header, expected, "row")
    # The number 1.234 is a fraction, where that text might be a thousand.
    if not cells.select(pl.any_horizontal(_LIKE_THOUSANDS).any()).item():
        return grid
    types = read(header.line, sheet_name=title, infer_schema_length=None).dtypes
    numeric = frozenset(i for i, dtype in enumerate(types) if dtype.is_numeric())
    return replace(grid, numeric=numeric)


def _as_text(sheet: pl.DataFrame) -> pl.DataFrame:
    clean = pl.all().cast(pl.String).str.replace_all(INVISIBLE, "").str.strip_chars()
    names = {name: str(position) for position, name in enumerate(sheet.columns)}
    return sheet.select(clean).rename(names).with_row_index("line", 1)


@contextmanager
def _damage_named(stream: Stream, kind: str, *errors: type) -> Iterator[None]:
    faults = pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError
    try:
        yield
    except (*faults, *errors) as error:  # type: ignore[misc]
        cause = str(error).partition("\n")[0]
        raise ValueError(
            f"{stream.path} is not a whole {kind} file ({cause:.200}). Save it again."
        ) from None
