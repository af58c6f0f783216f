"""Parameters, weights and labels, as scikit-learn's users expect them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler

import sktensorcomp as stc

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

TABLE = stc.WordTable(["a", "b"], np.array([[1.0, 0], [0, 2]]))
PHRASES = [("a", "v", "b"), ("b", "v", "a"), ("a", "v", "b")]


@pytest.mark.parametrize(
    "make",
    [
        lambda corpus: stc.SVOVectorizer.pretrained(),
        lambda corpus: stc.SVOVectorizer.pretrained(composition="add"),
        lambda corpus: stc.SVOVectorizer(corpus),
        lambda corpus: stc.SVOVectorizer(corpus, composition="relational"),
        lambda corpus: stc.SVOVectorizer.van_de_cruys_2013(corpus, 3),
    ],
)
def test_setting_the_parameters_that_it_shows_changes_nothing(corpus, make):
    model, X = make(corpus), corpus.triples[:20]
    before, expected = repr(model), clone(model).fit_transform(X)
    assert repr(model.set_params(**model.get_params())) == before
    assert_array_equal(model.fit_transform(X), expected)
    for name, value in model.get_params().items():
        step, _, own = name.partition("__")
        if step in ("verbs", "composition") and own and value not in (None, "warn"):
            assert model.pipeline_[step].get_params()[own] == value


def test_a_frame_in_place_of_a_corpus_is_named(corpus):
    with pytest.raises(TypeError, match=r"Corpus\.from_tables"):
        clone(stc.SVOVectorizer(corpus.triples.to_pandas())).fit()


def test_a_setting_of_the_pretrained_verbs_keeps_them():
    X = [("chef", "was born in", "Leeds")]
    model = stc.SVOVectorizer.pretrained().set_params(verbs__n_jobs=1)
    expected = stc.SVOVectorizer.pretrained().fit_transform(X)
    assert_array_equal(clone(model).fit_transform(X), expected)
    assert model.fit().pipeline_["verbs"].n_jobs == 1
    with pytest.raises(ValueError, match="Invalid parameter 'prior'"):
        model.set_params(verbs__prior=0)
    with pytest.raises(ValueError, match=r"only the pretrained word.*RoleVectorB"):
        model.set_params(words=StandardScaler()).fit()


@pytest.mark.parametrize("order", [1, -1])
def test_a_nested_parameter_goes_to_the_step_that_the_others_choose(corpus, order):
    settings = [("verbs__rank", 2), ("composition__method", "copy_object")][::order]
    model = clone(stc.SVOVectorizer(corpus).set_params(**dict(settings)))
    assert repr(model.verbs) == "TuckerCoreBuilder(rank=2)"
    with pytest.raises(ValueError, match=r"verbs is 'passthrough'\. Set verbs"):
        stc.SVOVectorizer(corpus).set_params(composition="add", verbs__rank=2)


def flat():
    steps = stc.PMIWeighter(), stc.KLNMF(random_state=0), stc.TuckerCoreBuilder()
    return make_pipeline(*steps, stc.SVOComposer())


def test_metadata_routing_changes_no_score(corpus):
    def scores():
        search = GridSearchCV(flat(), {"klnmf__n_components": [1, 4]}, cv=2)
        return search.fit(corpus.triples).cv_results_["mean_test_score"]

    expected = scores()
    with config_context(enable_metadata_routing=True):
        assert_array_equal(scores(), expected)
    assert expected[1] > 0.7


def test_score_takes_weights_and_warns_about_labels(corpus):
    test, train = corpus.triples[:200], corpus.triples[200:]
    model = flat().set_params(klnmf__n_components=2).fit(train)
    weights = np.arange(200) % 5
    weighted = model.score(test, sample_weight=weights)
    assert weighted == model.score(test.with_columns(test["count"] * weights))
    assert weighted != model.score(test)
    with pytest.warns(UserWarning, match="y is not used"):
        assert model.score(test, weights > 1) == model.score(test)
    assert not hasattr(stc.SVOVectorizer(corpus).fit(), "score")


def test_the_input_columns_are_noted(corpus):
    frame, model = corpus.triples.to_pandas(), stc.SVOVectorizer(corpus)
    for fitted in (clone(model).fit(frame), make_pipeline(model).fit(frame)):
        assert fitted.n_features_in_ == 4
        assert fitted.feature_names_in_.tolist() == list(frame.columns)
    model.fit([("noun0", "verb0", "noun1")])
    assert model.n_features_in_ == 3
    assert not hasattr(model, "feature_names_in_")
    assert not hasattr(model.fit(), "n_features_in_")


@pytest.mark.parametrize("routed", [False, True])
def test_a_labelled_row_counts_by_its_weight(routed):
    labels, weights = [1, 0, 0], [1, 2, 3]
    model = make_pipeline(stc.WordLookup(TABLE), stc.LogisticVerbMatrix("labels"))
    expected = clone(model).fit(
        np.repeat(PHRASES, weights, 0), np.repeat(labels, weights)
    )
    with config_context(enable_metadata_routing=routed):
        if routed:
            model[-1].set_fit_request(sample_weight=True)
        prefix = "" if routed else "logisticverbmatrix__"
        model.fit(PHRASES, labels, **{f"{prefix}sample_weight": weights})
    assert_allclose(model[-1].verb_matrices_, expected[-1].verb_matrices_)
    assert model.predict(PHRASES[:1]) == 0


@pytest.mark.parametrize("weights", [[1, 2], [1, -1, 1], [1, np.nan, 1]])
def test_bad_weights_are_refused(weights):
    phrases = stc.WordLookup(TABLE).fit_transform(PHRASES)
    with pytest.raises(ValueError, match="sample_weight"):
        stc.TuckerCoreBuilder().fit(phrases, sample_weight=weights)


@pytest.mark.parametrize("routed", [False, True])
def test_weights_reach_the_transformer_of_words(routed):
    phrases = stc.WordLookup(TABLE).fit_transform(
        [("a", "v", "a"), *[("b", "v", "b")] * 2]
    )
    with config_context(enable_metadata_routing=routed):
        scaler = StandardScaler()
        step = stc.OnWords(
            scaler.set_fit_request(sample_weight=True) if routed else scaler
        )
        for X, weights in (
            (TABLE.noun_rows, [3, 1]),
            (phrases, [3, 1]),
            (phrases, [3, 0, 2]),
        ):
            step.fit(X, sample_weight=weights)
            assert_allclose(step.transformer_.mean_, [0.75, 0.5])
        assert_allclose(step.fit(phrases).transformer_.mean_, [0.5, 1])


@pytest.mark.parametrize(
    "labels",
    [
        [1, np.nan, 1],
        np.array([1, np.nan, 0]),
        ["yes", np.nan, "yes"],
        ["yes", None, "no"],
        pd.Series([True, pd.NA, False], dtype="boolean"),
    ],
)
def test_a_missing_label_is_refused(labels):
    model = make_pipeline(stc.WordLookup(TABLE), stc.LogisticVerbMatrix("labels"))
    with pytest.raises(ValueError, match="label in row 1"):
        model.fit(PHRASES, labels)


@pytest.mark.parametrize(
    "words",
    [
        StandardScaler(),
        KMeans(3, random_state=0),
        make_pipeline(StandardScaler(), PCA(3)),
        make_union(PCA(2), make_pipeline(PCA(3), KMeans(2, random_state=0))),
        make_column_transformer((StandardScaler(), slice(0, 4))),
        stc.OnWords(StandardScaler()),
    ],
    ids=lambda words: type(words).__name__,
)
@pytest.mark.parametrize("flat", [True, False])
def test_weights_for_a_classifier_pass_the_other_steps_by(corpus, words, flat):
    X = corpus.triples[:40]
    y, weights = np.arange(40) % 2, np.arange(40.0)
    verbs, composer = stc.TuckerCoreBuilder(), stc.SVOComposer("copy_object")
    steps = [stc.PMIWeighter(), stc.OnWords(words), verbs, composer]
    if not flat:
        steps = [
            stc.SVOVectorizer(corpus, words=words, verbs=verbs, composition=composer)
        ]
    model = make_pipeline(*steps, LogisticRegression())
    expected = clone(model).fit(X, y, logisticregression__sample_weight=weights)
    with config_context(enable_metadata_routing=True):
        model[-1].set_fit_request(sample_weight=True)
        model.fit(X, y, sample_weight=weights)
    assert_allclose(model.predict_proba(X), expected.predict_proba(X), atol=1e-5)


def test_the_words_can_have_weights_of_their_own_under_an_alias():
    with config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight="of_words")
        classifier = LogisticRegression().set_fit_request(sample_weight=True)
        model = make_pipeline(stc.OnWords(scaler), classifier)
        model.fit(TABLE.noun_rows, [0, 1], sample_weight=[1, 9], of_words=[3, 1])
    assert_allclose(model[0].transformer_.mean_, [0.75, 0.5])


def test_as_many_weights_as_phrases_are_the_phrases_own():
    phrases = stc.WordLookup(TABLE).fit_transform([("b", "v", "b"), ("a", "v", "a")])
    step = stc.OnWords(StandardScaler()).fit(phrases, sample_weight=[1, 3])
    assert_allclose(step.transformer_.mean_, [0.75, 0.5])


def test_an_edited_default_step_stays_as_it_was_edited(corpus):
    model = stc.SVOVectorizer(corpus).set_params(composition__normalize=False)
    model.composition.set_params(method="add")
    for each in (clone(model), model):
        assert each.set_params(n_jobs=1).composition.method == "add"
