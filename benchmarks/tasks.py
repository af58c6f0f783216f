"""Tasks other than the similarity ratings."""

from collections import defaultdict

import numpy as np
import polars as pl
from scipy import sparse
from scipy.stats import spearmanr
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import normalize
from sklearn.utils import Bunch

from sktensorcomp import Corpus, WordTable
from sktensorcomp.core import SLOTS, encoded
from sktensorcomp.datasets import (
    load_labelled_pairs,
    load_labelled_phrases,
    load_rated_phrases,
)
from sktensorcomp.evaluation import (
    EvaluationResult,
    evaluate_features,
    evaluate_labelled_pairs,
)

from .wikipedia import DATA

PRONOUNS = ["he", "she", "it", "they", "we", "i", "you"]
PAIR_SETS = "Facts", "Entities", "Wordings", "Entailment"
_SETS = {
    "DTFit": (load_rated_phrases, "dev/dtfit.tsv"),
    "SP-10K": (load_rated_phrases, "dev/sp10k.tsv"),
    "Thematic fit": (load_rated_phrases, "dev/thematic-fit.tsv"),
    "20Q": (load_labelled_phrases, "20q-valid.tsv"),
    "PEP-3K": (load_labelled_phrases, "pep3k-valid.tsv"),
    "PAP": (load_labelled_phrases, "dev/pap.tsv"),
}


def plausibility_sets() -> dict[str, Bunch]:
    return {
        name: load(DATA / "judgements" / file) for name, (load, file) in _SETS.items()
    }


def development_set(name: str) -> pl.DataFrame:
    path = DATA / f"judgements/dev/{name}.tsv"
    return pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False)


def on_pairs(featurizer, name: str) -> EvaluationResult:
    """The ROC AUC of the cosine on one of ``PAIR_SETS``."""
    pairs = load_labelled_pairs(DATA / f"judgements/dev/{name.lower()}.tsv")
    return evaluate_labelled_pairs(featurizer, pairs.data, pairs.target)


def relation_clusters(featurizer) -> float:
    """How well Ward's clusters of phrases match their relations."""
    rows = development_set("relations")
    features = normalize(featurizer.transform(rows.select(SLOTS).rows()))
    ward = AgglomerativeClustering(rows["relation"].n_unique())
    return adjusted_mutual_info_score(rows["relation"], ward.fit_predict(features))


def word_similarity(table: WordTable) -> float:
    """Spearman's rho on those noun pairs of MEN-dev that the table knows."""
    lines = (DATA / "judgements/MEN-dev.txt").read_text().splitlines()
    rows = [
        (*table.nouns.ids([a[:-2], b[:-2]]), float(rating))
        for a, b, rating in map(str.split, lines)
        if a.endswith("-n") and b.endswith("-n")
    ]
    first, second, ratings = zip(*(row for row in rows if min(row) >= 0), strict=True)
    vectors = normalize(table.noun_rows)
    cosines = np.vecdot(vectors[list(first)], vectors[list(second)])
    return spearmanr(cosines, ratings).statistic


def as_features(featurizer, name: str, by_verb: bool = False) -> EvaluationResult:
    """How well a classifier learns a set's plausibility labels, in five folds."""
    file = "dev/pap.tsv" if name == "pap" else f"{name}-valid.tsv"
    found = load_labelled_phrases(DATA / "judgements" / file)
    folds = {"cv": GroupKFold(5), "groups": found.data[:, 1]} if by_verb else {}
    return evaluate_features(featurizer, found.data, found.target, **folds)


def paraphrase_task(corpus: Corpus) -> tuple[Corpus, np.ndarray, np.ndarray]:
    """Hold out 15% of the (subject, object) frames. Which also take a related verb?

    Each pair of verbs gets as many positives as negatives, from frames that take about
    as many verbs, so only the context can tell them apart. Returns the corpus without
    the held-out triples, the pairs of phrases and their labels.
    """
    rng, table = np.random.default_rng(0), corpus.contexts
    triples = encoded(corpus.counts.triples, table.nouns, table.verbs)
    ids = np.column_stack([triples.codes[slot] for slot in SLOTS])
    eligible = ~np.isin(ids[:, ::2], table.nouns.ids(PRONOUNS)).any(axis=1)
    eligible &= ids[:, 0] != ids[:, 2]
    verb = ids[eligible, 1]
    frames, frame = np.unique(ids[eligible, ::2], axis=0, return_inverse=True)
    held_out = (rng.random(len(frames)) < 0.15)[frame]

    takes = normalize(sparse.csr_array((np.ones(len(verb)), (verb, frame))))
    related = np.argsort(-(takes[:1000] @ takes.T).toarray())[:, 1:7]
    n_verbs, frames_of = np.bincount(frame), defaultdict(set)
    shareable = held_out & (n_verbs[frame] > 1)
    for v, i in zip(verb[shareable], frame[shareable], strict=True):
        frames_of[v].add(i)
    pairs = []
    for v, other in ((v, other) for v, row in enumerate(related) for other in row):
        shared = rng.permutation(sorted(frames_of[v] & frames_of[other]))
        rest = rng.permutation(sorted(frames_of[v] - frames_of[other])).tolist()
        for yes in shared[: min(3, len(rest))]:
            no = rest.pop(np.argmin(abs(np.log(n_verbs[rest] / n_verbs[yes]))))
            for s, o in map(table.nouns.take, frames[[yes, no]]):
                pairs.append((s, table.verbs[v], o, s, table.verbs[other], o))

    clauses = corpus.counts.clauses  # the triples come first
    kept = np.ones(len(clauses), dtype=bool)
    kept[np.flatnonzero(eligible)[held_out]] = False
    training = Corpus.from_tables(table, clauses[kept])
    return training, np.array(pairs), np.tile([1, 0], len(pairs) // 2)
