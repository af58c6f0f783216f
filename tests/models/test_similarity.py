import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import spearmanr
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import sktensorcomp as stc
from sktensorcomp import ABSENT, PhraseSimilarity, SVOComposer, SVOVectorizer

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def random_pairs(corpus, n=40):
    phrases = corpus.triples.drop("count").to_numpy()
    return np.random.default_rng(0).choice(phrases, (n, 2)).reshape(n, 6)


@pytest.mark.parametrize("metric", ["cosine", "inner"])
@pytest.mark.parametrize("contextualize", [True, False])
@pytest.mark.parametrize("opaque", [False, True])
def test_predictions_compare_the_features(corpus, metric, contextualize, opaque):
    pairs = np.tile(random_pairs(corpus), (2, 1))
    featurizer = SVOVectorizer(corpus, composition=SVOComposer(normalize=False)).fit()
    right = (
        pairs[:, 3:] if contextualize else [(ABSENT, v, ABSENT) for v in pairs[:, 4]]
    )
    a, b = featurizer.transform(pairs[:, :3]), featurizer.transform(right)
    expected = (a * b).sum(axis=1)
    if metric == "cosine":
        expected /= np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1)

    model = PhraseSimilarity(
        FunctionTransformer(featurizer.transform) if opaque else featurizer,
        metric=metric,
        contextualize_landmark=contextualize,
    ).fit(pairs)
    assert_allclose(model.predict(pairs), expected, rtol=1e-3, atol=1e-6)
    ratings = np.arange(len(pairs))
    rho = spearmanr(model.predict(pairs), ratings).statistic
    assert model.score(pairs, ratings) == pytest.approx(rho, abs=1e-12)


def test_memory_is_bounded_and_unknown_words_warn_once(corpus):
    pairs = random_pairs(corpus, 30_000)  # 380 MB of features
    pairs[::1000, 0] = "zzz"
    featurizer = SVOVectorizer(corpus, words="passthrough", composition="kronecker")
    model = PhraseSimilarity(featurizer.set_params(handle_unknown="warn")).fit(pairs)
    tracemalloc.start()
    with pytest.warns(UserWarning, match="1 unknown word") as caught:
        model.predict(pairs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(caught) == 1
    assert peak < 60e6


def test_known_words(corpus):
    pairs = [("noun0", "zzz", "noun1", "noun0", "verb0", "yyy")]
    union = make_union(SVOVectorizer(corpus), SVOVectorizer(corpus, composition="add"))
    for featurizer in (SVOVectorizer(corpus), union):
        known = PhraseSimilarity(featurizer).fit(pairs).known(pairs)
        assert known.tolist() == [[True, False, True, True, True, False]]


def test_it_warns_only_if_the_pairs_would_train_the_featurizer(corpus):
    pairs = random_pairs(corpus)
    words = stc.WordLookup(corpus.contexts), stc.PMIWeighter()
    learns_verbs = make_pipeline(*words, stc.TuckerCoreBuilder(), SVOComposer())
    learns_words = make_pipeline(stc.PMIWeighter(), SVOComposer("add"))
    for featurizer in (learns_verbs, learns_words, OneHotEncoder()):
        with pytest.warns(UserWarning, match="pairs themselves"):
            PhraseSimilarity(featurizer).fit(pairs).predict(pairs)
    frozen = FrozenEstimator(learns_verbs.fit(corpus.triples))
    for featurizer in (frozen, make_pipeline(*words, SVOComposer("add"))):
        PhraseSimilarity(featurizer).fit(pairs).predict(pairs)


def test_ratings_must_match_the_pairs(corpus):
    pairs = random_pairs(corpus)
    with pytest.raises(ValueError, match="each of 40 rows"):
        PhraseSimilarity(SVOVectorizer(corpus)).fit(pairs).score(pairs, [1, 2])
