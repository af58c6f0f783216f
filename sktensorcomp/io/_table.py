"""Select and validate a table's columns, with errors that name the row or line."""

import os
import reprlib
from collections.abc import Container, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl

from .._utils import check_option
from ._columns import (
    COUNT,
    KNOWN_NAMES,
    SLOTS,
    ColumnRule,
    Columns,
    column_key,
    is_value,
    text_of,
)
from ._formats import NESTED, open_grids
from ._grid import Grid

_LABELS = {"1": 1, "true": 1, "yes": 1, "0": 0, "false": 0, "no": 0}
_ERRORS = ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"]
_ERRORS += ["#SPILL!", "#CALC!", "#FIELD!", "#BLOCKED!", "#ERROR!"]
_IS_ERROR = "is a spreadsheet's error. Correct the cell or remove the row."
_MISSING = "is missing. Fill it in (no argument is <absent>) or remove the row."
_PANDAS_HINT = " pandas keeps words like 'null' only with keep_default_na=False."
_HAS_BREAK = 'runs over several lines. Close the quote; write the word " as """".'
_NO_LABEL = "is not 1 or 0, true or false, yes or no. Correct it."
_NO_NUMBER = (
    "is not a number like 12 or 0.5. Correct it, or pick another with columns=."
)
_AMBIGUOUS = "is ambiguous: thousands or decimals? Write it like 1234 or 1.2340."


class WrongType(TypeError, ValueError):
    """A wrong column type: a TypeError for a frame, and a ValueError for a file."""


def read_triples(
    source: Any, name: str, *, counts: bool, columns: Columns = None, **options: Any
) -> pl.DataFrame:
    """Read subject, verb and object in their order and case, and if asked the count."""
    rule = ColumnRule([SLOTS], COUNT, counts, columns, "columns={}")
    return Table(source, name, rule, **options).read()


