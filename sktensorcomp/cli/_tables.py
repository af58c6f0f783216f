"""The commands that add columns to a table of phrases."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ._common import (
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
    from ._output import write_features, write_table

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
            write_features(frames(), output, (len(words), len(names)))
        else:
            write_table(frames(), output, as_json, [*words.columns, *names])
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
    from ..models import plausibility_of
    from ._output import write_table

    options = table_options(columns, header, encoding)
    words = read_triples(phrases, "the phrases", counts=False, **options)
    scores = plausibility_of(open_model(model), words).round(4)
    write_table([words.with_columns(plausibility=scores)], output, as_json)
    show_written(output, {"phrases": len(words)}, as_json)


def dedupe(
    model: Model,
    phrases: PhraseTable,
    output: TableOutput = None,
    threshold: Annotated[
        float | None,
        Option(
            help="The least probability that two merged rows state one fact.",
            show_default="that of PhraseDeduplicator",
        ),
    ] = None,
    columns: Columns = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
    as_json: Json = False,
) -> None:
    """Add to each row its fact's group, and the groups that contradict it."""
    check_output(output, model, phrases, suffixes=_FORMATS)

    import numpy as np
    import polars as pl

    from ..core import SLOTS
    from ..models import PhraseDeduplicator

    words, rows = _read_whole(phrases, SLOTS, table_options(columns, header, encoding))
    found = open_model(model)
    if not isinstance(found, PhraseDeduplicator):
        found = PhraseDeduplicator(featurizer=getattr(found, "featurizer_", found))
    found.set_params(**{} if threshold is None else {"threshold": threshold})
    found.set_params(verbose=not quiet).fit(words)
    conflicts: list[list[int]] = [[] for _ in found.representatives_]
    for group, other in sorted(
        [*found.conflicts_.tolist(), *found.conflicts_[:, ::-1].tolist()]
    ):
        conflicts[group].append(other)
    added = {
        "group": found.labels_,
        "representative": np.isin(np.arange(len(words)), found.representatives_),
        "conflicts": pl.Series(conflicts, dtype=pl.List(int)).gather(found.labels_),
    }
    for slot in SLOTS:
        names = (
            found.canonical_predicates_
            if slot == "verb"
            else found.canonical_arguments_
        )
        added[f"canonical_{slot}"] = [names.get(text, text) for text in words[slot]]
    _write_added(rows, words, added, output, as_json)
    sizes = {"phrases": len(words), "groups": len(conflicts)}
    show_written(output, sizes | {"conflicts": len(found.conflicts_)}, as_json)


def compare(
    model: Model,
    pairs: Annotated[
        Path, Argument(help="A table of subject1, verb1, object1, subject2 and so on.")
    ],
    output: TableOutput = None,
    columns: Columns = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Add to each pair of phrases how they relate, and which slot decided."""
    check_output(output, model, pairs, suffixes=_FORMATS)

    from ..models import PhrasePairClassifier
    from ..reading import PAIR_COLUMNS

    options = table_options(columns, header, encoding)
    words, rows = _read_whole(pairs, PAIR_COLUMNS, options)
    found = open_model(model)
    if not isinstance(found, PhrasePairClassifier):
        found = PhrasePairClassifier(getattr(found, "featurizer_", found)).fit()
    added = found.explain(words).select("prediction", "decided_by").to_dict()
    probabilities = found.predict_proba(words).round(4).T
    added |= {f"p_{c}": p for c, p in zip(found.classes_, probabilities, strict=True)}
    _write_added(rows, words, added, output, as_json)
    show_written(output, {"pairs": len(words)}, as_json)


def _read_whole(
    path: Path, names: Sequence[str], options: dict[str, Any]
) -> list["pl.DataFrame"]:
    """Return a table's words, and all its columns."""
    import polars as pl

    from ..io import COUNT, SLOTS, ColumnRule, Table

    count = COUNT if names == SLOTS else None
    rule = ColumnRule([names], count, False, options.pop("columns"), "columns={}")
    blocks = Table(path, "the table", rule, **options).blocks_beside_rows()
    return [
        pl.concat(each, how="vertical_relaxed") for each in zip(*blocks, strict=True)
    ]


def _write_added(
    rows: "pl.DataFrame",
    words: "pl.DataFrame",
    added: dict[str, Any],
    output: Path | None,
    as_json: bool,
) -> None:
    """Write a table with more columns, none of which replaces one of its own."""
    import polars as pl

    from ..io import unused_name
    from ._output import holds_numbers, write_table

    others = (c for c in rows if not any(c.alias("").equals(own) for own in words))
    numbers = [column.name for column in others if holds_numbers(column)]
    for name, values in added.items():
        rows = rows.hstack([pl.Series(unused_name(name, rows.columns), values)])
    write_table(rows.iter_slices(), output, as_json, numbers=numbers)
