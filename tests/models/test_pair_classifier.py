import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from sktensorcomp import (
    ABSENT,
    Corpus,
    PhrasePairClassifier,
    SVOVectorizer,
    load_model,
    save_model,
)
from sktensorcomp.datasets import load_labelled_pairs
from sktensorcomp.evaluation import evaluate_labelled_pairs

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

COLUMNS = [f"{slot}{n}" for n in "12" for slot in ("subject", "verb", "object")]
# Two phrases, their relation, and the slot that decides it.
CASES = [
    line.replace(" / ", "|").split("|")
    for line in """\
Acme|bought|a mine / Acme|purchased|the mine / same|
Acme|bought|a mine / a mine|was bought by|Acme Corp. / same|
Peru|beat|Chile / Chile|lost to|Peru / same|
Ivo|married|Ada / Ada|married|Ivo / same|
Marie Curie|studied|radium / Curie|studied|radium / same|
the U.S.|exports|wheat / the United States|exports|wheat / same|
it|cost|$2m / it|cost|2,000,000 dollars / same|
Ada|didn't buy|a car / Ada|never purchased|a car / same|
Ada|bought|a red car / Ada|bought|a car / entails|object
Ada|didn't buy|a car / Ada|didn't buy|a red car / entails|object
Ada|flew to|Rome / Ada|went to|Rome / entails|verb
Ada|cannot see|Ivo / Ada|didn't see|Ivo / entails|verb
Ada|bought|a car / Ada|might buy|a car / entails|verb
Ada|raised|the price / Ada|didn't lower|the price / entails|verb
Ada|was born on|4 May 1901 / Ada|was born on|May 1901 / entails|object
Lyon|is the third largest city in|France / Lyon|is a city in|France / entails|verb
Ada|sings|songs / Ada|sings|<absent> / entails|object
Ada|bought|a car / Ada|did not purchase|a car / contradicts|verb
Ada|bought|a red car / Ada|didn't buy|a car / contradicts|verb
a vaccine|causes|gout / no vaccine|causes|gout / contradicts|verb
salt|can cause|gout / salt|cannot cause|gout / contradicts|verb
the jury|accepted|the claim / the jury|rejected|the claim / contradicts|verb
Ada|was born in|1901 / Ada|was born in|1910 / contradicts|object
12 people|died in|the fire / 21 people|died in|the fire / contradicts|subject
Ada|was born in|May 1901 / Ada|was born in|June 1901 / contradicts|object
some men|passed|the test / some men|didn't pass|the test / unrelated|
no man|passed|the test / no man|didn't pass|the test / unrelated|
Ada|has|0 children / Ada|has|no children / unrelated|
Ada|dbo:spouse|dbr:Ivo / Ada|spouse|Ivo / same|
Ada|might buy|a car / Ada|might not buy|a car / unrelated|verb
Ada|bought|a car / Ada|didn't buy|a red car / unrelated|
Ada|wasn't born in|1901 / Ada|wasn't born in|1910 / unrelated|object
Ada|bought|a car / Ada|washed|a car / unrelated|verb
Ada|bought|a car / Ivo|didn't buy|a car / unrelated|subject
a car|was bought by|Ada / Ivo|bought|a car / unrelated|object
it|treats|type 1 diabetes / it|treats|type 2 diabetes / unrelated|object""".splitlines()
]
PAIRS = [tuple(case[:6]) for case in CASES]


@pytest.fixture(scope="module")
def shipped():
    return PhrasePairClassifier().fit()


@pytest.mark.parametrize("case", CASES, ids=" ".join)
def test_the_relation_and_the_slot_that_decides_it(shipped, case):
    *pair, relation, slot = case
    found = shipped.explain([pair]).row(0, named=True)
    assert found["prediction"] == relation
    assert slot in ("", found["decided_by"])


