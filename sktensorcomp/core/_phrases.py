"""What passes between the steps of a pipeline."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

import numpy as np

from .._migrations.pickles import Migrating
from .._utils import (
    by_batches,
    check_option,
    check_weights,
    fingerprint,
    freeze,
    group_rows,
    paused_collector,
    rescaled_rows,
    unit_rows,
)
from ..io import SLOTS
from ._words import ABSENT, ABSENT_ID, StackedRows, Vocabulary, WordTable

ARGUMENTS = ("subject", "object")
_LARGEST_MOVE = 0.8  # of all the modifiers together, beside a head of length one
_OWN_SHARE = 0.3  # of an unknown word's hashed rows, beside its pieces


class Candidate(NamedTuple):
    """A verb that a model may have for a predicate, and the words that remain."""

    verb: str
    swapped: bool = False  # whether subject and object then change places
    agentless: bool = False  # whether what then is the subject did not do it
    negated: bool = False
    rest: tuple[str, ...] = ()
    literal: bool = False  # whether it is the very string, which then is not read


class Reading(NamedTuple):
    """The parse of one slot. A predicate's last fields are its chosen candidate's."""

    word: str  # the head or the verb, as the table has it if it does
    n_words: int = 1  # not counting function words
    unknown: tuple[str, ...] = ()
    stood_in_for: str = ""  # the user's unknown word, if `word` stands in for it
    preposition: str = ""  # that opens an argument
    passive: bool = False
    modality: str = ""  # the kinds of hedge on a predicate, such as "possibility"
    candidates: tuple[Candidate, ...] = ()  # the best first
    swapped: bool = False
    agentless: bool = False
    negated: bool = False
    rest: tuple[str, ...] = ()
    literal: bool = False


@dataclass(frozen=True, eq=False)
class Slots:
    """The distinct strings of the arguments, or of the predicates, and their readings.

    A read string is a row of ``weights`` over tokens, and a token is a row of
    ``tokens`` over a table's words. Neither depends on the words' vectors, so they hold
    after any word step. A last, empty row serves ``ABSENT`` and every later code.
    A token that is an unknown word also has its string, for a table with subwords.
    """

    written: tuple[str, ...] = ()
    readings: tuple[Reading | None, ...] = ()  # None for a plain word; empty if all are
    has_stand_ins: bool = False  # whether unknown words were given vectors
    heads: Any = None  # the token that leads each string, or 0 for its own word
    weights: Any = None
    tokens: Any = None
    spellings: tuple[str, ...] = ()  # of each token, or empty if it is known
    given: tuple[str, ...] = ()  # the first strings before any cleaning, once read

    @cached_property
    def active(self) -> list[Reading | None]:
        """The readings, less those of strings that a model knows as they are."""
        return [*(None if r and r.literal else r for r in self.readings), None]

    @cached_property
    def table_words(self) -> Vocabulary:
        """The verbs as a table has them, where a model's *go_to* may be only *go*."""
        return Vocabulary(reading.word if reading else "" for reading in self.readings)

    @cached_property
    def memo(self) -> dict[Any, Any]:
        return {}  # since each batch of a call asks again

    def flags(self, name: str, codes: np.ndarray) -> np.ndarray:
        """Return a boolean field of the strings' readings, or "weighted"."""
        if not self.readings:
            return np.zeros(len(codes), dtype=bool)
        if name not in self.memo:
            flags = np.array([bool(r and getattr(r, name, True)) for r in self.active])
            if name == "weighted":
                flags &= (self.heads > 0) | (np.diff(self.weights.indptr) > 0)
            self.memo[name] = flags
        return self.memo[name][np.minimum(codes, len(self.readings))]

    def add_modifiers(
        self,
        vectors: np.ndarray,
        codes: np.ndarray,
        space: StackedRows,
        subwords: Callable[[list[str]], np.ndarray] | None,
    ) -> np.ndarray:
        """Add each string's modifiers to its head's direction, in place.

        ``subwords`` gives unit rows in the same space for unknown words.
        """

        def token_vectors(some: slice) -> tuple[np.ndarray, np.ndarray]:
            directions, lengths = space.combine(self.tokens[some])
            words = self.spellings[some]
            if subwords and (new := [i for i, word in enumerate(words) if word]):
                meanings = subwords([words[i] for i in new])
                directions[new] = unit_rows(_OWN_SHARE * directions[new] + meanings)
            return directions, lengths

        if self.readings and space not in self.memo:
            self.memo[space] = by_batches(token_vectors, self.tokens.shape[0])
        if not len(rows := self.flags("weighted", codes).nonzero()[0]):
            return vectors
        directions, token_lengths = self.memo[space]
        own, heads = vectors[rows], self.heads[codes := codes[rows]]
        lengths = np.vecdot(own, own := rescaled_rows(own, 1))  # squares may underflow
        own[heads > 0] = directions[heads[heads > 0]]
        lengths[heads > 0] = token_lengths[heads[heads > 0]]
        moves = self.weights[codes] @ directions
        sizes = np.maximum(np.sqrt(np.vecdot(moves, moves)), _LARGEST_MOVE)
        moves *= (_LARGEST_MOVE / sizes)[:, None]
        own += moves
        vectors[rows] = unit_rows(own, lengths)
        return vectors