class Table:
    """The columns that a rule chooses from a file, a Parquet folder or a frame.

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
        self._grids = open_grids(source, name, rule, header, encoding)
        self._chosen: dict[str, Any] = {}
        self._rule, self._header = rule, header
        self._hint = _PANDAS_HINT * nw.dependencies.is_pandas_dataframe(source)

    def read(self) -> pl.DataFrame:
        """Return the words, then the value: a count, a rating or a label."""
        return pl.concat(self.blocks(), how="vertical_relaxed")

    def blocks(self) -> Iterator[pl.DataFrame]:
        """Yield the rows of `read` in blocks."""
        return (words for words, _ in self.blocks_beside_rows(whole=False))

    def blocks_beside_rows(
        self, whole: bool = True
    ) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """Yield each block with a second frame: if `whole`, all its rows' columns."""
        is_empty, whole_origin = True, self.origin
        with closing(self._grids) as grids:
            for self.origin, grid in grids:
                for block in self._blocks_of(grid, whole):
                    is_empty = False
                    yield block
        self.origin = whole_origin
        if is_empty:
            raise ValueError(f"{self.origin} has no rows.")

    def _blocks_of(
        self, grid: Grid, whole: bool
    ) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        found, text, every = dict[str, int](), pl.col(pl.String), pl.DataFrame()
        labels, blocks, self._unit, self._marks, typed, index = grid
        own = {i: c for i, c in enumerate(typed if whole else ()) if c is not None}
        for places, columns in (block for block in blocks if len(block[0])):
            if not found:
                found, first = self._choose(labels, columns), places[0]
            cells = [self._series(columns[i], name) for name, i in found.items()]
            rows = pl.DataFrame([*cells, places.alias("place")])
            filled = pl.when(text.str.strip_chars_start() != "").then(text)
            rows = rows.with_columns(filled)
            is_row = pl.any_horizontal(pl.exclude("place").is_not_null())
            if whole:  # then any cell makes a row
                every = _whole(columns, {i: c[places - first] for i, c in own.items()})
                is_row = pl.lit(every.with_columns(filled).select(is_row)[:, 0])
            self._rows = rows.filter(is_row)
            self._drop_repeated_headers(labels, [labels[i] for i in found.values()])
            if len(self._rows):
                if whole:
                    every = every.filter(places.is_in(self._rows["place"].implode()))
                    every.columns = _column_names(labels, found)
                    if index:
                        keys = index[1] + index[2] * self._rows["place"]
                        every.insert_column(
                            0, keys.alias(unused_name(index[0], every.columns))
                        )
                yield self._checked(), every

    def _choose(self, labels: Sequence[Any], columns: Sequence[Any]) -> dict[str, int]:
        """Find the columns to read. Later parts must have those of the first."""
        if missing := [each for each in self._chosen.values() if each not in labels]:
            raise ValueError(
                f"{self.origin}: the earlier rows have a column {missing[0]!r:.60}, "
                "which these lack. Give all the rows the same columns."
            )
        if self._chosen:
            return {name: labels.index(label) for name, label in self._chosen.items()}
        self.names, found = self._rule.choose(self.origin, labels, columns)
        # With no header, the counts are checked, to show that a row is sound.
        if not self._rule.needs_counts and any(labels):
            found.pop("count", None)
        self._chosen = {name: labels[i] for name, i in found.items()}
        return found

    def _series(self, column: Any, name: str) -> pl.Series:
        """Convert any library's column, without needing pyarrow."""
        if isinstance(column, nw.Series):
            if column.implementation.is_polars():
                column = column.to_native()
            elif column.dtype.is_numeric() and not column.null_count():
                column = pl.Series(column.to_numpy())
            else:
                is_null, values = column.is_null().to_numpy(), column.to_numpy()
                column = np.where(is_null, np.array(None), values).tolist()
        try:
            if isinstance(column, list) or column.dtype == pl.Object:
                kinds = set(map(type, column)) - {type(None)}
                cells = list(column if kinds == {str} else map(text_of, column))
                dtype = pl.Float64 if kinds == {int, float} else None
                column = pl.Series(cells, dtype=dtype)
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
        if column.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null):
            return column.cast(pl.String).alias(name)
        is_label = name == "label" and column.dtype == pl.Boolean
        if name in self.names or not (column.dtype.is_numeric() or is_label):
            raise WrongType(
                f"{self.origin}: {name} must hold "
                f"{'strings' if name in self.names else 'numbers'}, not {column.dtype}"
                ". Check the columns' names, and load words as text."
            )
        return column.alias(name)

    def _drop_repeated_headers(self, labels: Sequence[Any], own: list[Any]) -> None:
        """Skip the header where files were joined; refuse one that differs from it."""
        if self._header is False:
            return
        rows, names = self._rows, dict.fromkeys(self.names)
        known = {*KNOWN_NAMES, *names, *_letters(pl.Series(list(map(str, labels))))}
        for name in names:
            distinct = rows[name].unique()
            likely = distinct.filter(_letters(distinct).is_in(list(known - {""})))
            rows = rows.filter(pl.col(name).is_in(likely.to_list()))
        for row in rows.rows(named=True):
            place, words = row.pop("place"), [row[name] for name in names]
            cells = zip(row.values(), own, strict=True)
            if all(c is None or column_key(c) == column_key(o) for c, o in cells):
                self._rows = self._rows.filter(pl.col("place") != place)
            elif self._is_file and not any(is_value(str(c)) for c in row.values()):
                shared = {*map(column_key, words)} & {*map(column_key, labels)}
                is_shuffled = len(shared) == len(words)
                is_other = not self._header and self._rule.is_header(words, surely=True)
                if is_shuffled or is_other:
                    advice = "a frame" if is_shuffled else f"header={any(labels)}"
                    raise ValueError(
                        f"{self.origin}, {self._unit} {place}: a second header, unlike "
                        "the first row. Read each part as a table of its own; or, if "
                        f"it is a row, pass {advice}."
                    )

    def _checked(self) -> pl.DataFrame:
        rule, rows = self._rule, self._rows
        for column in rows.drop("place"):
            self._refuse(column.is_null(), _MISSING + self._hint)
            if column.dtype == pl.String:
                self._refuse(column.is_in(_ERRORS), _IS_ERROR)
                self._refuse(column.str.starts_with(NESTED), "must be one value.")
                if self._unit == "line":
                    self._refuse(column.str.contains("\n", literal=True), _HAS_BREAK)
        words = rows.select(*dict.fromkeys(self.names))
        if rule.value is None:
            return words
        if (name := rule.value.name) not in rows.columns:
            values: Any = pl.lit(1, pl.Int64).alias(name)
        elif name == "label":
            text = rows[name].cast(pl.String).str.strip_chars().str.to_lowercase()
            text = text.str.replace(r"^([01])([.,]0+)?(e[-+]?0+)?$", "$1")
            values = text.replace_strict(_LABELS, default=None, return_dtype=pl.Int64)
            self._refuse(values.is_null(), _NO_LABEL)
        else:
            values = self._numbers(rows[name])
            if rule.value is COUNT and rule.needs_counts:
                self._refuse(values < 0, "is negative. Counts must be zero or more.")
        return words.with_columns(values) if rule.needs_counts else words

    def _numbers(self, column: pl.Series) -> pl.Series:
        """Read any text with the decimal mark that suits all the rows so far."""
        is_text, whole = column.dtype == pl.String, column.cast(pl.Int64, strict=False)
        if (is_text or column.dtype.is_integer()) and not whole.has_nulls():
            return whole
        if is_text:
            text, is_count = column.str.strip_chars(), self._rule.value is COUNT
            readings = {mark: _to_float(text, mark, is_count) for mark in self._marks}
            column = min(readings.values(), key=pl.Series.null_count)
            self._refuse(column.is_null(), _NO_NUMBER)
            self._marks = "".join(m for m in readings if not readings[m].has_nulls())
            if self._rule.needs_counts:
                self._refuse(column != readings[self._marks[-1]], _AMBIGUOUS)
        column = column.cast(pl.Float64)
        self._refuse(~column.is_finite(), "is not finite. Correct the row.")
        return column

    def _refuse(self, wrong: pl.Series, cause: str) -> None:
        """Raise for the first `wrong` cell in the column of the same name."""
        if wrong.any():
            place, cell = self._rows.filter(wrong).select("place", wrong.name).row(0)
            cell = cell.removeprefix(NESTED) if isinstance(cell, str) else cell
            what = wrong.name if cell is None else f"{wrong.name} {reprlib.repr(cell)}"
            raise ValueError(f"{self.origin}, {self._unit} {place}: the {what} {cause}")


