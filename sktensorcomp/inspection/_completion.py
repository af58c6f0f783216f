"""The words that best fill a phrase's empty slot."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from .._utils import overrides
from ..base import verb_model_of
from ..core import ABSENT, ARGUMENTS, SLOTS, Vocabulary
from ..models import View, view_of, walk_model
from ..reading import checked_function_words, make_grammar
from ._neighbors import Phrase, best

_BLANK = "?"
_SHORTLIST = 3000
_FEW_CANDIDATES = 64  # reading as many takes about as long as scoring every word


def complete_phrase(
    model: Any,
    phrase: Phrase,
    k: int = 10,
    *,
    candidates: Iterable[str] | None = None,
    exclude_known: bool = False,
) -> list[tuple[str, float]]:
    """Rank the words that could stand in a phrase's empty slot, by plausibility.

    Parameters
    ----------
    model : estimator
        A fitted model with a verb step, or a pipeline or search that starts with one.
    phrase : tuple of str, or str
        Subject, verb and object, one of which is ``"?"``. An argument may be
        ``ABSENT``. A denial is refused.
    k : int, default=10
        How many words to return.
    candidates : iterable of str, default=None
        The only strings to try, which may have several words. None is every noun or
        every verb that the model knows, but for denials such as *nothing*. An adapted
        model offers its own entities for one of its own predicates, and its own
        predicates for one of its own entities: the 3,000 most promising of them.
    exclude_known : bool, default=False
        Whether to leave out the facts that an adapted model was fitted on.

    Returns
    -------
    list of (str, float)
        Words, with what ``score_samples`` gives the completed phrase, the best first.

    See Also
    --------
    SVOVectorizer.score_samples : The plausibility of whole phrases.

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer, complete_phrase
    >>> model = SVOVectorizer().fit()
    >>> complete_phrase(model, "doctor ? patient", k=2)
    [('diagnose', 16...), ('treat', 16...)]
    >>> phrase = ("the onion", "was cut by", "?")
    >>> complete_phrase(model, phrase, k=1, candidates=["a senator", "a chef"])
    [('a chef', 10...)]
    """
    check_scalar(k, "k", Integral, min_val=1)
    row, blank = _with_blank(phrase)
    view = view_of(model)
    overriding = [p for p in walk_model(model) if overrides(p, "score_samples")]

    def filled(word: str) -> tuple[str, ...]:
        return *row[:blank], word, *row[blank + 1 :]

    def read_and_score(words: Sequence[str]) -> np.ndarray:
        outer = (part.score_samples for part in overriding if part in view.wrappers)
        return next(outer, view.plausibility)(list(map(filled, words)))

    words = None if candidates is None else _distinct(candidates)
    query = view.read([filled(ABSENT if blank != 1 else "be")])
    if query.negated[0]:
        raise ValueError(
            f"{row!r:.200} is a denial, which almost any word makes true. Complete the "
            "assertion instead, or rank whole denials with score_samples."
        )
    slot, graph = SLOTS[2 - blank if query.flags("swapped")[0] else blank], query.graph
    if exclude_known and graph is None:
        raise ValueError(
            "This model knows no facts to exclude. Fit it on yours, with adapt=True."
        )
    given = ARGUMENTS if slot == "verb" else ["verb"]
    if graph and words is None and any(graph.ids(query, s)[0] >= 0 for s in given):
        words = Vocabulary(
            graph.shortlist(query, slot, max(k, _SHORTLIST), exclude_known)
        )
    if words is not None and (graph or len(words) <= _FEW_CANDIDATES):
        if words and exclude_known:
            is_known = graph.knows(view.read(list(map(filled, words))))
            words = words.take(np.flatnonzero(~is_known))
        return best(words, read_and_score(words), k) if words else []
    verb_model = verb_model_of(query)
    known = verb_model.verbs if slot == "verb" else query.word_table.nouns
    denials = frozenset() if slot == "verb" else _denials(view)
    # An object such as "to the city" adds its preposition to each verb, on reading.
    if overriding or (slot == "verb" and (graph or len(query.verbs) > 1)):
        words = words or Vocabulary(word for word in known if word not in denials)
        return best(words, read_and_score(words), k)
    if slot == "subject" and query.flags("agentless")[0]:
        raise ValueError(
            f"The model knows {row[1]!r:.60} only as {query.words('verb')[0]!r}, so it "
            "cannot say what follows. Fit it on a corpus that has this predicate, as "
            "count_corpus makes, or use the pretrained model."
        )

    # The verb model scores all its words at once. Any other candidate must be read.
    plain = replace(query, graph=None).without_false_agents()
    scores = verb_model.completions(plain, slot).astype(float)
    if graph:
        scores = (scores - verb_model.even_odds) * verb_model.log_odds_per_unit
    scores[[known.find(word) for word in denials if known.find(word) >= 0]] = -np.inf
    if words is not None:
        ids = known.ids(words)
        scores = np.where(ids >= 0, scores.take(ids, mode="clip"), -np.inf)
    if words is not None and len(others := np.flatnonzero(scores == -np.inf)):
        scores[others] = read_and_score(words.take(others))  # reports unknown words
    else:
        view.report(query, [each for each in SLOTS if each != slot])
    return best(words or known, scores, k)


def _denials(view: View) -> frozenset[str]:
    """Return the words that deny a phrase as its whole argument, such as *nobody*."""
    step = view.readers[0]  # any but a WordLookup reads English
    settings = getattr(step, "function_words", None), getattr(step, "language", "en")
    return make_grammar(checked_function_words(*settings)).denies_alone


def _with_blank(phrase: Phrase) -> tuple[tuple[str, ...], int]:
    row = tuple(phrase.split() if isinstance(phrase, str) else phrase)
    blanks = [i for i, word in enumerate(row) if str(word).strip() == _BLANK]
    if len(row) != len(SLOTS) or len(blanks) != 1:
        raise ValueError(
            f"Expected a subject, a verb and an object, of which one is {_BLANK!r}; "
            f"got {phrase!r:.200}. Use a tuple if a slot has spaces, and ABSENT for "
            "an argument that is not to be filled."
        )
    return row, blanks[0]


def _distinct(candidates: Any) -> Vocabulary:
    if isinstance(candidates, str) or not isinstance(candidates, Iterable):
        raise TypeError(
            f"candidates must be a list of strings; got {candidates!r:.60}."
        )
    words = candidates.tolist() if isinstance(candidates, np.ndarray) else [*candidates]
    if not set(map(type, words)) <= {str} or "" in words:
        for position, word in enumerate(words):
            if not (isinstance(word, str) and word):
                raise ValueError(
                    f"Candidate {position} is {word!r:.60}, not a word. Remove it."
                )
    return Vocabulary(dict.fromkeys(words))
