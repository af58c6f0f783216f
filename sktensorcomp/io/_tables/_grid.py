"""A table's header and cells, whatever they came from."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import narwhals.stable.v2 as nw
import polars as pl

from ...core import column_key
from ._coded import decoded, stack_coded
from ._expected import Expected
from ._header import Header
from ._repeats import without_repeats


@dataclass(frozen=True)
class Grid:
    """Cells, and what a message needs in order to name the place of one."""

    origin: str
    header: list[Any]  # empty if there is none
    frame: nw.DataFrame
    unit: str = "row"
    places: pl.Series | None = None  # None where rows are counted from 0
    numeric: frozenset[int] = frozenset()  # columns of text that were stored as numbers

    @property
    def width(self) -> int:
        return len(self.frame.columns)

    @cached_property
    def keys(self) -> list[str]:
        """Each column's name, reduced to what matters; empty if it has none."""
        return [*map(column_key, self.header), *[""] * (self.width - len(self.header))]

    def position_of(self, name: str, among: list[int]) -> int | None:
        """The column with just this name, if there is one."""
        found = [i for i, key in enumerate(self.keys) if key == name and i in among]
        if len(found) > 1:
            raise ValueError(f"{self.origin} has two columns {name!r}; keep one.")
        return found[0] if found else None


def grid_of_frame(source: Any, name: str) -> Grid:
    """Of any library's frame, which `name` stands for in messages."""
    frame = nw.from_native(source, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, nw.DataFrame):
        raise TypeError(
            f"{name} must be a path or a pandas or polars frame, "
            f"not {type(source).__name__}."
        )
    return Grid(name, frame.columns, frame)


def grid_of_cells(
    origin: str,
    parts: Iterable[pl.DataFrame],
    header: Header,
    expected: Expected,
    unit: str,
) -> Grid:
    """Of the text below a header, in frames whose first column is ``line``."""
    cells = stack_coded(without_repeats(origin, p, header, expected) for p in parts)
    rule = pl.exclude("line").fill_null("").str.contains(r"^(:?-+:?)?$")
    first = pl.DataFrame([decoded(column) for column in cells.head(1)])
    if header.names and len(first.filter(pl.all_horizontal(rule))):
        cells = cells[1:]  # Markdown's line under the header
    frame = nw.from_native(cells.drop("line"))
    return Grid(origin, header.names, frame, unit, cells["line"])
