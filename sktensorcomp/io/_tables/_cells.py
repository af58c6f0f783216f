"""A column's cells as words, numbers or labels."""

from operator import methodcaller

import narwhals.stable.v2 as nw
import polars as pl

from ...core import is_text
from ._coded import BLOCK_ROWS, rows_where, stack_coded
from ._grid import Grid

_LABELS = {"1": 1, "true": 1, "yes": 1, "0": 0, "false": 0, "no": 0}
_NUMBER = r"^[-+]?[\d.,][\d.,\s']*([eE][-+]?\d+)?$"
_WHOLE = r"^(0|[1-9]\d*([.,\s']\d{3})*)([.,]0+)?$|^[\d.]+[eE]\+?\d+$"
_SAMPLE_ROWS = 10_000


class WrongType(TypeError, ValueError):
    """A column's type is wrong: the caller's fault in a frame, and data in a file."""


def column_at(grid: Grid, position: int, name: str) -> pl.Series:
    """One column of any library's frame. Text may come coded."""
    series = grid.frame.get_column(grid.frame.columns[position])
    if series.implementation.is_polars():
        column = series.to_native().alias(name)
        return column.cast(pl.String) if column.dtype == pl.Categorical else column
    try:
        if _to_polars(series.head(_SAMPLE_ROWS), name).dtype != pl.String:
            return _to_polars(series, name)
        starts = range(0, len(series) or 1, BLOCK_ROWS)
        blocks = (series[start : start + BLOCK_ROWS] for start in starts)
        texts = (_to_polars(block, name, pl.String).to_frame() for block in blocks)
        return stack_coded(texts).to_series()
    except UnicodeEncodeError as error:
        raise ValueError(
            f"{grid.origin}: the {name} {error.object!r:.60} has bytes that were not "
            "decoded. Read its source again in the right encoding."
        ) from None
    except (TypeError, OverflowError):
        raise WrongType(
            f"{grid.origin}: {name} mixes types. Give the column one type: "
            "str for words, int or float for numbers."
        ) from None


def _to_polars(
    series: nw.Series, name: str, dtype: type[pl.DataType] | None = None
) -> pl.Series:
    """By way of NumPy, since converting a whole frame would need pyarrow."""
    if series.dtype.is_numeric() and not series.null_count():
        return pl.Series(name, series.to_numpy())
    storage = getattr(getattr(series.to_native(), "dtype", None), "storage", None)
    if series.dtype == nw.String and storage == "pyarrow":  # as pandas 3 keeps text
        return pl.Series(name, series.to_arrow())
    values = series.to_numpy().astype(object)
    values[series.is_null().to_numpy()] = None
    return pl.Series(name, values.tolist(), dtype)


def holds_values(grid: Grid, position: int, *, flags: bool = True) -> bool:
    """Whether most of a column is numbers or labels; `flags` allows only 0 and 1."""
    cells = _sample(grid, position)
    is_label = as_labels(cells).is_not_null()
    is_value = cells.str.contains(_NUMBER) | is_label
    return 2 * is_value.sum() > len(cells) and (flags or not is_label.all())


def holds_counts(grid: Grid, position: int, *, whole: bool) -> bool:
    """Whether a column could be counts: numbers, but no flags and not the rows' own."""
    cells = _sample(grid, position)
    numbers = cells.filter(cells.str.contains(_NUMBER))
    if 2 * len(numbers) < len(cells) or as_labels(numbers).is_not_null().all():
        return False
    if whole and not numbers.str.contains(_WHOLE).all():
        return False
    first = 1 if numbers[0] == "1" else 0
    return cells.to_list() != [str(first + i) for i in range(max(len(cells), 3))]


def _sample(grid: Grid, position: int) -> pl.Series:
    """The first cells that are not empty, as text."""
    cells = grid.frame.get_column(grid.frame.columns[position]).head(_SAMPLE_ROWS)
    texts = map(str, cells.drop_nulls().to_list())
    return pl.Series(
        [text for text in texts if text and is_text(text)], dtype=pl.String
    )


def as_labels(column: pl.Series) -> pl.Series:
    text = column.cast(pl.String).str.strip_chars().str.to_lowercase()
    text = text.str.replace(r"^([01])([.,]0+)?(e[-+]?0+)?$", "$1")
    return text.replace_strict(_LABELS, default=None, return_dtype=pl.Int64)


def is_blank(column: pl.Series) -> pl.Series:
    if holds_text(column):
        return column.is_null() | rows_where(column, _is_only_space)
    return column.is_null()


def _is_only_space(text: pl.Series) -> pl.Series:
    return text.str.strip_chars_start() == ""


def holds_text(column: pl.Series) -> bool:
    return column.dtype in (pl.String, pl.Enum)


def to_float(text: pl.Series, decimal: str, group: str) -> pl.Series:
    """Parse one way of writing numbers; null where a value is not written so."""
    marks = rf"[{group}\s']"
    grouped = text.str.contains(rf"^[1-9]\d{{0,2}}({marks}\d{{3}})+([{decimal}]\d+)?$")
    text = text.str.replace_all(marks, "").zip_with(grouped, text)
    if decimal == ",":
        text = text.str.replace_many([",", "."], [".", ","])
    return text.cast(pl.Float64, strict=False)


def repeats_in_frame(cells: pl.DataFrame, labels: dict[str, str]) -> pl.Series:
    """The rows that hold each column's own label, in a frame read from joined files.

    A frame has no lines by which to refuse a doubtful row, so only sure ones count.
    """
    same = pl.repeat(True, len(cells), eager=True)
    for name, label in labels.items():
        if not holds_text(cells[name]) or not same.any():
            return pl.repeat(False, len(cells), eager=True)
        forms = [label, label.lower(), label.upper(), label.title(), f"\ufeff{label}"]
        same &= rows_where(cells[name], methodcaller("is_in", forms))
    return same
