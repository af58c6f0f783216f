"""Read a frame, a list of dicts, or a file in any format into grids."""

import io
import json
import os
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import narwhals.stable.v2 as nw
import polars as pl
from polars.exceptions import PanicException

from .._utils import INVISIBLE, check_polars_can_run, import_extra
from ._columns import SLOTS, ColumnRule, fields_of, named_columns
from ._grid import Grid, first_rows, grid_of_rows, grid_of_text
from ._streams import Stream, open_stream, read_text, reporting_damage

NESTED = "\0"  # opens the JSON of an array or an object in a cell
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_BLOCK_ROWS = 2**17  # rows decoded at a time
# Also matches JSON below other text, so that the error calls it invalid JSON.
_JSON = re.compile(r'\s*+\[[\s\[]*+[\]{"]|([^"]{0,500}\n)?[\s\[]*+\{\s*"[^"]*"\s*:')
_FENCED = re.compile(r"\s*```\w*(\n.*\n)```\s*", re.DOTALL)  # by a language model
_RDF = re.compile(
    r"(\s|#.*\n)*+((?i:@?(prefix\s+\S*:|base))\s*<"
    r"|(<[^>\s]*>|_:\S+)\s+(<[^>\s]*>|a)\s.*[.;,][ \t]*(#.*)?$)",
    re.MULTILINE,
)
_XML = re.compile(r"\s*<(\?xml|!doctype|html|rdf:|graphml)", re.IGNORECASE)


def open_grids(
    source: Any, name: str, rule: ColumnRule, header: bool | None, encoding: str
) -> Generator[tuple[str, Grid]]:
    """Yield each part of a table, with its path or, if in memory, with `name`."""
    check_polars_can_run()
    if isinstance(source, str | os.PathLike):
        folder = Path(source).expanduser()
        if not (files := _parquet_files(folder)) and folder.is_dir():
            raise ValueError(
                f"{folder} is a folder with no .parquet files. Give {name} as one file."
            )
        for path in files or [folder]:
            with open_stream(path, name) as stream:
                if files:
                    yield str(path), _read_columnar(stream, path.relative_to(folder))
                else:
                    grids = _read_file(stream, rule, header, encoding)
                    yield from ((str(path), grid) for grid in grids)
        return
    if isinstance(frame := nw.from_native(source, pass_through=True), nw.LazyFrame):
        source = frame.collect().to_native()
    if (columns := named_columns(source)) is None:
        raise TypeError(
            f"{name} must be a path, a pandas or polars frame, or a list of dicts, not "
            f"{type(source).__name__}."
        )
    yield name, _grid_of_columns(columns, first=0)


def _parquet_files(folder: Path) -> list[Path]:
    """List Parquet files in natural order, except Spark's and Dask's hidden ones."""
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    found = [
        folder / name
        for name in names
        if name.suffix.lower() in (".parquet", ".parq", ".pq")
        and not any(part[0] in "._" for part in name.parts)
    ]
    return sorted(found, key=lambda p: re.sub(r"\d+", lambda n: n[0].zfill(20), str(p)))


def _read_file(
    stream: Stream, rule: ColumnRule, header: bool | None, encoding: str
) -> Iterable[Grid]:
    if stream.start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return [_read_workbook(stream, rule, header)]
    if stream.start.startswith((b"PAR1\x15", b"ARROW1\0")):
        return [_read_columnar(stream, Path())]
    start = next(texts := read_text(stream, encoding), "")
    start = fenced[1] if (fenced := _FENCED.fullmatch(start)) else start
    path, texts = stream.path, chain([start], texts)
    if _JSON.match(start):
        is_lines = _is_json_lines(start, rule)
        return _read_json_blocks(
            path, texts if is_lines else ["".join(texts)], rule, header
        )
    if _RDF.match(start):
        return [_read_rdf(path, "".join(texts))]
    if _XML.match(start):
        raise ValueError(f"{path} is XML or HTML. Export it as CSV, JSON or Turtle.")
    return [grid_of_text(path, texts, rule, header)]


