"""Plots of factor pairs, nearest verbs, similarities and losses."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from .._migrations.pickles import Migrating
from .._utils import escape_controls, import_extra, spearman
from ..core import ABSENT
from ..datasets import rated_pairs
from ..models import as_similarity, fitted_steps
from ._factors import FactorPair, top_factor_pairs
from ._neighbors import Phrase, as_row, most_similar_verbs

_AS_TEXT = {"parse_math": False, "usetex": False}  # a word with $ in it is not maths
_MAX_LETTERS = 24


class _OneAxes:
    def _set_axes(self, ax: Any, width: float, height: float) -> Any:
        """Keep the given axes, or else new ones of this size, and return them."""
        self.ax_ = _new_axes(width, height) if ax is None else ax
        self.figure_ = self.ax_.figure
        self.ax_.spines[["top", "right"]].set_visible(False)
        return self.ax_


class FactorPairsDisplay(_OneAxes):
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
    >>> model = SVOVectorizer().fit()
    >>> display = FactorPairsDisplay.from_estimator(model, "play", k=2, n_words=1)
    >>> [pair.object_words for pair in display.pairs]
    [('game',), ('music',)]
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
        return cls(pairs, title=_caption(phrase)).plot(ax)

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
        ax = self._set_axes(ax, 7.5, 1 + 0.55 * len(self.pairs))
        bars = [(_pair_label(pair), pair.value) for pair in self.pairs]
        self.bars_ = _draw_bars(ax, bars, self.title, "Weight of the factor pair")
        return self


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
        return cls(neighbors, list(map(_caption, phrases))).plot(ax)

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
            ax = _new_axes(3.8, 1 + 0.3 * n_bars, len(self.titles))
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
            bars = [(_shorten(verb), cosine) for verb, cosine in found]
            _draw_bars(axes, bars, title, "Cosine")
        limits = [axes.get_xlim() for axes in self.axes_]
        for axes in self.axes_:
            axes.set_xlim(np.min(limits), np.max(limits))
        return self


class SimilarityDisplay(_OneAxes):
    """One point for each pair of phrases: its mean rating and its similarity.

    Parameters
    ----------
    ratings : array-like of shape (n_pairs,)
        People's mean ratings.
    similarities : array-like of shape (n_pairs,)
        The model's scores.
    known : array-like of bool of shape (n_pairs,), default=None
        Pairs with an unknown word, where this is False, are drawn as crosses.

    Attributes
    ----------
    ax_ : matplotlib Axes
        Where the plot is.
    figure_ : matplotlib Figure
        Its figure.
    scatter_ : matplotlib PathCollection
        The points of the pairs whose words are known.

    See Also
    --------
    sktensorcomp.evaluation.evaluate_similarity : The score, with intervals.

    Examples
    --------
    >>> from sktensorcomp.inspection import SimilarityDisplay
    >>> SimilarityDisplay([1, 4, 7], [0.1, 0.2, 0.9]).plot().ax_.get_title()
    "Spearman's rho over 3 pair means: 1.00"
    """

    def __init__(
        self,
        ratings: ArrayLike,
        similarities: ArrayLike,
        *,
        known: ArrayLike | None = None,
    ) -> None:
        self.ratings = ratings
        self.similarities = similarities
        self.known = known

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, y: ArrayLike, *, ax: Any = None
    ) -> Self:
        """Plot a fitted model against ratings.

        Parameters
        ----------
        estimator : estimator
            A fitted :class:`~sktensorcomp.PhraseSimilarity` or featurizer.
        X : pairs of phrases, of shape (n_ratings, 6)
            One row for each rating.
        y : array-like of shape (n_ratings,)
            The ratings. Those of one pair are averaged.
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.

        Returns
        -------
        SimilarityDisplay
        """
        model, pairs = as_similarity(estimator), rated_pairs(X, y, estimator)
        known = model.known(pairs.words).all(axis=1)
        return cls(pairs.means, model.predict(pairs.words), known=known).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw the points.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.

        Returns
        -------
        self
        """
        ax = self._set_axes(ax, 5.5, 4)
        x, y = np.asarray(self.ratings), np.asarray(self.similarities)
        known = np.ones(len(x), bool) if self.known is None else np.asarray(self.known)
        self.scatter_ = ax.scatter(x[known], y[known], s=18, alpha=0.7, linewidths=0)
        if not known.all():
            ax.scatter(x[~known], y[~known], marker="x", label="has an unknown word")
            ax.legend()
        ax.set(
            xlabel="Mean human rating",
            ylabel="Model similarity",
            title=f"Spearman's rho over {len(x):,} pair means: {spearman(y, x):.2f}",
        )
        return self


