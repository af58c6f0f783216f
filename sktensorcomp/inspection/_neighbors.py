"""The nearest verbs, words and phrases."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from sklearn.utils import check_scalar

from .._utils import batches, check_option, unit_rows
from ..core import ABSENT, ARGUMENTS, Phrases
from ..models import View, view_of
from ..reading import as_phrases

Phrase = str | Sequence[str]
T = TypeVar("T")


def as_row(phrase: Phrase) -> Sequence[str]:
    """Return three slots from a tuple, a string of three words or a bare verb."""
    words = phrase.split() if isinstance(phrase, str) else tuple(phrase)
    if len(words) not in (1, 3):
        raise ValueError(
            f"Expected a verb, or a subject, verb and object; got {phrase!r}. Use a "
            "tuple if a word has spaces, and ABSENT for a missing argument."
        )
    return words if len(words) == 3 else (ABSENT, words[0], ABSENT)


def best(items: Sequence[T], scores: np.ndarray, k: int) -> list[tuple[T, float]]:
    """List the ``k`` highest scores above minus infinity. Ties keep their order."""
    cutoff = np.partition(scores, -k)[-k] if k < len(scores) else -np.inf
    top = np.flatnonzero((scores >= cutoff) & (scores > -np.inf))
    top = top[np.argsort(-scores[top], kind="stable")[:k]]
    return [(items[i], float(scores[i])) for i in top.tolist()]


def most_similar_verbs(
    model: Any,
    phrase: Phrase,
    k: int = 10,
    *,
    contextualize_landmark: bool | None = None,
) -> list[tuple[str, float]]:
    """Rank verbs by their cosine with a composed phrase, leaving out its own verb.

    Other predicates of that verb, such as *run_with* for *run*, are left out too.

    Parameters
    ----------
    model : estimator
        Any fitted model of this package, or a pipeline or search that starts with one.
    phrase : tuple of str, or str
        Subject, verb and object, or a bare verb.
    k : int, default=10
        How many verbs to return.
    contextualize_landmark : bool, default=None
        Whether each candidate gets the phrase's subject and object too. By default it
        does in a model of role vectors, where a verb has its sense from its arguments.
        In any other it is the bare verb, as in Van de Cruys et al. 2013.

    Returns
    -------
    list of (str, float)
        Verbs and cosines, the nearest first; empty if the phrase's features are all
        zero. They are the composition's features, whatever steps follow it.

    See Also
    --------
    most_similar_words : A word's neighbours, with no context.
    sktensorcomp.inspection.SimilarVerbsDisplay : Plots the result.

    References
    ----------
    Tim Van de Cruys, Thierry Poibeau and Anna Korhonen, 2013. *A Tensor-based
    Factorization Model of Semantic Compositionality.* NAACL-HLT.

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer, most_similar_verbs
    >>> model = SVOVectorizer().fit()
    >>> most_similar_verbs(model, "child draw picture", k=2)
    [('sketch', 0.9...), ('paint', 0.9...)]
    """
    check_scalar(k, "k", Integral, min_val=1)
    view = view_of(model)
    query = view.report(view.read([as_row(phrase)]))
    (target,) = view.compose(query, unit=True)
    if not target.any():
        return []

    verbs = view.verbs(query)
    own = _main_verb(query.words("verb")[0])
    others = np.flatnonzero([_main_verb(verb) != own for verb in verbs])
    if contextualize_landmark is None:
        contextualize_landmark = getattr(view.composition, "verb_as", None) == "roles"
    context = query if contextualize_landmark else query.without(ARGUMENTS)
    candidates = context.with_each_word("verb", verbs)[others]
    names, cosines = [*verbs.take(others)], _cosines(view, candidates, target)
    if graph := query.graph:  # its predicates come as the user wrote them
        cosines[graph.ids(candidates, "verb") >= 0] = -np.inf
        row, predicates = context.written_rows()[0], graph.predicates.names
        s, o = row[::-2] if query.flags("swapped")[0] else row[::2]
        fitted = view.read([(s, name, o) for name in predicates])
        more = _cosines(view, fitted, target)
        more[fitted.words("verb") == query.words("verb")[0]] = -np.inf
        names, cosines = [*names, *predicates], np.append(cosines, more)
    return best(names, cosines, k)


def most_similar_words(
    model: Any, word: str, k: int = 10, *, part: str = "noun"
) -> list[tuple[str, float]]:
    """Rank the model's words by their cosine with a word, leaving that one out.

    For an entity or a predicate of an adapted model, the neighbours are its other ones,
    by how alike the graph uses them.

    Parameters
    ----------
    model : estimator
        Any fitted model of this package, or a pipeline or search that starts with one.
    word : str
        Read as a phrase's slot would be, so it may be inflected or have several words.
    k : int, default=10
        How many words to return.
    part : {"noun", "verb"}, default="noun"
        What the word is, and its neighbours too.

    Returns
    -------
    list of (str, float)
        Words and cosines, the nearest first; empty if nothing is known of the word.

    See Also
    --------
    most_similar_verbs : A verb's neighbours in the context of a phrase.

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer, most_similar_words
    >>> model = SVOVectorizer().fit()
    >>> most_similar_words(model, "violins", k=2)
    [('violinist', 0.8...), ('cello', 0.6...)]
    >>> most_similar_words(model, "bought", k=1, part="verb")
    [('purchase', 0.9...)]
    """
    check_scalar(k, "k", Integral, min_val=1)
    check_option(part, "part", ("noun", "verb"))
    view, slot = view_of(model), "subject" if part == "noun" else "verb"
    row = (word, "be", ABSENT) if part == "noun" else (ABSENT, word, ABSENT)
    query = view.report(replace(view.read([row]), verb_model=None), [slot])
    if query.graph and (own := query.graph.ids(query, slot)[0]) >= 0:
        side = query.graph.side(slot)
        directions = unit_rows(side.directions(np.arange(len(side.names))))
        cosines = directions @ directions[own]
        cosines[own] = -np.inf
        return best(side.names, cosines, k)
    table = query.word_table
    words = table.nouns if part == "noun" else table.verbs
    (own,), (vector,) = query.ids(slot, words), unit_rows(query.vectors(slot, absent=0))
    read, (code,) = query.slots(slot), query.codes[slot]
    reading = read.readings[code] if read.readings and code >= 0 else None
    # The hashed vector of a wholly unknown string has no meaningful neighbours.
    has_meaning = own >= 0 or (reading and reading.n_words > len(reading.unknown))
    has_meaning = has_meaning or (
        read.spellings and table.subword_vectors([word]).any()
    )
    if not (has_meaning and vector.any()):
        return []
    cosines = table.space.unit_products(part, vector)
    cosines[np.arange(len(words)) == own] = -np.inf
    return best(words, cosines, k)


def most_similar_phrases(
    model: Any, phrase: Phrase, phrases: Any, k: int = 10
) -> list[tuple[tuple[str, str, str], float]]:
    """Rank your own phrases by the cosine of their features with a query's.

    They are composed a batch at a time, on every call. For many queries, give their
    features to :class:`~sklearn.neighbors.NearestNeighbors` instead.

    Parameters
    ----------
    model : estimator
        Any fitted model of this package, or a pipeline or search that starts with one.
    phrase : tuple of str, or str
        The query: subject, verb and object, or a bare verb.
    phrases : phrases
        Tuples, a string array or a frame of subject, verb and object.
    k : int, default=10
        How many phrases to return.

    Returns
    -------
    list of (tuple of str, float)
        Distinct phrases as they were written, and cosines, the nearest first; empty if
        the query's features are all zero.

    See Also
    --------
    most_similar_verbs : Ranks the model's own verbs.

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer, most_similar_phrases
    >>> model = SVOVectorizer().fit()
    >>> mine = [("a chef", "cured", "a ham"), ("a physician", "treats", "the disease")]
    >>> most_similar_phrases(model, "doctor cure illness", mine, k=1)
    [(('a physician', 'treats', 'the disease'), 0.6...)]
    """
    check_scalar(k, "k", Integral, min_val=1)
    view = view_of(model)
    written = as_phrases(phrases, model).written_rows()
    rows = list(dict.fromkeys(map(tuple, written.tolist())))
    read = view.report(view.read([*rows, as_row(phrase)]))
    (target,) = view.compose(read[len(rows)], unit=True)
    if not target.any():
        return []
    return best(rows, _cosines(view, read, target)[:-1], k)


def _main_verb(predicate: str) -> str:
    """Return *run* for *run*, *run_with* and *be_run_as*."""
    first, *others = predicate.removeprefix("be_").split("_")
    # A user's own labels, such as rel_1 and rel_2, share no verb.
    return first if all(map(str.isalpha, others)) else predicate


def _cosines(view: View, phrases: Phrases, target: np.ndarray) -> np.ndarray:
    cosines = np.empty(len(phrases))
    for rows in batches(len(phrases), len(target)):
        cosines[rows] = view.compose(phrases[rows], unit=True) @ target
    return cosines
