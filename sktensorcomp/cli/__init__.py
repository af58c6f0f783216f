"""The ``sktensorcomp`` command.

Commands import the numeric stack only when they run, which keeps ``--help`` quick.
"""

import io
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

import typer

from ._build import count, fit, merge
from ._cache import cache
from ._demo import demo
from ._embed import embed
from ._plausibility import complete, score
from ._query import evaluate, similar
from ._terminal import complain

__all__ = ["main"]

_MISTAKES = (ImportError, MemoryError, OSError, TypeError, ValueError)

_app = typer.Typer(
    help="Features for (subject, verb, object) phrases by tensor composition.\n\n"
    "Start with: sktensorcomp embed pretrained phrases.csv -o features.npy",
    add_completion=False,
    rich_markup_mode=None,  # its tables cut long option names short
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in (demo, embed, score, complete, similar, evaluate, count, merge, fit):
    _app.command()(_command)
_app.command()(cache)


def main(argv: Sequence[str] | None = None) -> NoReturn:
    """Run a command and exit with its status."""
    sys.exit(_run(list(sys.argv[1:] if argv is None else argv) or ["--help"]))


def _run(arguments: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: complain("warning", message)
        try:
            return _app(arguments, prog_name="sktensorcomp", standalone_mode=False) or 0
        except _MISTAKES as error:
            complain("error", error)
            return 1
        except Exception as error:
            # typer's usage errors have no public class in common.
            if not hasattr(error, "format_message"):
                raise
            complain("error", f"{error.format_message()} (see --help)")
            return 2
