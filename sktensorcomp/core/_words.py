"""Words: their spelling, their integer ids, and their rows of counts or vectors."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain, repeat
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import check_array

from .._migrations.pickles import Migrating
from .._utils import (
    INVISIBLE,
    Immutable,
    dense_floats,
    fingerprint,
    freeze,
    inverse_row_lengths,
    packed,
    row_sums,
    sparse_rows,
    unit_rows,
    unpacked,
    upcast_integers,
)
from ..io import read_vectors

ABSENT_ID = -1
UNKNOWN_ID = -2
PARTS = ("noun", "verb", "adjective")
CONTINUES = "##"  # starts a piece that does not start its word
REMEMBERED_WORDS = 2**14  # by each cache of what a word is
_LONGEST_PIECE = 24
_FIELDS = (*(p + s for p in PARTS for s in ("s", "_rows", "_frequencies")), "columns")


class _Absent(str):
    """Stand for a missing subject or object: a composition's identity.

    It counts as ones in a product and as zeros in a sum. It equals the string
    ``"<absent>"``, so it survives in string arrays, frames and files.

    Examples
    --------
    >>> from sktensorcomp import ABSENT, SVOVectorizer
    >>> phrases = [(ABSENT, "bake", "bread"), (ABSENT, "bake", "opinion")]
    >>> bread, opinion = SVOVectorizer().fit().score_samples(phrases)
    >>> bool(bread > opinion)
    True
    """

    def __repr__(self) -> str:
        return "ABSENT"

    def __reduce__(self) -> str:
        return "ABSENT"


ABSENT = _Absent("<absent>")


def visible(word: str) -> str:
    """Strip outer spaces, and invisible characters unless there are no others."""
    word = word.strip()
    return word if word.isascii() else re.sub(INVISIBLE, "", word).strip() or word


def is_text(string: str) -> bool:
    """Tell whether it has no lone surrogate, which stands for an undecoded byte."""
    return string.isascii() or re.search("[\ud800-\udfff]", string) is None


def normalize_word(word: str) -> str:
    """Return the form in which words are stored and looked up."""
    return unicodedata.normalize("NFC", visible(word).lower())


def without_accents(word: str) -> str:
    """Return a word in lower case, without the accents of Latin and Greek letters."""
    if word.isascii():
        return word.lower()
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word.lower()))


def name_key(word: str) -> str:
    """Return the form of a stored name, whose one capital tells it from a noun."""
    return normalize_word(word).capitalize()


def word_set(words: Any, name: str) -> set[str]:
    """Collect the normalised words of a string, or of any nesting or table of them."""
    if isinstance(words, str):
        return {normalize_word(words)}
    if nw.dependencies.is_into_dataframe(words):
        frame = nw.from_native(words, eager_only=True)
        words = frame.select(~nw.selectors.numeric()).rows()
    if not isinstance(words, Iterable):
        raise TypeError(f"{name} must hold strings, but holds {words!r:.60}.")
    return set().union(*(word_set(part, name) for part in words))


class Vocabulary(Migrating, tuple[str, ...]):
    """A tuple of words with constant-time lookup, such as ``WordTable.nouns``.

    Methods
    -------
    ids, find, take
        What a step of your own may use. The other members are internal.

    Examples
    --------
    >>> from sktensorcomp.base import Vocabulary
    >>> Vocabulary(["cat", "owl"]).ids(["owl", "dog"])
    array([ 1, -2], dtype=int32)
    """

    __module__ = "sktensorcomp.base"

    @cached_property
    def positions(self) -> dict[str, int]:
        return dict(zip(self, range(len(self)), strict=True))

    @cached_property
    def digest(self) -> int:
        return hash(self)  # which a tuple would compute anew on each call

    @cached_property
    def _translations(self) -> dict[int, tuple[np.ndarray, "Vocabulary"]]:
        return {}

    @cached_property
    def split(self) -> Callable[[str], list[int]]:
        return lru_cache(REMEMBERED_WORDS)(partial(_pieces_of, self.positions))

    def __contains__(self, word: object) -> bool:
        id_of = self.positions
        return isinstance(word, str) and (
            word in id_of or normalize_word(word) in id_of
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (tuple(self),)

    def ids(self, words: Iterable[str]) -> np.ndarray:
        """Return the positions of words, spelt as stored, and -2 for missing ones."""
        return np.fromiter(map(self.positions.get, words, repeat(UNKNOWN_ID)), np.int32)

    def find(self, word: str) -> int:
        """Return what :meth:`ids` does, for one word."""
        return self.positions.get(word, UNKNOWN_ID)

    def take(self, ids: np.ndarray) -> "Vocabulary":
        """Return the words at these positions."""
        return Vocabulary(map(self.__getitem__, ids.tolist()))

    def translate(self, codes: np.ndarray, known: "Vocabulary") -> np.ndarray:
        """Turn positions here into positions in ``known``. ``ABSENT_ID`` stays."""
        if known is self:
            return codes
        if (found := self._translations.get(id(known))) is None:  # each batch asks
            if len(self._translations) > 3:
                self._translations.clear()
            ids = np.append(known.ids(self), np.int32(ABSENT_ID))
            found = self._translations[id(known)] = ids, known  # which keeps its id
        return found[0][codes]


def _pieces_of(positions: dict[str, int], word: str) -> list[int]:
    ids, rest, prefix = [], without_accents(word), ""
    while rest:
        for end in range(min(len(rest), _LONGEST_PIECE), 0, -1):
            if (piece := prefix + rest[:end]) in positions:
                ids.append(positions[piece])
                break
        rest, prefix = rest[end:], CONTINUES
    return ids


def split_into_pieces(words: Iterable[str], pieces: Vocabulary) -> sparse.csr_array:
    """Split words as WordPiece does, longest piece first, into rows of unit length.

    A letter that no piece has is skipped.
    """
    rows = list(map(pieces.split, words))
    weights = [len(row) ** -0.5 for row in rows for _ in row]
    return sparse_rows(rows, [*chain.from_iterable(rows)], weights, len(pieces))


def by_id(values: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Pick each word's value: the last for an unknown word, zero for an absent one."""
    return values[np.maximum(ids, -1)] * (ids != ABSENT_ID)


