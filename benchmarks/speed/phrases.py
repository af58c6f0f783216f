"""First calls on real graphs and on single words, beside encoders."""

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import polars as pl
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

import sktensorcomp as stc
from sktensorcomp.core import SLOTS

from ..wikipedia import DATA
from ._measure import Comparison, require, timed

GRAPHS = {"ReVerb45K": "reverb.tsv", "ConceptNet": "conceptnet/train.tsv"}
N_WORDS, N_ENCODED, N_TO_CHOOSE, N_RUNS = 100_000, 2_000, 12_000, 3


def read_graph(name: str) -> pl.DataFrame:
    path = DATA / "graphs" / GRAPHS[name]
    return pl.read_csv(path, separator="\t", quote_char=None).select(SLOTS)


def comparisons(corpus: stc.Corpus) -> Iterator[Comparison]:
    from ..encoders import load_encoder, load_model2vec, load_wordllama

    embed = load_wordllama().embed
    peers = {
        "WordLlama": [
            lambda texts, n=n: embed(texts, norm=True, batch_size=n)
            for n in (16, 32, 64, 256)
        ],
        "model2vec": [load_model2vec().encode],  # which has no settings for speed
    }
    for name in GRAPHS:
        phrases = read_graph(name).rows()
        texts = [" ".join(phrase) for phrase in phrases]
        best = {peer: fastest(calls, texts) for peer, calls in peers.items()}
        for method in "transform", "score_samples":
            # In turn, since a shared machine's speed drifts.
            runs = [
                [first_call(method, phrases)[0]]
                + [timed(lambda f=f, t=texts: f(t), 1)[0] for f in best.values()]
                for _ in range(N_RUNS)
            ]
            ours, *theirs = np.median(runs, axis=0)
            for peer, seconds in zip(best, theirs, strict=True):
                yield Comparison(f"`{method}`, {name}", peer, ours, seconds)

    words = corpus.triples.sample(N_WORDS, shuffle=True, seed=0).select(SLOTS).rows()
    encode = load_encoder("all-MiniLM-L6-v2").encode
    texts = [" ".join(phrase) for phrase in words[:N_ENCODED]]
    minilm = min(
        timed(lambda n=n: encode(texts, batch_size=n, show_progress_bar=False))[0]
        for n in (64, 128, 256)
    ) * (N_WORDS / N_ENCODED)
    two, one = median_calls(words, n_jobs=(2, 1))
    yield Comparison("`transform`, single words", "all-MiniLM-L6-v2", two[0], minilm)
    yield Comparison("The same call again", "all-MiniLM-L6-v2", two[1], minilm)
    yield Comparison("`transform`, single words", "One thread", two[0], one[0])

    model, rows = stc.SVOVectorizer().fit(), np.random.default_rng(0).random((200, 100))
    peer = make_pipeline(StandardScaler(), PCA(20), Normalizer()).fit(rows)
    yield Comparison(
        "`transform`, one phrase",
        "A scaler, PCA and `Normalizer`",
        timed(lambda: [model.transform([phrase]) for phrase in words[:1000]])[0],
        timed(lambda: [peer.transform(rows[:1]) for _ in range(1000)])[0],
    )


def fastest(calls: list[Callable], texts: list[str]) -> Callable:
    return min(calls, key=lambda call: timed(lambda: call(texts[:N_TO_CHOOSE]))[0])


def median_calls(phrases: list, n_jobs: tuple[int, ...]) -> list[list[float]]:
    """For each number of threads, the seconds of a first and of a second transform."""
    runs = [
        [first_call("transform", phrases, n, n_calls=2) for n in n_jobs]
        for _ in range(N_RUNS)
    ]
    return np.median(runs, axis=0).tolist()


def first_call(
    method: str, phrases: list, n_jobs: int = 2, n_calls: int = 1
) -> list[float]:
    """Time a new process's calls, so that it has read no word and loaded no kernel."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_calls, method, phrases, n_jobs, n_calls).result()


def _calls(method: str, phrases: list, n_jobs: int, n_calls: int) -> list[float]:
    call = getattr(stc.SVOVectorizer(n_jobs=n_jobs).fit(), method)
    call([("the cats", "have eaten", "a qzx")])  # which loads the lemmatiser
    times = [timed(lambda: call(phrases)[-100:].copy(), 1) for _ in range(n_calls)]
    alone = call(phrases[-100:])
    require(np.allclose(times[0][1], alone, atol=1e-4), "a row depends on its call")
    return [seconds for seconds, _ in times]
