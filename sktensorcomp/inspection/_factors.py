"""The pairs of latent factors that make up a phrase, or two phrases' similarity."""

import math
from collections.abc import Iterable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_scalar

from .._utils import check_option, dense_floats, unit_rows
from ..base import Block, word_block
from ..core import ABSENT_ID, ARGUMENTS, SLOTS, Phrases, WordTable
from ..models import unwrapped, view_of
from ._neighbors import Phrase, as_row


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
    >>> model = SVOVectorizer().fit()
    >>> for pair in top_factor_pairs(model, "play", k=3, n_words=1):
    ...     print(*pair.subject_words, "play", *pair.object_words)
    he play game
    he play music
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
    return [_name_pair([block], table, ids, i, values[i], n_words) for i in top]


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
    >>> model = SVOVectorizer().fit()
    >>> parts = explain_similarity(model, "chef cook meal", "cook prepare dinner", k=2)
    >>> [part.object_words for part in parts]
    [("<the verb's sense here>",), ("<the verb's sense times its arguments>",), ()]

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
    unit = getattr(model, "metric", "cosine") == "cosine"
    contributions = view.compose(phrases, unit=unit).prod(axis=0, dtype=np.float64)

    blocks = _blocks(view.composer(phrases), phrases, len(contributions))
    starts = _starts_of_terms(blocks)
    terms = np.add.reduceat(contributions, starts)
    top = np.argsort(-np.abs(terms), kind="stable")[:k].tolist()
    table, ids = phrases.word_table, view.ids(phrases)
    pairs = [_name_pair(blocks, table, ids, starts[i], terms[i], n_words) for i in top]
    rest = float(contributions.sum()) - sum(pair.value for pair in pairs)
    return [*pairs, FactorPair(None, None, (), (), rest)]


def _noun(phrase: Phrases, slot: str, loadings: Any) -> np.ndarray:
    """Return an argument's loadings: ones if it is absent, the mean if unknown."""
    (noun,) = phrase.ids(slot)
    if noun == ABSENT_ID:
        return np.ones(loadings.shape[1])
    row = loadings[[noun]] if noun >= 0 else loadings.mean(axis=0)
    return dense_floats(row).astype(np.float64).ravel()


def _name_pair(
    blocks: Iterable[Block],
    table: WordTable,
    ids: dict[str, np.ndarray],
    feature: int,
    value: float,
    n_words: int,
) -> FactorPair:
    """Label a feature's factors, from the end that the first phrase's nouns are on."""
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


def _blocks(composition: Any, phrases: Phrases, n_features: int) -> list[Block]:
    """Return the composition's blocks, or one block if they miss some features."""
    blocks = composition.blocks(phrases) if hasattr(composition, "blocks") else {}
    if sum(math.prod(block.shape) for block in blocks.values()) == n_features:
        return list(blocks.values())
    K = phrases.word_table.n_columns
    shape = (K, K) if n_features == K**2 else (n_features,)
    return [word_block("another feature", shape, phrases.word_table)]


def _starts_of_terms(blocks: Iterable[Block]) -> np.ndarray:
    """Find each term's first feature. A block with no noun loadings is one term."""
    is_start = []
    for block in blocks:
        has_nouns = not all(isinstance(each, str) for each in block.loadings.values())
        is_start.append((np.arange(math.prod(block.shape)) == 0) | has_nouns)
    return np.flatnonzero(np.concatenate(is_start))
