"""Text as ``pl.Enum``, in which a cell takes 1 to 4 bytes and not 16 or more."""

from collections.abc import Callable, Iterable, Sequence

import polars as pl

BLOCK_ROWS = 2**19  # so many are held as plain text at a time
_MOSTLY_DISTINCT = 0.9  # of its cells; codes would only add to such a column


def coded(column: pl.Series) -> pl.Series:
    """A column of strings as an Enum. Any other stays as it is."""
    if column.dtype != pl.String or column.is_empty():
        return column
    blocks = column.to_frame().iter_slices(BLOCK_ROWS)
    return stack([_code(block, block.columns) for block in blocks]).to_series()


def stack_coded(blocks: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Blocks of rows end to end, coded as they come if the first repeats its text."""
    blocks = iter(blocks)
    first = next(blocks)
    names = [
        column.name
        for column in first
        if column.dtype == pl.String
        and column.n_unique() < _MOSTLY_DISTINCT * len(column)
    ]
    return stack([_code(first, names), *(_code(block, names) for block in blocks)])


def stack(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Frames end to end. A column that is coded in the first must be so in all."""
    for name, dtype in frames[0].schema.items():
        if isinstance(dtype, pl.Enum) and len(frames) > 1:
            values = pl.concat([values_of(frame[name]) for frame in frames])
            common = pl.Enum(values.unique())
            frames = [each.with_columns(_recode(each[name], common)) for each in frames]
    return pl.concat(frames, how="vertical_relaxed")


def values_of(column: pl.Series) -> pl.Series:
    """The strings that a column's codes stand for. Some may be in no row."""
    return column.dtype.categories  # type: ignore[attr-defined]


def by_value(column: pl.Series, convert: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Convert each cell; in a coded column, each distinct string only once."""
    if column.dtype != pl.Enum:
        return convert(column)
    return convert(values_of(column)).gather(column.to_physical()).alias(column.name)


def rows_where(column: pl.Series, test: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Which cells pass a test that few pass, and no null does."""
    if column.dtype == pl.Enum and not test(values_of(column)).any():
        return pl.repeat(False, len(column), eager=True).alias(column.name)
    return by_value(column, test).fill_null(False)


def decoded(column: pl.Series) -> pl.Series:
    return by_value(column, lambda values: values)


def _code(block: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    # Series by series, since a frame would take a name such as "*" for a pattern.
    return pl.DataFrame(
        [
            c.cast(pl.Enum(c.unique().drop_nulls())) if c.name in names else c
            for c in block
        ]
    )


def _recode(column: pl.Series, dtype: pl.Enum) -> pl.Series:
    """Several times as fast as a cast, which looks up each cell's string."""
    return by_value(column, lambda values: values.cast(dtype))
