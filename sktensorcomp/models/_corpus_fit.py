"""Fitting a vectorizer's steps on its corpus, without repeating remembered work."""

from copy import copy
from dataclasses import replace
from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils import check_random_state

from .._utils import fit_key, warn_again, with_warnings
from ..core import Corpus, Phrases, word_table

_MAX_COMPOSITION_ROWS = 10_000  # a composition that learns is fitted on a sample


def fit_on_corpus(
    steps: dict[str, Any], corpus: Corpus, memory: Any, random_state: Any
) -> Pipeline:
    """Fit ``lookup``, ``words``, ``verbs`` and ``composition``, and chain them."""
    lookup, words, verbs, composition = steps.values()

    def fit(step: Any, key: Any, phrases: Phrases) -> Any:
        if key is None:
            return step.fit(phrases, None)
        return warn_again(*memory.cache(_fit_step)(step, phrases))

    sample = lookup.fit_transform(_sample(corpus, random_state))
    if words != "passthrough":
        words = fit(words, fit_key(words), sample)  # it consults the memo by itself
        sample = words.transform(sample)
    if verbs != "passthrough":
        table, key = word_table(sample), fit_key(verbs)

        def fit_verbs() -> Any:
            clauses = lookup.transform(corpus.counts.clauses())
            return fit(steps["verbs"], key, replace(clauses, table=table))

        fitted_on = key and (key, corpus.counts.fingerprint, lookup.language)
        verbs = copy(table.memo.recall(fitted_on, fit_verbs, _size_of_verbs))
        sample = verbs.transform(sample)
    # handle_unknown is about the user's phrases, not about the corpus's.
    composition.fit(replace(sample, reported=True), None)
    return Pipeline(list({**steps, "words": words, "verbs": verbs}.items()))


def _fit_step(step: Any, phrases: Phrases) -> tuple[Any, list[Warning]]:
    return with_warnings(lambda: step.fit(phrases, None))


def _size_of_verbs(step: Any) -> int:
    arrays = step.model_.arrays.values() if hasattr(step, "model_") else ()
    return sum(array.nbytes for array in arrays)


def _sample(corpus: Corpus, random_state: Any) -> Phrases:
    phrases = corpus.counts.triples or corpus.counts.pairs
    if len(phrases) == 0:
        raise ValueError(
            "The corpus has no triples. Count more text, or keep more words in limit."
        )
    if len(phrases) <= _MAX_COMPOSITION_ROWS:
        return phrases
    rng = check_random_state(random_state)
    return phrases[rng.randint(len(phrases), size=_MAX_COMPOSITION_ROWS)]
