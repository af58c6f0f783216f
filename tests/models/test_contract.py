"""What scikit-learn's checks would ask of the steps, if they took strings."""

import pickle

import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.decomposition import TruncatedSVD
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import Normalizer
from sklearn.utils import estimator_checks

import sktensorcomp as stc
from sktensorcomp.datasets import make_corpus

CORPUS = make_corpus(n_nouns=24, n_verbs=4, n_triples=300)
FRAME = CORPUS.triples.to_pandas().sample(frac=1, random_state=0).rename(index=str)
LABELS = FRAME["verb"].isin(["verb0", "verb1"])


def nmf():
    return stc.PMIWeighter(), stc.KLNMF(3, random_state=0)


def lookup():
    return stc.WordLookup(CORPUS.contexts)


MODELS = {
    "2013": make_pipeline(lookup(), *nmf(), stc.TuckerCoreBuilder(), stc.SVOComposer()),
    "2013 alone": make_pipeline(*nmf(), stc.TuckerCoreBuilder(), stc.SVOComposer()),
    "reg": make_pipeline(
        lookup(), *nmf(), stc.LogisticVerbMatrix(random_state=0), stc.SVOComposer()
    ),
    "reg alone": make_pipeline(
        *nmf(), stc.LogisticVerbMatrix(random_state=0), stc.SVOComposer()
    ),
    "dist": make_pipeline(
        lookup(),
        stc.TTestWeighter(),
        stc.ContextSelector(9),
        stc.OnWords(make_pipeline(Normalizer(), TruncatedSVD(3, random_state=0))),
        stc.DistributionalVerbMatrix(),
        stc.SVOComposer("frobenius_add"),
    ),
    "roles": make_pipeline(
        stc.PMIWeighter(),
        stc.WhitenedSVD(random_state=0),
        stc.RoleVectorBuilder(random_state=0),
        stc.SVOComposer("roles"),
    ),
    "graph": make_pipeline(
        stc.PMIWeighter(),
        stc.WhitenedSVD(random_state=0),
        stc.RoleVectorBuilder(random_state=0),
        stc.GraphAdapter(16, max_iter=12, random_state=0),
        stc.SVOComposer("facts"),
    ),
    "adapting": make_pipeline(
        stc.SVOVectorizer(CORPUS, adapt=stc.GraphAdapter(16, max_iter=12))
    ),
    "sparse": make_pipeline(lookup(), stc.PMIWeighter(), stc.SVOComposer("add")),
    "vectorizer": make_pipeline(stc.SVOVectorizer(CORPUS)),
}


@pytest.fixture(params=MODELS)
def model(request):
    return clone(MODELS[request.param])


def test_parameters(model):
    for _, step in model.steps:
        estimator_checks.check_no_attributes_set_in_init(type(step).__name__, step)
        estimator_checks.check_get_params_invariance(type(step).__name__, step)
    before = model.get_params()
    model.fit(FRAME)
    after = model.get_params()
    assert all(
        after[key] is value or repr(after[key]) == repr(value)
        for key, value in before.items()
    )
    assert_array_equal(
        clone(model).set_params(**clone(model).get_params()).fit_transform(FRAME),
        model.transform(FRAME),
    )


def test_unfitted_steps_say_so(model):
    X = FRAME
    for _, step in model.steps:
        with pytest.raises(NotFittedError):
            step.transform(X)
        X = step.fit_transform(X)


def test_pickle_freezing_and_batches(model):
    expected = model.fit_transform(FRAME)
    assert_array_equal(pickle.loads(pickle.dumps(model)).transform(FRAME), expected)
    frozen = clone(make_pipeline(FrozenEstimator(model)))
    assert_allclose(frozen.fit_transform(FRAME[:1]), expected[:1], atol=1e-5)


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize("globally", [False, True])
def test_set_output(model, library, globally):
    expected = clone(model).fit_transform(FRAME)
    with config_context(transform_output=library.__name__ if globally else "default"):
        if not globally:
            model.set_output(transform=library.__name__)
        frames = model.fit_transform(FRAME), model.transform(FRAME)
    for frame in frames:
        assert isinstance(frame, library.DataFrame)
        assert list(frame.columns) == list(model.get_feature_names_out())
        assert_array_equal(frame.to_numpy(), expected)
        assert library is pl or frame.index.equals(FRAME.index)


def test_a_union_keeps_the_rows_aligned(model):
    union = make_union(model, stc.SVOVectorizer(CORPUS, composition="add"))
    assert (
        union.set_output(transform="pandas")
        .fit_transform(FRAME)
        .index.equals(FRAME.index)
    )


def test_pipeline_memory(model, tmp_path):
    expected = make_pipeline(
        *dict(clone(model).steps).values(), "passthrough"
    ).fit_transform(FRAME)
    for _ in range(2):
        steps = dict(clone(model).steps).values()
        cached = make_pipeline(*steps, "passthrough", memory=str(tmp_path))
        assert_array_equal(cached.fit_transform(FRAME), expected)


@pytest.mark.slow
def test_parallel_search_in_front_of_a_classifier(model):
    search = GridSearchCV(
        make_pipeline(model, LogisticRegression()),
        {"logisticregression__fit_intercept": [True, False]},
        cv=2,
        n_jobs=2,
        error_score="raise",
    )
    assert search.fit(FRAME, LABELS).best_score_ > 0.8


def test_counts_equal_repeated_rows_in_any_order(model):
    repeated = FRAME.loc[FRAME.index.repeat(FRAME["count"])].assign(count=1)
    never = pd.DataFrame([("noun0", "verb0", "noun0", 0)], columns=FRAME.columns)
    shuffled = pd.concat([repeated, never]).sample(frac=1, random_state=0)
    assert_array_equal(
        clone(model).fit(shuffled).transform(FRAME), model.fit(FRAME).transform(FRAME)
    )


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([stc.SVOComposer()], "no word step"),
        ([stc.TuckerCoreBuilder()], "no word step"),
        ([*nmf(), stc.SVOComposer()], "needs verb matrices"),
        ([*nmf(), lookup()], "first step"),
        ([lookup(), stc.TuckerCoreBuilder(), *nmf()], "before the verb step"),
        ([*nmf(), stc.TuckerCoreBuilder(), stc.LogisticVerbMatrix()], "another verb"),
        ([*nmf(), stc.SVOComposer("add"), stc.TuckerCoreBuilder()], "order of steps"),
        ([*nmf(), LogisticRegression()], "add an SVOComposer"),
        ([*nmf(), Normalizer()], "OnWords"),
        ([*nmf(), stc.SVOComposer("sum")], "method must be one of"),
        ([*nmf(), stc.TuckerCoreBuilder("tfidf")], "weighting must be"),
        ([stc.WordLookup(CORPUS)], "corpus.contexts"),
    ],
)
def test_mistakes_name_the_way_out(steps, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make_pipeline(*steps).fit(FRAME, LABELS)


def test_fit_says_which_triples_it_leaves_out():
    model = clone(MODELS["2013"]).set_params(tuckercorebuilder__weighting="count")
    with pytest.warns(UserWarning, match="'zzz' .noun.. Their triples are left out"):
        model.fit([("zzz", "new", "noun0"), ("noun0", "verb0", "noun1")])
    assert model[3].verbs_.tolist() == ["verb0"]
    with pytest.raises(ValueError, match="no triple to learn from"):
        model.fit([(stc.ABSENT, "verb0", "noun1")])
