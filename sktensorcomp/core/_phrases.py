"""What passes between the steps of a pipeline."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from .._utils import check_option, derived, freeze, group_rows
from ._blend import blend
from ._reading import reading_of
from ._senses import sense_flags, swapped_rows
from ._unknown import report_unknown, unknown_words
from ._vocabulary import (
    ABSENT,
    ABSENT_ID,
    Vocabulary,
    translate,
    with_readings,
    words_for,
)
from ._word_table import WordTable, space_of

if TYPE_CHECKING:
    from ._verb_model import VerbModel

SLOTS = ("subject", "verb", "object")
ARGUMENTS = ("subject", "object")


@dataclass(frozen=True, eq=False, repr=False)
class Phrases:
    """Phrases on their way through a pipeline. The steps make them.

    A *slot* is ``"subject"``, ``"verb"`` or ``"object"``. Vectors are computed on
    request, so phrases take little memory. Rows can be selected as in an array.

    Attributes
    ----------
    counts : ndarray of shape (n_phrases,)
        Each row's weight in ``fit``.
    index : pandas.Index or None
        The input frame's index.
    table : WordTable or None
        The words' rows after the steps so far.
    verb_model : VerbModel or None
        What the verb step learned, once they have passed it.

    Examples
    --------
    >>> from sktensorcomp import WordLookup, WordTable
    >>> table = WordTable.from_vectors({"cat": [1, 0], "chase": [0, 1]})
    >>> phrases = WordLookup(table).fit_transform([("Cats", "chase", "cat")])
    >>> phrases.words("subject"), phrases.vectors("verb")
    (array(['cat'], dtype=object), array([[0., 1.]], dtype=float32))
    """

    nouns: Vocabulary
    verbs: Vocabulary
    codes: dict[str, np.ndarray]  # by slot: positions in those, or ABSENT_ID
    counts: np.ndarray
    index: Any = None
    table: WordTable | None = None
    verb_model: "VerbModel | None" = None
    language: str | None = None  # in which to lemmatise
    slot_vectors: dict[str, np.ndarray] = field(default_factory=dict)  # not the table's
    reported: bool = False  # whether handle_unknown has had its say
    in_bulk: bool = False  # whether their call is large enough to repay numba's start

    def words(self, slot: str) -> np.ndarray:
        """Return the n words in a slot, as they are looked up, or ``ABSENT``.

        Of several words, that is the head or the verb. A passive's arguments have
        changed places.
        """
        words, codes = self._slot(slot)
        found = [ABSENT if code < 0 else words[code] for code in codes.tolist()]
        return np.array(found, dtype=object)

    def vectors(self, slot: str, *, absent: float = 1.0) -> np.ndarray:
        """Return a new n x K array of the slot's word vectors.

        Parameters
        ----------
        slot : {"subject", "verb", "object"}
            A head's vector is moved by its modifiers. An unknown word gets the mean
            vector, unless it was given one.
        absent : float, default=1.0
            Fills the row of an ``ABSENT`` argument. Ones suit a product; give 0 for a
            sum.
        """
        table = word_table(self)
        ids = self.ids(slot, table.verbs if slot == "verb" else None)
        self._warn(slot, ids)
        if slot in self.slot_vectors:
            vectors = self.slot_vectors[slot].copy()
        elif slot != "verb" or table.verbs:
            vectors = (table.verb_vectors if slot == "verb" else table.noun_vectors)(
                ids
            )
            if words_for(self, slot).readings:
                blend(vectors, *self._slot(slot), space_of(table))
        else:
            raise ValueError("The table has nouns only. Add rows for verbs to it.")
        vectors[ids == ABSENT_ID] = absent
        return vectors

    def apply_verb(self, slot: str) -> np.ndarray:
        """Return a new n x K array: each phrase's verb applied to an argument.

        Parameters
        ----------
        slot : {"subject", "object"}
            For a verb's matrix V, these give ``s @ V`` and ``V @ o``. ``ABSENT`` counts
            as ones, and an unknown verb gets the mean matrix.
        """
        check_option(slot, "slot", ARGUMENTS)
        if (model := self.verb_model) is None:
            raise ValueError(
                "These phrases have passed no verb step. Put one, such as "
                "TuckerCoreBuilder(), before the composition."
            )
        self._warn("verb", verbs := self.ids("verb"))
        vectors = self.vectors(slot)
        if (known := verbs >= 0).all():
            return np.require(model.apply(verbs, vectors, slot), vectors.dtype, "W")
        mean = model.mean_matrix
        vectors[~known] = vectors[~known] @ (mean if slot == "subject" else mean.T)
        if known.any():
            vectors[known] = model.apply(verbs[known], vectors[known], slot)
        return vectors

    def ids(self, slot: str, vocabulary: Vocabulary | None = None) -> np.ndarray:
        """Return n read-only positions: -1 for ``ABSENT``, -2 for an unknown word.

        Parameters
        ----------
        slot : {"subject", "verb", "object"}
            Whose words to look up.
        vocabulary : Vocabulary, default=None
            None is the table's nouns; for verbs, the verb model's or else the table's.
        """
        if vocabulary is not None:
            words, codes = self._slot(slot)
            if words.readings and self.table and vocabulary is self.table.verbs:
                words = _as_in_table(words)
            return freeze(translate(codes, words, vocabulary).view())
        if (ids := self._ids.get(slot)) is None:
            table = word_table(self)
            known = (self.verb_model or table).verbs if slot == "verb" else table.nouns
            ids = self._ids[slot] = self.ids(slot, known)
        return ids

    def by_verb(self) -> "dict[str, Phrases]":
        """Return each verb's phrases, in alphabetical order of the verbs."""
        verbs = Vocabulary(sorted(set(self.verbs)))
        return {verbs[i]: self[rows] for i, rows in group_rows(self.ids("verb", verbs))}

    @property
    def negated(self) -> np.ndarray:
        """Which of the n phrases are denied, by the predicate or by an argument."""
        negated = sense_flags(self, "negated")
        if self.nouns.readings:
            readings = chain(self.nouns.readings, [None])  # the last is for ABSENT
            flags = (bool(each and each.negated) for each in readings)
            nouns = derived(self.nouns, "negated", lambda: np.fromiter(flags, bool))
            negated |= nouns[self.codes["subject"]] | nouns[self.codes["object"]]
        return negated

    @property
    def shape(self) -> tuple[int, int]:
        """``(n_phrases, 3)``."""
        return len(self), len(SLOTS)

    @cached_property
    def _ids(self) -> dict[str, np.ndarray]:
        """Every block of a composition asks for them again."""
        return {}

    def _slot(self, slot: str) -> tuple[Vocabulary, np.ndarray]:
        check_option(slot, "slot", SLOTS)
        return words_for(self, slot), self.codes[slot]

    def _warn(self, slot: str, ids: np.ndarray) -> None:
        if not self.reported:
            report_unknown(unknown_words(self, {slot: ids}), "warn")

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k not in ("_ids", "derived")}

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, key: Any) -> "Phrases":
        if isinstance(key, tuple):
            key, *rest = key
            if any(part is not Ellipsis and part != slice(None) for part in rest):
                raise IndexError("Phrases can be indexed by row only.")
        if isinstance(key, int | np.integer):
            key = [key]
        return replace(
            self,
            codes={slot: codes[key] for slot, codes in self.codes.items()},
            counts=self.counts[key],
            index=None if self.index is None else self.index[key],
            slot_vectors={slot: rows[key] for slot, rows in self.slot_vectors.items()},
        )

    def __array__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(
            "Phrases are not features yet: add an SVOComposer after the word and verb "
            "steps. To apply a scikit-learn transformer to the words, wrap it in "
            "OnWords."
        )

    def __repr__(self) -> str:
        rows = ", ".join(repr(tuple(row)) for row in word_rows(self[:3]))
        more = ", ..." * (len(self) > 3)
        carried = [f"; {part!r}" for part in (self.table, self.verb_model) if part]
        return f"Phrases({len(self):,} rows: [{rows}{more}]{''.join(carried)})"


