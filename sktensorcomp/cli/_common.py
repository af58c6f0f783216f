"""The options, checks and printing that several commands share."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

# Characters that a terminal would obey: controls, line breaks and marks of direction.
_CONTROLS = *range(32), *range(127, 160), *range(0x2028, 0x202F), *range(0x2066, 0x206A)
ESCAPES = {chr(code): ascii(chr(code))[1:-1] for code in _CONTROLS}
_TRANSLATION = str.maketrans(ESCAPES)
_CONNECT_SECONDS = 10
FOLDER_SUFFIXES = ("", ".parquet")

Model = Annotated[Path, Argument(help="'pretrained', or a saved model.")]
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
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Run on the Dask scheduler at this address."),
]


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


def open_model(path: Path) -> Any:
    """Load a saved model, or the pretrained one if no file has that name."""
    from ..models import SVOVectorizer, load_model

    if str(path).lower() == "pretrained" and not path.is_file():
        return SVOVectorizer().fit()
    return load_model(path)


def table_options(
    columns: str | None, header: bool | None, encoding: str
) -> dict[str, Any]:
    """Convert the options of a table to the library's parameters."""
    parsed = None if columns is None else _parse_columns(columns)
    return {"columns": parsed, "header": header, "encoding": encoding}


def _parse_columns(columns: str) -> list[Any] | dict[str, Any]:
    def column(text: str) -> str | int | None:
        return int(text) if text.isdecimal() else text or None

    items = [item.strip() for item in columns.split(",")]
    if "=" not in columns:
        return list(map(column, items))
    pairs = (map(str.strip, item.partition("=")) for item in items)
    return {name: column(text) for name, _, text in pairs}


def check_output(
    output: Path | None, *inputs: str | Path | None, suffixes: Sequence[str] = ()
) -> None:
    """Refuse an output that cannot be written, before the work and not after it."""
    from .._utils import writable_target

    if output is None:
        if sys.stdout is None:
            raise OSError("Standard output is closed. Give a file with --output.")
        return
    is_folder = output.suffix.lower() in FOLDER_SUFFIXES and ".parquet" in suffixes
    target = output.expanduser().resolve() if is_folder else writable_target(output)
    for path in (Path(path).expanduser() for path in inputs if path and is_folder):
        if path.is_dir() and any(
            up.exists() and up.samefile(path) for up in target.parents
        ):
            raise ValueError(f"{output} is inside an input. Give another --output.")
        if target.is_dir() and path.exists() and target.samefile(path.resolve().parent):
            raise ValueError(f"{output} holds an input. Give another --output.")
    paths = (os.path.expanduser(path) for path in inputs if path and target.exists())
    # By identity, since a disk may ignore letter case and a file may have two names.
    if any(os.path.exists(path) and target.samefile(path) for path in paths):
        raise ValueError(f"{output} is also an input. Give another --output.")
    if suffixes and not is_folder and output.suffix.lower() not in suffixes:
        raise ValueError(f"--output must end in one of {', '.join(suffixes)}.")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return text.translate(_TRANSLATION)


def show(result: Any, text: str, as_json: bool) -> None:
    """Print ``result`` for a script, or ``text`` for a person."""
    if as_json:  # JSON has no NaN
        text = json.dumps(json.loads(json.dumps(result), parse_constant=lambda _: None))
    print(text, flush=True)


def show_written(output: Path | None, sizes: dict[str, int], as_json: bool) -> None:
    """Say what a file now holds, if the output went to one."""
    if output is not None:
        listed = ", ".join(f"{size:,} {name}" for name, size in sizes.items())
        text = printable(f"Wrote {output}: {listed}.")
        show({"output": str(output), **sizes}, text, as_json)
