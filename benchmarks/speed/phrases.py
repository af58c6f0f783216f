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
from ._measure import Comparison, require, timed

GRAPHS = {"ReVerb45K": "reverb.tsv", "ConceptNet": "conceptnet/train.tsv"}
N_PHRASES, N_ENCODED, N_TO_CHOOSE = 50_000, 2_000, 5_000


def comparisons(corpus: stc.Corpus) -> Iterator[Comparison]:
    model = stc.SVOVectorizer().fit()
    model.transform([("the cats", "have eaten", "a qzx")] * N_PHRASES)  # compiles
    for name, file in GRAPHS.items():
        graph = pl.read_csv(DATA / "graphs" / file, separator="\t", quote_char=None)
        yield beside_wordllama(model, name, graph.select(SLOTS).rows())

    triples = corpus.triples.sample(fraction=1, shuffle=True, seed=0)
    phrases = triples.head(N_PHRASES).select(SLOTS).rows()
    encode = load_encoder("all-MiniLM-L6-v2").encode
    texts = [" ".join(phrase) for phrase in phrases[:N_ENCODED]]
    peer_seconds = min(
        timed(lambda n=n: encode(texts, batch_size=n, show_progress_bar=False))[0]
        for n in (64, 128, 256)
    )
    yield Comparison(
        f"transform, {N_PHRASES:,} phrases of single words",
        "all-MiniLM-L6-v2",
        timed(lambda: model.transform(phrases), 7)[0],
        peer_seconds * N_PHRASES / N_ENCODED,
    )

    rows = np.random.default_rng(0).random((200, 100))
    peer = make_pipeline(StandardScaler(), PCA(20), Normalizer()).fit(rows)
    yield Comparison(
        "transform, 1,000 calls with one phrase",
        "one row through StandardScaler, PCA and Normalizer",
        timed(lambda: [model.transform([phrase]) for phrase in phrases[:1000]])[0],
        timed(lambda: [peer.transform(rows[:1]) for _ in range(1000)])[0],
    )

    many = triples.head(10 * N_PHRASES).select(SLOTS).rows()
    yield growth("transform", "phrases", model.transform, many)
    words = stc.WordLookup(corpus.limit(contexts=100).contexts)
    fit = stc.TuckerCoreBuilder().fit
    yield growth("TuckerCoreBuilder", "triples", fit, words.fit_transform(triples))


def beside_wordllama(model: stc.SVOVectorizer, name: str, phrases: list) -> Comparison:
    texts = [" ".join(phrase) for phrase in phrases]

    def peer(texts: list[str], size: int) -> float:
        embed = load_wordllama().embed
        return timed(lambda: embed(texts, norm=True, batch_size=size))[0]

    size = min((8, 16, 32, 64, 256), key=lambda n: peer(texts[:N_TO_CHOOSE], n))
    seconds, features = timed(lambda: model.transform(phrases), repeats=1)
    alone = model.transform(phrases[:100])
    require(np.allclose(features[:100], alone, atol=1e-5), "a row depends on its call")
    work = f"transform, the {len(phrases):,} triples of {name}"
    return Comparison(work, "WordLlama", seconds, peer(texts, size))


def growth(work: str, unit: str, run, everything) -> Comparison:
    tenth = everything[: len(everything) // 10]
    return Comparison(
        f"{work}, {len(everything):,} {unit}",
        "ten times its own cost on a tenth of them",
        timed(lambda: run(everything))[0],
        10 * timed(lambda: run(tenth))[0],
    )
