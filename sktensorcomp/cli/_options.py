"""Options that several commands share."""

import codecs
import os
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any, BinaryIO

from typer import Argument, Option

_CONNECT_SECONDS = 10

Model = Annotated[
    Path, Argument(help="'pretrained', or a saved model.", show_default=False)
]
PhraseTable = Annotated[Path, Argument(help="A table of subject, verb and object.")]
Columns = Annotated[
    str | None,
    Option(
        metavar="LIST",
        help="Which column is which, by name or by position from 0: all in order, as "
        "in drug,effect,disease, or some, as in count=4.",
    ),
]
Header = Annotated[
    bool | None,
    Option(
        "--header/--no-header",
        help="Whether the table has a header.",
        show_default="by its first lines",
    ),
]
Encoding = Annotated[
    str, Option(metavar="NAME", help="That of the text file, such as cp1252 or utf-16.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress.")]
Jobs = Annotated[int | None, Option(help="How many workers; -1 uses every core.")]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Run on the Dask scheduler at this address."),
]


def open_model(path: Path) -> Any:
    """The pretrained model, unless a file has that name; or else the saved one."""
    from ..models import SVOVectorizer, load_model

    if str(path).lower() == "pretrained" and not path.is_file():
        return SVOVectorizer.pretrained().fit()
    return load_model(path)


def table_options(
    columns: str | None, header: bool | None, encoding: str
) -> dict[str, Any]:
    """Convert the options of a table to the library's parameters."""
    parsed = None if columns is None else _parsed(columns)
    return {"columns": parsed, "header": header, "encoding": encoding}


def _parsed(columns: str) -> list[Any] | dict[str, Any]:
    def column(text: str) -> str | int | None:
        return int(text) if text.isdecimal() else text or None

    items = [item.strip() for item in columns.split(",")]
    if "=" not in columns:
        return list(map(column, items))
    pairs = (map(str.strip, item.partition("=")) for item in items)
    return {name: column(text) for name, _, text in pairs}


def read_phrases(table: Path, options: dict[str, Any]) -> Any:
    """Read a frame of the table's subjects, verbs and objects."""
    from ..io import read_triples

    return read_triples(table, "the phrases", counts=False, **options)


def check_output(output: Path, *inputs: str | Path | None) -> None:
    """Refuse an output that cannot be written, before the work and not after it."""
    from .._utils import writable_target

    target = writable_target(output)
    paths = (os.path.expanduser(path) for path in inputs if path and target.exists())
    # By identity, since a disk may ignore letter case and a file may have two names.
    if any(os.path.exists(path) and target.samefile(path) for path in paths):
        raise ValueError(f"{output} is also an input. Give another --output.")


def output_suffix(
    output: Path | None, as_json: bool, allowed: Collection[str], *inputs: Path
) -> str:
    """The format of a table that goes to a file, which is checked, or is printed."""
    if output is None:
        return ".jsonl" if as_json else ".csv"
    check_output(output, *inputs)
    if (suffix := output.suffix.lower()) not in allowed:
        raise ValueError(f"--output must end in one of {', '.join(allowed)}.")
    return suffix


@contextmanager
def table_output(output: Path | None) -> Iterator[BinaryIO]:
    """That file, which is replaced once it is complete, or else standard output."""
    from .._utils import atomic_write

    if output is None and sys.stdout is None:
        raise OSError("Standard output is closed. Give a file with --output.")
    with atomic_write(output) if output else nullcontext(sys.stdout.buffer) as file:
        if output and output.suffix.lower() == ".csv":
            file.write(codecs.BOM_UTF8)  # or a spreadsheet garbles accented words
        yield file


@contextmanager
def cluster(scheduler: str | None) -> Iterator[None]:
    """Send joblib's work to a Dask scheduler, if there is one."""
    if scheduler is None:
        yield
        return

    from joblib import parallel_config

    from .._utils import import_extra

    distributed = import_extra("distributed", "dask")
    with (
        distributed.Client(scheduler, timeout=_CONNECT_SECONDS),
        parallel_config(backend="dask", n_jobs=-1),
    ):
        yield