def _in_blocks(
    labels: Sequence[Any], places: range, take: Callable[[slice], Sequence[Any]]
) -> Grid:
    parts = (slice(i, i + _BLOCK_ROWS) for i in range(0, len(places), _BLOCK_ROWS))
    return Grid(labels, ((pl.Series(places[part]), take(part)) for part in parts))


def _grid_of_columns(columns: dict[Any, Any], first: int) -> Grid:
    places = range(first, first + len(next(iter(columns.values()), ())))
    return _in_blocks(list(columns), places, lambda p: [c[p] for c in columns.values()])


def _read_columnar(stream: Stream, place: Path) -> Grid:
    """Read in blocks, since the text may be thirty times larger when decoded.

    Its `place` in a folder may give it columns, as ``year=1990/part.parquet`` does.
    """
    index = None
    with reporting_damage(stream.path, PanicException):
        if stream.start.startswith(b"ARROW1"):
            rows = pl.read_ipc(stream.file.read()).lazy()
        elif stream.is_plain_file:
            path = stream.path.absolute()
            rows = pl.scan_parquet(path, glob=False, hive_partitioning=False)
            index = _pandas_range(path)
        else:
            rows = pl.scan_parquet(stream.file.read())
        for name, _, text in (part.partition("=") for part in place.parent.parts):
            if text and name not in rows.collect_schema():
                value = None if text == _NO_PARTITION else unquote(text)
                rows = rows.with_columns(pl.lit(value, pl.String).alias(name))
        labels, n_rows = list(rows.collect_schema()), rows.select(pl.len()).collect()

    def take(part: slice) -> list[pl.Series]:
        with reporting_damage(stream.path, PanicException):
            return rows.slice(part.start, _BLOCK_ROWS).collect().get_columns()

    return _in_blocks(labels, range(n_rows.item()), take)._replace(range_index=index)


def _pandas_range(path: Path) -> tuple[str, int, int] | None:
    """Find a named index that pandas has stored as a start and a step."""
    with path.open("rb") as file:
        pandas = json.loads(pl.read_parquet_metadata(file).get("pandas", "{}"))
    for index in pandas.get("index_columns", ()):
        if isinstance(index, dict) and index["name"]:
            return str(index["name"]), index["start"], index["step"]
    return None


def _read_workbook(stream: Stream, rule: ColumnRule, header: bool | None) -> Grid:
    fastexcel, data = import_extra("fastexcel", "excel"), stream.file.read()
    with reporting_damage(stream.path, PanicException):
        book = fastexcel.read_excel(data)
        sheets = {title: _sheet_rows(book, title) for title in book.sheet_names}
    titles = [
        title
        for title, rows in sheets.items()
        if any(len(row) >= rule.min_width for row in first_rows(rows).values())
    ]
    if len(titles) != 1:
        raise ValueError(
            f"{stream.path} has {len(titles)} sheets with a table {titles!r:.200}. "
            "Keep one, or give the frame from polars.read_excel(path, sheet_name=...)."
        )
    rows = sheets[titles[0]]
    grid = grid_of_rows(stream.path, iter([rows]), rule, header, expects_header=True)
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


