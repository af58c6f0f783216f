"""What the displays share."""

from collections.abc import Sequence
from typing import Any

from .._utils import import_extra, legible
from ..core import ABSENT
from ._neighbors import as_row
from ._ranking import Phrase

AS_TEXT = {"parse_math": False, "usetex": False}  # a word with $ in it is not maths
_MAX_LETTERS = 24


def new_axes(width: float, height: float, n_columns: int = 1) -> Any:
    """Axes side by side on a new figure."""
    pyplot = import_extra("matplotlib.pyplot", "plot")
    size = width * n_columns, height
    figure = pyplot.figure(figsize=size, layout="constrained")
    return figure.subplots(1, n_columns, gridspec_kw={"wspace": 0.12})


def shorten(word: str) -> str:
    """A word on one line, and short enough to leave room for the plot."""
    word = legible(" ".join(word.split()))
    return word if len(word) <= _MAX_LETTERS else f"{word[: _MAX_LETTERS - 1]}…"


def caption(phrase: Phrase) -> str:
    """A phrase's words, without the absent ones."""
    return " ".join(shorten(word) for word in as_row(phrase) if word != ABSENT)


def draw_bars(
    ax: Any, labels: Sequence[str], values: Sequence[float], title: str, unit: str
) -> Any:
    """Labelled horizontal bars, the first at the top."""
    bars = ax.barh(range(len(values)), values, height=0.65)
    ax.set_yticks(range(len(values)), list(map(legible, labels)), **AS_TEXT)
    ax.bar_label(bars, fmt="%.2f", padding=3)
    ax.set_title(legible(title), style="italic", **AS_TEXT)
    ax.set(xlabel=unit, ylim=(len(values) - 0.4, -0.6))
    ax.margins(x=0.15)
    ax.tick_params(axis="y", length=0)
    ax.spines[["top", "right"]].set_visible(False)
    return bars