def distinct_values(column: Any) -> Any:
    """Collect the distinct values of a list or of a polars series."""
    return set(column) if isinstance(column, list) else column.unique().to_list()


def encode_words(
    columns: Sequence[Any], key: Callable[[str], str] = normalize_word
) -> tuple[Vocabulary, list[np.ndarray]]:
    """Return the sorted vocabulary of some lists or polars series, and each as ids."""
    spellings = list(map(distinct_values, columns))
    raws = sorted(set().union(*spellings))  # which leaves little to the second sort
    words = list(map(key, raws))
    vocabulary = Vocabulary(sorted(dict.fromkeys(filter(ABSENT.__ne__, words))))
    # Not its own `positions`, which would outlive this call.
    positions = dict(zip(vocabulary, range(len(vocabulary)), strict=True))
    id_of = dict(zip(raws, map(positions.get, words, repeat(ABSENT_ID)), strict=True))

    def encode(column: Any, distinct: Any) -> np.ndarray:
        if isinstance(column, list):
            return np.fromiter(map(id_of.__getitem__, column), np.int32, len(column))
        codes = column.cast(pl.Enum(distinct)).to_physical().to_numpy()
        return np.array([id_of[raw] for raw in distinct], np.int32)[codes]

    return vocabulary, list(map(encode, columns, spellings))


class Part(NamedTuple):
    """The words of one part of speech, with their rows and any frequencies."""

    words: Vocabulary
    rows: Any
    frequencies: np.ndarray | None


