"""Columns of words and numbers, from files and frames."""

import os
import reprlib
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import narwhals as nw
import polars as pl

from ._delimited import column_key, existing_file, read_fields

_COUNT_LOOKALIKES = {"counts", "freq", "frequency", "n", "occurrences", "weight"}
_LABELS = {"1": 1, "true": 1, "yes": 1, "0": 0, "false": 0, "no": 0}


def read_table(source: Any, columns: Sequence[str], *, name: str) -> pl.DataFrame:
    """Read the word `columns` and a ``count`` from a path or a frame.

    Rows keep their order and letter case. Counts are Int64 or Float64, and ones
    where the table has none. `name` stands for a frame in messages.
    """
    table = Table(source, [columns], name=name)
    names = [*columns, "count"]
    positions = table.find(names) or table.find(columns)
    if not positions:
        named = set(table.keys) & set(names)
        if named or table.width not in (len(columns), len(names)):
            raise table.wrong_columns(f"{', '.join(columns)} and, optionally, count")
        positions = list(range(table.width))
    elif len(positions) < len(names):
        for lookalike in sorted(_COUNT_LOOKALIKES.intersection(table.keys)):
            raise ValueError(
                f"{table.origin} has a column {lookalike!r} but none named 'count'. "
                "Rename it to 'count', or remove it to count each row once."
            )
    table.select(dict(zip(names, positions, strict=False)))
    words = pl.DataFrame([table.words(column) for column in columns])
    if len(positions) < len(names):
        return words.with_columns(count=pl.lit(1, dtype=pl.Int64))
    counts = table.numbers("count", thousands=True)
    table.refuse(counts < 0, "count", "is negative. Counts must be zero or more.")
    return words.with_columns(counts)


