"""The verbs nearest to a phrase (section 4 of Van de Cruys et al. 2013)."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from .._utils import batches
from ..core import ABSENT, without_arguments
from ..models import ModelView

Phrase = str | Sequence[str]


def as_row(phrase: Phrase) -> Sequence[str]:
    """Three words from a tuple, from a string of three, or from a bare verb."""
    words = phrase.split() if isinstance(phrase, str) else tuple(phrase)
    if len(words) not in (1, 3):
        raise ValueError(
            f"Expected a verb, or a subject, verb and object; got {phrase!r}. Use a "
            "tuple if a word has spaces, and ABSENT for a missing argument."
        )
    return words if len(words) == 3 else (ABSENT, words[0], ABSENT)


def most_similar_verbs(
    model: Any, phrase: Phrase, k: int = 10, *, contextualize_landmark: bool = False
) -> list[tuple[str, float]]:
    """Rank verbs by their cosine with a composed phrase, leaving out its own verb.

    Parameters
    ----------
    model : estimator
        Any fitted model of this package, or a pipeline or search that starts with one.
    phrase : tuple of str, or str
        Subject, verb and object, or a bare verb.
    k : int, default=10
        How many verbs to return.
    contextualize_landmark : bool, default=False
        Whether each candidate gets the phrase's subject and object too. By default
        it is the bare verb, as in Van de Cruys et al. 2013.

    Returns
    -------
    list of (str, float)
        Verbs and cosines, the nearest first; empty if the phrase's features are all
        zero. They are the composition's features, whatever steps follow it.

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer, most_similar_verbs
    >>> from sktensorcomp.datasets import make_corpus
    >>> model = SVOVectorizer(make_corpus(n_topics=2)).fit()
    >>> [verb for verb, cosine in most_similar_verbs(model, "noun0 verb0 noun1", k=2)]
    ['verb...', 'verb...']
    """
    check_scalar(k, "k", Integral, min_val=1)
    view = ModelView(model)
    query = view.report(view.read([as_row(phrase)]))
    (target,) = view.compose(query, unit=True)
    if not target.any():
        return []

    verbs = view.verbs(query)
    others = np.setdiff1d(np.arange(len(verbs)), query.ids("verb", verbs))
    frames = (query if contextualize_landmark else without_arguments(query))[others * 0]
    candidates = replace(frames, verbs=verbs, codes=frames.codes | {"verb": others})
    cosines = np.empty(len(others))
    for rows in batches(len(others), len(target)):
        cosines[rows] = view.compose(candidates[rows], unit=True) @ target
    top = np.argsort(-cosines, kind="stable")[:k]
    return [(verbs[others[i]], float(cosines[i])) for i in top]
