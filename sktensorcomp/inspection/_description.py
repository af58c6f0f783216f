"""How a model reads each phrase."""

from typing import Any

import numpy as np
import polars as pl

from ..core import ABSENT, ABSENT_ID, ARGUMENTS, SLOTS, Phrases
from ..models import view_of
from ..reading import argument_terms, unknown_in_slot


def describe_phrases(model: Any, X: Any) -> pl.DataFrame:
    """Show how a model reads phrases, so that they can be filtered and debugged.

    Parameters
    ----------
    model : estimator
        Any fitted model of this package, or a pipeline or search that starts with one.
    X : phrases
        Tuples, a string array or a frame of subject, verb and object.

    Returns
    -------
    polars.DataFrame
        A row for each phrase, with these columns:

        subject_head, predicate, object_head : str
            The heads and the verb; an unknown word stays as it is. A passive's
            arguments have changed places, unless the model has it as a predicate of its
            own, such as ``be_bear_in``. With no agent, its subject is then ``ABSENT``.
        passive, negated : bool
            How the phrase was written.
        composed : bool
            Whether the model lacks the whole predicate, and builds it from its words.
        known_share : float
            The share of the phrase's words, less function words, that the model knows.
        unknown_words : list of str
            The others, even if ``handle_unknown="subword"`` gives them vectors.
        modality : str or null
            How the predicate is hedged: "ability", "counterfactual", "future",
            "intention", "necessity", "possibility" or "report". Several are joined by
            spaces.
        subject, object : str
            The whole arguments, in the heads' order and in a standard form: lemmas in
            lower case with no articles, and one spelling of each number, unit and date.

    See Also
    --------
    WordLookup : The step that does the reading.

    Examples
    --------
    >>> from sktensorcomp import WordLookup, WordTable, describe_phrases
    >>> table = WordTable.from_vectors({"cat": [1, 0], "chase": [0, 1], "rat": [1, 1]})
    >>> model = WordLookup(table).fit([("cat", "chase", "rat")])
    >>> describe_phrases(model, [("Sly rats", "weren't chased by", "the cat")]).row(0)
    ('cat', 'chase', 'rat', True, True, False, 0.75, ['sly'], None, 'cat', 'sly rat')
    """
    view = view_of(model)
    phrases = view.read(X)
    unknown: list[list[str]] = [[] for _ in range(len(phrases))]
    for slot in SLOTS:
        ids = phrases.ids(slot, view.verbs(phrases) if slot == "verb" else None)
        by_code = unknown_in_slot(phrases, slot, ids)
        for words, code in zip(unknown, phrases.codes[slot].tolist(), strict=True):
            words.extend(by_code.get(code, ()))
    n_words = sum(_n_words(phrases, slot) for slot in SLOTS)
    n_unknown = np.array([len(words) for words in unknown])
    heads = phrases.without_false_agents()
    subjects, predicates, objects = (
        pl.Series([*heads.own_words(slot), str(ABSENT)]).gather(heads.codes[slot])
        for slot in SLOTS
    )
    texts = [each.text for each in argument_terms(phrases, range(len(phrases.nouns)))]
    texts.append(str(ABSENT))
    kinds = [r.modality or None if r else None for r in phrases.predicates.active]
    verbs = phrases.codes["verb"].clip(max=len(kinds) - 1)
    return pl.DataFrame(
        {
            "subject_head": subjects,
            "predicate": predicates,
            "object_head": objects,
            "passive": phrases.flags("passive"),
            "negated": phrases.negated,
            "composed": phrases.flags("rest"),
            "known_share": np.maximum(1 - n_unknown / n_words, 0),
            "unknown_words": pl.Series(unknown, dtype=pl.List(pl.String)),
            "modality": pl.Series(kinds, dtype=pl.String).gather(verbs),
            **{s: pl.Series(texts).gather(phrases.codes[s]) for s in ARGUMENTS},
        }
    )


def _n_words(phrases: Phrases, slot: str) -> np.ndarray:
    codes, readings = phrases.codes[slot], phrases.slots(slot).active
    counts = np.array([reading.n_words if reading else 1 for reading in readings])
    return counts[np.minimum(codes, len(counts) - 1)] * (codes != ABSENT_ID)
