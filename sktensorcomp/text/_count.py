"""Count a text into a Corpus: find the vocabulary, then count within it."""

import pickle
import sys
import tempfile
from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import IO, Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_scalar

from .._utils import check_option, kernel, naming_full_folder, progress
from ..core import (
    ABSENT_ID,
    SLOTS,
    UNKNOWN_ID,
    Phrases,
    Vocabulary,
    WordTable,
    compact,
    name_key,
    word_set,
)
from ..corpus import Corpus, assemble_corpus
from . import _labels as codes
from ._clauses import (
    INTRANSITIVE,
    N_KINDS,
    PAIR,
    TRIPLE,
    WITH_ADJECTIVE,
    WITH_NOUN,
    Clauses,
)
from ._conllu import MAX_WORDS, NONE
from ._extract import triple_goal
from ._parse import WordIds, is_one_of
from ._sources import File, plan
from ._stream import read_clauses

# The uses of a word, each with its own frequencies and its own limit.
_NOUN, _NAME, _ADJECTIVE, _VERB, _CONTEXT, _PREDICATE, _UNUSED = range(7)
_CONTEXT_TAGS = codes.NOUN, codes.NAME, codes.VERB, codes.ADJECTIVE, codes.ADVERB
# For each kind of row, the uses of its three words.
_USES_OF_KIND = np.tile([_NOUN, _PREDICATE, _NOUN], (N_KINDS, 1))
_USES_OF_KIND[WITH_ADJECTIVE, 0] = _ADJECTIVE
_FULL_DISK_ADVICE = (
    "Counting needs about 13 bytes a word in this temporary folder. Free some space, "
    "or set the environment variable TMPDIR to a folder on another disk."
)


def count_corpus(
    paths: Any,
    *,
    nlp: Any = None,
    encoding: str = "utf-8",
    window: int | None = 5,
    nouns: int | None = 20_000,
    verbs: int | None = 3_000,
    contexts: int | None = 10_000,
    keep: Iterable[str] = (),
    stop_words: Iterable[str] | None = None,
    proper_nouns: bool = True,
    on_error: str = "raise",
    n_jobs: int | None = None,
    verbose: bool = False,
    wide: bool = True,
) -> Corpus:
    """Count the contexts, triples and pairs of parsed or raw text.

    Denials, questions and conditions add contexts, but no triples or pairs. The input
    is parsed once. Memory follows the vocabulary and the distinct counts; the words
    wait in a temporary file until the vocabulary is known.

    Parameters
    ----------
    paths : path, str, spaCy Doc, or an iterable of them
        Files, folders or glob patterns of CoNLL-U or ``.txt`` (plain, ``.gz``,
        ``.bz2`` or ``.xz``), or any other source of :func:`extract_triples`.
    nlp : str or spacy.Language, default=None
        The spaCy pipeline, or its name, that parses strings and ``.txt`` files.
    encoding : str, default="utf-8"
        The encoding of the files, such as "cp1252" or "utf-16".
    window : int or None, default=5
        How many words on either side are a word's contexts, within its sentence
        and not counting punctuation. None takes the whole sentence.
    nouns : int or None, default=20_000
        How many of the most frequent nouns to keep. None keeps all.
    verbs : int or None, default=3_000
        The same for verbs.
    contexts : int or None, default=10_000
        The same for contexts: nouns, names, verbs, adjectives and adverbs.
    keep : iterable of str, default=()
        Words that stay as nouns and as verbs, however rare, if they occur.
    stop_words : "english" or iterable of str, default=None
        Lemmas that are never contexts. "english" is scikit-learn's list.
    proper_nouns : bool, default=True
        Whether names count as nouns, beside common nouns and personal pronouns.
    on_error : {"raise", "skip"}, default="raise"
        What to do with a sentence that is malformed or over a limit. "skip" warns
        once, with the number of sentences for each cause.
    n_jobs : int, default=None
        Number of joblib workers. None means 1 outside
        :func:`joblib.parallel_config`. The counts do not depend on it.
    verbose : bool, default=False
        Whether to show progress, and how much the vocabulary limits left out, on
        standard error.
    wide : bool, default=True
        Whether to count also adjectives and adverbs; modifiers; intransitive subjects;
        *be*; and predicates of several words, such as ``lead_to``, ``take_part_in`` and
        ``be_bear_in``. Names then keep a capital. `nouns` limits nouns, names and
        adjectives each, and `verbs` limits verbs and such predicates each. False
        counts only the triples of :func:`extract_triples`.

    Returns
    -------
    Corpus
        Its `pairs` cover every asserted transitive clause, also one whose other
        argument is missing or outside the vocabulary.

    See Also
    --------
    extract_triples : The triples one by one, by the same rules.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sktensorcomp import count_corpus
    >>> conllu = '''1 Cats cat NOUN _ _ 2 nsubj _ _
    ... 2 chase chase VERB _ _ 0 root _ _
    ... 3 mice mouse NOUN _ _ 2 obj _ _
    ...
    ... '''.replace(" ", "\\t")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "cats.conllu").write_text(3 * conllu)
    ...     count_corpus(folder).triples.rows()
    [('cat', 'chase', 'mouse', 3)]
    """
    limits = {"window": window, "nouns": nouns, "verbs": verbs, "contexts": contexts}
    for name, limit in limits.items():
        if limit is not None:
            check_scalar(limit, name, Integral, min_val=1)
    check_option(wide, "wide", (False, True))
    kept, stopped = word_set(keep, "keep"), _stop_list(stop_words)

    counter = _WordCounter(proper_nouns, wide)
    with (
        naming_full_folder(tempfile.gettempdir(), _FULL_DISK_ADVICE),
        tempfile.TemporaryFile() as spool,
    ):
        batches = read_clauses(
            *plan(paths, nlp, encoding),
            proper_nouns=proper_nouns,
            wide=wide,
            goal=triple_goal(proper_nouns, is_required=True),
            on_error=on_error,
            n_jobs=n_jobs,
            verbose=verbose,
        )
        n_batches, n_words, n_triples = counter.spool(batches, spool)
        if n_triples == 0:
            raise ValueError(
                "Found no (subject, verb, object) triple in 0 words. The source is "
                "empty, or all its sentences were skipped."
            )

        chosen = counter.choose(nouns, verbs, contexts, kept, stopped)
        tally = _CooccurrenceCounter(chosen, counter)
        spool.seek(0)
        with progress("Counting", n_batches, verbose) as advance:
            for _ in range(n_batches):
                tally.add(pickle.load(spool), min(window or MAX_WORDS, MAX_WORDS))
                advance(1)

    triples, pairs, intransitives, modifiers = tally.phrases()
    if not len(triples):
        raise ValueError(
            f"All {n_triples:,} triples have a word outside the vocabulary. Raise the "
            "limits on nouns and verbs."
        )
    if verbose:
        print(
            f"Read {n_words:,} words and {n_triples:,} triples. The vocabulary limits "
            f"left out {n_triples - triples.counts.sum():,.0f} of the triples.",
            file=sys.stderr,
        )
    table = tally.word_table().with_modifiers(modifiers)
    return assemble_corpus(table, triples, pairs, intransitives)