@pytest.mark.parametrize(
    ("slot", "first", "second"),
    [
        (0, "North Korea", "South Korea"),
        (0, "Barack Obama", "Michelle Obama"),
        (0, "Virginia", "West Virginia"),
        (0, "Slovakia", "Slovenia"),
        (0, "Q42", "Q24"),
        (0, "https://apple.com/about", "https://ibm.com/about"),
        (0, "std::vector", "boost::vector"),
        (0, "GO:0001", "HP:0001"),
        (0, "/m/02xyz", "/m/02xyw"),
        (0, "Apple", "apples"),
        (0, "they", "we"),
        (0, "Mr Smith", "Mrs Smith"),
        (2, "a higher risk", "a high risk"),
        (2, "digoxin", "dioxin"),
        (2, "antiemetics", "emetics"),
        (2, "HIV", "HIV-"),
        (2, "AIDS", "aid"),
        (2, "all people", "some people"),
        (2, "patients with diabetes", "patients without diabetes"),
        (2, "a flight to Paris", "a flight from Paris"),
        (2, "the largest city", "a large city"),
        (2, "before 1950", "after 1950"),
        (2, "5 miles", "5 km"),
        (1, "is the largest city in", "is a large city in"),
        (1, "is the second city of", "is the third city of"),
        (1, "gave 5 dollars to", "gave 50 dollars to"),
        (1, "upregulates", "downregulates"),
        (1, "was paid for", "paid for"),
        (1, "paid $5 to", "paid €5 to"),
        (1, "is not not", "is not"),
        (1, "http://a.org/o#label", "http://b.org/o#label"),
        (1, "is the most populous city in", "is the most cosmopolitan city in"),
        (1, "P31", "P13"),
        (1, "plans to buy", "bought"),
        (1, "was awarded", "was awarded by"),
        (1, "is the son of", "is the father of"),
    ],
)
def test_one_other_slot_makes_another_fact(shipped, slot, first, second):
    pair = ["the clinic", "studied in", "the report"] * 2
    pair[slot], pair[slot + 3] = first, second
    assert shipped.predict_proba([pair])[0, 3] <= 0.5


def test_swapping_the_phrases_swaps_two_classes_alone(shipped):
    assert " ".join(shipped.classes_) == "contradicts entailed entails same unrelated"
    swapped = shipped.predict_proba([pair[3:] + pair[:3] for pair in PAIRS])
    assert_allclose(swapped[:, [0, 2, 1, 3, 4]], shipped.predict_proba(PAIRS), 0, 1e-5)


def test_crossed_is_about_the_slots_as_written(shipped):
    assert shipped.explain(PAIRS[:4])["crossed"].to_list() == [False, True, True, True]


def test_chunks_and_other_rows_change_nothing(shipped, monkeypatch):
    expected = shipped.transform(PAIRS)
    assert expected.shape[1] == len(set(shipped.get_feature_names_out()))
    monkeypatch.setattr("sktensorcomp.models._pair_classifier._PAIRS_PER_CHUNK", 1)
    assert_allclose(shipped.transform(PAIRS), expected, atol=1e-4)


def topics():
    """Labels that only the predicates give away."""
    verbs = {"trade": "bought sold paid hired", "war": "attacked bombed invaded shot"}
    rows = [
        (s, verb, "Peru", s, verb, "Chile", label)
        for label, words in verbs.items()
        for verb in words.split()
        for s in ("Spain", "Italy", "the king")
    ]
    frame = pd.DataFrame(rows, columns=[*COLUMNS, "label"])
    return frame[COLUMNS], frame["label"]


def test_it_learns_the_users_classes():
    X, y = topics()
    model = PhrasePairClassifier().fit(X, y)
    new = [("Ada", verb, "Ivo", "Ada", verb, "Eve") for verb in ("purchased", "raided")]
    assert is_classifier(model)
    assert model.predict(new).tolist() == ["trade", "war"]
    assert model.explain(new)["decided_by"].to_list() == ["verb", "verb"]
    assert model.score(X[COLUMNS[::-1]], y) == 1
    assert len(model.fit().classes_) == 5


def test_weights_count_as_repeats():
    (X, y), weights = topics(), np.arange(24) % 3
    rows = np.repeat(np.arange(24), weights)
    weighted = PhrasePairClassifier().fit(X, y, weights)
    repeated = PhrasePairClassifier().fit(X.iloc[rows], y.iloc[rows])
    assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), atol=1e-3)


def test_a_search_and_a_pipeline():
    X, y = topics()
    grid = {"C": [1e-9, 1], "featurizer__composition": ["facts", "add"]}
    search = GridSearchCV(PhrasePairClassifier(), grid, cv=2, scoring="neg_log_loss")
    assert search.fit(X, y).best_params_["C"] == 1
    pipeline = make_pipeline(PhrasePairClassifier(), SVC())
    assert pipeline.set_output(transform="polars").fit(X, y).score(X, y) == 1
    assert isinstance(pipeline[0].transform(X), pl.DataFrame)


