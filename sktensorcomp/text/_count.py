"""From text to a Corpus: find the vocabulary, then count within it."""

import pickle
import sys
import tempfile
from collections.abc import Iterable
from functools import partial
from numbers import Integral
from typing import IO, Any

from sklearn.utils import check_scalar

from .._utils import check_option, naming_full_folder, progress
from ..core import word_set
from ..corpus import Corpus
from ._clauses import Clauses
from ._count_tables import assemble
from ._extract import triple_goal
from ._faults import MAX_WORDS
from ._sources import plan
from ._stream import read_clauses, run_in_order
from ._tally import RunningSum, count_batch
from ._word_counter import WordCounter, rank_batch

_MAKE_ROOM = (
    "Counting needs about 7 bytes a word in this temporary folder. Free some space, or "
    "set the environment variable TMPDIR to a folder on another disk."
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

    counter = WordCounter(proper_nouns, wide)
    with (
        naming_full_folder(tempfile.gettempdir(), _MAKE_ROOM),
        tempfile.TemporaryFile() as spool,
    ):
        found = read_clauses(
            *plan(paths, nlp, encoding),
            proper_nouns=proper_nouns,
            wide=wide,
            goal=triple_goal(proper_nouns, is_required=True),
            on_error=on_error,
            n_jobs=n_jobs,
            verbose=verbose,
            for_frames=False,
        )
        n_batches, n_words, n_triples = _spool(found, counter, spool)
        if n_triples == 0:
            raise ValueError(
                "Found no (subject, verb, object) triple in 0 words. The source is "
                "empty, or all its sentences were skipped."
            )

        chosen = counter.choose(nouns, verbs, contexts, kept, stopped)
        reach = min(window or MAX_WORDS, MAX_WORDS)
        spool.seek(0)
        batches = (rank_batch(pickle.load(spool), chosen) for _ in range(n_batches))
        jobs = (partial(count_batch, batch, chosen.sizes(), reach) for batch in batches)
        sums = [RunningSum() for _ in range(4)]
        with progress("Counting", n_batches, verbose) as advance:
            for parts in run_in_order(jobs, n_jobs):
                for running_sum, part in zip(sums, parts, strict=True):
                    running_sum.add(part)
                advance(1)

    windows, triples, *others = (running_sum.pop_total() for running_sum in sums)
    if triples.nnz == 0:
        raise ValueError(
            f"All {n_triples:,} triples have a word outside the vocabulary. Raise the "
            "limits on nouns and verbs."
        )
    if verbose:
        print(
            f"Read {n_words:,} words and {n_triples:,} triples. The vocabulary limits "
            f"left out {n_triples - triples.sum():,} of the triples.",
            file=sys.stderr,
        )
    return assemble(chosen, windows, triples, *others)


def _spool(
    batches: Iterable[Clauses], counter: WordCounter, file: IO[bytes]
) -> tuple[int, int, int]:
    """Write the batches as ids; return the numbers of batches, words and triples."""
    n_batches = n_words = n_triples = 0
    for clauses in batches:
        pickle.dump(counter.add(clauses), file, pickle.HIGHEST_PROTOCOL)
        n_batches += 1
        n_words += len(clauses.tokens)
        n_triples += len(clauses.triples)
    return n_batches, n_words, n_triples


def _stop_list(stop_words: Iterable[str] | None) -> set[str]:
    if not isinstance(stop_words, str):
        return set() if stop_words is None else word_set(stop_words, "stop_words")
    if stop_words != "english":
        raise ValueError(
            f"stop_words must be 'english', a list or None; got {stop_words!r}."
        )
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return set(ENGLISH_STOP_WORDS)