@dataclass(frozen=True, eq=False, repr=False)
class Phrases(Migrating):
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

    Methods
    -------
    words, vectors, apply_verb, ids, by_verb, negated, shape
        What a step of your own may use. The other members are internal.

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
    verb_model: Any = None
    language: str | None = None  # in which to lemmatise
    slot_vectors: dict[str, np.ndarray] = field(default_factory=dict)  # not the table's
    arguments: Slots = Slots()  # the users' strings behind the nouns
    predicates: Slots = Slots()
    function_words: Any = None  # with which they were read
    graph: Any = None  # what a GraphAdapter learned, once they have passed it

    def words(self, slot: str) -> np.ndarray:
        """Return the n words in a slot, as they are looked up, or ``ABSENT``.

        Of several words, that is the head or the verb. A passive's arguments have
        changed places.
        """
        words, codes = self.vocabulary(slot), self.codes[slot].tolist()
        return np.array([ABSENT if c < 0 else words[c] for c in codes], dtype=object)

    def vectors(self, slot: str, *, absent: float = 1.0) -> np.ndarray:
        """Return a new n x K array of the slot's word vectors.

        Parameters
        ----------
        slot : {"subject", "verb", "object"}
            A head's vector is moved by its modifiers, and by any ``GraphAdapter``. An
            unknown word gets the mean vector, unless it was given one.
        absent : float, default=1.0
            Fills the row of an ``ABSENT`` argument. Ones suit a product; give 0 for a
            sum.
        """
        table = self.word_table
        ids = self.ids(slot, table.verbs if slot == "verb" else None)
        if slot in self.slot_vectors:
            vectors = self.slot_vectors[slot].copy()
        elif slot != "verb" or table.verbs:
            gather = table.verb_vectors if slot == "verb" else table.noun_vectors
            vectors = gather(ids)
            if (slots := self.slots(slot)).readings:
                spaces = table.space, table.subword_vectors
                slots.add_modifiers(vectors, self.codes[slot], *spaces)
            if self.graph is not None:
                self.graph.move(vectors, self, slot)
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
        verbs, vectors = self.ids("verb"), self.vectors(slot)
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
        if vocabulary is None:
            if slot not in self.memo:
                table = self.word_table
                verbs, nouns = (self.verb_model or table).verbs, table.nouns
                self.memo[slot] = self.ids(slot, verbs if slot == "verb" else nouns)
            return self.memo[slot]
        ids = self.vocabulary(slot).translate(codes := self.codes[slot], vocabulary)
        in_table = slot == "verb" and self.table and vocabulary is self.table.verbs
        if in_table and self.predicates.readings:
            own = self.predicates.table_words.translate(codes, vocabulary)
            ids = np.where(self.flags("word"), own, ids)
        return freeze(ids.view())

    def by_verb(self) -> "dict[str, Phrases]":
        """Return each verb's phrases, in alphabetical order of the verbs."""
        verbs = Vocabulary(sorted(set(self.verbs)))
        return {verbs[i]: self[rows] for i, rows in group_rows(self.ids("verb", verbs))}

    @property
    def negated(self) -> np.ndarray:
        """Which of the n phrases are denied, by the predicate or by an argument."""
        s, v, o = (self.flags("negated", slot) for slot in SLOTS)
        return s | v | o

    @property
    def shape(self) -> tuple[int, int]:
        """``(n_phrases, 3)``."""
        return len(self), len(SLOTS)

    # The rest is for the package's own steps.

    @property
    def word_table(self) -> WordTable:
        if self.table is None:
            raise ValueError(
                "This step needs word vectors, but no word step comes before it. Start "
                "the pipeline with PMIWeighter() and KLNMF(), or use SVOVectorizer."
            )
        return self.table

    @property
    def fingerprint(self) -> str:
        codes = map(self.codes.get, SLOTS)
        return fingerprint(self.nouns, self.verbs, self.counts, *codes)

    @property
    def grammar(self) -> dict[str, Any]:
        """The settings with which the strings were read."""
        return {"language": self.language, "function_words": self.function_words}

    @property
    def false_agents(self) -> np.ndarray:
        """A mask of the agentless passives whose subject slot is filled."""
        return self.flags("agentless") & (self.codes["subject"] != ABSENT_ID)

    def vocabulary(self, slot: str) -> Vocabulary:
        if slot not in SLOTS:
            check_option(slot, "slot", SLOTS)
        return self.verbs if slot == "verb" else self.nouns

    def slots(self, slot: str) -> Slots:
        return self.predicates if slot == "verb" else self.arguments

    def flags(self, name: str, slot: str = "verb") -> np.ndarray:
        return self.slots(slot).flags(name, self.codes[slot])

    def rows(self) -> np.ndarray:
        """Return the n x 3 words, a form that any transformer can take."""
        return np.stack([self.words(slot) for slot in SLOTS], axis=1)

    def written_rows(self) -> np.ndarray:
        """Return the n x 3 strings that would be read as these phrases."""
        rows, swapped = self.rows(), self.flags("swapped")
        for column, slot in enumerate(SLOTS):
            slots = self.slots(slot)
            kept = slots.written if self.table is None else slots.readings
            for row, code in enumerate(self.codes[slot].tolist()):
                if 0 <= code < len(kept) and kept[code]:
                    rows[row, column] = slots.written[code]
        rows[swapped] = rows[swapped, ::-1]
        return rows

    def own_words(self, slot: str) -> Vocabulary:
        """Return a slot's vocabulary, with the user's words in place of stand-ins."""
        words = list(self.vocabulary(slot))
        for code, reading in enumerate(self.slots(slot).active):
            if reading and reading.stood_in_for:
                words[code] = reading.stood_in_for
        return Vocabulary(words)

    def each(self, slot: str, codes: np.ndarray) -> "Phrases":
        """Make a phrase for each of these codes, in which only that slot matters."""
        repeated = replace(self, slot_vectors={})[np.zeros(len(codes), int)]
        return repeated.with_codes(**{slot: codes})

    def by_string(
        self, slot: str, compute: Callable[["Phrases", str], Sequence[np.ndarray]]
    ) -> list[np.ndarray]:
        """Give each phrase the rows of its string, which a call's batches share."""
        slots, codes = self.slots(slot), self.codes[slot]
        own = "verb" if slot == "verb" else "subject"

        def computed(codes: np.ndarray) -> Sequence[np.ndarray]:
            with paused_collector():
                return compute(self.each(own, codes), own)

        if not 0 < len(slots.written) == len(self.vocabulary(slot)):  # a model's words
            used, codes = np.unique(codes, return_inverse=True)
            return [rows[codes] for rows in computed(used)]
        if (
            key := (compute, self.table, self.verb_model, self.graph)
        ) not in slots.memo:
            every = np.arange(len(slots.written))
            every = every if slot == "verb" else np.append(every, ABSENT_ID)
            slots.memo[key] = computed(every)
        return [rows[codes] for rows in slots.memo[key]]

    def before_any_graph(self, step: Any) -> "Phrases":
        if self.graph is not None:
            raise ValueError(
                f"{type(step).__name__} comes after a GraphAdapter, which builds on "
                "the word and verb steps. Put it before."
            )
        return self

    def weighted(self, sample_weight: Any) -> "Phrases":
        """Multiply the counts by checked weights, or by ones for None."""
        weights = check_weights(sample_weight, len(self))
        return replace(self, counts=self.counts * weights)

    def with_own_strings(self) -> "Phrases":
        """Drop the strings that no row has, from phrases that are not yet read."""
        new = self
        for slots in ARGUMENTS, ("verb",):
            codes, slot = np.stack([self.codes[slot] for slot in slots]), slots[0]
            used, codes[codes >= 0] = np.unique(codes[codes >= 0], return_inverse=True)
            written = Slots(
                tuple(map(self.slots(slot).written.__getitem__, used.tolist()))
            )
            new = new.with_words(slot, self.vocabulary(slot).take(used), written)
            new = new.with_codes(**dict(zip(slots, codes, strict=True)))
        return new

    def with_codes(self, **codes: np.ndarray) -> "Phrases":
        return replace(self, codes=self.codes | codes)

    def with_words(self, slot: str, words: Iterable[str], slots: Slots) -> "Phrases":
        words = words if isinstance(words, Vocabulary) else Vocabulary(words)
        if slot == "verb":
            return replace(self, verbs=words, predicates=slots)
        return replace(self, nouns=words, arguments=slots)

    def with_each_word(self, slot: str, words: Vocabulary) -> "Phrases":
        """Repeat the first phrase, once for each of these known words in the slot."""
        phrases, codes = self[np.zeros(len(words), np.intp)], np.arange(len(words))
        if slot == "verb":
            return phrases.with_words(slot, words, Slots()).with_codes(verb=codes)
        phrases = phrases.with_words(slot, self.nouns + words, self.arguments)
        return phrases.with_codes(**{slot: codes + len(self.nouns)})

    def with_candidates(self, choose: Callable[[Reading], Candidate]) -> "Phrases":
        """Put each predicate under a candidate, and turn its arguments to match."""
        if not self.predicates.readings:
            return self
        verbs, readings = list(self.verbs), list(self.predicates.readings)
        for code, reading in enumerate(readings):
            if reading:
                chosen = choose(reading)
                verbs[code], own = chosen.verb, chosen[1:]
                if reading[-len(own) :] != own:
                    readings[code] = Reading._make(reading[: -len(own)] + own)
        slots = replace(self.predicates, readings=tuple(readings))
        new = self.with_words("verb", verbs, slots)
        turned = self.flags("swapped") != new.flags("swapped")
        s, o = self.codes["subject"], self.codes["object"]
        return new.with_codes(
            subject=np.where(turned, o, s), object=np.where(turned, s, o)
        )

    def with_unit_vectors(self, slots: Iterable[str] = ARGUMENTS) -> "Phrases":
        """Scale these slots to unit length, so that products stay within float32."""
        vectors = {slot: unit_rows(self.vectors(slot)) for slot in slots}
        return replace(self, slot_vectors=self.slot_vectors | vectors)

    def without(self, slots: Iterable[str], rows: Any = slice(None)) -> "Phrases":
        """Make these arguments ``ABSENT`` in some rows."""
        codes = {slot: self.codes[slot].copy() for slot in slots}
        for each in codes.values():
            each[rows] = ABSENT_ID
        return self.with_codes(**codes)

    def without_false_agents(self) -> "Phrases":
        """Drop the subject of a passive that has no agent."""
        if self.predicates.readings and (rows := self.false_agents).any():
            return self.without(["subject"], rows)
        return self

    @cached_property
    def memo(self) -> dict[Any, Any]:
        return {}  # since every block of a composition asks again

    def __getstate__(self) -> dict[str, Any]:
        state = {name: getattr(self, name) for name in self.__dataclass_fields__}
        for name in ("arguments", "predicates"):  # so that it names no private class
            slots = {f: getattr(state[name], f) for f in Slots.__dataclass_fields__}
            slots["readings"] = [
                r and r._asdict() | {"candidates": list(map(tuple, r.candidates))}
                for r in slots["readings"]
            ]
            state[name] = slots
        return state

    def _restore(self, state: dict[str, Any]) -> None:
        def reading(candidates: list[tuple], **fields: Any) -> Reading:
            return Reading(**fields, candidates=tuple(map(Candidate._make, candidates)))

        for name in ("arguments", "predicates"):
            readings = tuple(r and reading(**r) for r in state[name]["readings"])
            state[name] = Slots(**state[name] | {"readings": readings})
        vars(self).update(state)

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
        rows = ", ".join(repr(tuple(row)) for row in self[:3].rows())
        more = ", ..." * (len(self) > 3)
        carried = [f"; {part!r}" for part in (self.table, self.verb_model) if part]
        return f"Phrases({len(self):,} rows: [{rows}{more}]{''.join(carried)})"
