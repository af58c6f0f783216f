"""The wanted columns of any table, checked, with errors that name a fault's place."""

import os
import reprlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import narwhals.stable.v2 as nw
import polars as pl

from .._utils import check_option
from ..core import SLOTS
from ._column_names import KNOWN_NAMES, column_key
from ._column_rule import COUNT, ColumnRule, Columns, is_value
from ._formats import open_grid
from ._frames import distinct_cells, text_of
from ._grid import NESTED

_LABELS = {"1": 1, "true": 1, "yes": 1, "0": 0, "false": 0, "no": 0}
_ERRORS = ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"]
_ERRORS += ["#SPILL!", "#CALC!", "#FIELD!", "#BLOCKED!", "#ERROR!"]
_IS_ERROR = "is a spreadsheet's error. Correct the cell or remove the row."
_MISSING = "is missing. Fill it in or remove the row."
_PANDAS_HINT = " pandas keeps words like 'null' only with keep_default_na=False."
_HAS_BREAK = 'runs over several lines. Close the quote; write the word " as """".'
_NO_NUMBER = (
    "is not a number like 12 or 0.5. Correct it, or say which column is which with "
    "columns=."
)


class WrongType(TypeError, ValueError):
    """A column's type is wrong: the caller's fault in a frame, and data in a file."""


def read_triples(
    source: Any, name: str, *, counts: bool, columns: Columns = None, **options: Any
) -> pl.DataFrame:
    """Read subject, verb and object in their order and case, and if asked the count."""
    rule = ColumnRule([SLOTS], COUNT, counts, columns, "columns={}")
    return Table(source, name, rule, **options).read()


