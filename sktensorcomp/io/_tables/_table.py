"""Columns of words and numbers, from files and frames."""

import reprlib
from collections.abc import Sequence
from operator import methodcaller
from typing import Any

import polars as pl

from ..._utils import check_option
from ._cells import (
    WrongType,
    as_labels,
    column_at,
    holds_text,
    is_blank,
    repeats_in_frame,
    to_float,
)
from ._coded import by_value, coded, decoded, rows_where
from ._columns import choose_columns
from ._expected import COUNT, Columns, Expected, Value, checked_columns
from ._formats import read_grid
from ._header import has_names

_OTHER_ORDER = (
    "If the columns are in another order, say so with columns=; if that line is a "
    "header, pass header=True."
)


def read_table(
    source: Any, names: Sequence[str], *, name: str, counts: bool = True, **options: Any
) -> pl.DataFrame:
    """Read the columns of words called `names`, and any ``count``.

    Rows keep their order and letter case. Counts are Int64 or Float64, and ones
    where the table has none. The options are those of `Table`.
    """
    table = Table(source, [names], COUNT, name=name, needs_counts=counts, **options)
    words = pl.DataFrame([table.words(column) for column in names])
    if not table.has("count"):
        return words.with_columns(count=pl.lit(1, dtype=pl.Int64)) if counts else words
    # Without a header, only numbers in the last column show that the rest are words.
    found = table.numbers("count", thousands=True, exact=counts)
    if not counts:
        return words
    table.refuse(found < 0, "count", "is negative. Counts must be zero or more.")
    return words.with_columns(found)


class Table:
    """The wanted columns of a file or frame, whose errors name the place of the fault.

    It has the columns of words of one of `layouts`, which become `names`, and that of
    `value`. `columns` and `header` are the user's, perhaps given under a `key`. `name`
    stands for a frame. A `lean` table gives its words as Enums, and its whole numbers
    as Int32 if they fit.
    """

    def __init__(
        self,
        source: Any,
        layouts: Sequence[Sequence[str]],
        value: Value | None,
        *,
        name: str,
        key: str | None = None,
        needs_counts: bool = True,
        lean: bool = False,
        columns: Columns = None,
        header: bool | None = None,
    ) -> None:
        check_option(header, "header", (True, False, None))
        columns = checked_columns(columns, layouts, value)
        expected = Expected(layouts, value, header, columns, key)
        self._grid = grid = read_grid(source, name, expected, lean)
        self.origin, self._is_lean = grid.origin, lean
        self.names, found = choose_columns(grid, expected, needs_counts=needs_counts)
        self._positions = found
        cells = pl.DataFrame([column_at(grid, at, name) for name, at in found.items()])
        if lean:
            cells = cells.with_columns(coded(cells[name]) for name in self.names)
        blank = pl.DataFrame([is_blank(column) for column in cells])
        filled = blank.select(~pl.all_horizontal(pl.all())).to_series()
        if grid.places is None and has_names(grid.keys, expected):
            labels = {name: str(grid.header[found[name]]) for name in self.names}
            filled &= ~repeats_in_frame(cells, labels)
        if not filled.any():
            raise ValueError(f"{self.origin} has no rows.")
        self._cells, self._blank = cells.filter(filled), blank.filter(filled)
        self._is_kept = filled

    def has(self, name: str) -> bool:
        return name in self._cells.columns

    def words(self, name: str) -> pl.Series:
        column = self._filled(name)
        if not holds_text(column):
            raise WrongType(
                f"{self.origin}: {name} must hold strings, not {column.dtype}. "
                "Check the columns' names, and load words as text."
            )
        if self._grid.unit == "line":
            self.refuse(
                rows_where(column, lambda text: text.str.contains("\n", literal=True)),
                name,
                'runs over several lines. Close the quote; write the word " as """".',
            )
        return column if self._is_lean else decoded(column)

    def numbers(self, name: str, *, thousands: bool, exact: bool = True) -> pl.Series:
        """Return finite numbers; `thousands` allows text like ``1,234,567``.

        Unless they must be `exact`, an unclear decimal mark is taken for a point.
        """
        column = self._filled(name)
        if holds_text(column) or column.dtype.is_integer():
            for dtype in (pl.Int32, pl.Int64) if self._is_lean else (pl.Int64,):
                whole = by_value(column, methodcaller("cast", dtype, strict=False))
                if not whole.has_nulls():
                    return whole
        if holds_text(column):
            is_plain = self._positions[name] in self._grid.numeric
            column = self._parse(column, thousands, exact and not is_plain)
        elif not column.dtype.is_numeric():
            raise WrongType(
                f"{self.origin}: {name} must hold numbers, not {column.dtype}."
            )
        column = column.cast(pl.Float64)
        self.refuse(~column.is_finite(), name, "is not finite. Correct the row.")
        return column

    def labels(self, name: str) -> pl.Series:
        """Return ones and zeros."""
        column = self._filled(name)
        if column.dtype.is_nested() or column.dtype == pl.Binary:
            raise WrongType(
                f"{self.origin}: {name} must be 1 or 0, not {column.dtype}."
            )
        labels = by_value(column, as_labels)
        cause = "is not 1 or 0, true or false, yes or no. Correct it."
        self.refuse(labels.is_null(), name, cause)
        return labels

    def refuse(self, wrong: pl.Series, name: str, cause: str) -> None:
        """Raise for the first row that is `wrong`, quoting its cell."""
        if wrong.any():
            row = wrong.arg_true()[0]
            value = reprlib.repr(self._cells[name][row])
            raise ValueError(f"{self._place(row)}: the {name} {value} {cause}")

    def _place(self, row: int) -> str:
        row, places = self._is_kept.arg_true()[row], self._grid.places
        place = row if places is None else places[row]
        return f"{self.origin}, {self._grid.unit} {place}"

    def _filled(self, name: str) -> pl.Series:
        if self._blank[name].any():
            hint = ""
            if self._grid.frame.implementation.is_pandas():
                hint = " (pandas keeps words like 'null' with keep_default_na=False)"
            raise ValueError(
                f"{self._place(self._blank[name].arg_true()[0])}: the {name} is "
                f"missing. Fill it in or remove the row{hint}."
            )
        return self._cells[name]

    def _parse(self, column: pl.Series, thousands: bool, exact: bool) -> pl.Series:
        """Read text with the decimal mark that suits the whole column."""

        def parse(decimal: str, group: str) -> pl.Series:
            marks = decimal, group if thousands else ""
            return by_value(column, lambda v: to_float(v.str.strip_chars(), *marks))

        point, comma = parse(".", ","), parse(",", ".")
        if point.has_nulls() and comma.has_nulls():
            wrong = min(point, comma, key=pl.Series.null_count).is_null()
            self.refuse(
                wrong,
                column.name,
                "is not a number like 12 or 0.5. Correct it."
                + f" {_OTHER_ORDER}" * wrong[0],
            )
        if point.has_nulls():
            return comma
        if exact and not comma.has_nulls():
            self.refuse(
                point != comma,
                column.name,
                "is ambiguous: thousands or decimals? Write it like 1234 or 1.2340.",
            )
        return point