def _stop_list(stop_words: Iterable[str] | None) -> set[str]:
    if not isinstance(stop_words, str):
        return set() if stop_words is None else word_set(stop_words, "stop_words")
    if stop_words != "english":
        raise ValueError(
            f"stop_words must be 'english', a list or None; got {stop_words!r}."
        )
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return set(ENGLISH_STOP_WORDS)


class _WordCounter:
    """Give words ids that hold across batches, and count them: the first pass."""

    def __init__(self, proper_nouns: bool, wide: bool) -> None:
        self._use_of_tag = uses = np.full(codes.TAGS.n_codes, _UNUSED, np.int8)
        uses[[codes.NOUN, codes.PRONOUN, codes.VERB]] = _NOUN, _NOUN, _VERB
        if proper_nouns:
            uses[codes.NAME] = _NAME if wide else _NOUN
        if wide:
            uses[codes.BE], uses[[codes.ADJECTIVE, codes.ADVERB]] = _VERB, _ADJECTIVE
        self.ids = WordIds()
        self.frequencies = np.zeros((0, _UNUSED + 1), np.int64)  # word x use

    def spool(
        self, batches: Iterable[tuple[Clauses, File | None]], file: IO[bytes]
    ) -> tuple[int, int, int]:
        """Count and write the batches. Return how many, and their words and triples."""
        n_batches = n_words = n_triples = 0
        for batch, _ in batches:
            pickle.dump(self._add(batch), file, pickle.HIGHEST_PROTOCOL)
            n_batches += 1
            n_words += len(batch.tokens)
            n_triples += len(batch.positions)
        return n_batches, n_words, n_triples

    def _add(self, batch: Clauses) -> tuple[np.ndarray, ...]:
        """Count a batch's words, and return the arrays for the second pass."""
        ids = np.append(self.ids.add(batch.words), np.int32(NONE))  # NONE to NONE
        if len(self.ids) > len(self.frequencies):
            self.frequencies = np.pad(self.frequencies, ((0, len(self.ids)), (0, 0)))
        tokens, uses = ids[batch.tokens], self._use_of_tag[batch.tags]
        is_context = is_one_of(batch.tags, *_CONTEXT_TAGS)
        contexts = ids[np.where(is_context, batch.contexts, NONE)]
        np.add.at(self.frequencies.ravel(), tokens * (_UNUSED + 1) + uses, 1)
        np.add.at(self.frequencies[:, _CONTEXT], contexts[is_context], 1)
        np.add.at(self.frequencies[:, _PREDICATE], ids[batch.predicates], 1)
        return tokens, uses, contexts, batch.lengths, ids[batch.rows], batch.kinds

    def choose(
        self,
        nouns: int | None,
        verbs: int | None,
        contexts: int | None,
        keep: set[str],
        stop_words: set[str],
    ) -> dict[int, np.ndarray]:
        """Choose the ids for each use, by frequency and then by spelling."""
        id_of, frequencies = self.ids, self.frequencies
        words = list(id_of)
        kept = id_of.add(id_of.keys() & {*keep, *map(name_key, keep)})
        frequencies[id_of.add(id_of.keys() & stop_words), _CONTEXT] = 0

        def ranked(ids: np.ndarray, use: int) -> np.ndarray:
            ids = np.array(sorted(ids.tolist(), key=words.__getitem__), np.intp)
            return ids[np.argsort(-frequencies[ids, use], kind="stable")]

        def top(use: int, limit: int | None) -> np.ndarray:
            ids = np.flatnonzero(counts := frequencies[:, use])
            if limit is not None and limit < len(ids):
                least = np.partition(counts[ids], -limit)[-limit]
                ties = ranked(ids[counts[ids] == least], use)
                ids = np.append(ids[counts[ids] > least], ties)[:limit]
            return np.union1d(ids, kept[(counts[kept] > 0) & (use != _CONTEXT)])

        noun_ids = np.union1d(top(_NOUN, nouns), top(_NAME, nouns))
        frequencies[:, _NOUN] += frequencies[:, _NAME]
        return {
            _NOUN: ranked(noun_ids, _NOUN),
            _ADJECTIVE: ranked(top(_ADJECTIVE, nouns), _ADJECTIVE),
            _VERB: ranked(top(_VERB, verbs), _VERB),
            _CONTEXT: ranked(top(_CONTEXT, contexts), _CONTEXT),
            _PREDICATE: np.union1d(top(_VERB, verbs), top(_PREDICATE, verbs)),
        }


