"""The counts that a model learns from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import compress
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from .._migrations.pickles import Migrating
from .._utils import Immutable, StrPath, legible
from ..core import (
    ROLE_CONTEXTS,
    Phrases,
    WordTable,
    compact,
    is_complete,
    noun_totals,
    role_contexts,
    word_set,
)
from ..reading import check_language, in_head_words, lemma
from ._clause_counts import (
    NO_PHRASES,
    ROLES,
    ClauseCounts,
    modifiers_frame,
    pairs_frame,
    pairs_in,
    phrases_frame,
    scattered,
)
from ._file import read_corpus, write_corpus
from ._from_tables import read_tables
from ._limit import limit_phrases, limit_table, most_frequent
from ._merge import check_merge_weights, merge_phrases, merge_tables

_PICKLED = ("triples", "pairs", "intransitives", "fingerprint")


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
        options = {"columns": columns, "header": header, "encoding": encoding}
        return assemble_corpus(
            *read_tables(contexts, triples, pairs, modifiers, **options)
        )

    @property
    def triples(self) -> pl.DataFrame:
        """Complete phrases: ``subject``, ``verb``, ``object``, ``count``.

        The rows come in a fixed, mixed order, so folds need no shuffling.
        """
        return phrases_frame(scattered(self.counts.triples))

    @property
    def pairs(self) -> pl.DataFrame:
        """Counts of ``verb``, ``role``, ``noun``, whatever the other argument is."""
        counts = self.counts
        frames = pairs_frame(counts.pairs), pairs_frame(counts.intransitives, ROLES[2])
        return pl.concat(frames, how="vertical_relaxed", rechunk=True)

    @property
    def modifiers(self) -> pl.DataFrame:
        """Counts of ``modifier``, ``relation``, ``noun``; perhaps none."""
        return modifiers_frame(self.contexts.modifiers)

    @property
    def clauses(self) -> pl.DataFrame:
        """The triples, and the rest of the pairs as phrases with one ``ABSENT``."""
        return phrases_frame(scattered(self.counts.clauses))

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
        kept = word_set(keep, "keep")
        table, clauses = self.contexts, self.counts.clauses
        verb_totals = np.bincount(
            clauses.codes["verb"], clauses.counts, len(clauses.verbs)
        )
        words = (
            most_frequent(
                *("nouns", nouns, kept),
                (table.nouns, table.noun_frequencies),
                (clauses.nouns, noun_totals(clauses)),
            ),
            most_frequent(
                *("verbs", verbs, kept),
                (table.verbs, table.verb_frequencies),
                (clauses.verbs, verb_totals),
            ),
        )
        counts = self.counts.triples, self.counts.pairs, self.counts.intransitives
        return assemble_corpus(
            limit_table(table, *words, contexts),
            *(limit_phrases(phrases, *words) for phrases in counts),
        )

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
        corpora = self, *others
        factors = check_merge_weights(weights, len(corpora))
        corpora = tuple(in_common_words(tuple(compress(corpora, factors)), language))
        factors = factors[factors > 0]
        counts = (
            merge_phrases([getattr(each.counts, name) for each in corpora], factors)
            for name in ("triples", "pairs", "intransitives")
        )
        table = merge_tables([each.contexts for each in corpora], factors)
        return assemble_corpus(table, *counts)

    def save(self, path: StrPath) -> None:
        """Write the corpus to one file, atomically.

        Parameters
        ----------
        path : path
            Where to write.
        """
        write_corpus(self.contexts, self.counts, path)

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
        return assemble_corpus(*read_corpus(path))

    def __repr__(self) -> str:
        sizes = (f"{size:,} {name}" for name, (size, _) in summary(self).items())
        return f"Corpus({', '.join(sizes)})"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{name}</th><td>{size:,}</td><td style='text-align:left'>"
            f"{escape(legible(', '.join(each[:60] for each in examples)))}</td></tr>"
            for name, (size, examples) in summary(self).items()
        )
        return f"<table class='tex2jax_ignore'><caption>Corpus</caption>{rows}</table>"

    def __getstate__(self) -> dict[str, Any]:
        counts = {f"_{name}": getattr(self.counts, name) for name in _PICKLED}
        return {"contexts": self.contexts, **counts}

    def _restore(self, state: dict[str, Any]) -> None:
        intransitives = state["_intransitives"] or NO_PHRASES
        counts = ClauseCounts(state["_triples"], state["_pairs"], intransitives)
        vars(counts).update(fingerprint=state["_fingerprint"])
        vars(self).update(contexts=state["contexts"], counts=counts)


def assemble_corpus(contexts: WordTable, *counts: Phrases) -> Corpus:
    """A corpus from triples, pairs and any intransitives that are already compact."""
    corpus = object.__new__(Corpus)
    vars(corpus).update(contexts=contexts, counts=ClauseCounts(*counts))
    return corpus


def in_common_words(
    corpora: Sequence[Corpus], language: str | None
) -> Iterator[Corpus]:
    """Yield the corpora, with written triples in the words of the largest of lemmas."""
    if language is None:
        yield from corpora
        return
    of_lemmas = [each for each in corpora if _has_lemmas(each, language)]
    for corpus in corpora:
        tables = [each.contexts for each in of_lemmas if each is not corpus]
        if tables and _is_from_triples(corpus):
            table = max(tables, key=lambda each: len(each.nouns))
            corpus = _read_corpus(corpus, table, language)
        yield corpus


def _is_from_triples(corpus: Corpus) -> bool:
    has_more = corpus.contexts.modifiers or corpus.counts.intransitives
    return (
        all(
            c.partition(":")[0] in ROLE_CONTEXTS
            for c in corpus.contexts.columns or [""]
        )
        and not has_more
    )


def _has_lemmas(corpus: Corpus, language: str) -> bool:
    """Say whether it was counted from text, or else has only single lemmas."""
    table = corpus.contexts
    return not _is_from_triples(corpus) or not (
        any(" " in word for word in (*table.nouns, *table.verbs))
        or any(verb.isalpha() and lemma(verb, language) != verb for verb in table.verbs)
    )


def _read_corpus(corpus: Corpus, table: WordTable, language: str) -> Corpus:
    read = in_head_words(clauses := corpus.counts.clauses, table, language)
    if (read.nouns, read.verbs) == (clauses.nouns, clauses.verbs):
        return corpus
    triples, pairs = compact(read[is_complete(read)]), compact(pairs_in(read))
    return assemble_corpus(role_contexts(read), triples, pairs)


def summary(corpus: Corpus) -> dict[str, tuple[int, Any]]:
    """How many there are of each thing, and the commonest."""
    table, counts = corpus.contexts, corpus.counts
    found: dict[str, tuple[int, Any]] = {
        "nouns": (len(table.nouns), table.nouns[:8]),
        "verbs": (len(table.verbs), table.verbs[:8]),
        "contexts": (table.n_columns, (table.columns or ())[:8]),
    }
    if table.adjectives:
        found["adjectives"] = len(table.adjectives), table.adjectives[:8]
    tables = {"triples": counts.triples, "pairs": counts.pairs}
    if counts.intransitives:
        tables["intransitives"] = counts.intransitives
    for name, phrases in tables.items():
        top = phrases[np.argsort(-phrases.counts, kind="stable")[:3]]
        found[name] = len(phrases), [" ".join(row) for row in top.rows()]
    return found