class LossCurveDisplay(_OneAxes):
    """The loss of a ``KLNMF`` or a ``GraphAdapter`` at each iteration.

    Parameters
    ----------
    loss_curve : array-like of shape (n_iterations,)
        The losses.

    Attributes
    ----------
    ax_ : matplotlib Axes
        Where the plot is.
    figure_ : matplotlib Figure
        Its figure.
    line_ : matplotlib Line2D
        The curve.

    See Also
    --------
    sktensorcomp.KLNMF, sktensorcomp.GraphAdapter : Their ``loss_curve_`` is drawn.

    Examples
    --------
    >>> from sktensorcomp import KLNMF
    >>> from sktensorcomp.inspection import LossCurveDisplay
    >>> triples = [("cat", "see", "rat"), ("owl", "see", "rat"), ("rat", "eat", "nut")]
    >>> display = LossCurveDisplay.from_estimator(KLNMF(2, random_state=0).fit(triples))
    >>> losses = display.line_.get_ydata()
    >>> bool(losses[-1] < losses[0])
    True
    """

    def __init__(self, loss_curve: ArrayLike) -> None:
        self.loss_curve = loss_curve

    @classmethod
    def from_estimator(
        cls, estimator: Any, *, name: str | None = None, ax: Any = None
    ) -> Self:
        """Plot the loss of a fitted ``KLNMF`` or ``GraphAdapter``.

        Parameters
        ----------
        estimator : estimator
            One of those, or a fitted model, whose last such step is shown.
        name : str, default=None
            The curve's name in a legend.
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.

        Returns
        -------
        LossCurveDisplay
        """
        for step in fitted_steps(estimator)[::-1]:
            check_is_fitted(step)
            for part in fitted_steps(getattr(step, "transformer_", step)):
                if hasattr(part, "loss_curve_"):
                    return cls(part.loss_curve_).plot(ax, name=name)
        raise ValueError(
            "The model has no KLNMF step or GraphAdapter, so it has no loss curve. Fit "
            "one, as van_de_cruys_2013 and adapt=True do; a saved model has no KLNMF."
        )

    def plot(self, ax: Any = None, *, name: str | None = None) -> Self:
        """Draw the curve.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.
        name : str, default=None
            The curve's name in a legend.

        Returns
        -------
        self
        """
        ax = self._set_axes(ax, 5.5, 3.5)
        losses = np.asarray(self.loss_curve)
        name = None if name is None else escape_controls(str(name))
        (self.line_,) = ax.plot(np.arange(1, len(losses) + 1), losses, label=name)
        ax.set(xlabel="Iteration", ylabel="Loss")
        ax.locator_params(axis="x", integer=True)
        ax.yaxis.set_major_formatter("{x:,.10g}")
        if name is not None:
            for text in ax.legend(frameon=False).get_texts():
                text.set(**_AS_TEXT)
        return self


def _new_axes(width: float, height: float, n_columns: int = 1) -> Any:
    pyplot = import_extra("matplotlib.pyplot", "plot")
    figure = pyplot.figure(figsize=(width * n_columns, height), layout="constrained")
    return figure.subplots(1, n_columns, gridspec_kw={"wspace": 0.12})


def _draw_bars(ax: Any, bars: list[tuple[str, float]], title: str, unit: str) -> Any:
    """Draw labelled horizontal bars, the first at the top."""
    drawn = ax.barh(range(len(bars)), [value for _, value in bars], height=0.65)
    ax.set_yticks(
        range(len(bars)), [escape_controls(label) for label, _ in bars], **_AS_TEXT
    )
    ax.bar_label(drawn, fmt="%.2f", padding=3)
    ax.set_title(escape_controls(title), style="italic", **_AS_TEXT)
    ax.set(xlabel=unit, ylim=(len(bars) - 0.4, -0.6))
    ax.margins(x=0.15)
    ax.tick_params(axis="y", length=0)
    ax.spines[["top", "right"]].set_visible(False)
    return drawn


def _shorten(word: str) -> str:
    """Put a word on one line that leaves room for the plot."""
    word = escape_controls(" ".join(word.split()))
    return word if len(word) <= _MAX_LETTERS else f"{word[: _MAX_LETTERS - 1]}…"


def _caption(phrase: Phrase) -> str:
    return " ".join(_shorten(word) for word in as_row(phrase) if word != ABSENT)


def _pair_label(pair: FactorPair) -> str:
    if pair.subject_factor is None and pair.subject_words == pair.object_words != ():
        return pair.subject_words[0]  # the label of a whole block
    sides = {"subject": pair.subject_words, "object": pair.object_words}
    lines = [
        f"{', '.join(map(_shorten, words))}  [{role}]"
        for role, words in sides.items()
        if words
    ]
    return "\n".join(lines) or "all other pairs"
