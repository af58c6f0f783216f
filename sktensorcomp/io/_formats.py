"""A grid from a frame, a list of dicts, or a file in any format."""

import io
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import narwhals.stable.v2 as nw
import polars as pl

from .._utils import INVISIBLE, check_polars_can_run, import_extra
from ..core import SLOTS
from ._column_rule import ColumnRule
from ._delimited import read_delimited
from ._frames import fields_of, named_columns
from ._grid import NESTED, Grid, first_rows, grid_of_rows
from ._streams import Stream, damage_named, open_stream, read_text

_BLOCK_ROWS = 2**19  # so many are held as plain text at a time
# Text above it is no JSON, but the error should say so.
_JSON = re.compile(r'\s*+\[[\s\[]*+[\]{"]|([^"]{0,500}\n)?[\s\[]*+\{\s*"[^"]*"\s*:')
_FENCED = re.compile(r"\s*```\w*(\n.*\n)```\s*", re.DOTALL)  # by a language model
_RDF = re.compile(
    r"(\s|#.*\n)*+((?i:@?(prefix\s+\S*:|base))\s*<"
    r"|(<[^>\s]*>|_:\S+)\s+(<[^>\s]*>|a)\s.*[.;,][ \t]*(#.*)?$)",
    re.MULTILINE,
)
_XML = re.compile(r"\s*<(\?xml|!doctype|html|rdf:|graphml)", re.IGNORECASE)


@contextmanager
def open_grid(
    source: Any, name: str, rule: ColumnRule, header: bool | None, encoding: str
) -> Iterator[Grid]:
    """Open a path, or take a table in memory, for which `name` stands in messages."""
    check_polars_can_run()
    if not isinstance(source, str | os.PathLike):
        frame = nw.from_native(source, pass_through=True)
        source = (
            frame.collect().to_native() if isinstance(frame, nw.LazyFrame) else source
        )
        if (columns := named_columns(source)) is None:
            raise TypeError(
                f"{name} must be a path, a pandas or polars frame, or a list of dicts, "
                f"not {type(source).__name__}."
            )
        yield _grid_of_columns(columns)
        return
    with open_stream(source, name) as stream:
        if stream.start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            yield _read_workbook(stream, rule, header)
        elif stream.start.startswith(b"PAR1\x15"):
            yield _read_columnar(stream, pl.scan_parquet)
        elif stream.start.startswith(b"ARROW1\0"):
            yield _read_columnar(stream, lambda d: pl.read_ipc(d).lazy())
        else:
            yield _read_text(stream.path, read_text(stream, encoding), rule, header)


def _read_text(
    path: Path, texts: Iterator[str], rule: ColumnRule, header: bool | None
) -> Grid:
    start = next(texts, "")
    start = fenced[1] if (fenced := _FENCED.fullmatch(start)) else start
    texts = chain([start], texts)
    if _JSON.match(start):
        return _read_json(path, "".join(texts), rule, header)
    if _RDF.match(start):
        return _read_rdf(path, "".join(texts))
    if _XML.match(start):
        raise ValueError(f"{path} is XML or HTML. Export it as CSV, JSON or Turtle.")
    return read_delimited(path, texts, rule, header)


def _grid_of_columns(columns: dict[Any, Any], first: int = 0) -> Grid:
    n_rows = len(next(iter(columns.values()), ()))
    places = pl.int_range(first, first + n_rows, dtype=pl.UInt32, eager=True)
    parts = (slice(i, i + _BLOCK_ROWS) for i in range(0, n_rows, _BLOCK_ROWS))
    blocks = ((places[part], [c[part] for c in columns.values()]) for part in parts)
    return Grid(list(columns), blocks)


def _read_columnar(stream: Stream, scan: Callable[[bytes], pl.LazyFrame]) -> Grid:
    """Read in blocks, since the text may take thirty times the room when unpacked."""
    data = stream.file.read()
    with damage_named(stream.path):
        rows = scan(data)
        labels, n_rows = (
            rows.collect_schema().names(),
            rows.select(pl.len()).collect().item(),
        )

    def blocks() -> Iterator[tuple[pl.Series, list[pl.Series]]]:
        for start in range(0, n_rows, _BLOCK_ROWS):
            with damage_named(stream.path):
                block = rows.slice(start, _BLOCK_ROWS).collect()
            yield (
                pl.int_range(start, start + len(block), eager=True),
                block.get_columns(),
            )

    return Grid(labels, blocks())


def _read_workbook(stream: Stream, rule: ColumnRule, header: bool | None) -> Grid:
    fastexcel, data = import_extra("fastexcel", "excel"), stream.file.read()
    sheets, needed = {}, rule.min_width
    with damage_named(stream.path):
        book = fastexcel.read_excel(data)
        for title in book.sheet_names:
            if len(rows := _sheet_rows(book, title)):
                sheets[title] = rows
    titles = [
        t for t in sheets if any(len(r) >= needed for _, r in first_rows(sheets[t]))
    ]
    if len(titles) != 1:
        raise ValueError(
            f"{stream.path} has {len(titles)} sheets with a table {titles!r:.200}. "
            "Keep one, or give the frame from polars.read_excel(path, sheet_name=...)."
        )
    rows = sheets[titles[0]]
    grid = grid_of_rows(
        str(stream.path), iter([rows]), rule, header, "row", expects_header=True
    )
    # The number 1.234 is a fraction, where that text might be a thousand. Read as
    # truth values, the cells of text are null.
    numbers = book.load_sheet(titles[0], header_row=None, skip_rows=0, dtypes="boolean")
    is_text = numbers.to_polars().select(pl.concat_list(pl.all().is_null())).to_series()
    texts = rows["cells"].explode().filter(is_text.explode())
    has_marks = texts.str.contains(r"^[\d.,]*[.,]\d+$").any()
    return grid if has_marks else grid._replace(decimal_marks=".")