def _as_in_table(words: Vocabulary) -> Vocabulary:
    """A verb model may have *go_to* where the table has only *go*."""
    pairs = zip(words, map(reading_of, words.readings), strict=True)
    found = (reading.word if reading else word for word, reading in pairs)
    return derived(words, "in_table", lambda: Vocabulary(found))


def phrases_from_ids(
    nouns: Iterable[str], verbs: Iterable[str], ids: np.ndarray, **fields: Any
) -> Phrases:
    """Phrases from the n x 3 codes in which files hold them."""
    codes = dict(zip(SLOTS, np.ascontiguousarray(ids.T), strict=True))
    return Phrases(Vocabulary(nouns), Vocabulary(verbs), codes, **fields)


def word_table(phrases: Phrases, who: str = "This") -> WordTable:
    """The phrases' table, or an error that says how to get one."""
    if phrases.table is None:
        raise ValueError(
            f"{who} needs word vectors, but no word step comes before it. Start the "
            "pipeline with PMIWeighter() and KLNMF(), say, or use SVOVectorizer."
        )
    return phrases.table


def word_rows(phrases: Phrases) -> np.ndarray:
    """The n x 3 strings: the form of phrases that any transformer can take."""
    return np.stack([phrases.words(slot) for slot in SLOTS], axis=1)


def written_rows(phrases: Phrases) -> np.ndarray:
    """The n x 3 strings that would be read as these phrases."""
    rows = word_rows(phrases)
    for column, slot in enumerate(SLOTS):
        words = words_for(phrases, slot)
        unread = phrases.table is None and words.written
        for row, code in enumerate(phrases.codes[slot].tolist()):
            if code >= 0 and (unread or (words.readings and words.readings[code])):
                rows[row, column] = words.written[code]
    swapped = swapped_rows(phrases)
    rows[swapped] = rows[swapped, ::-1]
    return rows


def with_each_word(phrase: Phrases, slot: str, words: Vocabulary) -> Phrases:
    """One phrase, once for each of these known words in the slot."""
    phrases, codes = phrase[np.zeros(len(words), np.intp)], np.arange(len(words))
    if slot == "verb":
        return replace(phrases, verbs=words, codes=phrases.codes | {slot: codes})
    own = phrase.nouns
    readings = own.readings and (*own.readings, *[None] * len(words))
    nouns = with_readings((*own, *words), (), readings, own.filled)
    return replace(phrases, nouns=nouns, codes=phrases.codes | {slot: codes + len(own)})


def without_arguments(phrases: Phrases, rows: Any = slice(None)) -> Phrases:
    """The phrases, with only the bare verb in these rows."""
    codes = {slot: codes.copy() for slot, codes in phrases.codes.items()}
    for slot in ARGUMENTS:
        codes[slot][rows] = ABSENT_ID
    return replace(phrases, codes=codes)
