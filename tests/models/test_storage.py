import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import sktensorcomp as stc
from sktensorcomp import Corpus, SVOVectorizer, load_model, save_model

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

STORED = Path(__file__).parents[1] / "stored"
PHRASES = [("noun0", "verb0", "noun1"), (stc.ABSENT, "verb1", "noun2")]


def assert_same_corpus(a, b):
    for name, value in a.contexts.fields.items():
        other = getattr(b.contexts, name)
        if name.endswith("rows"):
            assert (type(value), value.dtype) == (type(other), other.dtype)
            assert abs(value - other).sum() == 0
        else:
            assert_array_equal(value, other)
    assert a.triples.equals(b.triples)
    assert a.pairs.equals(b.pairs)


def test_corpora_come_back_whole(corpus, tmp_path):
    odd = [("null", 'say "x"', "naïve\n猫", 0.5), ("007", "nan", stc.ABSENT, 2)]
    vectors = stc.WordTable.from_vectors({"noun0": [1, 2], "verb0": [-3, 4]})
    for original in (
        corpus,
        corpus.limit(nouns=1, verbs=1),
        Corpus.from_tables(triples=odd),
        Corpus.from_tables(vectors, corpus.triples),
    ):
        original.save(tmp_path / "saved")
        assert_same_corpus(original, Corpus.load(tmp_path / "saved"))


@pytest.mark.parametrize(
    "make",
    [
        SVOVectorizer,
        lambda corpus: SVOVectorizer.van_de_cruys_2013(corpus, 4),
        lambda corpus: SVOVectorizer.polajnar_2014(
            corpus, 4, composition__normalize=False
        ),
        lambda corpus: make_pipeline(stc.PMIWeighter(), stc.SVOComposer("add")),
    ],
)
def test_models_come_back_whole(corpus, tmp_path, make):
    model = make(corpus).fit(corpus.triples)
    save_model(model, tmp_path / "saved")
    loaded = load_model(tmp_path / "saved")
    save_model(loaded, tmp_path / "again")
    refitted = clone(load_model(tmp_path / "again")).fit(PHRASES)
    for other in (loaded, refitted):
        assert_array_equal(other.transform(PHRASES), model.transform(PHRASES))
        assert_array_equal(other.get_feature_names_out(), model.get_feature_names_out())
        for inspect in (stc.most_similar_verbs, stc.top_factor_pairs):
            assert inspect(other, PHRASES[0]) == inspect(model, PHRASES[0])


def test_settings_are_stored(corpus, tmp_path):
    pairs = [PHRASES[0] + ("noun1", "verb4", "noun5")]
    featurizer = SVOVectorizer(corpus, handle_unknown="error", language="de")
    model = stc.PhraseSimilarity(featurizer, contextualize_landmark=np.False_).fit(
        pairs
    )
    save_model(FrozenEstimator(model), tmp_path / "saved")
    loaded = load_model(tmp_path / "saved")
    assert loaded.predict(pairs) == model.predict(pairs)
    assert loaded.featurizer_[0].language == "de"
    assert loaded.featurizer_[-1].handle_unknown == "error"


def test_a_model_is_not_saved_in_part(corpus, tmp_path):
    model = make_pipeline(SVOVectorizer(corpus), LogisticRegression()).fit(
        PHRASES, [0, 1]
    )
    with pytest.raises(ValueError, match=r"would lose.*\[:-1\].*skops.*make_pipeline"):
        save_model(model, tmp_path / "saved")
    assert not list(tmp_path.iterdir())

    save_model(model[:-1], tmp_path / "saved")
    classifier = pickle.loads(pickle.dumps(model[-1]))
    joined = make_pipeline(load_model(tmp_path / "saved"), classifier)
    assert_array_equal(joined.predict_proba(PHRASES), model.predict_proba(PHRASES))