class _CooccurrenceCounter:
    """Count windows and clauses within the vocabulary: the second pass."""

    def __init__(self, chosen: dict[int, np.ndarray], counter: _WordCounter) -> None:
        self._words = {use: counter.ids.spell(ids) for use, ids in chosen.items()}
        self._frequencies = {
            use: counter.frequencies[chosen[use], use] for use in chosen
        }
        # Nouns, adjectives and verbs are ranked in one sequence, as rows of the table.
        self._ends = np.cumsum([len(chosen[use]) for use in (_NOUN, _ADJECTIVE, _VERB)])
        starts = {_ADJECTIVE: self._ends[0], _VERB: self._ends[1]}
        self._ranks = np.full((_UNUSED + 1, len(counter.ids) + 1), UNKNOWN_ID, np.int32)
        for use, ids in chosen.items():
            self._ranks[use, ids] = starts.get(use, 0) + np.arange(len(ids))
        self._ranks[_NAME] = self._ranks[_NOUN]
        self._ranks[:, NONE] = ABSENT_ID
        self._windows, self._rows = _RunningSum(), _RunningSum()

    def add(self, arrays: tuple[np.ndarray, ...], window: int) -> None:
        tokens, uses, contexts, lengths, rows, kinds = arrays
        shape = len(self._words[_CONTEXT]), self._ends[-1]
        words = self._ranks[_CONTEXT, contexts], self._ranks[uses, tokens]
        self._windows.add(count_windows(*words, lengths, window, shape))

        # One matrix holds all rows, as (predicate, kind) x (subject, object).
        ids = self._ranks[_USES_OF_KIND[kinds], rows].T
        is_known = (ids != UNKNOWN_ID).all(axis=0)
        subject, verb, object_ = ids[:, is_known].astype(np.int64) - ABSENT_ID
        n_verbs, n_nouns = len(self._words[_PREDICATE]) + 1, self._ends[1] + 1
        cells = verb * N_KINDS + kinds[is_known], subject * n_nouns + object_
        shape = n_verbs * N_KINDS, n_nouns**2
        self._rows.add(sparse.csr_array((np.ones(len(verb)), cells), shape))

    def phrases(self) -> Iterator[Phrases]:
        """Yield the counts of triples, pairs, intransitives and modifiers."""
        nouns = Vocabulary(self._words[_NOUN] + self._words[_ADJECTIVE])
        verbs = Vocabulary([*self._words[_PREDICATE], "amod", "compound"])
        cells = self._rows.pop_total().tocoo()
        verb, kinds = np.divmod(cells.row, N_KINDS)
        subject, object_ = np.divmod(cells.col, len(nouns) + 1)
        ids = np.array([subject, verb, object_], np.int32) + ABSENT_ID
        ids[1, kinds == WITH_ADJECTIVE] = len(verbs) - 2
        ids[1, kinds == WITH_NOUN] = len(verbs) - 1
        phrases = Phrases(nouns, verbs, dict(zip(SLOTS, ids, strict=True)), cells.data)
        for wanted in ([TRIPLE], [PAIR], [INTRANSITIVE], [WITH_ADJECTIVE, WITH_NOUN]):
            yield compact(phrases[is_one_of(kinds, *wanted)])

    def word_table(self) -> WordTable:
        counts = self._windows.pop_total()
        if counts.nnz == 0:
            raise ValueError(
                "No noun or verb has a context word near it. Widen the window, raise "
                "the limit on contexts or shorten the stop list."
            )
        if counts.data.max() <= np.iinfo(np.int32).max:
            counts.data = counts.data.astype(np.int32)
        counts = counts.T.tocsr()  # which also sorts each row
        n_nouns, first_verb, _ = self._ends
        adjectives = self._frequencies[_ADJECTIVE]
        return WordTable(
            Vocabulary(self._words[_NOUN]),  # which keeps the capitals of names
            counts[:n_nouns],
            self._words[_VERB],
            counts[first_verb:],
            columns=self._words[_CONTEXT],
            noun_frequencies=self._frequencies[_NOUN],
            verb_frequencies=self._frequencies[_VERB],
            adjectives=self._words[_ADJECTIVE],
            adjective_rows=counts[n_nouns:first_verb],
            adjective_frequencies=adjectives if len(adjectives) else None,
        )


