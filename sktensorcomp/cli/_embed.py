"""The command that writes phrases' features, a batch at a time."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

from typer import Option

from ._options import (
    Columns,
    Encoding,
    Header,
    Json,
    Model,
    PhraseTable,
    Quiet,
    open_model,
    output_suffix,
    read_phrases,
    table_options,
    table_output,
)
from ._terminal import csv_cells, printable, show

if TYPE_CHECKING:
    import numpy as np
    import polars as pl

    Batches = Iterator[tuple[pl.DataFrame, np.ndarray]]


def embed(
    model: Model,
    phrases: PhraseTable,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="A .csv, .jsonl or .npy file.",
            show_default="standard output, as CSV or with --json as JSON Lines",
        ),
    ] = None,
    columns: Columns = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
    as_json: Json = False,
) -> None:
    """Write the features of each phrase in a table."""
    suffix = output_suffix(output, as_json, _WRITERS, model, phrases)

    from .._utils import batches, progress
    from ..models import view_of

    view = view_of(open_model(model))
    assert view.composition is not None
    words = read_phrases(phrases, table_options(columns, header, encoding))
    read = view.report(view.read(words))  # once, so that unknown words warn once
    names = view.composition.get_feature_names_out().tolist()
    verbose = not quiet and (output is not None or not os.isatty(1))

    def compose() -> "Batches":
        for rows in batches(len(read), len(names)):
            yield words[rows], view.compose(read[rows])
            advance(len(read[rows]))

    with (
        table_output(output) as file,
        progress("Composing", len(read), verbose) as advance,
    ):
        _WRITERS[suffix](file, compose(), len(read), names)
    if output is not None:
        text = f"Wrote {output}: {len(read):,} phrases, {len(names):,} features."
        result = {"output": str(output), "phrases": len(read), "features": len(names)}
        show(result, printable(text), as_json)


def _write_csv(file: BinaryIO, batches: "Batches", _: int, names: list[str]) -> None:
    file.write(f"{csv_cells(['subject', 'verb', 'object', *names])}\n".encode())
    for words, features in batches:
        for phrase, numbers in zip(words.rows(), _joined(features), strict=True):
            file.write(f"{csv_cells(phrase)},{numbers}\n".encode())


def _write_jsonl(file: BinaryIO, batches: "Batches", *_: object) -> None:
    for words, features in batches:
        for phrase, numbers in zip(words.to_dicts(), _joined(features), strict=True):
            file.write(
                f'{json.dumps(phrase)[:-1]}, "features": [{numbers}]}}\n'.encode()
            )


def _write_npy(file: BinaryIO, batches: "Batches", n: int, names: list[str]) -> None:
    from numpy.lib.format import write_array_header_1_0

    header = {"descr": "<f4", "fortran_order": False, "shape": (n, len(names))}
    write_array_header_1_0(file, header)
    for _, features in batches:
        file.write(features.astype("<f4").tobytes())


def _joined(features: "np.ndarray") -> "pl.Series":
    import polars as pl

    return pl.Series(features).cast(pl.List(pl.String)).list.join(",")


_WRITERS: dict[str, Callable[..., None]] = {
    ".csv": _write_csv,
    ".jsonl": _write_jsonl,
    ".npy": _write_npy,
}