class StackedRows:
    """Matrices whose rows are numbered in one run: nouns, verbs, then adjectives."""

    def __init__(self, *matrices: Any, dtype: Any) -> None:
        self.matrices, self.dtype = matrices, dtype
        self.inverse_lengths = [inverse_row_lengths(X, dtype) for X in matrices]

    def unit_products(self, part: str, vector: np.ndarray) -> np.ndarray:
        """Multiply a vector with each of a part's rows, taken at unit length."""
        i = PARTS.index(part)
        return self.matrices[i] @ vector.astype(self.dtype) * self.inverse_lengths[i]

    def combine(self, weights: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
        """Return the directions of weighted sums of unit rows, and the mean lengths."""
        sums, lengths, totals, start = 0, 0, 0, 0
        for matrix, inverses in zip(self.matrices, self.inverse_lengths, strict=True):
            own = weights[:, start : start + len(inverses)].astype(
                self.dtype, copy=False
            )
            start, inverses = start + len(inverses), inverses[own.indices]
            totals += row_sums(own, own.data * (inverses > 0))
            lengths += row_sums(
                own, own.data / np.where(inverses > 0, inverses, np.inf)
            )
            own.data = own.data * inverses
            sums += own @ matrix
        means = np.divide(lengths, np.where(totals, totals, 1)).astype(self.dtype)
        return unit_rows(dense_floats(sums)), means


class WordTable(Migrating, Immutable):
    """Immutable sparse counts or dense vectors for nouns, verbs and adjectives.

    The noun *run* and the verb *run* have separate rows. So have *apple* and the name
    *Apple*, in the table of a :class:`Corpus` that was given names. ``clone`` and
    ``deepcopy`` share a table instead of copying it. Each parameter is also a
    read-only attribute.

    Parameters
    ----------
    nouns : sequence of str
        Distinct words. Letter case and outer spaces are dropped.
    noun_rows : {array-like, sparse matrix} of shape (n_nouns, n_columns)
        One row for each noun.
    verbs : sequence of str, default=()
        Distinct words.
    verb_rows : {array-like, sparse matrix} of shape (n_verbs, n_columns), default=None
        One row for each verb.
    columns : sequence of str, default=None
        The contexts' names, or None for vectors.
    noun_frequencies, verb_frequencies : array-like, default=None
        Corpus frequencies. Without them, frequency matching and
        :meth:`Corpus.limit` go by how often a word occurs in the triples.
    adjectives, adjective_rows, adjective_frequencies : optional
        The same for adjectives and adverbs together.

    Methods
    -------
    from_vectors, noun_vectors, verb_vectors, n_columns, dtype
        What a program may use. The other members are internal.

    See Also
    --------
    WordLookup : The step that attaches a table to phrases.

    Examples
    --------
    >>> from sktensorcomp import WordTable
    >>> WordTable(["cat", "mouse"], [[1, 0], [1, 2]], ["chase"], [[3, 1]])
    WordTable(2 nouns, 1 verbs, 2 dense columns)
    """

    nouns: Vocabulary
    noun_rows: Any
    noun_frequencies: np.ndarray | None
    verbs: Vocabulary
    verb_rows: Any
    verb_frequencies: np.ndarray | None
    adjectives: Vocabulary
    adjective_rows: Any
    adjective_frequencies: np.ndarray | None
    columns: tuple[str, ...] | None
    modifiers: Any  # None, or Phrases that count (modifier, relation, noun)
    pieces = Vocabulary()  # of words, whose rows add up to an unknown word's vector
    piece_rows: Any = None

    def __init__(
        self,
        nouns: Sequence[str],
        noun_rows: Any,
        verbs: Sequence[str] = (),
        verb_rows: Any = None,
        *,
        columns: Sequence[str] | None = None,
        noun_frequencies: ArrayLike | None = None,
        verb_frequencies: ArrayLike | None = None,
        adjectives: Sequence[str] = (),
        adjective_rows: Any = None,
        adjective_frequencies: ArrayLike | None = None,
    ) -> None:
        if len(nouns) == 0:
            raise ValueError("A word table needs at least one noun, but has none.")
        first = _check_part("noun", nouns, noun_rows, noun_frequencies)
        if verbs is nouns and verb_rows is noun_rows:
            second = Part(*first[:2], _check_frequencies(verb_frequencies, verbs))
        else:
            second = _check_part("verb", verbs, verb_rows, verb_frequencies, first)
        given = adjectives, adjective_rows, adjective_frequencies
        parts = first, second, _check_part("adjective", *given, first)
        width, *others = (part.rows.shape[1] for part in parts)
        if set(others) != {width} or (columns is not None and len(columns) != width):
            raise ValueError(
                f"noun_rows has {width} columns, and verb_rows ({others[0]}), "
                "adjective_rows and the column names must have as many."
            )
        names = None if columns is None else tuple(map(str, columns))
        vars(self).update(zip(_FIELDS, (*chain(*parts), names), strict=True))
        vars(self).update(modifiers=None)

    @classmethod
    def from_vectors(
        cls, source: Any, words: Any = None, *, encoding: str = "utf-8"
    ) -> "WordTable":
        """Make a table from word vectors, each serving as noun and as verb.

        Of spellings that differ only in letter case, the one in lower case is kept,
        or else the first.

        Parameters
        ----------
        source : mapping, frame, path, or another library's model
            Words mapped to vectors, ``(words, matrix)`` or a frame with a row for each
            word; a word2vec file, text or binary, or a GloVe or CSV file, compressed
            or not; the vectors of gensim, fastText or spaCy; or anything with
            ``encode(list of str)``.
        words : words, phrases or Corpus, default=None
            The only words to keep. An encoder needs them, since it has no list.
        encoding : str, default="utf-8"
            That of a file.

        Returns
        -------
        WordTable
            Dense float32 rows.

        Examples
        --------
        >>> from sktensorcomp import WordTable
        >>> WordTable.from_vectors({"cat": [1, 0], "chase": [0, 1]}).verbs
        ('cat', 'chase')
        """
        if hasattr(words, "contexts") and hasattr(words, "counts"):  # a Corpus
            words = [(x.nouns, x.verbs) for x in (words.contexts, words.counts.clauses)]
        wanted = None if words is None else word_set(words, "words") - {ABSENT}
        found, rows, counts = read_vectors(source, wanted, normalize_word, encoding)
        return table_of([Part(Vocabulary(found), rows, counts)] * 2, None, cls)

    @property
    def n_columns(self) -> int:
        """The length of a row: K, once the rows are vectors."""
        return self.noun_rows.shape[1]

    @property
    def dtype(self) -> type[np.floating]:
        """The precision of everything computed from this table."""
        return np.float64 if self.noun_rows.dtype == np.float64 else np.float32

    @cached_property
    def mean_noun(self) -> np.ndarray:
        """The vector of an unknown noun."""
        return freeze(self.noun_rows.mean(axis=0, dtype=float).astype(self.dtype))

    @cached_property
    def mean_verb(self) -> np.ndarray:
        """The vector of an unknown verb."""
        return freeze(self.verb_rows.mean(axis=0, dtype=float).astype(self.dtype))

    def noun_vectors(self, ids: np.ndarray) -> np.ndarray:
        """Return dense rows by ``nouns.ids``, with the mean for an unknown noun."""
        return self._gather(self.noun_rows, ids, "mean_noun")

    def verb_vectors(self, ids: np.ndarray) -> np.ndarray:
        """Return dense rows by ``verbs.ids``, with the mean for an unknown verb."""
        return self._gather(self.verb_rows, ids, "mean_verb")

    def subword_vectors(self, words: Sequence[str]) -> np.ndarray:
        """Return unit rows from any words' pieces, or zeros where there are none."""
        if not self.pieces:
            return np.zeros((len(words), self.n_columns), self.dtype)
        return unit_rows(split_into_pieces(words, self.pieces) @ self.piece_rows)

    def _gather(self, rows: Any, ids: np.ndarray, mean: str) -> np.ndarray:
        if isinstance(rows, np.ndarray):
            vectors = rows.take(ids, axis=0, mode="clip")
        else:
            vectors = rows[np.maximum(ids, 0)].toarray()
        vectors = vectors.astype(self.dtype, copy=False)
        if np.count_nonzero(unknown := ids == UNKNOWN_ID):
            vectors[unknown] = getattr(self, mean)
        return vectors

    @property
    def fields(self) -> dict[str, Any]:
        """The arguments that would make the table again."""
        return {name: getattr(self, name) for name in _FIELDS}

    @property
    def has_counts(self) -> bool:
        """Whether the rows are context counts rather than ready vectors."""
        return self.columns is not None or sparse.issparse(self.noun_rows)

    @cached_property
    def space(self) -> StackedRows:
        """All the rows, as a slot's weights number them."""
        return StackedRows(
            *(getattr(self, f"{p}_rows") for p in PARTS), dtype=self.dtype
        )

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the contents."""
        # Rows that are the nouns' own are transformed with them, not after them.
        same = self.verb_rows is self.noun_rows
        modifiers = self.modifiers and self.modifiers.fingerprint
        rest = self.n_columns, same, modifiers, *self.subwords.values()
        return fingerprint(*self.fields.values(), *rest)

    @property
    def subwords(self) -> dict[str, Any]:
        """The pieces and their rows by name, if there are any."""
        names = ("pieces", "piece_rows") if self.pieces else ()
        return {name: getattr(self, name) for name in names}

    def with_modifiers(self, modifiers: Any) -> "WordTable":
        """Return the same rows, with these counts of (modifier, relation, noun)."""
        new = object.__new__(WordTable)
        vars(new).update(self.fields | self.subwords, modifiers=modifiers or None)
        return new

    def with_subwords(self, pieces: Sequence[str], rows: np.ndarray) -> "WordTable":
        """Return the same words, with these pieces for all others."""
        if rows.shape != (len(pieces), self.n_columns):
            raise ValueError("the pieces' rows do not match the words")
        new = self.with_modifiers(self.modifiers)
        rows = freeze(rows.astype(self.dtype))
        vars(new).update(pieces=Vocabulary(pieces), piece_rows=rows)
        return new

    def __repr__(self) -> str:
        kind = "sparse" if sparse.issparse(self.noun_rows) else "dense"
        more = f"{len(self.adjectives):,} adjectives, " * bool(self.adjectives)
        return (
            f"WordTable({len(self.nouns):,} nouns, {len(self.verbs):,} verbs, {more}"
            f"{self.n_columns:,} {kind} columns)"
        )

    def __getstate__(self) -> dict[str, Any]:
        extras = {"modifiers": self.modifiers, "fingerprint": self.fingerprint}
        return packed(self.fields | self.subwords) | extras

    def _restore(self, state: dict[str, Any]) -> None:
        vars(self).update({name: freeze(x) for name, x in unpacked(state).items()})


def parts_of(table: WordTable) -> list[Part]:
    """Return a table's nouns, verbs and adjectives."""
    values = list(table.fields.values())
    return [Part(*values[start : start + 3]) for start in (0, 3, 6)]


def table_of(parts: Sequence[Part], columns: Any, cls: type = WordTable) -> WordTable:
    """Make a table of nouns, verbs and any adjectives."""
    return cls(**dict(zip(_FIELDS, chain(*parts), strict=False)), columns=columns)


def _check_part(
    part: str, words: Any, rows: Any, frequencies: Any, nouns: Part | None = None
) -> Part:
    """Make read-only copies of one part of speech's words, rows and frequencies."""
    rows = nouns.rows[:0] if rows is None and nouns else rows
    if not isinstance(words, Vocabulary):
        words = Vocabulary(normalize_word(word) for word in words)
    if len(set(words)) < len(words):
        raise ValueError(
            f"The {part} {Counter(words).most_common(1)[0][0]!r} has several rows "
            "(letter case is ignored). Merge them or keep one."
        )
    if sparse.issparse(rows) and not getattr(rows, "has_canonical_format", False):
        rows = upcast_integers(rows, np.int64)
    name = f"{part}_rows"
    rows = check_array(
        rows, "csr", order="C", copy=True, ensure_min_samples=0, input_name=name
    )
    if sparse.issparse(rows):
        rows = sparse.csr_array(rows)
        rows.sum_duplicates()
    if rows.shape[0] != len(words):
        raise ValueError(
            f"There are {len(words)} {part}s but {rows.shape[0]} {part}_rows. "
            "Give one row for each word."
        )
    return Part(words, freeze(rows), _check_frequencies(frequencies, words))


def _check_frequencies(
    frequencies: ArrayLike | None, words: Sequence[str]
) -> np.ndarray | None:
    if frequencies is None:
        return None
    values = np.array(frequencies, dtype=np.float64)
    if values.shape != (len(words),) or not (np.isfinite(values) & (values >= 0)).all():
        raise ValueError("Give one finite, non-negative frequency for each word.")
    return freeze(values)
