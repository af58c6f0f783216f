"""One corpus from the two sets of Wikipedia count tables."""

from functools import cache

import polars as pl

from sktensorcomp import Corpus
from sktensorcomp.reading import STRAY, lemma

from ..wikipedia import DATA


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
        if noun.endswith("s") and nouns.get(lemma(noun, "en"), 0) > STRAY * count
    ]


def _stray_verbs(verbs: dict[str, int]) -> list[str]:
    """Such as *forgave*, and *singe*, which the tagger took *singing* to be."""
    forms = [v for v, n in verbs.items() if verbs.get(lemma(v, "en"), 0) > STRAY * n]
    return [*forms, "singe"]


@cache
def united_corpus() -> Corpus:
    """The main counts, and the wide ones wherever those have a word that they lack."""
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
    return Corpus.from_tables(contexts, triples, pairs)
