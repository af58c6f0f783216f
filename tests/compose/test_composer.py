import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sktensorcomp import (
    ABSENT,
    KLNMF,
    PMIWeighter,
    SVOComposer,
    SVOVectorizer,
    TuckerCoreBuilder,
    WordLookup,
    WordTable,
)
from sktensorcomp.base import _held_out, _steps
from sktensorcomp.core import add_up, encoded
from sktensorcomp.evaluation import plausibility_scorer

pytestmark = pytest.mark.filterwarnings("error")

FORMULAS = {
    "relational": lambda s, V, o, v: np.outer(s, o) * V,
    "copy_object": lambda s, V, o, v: (s @ V) * o,
    "copy_subject": lambda s, V, o, v: s * (V @ o),
    "frobenius_add": lambda s, V, o, v: (s @ V) * o + s * (V @ o),
    "frobenius_multiply": lambda s, V, o, v: (s @ V) * o * s * (V @ o),
    "frobenius_outer": lambda s, V, o, v: np.outer(s * (V @ o), (s @ V) * o),
    "verb_object": lambda s, V, o, v: V @ o,
    "add": lambda s, V, o, v: s + v + o,
    "multiply": lambda s, V, o, v: s * v * o,
    "kronecker": lambda s, V, o, v: np.outer(s, o) * np.outer(v, v),
    "verb": lambda s, V, o, v: v,
}
NOUNS, VERBS = ["a", "b", "c"], ["u", "v"]
TRAINING = [("a", "u", "b"), ("c", "u", "a"), ("b", "v", "c")]


def toy(method, K=3, scale=1.0, dtype=np.float64, **params):
    rows = (np.random.default_rng(0).random((5, K)) * scale).astype(dtype)
    table = WordTable(NOUNS, rows[:3], VERBS, rows[3:])
    lookup = WordLookup(table, handle_unknown="mean")
    steps = lookup, TuckerCoreBuilder(), SVOComposer(method, **params)
    return make_pipeline(*steps).fit(TRAINING)


def plain_features(model, phrase):
    table, matrices, method = model[0].table, model[1].verb_matrices_, model[2].method
    nouns = dict(zip(NOUNS, table.noun_rows, strict=True))
    nouns[ABSENT] = np.full(table.noun_rows.shape[1], float(method != "add"))
    s, o = (nouns.get(noun, table.noun_rows.mean(0)) for noun in phrase[::2])
    rows = [VERBS.index(phrase[1])] if phrase[1] in VERBS else [0, 1]
    V, v = matrices[rows].mean(0), table.verb_rows[rows].mean(0)
    return FORMULAS[method](s, V, o, v).ravel()


arguments = st.sampled_from([*NOUNS, ABSENT, "zzz"])
phrase_lists = st.lists(
    st.tuples(arguments, st.sampled_from([*VERBS, "zzz"]), arguments), min_size=1
)


@pytest.mark.parametrize("method", FORMULAS)
@given(phrases=phrase_lists, K=st.integers(1, 4), normalize=st.booleans())
def test_each_method_is_its_formula(method, phrases, K, normalize):
    model = toy(method, K, normalize=normalize, handle_unknown="ignore")
    expected = np.array([plain_features(model, phrase) for phrase in phrases])
    if normalize:
        expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    features = model.transform(phrases)
    assert features.min() >= 0
    assert features.shape == (len(phrases), len(set(model.get_feature_names_out())))
    assert_allclose(features, expected)


@pytest.mark.parametrize("method", FORMULAS)
@pytest.mark.parametrize("scale", [1e-15, 1e12])
def test_extreme_scales_survive_float32(method, scale):
    features = toy(method, scale=scale, dtype=np.float32).transform(TRAINING)
    assert features.dtype == np.float32
    assert_allclose(features, toy(method).transform(TRAINING), rtol=1e-4)


def test_zero_vectors_give_zero_features():
    assert not toy("relational", scale=0).transform(TRAINING).any()


