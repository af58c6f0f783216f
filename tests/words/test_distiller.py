import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, normalize

import sktensorcomp as stc
from sktensorcomp import WordDistiller
from sktensorcomp.core import Vocabulary, split_into_pieces
from sktensorcomp.words import _distiller

pytestmark = pytest.mark.filterwarnings("error")

DRUGS = ["penicillin", "ampicillin", "oxacillin"]
ILLS = ["gastritis", "otitis", "colitis"]
VERBS = ["cure", "worsen", "prevent"]
TRIPLES = list(zip(DRUGS, VERBS, ILLS, strict=True))
NOISE = np.random.default_rng(0).normal(size=(9, 8))


def table_of(rows):
    return stc.WordTable(DRUGS + ILLS, rows[:6], VERBS, rows[6:])


MEANT, RANDOM = table_of(np.eye(3, 8).repeat(3, axis=0) + NOISE / 20), table_of(NOISE)


class Endings:
    """An encoder that knows drugs and illnesses by their endings."""

    def __init__(self, pieces=()):
        self.seen = []
        if pieces:
            self.tokenizer = SimpleNamespace(get_vocab=lambda: dict.fromkeys(pieces))

    def encode(self, words):
        self.seen += words
        endings = ("cillin", "mycin"), "itis"
        return [[*map(word.endswith, endings), len(word) / 50] for word in words]


def distilled(table, *args, **params):
    steps = stc.WordLookup(table), WordDistiller(*args, **params)
    return make_pipeline(*steps).fit(TRIPLES)


def lead_of_drugs(model, word):
    """By how much a word is nearer to every other drug than to any illness."""
    rows = model.transform([(w, "cure", w) for w in (word, *DRUGS[1:], *ILLS)])
    own, *others = normalize(rows.vectors("subject"))
    cosines = np.array(others) @ own
    return cosines[:2].min() - cosines[2:].max()


def test_with_no_encoder_words_keep_their_axes_and_teach_their_pieces():
    model = distilled(MEANT)
    assert_allclose(model[-1].table_.noun_rows, normalize(MEANT.noun_rows))
    assert lead_of_drugs(model, "amoxicillin") > 0.5
    assert lead_of_drugs(model, "dermatitis") < -0.5


def test_frequent_words_get_shorter_vectors():
    table = stc.WordTable(DRUGS, np.eye(3), noun_frequencies=[900, 300, 1])
    lengths = np.linalg.norm(distilled(table)[-1].table_.noun_rows, axis=1)
    assert_allclose(lengths, [0.5**0.5, 0.75**0.5, 1], atol=1e-3)


def test_an_encoder_counts_by_its_weight_and_only_in_fit():
    model = distilled(RANDOM, encoder := Endings(), n_components=4, random_state=0)
    assert model[-1].table_.n_columns == 4
    assert {*DRUGS, "to cure"} <= {*encoder.seen}
    encoder.seen.clear()
    assert min(lead_of_drugs(model, w) for w in ("penicillin", "amoxicillin")) > 0.5
    assert not encoder.seen
    unheard = distilled(RANDOM, [Endings()], weights=[1, 0], random_state=0)
    assert lead_of_drugs(unheard, "penicillin") < 0


def test_the_seed_only_turns_the_vectors():
    a, same, b = (
        distilled(RANDOM, Endings(), random_state=seed)[-1].table_.noun_rows
        for seed in (0, 0, 1)
    )
    assert_array_equal(a, same)
    assert not np.allclose(a, b, atol=0.1)
    assert_allclose(a @ a.T, b @ b.T, atol=1e-5)


def test_a_tokenizers_pieces_are_used_and_extra_words_teach_them():
    pieces = ["##cillin", "##itis", "##mycin", "neo"]
    encoder = Endings([*pieces, "[CLS]", "Neo", "##!"])
    untaught = distilled(RANDOM, encoder, random_state=0)[-1].table_
    assert list(untaught.pieces) == ["##cillin", "##itis", "neo"]  # those in use
    assert not untaught.subword_vectors(["zzmycin"]).any()
    model = distilled(RANDOM, encoder, extra_words=["Kanamycin"], random_state=0)
    assert model[-1].table_.nouns == RANDOM.nouns
    assert lead_of_drugs(model, "zzmycin") > 0.5


@pytest.mark.parametrize(
    ("word", "expected"),
    {
        "unable": "un ##able",
        "undo": "undo",
        "ÚNABLE": "un ##able",
        "un-ables": "un ##able ##s",
        "sun": "",  # "un" only starts a word, and "##s" never does
        "unss": "un ##s ##s",
        "xyz": "",
        "": "",
    }.items(),
)
def test_words_are_split_longest_piece_first(word, expected):
    pieces = Vocabulary(["un", "undo", "##do", "##a", "##able", "##s"])
    expected = expected.split()
    counts = np.array([expected.count(piece) for piece in pieces])
    found = split_into_pieces(["undo", word], pieces).toarray()[1]
    assert_allclose(found, counts / max(len(expected), 1) ** 0.5, atol=1e-6)


def test_the_solver_is_a_ridge_regression():
    rng = np.random.default_rng(0)
    X, Y = rng.random((60, 15)) * (rng.random((60, 15)) < 0.2), rng.normal(size=(60, 4))
    expected = np.linalg.solve(X.T @ X + 0.3 * np.eye(15), X.T @ Y)
    assert_allclose(_distiller._solve(sparse.csr_array(X), Y), expected, atol=1e-4)
    assert not _distiller._solve(sparse.csr_array(X), 0 * Y).any()


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"n_components": 0}, "n_components"),
        ({"weights": [1, 1]}, "weights must be 1 numbers"),
        ({"encoder": Endings(), "weights": [0, 0]}, "not all zero"),
        ({"encoder": Endings(), "weights": [1, -1]}, "Each of the weights"),
        ({"extra_words": "kanamycin"}, "not one string"),
        ({"encoder": len}, r"must have encode\(list of str\)"),
    ],
)
def test_bad_parameters(params, message):
    with pytest.raises((TypeError, ValueError), match=message):
        distilled(MEANT, **params)


def test_it_is_refused_before_a_matrix_step_and_on_other_words(corpus):
    words = make_pipeline(WordDistiller(), Normalizer())
    with pytest.raises(ValueError, match="Make it the last word step"):
        stc.SVOVectorizer(corpus, words=words).fit()
    other = stc.WordLookup(corpus.contexts).fit_transform(TRIPLES)
    with pytest.raises(ValueError, match="fitted on other words"):
        distilled(MEANT)[-1].transform(other)


def test_subwords_are_stored_without_their_encoder(tmp_path):
    model = stc.SVOVectorizer(stc.Corpus.from_tables(RANDOM, TRIPLES))
    model.set_params(words__worddistiller__encoder=Endings()).fit()
    assert lead_of_drugs(model.pipeline_[:-1], "amoxicillin") > 0.5
    stc.save_model(model, tmp_path / "model")
    phrases = [("amoxicillin", "cures", "acute dermatitis")]
    for copy in (stc.load_model(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert_array_equal(copy.transform(phrases), model.transform(phrases))
