"""Options that several commands share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_CONNECT_SECONDS = 10

Model = Annotated[Path, Argument(help="A saved model.", show_default=False)]
PhraseTable = Annotated[Path, Argument(help="A table of subject, verb and object.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress.")]
Jobs = Annotated[int | None, Option(help="How many workers; -1 uses every core.")]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Run on the Dask scheduler at this address."),
]


def check_output(output: Path, *inputs: str | Path | None) -> None:
    """Refuse an output that cannot be written, before the work and not after it."""
    target = output.expanduser().resolve()
    if target.exists() and not target.is_file():
        raise ValueError(f"{output} is a folder or a device. Give the name of a file.")
    if not target.parent.is_dir() or not os.access(target.parent, os.W_OK):
        raise ValueError(f"The folder of {output} does not exist or is read-only.")
    if any(path and Path(path).expanduser().resolve() == target for path in inputs):
        raise ValueError(f"{output} is also an input. Give another --output.")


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
