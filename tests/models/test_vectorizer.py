import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline, make_union

import sktensorcomp as stc
from sktensorcomp import KLNMF, PMIWeighter, SVOComposer, SVOVectorizer
from sktensorcomp.compose import FORMULAS
from sktensorcomp.datasets import make_corpus
from sktensorcomp.models._presets import PretrainedVerbs

pytestmark = pytest.mark.filterwarnings(
    "error::UserWarning", "ignore::sklearn.exceptions.ConvergenceWarning"
)

PHRASES = [("noun0", "verb0", "noun1"), ("noun1", "verb1", "noun2")]


@pytest.fixture
def fits(monkeypatch):
    """The names of the classes whose corpus work has run in this process."""
    names = []

    def counting(method):
        def wrapper(self, *args, **kwargs):
            names.append(type(self).__name__)
            return method(self, *args, **kwargs)

        return wrapper

    monkeypatch.setattr(KLNMF, "fit_transform_rows", counting(KLNMF.fit_transform_rows))
    for step in (stc.TuckerCoreBuilder, stc.LogisticVerbMatrix):
        monkeypatch.setattr(step, "learn", counting(step.learn))
    return names


def designs_search(corpus, **params):
    rng = np.random.default_rng(0)
    phrases = corpus.triples.drop("count").to_numpy()
    pairs = np.tile(rng.choice(phrases, 60), 2)
    pairs[:, 4] = rng.choice(corpus.contexts.verbs, 60)
    ratings = rng.random(60)
    return GridSearchCV(
        stc.PhraseSimilarity(
            SVOVectorizer(corpus, words=make_pipeline(PMIWeighter(), KLNMF()))
        ),
        {
            "featurizer__words__klnmf__n_components": [20, 100],
            "featurizer__verbs": [stc.TuckerCoreBuilder(), stc.LogisticVerbMatrix()],
            "featurizer__composition": ["relational", "frobenius_add"],
        },
        cv=GroupKFold(5),
        error_score="raise",
        **params,
    ).fit(pairs, ratings, groups=np.arange(60))


def test_a_search_fits_each_distinct_model_once(corpus, fits):
    serial = designs_search(corpus).cv_results_["mean_test_score"]
    assert sorted(fits) == sorted(
        ["KLNMF", "LogisticVerbMatrix", "TuckerCoreBuilder"] * 2
    )
    assert len(set(serial)) == 8


@pytest.mark.slow
def test_a_search_gives_the_same_scores_in_workers(corpus):
    searches = (designs_search(corpus, n_jobs=n).cv_results_ for n in (None, 2))
    assert_allclose(*(each["mean_test_score"] for each in searches), atol=1e-6)


def test_unseeded_fits_are_not_remembered(corpus, fits):
    for _ in range(2):
        SVOVectorizer.van_de_cruys_2013(corpus, 3, random_state=None).fit()
    assert fits == ["KLNMF", "TuckerCoreBuilder"] * 2


def test_corpora_that_share_a_table_do_not_share_verbs(corpus):
    other = stc.Corpus.from_tables(corpus.contexts, corpus.triples[::2])
    first, second = (SVOVectorizer(c).fit_transform(PHRASES) for c in (corpus, other))
    assert not np.array_equal(first, second)


def test_memory_outlives_the_corpus(tmp_path, fits):
    first, second = (
        SVOVectorizer.van_de_cruys_2013(make_corpus(), 3, memory=str(tmp_path)).fit()
        for _ in range(2)
    )
    assert fits == ["KLNMF", "TuckerCoreBuilder"]
    assert_array_equal(first.transform(PHRASES), second.transform(PHRASES))


def test_it_is_the_five_step_pipeline(corpus):
    words = stc.WordLookup(corpus.contexts), PMIWeighter(), KLNMF(4, random_state=0)
    pipeline = make_pipeline(*words, stc.TuckerCoreBuilder(), SVOComposer())
    assert_array_equal(
        SVOVectorizer.van_de_cruys_2013(corpus, 4).fit_transform(PHRASES),
        pipeline.fit(corpus.triples).transform(PHRASES),
    )


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"words": make_pipeline(PMIWeighter(), KLNMF(4))},
        {"words": PCA(5)},
        {"words": "passthrough"},
        {"verbs": stc.TuckerCoreBuilder()},
        {"verbs": stc.LogisticVerbMatrix()},
        {"verbs": stc.DistributionalVerbMatrix()},
        {"verbs": "passthrough"},
        *({"composition": method} for method in FORMULAS),
        {"composition": make_union(SVOComposer("add"), SVOComposer("copy_object"))},
        {"composition": make_pipeline(SVOComposer(), PCA(3))},
    ],
    ids=str,
)
def test_setting_one_part_gives_a_working_model(corpus, params):
    model = SVOVectorizer(corpus, **params).fit()
    # Five phrases like the first, in turn with five like the second.
    rows = [
        (f"noun{i + j}", f"verb{j}", f"noun{i + j + 1}")
        for i in range(0, 24, 4)
        for j in (0, 1)
    ]
    features = model.transform(rows)
    assert features.shape[1] == len(model.get_feature_names_out())
    distances = np.linalg.norm(features - features[0], axis=1)
    assert distances[2::2].mean() < distances[3::2].mean()