class Table:
    """A file or frame whose errors name the place of the fault.

    `find` the columns, `select` them, then take each as `words` or `numbers`.
    """

    def __init__(
        self, source: Any, headers: Sequence[Collection[str]], *, name: str
    ) -> None:
        self.origin, self.header, self._unit = name, None, "row"
        self._places: pl.Series | None = None
        if isinstance(source, str | os.PathLike):
            path = existing_file(source, name)
            self.origin = str(path)
            if path.suffix.lower() in (".parquet", ".pq"):
                source = _read_parquet(path)
            else:
                self.header, source, self._places = read_fields(path, headers)
                self._unit = "line"
        frame = nw.from_native(source, pass_through=True)
        if isinstance(frame, nw.LazyFrame):
            frame = frame.collect()
        if not isinstance(frame, nw.DataFrame):
            raise TypeError(
                f"{name} must be a path or a pandas or polars frame, "
                f"not {type(source).__name__}."
            )
        if self.header is None:
            self.header = frame.columns
        self._frame = frame
        self.keys = [column_key(column) for column in self.header]
        self.width = len(frame.columns)

    def find(self, names: Sequence[str]) -> list[int]:
        """Return the positions of the columns, or nothing unless all are there."""
        for name in names:
            if self.keys.count(name) > 1:
                raise ValueError(f"{self.origin} has two columns {name!r}; keep one.")
        found = set(names) <= set(self.keys)
        return [self.keys.index(name) for name in names] if found else []

    def wrong_columns(self, expected: str) -> ValueError:
        if self.header:
            found = f"the columns {reprlib.repr(self.header)}"
        else:
            found = f"{self.width} column(s) and no header"
        return ValueError(
            f"{self.origin} has {found}; expected {expected}. Name them in a header."
        )

    def select(self, positions: dict[str, int]) -> None:
        """Keep these columns, and the rows that have something in one of them."""
        cells = pl.DataFrame([self._column(i, name) for name, i in positions.items()])
        self._blank = pl.DataFrame([_is_blank(column) for column in cells])
        if self._places is None:
            self._places = pl.int_range(len(cells), dtype=pl.UInt32, eager=True)
        filled = self._blank.select(~pl.all_horizontal(pl.all())).to_series()
        if not filled.any():
            raise ValueError(f"{self.origin} has no rows.")
        self._cells, self._blank = cells.filter(filled), self._blank.filter(filled)
        self._places = self._places.filter(filled)

    def words(self, name: str) -> pl.Series:
        column = self._filled(name)
        if column.dtype != pl.String:
            raise TypeError(
                f"{self.origin}: {name} must hold strings, not {column.dtype}. "
                "Check the columns' names, and load words as text."
            )
        if self._unit == "line":
            self.refuse(
                column.str.contains("\n", literal=True),
                name,
                'runs over several lines. Close the quote; write the word " as """".',
            )
        return column

    def numbers(self, name: str, *, thousands: bool) -> pl.Series:
        """Return finite numbers; `thousands` allows text like ``1,234,567``."""
        column = self._filled(name)
        if column.dtype == pl.String or column.dtype.is_integer():
            whole = column.cast(pl.Int64, strict=False)
            if not whole.has_nulls():
                return whole
        if column.dtype == pl.String:
            column = self._parse(column, thousands)
        elif not column.dtype.is_numeric():
            raise TypeError(
                f"{self.origin}: {name} must hold numbers, not {column.dtype}."
            )
        column = column.cast(pl.Float64)
        self.refuse(~column.is_finite(), name, "is not finite. Correct the row.")
        return column

    def labels(self, name: str) -> pl.Series:
        """Return ones and zeros."""
        labels = _as_labels(self._filled(name))
        cause = "is not 1 or 0, true or false, yes or no. Correct it."
        self.refuse(labels.is_null(), name, cause)
        return labels

    def has_values(self, position: int) -> bool:
        """Whether most of a column is numbers or labels, and not words."""
        cells = self._column(position, "").cast(pl.String)
        cells = cells.filter(~_is_blank(cells))
        is_number = cells.str.contains(r"^\s*[-+]?[\d.,]+([eE][-+]?\d+)?\s*$")
        return 2 * (is_number | _as_labels(cells).is_not_null()).sum() > len(cells)

    def refuse(self, wrong: pl.Series, name: str, cause: str) -> None:
        """Raise for the first row that is `wrong`, quoting its cell."""
        if wrong.any():
            row = wrong.arg_true()[0]
            value = reprlib.repr(self._cells[name][row])
            raise ValueError(f"{self._place(row)}: the {name} {value} {cause}")

    def _place(self, row: int) -> str:
        assert self._places is not None
        return f"{self.origin}, {self._unit} {self._places[row]}"

    def _filled(self, name: str) -> pl.Series:
        if self._blank[name].any():
            hint = ""
            if self._frame.implementation.is_pandas():
                hint = " (pandas keeps words like 'null' with keep_default_na=False)"
            raise ValueError(
                f"{self._place(self._blank[name].arg_true()[0])}: the {name} is "
                f"missing. Fill it in or remove the row{hint}."
            )
        return self._cells[name]

    def _parse(self, column: pl.Series, thousands: bool) -> pl.Series:
        """Read text with the decimal mark that suits the whole column."""
        text = column.str.strip_chars()
        point = _to_float(text, ".", "," if thousands else "")
        comma = _to_float(text, ",", "." if thousands else "")
        if point.has_nulls() and comma.has_nulls():
            self.refuse(
                min(point, comma, key=pl.Series.null_count).is_null(),
                column.name,
                "is not a number like 12 or 0.5. Correct it, or name the columns "
                "in a header if they are in another order.",
            )
        if point.has_nulls():
            return comma
        if not comma.has_nulls():
            self.refuse(
                point != comma,
                column.name,
                "is ambiguous: thousands or decimals? Write it like 1234 or 1.2340.",
            )
        return point

    def _column(self, position: int, name: str) -> pl.Series:
        series = self._frame.get_column(self._frame.columns[position])
        if series.implementation.is_polars():
            column = series.to_native().alias(name)
            is_text = column.dtype in (pl.Categorical, pl.Enum)
            return column.cast(pl.String) if is_text else column
        # By way of NumPy, since converting a whole frame would need pyarrow.
        if series.dtype.is_numeric() and not series.null_count():
            return pl.Series(name, series.to_numpy())
        values = series.to_numpy().astype(object)
        values[series.is_null().to_numpy()] = None
        try:
            return pl.Series(name, values.tolist())
        except TypeError:
            raise TypeError(
                f"{self.origin}: {name} mixes types. Give the column one type: "
                "str for words, int or float for numbers."
            ) from None


def _read_parquet(path: Path) -> pl.DataFrame:
    try:
        return pl.read_parquet(path, glob=False)
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\n")[0]
        raise ValueError(f"{path} is not a whole Parquet file ({cause}).") from None


def _as_labels(column: pl.Series) -> pl.Series:
    text = column.cast(pl.String).str.strip_chars().str.to_lowercase()
    text = text.str.replace(r"^([01])([.,]0+)?(e[-+]?0+)?$", "$1")
    return text.replace_strict(_LABELS, default=None, return_dtype=pl.Int64)


def _is_blank(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        return (column.str.strip_chars_start() == "").fill_null(True)
    return column.is_null()


def _to_float(text: pl.Series, decimal: str, group: str) -> pl.Series:
    """Parse one way of writing numbers; null where a value is not written so."""
    marks = rf"[{group}\s']"
    grouped = text.str.contains(rf"^[1-9]\d{{0,2}}({marks}\d{{3}})+([{decimal}]\d+)?$")
    text = text.str.replace_all(marks, "").zip_with(grouped, text)
    if decimal == ",":
        text = text.str.replace_many([",", "."], [".", ","])
    return text.cast(pl.Float64, strict=False)
