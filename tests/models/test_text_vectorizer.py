import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from sktensorcomp import (
    KLNMF,
    Corpus,
    PMIWeighter,
    SVOVectorizer,
    TextVectorizer,
    load_model,
    save_model,
)
from sktensorcomp.models import _text_vectorizer

spacy = pytest.importorskip("spacy")


def document(triples):
    """A parsed text of one sentence per triple, after one that has none."""
    words = ["hello", *(word for triple in triples for word in triple)]
    return spacy.tokens.Doc(
        spacy.vocab.Vocab(),
        words=words,
        pos=["INTJ"] + ["PROPN", "VERB", "NOUN"] * len(triples),
        deps=["ROOT"] + ["nsubj", "ROOT", "dobj"] * len(triples),
        heads=[0, *(2 + 3 * (i // 3) for i in range(3 * len(triples)))],
    )


@pytest.fixture
def groups(corpus):
    triples = [row[:3] for row in corpus.triples.rows()[::50]]
    return [[], triples[:3], triples[3:4], [], triples[4:8], []]


@pytest.fixture
def docs(groups):
    return list(map(document, groups))


@pytest.fixture
def vectorizer(corpus):
    words = make_pipeline(PMIWeighter(), KLNMF(3))
    featurizer = SVOVectorizer(corpus, words=words, composition="add")
    return TextVectorizer(featurizer, units="triples")


@pytest.mark.parametrize("pooling", ["mean", "sum", "max"])
@pytest.mark.parametrize("values_per_chunk", [6, 1000])
def test_pools_each_texts_triples(
    pooling, values_per_chunk, vectorizer, groups, docs, monkeypatch
):
    monkeypatch.setattr(_text_vectorizer, "_VALUES_PER_CHUNK", values_per_chunk)
    signed = make_pipeline(vectorizer.featurizer, StandardScaler())
    features = vectorizer.set_params(featurizer=signed, pooling=pooling).fit_transform(
        docs
    )
    for row, triples in zip(features, groups, strict=True):
        each = vectorizer.featurizer_.transform(triples) if triples else [[0, 0, 0]]
        assert_allclose(row, getattr(np, pooling)(each, axis=0), atol=1e-6)
    assert_array_equal(vectorizer.transform(iter(docs)), features)
    with pytest.warns(UserWarning, match="every row is zeros.*units='phrases'"):
        assert_array_equal(vectorizer.transform(docs[:1]), features[:1], strict=True)
    assert vectorizer.transform([]).shape == (0, 3)


def test_featurizer_may_learn_from_the_texts(docs, groups):
    features = TextVectorizer(
        OneHotEncoder(), units="triples", pooling="sum"
    ).fit_transform(docs)
    assert features.sum(axis=1).tolist() == [3 * len(triples) for triples in groups]


def test_clone_and_pickle(vectorizer, docs):
    features = vectorizer.fit_transform(docs)
    assert not hasattr(vectorizer.featurizer, "pipeline_")
    assert_array_equal(pickle.loads(pickle.dumps(vectorizer)).transform(docs), features)
    with pytest.raises(NotFittedError):
        clone(vectorizer).transform(docs)
    assert_array_equal(clone(vectorizer).fit(docs).transform(docs), features)


def test_parameters_of_the_default_featurizer():
    assert TextVectorizer().get_params()["featurizer__random_state"] == 0
    vectorizer = TextVectorizer().set_params(featurizer__composition="add")
    assert clone(vectorizer).featurizer.composition == "add"
    assert TextVectorizer().get_params()["featurizer__composition"] is None
    assert clone(vectorizer).featurizer.corpus is None
    vectorizer.set_params(featurizer__composition__normalize=False)
    assert not vectorizer.featurizer.composition.normalize


def test_the_defaults_tell_ordinary_sentences_apart():
    pytest.importorskip("en_core_web_sm", reason="needs spaCy's English model")
    texts = [
        "The drug cures colds.",
        "The drug does not cure colds.",
        "No drug cures colds.",
        "It is not true that the drug cures colds.",
        "There is no drug that cures colds.",
        "There is no drug that causes colds.",
        "Prices rose.",
        "She is a doctor.",
        "Thanks a lot!",
    ]
    features = TextVectorizer().fit_transform(texts)
    assert features.any(axis=1).all()
    assert np.triu(cosine_similarity(features), 1).max() < 0.98


def test_output_has_names_and_the_inputs_index(vectorizer, docs):
    texts = pd.Series(docs, index=list("uvwxyz"))
    features = vectorizer.fit_transform(texts)
    names = vectorizer.featurizer_.get_feature_names_out()
    expected = pd.DataFrame(features, texts.index, names)
    with config_context(transform_output="pandas"):
        pd.testing.assert_frame_equal(clone(vectorizer).fit_transform(texts), expected)
    vectorizer.set_output(transform="pandas")
    pd.testing.assert_frame_equal(vectorizer.transform(texts), expected)
    vectorizer.set_output(transform="polars")
    assert vectorizer.transform(texts).columns == list(names)


def test_in_a_column_transformer(vectorizer, docs):
    frame = pd.DataFrame({"text": pd.Series(docs), "size": range(6)})
    model = make_column_transformer((vectorizer, "text"), remainder="passthrough")
    assert_allclose(model.fit_transform(frame)[:, :3], vectorizer.fit_transform(docs))


def test_a_frame_of_one_column(vectorizer, docs):
    frame = pd.DataFrame({"text": pd.Series(docs)})
    features = vectorizer.fit_transform(docs)
    for table in (frame, frame.to_numpy(), [[doc] for doc in docs]):
        assert_array_equal(clone(vectorizer).fit_transform(table), features)


def test_a_fitted_featurizer_is_kept(vectorizer, docs):
    features = vectorizer.fit_transform(docs)
    frozen = TextVectorizer(FrozenEstimator(vectorizer.featurizer_), units="triples")
    assert_array_equal(frozen.fit_transform(docs), features)
    assert frozen.featurizer_.estimator is vectorizer.featurizer_


@pytest.mark.filterwarnings("ignore:Found no")
def test_a_fitted_featurizer_needs_no_fit(vectorizer, docs, tmp_path):
    features, fitted = vectorizer.fit_transform(docs), vectorizer.featurizer_
    save_model(fitted, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    for featurizer in (fitted, FrozenEstimator(fitted), loaded):
        model = TextVectorizer(featurizer, units="triples")
        assert_array_equal(model.transform(docs), features, strict=True)
        assert_array_equal(model.transform(docs[:1]), features[:1])
        assert len(model.get_feature_names_out()) == 3
        assert_array_equal(clone(model).fit(docs).transform(docs), features)


def test_zeros_from_a_fitted_pipeline_that_names_no_feature(vectorizer, docs):
    fitted = clone(vectorizer).fit(docs).featurizer_
    featurizer = make_pipeline(fitted, FunctionTransformer(np.abs))
    expected = TextVectorizer(featurizer, units="triples").transform(docs)
    empty = [docs[np.flatnonzero(~expected.any(axis=1))[0]]]
    with pytest.warns(UserWarning, match="Found no"):
        found = TextVectorizer(featurizer, units="triples").transform(empty)
    assert found.tolist() == [[0] * expected.shape[1]]


def test_foreign_labels_are_named(vectorizer, docs):
    german = spacy.tokens.Doc(
        docs[0].vocab,
        ["Katzen", "jagen", "Mäuse"],
        pos=["NOUN", "VERB", "NOUN"],
        deps=["sb", "ROOT", "oa"],
        heads=[1, 1, 1],
    )
    cause = "'sb', 'oa' in place of"
    with pytest.raises(ValueError, match=cause):
        vectorizer.fit([german])
    vectorizer.set_params(featurizer__handle_unknown="subword")
    for units in ("triples", "phrases"):
        vectorizer.set_params(units=units).fit(docs)
        with pytest.warns(UserWarning, match=cause):
            vectorizer.transform([german])


@pytest.mark.parametrize("units", ["triples", "phrases"])
def test_any_column_of_raw_texts(units):
    pytest.importorskip("en_core_web_sm", reason="needs spaCy's English model")
    texts = ["The cats chased the mice.", "The firm hired a worker."]
    model = TextVectorizer(OneHotEncoder(handle_unknown="ignore"), units=units)
    features = model.fit_transform(texts)
    for frame in (pd.DataFrame({"text": texts}), pl.DataFrame({"text": texts})):
        columns = make_column_transformer((model, ["text"]))
        assert_array_equal(columns.fit_transform(frame), features)
    for table in (np.array(texts)[:, None], pd.DataFrame(texts)):
        assert_array_equal(model.transform(table), features)
    with pytest.warns(UserWarning, match="UTF-8.*text 2"):
        assert_array_equal(model.transform([*texts, "caf\udce9"])[:2], features)
    pa = pytest.importorskip("pyarrow")
    for column in (
        pa.table({"text": texts}),
        pa.array(texts),
        pa.chunked_array([texts]),
    ):
        assert_array_equal(model.transform(column), features)


@pytest.mark.filterwarnings("ignore:.*1,000 words")
def test_whole_phrases_give_zeros_only_for_a_text_with_no_word(corpus, docs):
    def unparsed(words):
        n = len(words)
        return spacy.tokens.Doc(
            docs[0].vocab, words, pos=["X"] * n, deps=["dep"] * n, heads=[0] * n
        )

    model = TextVectorizer().set_params(featurizer__corpus=corpus)
    others = [["a"] * 1001, ["?", "!"], [], ["Thanks"], ["2026"]]
    features = model.fit_transform([docs[1], *map(unparsed, others)])
    assert features.any(axis=1).tolist() == [True, True, False, False, True, True]
    assert len(np.unique(features, axis=0)) == 5


def test_overlong_sentence_is_left_out(vectorizer, docs):
    n = 1001
    long = spacy.tokens.Doc(
        docs[0].vocab, ["a"] * n, pos=["X"] * n, deps=["dep"] * n, heads=[0] * n
    )
    with pytest.warns(UserWarning, match="1,000 words.*text 1"):
        features = vectorizer.fit_transform([docs[1], long])
    assert features.any(axis=1).tolist() == [True, False]


def test_bad_input(vectorizer, docs):
    for one in ("Cats chase mice.", docs[1]):
        with pytest.raises(ValueError, match="Put it in a list"):
            vectorizer.fit(one)
    with pytest.raises(TypeError, match="Text 1 is None"):
        vectorizer.fit([docs[1], None])
    with pytest.raises(TypeError, match=r"shape \(1, 2\)"):
        vectorizer.fit(pd.DataFrame({"text": ["Cats chase mice."], "label": [1]}))
    with pytest.raises(ValueError, match="units must be one of"):
        clone(vectorizer).set_params(units="words").fit(docs)
    with pytest.raises(ValueError, match="None of the texts has"):
        vectorizer.fit(docs[:1])
    with pytest.raises(ValueError, match="pooling must be one of"):
        vectorizer.set_params(pooling="median").fit(docs)


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pl.Series])
def test_classifies_raw_text(container):
    pytest.importorskip("en_core_web_sm", reason="needs spaCy's English model")
    corpus = Corpus.from_tables(
        triples=[("cat", "chase", "mouse"), ("firm", "hire", "worker")]
    )
    featurizer = SVOVectorizer(corpus, words=PMIWeighter(), composition="add")
    model = make_pipeline(TextVectorizer(featurizer), LogisticRegression())
    texts = ["The cats chased the mice.", "The firm hired a worker."]
    model.fit(container(texts), ["pets", "work"])
    passives = ["Workers were hired by the firm.", "A mouse was chased by the cat."]
    assert model.predict(container(passives)).tolist() == ["work", "pets"]


def test_unknown_words_warn_once_however_many_chunks(vectorizer, docs, monkeypatch):
    monkeypatch.setattr(_text_vectorizer, "_VALUES_PER_CHUNK", 3)
    vectorizer.set_params(featurizer__handle_unknown="warn").fit(docs)
    text = document([("noun1", "verb1", "zornlet"), ("noun1", "verb1", "qux")])
    with pytest.warns(UserWarning, match="affects 2 of 2 rows") as caught:
        vectorizer.transform([text])
    assert len(caught) == 1
