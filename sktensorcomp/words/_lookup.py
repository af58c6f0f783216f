"""The first step: from words to rows of a table."""

from dataclasses import replace
from typing import Any, Self

from .._utils import check_fitted
from ..base import GivesPhrases
from ..core import Phrases, WordTable, as_phrases, check_language, lemmatize


class WordLookup(GivesPhrases):
    """Attach a word table to phrases, for the steps that follow.

    Letter case and outer spaces are ignored. A word that the table lacks is replaced
    by its lemma if the table has that: *athletes ran races* finds *athlete run race*.
    So is a verb entry, such as *saw*, that is over 20 times rarer than its lemma.
    Words that remain unknown are left to the later steps' ``handle_unknown``.

    Parameters
    ----------
    table : WordTable
        Such as ``corpus.contexts`` or ``WordTable.from_vectors(path)``.
    language : str or None, default="en"
        The ISO 639-1 code of the language in which simplemma finds lemmas. None
        looks words up only as they are.

    Attributes
    ----------
    table_ : WordTable
        The same table.
    n_features_in_, feature_names_in_ : int and ndarray of str
        The number of columns in ``fit``, and their names if they had any.

    Examples
    --------
    >>> from sktensorcomp import WordLookup, WordTable
    >>> table = WordTable.from_vectors({"cat": [1, 0], "chase": [0, 1]})
    >>> WordLookup(table).fit_transform([("cats", "chased", "cats")])
    Phrases(1 rows: [('cat', 'chase', 'cat')]; WordTable(2 nouns, ...))
    """

    def __init__(self, table: WordTable, *, language: str | None = "en") -> None:
        self.table = table
        self.language = language

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters, and ``X``: tuples, a string array or a frame."""
        if not isinstance(self.table, WordTable):
            raise TypeError(
                f"WordLookup needs a WordTable, got {type(self.table).__name__}. Pass "
                "corpus.contexts or WordTable.from_vectors(source)."
            )
        check_language(self.language)
        _check_phrases(X)
        self._note_columns(X)
        self.table_ = self.table
        return self

    def transform(self, X: Any) -> Phrases:
        """Return phrases in any form as ``Phrases``, with the table attached."""
        check_fitted(self, "table_")
        phrases, table, language = _check_phrases(X), self.table_, self.language
        return replace(
            phrases,
            # Rare nouns are left alone: "seasoning" is not a form of "season".
            nouns=lemmatize(phrases.nouns, table.nouns, language),
            verbs=lemmatize(
                phrases.verbs, table.verbs, language, table.verb_frequencies
            ),
            table=table,
            language=language,
        )


def _check_phrases(X: Any) -> Phrases:
    phrases = as_phrases(X)
    if phrases.table is not None:
        raise ValueError(
            "WordLookup got phrases that already have a word table, and would discard "
            "the steps before it. Make it the first step."
        )
    return phrases