def test_a_column_transformer_is_refused_with_a_recipe_that_works(corpus, tmp_path):
    def columns_with(model):
        phrases = "phrases", model, ["subject", "verb", "object"]
        return ColumnTransformer([phrases, ("count", "passthrough", ["count"])])

    X, path = corpus.triples.to_pandas(), tmp_path / "saved"
    columns = columns_with(SVOVectorizer(corpus)).fit(X)
    for model in (columns, make_pipeline(columns, "passthrough")):
        with pytest.raises(ValueError, match=r"ColumnTransformer.*named_transformers_"):
            save_model(model, path)
    save_model(columns.named_transformers_["phrases"], path)
    again = columns_with(load_model(path)).fit(X[:5])
    assert_array_equal(again.transform(X), columns.transform(X))


def test_a_corpus_of_format_1_still_opens():
    corpus = Corpus.load(STORED / "v1.corpus")
    assert sorted(corpus.triples.rows()) == [
        ("cat", "chase", "mouse", 3),
        ("owl", "see", "cat", 1),
    ]
    assert ("see", "subject", "mouse", 2) in corpus.pairs.rows()
    assert corpus.contexts.nouns == ("cat", "mouse", "owl")
    assert corpus.contexts.noun_rows.sum(axis=1).tolist() == [8, 8, 2]


def test_a_corpus_of_format_2_still_opens():
    corpus = Corpus.load(STORED / "v2.corpus")
    assert ("Tom", "run_after", "mouse", 2) in corpus.triples.rows()
    assert ("sleep", "intransitive_subject", "cat", 4) in corpus.pairs.rows()
    assert corpus.modifiers.rows() == [("grey", "amod", "mouse", 5)]
    assert corpus.contexts.adjectives == ("grey",)
    assert corpus.contexts.adjective_rows.sum() == 3


@pytest.mark.parametrize(
    "name",
    [
        *("v1-matrices", "v1-roles", "v2-tucker", "v2-weights", "v3-subword"),
        *("v4-compact", "v5-facts"),
    ],
)
def test_a_model_of_each_format_still_gives_its_features(name):
    expected = json.loads((STORED / f"{name[:2]}-features.json").read_text())
    features = load_model(STORED / f"{name}.model").transform(expected["phrases"])
    assert_allclose(features, expected[name], atol=1e-5)


def test_a_model_in_bytes_still_gives_its_scores():
    expected = json.loads((STORED / "v4-features.json").read_text())
    scores = load_model(STORED / "v4-compact.model").score_samples(expected["phrases"])
    assert_allclose(scores, expected["scores"], atol=1e-3)


def rewritten(path, tmp_path, **members):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "new", "w") as new:
        for name in old.namelist():
            new.writestr(name, members.get(name, old.read(name)))
    return tmp_path / "new"


@pytest.mark.parametrize(
    ("load", "name", "other"),
    [
        (Corpus.load, "v1.corpus", load_model),
        (load_model, "v1-matrices.model", Corpus.load),
    ],
)
def test_files_that_cannot_be_read(load, name, other, tmp_path):
    data = (STORED / name).read_bytes()
    flipped = bytes(byte ^ (150 < i < 160) for i, byte in enumerate(data))
    for bad in (b"", data[:-30], data[: len(data) // 2], flipped, b"cat,chase,mouse\n"):
        (tmp_path / "bad").write_bytes(bad)
        with pytest.raises(
            ValueError, match="truncated, damaged or not a sktensorcomp"
        ):
            load(tmp_path / "bad")
    with pytest.raises(ValueError, match=f"Use {load.__qualname__}"):
        other(STORED / name)

    with zipfile.ZipFile(STORED / name) as archive:
        manifest = json.loads(archive.read("manifest.json"))
    newer = {"manifest.json": json.dumps(manifest | {"version": 99})}
    with pytest.raises(ValueError, match=r"newer format version 99.*Upgrade"):
        load(rewritten(STORED / name, tmp_path, **newer))

    np.save(tmp_path / "pickled.npy", np.array([print]))
    pickled = {"noun_frequencies.npy": (tmp_path / "pickled.npy").read_bytes()}
    with pytest.raises(ValueError, match="allow_pickle=False"):
        load(rewritten(STORED / name, tmp_path, **pickled))