class Table:
    """The columns that a rule chooses from a file, a frame or a list of dicts.

    `name` stands for the table in messages if it has no path. Once it is read, `names`
    is the layout that it has.
    """

    def __init__(
        self,
        source: Any,
        name: str,
        rule: ColumnRule,
        *,
        header: bool | None = None,
        encoding: str = "utf-8",
    ) -> None:
        check_option(header, "header", (True, False, None))
        self._is_file = isinstance(source, str | os.PathLike)
        self.origin = str(Path(source).expanduser()) if self._is_file else name
        self._opened = open_grid(source, name, rule, header, encoding)
        self._rule, self._header = rule, header
        self._hint = _PANDAS_HINT * nw.dependencies.is_pandas_dataframe(source)

    def read(self) -> pl.DataFrame:
        """Return the words, then the value: a count, a rating or a label."""
        return pl.concat(self.blocks(), how="vertical_relaxed")

    def blocks(self) -> Iterator[pl.DataFrame]:
        """Yield the same some rows at a time."""
        found: dict[str, int] = {}
        is_empty = True
        with self._opened as grid:
            self._unit, self._marks = grid.unit, grid.decimal_marks
            for places, columns in (block for block in grid.blocks if len(block[0])):
                found = found or self._choose(grid.labels, columns)
                cells = [self._series(columns[i], name) for name, i in found.items()]
                self._rows = pl.DataFrame(cells).with_columns(place=places)
                self._drop_empty_rows()
                self._drop_repeated_headers(grid.labels, found)
                if len(self._rows):
                    is_empty = False
                    yield self._checked()
        if is_empty:
            raise ValueError(f"{self.origin} has no rows.")

    def _choose(self, labels: Sequence[Any], columns: Sequence[Any]) -> dict[str, int]:
        self.names, found = self._rule.choose(
            self.origin, labels, lambda position: distinct_cells(columns[position])
        )
        self._words = list(dict.fromkeys(self.names))
        # With no header, numbers in the last column are all that shows a sound row.
        if not self._rule.needs_counts and any(labels):
            found.pop("count", None)
        return found

    def _series(self, column: Any, name: str) -> pl.Series:
        """Convert any library's column, without needing pyarrow."""
        if isinstance(column, nw.Series):
            if column.implementation.is_polars():
                column = column.to_native()
            elif column.dtype.is_numeric() and not column.null_count():
                column = pl.Series(column.to_numpy())
            else:
                values = column.to_numpy().astype(object)
                values[column.is_null().to_numpy()] = None
                column = values.tolist()
        if isinstance(column, pl.Series) and column.dtype == pl.Object:
            column = column.to_list()
        try:
            if isinstance(column, list):
                kinds = set(map(type, column)) - {type(None)}
                if kinds == {int, float}:
                    return pl.Series(name, column, pl.Float64)
                column = pl.Series(
                    column if kinds == {str} else list(map(text_of, column))
                )
        except UnicodeEncodeError as error:
            raise ValueError(
                f"{self.origin}: the {name} {error.object!r:.60} has bytes that were "
                "not decoded. Read its source again in the right encoding."
            ) from None
        except (TypeError, OverflowError, pl.exceptions.PolarsError):
            raise WrongType(
                f"{self.origin}: {name} mixes types. Give the column one type: str "
                "for words, int or float for numbers."
            ) from None
        is_text = column.dtype in (pl.Categorical, pl.Enum, pl.Null)
        return (column.cast(pl.String) if is_text else column).alias(name)

    def _drop_empty_rows(self) -> None:
        text = pl.col(pl.String)
        rows = self._rows.with_columns(
            pl.when(text.str.strip_chars_start() != "").then(text)
        )
        self._rows = rows.filter(pl.any_horizontal(pl.exclude("place").is_not_null()))

    def _drop_repeated_headers(
        self, labels: Sequence[Any], found: dict[str, int]
    ) -> None:
        """Skip the header where files were joined; refuse one that differs from it."""
        words, rows = self._words, self._rows
        if self._header is False or any(rows[n].dtype != pl.String for n in words):
            return
        known = {*KNOWN_NAMES, *words, *_letters(pl.Series(list(map(str, labels))))}
        for name in words:
            distinct = rows[name].unique()
            likely = distinct.filter(_letters(distinct).is_in(list(known - {""})))
            rows = rows.filter(pl.col(name).is_in(likely.to_list()))
        own = [column_key(labels[found[name]]) for name in found]
        for *row, place in rows.select(*found, "place").rows():
            cells = dict(zip(found, row, strict=True))
            keys, names = list(map(column_key, row)), [cells[name] for name in words]
            if all(k == o or c is None for k, o, c in zip(keys, own, row, strict=True)):
                self._rows = self._rows.filter(pl.col("place") != place)
                continue
            shared = {*map(column_key, names)} & {*map(column_key, labels)}
            if not self._is_file or any(is_value(str(cell)) for cell in row):
                continue
            if len(shared) == len(names):
                way_out = "load the table as a frame"
            elif self._header is None and self._rule.is_sure_header(names):
                way_out = f"pass header={any(labels)}"
            else:
                continue
            raise ValueError(
                f"{self.origin}, {self._unit} {place}: a second header, unlike the "
                "first row. Read each part as a table of its own; or, if it is a row, "
                f"{way_out}."
            )

    def _checked(self) -> pl.DataFrame:
        rule, rows = self._rule, self._rows
        for column in rows.drop("place"):
            self._refuse(column.is_null(), column.name, _MISSING + self._hint)
            if column.dtype == pl.String:
                self._refuse(column.is_in(_ERRORS), column.name, _IS_ERROR)
                self._refuse(column == NESTED, column.name, "must be one value.")
                if self._unit == "line":
                    has_break = column.str.contains("\n", literal=True)
                    self._refuse(has_break, column.name, _HAS_BREAK)
            elif column.name in self._words:
                raise WrongType(
                    f"{self.origin}: {column.name} must hold strings, not "
                    f"{column.dtype}. Check the columns' names, and load words as text."
                )
        words = rows.select(self._words)
        if rule.value is None:
            return words
        if (name := rule.value.name) not in rows.columns:
            values = pl.repeat(1, len(rows), dtype=pl.Int64, eager=True)
        else:
            values = self._labels(name) if name == "label" else self._numbers(name)
        if not rule.needs_counts:
            return words
        if rule.value is COUNT:
            self._refuse(values < 0, name, "is negative. Counts must be zero or more.")
        return words.with_columns(values.alias(name))

    def _labels(self, name: str) -> pl.Series:
        column = self._rows[name]
        if column.dtype.is_nested() or column.dtype == pl.Binary:
            raise WrongType(
                f"{self.origin}: {name} must be 1 or 0, not {column.dtype}."
            )
        text = column.cast(pl.String).str.strip_chars().str.to_lowercase()
        text = text.str.replace(r"^([01])([.,]0+)?(e[-+]?0+)?$", "$1")
        labels = text.replace_strict(_LABELS, default=None, return_dtype=pl.Int64)
        self._refuse(
            labels.is_null(),
            name,
            "is not 1 or 0, true or false, yes or no. Correct it.",
        )
        return labels

    def _numbers(self, name: str) -> pl.Series:
        column = self._rows[name]
        if column.dtype != pl.String and not column.dtype.is_numeric():
            raise WrongType(
                f"{self.origin}: {name} must hold numbers, not {column.dtype}."
            )
        whole = column.cast(pl.Int64, strict=False)
        if (
            column.dtype == pl.String or column.dtype.is_integer()
        ) and not whole.has_nulls():
            return whole
        column = (
            self._parse(column)
            if column.dtype == pl.String
            else column.cast(pl.Float64)
        )
        self._refuse(~column.is_finite(), name, "is not finite. Correct the row.")
        return column

    def _parse(self, text: pl.Series) -> pl.Series:
        """Read text with the decimal mark that suits all the rows so far."""
        is_count = self._rule.value is COUNT
        readings = {
            m: _to_float(text.str.strip_chars(), m, is_count) for m in self._marks
        }
        best = min(readings.values(), key=pl.Series.null_count)
        self._refuse(best.is_null(), text.name, _NO_NUMBER)
        self._marks = "".join(m for m in readings if not readings[m].has_nulls())
        if self._rule.needs_counts:
            cause = "is ambiguous: thousands or decimals? Write it like 1234 or 1.2340."
            self._refuse(best != readings[self._marks[-1]], text.name, cause)
        return best

    def _refuse(self, wrong: pl.Series, name: str, cause: str) -> None:
        """Raise for the first row that is `wrong`, quoting its cell."""
        if wrong.any():
            place, cell = self._rows.filter(wrong).select("place", name).row(0)
            what = name if cell is None else f"{name} {reprlib.repr(cell)}"
            raise ValueError(f"{self.origin}, {self._unit} {place}: the {what} {cause}")


def _letters(names: pl.Series) -> pl.Series:
    return names.str.to_lowercase().str.replace_all(r"[\W_]", "")


def _to_float(text: pl.Series, decimal: str, thousands: bool) -> pl.Series:
    """Parse one way of writing numbers; null where a value is not written so."""
    marks = rf"[{'.,'.replace(decimal, '') * thousands}\s']"
    grouped = text.str.contains(rf"^[1-9]\d{{0,2}}({marks}\d{{3}})+([{decimal}]\d+)?$")
    text = text.str.replace_all(marks, "").zip_with(grouped, text)
    if decimal == ",":
        text = text.str.replace_many([",", "."], [".", ","])
    return text.cast(pl.Float64, strict=False)
