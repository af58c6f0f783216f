"""The last word step: distilling encoders into word and subword vectors."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.stats import ortho_group
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.extmath import svd_flip

from .._utils import (
    cached_fit,
    check_fits_in_memory,
    check_number,
    dense_floats,
    thread_pool,
    unit_rows,
)
from ..core import (
    CONTINUES,
    PARTS,
    Phrases,
    Vocabulary,
    WordTable,
    parts_of,
    split_into_pieces,
    table_of,
    without_accents,
)
from ..io import encode, loaded_encoder
from ..reading import GivesPhrases, as_phrases, check_fitted, inflected

Rows = dict[str, np.ndarray]  # by part of speech, and "extra" for the further words

_COMMON = {"noun": 20_000, "verb": 3_000}  # the words that set origins and axes
_AXES_PER_ENCODER = 400
# A word has 71% of a rare word's length if commoner ones take this share of its part's
# occurrences.
_FREQUENT = {"noun": 0.1, "verb": 0.46, "adjective": 0.1}
_MAX_PIECES, _LONGEST_PIECE = 8_000, 6
_RIDGE, _SOLVER_STEPS = 0.3, 12


class WordDistiller(GivesPhrases):
    """Join word vectors with an encoder's, and learn subword vectors for all others.

    Each word's vector and its encodings are put on their common axes. Frequent words
    say less, so they get shorter vectors. The step then fits a vector for each piece of
    a word, such that a word's pieces add up to its vector. An unknown word gets that
    sum. The encoder is not needed after ``fit``.

    It takes phrases and no matrix, so it comes after the other word steps. In an
    :class:`SVOVectorizer`, it ends the pipeline that is given as ``words``.

    Parameters
    ----------
    encoder : object, str or list of them, default=None
        As in :class:`WordLookup`. If the first has a WordPiece ``tokenizer``, its
        pieces are used; or else the commonest starts and ends of the words. With None,
        the vectors keep their axes, and the pieces are learned from them alone.
    n_components : int, default=256
        The most axes of the joined vectors.
    weights : sequence of float, default=None
        That of the given vectors, and then of each encoder. None is 0.5, and 1 each.
    extra_words : sequence of str, default=()
        Further words, whose encodings only teach the pieces.
    random_state : int, RandomState or None, default=None
        Seeds a rotation of the joined vectors, after which no axis is special.

    Attributes
    ----------
    table_ : WordTable
        The new vectors.

    See Also
    --------
    SVOVectorizer : By default, this step with all the others.

    References
    ----------
    Jinman Zhao, Sidharth Mudgal and Yingyu Liang, 2018. *Generalizing Word Embeddings
    using Bag of Subwords.* EMNLP.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sktensorcomp import WordDistiller, WordLookup, WordTable
    >>> from sktensorcomp import most_similar_words
    >>> drugs = dict.fromkeys(["penicillin", "ampicillin"], [1, 0])
    >>> table = WordTable.from_vectors(drugs | {"gastritis": [0, 1], "otitis": [0, 1]})
    >>> model = make_pipeline(WordLookup(table), WordDistiller())
    >>> most_similar_words(model.fit([("otitis",) * 3]), "dermatitis", k=2)
    [('gastritis', 0.9...), ('otitis', 0.9...)]
    """

    def __init__(
        self,
        encoder: Any = None,
        *,
        n_components: int = 256,
        weights: Sequence[float] | None = None,
        extra_words: Sequence[str] = (),
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.encoder = encoder
        self.n_components = n_components
        self.weights = weights
        self.extra_words = extra_words
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the words of ``X``, which are phrases from the earlier steps."""
        check_scalar(self.n_components, "n_components", Integral, min_val=1)
        phrases = as_phrases(X)
        table, language = phrases.word_table, phrases.language
        cached_fit(
            self,
            lambda: (table.fingerprint, language),
            lambda step: step._distill(table, language),
        )
        return self

    def transform(self, X: Any) -> Phrases:
        """Return the phrases, with the new vectors."""
        check_fitted(self, "table_")
        phrases = as_phrases(X)
        if phrases.word_table.nouns.digest != self.table_.nouns.digest:
            raise ValueError(
                "WordDistiller was fitted on other words than those of "
                f"{phrases.table!r}. Refit it after the word steps."
            )
        return replace(phrases, table=self.table_)

    def _distill(self, table: WordTable, language: str | None) -> None:
        encoders, weights = self._encoders()
        rows, extra = _given_vectors(table), []
        known = {*map(without_accents, (*table.nouns, *table.adjectives))}
        pieces = _pieces(encoders, {*known, *table.verbs})
        if encoders:
            # Common words that the table lacks are pieces too.
            whole = {piece for piece in pieces if piece.isalnum() and piece.isascii()}
            extra = sorted({*whole, *map(without_accents, self.extra_words)} - known)
            rows["extra"] = np.zeros((len(extra), table.n_columns), table.dtype)
            verbs = [inflected(verb, table, language, False) for verb in table.verbs]
            lists = table.nouns, verbs, table.adjectives, extra
            texts = dict(zip(rows, lists, strict=True))
            views = [rows, *(_encode_words(each, texts, table) for each in encoders)]
            rows = self._joined(views, weights, table)

        words = [*table.nouns, *table.adjectives, *extra]
        targets = [rows[name] for name in rows if name != "verb"]
        is_new = [verb.isalpha() and verb not in known for verb in table.verbs]
        words += table.verbs.take(np.flatnonzero(is_new))
        targets.append(rows["verb"][np.array(is_new, bool)])
        # A piece that no word uses has no meaning, and would hide shorter ones.
        splits = split_into_pieces(words, pieces)
        pieces = pieces.take(used := np.unique(splits.indices))
        piece_rows = _solve(splits[:, used], np.vstack(targets))
        parts = [
            part._replace(rows=rows[name] * _lengths(part.frequencies, name, table))
            for name, part in zip(PARTS, parts_of(table), strict=True)
        ]
        if table.verb_rows is table.noun_rows:  # plain vectors, which serve as both
            parts[1] = parts[1]._replace(rows=parts[0].rows)
        distilled = table_of(parts, None).with_modifiers(table.modifiers)
        self.table_ = distilled.with_subwords(pieces, piece_rows)

    def _encoders(self) -> tuple[list[Any], Sequence[float]]:
        given = self.encoder if isinstance(self.encoder, list) else [self.encoder]
        encoders = [loaded_encoder(each) for each in given if each is not None]
        weights = [0.5, *[1] * len(encoders)] if self.weights is None else self.weights
        if np.shape(weights) != (1 + len(encoders),) or not np.any(weights):
            raise ValueError(
                f"weights must be {1 + len(encoders)} numbers, not all zero: one for "
                f"the given vectors, and one for each encoder. Got {weights!r:.60}."
            )
        for weight in weights:
            check_number(weight, "Each of the weights", at_least=0)
        if isinstance(self.extra_words, str):
            raise TypeError("extra_words must be a list of words, not one string.")
        return encoders, weights

    def _joined(
        self, views: list[Rows], weights: Sequence[float], table: WordTable
    ) -> Rows:
        joined = {
            name: np.hstack([w * v[name] for w, v in zip(weights, views, strict=True)])
            for name in views[0]
        }
        rows = _pca(joined, self.n_components, table)
        width, rng = rows["noun"].shape[1], check_random_state(self.random_state)
        rotation = ortho_group.rvs(width, random_state=rng) if width > 1 else np.eye(1)
        return {name: x @ rotation.astype(table.dtype) for name, x in rows.items()}


