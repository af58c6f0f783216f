import pickle
from functools import partial

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone, is_clusterer
from sklearn.exceptions import NotFittedError

from sktensorcomp import (
    ABSENT,
    PhraseDeduplicator,
    PhrasePairClassifier,
    SVOVectorizer,
    load_model,
    save_model,
)
from sktensorcomp.datasets import load_labelled_pairs
from sktensorcomp.models import _deduplicator
from sktensorcomp.pairs import chunks

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

FACTS = {
    "mine": [
        ("Acme", "bought", "the mine"),
        ("Acme", "bought", "the mine"),
        ("Acme Corp.", "purchased", "the mine"),
        ("The mine", "was bought by", "ACME"),
    ],
    "denial": [("Acme", "did not buy", "the mine")],
    "mill": [("Acme", "bought", "the mill")],
    "match": [("Peru", "defeated", "Chile"), ("Chile", "was beaten by", "Peru")],
    "early": [("Marie Curie", "was born in", "1867"), ("Curie", "born in", "1867")],
    "late": [("Marie Curie", "was born in", "1876")],
    "song": [("birds", "sing", ABSENT), ("a bird", "sings", ABSENT)],
    "fruit": [("apples", "grow in", "Kent")],
    "firm": [("Apple", "founded", "a school")],
    "coin": [("Ivo", "found", "a coin")],
}
ROWS = [row for rows in FACTS.values() for row in rows]
NAMES = [name for name, rows in FACTS.items() for _ in rows]


@pytest.fixture(scope="module")
def model():
    return PhraseDeduplicator().fit(ROWS)


def groups(model):
    return dict(zip(NAMES, model.labels_.tolist(), strict=True))


def test_each_fact_is_one_group(model):
    assert is_clusterer(model)
    assert sorted(groups(model).values()) == list(range(len(FACTS)))
    assert model.labels_.tolist() == [groups(model)[name] for name in NAMES]
    assert_array_equal(clone(model).fit_predict(ROWS), model.labels_)


def test_the_conflicts(model):
    pairs = ("mine", "denial"), ("early", "late")
    expected = sorted(sorted(map(groups(model).get, pair)) for pair in pairs)
    assert model.conflicts_.tolist() == expected


def test_the_commonest_row_represents_its_group_and_else_the_fullest(model):
    chosen = {name: model.representatives_[i] for name, i in groups(model).items()}
    assert chosen["mine"] == 0
    assert ROWS[chosen["early"]][0] == "Marie Curie"
    counted = [(*row, 1 + 5 * (i == 2)) for i, row in enumerate(ROWS)]
    weights = [row[3] for row in counted]
    for other in clone(model).fit(counted), clone(model).fit(ROWS, None, weights):
        assert_array_equal(other.labels_, model.labels_)
        assert other.representatives_[groups(model)["mine"]] == 2
        assert other.canonical_predicates_["bought"] == "purchased"


def test_a_canonical_spelling_can_replace_its_string(model):
    arguments, predicates = model.canonical_arguments_, model.canonical_predicates_
    assert arguments.keys() == {text for row in ROWS for text in row[::2]} - {ABSENT}
    assert {arguments[text] for text in ("Acme Corp.", "ACME")} == {"Acme"}
    assert arguments["Curie"] == "Marie Curie"
    assert arguments["apples"] != arguments["Apple"]
    assert predicates["purchased"] == "bought"
    for text in "was bought by", "did not buy", "was beaten by", "found", "founded":
        assert predicates[text] == text


def test_a_name_that_fits_two_people_joins_neither():
    names = "Barack Obama", "Obama", "Michelle Obama"
    rows = [(name, "visited", "Kenya") for name in names]
    assert len({*PhraseDeduplicator().fit_predict(rows[:2])}) == 1
    assert len({*PhraseDeduplicator().fit_predict(rows)}) == 3
    assert PhraseDeduplicator().fit(rows[::2]).predict(rows).tolist() == [0, -1, 1]
    merged = PhraseDeduplicator().fit([rows[1], rows[1], rows[0]])
    assert merged.predict(rows).tolist() == [0, 0, -1]

    apart = [*rows[:2], *((name, "wrote", "a memoir") for name in names[1:])]
    model = PhraseDeduplicator().fit(apart)
    assert len(model.representatives_) == 2
    assert [model.canonical_arguments_[name] for name in names] == list(names)


def test_new_rows(model):
    new = [
        ("the mine", "was acquired by", "Acme Inc."),
        ("Acme", "bought", "the farm"),
        ("Chile", "was not defeated by", "Peru"),
    ]
    assert model.predict(new).tolist() == [groups(model)["mine"], -1, -1]
    expected = [[0, groups(model)["denial"]], [2, groups(model)["match"]]]
    assert model.find_conflicts(new).tolist() == expected
    assert model.find_conflicts(new[1:2]).shape == (0, 2)
    assert_array_equal(model.predict(ROWS), model.labels_)


