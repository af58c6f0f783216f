"""The commands that add columns to a table of phrases."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ._common import (
    Columns,
    Encoding,
    Header,
    Json,
    Model,
    Quiet,
    Scheduler,
    check_output,
    cluster,
    open_model,
    show_written,
    table_options,
)

_FORMATS = (".csv", ".jsonl")
_STREAMED = (*_FORMATS, ".parquet")

PhraseTable = Annotated[
    Path,
    Argument(help="A table of subject, verb and object, or a folder of Parquet files."),
]
_STDOUT = "standard output, as CSV or with --json as JSON Lines"
TableOutput = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        help="A .jsonl file, which holds your text unchanged; or a .csv file, in which "
        "a ' marks any text that a spreadsheet might convert.",
        show_default=_STDOUT,
    ),
]
StreamedOutput = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        help="A .csv or .jsonl file, or for features .npy. A name with .parquet or no "
        "suffix is a folder of Parquet files, with each row's number and own columns.",
        show_default=_STDOUT,
    ),
]


def embed(
    model: Model,
    phrases: PhraseTable,
    output: StreamedOutput = None,
    columns: Columns = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
    scheduler: Scheduler = None,
    quiet: Quiet = False,
    as_json: Json = False,
) -> None:
    """Write the features of each phrase in a table."""
    check_output(output, model, phrases, suffixes=(*_STREAMED, ".npy"))

    from ..core import SLOTS
    from ..models import view_of
    from ._streaming import Source, features, stream

    source = Source(phrases, SLOTS, table_options(columns, header, encoding))
    names = view_of(found := open_model(model)).composition.get_feature_names_out()
    with cluster(scheduler):
        n_rows = stream(features, found, source, output, as_json, quiet, names.tolist())
    show_written(output, {"phrases": n_rows, "features": len(names)}, as_json)


def score(
    model: Model,
    phrases: PhraseTable,
    output: StreamedOutput = None,
    columns: Columns = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
    scheduler: Scheduler = None,
    quiet: Quiet = False,
    as_json: Json = False,
) -> None:
    """Write the plausibility of each phrase in a table."""
    check_output(output, model, phrases, suffixes=_STREAMED)

    from ..core import SLOTS
    from ._streaming import Source, plausibility, stream

    source = Source(phrases, SLOTS, table_options(columns, header, encoding))
    with cluster(scheduler):
        n_rows = stream(plausibility, open_model(model), source, output, as_json, quiet)
    show_written(output, {"phrases": n_rows}, as_json)


def dedupe(
    model: Model,
    phrases: PhraseTable,
    output: TableOutput = None,
    conflicts: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write the conflicting phrases side by side."),
    ] = None,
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
    if conflicts:
        check_output(conflicts, model, phrases, suffixes=_FORMATS)
        if output and output.expanduser().resolve() == conflicts.expanduser().resolve():
            raise ValueError("--conflicts and --output name one file. Give two.")

    import numpy as np
    import polars as pl

    from ..core import SLOTS
    from ..models import PhraseDeduplicator
    from ._output import write_table
    from ._streaming import Source, other_columns, with_added

    options = table_options(columns, header, encoding)
    words, rows = Source(phrases, SLOTS, options).read()
    found = open_model(model)
    if not isinstance(found, PhraseDeduplicator):
        found = PhraseDeduplicator(featurizer=getattr(found, "featurizer_", found))
    found.set_params(**{} if threshold is None else {"threshold": threshold})
    found.set_params(verbose=not quiet).fit(words)
    pairs = found.conflicts_
    others: list[list[int]] = [[] for _ in found.representatives_]
    for group, other in sorted(np.vstack([pairs, pairs[:, ::-1]]).tolist()):
        others[group].append(other)
    added = {
        "group": found.labels_,
        "representative": np.isin(np.arange(len(words)), found.representatives_),
        "conflicts": pl.Series(others, dtype=pl.List(int)).gather(found.labels_),
    }
    for slot in SLOTS:
        is_verb = slot == "verb"
        names = found.canonical_predicates_ if is_verb else found.canonical_arguments_
        added[f"canonical_{slot}"] = [names.get(text, text) for text in words[slot]]
    numbers = other_columns(rows, words)
    write_table([with_added(rows, added)], output, as_json, numbers=numbers)
    if conflicts:
        leaders = words[found.representatives_].with_row_index("group")
        first, second = (
            leaders[groups].select(pl.all().name.suffix(side))
            for side, groups in zip("12", pairs.T, strict=True)
        )
        write_table([first.hstack(second)], conflicts, as_json)
    sizes = {"phrases": len(words), "groups": len(others), "conflicts": len(pairs)}
    show_written(output, sizes, as_json)


def compare(
    model: Model,
    pairs: Annotated[
        Path, Argument(help="A table of subject1, verb1, object1, subject2 and so on.")
    ],
    output: StreamedOutput = None,
    columns: Columns = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
    scheduler: Scheduler = None,
    quiet: Quiet = False,
    as_json: Json = False,
) -> None:
    """Add to each pair of phrases how they relate, and which slot decided."""
    check_output(output, model, pairs, suffixes=_STREAMED)

    from ..models import PhrasePairClassifier
    from ..reading import PAIR_COLUMNS
    from ._streaming import Source, relations, stream

    options = table_options(columns, header, encoding)
    source = Source(pairs, PAIR_COLUMNS, options, keeps_columns=True)
    found = open_model(model)
    if not isinstance(found, PhrasePairClassifier):
        found = PhrasePairClassifier(getattr(found, "featurizer_", found)).fit()
    with cluster(scheduler):
        n_rows = stream(relations, found, source, output, as_json, quiet)
    show_written(output, {"pairs": n_rows}, as_json)