def test_blocks_and_counts_do_not_change_features(monkeypatch):
    model = toy("relational")
    expected = model.transform(TRAINING * 3)
    monkeypatch.setattr(_steps, "_VALUES_PER_BATCH", 20)
    counted = [(*row, count) for count, row in enumerate(TRAINING * 3)]
    assert_allclose(model.transform(counted), expected)


def test_unknown_words_warn_once_or_raise():
    phrases = [("zzz", "u", "a"), ("zzz", "qqq", "yyy")]
    with pytest.warns(
        UserWarning, match="3 unknown words: 'qqq' .verb., 'yyy'"
    ) as caught:
        toy("relational").transform(phrases)
    assert len(caught) == 1
    with pytest.raises(ValueError, match="3 unknown words"):
        toy("relational", handle_unknown="error").transform(phrases)
    assert toy("verb_object", handle_unknown="error").transform(phrases[:1]).any()


def test_an_output_that_cannot_fit_is_refused_with_its_size():
    table = WordTable.from_vectors({"a": np.ones(100_000)})
    model = make_pipeline(WordLookup(table), SVOComposer("kronecker"))
    with pytest.raises(MemoryError, match=r"40,000\.0 GB"):
        model.fit_transform([("a", "a", "a")] * 1000)


def on_triples(*last):
    return make_pipeline(PMIWeighter(), KLNMF(random_state=0), *last, SVOComposer())


def test_a_search_without_labels_prefers_enough_factors(corpus):
    search = GridSearchCV(
        on_triples(TuckerCoreBuilder()),
        {"klnmf__n_components": [1, 8]},
        scoring={"own": lambda model, X: model.score(X), "scorer": plausibility_scorer},
        refit=False,
    )
    results = search.fit(corpus.triples).cv_results_
    assert_allclose(results["mean_test_own"], results["mean_test_scorer"])
    assert results["mean_test_own"][0] < 0.6
    assert results["mean_test_own"][1] > 0.8


@pytest.fixture
def split(corpus):
    triples = corpus.triples.sample(fraction=1, shuffle=True, seed=0)
    model = on_triples(TuckerCoreBuilder()).set_params(klnmf__n_components=4)
    return model.fit(triples[300:]), triples[300:], triples[:300]


def test_training_triples_do_not_leak_into_the_score(split):
    model, train, test = split
    assert model.score(test.vstack(train)) == pytest.approx(model.score(test), abs=0.05)
    with pytest.warns(UserWarning, match="training score"):
        assert model.score(train) > 0.7
    assert model.score([*train.rows(), ("zzz", "verb0", "noun0", 1)]) == 0.5


def test_corruptions_change_one_noun_and_are_never_attested(split):
    model, train, test = split
    phrases = model[:-1].transform(test)
    phrases = add_up(encoded(phrases, phrases.table.nouns, phrases.verb_model.verbs))
    rng = np.random.RandomState(0)
    corrupted = _held_out.corrupt(phrases, model[-1]._training, rng).rows()
    assert ((corrupted != phrases.rows()).sum(axis=1) == 1).all()
    assert not set(map(tuple, corrupted)) & set(test.vstack(train)[:, :3].rows())


def test_word_vectors_alone_can_be_scored(corpus):
    model = make_pipeline(
        WordLookup(corpus.contexts), PMIWeighter(), SVOComposer("add")
    )
    assert model.fit(corpus.triples[:1]).score(corpus.triples) > 0.6


def test_a_vectorizer_has_no_held_out_triples(corpus):
    with pytest.raises(ValueError, match="whole corpus"):
        plausibility_scorer(SVOVectorizer(corpus).fit(), corpus.triples)


def test_folds_that_share_no_verb_warn(split):
    with pytest.warns(UserWarning, match="shuffle=True"):
        assert split[0].score([("noun0", "zzz", "noun1")]) == 0.5
