"""A plot of the nearest verbs in several contexts."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from .._migrations.pickles import Migrating
from ._drawing import caption, draw_bars, new_axes, shorten
from ._neighbors import most_similar_verbs
from ._ranking import Phrase


class SimilarVerbsDisplay(Migrating):
    """The verbs nearest to some phrases, side by side on one scale.

    Parameters
    ----------
    neighbors : list of list of (str, float)
        One result of :func:`~sktensorcomp.most_similar_verbs` for each panel.
    titles : list of str
        The panels' titles.

    Attributes
    ----------
    axes_ : ndarray of matplotlib Axes
        One for each phrase.
    figure_ : matplotlib Figure
        Their figure.

    See Also
    --------
    sktensorcomp.most_similar_verbs : The same verbs as a list.

    Examples
    --------
    >>> from sktensorcomp import Corpus, SVOVectorizer
    >>> from sktensorcomp.inspection import SimilarVerbsDisplay
    >>> corpus = Corpus.from_tables(triples=[
    ...     ("chef", "cut", "onion", 9), ("chef", "slice", "onion", 4),
    ...     ("senator", "cut", "tax", 9), ("senator", "lower", "tax", 4),
    ... ])
    >>> display = SimilarVerbsDisplay.from_estimator(
    ...     SVOVectorizer(corpus).fit(), ["chef cut onion", "senator cut tax"]
    ... )
    >>> [[verb for verb, cosine in panel] for panel in display.neighbors]
    [['slice', 'lower'], ['lower', 'slice']]
    """

    def __init__(
        self, neighbors: Sequence[Sequence[tuple[str, float]]], titles: Sequence[str]
    ) -> None:
        self.neighbors = neighbors
        self.titles = titles

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        phrases: Sequence[Phrase],
        k: int = 6,
        *,
        contextualize_landmark: bool | None = None,
        ax: Any = None,
    ) -> Self:
        """Plot each phrase's nearest verbs.

        Parameters
        ----------
        estimator : estimator
            Any fitted model of this package.
        phrases : list of phrases
            Such as one verb in two contexts.
        k : int, default=6
            How many verbs each panel shows.
        contextualize_landmark : bool, default=None
            As in :func:`~sktensorcomp.most_similar_verbs`.
        ax : sequence of matplotlib Axes, default=None
            One for each phrase. None makes a new figure.

        Returns
        -------
        SimilarVerbsDisplay
        """
        if not isinstance(phrases, list | np.ndarray) or len(phrases) == 0:
            raise ValueError(f"phrases must be a list of phrases; got {phrases!r}.")
        neighbors = [
            most_similar_verbs(
                estimator, phrase, k, contextualize_landmark=contextualize_landmark
            )
            for phrase in phrases
        ]
        return cls(neighbors, list(map(caption, phrases))).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw the panels.

        Parameters
        ----------
        ax : sequence of matplotlib Axes, default=None
            One for each phrase. None makes a new figure.

        Returns
        -------
        self
        """
        if ax is None:
            n_bars = max(map(len, self.neighbors))
            ax = new_axes(3.8, 1 + 0.3 * n_bars, len(self.titles))
        self.axes_ = np.ravel(ax)
        if len(self.axes_) != len(self.titles):
            raise ValueError(
                f"Give one Axes for each of the {len(self.titles)} phrases, not "
                f"{len(self.axes_)}."
            )
        self.figure_ = self.axes_[0].figure
        for axes, found, title in zip(
            self.axes_, self.neighbors, self.titles, strict=True
        ):
            verbs = [shorten(verb) for verb, _ in found]
            draw_bars(axes, verbs, [cosine for _, cosine in found], title, "Cosine")
        limits = [axes.get_xlim() for axes in self.axes_]
        for axes in self.axes_:
            axes.set_xlim(np.min(limits), np.max(limits))
        return self
