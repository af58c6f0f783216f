"""The commands that add columns to a table of phrases, and how tables are written."""

import codecs
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ._common import (
    ESCAPES,
    Columns,
    Encoding,
    Header,
    Json,
    Model,
    Quiet,
    check_output,
    open_model,
    show_written,
    table_options,
)

if TYPE_CHECKING:
    import polars as pl

_FORMATS = (".csv", ".jsonl")
# English names, and the abbreviations of other European languages.
_CALENDAR = (
    "jan(?:uary?|v)?|feb(?:ruary?)?|mar(?:ch|s|z)?|apr(?:il)?|ma[yi]|ju[nl][eiy]?|"
    "aug(?:ust)?|sep(?:t|tember)?|o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?|"
    "f[eé]vr?|m[äa]?rz?|mrt|a[vb]r|mag|mei|juin|juil|giu|lug|ago|ao[uû]t|set|ott|out|"
    "d[éi]c|ene|gen|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
)
# What a spreadsheet may take for a formula, a truth value, a date or a number.
_CONVERTED = (
    r"(?is)^(|\P{L}.*|"
    "true|false|wahr|falsch|vrai|faux|verdadero|verdadeiro|vero|falso|(?:on)?waar|"
    rf"(?:(?:{_CALENDAR})[\s,./-]*){{1,2}}\d(?:[\d\s,.:/'-]|[ap]m|st|[nr]d|th)*|"
    r"(?:e|r|kr|rs|usd|eur|gbp|chf|[a-z]{1,2}\$)[\s.+-]*\d[\d\s,.]*)$"
)

PhraseTable = Annotated[Path, Argument(help="A table of subject, verb and object.")]
TableOutput = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        help="A .csv or .jsonl file; or, for features, .npy.",
        show_default="standard output, as CSV or with --json as JSON Lines",
    ),
]


def embed(
    model: Model,
    phrases: PhraseTable,
    output: TableOutput = None,
    columns: Columns = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
    as_json: Json = False,
) -> None:
    """Write the features of each phrase in a table."""
    check_output(output, model, phrases, suffixes=(*_FORMATS, ".npy"))

    from .._utils import batches, progress
    from ..io import read_triples
    from ..models import view_of

    view = view_of(open_model(model))
    options = table_options(columns, header, encoding)
    words = read_triples(phrases, "the phrases", counts=False, **options)
    read = view.report(view.read(words))  # once, so that unknown words warn once
    names = view.composition.get_feature_names_out().tolist()

    def frames() -> Iterator["pl.DataFrame"]:
        for rows in batches(len(words), len(names)):
            yield words[rows].with_columns(features=view.compose(read[rows]))
            advance(len(words[rows]))

    verbose = not quiet and (output is not None or not os.isatty(1))
    with progress("Composing", len(words), verbose) as advance:
        if output and output.suffix.lower() == ".npy":
            _write_features(frames(), output, (len(words), len(names)))
        else:
            _write_table(frames(), output, as_json, [*words.columns, *names])
    show_written(output, {"phrases": len(words), "features": len(names)}, as_json)


def score(
    model: Model,
    phrases: PhraseTable,
    output: TableOutput = None,
    columns: Columns = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Write the plausibility of each phrase in a table."""
    check_output(output, model, phrases, suffixes=_FORMATS)

    from ..io import read_triples

    options = table_options(columns, header, encoding)
    words = read_triples(phrases, "the phrases", counts=False, **options)
    scores = open_model(model).score_samples(words).round(4)
    _write_table([words.with_columns(plausibility=scores)], output, as_json)
    show_written(output, {"phrases": len(words)}, as_json)


def _write_table(
    frames: Iterable["pl.DataFrame"],
    output: Path | None,
    as_json: bool,
    header: Sequence[str] = (),
) -> None:
    """Write batches of rows as CSV or JSON Lines, to a file or to standard output.

    In CSV a column of arrays fills many cells, so it needs a ``header``.
    """
    import polars as pl

    from .._utils import atomic_write

    is_csv = output.suffix.lower() == ".csv" if output else not as_json
    with atomic_write(output) if output else nullcontext(sys.stdout.buffer) as file:
        if is_csv and output:
            file.write(codecs.BOM_UTF8)  # or a spreadsheet garbles accented words
        for number, frame in enumerate(frames):
            if is_csv and number == 0:
                names = _csv_cells(pl.Series(header or frame.columns))
                file.write(f"{','.join(names)}\n".encode())
            file.write((_csv(frame) if is_csv else _json_lines(frame)).encode())
        file.flush()


def _write_features(
    frames: Iterable["pl.DataFrame"], output: Path, shape: tuple[int, int]
) -> None:
    from numpy.lib.format import write_array_header_1_0

    from .._utils import atomic_write

    with atomic_write(output) as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        write_array_header_1_0(file, header)
        for frame in frames:
            file.write(frame["features"].to_numpy().astype("<f4").tobytes())


def _csv(frame: "pl.DataFrame") -> str:
    cells = frame.with_columns(map(_csv_cells, frame))
    return cells.write_csv(include_header=False, quote_style="never")


def _csv_cells(column: "pl.Series") -> "pl.Series":
    """Quote words, marking as text any that a spreadsheet would compute or convert."""
    import polars as pl

    if column.dtype == pl.Array:  # as 90,000 columns, it would be written far slower
        return column.cast(pl.List(pl.String)).list.join(",")
    if column.dtype != pl.String:
        return column
    text = column.str.replace(_CONVERTED, "'$1").str.replace_many(ESCAPES | {'"': '""'})
    return ('"' + text + '"').alias(column.name)


def _json_lines(frame: "pl.DataFrame") -> str:
    text = frame.write_ndjson()
    if text.isascii():
        return text
    controls = "".join(each for each in ESCAPES if each > "~")  # polars leaves these
    return re.sub(f"[{controls}]", lambda match: json.dumps(match[0])[1:-1], text)