def _given_vectors(table: WordTable) -> Rows:
    """Return unit rows. A predicate of several words gets the sum of theirs."""
    check_fits_in_memory(
        (3, len(table.nouns) + len(table.verbs), table.n_columns),
        table.dtype,
        "Dense copies of the words",
        "Give the words fewer columns first, as with WhitenedSVD().",
    )
    parts = dict(zip(PARTS, parts_of(table), strict=True))
    rows = {
        n: unit_rows(dense_floats(p.rows).astype(table.dtype)) for n, p in parts.items()
    }
    if len(table.verbs) < 2 or table.verb_rows is table.noun_rows:
        return rows
    is_one_word = np.array(["_" not in verb for verb in table.verbs])
    if len(common := _commonest(table, "verb", is_one_word)) > 1:
        rows["verb"] -= rows["verb"][common].mean(axis=0)
    for position in np.flatnonzero(~is_one_word):
        found = []
        for word in table.verbs[position].split("_"):
            ids = (
                (n, parts[n].words.find(word)) for n in ("verb", "noun", "adjective")
            )
            found += [rows[name][i] for name, i in ids if i >= 0][:1]
        if found:
            rows["verb"][position] = sum(found)
    return rows | {"verb": unit_rows(rows["verb"])}


def _commonest(table: WordTable, part: str, among: Any = True) -> np.ndarray:
    """Find the commonest words of a part of speech, leaving names to the last."""
    words, _, frequencies = parts_of(table)[PARTS.index(part)]
    keys = np.zeros(len(words)) if frequencies is None else -frequencies
    order = np.lexsort([keys, np.array([word != word.lower() for word in words])])
    return order[np.broadcast_to(among, len(words))[order]][: _COMMON[part]]