class _RunningSum:
    """Add sparse matrices of similar size first, so that time stays near linear."""

    def __init__(self) -> None:
        self._parts: list[sparse.csr_array] = []

    def add(self, part: sparse.csr_array) -> None:
        while self._parts and self._parts[-1].nnz <= 2 * part.nnz:
            part = self._parts.pop() + part
        self._parts.append(part)

    def pop_total(self) -> sparse.csr_array:
        total = self._parts.pop()
        while self._parts:
            total = self._parts.pop() + total
        return total


def count_windows(
    rows: np.ndarray,
    columns: np.ndarray,
    lengths: np.ndarray,
    window: int,
    shape: tuple[int, int],
) -> sparse.csr_array:
    """Count the columns of the tokens near each row's tokens. Negative ids are none."""
    tokens = np.flatnonzero(rows >= 0)
    tokens = tokens[np.argsort(rows[tokens])]
    ends = np.repeat(np.cumsum(lengths), lengths)[tokens]
    starts = np.maximum(tokens - window, ends - np.repeat(lengths, lengths)[tokens])
    spans = np.stack([starts, tokens, np.minimum(tokens + window + 1, ends)], axis=1)
    bounds = rows[tokens].searchsorted(np.arange(shape[0] + 1))
    return sparse.csr_array(_count_spans(spans, bounds, columns, shape[1]), shape)


@kernel
def _count_spans(
    spans: np.ndarray, bounds: np.ndarray, columns: np.ndarray, n_columns: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Make unsorted CSR counts from spans (start, token to skip, stop) in row order."""
    size = min((spans[:, 2] - spans[:, 0]).sum(), len(bounds) * n_columns)
    indices, counts = np.empty(size, np.int32), np.empty(size, np.int64)
    indptr, totals = np.zeros(len(bounds), np.int32), np.zeros(n_columns, np.int64)
    n_entries = 0
    for row in range(len(bounds) - 1):
        for start, token, stop in spans[bounds[row] : bounds[row + 1]]:
            for other in range(start, stop):
                column = columns[other]
                if other != token and column >= 0:
                    indices[n_entries] = column
                    n_entries += totals[column] == 0
                    totals[column] += 1
        for entry in range(indptr[row], n_entries):
            counts[entry], totals[indices[entry]] = totals[indices[entry]], 0
        indptr[row + 1] = n_entries
    return counts[:n_entries].copy(), indices[:n_entries].copy(), indptr
