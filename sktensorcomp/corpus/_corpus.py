"""Define Corpus, the counts that a model learns from."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import compress, count
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from .._migrations.pickles import Migrating
from .._utils import Immutable, StrPath, check_polars_can_run, escape_controls
from ..core import (
    ABSENT,
    NO_PHRASES,
    ROLE_CONTEXTS,
    ROLES,
    SLOTS,
    ClauseCounts,
    Part,
    Phrases,
    WordTable,
    compact,
    is_complete,
    noun_totals,
    pairs_in,
    parts_of,
    role_contexts,
    word_set,
)
from ..reading import check_language, in_head_words, lemma
from ._archive import (
    phrases_from_contents,
    phrases_to_contents,
    read_archive,
    table_from_contents,
    table_to_contents,
    write_archive,
)
from ._combine import (
    limit_phrases,
    limit_table,
    merge_phrases,
    merge_tables,
    most_frequent,
)
from ._from_tables import read_tables

_FORMAT_VERSION = 2
_COUNTS = ("triples", "pairs", "intransitives")


class Corpus(Migrating, Immutable):
    """Immutable context, triple, pair and modifier counts.

    Make one with :meth:`from_tables`, :meth:`load`, :func:`count_corpus` or
    :func:`~sktensorcomp.datasets.load_wikipedia`. ``clone`` and ``deepcopy`` share
    it, and seeded fits on it are cached, so a search does not repeat them.

    Attributes
    ----------
    contexts : WordTable
        Each word's context counts, or its vector.

    Examples
    --------
    >>> from sktensorcomp import Corpus
    >>> corpus = Corpus.from_tables(
    ...     triples=[("cat", "chase", "mouse", 3), ("owl", "chase", "mouse", 1)]
    ... )
    >>> corpus
    Corpus(3 nouns, 1 verbs, 8 contexts, 2 triples, 3 pairs)
    >>> corpus.limit(nouns=2).triples.rows()
    [('cat', 'chase', 'mouse', 3)]
    """

    contexts: WordTable
    counts: ClauseCounts

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise TypeError("Make a Corpus with Corpus.from_tables or Corpus.load.")

    @classmethod
    def from_tables(
        cls,
        contexts: Any = None,
        triples: Any = None,
        pairs: Any = None,
        modifiers: Any = None,
        *,
        columns: Any = None,
        header: bool | Mapping[str, bool] | None = None,
        encoding: str | Mapping[str, str] = "utf-8",
    ) -> "Corpus":
        """Make a corpus from frames, or from CSV, Parquet, Excel, JSON or RDF files.

        A list of dicts serves as a frame. Each table may be a list of them, and a file
        may be compressed or a pipe. Columns are found by their usual names, such as
        ``head``, ``relation``, ``tail`` and ``freq``. Repeated rows add up, and a row
        with no ``count`` column counts once.

        Parameters
        ----------
        contexts : path, frame or WordTable, default=None
            Columns ``word``, ``pos`` (NOUN, PROPN, VERB, ADJ or ADV), ``context``,
            ``count``. A noun with a capital in the other tables is a name if it is a
            PROPN here; otherwise letter case is ignored. If None, a word's contexts are
            the words it shares a triple with, by role.
        triples : path or phrases, default=None
            Columns ``subject``, ``verb``, ``object``, ``count``. Rows with an
            ``ABSENT`` argument count only as pairs, and are added to ``pairs`` unless
            that is already the count of these very rows. A predicate of several words,
            such as ``take_part_in``, needs no contexts of its own.
        pairs : path or frame, default=None
            Columns ``verb``, ``role`` (subject, object or intransitive_subject),
            ``noun``, ``count``. If None, they are counted from the triples.
        modifiers : path or frame, default=None
            Columns ``modifier``, ``relation`` (amod or compound), ``noun``, ``count``.
            They teach how a modifier moves its noun. If None, a ``WordTable`` from
            another corpus keeps those that it had.
        columns : dict or list, default=None
            Which column of the triples is which, by name or by position from 0:
            ``{"subject": "drug", "count": 4}``, or all in order, as in
            ``["drug", "effect", "disease"]``. ``{"count": None}`` counts each row
            once. For other tables, nest it: ``{"contexts": {"word": "lemma"}}``.
        header : bool or dict, default=None
            Whether the files have a header; or that for some tables, as in
            ``{"pairs": False}``. None goes by the names in the first lines, and
            refuses a first row that could be either.
        encoding : str or dict, default="utf-8"
            That of the text files, such as "cp1252"; or that for some tables.

        Returns
        -------
        Corpus

        Examples
        --------
        >>> import polars as pl
        >>> from sktensorcomp import Corpus
        >>> facts = pl.DataFrame(
        ...     {"drug": ["aspirin"] * 2, "effect": ["ease"] * 2, "sign": ["pain"] * 2}
        ... )
        >>> corpus = Corpus.from_tables(triples=facts, columns=facts.columns)
        >>> corpus.triples.rows()
        [('aspirin', 'ease', 'pain', 2)]
        """
        tables = contexts, triples, pairs, modifiers
        options = {"columns": columns, "header": header, "encoding": encoding}
        return assemble_corpus(*read_tables(*tables, **options))

    @property
    def triples(self) -> pl.DataFrame:
        """Complete phrases: ``subject``, ``verb``, ``object``, ``count``.

        The rows come in a fixed, mixed order, so folds need no shuffling.
        """
        return _frame(_interleaved(self.counts.triples))

    @property
    def pairs(self) -> pl.DataFrame:
        """Counts of ``verb``, ``role``, ``noun``, whatever the other argument is."""
        check_polars_can_run()
        if_subject = pl.when(pl.col("object") == str(ABSENT))
        frames = (
            _frame(pairs).select(
                "verb",
                if_subject.then(pl.lit(role)).otherwise(pl.lit("object")).alias("role"),
                if_subject.then("subject").otherwise("object").alias("noun"),
                "count",
            )
            for role, pairs in zip(ROLES[::2], self.counts.tables[1:], strict=True)
        )
        return pl.concat(frames, how="vertical_relaxed", rechunk=True)

    @property
    def modifiers(self) -> pl.DataFrame:
        """Counts of ``modifier``, ``relation``, ``noun``; perhaps none."""
        names = "modifier", "relation", "noun"
        return _frame(self.contexts.modifiers or NO_PHRASES, names)

    @property
    def clauses(self) -> pl.DataFrame:
        """The triples, and the rest of the pairs as phrases with one ``ABSENT``."""
        return _frame(_interleaved(self.counts.clauses))

    def limit(
        self,
        nouns: int | None = None,
        verbs: int | None = None,
        contexts: int | None = None,
        keep: Iterable[str] = (),
    ) -> "Corpus":
        """Keep the most frequent words, and the triples and pairs made of them.

        Parameters
        ----------
        nouns, verbs, contexts : int, default=None
            How many of each to keep. None keeps all. Names count as nouns, and
            predicates of several words as verbs.
        keep : words or phrases, default=()
            Words that stay as nouns and as verbs, however rare.

        Returns
        -------
        Corpus

        Examples
        --------
        >>> from sktensorcomp import Corpus
        >>> triples = [("cat", "chase", "mouse", 3), ("owl", "eat", "vole", 1)]
        >>> corpus = Corpus.from_tables(triples=triples)
        >>> sorted(corpus.limit(nouns=2, keep=["owl"]).contexts.nouns)
        ['cat', 'mouse', 'owl']
        """
        kept, clauses = word_set(keep, "keep"), self.counts.clauses
        totals = np.bincount(clauses.codes["verb"], clauses.counts, len(clauses.verbs))
        counted_nouns = Part(clauses.nouns, None, noun_totals(clauses))
        counted_verbs = Part(clauses.verbs, None, totals)
        own_nouns, own_verbs, _ = parts_of(self.contexts)
        words = (
            most_frequent("nouns", nouns, kept, own_nouns, counted_nouns),
            most_frequent("verbs", verbs, kept, own_verbs, counted_verbs),
        )
        counts = (limit_phrases(phrases, *words) for phrases in self.counts.tables)
        return assemble_corpus(limit_table(self.contexts, *words, contexts), *counts)

    def merge(
        self,
        *others: "Corpus",
        weights: ArrayLike | None = None,
        language: str | None = "en",
    ) -> "Corpus":
        """Add other corpora's counts to this one's, and unite their vocabularies.

        A corpus that was made from triples alone is first read in the words of the
        largest one of lemmas, so *mice were chased by cats* adds to *cat chase mouse*.
        New words stay as they are, and a denial adds nothing to what it denies.

        Parameters
        ----------
        *others : Corpus
            If any of the corpora has word vectors in place of context counts, all must
            have, and their common words must have the same ones.
        weights : array-like of shape (1 + len(others),), default=None
            What each corpus's counts are multiplied by, this one's first. A small
            domain corpus needs a large weight to count against Wikipedia. A corpus with
            a weight of zero is left out, words and all.
        language : str or None, default="en"
            The language of those triples, as in :class:`WordLookup`. None keeps every
            string as it is.

        Returns
        -------
        Corpus

        Examples
        --------
        >>> from sktensorcomp import Corpus
        >>> general = Corpus.from_tables(triples=[("cat", "chase", "mouse", 30)])
        >>> domain = Corpus.from_tables(triples=[("user", "click", "mouse", 2)])
        >>> general.merge(domain, weights=[1, 10]).triples.sort("verb").rows()
        [('cat', 'chase', 'mouse', 30), ('user', 'click', 'mouse', 20)]
        """
        check_language(language)
        for other in others:
            if not isinstance(other, Corpus):
                raise TypeError(
                    f"Only a Corpus can be merged, not a {type(other).__name__}. Make "
                    "one with Corpus.from_tables or count_corpus, and give several as "
                    "separate arguments."
                )
        corpora, n = (self, *others), 1 + len(others)
        factors = np.ones(n) if weights is None else np.asarray(weights)
        is_shaped = factors.shape == (n,) and factors.dtype.kind in "iuf"
        if not (is_shaped and factors.min() >= 0 and 0 < factors.max() < np.inf):
            raise ValueError(
                f"Give one finite, non-negative weight for each of the {n} corpora, "
                f"this one first, and not all zero; got {weights!r:.60}."
            )
        corpora = tuple(compress(corpora, factors))
        if language is not None:
            corpora = tuple(_in_common_words(corpora, language))
        factors = factors[factors > 0].astype(float)
        tables = zip(*(each.counts.tables for each in corpora), strict=True)
        table = merge_tables([each.contexts for each in corpora], factors)
        return assemble_corpus(table, *(merge_phrases(t, factors) for t in tables))

    def save(self, path: StrPath) -> None:
        """Write the corpus to one file, atomically.

        The file holds the word table and the counts of ``triples``, ``pairs`` and,
        from format version 2, ``intransitives``.

        Parameters
        ----------
        path : path
            Where to write.
        """
        contents = table_to_contents(self.contexts)
        for name in _COUNTS:
            contents |= phrases_to_contents(name, getattr(self.counts, name))
        write_archive(path, "corpus", _FORMAT_VERSION, contents)

    @classmethod
    def load(cls, path: StrPath) -> "Corpus":
        """Read a file that :meth:`save` wrote. No code in it can run.

        Parameters
        ----------
        path : path
            The file.

        Returns
        -------
        Corpus
        """
        with read_archive(path, "corpus", _FORMAT_VERSION) as contents:
            counts = (phrases_from_contents(name, contents) for name in _COUNTS)
            return assemble_corpus(table_from_contents(contents), *counts)

    def __repr__(self) -> str:
        sizes = (f"{size:,} {name}" for name, (size, _) in summary(self).items())
        return f"Corpus({', '.join(sizes)})"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{name}</th><td>{size:,}</td><td style='text-align:left'>"
            f"{escape(escape_controls(', '.join(w[:60] for w in words)))}</td></tr>"
            for name, (size, words) in summary(self).items()
        )
        return f"<table class='tex2jax_ignore'><caption>Corpus</caption>{rows}</table>"

    def __getstate__(self) -> dict[str, Any]:
        counts = {f"_{n}": getattr(self.counts, n) for n in (*_COUNTS, "fingerprint")}
        return {"contexts": self.contexts, **counts}

    def _restore(self, state: dict[str, Any]) -> None:
        intransitives = state["_intransitives"] or NO_PHRASES
        counts = ClauseCounts(state["_triples"], state["_pairs"], intransitives)
        vars(counts).update(fingerprint=state["_fingerprint"])
        vars(self).update(contexts=state["contexts"], counts=counts)


def assemble_corpus(contexts: WordTable, *counts: Phrases) -> Corpus:
    """Make a corpus from compacted triples, pairs and any intransitives."""
    corpus = object.__new__(Corpus)
    vars(corpus).update(contexts=contexts, counts=ClauseCounts(*counts))
    return corpus


def _interleaved(phrases: Phrases) -> Phrases:
    """Reorder the rows so that any run of them samples the whole evenly.

    Phrases are stored by verb, so folds that are not shuffled would share no verb.
    """
    n = len(phrases)
    stride = next(step for step in count(int(n * 0.618)) if math.gcd(step, n) == 1)
    return phrases[np.arange(n) * stride % max(n, 1)]


def _frame(phrases: Phrases, names: Sequence[str] = SLOTS) -> pl.DataFrame:
    """Return the slots and the counts. Whole counts are integers."""
    columns, counts = {}, phrases.counts
    for name, slot in zip(names, SLOTS, strict=True):
        words = pl.Series([*phrases.vocabulary(slot), str(ABSENT)])
        columns[name] = words.gather(phrases.codes[slot])
    whole = (counts == np.floor(counts)).all() and counts.max(initial=0) < 2**53
    return pl.DataFrame({**columns, "count": counts.astype("i8" if whole else "f8")})


def _in_common_words(corpora: Sequence[Corpus], language: str) -> Iterator[Corpus]:
    """Map each corpus of raw triples to the words of the largest lemmatised one."""
    lemmatised = [each for each in corpora if _has_lemmas(each, language)]
    for corpus in corpora:
        tables = [each.contexts for each in lemmatised if each is not corpus]
        if tables and _is_from_triples(corpus):
            table = max(tables, key=lambda each: len(each.nouns))
            read = in_head_words(clauses := corpus.counts.clauses, table, language)
            if (read.nouns, read.verbs) != (clauses.nouns, clauses.verbs):
                counts = map(compact, (read[is_complete(read)], pairs_in(read)))
                corpus = assemble_corpus(role_contexts(read), *counts)
        yield corpus


def _is_from_triples(corpus: Corpus) -> bool:
    roles = (name.partition(":")[0] for name in corpus.contexts.columns or [""])
    has_more = corpus.contexts.modifiers or corpus.counts.intransitives
    return not has_more and all(role in ROLE_CONTEXTS for role in roles)


def _has_lemmas(corpus: Corpus, language: str) -> bool:
    """Tell whether a corpus was counted from text, or has only single lemmas."""
    table = corpus.contexts
    return not _is_from_triples(corpus) or not (
        any(" " in word for word in (*table.nouns, *table.verbs))
        or any(verb.isalpha() and lemma(verb, language) != verb for verb in table.verbs)
    )


def summary(corpus: Corpus) -> dict[str, tuple[int, Any]]:
    """Count each kind of thing in a corpus, and list the commonest."""
    table = corpus.contexts
    found: dict[str, tuple[int, Any]] = {
        "nouns": (len(table.nouns), table.nouns[:8]),
        "verbs": (len(table.verbs), table.verbs[:8]),
        "contexts": (table.n_columns, (table.columns or ())[:8]),
    }
    if table.adjectives:
        found["adjectives"] = len(table.adjectives), table.adjectives[:8]
    for name, phrases in zip(_COUNTS, corpus.counts.tables, strict=True):
        if phrases or name != "intransitives":
            top = phrases[np.argsort(-phrases.counts, kind="stable")[:3]]
            found[name] = len(phrases), [" ".join(row) for row in top.rows()]
    return found