def _encode_words(encoder: Any, texts: dict[str, Any], table: WordTable) -> Rows:
    """Encode each word alone."""
    words = [word.replace("_", " ") for some in texts.values() for word in some]
    ends = np.cumsum(list(map(len, texts.values())))
    rows = np.split(unit_rows(encode(encoder, words)), ends[:-1])
    return _pca(dict(zip(texts, rows, strict=True)), _AXES_PER_ENCODER, table)


def _pca(rows: Rows, n_axes: int, table: WordTable) -> Rows:
    """Centre the rows, and keep the axes along which the common words vary most."""
    common = {part: _commonest(table, part) for part in _COMMON if len(rows[part])}
    means = {part: rows[part][ids].mean(axis=0) for part, ids in common.items()}
    rows = {n: unit_rows(x - means.get(n, means["noun"])) for n, x in rows.items()}
    sample = np.vstack([rows[part][ids] for part, ids in common.items()])
    axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :n_axes]
    axes, _ = svd_flip(axes.copy(), None)  # LAPACK's signs are arbitrary
    return {name: unit_rows(each @ axes) for name, each in rows.items()}


def _lengths(frequencies: np.ndarray | None, part: str, table: WordTable) -> Any:
    """Return the vectors' lengths, which fall with frequency."""
    if frequencies is None or not frequencies.any():
        return 1
    ordered = np.sort(frequencies)[::-1]
    middle = ordered[np.searchsorted(ordered.cumsum(), _FREQUENT[part] * ordered.sum())]
    return ((1 + frequencies / middle) ** -0.5).astype(table.dtype)[:, None]


def _pieces(encoders: list[Any], words: set[str]) -> Vocabulary:
    """Return an encoder's own pieces, which its vectors follow, or else common ones."""
    tokenizer: Any = getattr(encoders[0], "tokenizer", None) if encoders else None
    own = tokenizer.get_vocab() if hasattr(tokenizer, "get_vocab") else {}
    if any(piece.startswith(CONTINUES) for piece in own):
        bare = {piece: piece.removeprefix(CONTINUES) for piece in sorted(own)}
        return Vocabulary(p for p, w in bare.items() if w.isalnum() and w == w.lower())
    counts: Counter[str] = Counter()
    for word in sorted(filter(str.isalpha, map(without_accents, words))):
        for n in range(3, min(len(word), _LONGEST_PIECE) + 1):
            counts.update((word[:n], CONTINUES + word[-n:]))
    return Vocabulary(sorted(p for p, n in counts.most_common(_MAX_PIECES) if n > 1))


def _solve(X: sparse.csr_array, Y: np.ndarray) -> np.ndarray:
    """Fit a ridge regression by conjugate gradients, for all of Y's columns at once."""
    X, transposed = X.astype(Y.dtype), X.T.astype(Y.dtype).tocsr()
    scales = 1 / ((X * X).sum(axis=0)[:, None] + _RIDGE)
    residual = transposed @ Y
    solution, direction, last = np.zeros_like(residual), np.zeros_like(residual), np.inf
    with thread_pool(1):  # or the rounding would depend on the number of BLAS threads
        for _ in range(_SOLVER_STEPS):
            if (size := np.vdot(residual, scales * residual)) < 1e-12:
                break
            direction = scales * residual + size / last * direction
            change = transposed @ (X @ direction) + _RIDGE * direction
            step, last = size / np.vdot(direction, change), size
            solution += step * direction
            residual -= step * change
    return solution
