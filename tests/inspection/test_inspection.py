import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import sktensorcomp as stc
from sktensorcomp import (
    SVOVectorizer,
    explain_similarity,
    most_similar_verbs,
    top_factor_pairs,
)
from sktensorcomp.compose import FORMULAS

PHRASE, OTHER = ("noun0", "verb0", "noun1"), ("noun4", "verb4", "noun2")


@pytest.fixture(scope="module")
def model():
    return SVOVectorizer.van_de_cruys_2013(stc.datasets.make_corpus(), 4).fit()


def test_neighbours_are_cosines_with_the_bare_verb_matrices(model):
    verbs = model.pipeline_["verbs"]
    slices = verbs.core_.reshape(12, -1)
    cosines = slices @ model.transform([PHRASE])[0] / np.linalg.norm(slices, axis=1)
    expected = dict(zip(verbs.verbs_, cosines, strict=True))
    del expected["verb0"]
    found = most_similar_verbs(model, "Noun0 VERB0 noun1", 99)
    assert dict(found) == pytest.approx(expected, abs=1e-6)
    assert found == sorted(found, key=lambda item: -item[1])


def test_candidates_can_take_the_phrases_arguments(model):
    ((verb, cosine),) = most_similar_verbs(
        model, PHRASE, 1, contextualize_landmark=True
    )
    a, b = model.transform([PHRASE, ("noun0", verb, "noun1")])
    assert cosine == pytest.approx(a @ b)


@pytest.mark.parametrize("of", ["phrase", "arguments", "verb"])
def test_factor_pairs_are_the_largest_entries(model, of):
    table = model.pipeline_["words"].table_
    W, V = table.noun_rows, model.pipeline_["verbs"].core_[0]
    Y = np.outer(*W[table.nouns.ids(PHRASE[::2])])
    matrix = {"phrase": Y * V, "arguments": Y, "verb": V}[of]
    pairs = top_factor_pairs(model, PHRASE, 3, of=of, n_words=2)
    expected = np.sort(matrix.ravel())[:-4:-1] / np.linalg.norm(matrix)
    assert_allclose([pair.value for pair in pairs], expected, atol=1e-6)
    i, j, subjects, objects, _ = pairs[0]
    assert matrix[i, j] == matrix.max()
    assert subjects[0] == table.nouns[W[:, i].argmax()]
    assert objects[0] == table.nouns[W[:, j].argmax()]


@pytest.mark.parametrize("method", FORMULAS)
@pytest.mark.parametrize(
    "params", [{}, {"contextualize_landmark": False}, {"metric": "inner"}]
)
def test_contributions_sum_to_the_similarity(corpus, method, params):
    composer = stc.SVOComposer(method, normalize=False)
    model = stc.PhraseSimilarity(SVOVectorizer(corpus, composition=composer), **params)
    (similarity,) = model.fit([PHRASE + OTHER]).predict([PHRASE + OTHER])
    *listed, rest = explain_similarity(model, PHRASE, OTHER, k=10**6, n_words=1)
    assert sum(pair.value for pair in listed) == pytest.approx(similarity, 1e-3, 1e-6)
    *top, rest = explain_similarity(model, PHRASE, OTHER, k=2, n_words=1)
    assert top == listed[:2]
    assert rest.value == pytest.approx(sum(pair.value for pair in listed[2:]))


def test_any_fitted_model_can_be_inspected(corpus):
    X, y = corpus.triples, np.arange(len(corpus.triples)) % 2
    words = stc.PMIWeighter(), stc.KLNMF(4, random_state=0)
    for model in (
        make_pipeline(SVOVectorizer(corpus), LogisticRegression()),
        make_pipeline(*words, stc.LogisticVerbMatrix()),
        make_pipeline(stc.PMIWeighter(), stc.SVOComposer("add")),
        make_pipeline(*words),
    ):
        model.fit(X, y)
        assert len(most_similar_verbs(model, PHRASE, 3)) == 3
        assert len(top_factor_pairs(model, "verb0", 3)) == 3


def test_mistakes(model, corpus):
    with pytest.raises(NotFittedError):
        most_similar_verbs(SVOVectorizer(corpus), PHRASE)
    with pytest.raises(TypeError, match="no word steps"):
        most_similar_verbs(LogisticRegression().fit([[0], [1]], [0, 1]), PHRASE)
    with pytest.raises(ValueError, match="subject, verb and object"):
        most_similar_verbs(model, "two words")
    assert top_factor_pairs(model, "zzz") == []


def test_features_of_later_steps_are_not_explained(corpus):
    model = make_pipeline(SVOVectorizer(corpus), PCA(2)).fit(corpus.triples)
    with pytest.raises(ValueError, match="ends in its composer"):
        explain_similarity(model, PHRASE, OTHER)


def test_a_noun_near_none_of_a_verbs_groups_still_ranks_them(corpus):
    pairs = top_factor_pairs(SVOVectorizer(corpus).fit(), "noun1 verb0 noun2", 2)
    assert min(pair.value for pair in pairs) > 0


def test_a_factor_is_named_only_by_nouns_that_have_it():
    table = stc.WordTable.from_vectors({"cat": [1, 0], "rat": [0, 2], "hen": [0, 1]})
    steps = make_pipeline(stc.WordLookup(table), stc.TuckerCoreBuilder("count"))
    (pair,) = top_factor_pairs(steps.fit([("cat", "eat", "rat")]), "eat", k=1)
    assert (pair.subject_words, pair.object_words) == (("cat",), ("rat", "hen"))


def test_wrappers_do_not_hide_a_model(corpus):
    fitted = SVOVectorizer(corpus).fit()
    texts = stc.TextVectorizer(fitted)
    assert most_similar_verbs(texts, PHRASE) == most_similar_verbs(fitted, PHRASE)
    reduced = FrozenEstimator(make_pipeline(fitted, FunctionTransformer()))
    similarity = stc.PhraseSimilarity(reduced).fit([PHRASE + OTHER])
    assert similarity.score_samples([PHRASE]) == fitted.score_samples([PHRASE])
