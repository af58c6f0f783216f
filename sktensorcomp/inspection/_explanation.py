"""Why two phrases are similar."""

import math
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from ..base import Block, word_block
from ..core import ARGUMENTS, Phrases
from ..models import unwrapped, view_of
from ._factors import FactorPair, name_pair
from ._neighbors import as_row
from ._ranking import Phrase


def explain_similarity(
    model: Any, first: Phrase, second: Phrase, k: int = 5, *, n_words: int = 3
) -> list[FactorPair]:
    """Split the similarity of two phrases into the factor pairs that make it.

    A cosine is a sum over features, and each feature belongs to a pair of factors. In
    a method with K features, both members of the pair are the same factor. In the
    role blocks of the default model, one member is None. A block whose axes name no
    nouns, as in the pretrained model, is one term, with a label in place of its words.

    Parameters
    ----------
    model : estimator
        Any fitted model of this package whose features come from its composition. A
        :class:`PhraseSimilarity`'s ``metric`` and ``contextualize_landmark`` apply.
    first, second : tuple of str, or str
        Subject, verb and object, or a bare verb.
    k : int, default=5
        How many pairs to list.
    n_words : int, default=3
        How many nouns label each factor.

    Returns
    -------
    list of FactorPair
        The ``k`` contributions of the largest size, as in :func:`top_factor_pairs`,
        then one with no factors for all the rest. Their values sum to the similarity.

    See Also
    --------
    top_factor_pairs : The pairs that matter to one phrase.
    sktensorcomp.inspection.FactorPairsDisplay : Plots the result.

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer, explain_similarity
    >>> model = SVOVectorizer.pretrained().fit()
    >>> parts = explain_similarity(model, "chef cook meal", "cook prepare dinner", k=2)
    >>> [part.object_words for part in parts]
    [("<the verb's sense here>",), ('<sum of the words>',), ()]

    With a factor each for hunters, prey and birds, what these phrases share is that a
    hunter eats prey.

    >>> from sklearn.pipeline import make_pipeline
    >>> from sktensorcomp import SVOComposer, TuckerCoreBuilder, WordLookup, WordTable
    >>> nouns = {"cat": [3, 0, 0], "owl": [2, 0, 1], "rat": [0, 3, 0], "hen": [0, 2, 1]}
    >>> model = make_pipeline(
    ...     WordLookup(WordTable.from_vectors(nouns)),
    ...     TuckerCoreBuilder("count"),
    ...     SVOComposer("relational"),
    ... ).fit([("cat", "eat", "rat"), ("owl", "eat", "hen")])
    >>> best, rest = explain_similarity(
    ...     model, "cat eat hen", "owl eat rat", k=1, n_words=2
    ... )
    >>> best.subject_words, best.object_words, best.value
    (('cat', 'owl'), ('rat', 'hen'), 0.9...)
    """
    check_scalar(k, "k", Integral, min_val=1)
    model, view = unwrapped(model), view_of(model)
    if any(hasattr(step, "transform") for step in view.later_steps):
        raise ValueError(
            "This model's features are not its composition's, so they do not belong to "
            "factor pairs. Explain a model that ends in its composer."
        )
    phrases = view.read([as_row(first), as_row(second)])
    if not getattr(model, "contextualize_landmark", True):
        phrases = phrases.without(ARGUMENTS, 1)
    phrases = view.report(phrases)
    features = view.compose(
        phrases, unit=getattr(model, "metric", "cosine") == "cosine"
    )
    contributions = features.prod(axis=0, dtype=np.float64)

    blocks = _blocks(view.composer(phrases), phrases, len(contributions)).values()
    starts = _starts_of_terms(blocks)
    terms = np.add.reduceat(contributions, starts)
    top = np.argsort(-np.abs(terms), kind="stable")[:k].tolist()
    table, ids = phrases.word_table, view.ids(phrases)
    pairs = [name_pair(blocks, table, ids, starts[i], terms[i], n_words) for i in top]
    rest = float(contributions.sum()) - sum(pair.value for pair in pairs)
    return [*pairs, FactorPair(None, None, (), (), rest)]


def _blocks(composition: Any, phrases: Phrases, n_features: int) -> dict[str, Block]:
    """Say what the features are, as far as the composition does."""
    blocks = composition.blocks(phrases) if hasattr(composition, "blocks") else {}
    if sum(math.prod(block.shape) for block in blocks.values()) == n_features:
        return blocks
    K = phrases.word_table.n_columns
    shape = (K, K) if n_features == K**2 else (n_features,)
    return {"feature": word_block("another feature", shape, phrases.word_table)}


def _starts_of_terms(blocks: Iterable[Block]) -> np.ndarray:
    """Each feature is a term, but a block whose axes name no nouns is just one."""
    is_start = []
    for block in blocks:
        has_nouns = not all(isinstance(each, str) for each in block.loadings.values())
        is_start.append((np.arange(math.prod(block.shape)) == 0) | has_nouns)
    return np.flatnonzero(np.concatenate(is_start))