def test_vectors_and_tiny_corpora_work_with_the_defaults(corpus):
    rng = np.random.default_rng(0)
    words = corpus.contexts.nouns + corpus.contexts.verbs
    table = stc.WordTable.from_vectors({word: rng.normal(size=7) for word in words})
    for source in ((table, corpus.triples), (None, PHRASES), (None, PHRASES[:1])):
        features = SVOVectorizer(stc.Corpus.from_tables(*source)).fit_transform(
            PHRASES[:1]
        )
        assert_allclose(np.linalg.norm(features), 1, rtol=1e-5)


def test_the_2014_model_is_one_call(corpus):
    assert SVOVectorizer.polajnar_2014(corpus).fit_transform(PHRASES).shape == (2, 40)


def test_nested_parameters_of_the_defaults(corpus):
    model = SVOVectorizer(corpus)
    assert model.get_params()["composition__normalize"] is True
    model.set_params(composition="add", composition__normalize=False)
    model.set_params(words__pmiweighter__shift=0.25)
    params = clone(model).get_params()
    assert params["composition__method"] == "add"
    assert params["words__pmiweighter__shift"] == 0.25
    assert SVOVectorizer(corpus).get_params()["words__pmiweighter__shift"] != 0.25


def test_a_parameter_of_a_learning_step_makes_the_pretrained_model_learn():
    assert isinstance(
        SVOVectorizer().set_params(verbs__n_jobs=1).verbs, PretrainedVerbs
    )
    verbs = SVOVectorizer().set_params(verbs__prior=0.5).verbs
    assert (type(verbs), verbs.prior) == (stc.RoleVectorBuilder, 0.5)
    words = SVOVectorizer().set_params(words__pmiweighter__shift=0.25).words
    assert words["pmiweighter"].shift == 0.25


def test_three_columns_of_a_wider_frame(corpus):
    frame = pd.DataFrame(PHRASES, [7, 3], ["who", "does", "what"]).assign(year=[1, 2])
    columns = make_column_transformer(
        (SVOVectorizer(corpus), ["who", "does", "what"]), remainder="passthrough"
    )
    result = columns.set_output(transform="pandas").fit_transform(frame)
    assert result.index.tolist() == [7, 3]
    assert_allclose(result.iloc[:, :-1], SVOVectorizer(corpus).fit_transform(PHRASES))


def test_settings_are_handed_down(corpus, capsys):
    model = SVOVectorizer.van_de_cruys_2013(
        corpus, 3, handle_unknown="error", n_jobs=1, verbose=True
    ).fit()
    assert model.pipeline_["verbs"].n_jobs == 1
    assert model.verbs.n_jobs is None
    out, err = capsys.readouterr()
    assert out == ""
    assert "Verb matrices" in err
    with pytest.raises(ValueError, match="1 unknown word"):
        model.transform([("zzz", "verb0", "noun0")])


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"corpus": "counts.corpus"}, "Corpus.load"),
        ({"verbs": "tucker"}, "transformer"),
    ],
)
def test_wrong_types(corpus, params, message):
    with pytest.raises(TypeError, match=message):
        SVOVectorizer(corpus).set_params(**params).fit()


def test_the_notebook_repr_is_small(corpus):
    assert len(SVOVectorizer(corpus).fit()._repr_html_()) < 100_000


@pytest.mark.parametrize("method", ["copy_object", "copy_subject", "frobenius_add"])
def test_matrix_methods_default_to_matrices_that_see_both_arguments(corpus, method):
    model = SVOVectorizer(corpus, composition=method).fit()
    assert np.linalg.matrix_rank(model.pipeline_["verbs"].verb_matrices_).min() > 1


def test_a_frozen_word_model_is_used_and_left_alone(corpus):
    pca = PCA(3).fit(corpus.contexts.noun_rows.toarray()[:9])
    model = SVOVectorizer(corpus, words=FrozenEstimator(pca), composition="add").fit()
    expected = pca.transform(corpus.contexts.verb_rows)
    assert_allclose(model.pipeline_["words"].table_.verb_rows, expected, atol=1e-3)
    assert pca.random_state is None


def test_iterators_and_series(corpus):
    model = SVOVectorizer(corpus)
    assert len(model.fit_transform(iter(PHRASES))) == 2
    union = make_union(model, model.pipeline_).set_output(transform="pandas")
    assert union.fit_transform(pd.Series(PHRASES, [7, 3])).index.tolist() == [7, 3]
