"""A plot of the factorisation's loss."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from .._utils import legible
from ..models import fitted_steps
from ._drawing import AS_TEXT, new_axes


class LossCurveDisplay:
    """The Kullback-Leibler divergence of a ``KLNMF`` at each iteration.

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
    sktensorcomp.KLNMF : Its ``loss_curve_`` is what is drawn.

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
        """Plot the loss of a fitted ``KLNMF``.

        Parameters
        ----------
        estimator : estimator
            A ``KLNMF``, or any fitted model with one among its word steps.
        name : str, default=None
            The curve's name in a legend.
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.

        Returns
        -------
        LossCurveDisplay
        """
        for step in fitted_steps(estimator):
            check_is_fitted(step)
            for part in fitted_steps(getattr(step, "transformer_", step)):
                if hasattr(part, "loss_curve_"):
                    return cls(part.loss_curve_).plot(ax, name=name)
        raise ValueError(
            "The model has no KLNMF step, so it has no loss curve. Fit one, as "
            "SVOVectorizer.van_de_cruys_2013 does; a saved model keeps none."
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
        self.ax_ = new_axes(5.5, 3.5) if ax is None else ax
        self.figure_ = self.ax_.figure
        losses = np.asarray(self.loss_curve)
        name = None if name is None else legible(str(name))
        (self.line_,) = self.ax_.plot(np.arange(1, len(losses) + 1), losses, label=name)
        self.ax_.set(xlabel="Iteration", ylabel="KL divergence")
        self.ax_.locator_params(axis="x", integer=True)
        self.ax_.yaxis.set_major_formatter("{x:,.10g}")
        self.ax_.spines[["top", "right"]].set_visible(False)
        if name is not None:
            for text in self.ax_.legend(frameon=False).get_texts():
                text.set(**AS_TEXT)
        return self
