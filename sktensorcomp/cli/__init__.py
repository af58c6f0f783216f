"""The ``sktensorcomp`` command, and the one line and the status that a failure gets.

Commands import the numeric stack only when they run, which keeps ``--help`` quick.
"""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from typing import NoReturn

import typer

from ._build import adapt, cache, count, fit, merge
from ._common import printable
from ._query import complete, demo, evaluate, similar
from ._tables import compare, dedupe, embed, score

__all__ = ["main"]

_COMMANDS = (
    *(demo, embed, score, dedupe, compare, complete, similar, evaluate),
    *(adapt, count, merge, fit, cache),
)
# The library's messages name its parameters; these are the options that set them.
_OPTIONS = {
    "adapt=True": "the command adapt",
    "header=": "--header or --no-header",
    "columns=": "--columns (as in 1,2,3 or count=4, or count= for None)",
    "encoding=": "--encoding",
    "nlp=": "--nlp",
    "on_error=": "--on-error",
    "proper_nouns=": "--proper-nouns",
    "data_home=": "--data-home",
    "handle_unknown='subword'": "fit --subwords",
}
_WORKER_KILLED = (
    "A worker process was killed, perhaps for lack of memory. Run the command again, "
    "with a lower --n-jobs or with more memory."
)

app = typer.Typer(
    help="Features for (subject, verb, object) phrases by tensor composition.\n\n"
    "Start with: sktensorcomp embed pretrained phrases.csv -o features.npy",
    add_completion=False,
    rich_markup_mode=None,  # its tables cut long option names short
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in _COMMANDS:
    app.command()(_command)


def main(argv: Sequence[str] | None = None) -> NoReturn:
    """Run a command and exit with its status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: _print_error(
            "warning", message
        )
        sys.exit(_run(list(sys.argv[1:] if argv is None else argv) or ["--help"]))


def _run(arguments: list[str]) -> int:
    try:  # typer itself ends quietly on Ctrl-C and on a closed pipe
        return app(arguments, prog_name="sktensorcomp", standalone_mode=False) or 0
    except (ImportError, MemoryError, OSError, TypeError, ValueError) as error:
        try:
            print(end="", flush=True)
        except OSError:  # Python would try again at exit, and print a traceback
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            _print_error("error", f"Could not write to standard output: {error}.")
        else:
            _print_error("error", error)
        return 1
    except Exception as error:
        # Dask may not be installed, and typer's usage errors have no public class.
        if isinstance(error, BrokenExecutor) or hasattr(error, "last_worker"):
            _print_error("error", _WORKER_KILLED)
            return 1
        if not hasattr(error, "format_message"):
            raise
        _print_error("error", f"{error.format_message()} (see --help)")
        return 2


def _print_error(kind: str, message: object) -> None:
    """Print a message on one line, with the options for the parameters it names."""
    lines = (str(message) or type(message).__name__).split("\n")
    text = " ".join(filter(None, map(str.strip, lines)))
    if options := [f"{name} is {_OPTIONS[name]}" for name in _OPTIONS if name in text]:
        text += f" In a shell, {'; '.join(options)}."
    print(f"{kind}: {printable(text)}", file=sys.stderr)
