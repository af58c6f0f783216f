"""Adding a model's columns to a table of any length, a block of rows at a time."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from .._utils import atomic_folder, progress
from ..io import COUNT, SLOTS, ColumnRule, Table, unused_name
from ..models import map_blocks, plausibility_of, view_of
from ._common import FOLDER_SUFFIXES
from ._output import PART_NAME, write_features, write_part, write_table

Compute = Callable[[Any, pl.DataFrame], pl.DataFrame]

_STRINGS_PER_CALL = 12_000  # whose readings are in memory at once
_ROWS_PER_TASK, _VALUES_PER_TASK = 100_000, 2**22


class Source(NamedTuple):
    """A table with these columns of words."""

    path: Path
    names: Sequence[str]
    options: dict[str, Any]
    keeps_columns: bool = False  # whether an output of text has its other columns too

    def blocks(self, whole: bool) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """Yield the words of some rows; and all their columns, or the words again.

        Later rows may add a column or widen its type, so a first pass collects those.
        """
        path, empty = self.path.expanduser(), None
        if whole and (path.is_file() or path.is_dir()):
            empty = self._joined(*(rows.clear() for _, rows in self._parts(whole)))
        for words, rows in self._parts(whole):
            empty = (rows.clear() if empty is None else empty).cast(
                {pl.Null: pl.String}
            )
            if (rows := self._joined(empty, rows)).schema != empty.schema:
                raise ValueError(
                    f"{path}: later rows have other columns or types than the first. "
                    "Give a file, which can be read twice, and not a pipe."
                )
            yield words, rows

    def read(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Return all the words and all the columns, in one pass."""
        words, rows = zip(*self._parts(whole=True), strict=True)
        return pl.concat(words), self._joined(*rows).cast({pl.Null: pl.String})

    def _joined(self, *frames: pl.DataFrame) -> pl.DataFrame:
        try:
            return pl.concat(frames, how="diagonal_relaxed")
        except pl.exceptions.PolarsError as error:
            raise ValueError(
                f"{self.path}: its parts disagree on a column's type ({error!s:.200}). "
                "Give them the same columns."
            ) from None

    def _parts(self, whole: bool) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        options, count = dict(self.options), COUNT if self.names == SLOTS else None
        rule = ColumnRule(
            [self.names], count, False, options.pop("columns"), "columns={}"
        )
        table = Table(self.path, "the table", rule, **options)
        for words, rows in table.blocks_beside_rows(whole):
            yield words, rows if whole else words


class _Block(NamedTuple):
    start: int
    words: pl.DataFrame
    rows: pl.DataFrame


def features(model: Any, words: pl.DataFrame) -> pl.DataFrame:
    view = view_of(model)
    return pl.DataFrame({"features": view.compose(view.report(view.read(words)))})


def plausibility(model: Any, words: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame({"plausibility": plausibility_of(model, words).round(4)})


def relations(model: Any, words: pl.DataFrame) -> pl.DataFrame:
    found = model.explain(words, probabilities=True)
    return found.select(
        "prediction", "decided_by", pl.selectors.starts_with("p_").round(4)
    )


def stream(
    compute: Compute,
    model: Any,
    source: Source,
    output: Path | None,
    as_json: bool,
    quiet: bool,
    feature_names: Sequence[str] = (),
) -> int:
    """Write a table's rows with the columns that are computed; return their number."""
    suffix = output.suffix.lower() if output else None
    to_folder, numbers, n_rows = suffix in FOLDER_SUFFIXES, set[str](), 0
    size = min(_ROWS_PER_TASK, _VALUES_PER_TASK // max(len(feature_names), 1) or 1)

    def blocks() -> Iterator[_Block]:
        nonlocal n_rows
        for words, rows in source.blocks(to_folder or source.keeps_columns):
            numbers.update(other_columns(rows, words))
            for i in range(0, len(words), size):
                yield _Block(n_rows + i, words[i : i + size], rows[i : i + size])
            n_rows += len(words)

    def frames(folder: Path | None) -> Iterator[pl.DataFrame]:
        for frame in map_blocks(partial(_run, compute, folder), model, blocks()):
            yield frame
            advance(len(frame))

    verbose = not quiet and os.isatty(2) and (output is not None or not os.isatty(1))
    with (
        progress("Working", None, verbose) as advance,
        atomic_folder(output, PART_NAME)
        if output and to_folder
        else nullcontext() as folder,
    ):
        if folder:
            for _ in frames(folder):
                pass
        elif output and suffix == ".npy":
            write_features(frames(None), output, len(feature_names))
        else:
            header = [*source.names, *feature_names] if feature_names else ()
            write_table(frames(None), output, as_json, header, numbers)
    return n_rows


def with_added(rows: pl.DataFrame, added: Mapping[str, Any]) -> pl.DataFrame:
    """Add columns to a table, none of which replaces one of its own."""
    for name, values in added.items():
        rows = rows.hstack([pl.Series(unused_name(name, rows.columns), values)])
    return rows


def other_columns(rows: pl.DataFrame, words: pl.DataFrame) -> list[str]:
    """Name the columns that do not hold the words."""
    return [c.name for c in rows if not any(c.alias("").equals(own) for own in words)]


def _run(
    compute: Compute, folder: Path | None, model: Any, block: _Block
) -> pl.DataFrame:
    """Return a block with the new columns; or write it, and return its row numbers."""
    parts, start = [], block.start
    for words in block.words.iter_slices(_STRINGS_PER_CALL // block.words.width):
        try:
            parts.append(compute(model, words))
        except ValueError as error:
            if start:
                raise ValueError(f"Counting from row {start:,}: {error}") from None
            raise
        start += len(words)
    added = pl.concat(parts).to_dict()
    if folder is None:
        return with_added(block.rows, added)
    numbers = pl.int_range(block.start, start, eager=True)
    write_part(with_added(block.rows, {"row": numbers} | added), folder, block.start)
    return numbers.to_frame()