def unused_name(name: str, taken: Container[str]) -> str:
    """Add underscores to a column's name until no other has it."""
    return unused_name(name + "_", taken) if name in taken else name


def _column_names(labels: Sequence[Any], found: dict[str, int]) -> list[str]:
    """Name a file's columns, also those that have no name of their own."""
    names, slots = list[str](), {position: name for name, position in found.items()}
    for i, label in enumerate(labels):
        names.append(unused_name(str(label or slots.get(i, f"column_{i}")), names))
    return names


def _whole(columns: Sequence[Any], typed: dict[int, pl.Series]) -> pl.DataFrame:
    every = pl.DataFrame({str(i): typed.get(i, c) for i, c in enumerate(columns)})
    return every.with_columns(pl.col(pl.String).str.strip_prefix(NESTED))


def _letters(names: pl.Series) -> pl.Series:
    return names.str.to_lowercase().str.replace_all(r"[\W_]", "")


def _to_float(text: pl.Series, decimal: str, thousands: bool) -> pl.Series:
    """Parse numbers with this decimal mark, giving null for any others."""
    marks = rf"[{'.,'.replace(decimal, '') * thousands}\s']"
    grouped = text.str.contains(rf"^[1-9]\d{{0,2}}({marks}\d{{3}})+([{decimal}]\d+)?$")
    text = text.str.replace_all(marks, "").zip_with(grouped, text)
    if decimal == ",":
        text = text.str.replace_many([",", "."], [".", ","])
    return text.cast(pl.Float64, strict=False)
