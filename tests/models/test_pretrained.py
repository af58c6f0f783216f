"""The shipped model, as users call it."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import sktensorcomp as stc
from sktensorcomp import ABSENT, SVOVectorizer

pytestmark = pytest.mark.filterwarnings("error")

PHRASES = [
    ("The young chefs", "have been cutting", "a red onion"),
    ("Ada Lovelace", "was born in", "London"),
    ("dbr:Aspirin", "doesn't cure", "hepatotoxicity"),
    (ABSENT, "took part in", "the 1998 election"),
    ("qzx", "frobnicates", ABSENT),
]


@pytest.fixture(scope="module")
def model():
    return SVOVectorizer().fit()


def unit(vector):
    return vector / (np.linalg.norm(vector) or 1)


def plain_role(verbs, verb, role, noun):
    """The role vector, a neighbour at a time."""
    row = role * len(verbs.verbs) + verb
    cells = slice(*verbs.pair_starts[row : row + 2])
    weights = dict(zip(verbs.pair_nouns[cells], verbs.pair_weights[cells], strict=True))
    vector = verbs.prior * unit(verbs.slopes[role, verb])
    if 0 <= noun < len(verbs.neighbors):
        for other, near in zip(
            verbs.neighbors[noun], verbs.closeness[noun], strict=True
        ):
            vector = vector + near * weights.get(other, 0) * verbs.fillers[other]
    return vector


@pytest.mark.parametrize(
    "phrase",
    [
        ("athlete", "run", "race"),
        ("Google", "take_part_in", "auction"),
        ("onion", "legislate", "London"),
        (ABSENT, "cut", "budget"),
    ],
)
def test_contextual_is_its_plain_formula(phrase):
    model = SVOVectorizer(
        composition=stc.SVOComposer("contextual", normalize=False)
    ).fit()
    table, verbs = model.pipeline_["lookup"].table, model.pipeline_["verbs"].model_
    ids = [-1 if noun is ABSENT else table.nouns.index(noun) for noun in phrase[::2]]
    s, o = (table.noun_rows[i] * (i >= 0) for i in ids)
    v, verb = (
        table.verb_rows[table.verbs.index(phrase[1])],
        verbs.verbs.index(phrase[1]),
    )
    both, contrast = np.outer(v, o + 0.55 * s), np.outer(v, o - 0.55 * s)
    outers = {1: both, 2: both, 3: contrast}
    diagonals = [np.roll(M, -offset, axis=1).diagonal() for offset, M in outers.items()]
    roles = 0
    for role, word in enumerate((0.55 * s, o)):
        vector = plain_role(verbs, verb, role, ids[role])
        evidence = np.linalg.norm(vector) / (np.linalg.norm(vector) + 1)
        roles = roles + unit(vector) * np.linalg.norm(word) * evidence**0.8
    cosines = [unit(a) @ unit(b) for a, b in ((s, v), (v, o), (s, o))]
    expected = {
        "topic": unit(0.55 * s + 1.8 * v + o),
        "roles": roles,
        "product": unit(np.hstack(diagonals)),
        "subject": unit(verbs.fillers[ids[0], :64] * (ids[0] >= 0)),
        "object": unit(verbs.fillers[ids[1], :64]),
        "affinities": np.tanh(3 * np.array(cosines)),
    }
    weights = model.pipeline_[-1].block_weights_
    expected = np.hstack([weights[name] * each for name, each in expected.items()])
    raw = model.transform([phrase])
    assert_allclose(raw[0, :-3], expected, atol=1e-5)
    plausibility = np.tanh(model.score_samples([phrase]) / 10)
    assert_allclose(raw[:, -1], weights["fits"] * plausibility, atol=1e-5)


def test_pretrained_is_another_name_for_it(model):
    features = SVOVectorizer.pretrained().fit_transform(PHRASES)
    assert_array_equal(features, model.transform(PHRASES))


def test_any_phrase_gets_a_named_unit_row_whatever_its_batch(model):
    features = model.transform(PHRASES)
    assert features.shape[1] == len(set(model.get_feature_names_out())) <= 1536
    assert_allclose(np.linalg.norm(features, axis=1), 1, atol=1e-5)
    for phrase, row in zip(PHRASES, features, strict=True):
        assert_allclose(model.transform([phrase])[0], row, atol=1e-5)


@pytest.mark.parametrize(
    ("phrase", "near", "far"),
    [
        ("child|draw|picture", "child|paint|picture", "child|attract|picture"),
        ("show|draw|crowd", "show|attract|crowd", "show|paint|crowd"),
        ("dog|bit|a man", "a man|was bitten by|dog", "a man|bit|dog"),
        ("Ada|was born in|Rome", "Ada|is a native of|Rome", "Ada|bombed|Rome"),
        ("he|visited|Paris", "he|visited|Lyon", "he|visited|Microsoft"),
        ("she|has|a huge car", "she|has|a large car", "she|has|a green car"),
    ],
)
def test_it_hears_senses_voice_predicates_names_and_adjectives(
    model, phrase, near, far
):
    a, b, c = model.transform([each.split("|") for each in (phrase, near, far)])
    assert a @ b > a @ c


@pytest.mark.parametrize("phrase", ["chef cut ?", "? visit Paris", "doctor ? patient"])
def test_a_completion_has_the_score_of_its_phrase(model, phrase):
    words, scores = zip(*stc.complete_phrase(model, phrase, 20), strict=True)
    whole = [phrase.replace("?", word).split() for word in words]
    assert_allclose(model.score_samples(whole), scores, atol=1e-3)


def test_it_can_be_explained(model):
    a, b = model.transform(PHRASES[:2])
    pairs = stc.explain_similarity(model, *PHRASES[:2])
    assert sum(pair.value for pair in pairs) == pytest.approx(a @ b, abs=1e-5)
    names = np.char.rstrip(model.get_feature_names_out().astype(str), "0123456789")
    by_block = sorted(a[names == name] @ b[names == name] for name in set(names))
    *blocks, _ = stc.explain_similarity(model, *PHRASES[:2], k=20)
    assert_allclose(sorted(pair.value for pair in blocks), by_block, atol=1e-5)
    groups = stc.top_factor_pairs(model, "drink")
    assert {"wine", "beer", "water"} & {w for g in groups for w in g.object_words}


def test_it_is_stored_small_and_exactly(model, tmp_path):
    assert len(pickle.dumps(clone(model))) < 1000
    assert model.pipeline_["lookup"].table.pieces
    assert model.pipeline_["verbs"].model_.output_layer.any()
    pickled = pickle.dumps(model)
    stc.save_model(model, tmp_path / "saved")
    assert max(len(pickled), (tmp_path / "saved").stat().st_size) < 85e6
    for other in (pickle.loads(pickled), stc.load_model(tmp_path / "saved")):
        assert_array_equal(other.transform(PHRASES), model.transform(PHRASES))
        assert_array_equal(other.score_samples(PHRASES), model.score_samples(PHRASES))


def test_its_composition_can_be_searched():
    X = [(who, verb, "food") for verb in ("eat", "sell") for who in ("cat", "he", "we")]
    pipeline = make_pipeline(SVOVectorizer.pretrained(), LogisticRegression())
    grid = [
        {"svovectorizer__composition": ["add", "roles"]},
        {"svovectorizer__composition__block_weights": [{"product": 0}]},
    ]
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise")
    search.fit(X, [verb for _, verb, _ in X])
    assert min(search.cv_results_["mean_test_score"]) == 1


@pytest.mark.slow
def test_a_verb_step_of_ones_own_learns_on_its_words():
    model = SVOVectorizer.pretrained(verbs=stc.DistributionalVerbMatrix())
    good, bad = model.fit().score_samples(
        [("chef", "cook", "meal"), ("meal", "cook", "chef")]
    )
    assert good > bad


def test_refusals(corpus):
    with pytest.raises(TypeError, match=r"use SVOVectorizer\(corpus\)"):
        SVOVectorizer.pretrained(corpus=corpus)
    with pytest.raises(ValueError, match="qzx"):
        SVOVectorizer.pretrained(handle_unknown="error").fit_transform(PHRASES)


@pytest.mark.slow
def test_its_first_features_need_no_compiler_and_no_encoder():
    code = (
        "import json, sys; from sktensorcomp import SVOVectorizer;"
        f"SVOVectorizer.pretrained().fit_transform({PHRASES[:2]});"
        "print(json.dumps(list(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert not {"numba", "torch"} & set(json.loads(done.stdout))