class _RawFloat(float):
    """A JSON float that keeps its source text."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text


def _is_json_lines(text: str, rule: ColumnRule) -> bool:
    """Detect JSON Lines whose objects are the rows, and so can be read in blocks."""
    with suppress(ValueError, RecursionError):
        if isinstance(row := json.loads(text.lstrip().partition("\n")[0]), dict):
            is_flat = not any(isinstance(value, list | dict) for value in row.values())
            is_indented = re.search(r"\n[ \t]+\S", text)
            return not is_indented and (is_flat or rule.is_header(list(row)))
    return False


def _read_json_blocks(
    path: Path, texts: Iterable[str], rule: ColumnRule, header: bool | None
) -> Iterator[Grid]:
    n_lines, n_rows, text = 0, 0, ""
    for block in chain(texts, ["\n"]):
        if (text := text + block).endswith("\n") and text.strip():  # or a line goes on
            grid, n_new = _read_json(path, text, rule, header, n_lines, n_rows)
            n_lines, n_rows, text = n_lines + text.count("\n"), n_rows + n_new, ""
            yield grid


def _read_json(
    path: Path,
    text: str,
    rule: ColumnRule,
    header: bool | None,
    n_lines: int,
    n_rows: int,
) -> tuple[Grid, int]:
    """Read one value or one on each line, with numbers kept as they are written."""
    decoder = json.JSONDecoder(parse_float=_RawFloat)
    filled, values, end = re.compile(r"\S"), [], 0
    try:
        while start := filled.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            values.append(value)
    except (ValueError, RecursionError) as error:
        cause = str(error)
        if isinstance(error, json.JSONDecodeError):
            cause = f"{error.msg}: line {n_lines + error.lineno} column {error.colno}"
        raise ValueError(
            f"{path} is not valid JSON ({cause}). Correct it, and leave no other text "
            "around it."
        ) from None
    rows = _json_rows(path, values, rule)
    if rows and isinstance(rows[0], list):
        if rows == values == rows[:1]:
            raise ValueError(f"{path} is an array of values. Make each row an array.")
        cells = pl.Series("cells", list(map(_json_texts, rows)), pl.List(pl.String))
        block = cells.to_frame().with_row_index("line", 1)
        grid = grid_of_rows(path, iter([block]), rule, header)
    else:
        columns = (named_columns(rows) or {}).items()
        grid = _grid_of_columns({n: _json_texts(c) for n, c in columns}, n_rows + 1)
        grid = grid._replace(typed=(_typed(cells) for _, cells in columns))
    return grid._replace(decimal_marks="."), len(rows)


def _json_rows(path: Path, values: list[Any], rule: ColumnRule) -> list[Any]:
    """Unwrap the rows from what holds them, as in ``{"triples": [...]}``."""
    if values and all(isinstance(value, list) for value in values):
        is_flat = not all(_holds_rows(value[:1]) for value in values)
        return values if is_flat else _json_rows(path, list(chain(*values)), rule)
    if not all(isinstance(value, dict) for value in values):
        raise ValueError(f"{path} has rows that are not all objects or all arrays.")
    if len(values) == 1:  # perhaps of columns, which pandas writes as numbered objects
        columns = [
            list(c.values()) if isinstance(c, dict) and all(map(str.isdigit, c)) else c
            for c in values[0].values()
        ]
        if all(isinstance(c, list) and not _holds_rows(c) for c in columns):
            return [dict(zip(values[0], r, strict=True)) for r in zip_longest(*columns)]
    fields = named_columns(values) or {}
    if "@context" in fields or "@id" in fields:
        raise ValueError(f"{path} is JSON-LD. Export it as Turtle or N-Triples.")
    inner = [c for c in fields.values() if any(v and _holds_rows(v) for v in c)]
    if not inner or rule.is_header(list(fields)):
        return values
    tables = [_json_rows(path, list(filter(None, c)), rule) for c in inner]
    if len(tables) > 1:  # such as nodes and edges
        tables = [rows for rows in tables if rows and _has_names(rows[0], rule)]
    if len(tables) != 1 or "columns" in fields:
        raise ValueError(
            f"{path}: cannot tell which rows to read from the keys {[*fields]!r:.400}. "
            "Save one array of objects, as pandas' to_json(orient='records') does."
        )
    return tables[0]


def _holds_rows(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(v, list | dict) for v in value)


def _has_names(row: Any, rule: ColumnRule) -> bool:
    return isinstance(row, list) or rule.is_header(list(fields_of(row) or ()))


def _typed(cells: list[Any]) -> pl.Series | None:
    """Return a JSON column's truth values or numbers, if that is all that it holds."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds == {bool} or (kinds == {int} and all(abs(c or 0) < 2**63 for c in cells)):
        return pl.Series(cells)
    return pl.Series(cells, dtype=pl.Float64) if kinds - {int} == {_RawFloat} else None


def _json_texts(cells: list[Any]) -> list[str | None]:
    def text(cell: Any) -> str:
        if isinstance(cell, list | dict):
            return NESTED + json.dumps(cell, ensure_ascii=False)
        return str(cell)

    return [None if cell is None else text(cell) for cell in cells]


def _read_rdf(path: Path, text: str) -> Grid:
    """Read Turtle, of which N-Triples is a part. IRIs are kept whole."""
    rdf, blanks = import_extra("pyoxigraph", "rdf"), dict[Any, str]()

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