@pytest.mark.slow
@pytest.mark.parametrize("labels", [None, "words", "numbers"])
def test_saving_pickling_and_cloning(labels, tmp_path):
    X, y = topics()
    y = {None: None, "words": y, "numbers": np.arange(len(y)) % 3}[labels]
    weights = {0: 2.0, 1: 1.0, 2: 1.0} if labels == "numbers" else None
    model = PhrasePairClassifier(C=np.float32(2), class_weight=weights).fit(X, y)
    save_model(model, tmp_path / "pairs.model")
    loaded = load_model(tmp_path / "pairs.model")
    assert (loaded.C, loaded.class_weight) == (2, weights)
    for copy in loaded, pickle.loads(pickle.dumps(model)), clone(loaded).fit(X, y):
        assert copy.feature_names_in_.tolist() == COLUMNS
        assert copy.classes_.tolist() == model.classes_.tolist()
        assert_allclose(copy.predict_proba(PAIRS), model.predict_proba(PAIRS), 1e-4)


def test_other_word_vectors_go_by_spelling_grammar_and_paraphrases():
    verbs = "raise", "lower", "beat", "lose_to", "meet"
    corpus = Corpus.from_tables(
        triples=[(s, v, o) for v in verbs for s, o in ("ab", "bc", "cd", "da")]
    )
    others = [
        ("tax", "was raised by", "the Senate"),
        ("senate", "didn't raise", "taxes"),
        ("senate", "lowered", "tax"),
        ("senate", "raised", "pay"),
        ("tax", "raised", "senate"),
    ]
    pairs = [("senate", "raises", "tax", *other) for other in others]
    found = PhrasePairClassifier(SVOVectorizer(corpus)).fit().predict(pairs).tolist()
    assert found[:2] == ["same", "contradicts"]
    assert {*found[2:]} <= {"unrelated", "contradicts"}


@pytest.mark.parametrize(
    ("params", "arguments", "error", "message"),
    [
        ({}, (None, [0, 1]), ValueError, "Give X as well"),
        ({}, (PAIRS[:3], [0, 1]), ValueError, "3 pairs, but y has 2"),
        ({}, (PAIRS[:2], [0.5, 1.5]), ValueError, "continuous"),
        ({}, ([("a", "b", "c")],), ValueError, "Expected 6 columns"),
        ({}, ([("a", ABSENT, "c") * 2],), ValueError, "Give a verb"),
        ({"C": 0}, (), ValueError, "C must be finite and above 0"),
        ({"featurizer": "pretrained"}, (), TypeError, "must be a model of phrases"),
        ({"featurizer": FunctionTransformer()}, (), TypeError, "has no words"),
    ],
)
def test_bad_input_is_refused(params, arguments, error, message):
    with pytest.raises(error, match=message):
        PhrasePairClassifier(**params).fit(*arguments)


def test_other_refusals(shipped):
    with pytest.raises(NotFittedError):
        PhrasePairClassifier().predict(PAIRS)
    with pytest.raises(TypeError, match="got PhrasePairClassifier"):
        evaluate_labelled_pairs(shipped, PAIRS[:4], [0, 1, 0, 1])
    strict = PhrasePairClassifier(SVOVectorizer(handle_unknown="error")).fit()
    with pytest.raises(ValueError, match="zornlet"):
        strict.predict([("cat", "eats", "zornlet") * 2])


@pytest.mark.parametrize(
    ("name", "classes", "least"),
    [
        ("facts", [3], 0.97),
        ("entities", [3], 0.91),
        ("wordings", [3], 0.89),
        ("entailment", [2, 3], 0.88),
        ("direction", [2, 3], 0.7),
    ],
)
def test_the_development_sets(shipped, shared_data, name, classes, least):
    pairs = load_labelled_pairs(shared_data / f"judgements/dev/{name}.tsv")
    scores = shipped.predict_proba(pairs.data)[:, classes].sum(axis=1)
    assert roc_auc_score(pairs.target, scores) > least


def test_a_failed_fit_keeps_the_classes_that_were_learned():
    pairs = [case[:6] for case in CASES[:4]]
    model = PhrasePairClassifier().fit(pairs, list("aabb"))
    before = model.predict_proba(pairs)
    with pytest.raises(ValueError, match="class"):
        model.fit(pairs, list("aaaa"))
    assert model.classes_.tolist() == ["a", "b"]
    assert_allclose(model.predict_proba(pairs), before)
