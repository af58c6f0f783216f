"""Scoring a model by where it ranks the arguments of held-out triples."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._utils import batches
from ..core import ABSENT, SLOTS
from ..graphs import as_queries, filtered_ranks, index_of, known_answers
from ..models import known_words, starts_with_words, view_of
from ..reading import as_phrases
from ._phrases import scores_of
from ._results import EvaluationResult
from ._statistics import Resampler


def evaluate_completion(
    model: Any,
    X: Any,
    known: Any = None,
    *,
    candidates: Iterable[str] | None = None,
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    random_state: Any = 0,
) -> EvaluationResult:
    """Measure the filtered mean reciprocal rank of each triple's subject and object.

    An argument competes, by the model's ``score_samples``, with every entity that would
    not give another true triple. Ties count half. The true triples are those of ``X``,
    of ``known``, and of an adapted model's ``fit``. Only the rows of ``X`` that are in
    neither of the last two are ranked, so that repeated rows do not leak. With a model
    of this package, denials are left out.

    Parameters
    ----------
    model : estimator or callable
        As in :func:`evaluate_plausibility`.
    X : phrases
        Held-out true triples.
    known : phrases, default=None
        Other true triples, such as a training and a validation part.
    candidates : iterable of str, default=None
        The entities that compete, besides those of ``X``. None is those of all the true
        triples. The time grows with their number times the rows.
    confidence_level, n_resamples, random_state : optional
        As in :func:`evaluate_similarity`.

    Returns
    -------
    EvaluationResult

    See Also
    --------
    filtered_rank_scorer : The same for a search.

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer
    >>> from sktensorcomp.evaluation import evaluate_completion
    >>> X = [("chef", "cut", "onion"), ("senator", "propose", "bill")]
    >>> evaluate_completion(SVOVectorizer().fit(), X)
    MRR over 2 rows: 1.000 (95% interval 1.000 to 1.000)
    coverage: 100.0% of rows
    """
    resampler = Resampler(confidence_level, n_resamples, random_state)
    words, scores = _reciprocal_ranks(model, X, known, candidates)

    def mean(weights: np.ndarray) -> float:
        return float(np.average(scores, weights=weights))

    is_known = known_words(as_phrases(words), model, every_slot=True)
    return resampler.summarize("MRR", mean, words, is_known)


def filtered_rank_scorer(estimator: Any, X: Any, y: Any = None) -> float:
    """Return the score of :func:`evaluate_completion`, as ``scoring`` in a search.

    It suits any model with ``score_samples``. An adapted model's own ``score`` is far
    quicker, since it ranks by the tensor alone.

    Parameters
    ----------
    estimator : estimator
        A fitted model.
    X : phrases
        Held-out true triples.
    y : None
        Ignored.

    Returns
    -------
    float

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer
    >>> from sktensorcomp.evaluation import filtered_rank_scorer
    >>> X = [("chef", "cut", "onion"), ("senator", "propose", "bill")]
    >>> filtered_rank_scorer(SVOVectorizer().fit(), X)
    1.0
    """
    return float(_reciprocal_ranks(estimator, X, None, None)[1].mean())


def _reciprocal_ranks(
    model: Any, X: Any, known: Any, candidates: Iterable[str] | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the ranked rows, and the mean for each one's two arguments."""
    words = as_phrases(X, model).written_rows()
    if (is_absent := words == ABSENT).any():
        raise ValueError(
            f"Row {is_absent.any(axis=1).argmax()} lacks an argument, so it has no "
            "rank. Drop it."
        )
    words, others = _assertions(model, words)
    if known is not None:
        given = as_phrases(known, model).written_rows()
        others = np.vstack([others, _assertions(model, given)[0]])
    seen = set(map(tuple, others.tolist()))
    if not len(words := words[[tuple(row) not in seen for row in words.tolist()]]):
        raise ValueError(
            "Every triple of X is a denial, is in `known` or was seen in fit. Hold "
            "some assertions out."
        )
    true = np.vstack([words, others])
    given_entities = true[:, ::2].ravel()
    if isinstance(candidates, str):
        raise TypeError(
            f"candidates must be a list, not the string {candidates!r:.60}."
        )
    if candidates is not None:  # in the same spelling as the rows
        named = [(each, "be", ABSENT) for each in (*candidates, words[0, 0])]
        given_entities = _assertions(model, np.array(named, object))[0][:, 0]
    competing = {*given_entities, *words[:, ::2].ravel()} - {ABSENT}
    entities, verbs = np.array(sorted(competing), object), np.unique(true[:, 1])
    true = true[[s in competing and o in competing for s, _, o in true.tolist()]]
    columns = zip((entities, verbs, entities), true.T, strict=True)
    ids = np.column_stack([names.searchsorted(column) for names, column in columns])

    index, (keys, answers) = index_of(ids, len(entities)), as_queries(ids[: len(words)])
    _, first, queries = np.unique(keys, return_index=True, return_inverse=True)
    ranks = np.empty(len(keys))
    for some in batches(len(first), 8 * len(entities)):
        rows = np.repeat(words[first[some] % len(words), None], len(entities), axis=1)
        asks_object = first[some] < len(words)
        rows[asks_object, :, 2], rows[~asks_object, :, 0] = entities, entities
        scores = scores_of(model, rows.reshape(-1, 3)).reshape(len(rows), -1)
        own = np.flatnonzero((queries >= some.start) & (queries < some.stop))
        for part in (own[each] for each in batches(len(own), len(entities))):
            is_true = known_answers(index, keys[part])
            ranks[part] = filtered_ranks(
                scores[queries[part] - some.start], answers[part], is_true
            )
    return words, (1 / ranks).reshape(2, -1).mean(axis=0)


def _assertions(model: Any, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Drop the denials. An adapted model respells the rest, and gives its facts."""
    if not starts_with_words(model):
        return rows, rows[:0]
    view = view_of(model)
    P = view.read(rows.tolist())
    if not (graph := P.graph):
        return rows[~P.negated], rows[:0]
    names = [np.array(graph.side(slot).names, object) for slot in SLOTS]
    is_passive = view.read([(ABSENT, v, ABSENT) for v in names[1]]).flags("swapped")

    def canonical(ids: np.ndarray, others: Any, is_swapped: Any) -> np.ndarray:
        own = np.column_stack([each[i] for each, i in zip(names, ids.T, strict=True)])
        own = np.where(ids < 0, others, own)
        return _swap(own, np.where(ids[:, 1] < 0, is_swapped, is_passive[ids[:, 1]]))

    ids = np.column_stack([graph.ids(P, slot) for slot in SLOTS])
    is_swapped = P.flags("swapped")
    rows = canonical(ids, _swap(rows, is_swapped), is_swapped)
    return rows[~P.negated], canonical(graph.facts, None, False)


def _swap(rows: np.ndarray, is_passive: np.ndarray) -> np.ndarray:
    """Go from the written order to the active one, which a graph keeps, or back."""
    return np.where(is_passive[:, None], rows[:, ::-1], rows)
