"""One corpus from the two sets of Wikipedia count tables."""

from functools import cache

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from sktensorcomp import Corpus, PMIWeighter, WhitenedSVD, WordTable
from sktensorcomp.base import Vocabulary
from sktensorcomp.reading import NOISE_RATIO, lemma

from ..wikipedia import DATA

_MOST_NOUNS, _COMMON_NOUNS = 57_000, 20_000  # the rarest names are not worth their room
_SAME_WORD = 0.3  # a name with contexts so like a noun's is that noun, capitalised


def _tables(name: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    folders = DATA / "wikipedia", DATA / "wikipedia/wide"
    return tuple(pl.read_parquet(folder / f"{name}.parquet") for folder in folders)


def _frequencies(contexts: pl.DataFrame, pos: str) -> dict[str, int]:
    return dict(contexts.filter(pos=pos).group_by("word").agg(pl.sum("count")).rows())


def _stray_plurals(nouns: dict[str, int]) -> list[str]:
    """The tagger left *gulfs* as it was, and that row would hide *gulf* from users."""
    return [
        noun
        for noun, count in nouns.items()
        if noun.endswith("s") and nouns.get(lemma(noun, "en"), 0) > NOISE_RATIO * count
    ]


def _stray_verbs(verbs: dict[str, int]) -> list[str]:
    """Such as *forgave*, and *singe*, which the tagger took *singing* to be."""
    forms = [
        v for v, n in verbs.items() if verbs.get(lemma(v, "en"), 0) > NOISE_RATIO * n
    ]
    return [*forms, "singe"]


def _nouns(table: WordTable) -> np.ndarray:
    """Choose the rows to keep, names last: *Apple* and *Bush*, but not *University*."""
    is_name = np.array([noun != noun.lower() for noun in table.nouns])
    rows = np.lexsort([table.nouns, -table.noun_frequencies, is_name])[:_MOST_NOUNS]
    steps = PMIWeighter(smoothing=0.75), WhitenedSVD(random_state=0), Normalizer()
    model = make_pipeline(*steps).fit(table.noun_rows[rows[:_COMMON_NOUNS]])
    vectors = model.transform(table.noun_rows[rows])
    common = table.nouns.take(rows[:_COMMON_NOUNS])
    words = [noun.lower() for noun in table.nouns.take(rows)]
    singulars = (lemma(word, "en") if word[-1] == "s" else word for word in words)
    twins = np.maximum(common.ids(words), common.ids(singulars))
    is_alike = np.vecdot(vectors, vectors[twins]) > _SAME_WORD
    return rows[~(is_name[rows] & (twins >= 0) & is_alike)]


def _verbs(table: WordTable, pairs: pl.DataFrame) -> dict[str, float]:
    """Give each verb's frequency, also for the predicates that only clauses have."""
    own = dict(zip(table.verbs, table.verb_frequencies, strict=True))
    counted = dict(pairs.group_by("verb").agg(pl.sum("count")).rows())
    scale = np.median([own[verb] / counted[verb] for verb in own.keys() & counted])
    verbs = {verb: round(scale * n) for verb, n in counted.items() if "_" in verb} | own
    return dict(sorted(verbs.items(), key=lambda each: (-each[1], each[0])))


@cache
def united_corpus() -> Corpus:
    """Unite the main counts with the wide ones, and give each predicate a row."""
    main, wide = _tables("contexts")
    known = {pos: list(_frequencies(main, pos)) for pos in ("NOUN", "VERB")}
    contexts = pl.concat([main, wide], how="vertical_relaxed")
    strays = {
        "NOUN": _stray_plurals(_frequencies(contexts, "NOUN")),
        "VERB": _stray_verbs(_frequencies(contexts, "VERB")),
    }
    for pos, words in strays.items():
        contexts = contexts.remove(pl.col("word").is_in(words), pos=pos)

    def united(name: str, *nouns: str) -> pl.DataFrame:
        main, wide = _tables(name)
        if name == "pairs":
            wide = wide.remove(role="intransitive_subject")
        # The wide tables count a part of the same text again.
        counted = [pl.col(noun).is_in(known["NOUN"]) for noun in nouns]
        wide = wide.remove(pl.col("verb").is_in(known["VERB"]), *counted)
        both = pl.concat([main, wide], how="vertical_relaxed")
        first_word = pl.col("verb").str.split("_").list.first()
        return both.remove(first_word.is_in(strays["VERB"]))

    triples, pairs = united("triples", "subject", "object"), united("pairs", "noun")
    table = Corpus.from_tables(contexts, triples[:1]).contexts
    nouns, verbs = _nouns(table), _verbs(table, pairs)
    no_contexts = sparse.csr_array((2, table.n_columns), dtype=table.verb_rows.dtype)
    verb_rows = sparse.vstack([table.verb_rows, no_contexts], format="csr")
    chosen = {
        "nouns": table.nouns.take(nouns),
        "noun_rows": table.noun_rows[nouns],
        "noun_frequencies": table.noun_frequencies[nouns],
        "verbs": Vocabulary(verbs),
        "verb_rows": verb_rows[table.verbs.ids(verbs)],  # an unknown word's id is -2
        "verb_frequencies": list(verbs.values()),
    }
    return Corpus.from_tables(WordTable(**table.fields | chosen), triples, pairs)
