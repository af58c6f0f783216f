"""A plot of the strongest factor pairs."""

from collections.abc import Sequence
from typing import Any, Self

from ._drawing import caption, draw_bars, new_axes, shorten
from ._factors import FactorPair, top_factor_pairs
from ._ranking import Phrase


class FactorPairsDisplay:
    """Bars for pairs of subject and object factors, labelled by their top nouns.

    Parameters
    ----------
    pairs : list of FactorPair
        From :func:`~sktensorcomp.top_factor_pairs` or
        :func:`~sktensorcomp.explain_similarity`.
    title : str, default=""
        The plot's title.

    Attributes
    ----------
    ax_ : matplotlib Axes
        Where the plot is.
    figure_ : matplotlib Figure
        Its figure.
    bars_ : matplotlib BarContainer
        One bar for each pair.

    See Also
    --------
    sktensorcomp.top_factor_pairs : The same pairs as a list.

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer
    >>> from sktensorcomp.inspection import FactorPairsDisplay
    >>> model = SVOVectorizer.pretrained().fit()
    >>> display = FactorPairsDisplay.from_estimator(model, "play", k=2, n_words=1)
    >>> [pair.object_words for pair in display.pairs]
    [('game',), ('guitar',)]
    """

    def __init__(self, pairs: Sequence[FactorPair], *, title: str = "") -> None:
        self.pairs = pairs
        self.title = title

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        phrase: Phrase,
        k: int = 6,
        *,
        of: str = "phrase",
        n_words: int = 3,
        ax: Any = None,
    ) -> Self:
        """Plot a verb's or a phrase's strongest pairs.

        Parameters
        ----------
        estimator : estimator
            Any fitted model of this package.
        phrase : tuple of str, or str
            Subject, verb and object, or a bare verb.
        k : int, default=6
            How many pairs to show.
        of : {"phrase", "arguments", "verb"}, default="phrase"
            As in :func:`~sktensorcomp.top_factor_pairs`.
        n_words : int, default=3
            How many nouns label each factor.
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.

        Returns
        -------
        FactorPairsDisplay
        """
        pairs = top_factor_pairs(estimator, phrase, k, of=of, n_words=n_words)
        return cls(pairs, title=caption(phrase)).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw the bars.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.

        Returns
        -------
        self
        """
        self.ax_ = new_axes(7.5, 1 + 0.55 * len(self.pairs)) if ax is None else ax
        self.figure_ = self.ax_.figure
        self.bars_ = draw_bars(
            self.ax_,
            list(map(_label, self.pairs)),
            [pair.value for pair in self.pairs],
            self.title,
            "Weight of the factor pair",
        )
        return self


def _label(pair: FactorPair) -> str:
    if pair.subject_factor is None and pair.subject_words == pair.object_words != ():
        return pair.subject_words[0]  # the label of a whole block
    sides = {"subject": pair.subject_words, "object": pair.object_words}
    lines = [
        f"{', '.join(map(shorten, words))}  [{role}]"
        for role, words in sides.items()
        if words
    ]
    return "\n".join(lines) or "all other pairs"