def _sheet_rows(book: Any, title: str) -> pl.DataFrame:
    sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
    if not sheet.height or not sheet.width:
        return pl.DataFrame()
    batch, errors = sheet.to_arrow_with_errors()
    columns = pl.DataFrame(batch).get_columns()
    for error in errors.errors if errors else ():  # which would pass for empty cells
        row, column = error.offset_position
        columns[column][row] = "#N/A"
    # A date comes with midnight, and a time with the day before the calendar starts.
    text = pl.all().str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$|^1899-12-31 ", "$1")
    cells = pl.concat_list(text.str.replace_all(INVISIBLE, ""))
    return pl.DataFrame(columns).select(cells=cells).with_row_index("line", 1)


def _read_json(path: Path, text: str, rule: ColumnRule, header: bool | None) -> Grid:
    """Read one value or one on each line, with numbers kept as they are written."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str)
    gap, values, end = re.compile(r"\s*"), [], 0
    try:
        while (end := gap.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            value, end = decoder.raw_decode(text, end)
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{path} is not valid JSON ({error}). Correct it, and leave no other text "
            "around it."
        ) from None
    rows = _json_rows(path, values, rule)
    if len(rows) == 1 and rows == values and isinstance(rows[0], list):
        raise ValueError(f"{path} is an array of values. Make each row an array in it.")
    if rows and isinstance(rows[0], list):
        cells = pl.Series("cells", list(map(_json_texts, rows)), pl.List(pl.String))
        blocks = iter([cells.to_frame().with_row_index("line", 1)])
        grid = grid_of_rows(str(path), blocks, rule, header, "row")
    else:
        columns = (named_columns(rows) or {}).items()
        grid = _grid_of_columns({n: _json_texts(c) for n, c in columns}, first=1)
    return grid._replace(decimal_marks=".")


def _json_rows(path: Path, values: list[Any], rule: ColumnRule) -> list[Any]:
    """Unwrap the rows from what holds them, as in ``{"triples": [...]}``."""
    if values and all(isinstance(value, list) for value in values):
        is_flat = any(v and not _holds_rows(v[:1]) for v in values)
        return values if is_flat else _json_rows(path, list(chain(*values)), rule)
    if len(values) == 1 and (rows := _rows_of_columns(values[0])):
        return rows
    records = [fields for fields in map(fields_of, values) if fields is not None]
    if len(records) < len(values):
        raise ValueError(
            f"{path} is JSON whose rows are not all objects or all arrays."
        )
    keys = list(dict.fromkeys(chain(*records)))
    lists = [k for k in keys if any(r.get(k) and _holds_rows(r[k]) for r in records)]
    if "@context" in keys or "@id" in keys:
        raise ValueError(f"{path} is JSON-LD. Export it as Turtle or N-Triples.")
    if rule.is_header(keys) or not lists:
        return values
    inner = {k: [row for r in records for row in r.get(k) or ()] for k in lists}
    if len(lists) > 1:  # such as nodes and edges
        lists = [k for k in lists if _has_names(path, inner[k], rule)]
    if len(lists) != 1 or "columns" in keys:
        raise ValueError(
            f"{path}: cannot tell which rows to read from the keys {keys!r:.400}. Save "
            "one array of objects, as pandas' to_json(orient='records') does."
        )
    return _json_rows(path, inner[lists[0]], rule)


def _rows_of_columns(value: Any) -> list[dict[str, Any]]:
    """Turn an object of columns, which are arrays or numbered as by pandas, to rows."""
    columns = [
        list(c.values()) if isinstance(c, dict) and all(map(str.isdigit, c)) else c
        for c in (value.values() if isinstance(value, dict) else ())
    ]
    if any(not isinstance(c, list) or _holds_rows(c) for c in columns):
        return []
    return [dict(zip(value, row, strict=True)) for row in zip_longest(*columns)]


def _json_texts(cells: list[Any]) -> list[str | None]:
    return [
        NESTED if isinstance(cell, list | dict) else None if cell is None else str(cell)
        for cell in cells
    ]


def _holds_rows(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(v, list | dict) for v in value)


def _has_names(path: Path, values: list[Any], rule: ColumnRule) -> bool:
    first: Any = next(iter(_json_rows(path, values, rule)), {})
    return isinstance(first, list) or rule.is_header(list(fields_of(first) or ()))


def _read_rdf(path: Path, text: str) -> Grid:
    """Read Turtle, of which N-Triples is a part. IRIs are kept whole."""
    rdf, blanks = import_extra("pyoxigraph", "rdf"), {}  # type: ignore[var-annotated]

    def cell(term: Any) -> str | None:
        if isinstance(term, rdf.BlankNode):  # the parser's own ids are random
            return blanks.setdefault(term, f"_:b{len(blanks)}")
        return getattr(term, "value", None)

    try:
        quads = rdf.parse(io.StringIO(text), rdf.RdfFormat.TURTLE, lenient=True)
        rows = [tuple(map(cell, quad.triple)) for quad in quads]
    except SyntaxError as error:
        raise ValueError(
            f"{path} is not valid N-Triples or Turtle ({error!s:.200}). Correct it."
        ) from None
    columns = {slot: [row[i] for row in rows] for i, slot in enumerate(SLOTS)}
    return _grid_of_columns(columns, first=1)._replace(unit="triple")
