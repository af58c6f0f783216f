"""Featurizing beside WordLlama and a sentence transformer, and how the costs grow."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

import sktensorcomp as stc
from sktensorcomp.core import SLOTS

from ..encoders import load_encoder, load_wordllama
from ..wikipedia import DATA
from ._measure import Comparison, peak_megabytes, require, timed

N_PHRASES, N_ENCODED, N_TO_CHOOSE = 50_000, 2_000, 5_000

Phrases = list[tuple[str, str, str]]


def comparisons(corpus: stc.Corpus) -> Iterator[Comparison]:
    pretrained, default = (
        stc.SVOVectorizer.pretrained().fit(),
        stc.SVOVectorizer().fit(),
    )
    pretrained.transform([("the cats", "have eaten", "a qzx")] * N_PHRASES)  # compiles
    for name, phrases in several_words().items():
        yield from beside_wordllama(pretrained, name, phrases)

    triples = corpus.triples.sample(fraction=1, shuffle=True, seed=0)
    phrases = triples.head(N_PHRASES).select(SLOTS).rows()
    encoder = load_encoder("all-MiniLM-L6-v2")
    texts = [" ".join(phrase) for phrase in phrases[:N_ENCODED]]
    peer_seconds = min(
        timed(lambda n=n: encoder.encode(texts, batch_size=n, show_progress_bar=False))[
            0
        ]
        for n in (64, 128, 256)
    )
    for name, model in (("pretrained()", pretrained), ("SVOVectorizer()", default)):
        yield transform_row(
            model,
            phrases,
            f"{name}.transform, {N_PHRASES:,} phrases of single words",
            "all-MiniLM-L6-v2",
            peer_seconds * N_PHRASES / N_ENCODED,
            repeats=7,
        )

    rows = np.random.default_rng(0).random((200, 100))
    peer = make_pipeline(StandardScaler(), PCA(20), Normalizer()).fit(rows)
    yield Comparison(
        "SVOVectorizer().transform, 1,000 calls with one phrase",
        "one row through StandardScaler, PCA and Normalizer",
        timed(lambda: [default.transform([phrase]) for phrase in phrases[:1000]])[0],
        timed(lambda: [peer.transform(rows[:1]) for _ in range(1000)])[0],
    )

    many = triples.head(10 * N_PHRASES).select(SLOTS).rows()
    yield growth("SVOVectorizer().transform", "phrases", default.transform, many)
    words = stc.WordLookup(corpus.limit(contexts=100).contexts)
    fit = stc.TuckerCoreBuilder().fit
    yield growth("TuckerCoreBuilder", "triples", fit, words.fit_transform(triples))


def several_words() -> dict[str, Phrases]:
    """Real slots, from the most repeated to the least."""
    rng = np.random.default_rng(0)
    path = DATA / "judgements/dev/openie.tsv"
    carb = pl.read_csv(path, separator="\t", quote_char=None).drop_nulls()
    mixed = (rng.choice(carb[slot].to_numpy(), N_PHRASES) for slot in SLOTS)

    text = stc.extract_phrases(DATA / "wikipedia/sample.conllu.gz").select(SLOTS)
    text = text.filter(pl.all_horizontal(pl.all() != stc.ABSENT))

    def distinct(strings: pl.Series, n: int) -> np.ndarray:
        strings = strings.filter(strings.str.contains(" ")).unique().sort()
        return rng.choice(strings.to_numpy(), n, replace=False)

    arguments = distinct(pl.concat([text["subject"], text["object"]]), 2 * N_PHRASES)
    apart = arguments[::2], distinct(text["verb"], N_PHRASES), arguments[1::2]
    return {
        "whose slots repeat": list(zip(*mixed, strict=True)),
        "in which no slot repeats": list(zip(*apart, strict=True)),
        "as extracted from text": text.head(N_PHRASES).rows(),
    }


def beside_wordllama(
    model: stc.SVOVectorizer, name: str, phrases: Phrases
) -> Iterator[Comparison]:
    texts = [" ".join(phrase) for phrase in phrases]

    def peer(texts: list[str], size: int, repeats: int) -> float:
        embed = load_wordllama().embed
        return timed(lambda: embed(texts, norm=True, batch_size=size), repeats)[0]

    size = min((8, 16, 32, 64, 256), key=lambda n: peer(texts[:N_TO_CHOOSE], n, 3))
    first, _ = timed(lambda: model.transform(phrases), repeats=1)
    peer_seconds = peer(texts, size, 3)
    n_words = np.mean([len(text.split()) for text in texts])
    yield transform_row(
        model,
        phrases,
        f"pretrained().transform, {N_PHRASES:,} phrases of {n_words:.0f} words {name}",
        "WordLlama",
        peer_seconds,
        note=f"; the first call's ratio is {peer_seconds / first:.2f}",
    )


def transform_row(
    model: stc.SVOVectorizer,
    phrases: Phrases,
    work: str,
    peer: str,
    peer_seconds: float,
    repeats: int = 3,
    note: str = "",
) -> Comparison:
    seconds, features = timed(lambda: model.transform(phrases), repeats)
    alone = model.transform(phrases[:100])
    require(np.allclose(features[:100], alone, atol=1e-5), "a row depends on its call")
    peak = peak_megabytes(lambda: model.transform(phrases))
    note = f"peak is {peak * 1e6 / features.nbytes:.2f} times the output{note}"
    return Comparison(work, peer, seconds, peer_seconds, megabytes=peak, note=note)


def growth(work: str, unit: str, run, everything) -> Comparison:
    tenth = everything[: len(everything) // 10]
    return Comparison(
        f"{work}, {len(everything):,} {unit}",
        "ten times its own cost on a tenth of them",
        timed(lambda: run(everything))[0],
        10 * timed(lambda: run(tenth))[0],
        megabytes=peak_megabytes(lambda: run(everything)),
        peer_megabytes=10 * peak_megabytes(lambda: run(tenth)),
    )