def test_a_threshold_of_one_merges_only_what_is_read_alike():
    labels = PhraseDeduplicator(1).fit_predict(FACTS["mine"])
    assert labels[0] == labels[1] == labels[3] != labels[2]


@pytest.mark.parametrize("row", [ROWS[0], (ABSENT, "rains", ABSENT)])
def test_one_row(row):
    model = PhraseDeduplicator().fit([row])
    assert model.labels_.tolist() == model.predict([row]).tolist() == [0]
    assert model.conflicts_.shape == (0, 2)


def test_a_frame_is_read_by_name_and_a_bar_is_shown(model, capsys):
    frame = pl.DataFrame(ROWS, ["subject", "verb", "object"], orient="row")
    frame = frame.select("object", pl.lit("x").alias("source"), "subject", "verb")
    found = PhraseDeduplicator(verbose=True).fit_predict(frame.to_pandas())
    assert_array_equal(found, model.labels_)
    assert "Comparing" in capsys.readouterr().err


@pytest.mark.slow
def test_saving_and_pickling(model, tmp_path):
    save_model(model, tmp_path / "facts.model")
    new = [*ROWS, ("Acme", "acquired", "the mill"), ("birds", "do not sing", ABSENT)]
    for copy in load_model(tmp_path / "facts.model"), pickle.loads(pickle.dumps(model)):
        for name in (name for name in vars(model) if name[-1] == "_"):
            if name != "featurizer_":
                np.testing.assert_equal(getattr(copy, name), getattr(model, name))
        assert_array_equal(copy.predict(new), model.predict(new))
        assert_array_equal(copy.find_conflicts(new), model.find_conflicts(new))
        assert_array_equal(clone(copy).fit_predict(ROWS), model.labels_)


@pytest.mark.parametrize(
    ("name", "value"),
    [("threshold", 0), ("threshold", 1.1), ("n_neighbors", 0)],
)
def test_bad_parameters_are_refused(name, value):
    with pytest.raises(ValueError, match=name):
        PhraseDeduplicator(**{name: value}).fit(ROWS)


def test_bad_input_is_refused(model):
    with pytest.raises(NotFittedError):
        PhraseDeduplicator().predict(ROWS)
    with pytest.raises(ValueError, match="object in row 1 has 5,000 characters"):
        model.predict([ROWS[0], ("a", "is", "x" * 5000)])


@pytest.mark.parametrize(("name", "recall"), [("facts", 0.7), ("entities", 0.5)])
def test_the_development_sets(shared_data, name, recall):
    pairs = load_labelled_pairs(shared_data / f"judgements/dev/{name}.tsv")
    labels = PhraseDeduplicator().fit_predict(np.vstack(np.hsplit(pairs.data, 2)))
    merged = np.equal(*np.split(labels, 2))
    assert pairs.target[merged].mean() >= 0.95
    assert merged[pairs.target == 1].mean() >= recall


@pytest.mark.slow
def test_the_index_finds_what_all_pairs_would(shared_data):
    path = shared_data / "graphs/reverb.tsv"
    rows = pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False)
    rows = rows.unique(maintain_order=True)
    model = PhraseDeduplicator().fit(rows)
    shuffled = np.random.default_rng(0).permutation(len(rows))
    assert_array_equal(
        clone(model).fit_predict(rows[shuffled]), model.labels_[shuffled]
    )

    rows = rows.with_columns(group=model.labels_).with_row_index()
    pairs = rows.join(rows, ["subject", "object"], coalesce=False)
    pairs = pairs.filter(pl.col("index") < pl.col("index_right"))
    words = pairs.drop("^(index|group).*$").to_numpy()
    sure = PhrasePairClassifier().fit().predict_proba(words)[:, 3] > 0.8
    assert sure.sum() > 100
    assert (pairs["group"] == pairs["group_right"]).filter(sure).mean() > 0.85


def test_unknown_words_warn_once_however_many_chunks(monkeypatch):
    monkeypatch.setattr(_deduplicator, "chunks", partial(chunks, size=2))
    rows = [
        ("a firm", "bought", f"a {word}") for word in ("zornlet", "mine", "qux", "blen")
    ]
    model = PhraseDeduplicator(featurizer=SVOVectorizer(handle_unknown="warn"))
    with pytest.warns(UserWarning, match="affects 3 of 4 rows") as caught:
        model.fit(rows)
    assert len(caught) == 1
