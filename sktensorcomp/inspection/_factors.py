"""The strongest pairs of latent factors (tables 1 to 3 of Van de Cruys et al. 2013)."""

import math
from collections.abc import Iterable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_scalar

from .._utils import check_option, dense_floats, unit_rows
from ..base import Block
from ..core import ABSENT_ID, ARGUMENTS, SLOTS, Phrases, WordTable
from ..models import view_of
from ._neighbors import as_row
from ._ranking import Phrase


class FactorPair(NamedTuple):
    """A subject factor and an object factor, their top nouns, and their value.

    Attributes
    ----------
    subject_factor, object_factor : int or None
        The factors' positions. None is no factor on that side.
    subject_words, object_words : tuple of str
        The nouns that label each factor, the strongest first.
    value : float
        The pair's weight, or its part of a similarity.

    See Also
    --------
    sktensorcomp.top_factor_pairs : Lists them for a phrase.
    sktensorcomp.explain_similarity : Lists them for two phrases.

    Examples
    --------
    >>> from sktensorcomp.inspection import FactorPair
    >>> pair = FactorPair(3, 7, ("team", "club"), ("game", "match"), 0.4)
    >>> pair.object_words, pair.value
    (('game', 'match'), 0.4)
    """

    subject_factor: int | None
    object_factor: int | None
    subject_words: tuple[str, ...]
    object_words: tuple[str, ...]
    value: float


def top_factor_pairs(
    model: Any, phrase: Phrase, k: int = 4, *, of: str = "phrase", n_words: int = 3
) -> list[FactorPair]:
    """List the pairs of subject and object factors that matter most to a phrase.

    Factors of ``KLNMF`` read as topics. Signed factors, such as an SVD's, are harder to
    read; each is labelled from the end that the phrase's noun is on. In the default
    model, a factor is a group of the verb's own subjects or objects, and a pair's value
    is the product of the two groups' shares.

    Parameters
    ----------
    model : estimator
        Any fitted model of this package, or a pipeline or search that starts with one.
    phrase : tuple of str, or str
        Subject, verb and object, or a bare verb.
    k : int, default=4
        How many pairs to return.
    of : {"phrase", "arguments", "verb"}, default="phrase"
        The matrix to read: ``outer(s, o) * V``, or ``outer(s, o)`` as in tables 1 and
        2 of the 2013 paper, or ``V`` as in its table 3. A model with no verb step has
        ``outer(v, v)`` for ``V``.
    n_words : int, default=3
        How many nouns label each factor.

    Returns
    -------
    list of FactorPair
        Named tuples of ``subject_factor``, ``object_factor``, ``subject_words``,
        ``object_words`` and ``value``, the largest first. The values are entries of
        the matrix scaled to unit length; for "arguments", their magnitudes. An unknown
        verb has none.

    See Also
    --------
    explain_similarity : The pairs that two phrases share.
    sktensorcomp.inspection.FactorPairsDisplay : Plots the result.

    References
    ----------
    Tim Van de Cruys, Thierry Poibeau and Anna Korhonen, 2013. *A Tensor-based
    Factorization Model of Semantic Compositionality.* NAACL-HLT.

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer, top_factor_pairs
    >>> model = SVOVectorizer.pretrained().fit()
    >>> for pair in top_factor_pairs(model, "play", k=3, n_words=1):
    ...     print(*pair.subject_words, "play", *pair.object_words)
    he play game
    he play guitar
    team play game
    """
    check_option(of, "of", ("phrase", "arguments", "verb"))
    check_scalar(k, "k", Integral, min_val=1)
    view = view_of(model)
    query = view.read([as_row(phrase)])
    table, verbs = query.word_table, query.verb_model
    query = view.report(query, SLOTS)
    if query.ids("verb")[0] < 0 and of != "arguments":
        return []
    if verbs is None:
        (v,) = unit_rows(query.vectors("verb"))
        matrix, *loadings = np.outer(v, v), table.noun_rows, table.noun_rows
    else:
        matrix, *loadings = verbs.factors(query.ids("verb")[0], table)
    block = Block(matrix.shape, None, dict(zip(ARGUMENTS, loadings, strict=True)))

    query = query.without(ARGUMENTS) if of == "verb" else query
    nouns = np.outer(*(_noun(query, s, block.loadings[s]) for s in ARGUMENTS))
    values = np.abs(nouns) if of == "arguments" else nouns * matrix
    (values,) = unit_rows(values.reshape(1, -1))
    top = np.argsort(-values, kind="stable")[:k].tolist()
    ids = {slot: query.ids(slot) for slot in ARGUMENTS}
    return [name_pair([block], table, ids, i, values[i], n_words) for i in top]


def _noun(phrase: Phrases, slot: str, loadings: Any) -> np.ndarray:
    """An argument on the factors: ones if it is absent, the mean if it is unknown."""
    (noun,) = phrase.ids(slot)
    if noun == ABSENT_ID:
        return np.ones(loadings.shape[1])
    row = loadings[[noun]] if noun >= 0 else loadings.mean(axis=0)
    return dense_floats(row).astype(np.float64).ravel()


def name_pair(
    blocks: Iterable[Block],
    table: WordTable,
    ids: dict[str, np.ndarray],
    feature: int,
    value: float,
    n_words: int,
) -> FactorPair:
    """Label a feature by the nouns at the same end of its factors as the ids' first."""
    check_scalar(n_words, "n_words", Integral, min_val=1)
    for block in blocks:
        if feature < math.prod(block.shape):
            break
        feature -= math.prod(block.shape)
    position = np.unravel_index(feature, block.shape)

    def name(slot: str, axis: Any) -> tuple[int | None, tuple[str, ...]]:
        loadings, noun = block.loadings.get(slot), ids[slot][0]
        if loadings is None or isinstance(loadings, str):
            return None, () if loadings is None else (loadings,)
        values = dense_floats(loadings[:, [axis]]).ravel()
        lowest = noun >= 0 and values[noun] < 0
        top = np.argsort(values if lowest else -values, kind="stable")[:n_words]
        return int(axis), tuple(table.nouns.take(top[values[top] != 0]))

    (i, subjects), (j, objects) = map(name, ARGUMENTS, (position[0], position[-1]))
    return FactorPair(i, j, subjects, objects, float(value))
